"""`webie import`."""

import json
from datetime import UTC, datetime, timedelta, timezone

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.support.daily import Daily, posts, rows
from tests.support.site import Forum
from webie.errors import InputError
from webie.ingest.dates import DateReader
from webie.ingest.importing import import_posts
from webie.model import Post
from webie.sheets import write_rows
from webie.store import open_store
from webie.store.export import POST_COLUMNS, post_record
from webie.store.posts.writer import PagePosts, save_posts
from webie.store.queries import stream_rows
from webie.store.schema import posts as table

BEIJING = timezone(timedelta(hours=8))
WHEN = datetime(2024, 3, 5, 14, 2, tzinfo=BEIJING)


@pytest.fixture
def load(home):
    def run(text, **options):
        (home / "posts.csv").write_text(text, encoding="utf-8")
        with open_store() as store:
            return import_posts(store, [home / "posts.csv"], **options)

    return run


def exported(url=None):
    with open_store(url) as store:
        return sorted(map(post_record, stream_rows(store, table)), key=repr)


def test_chinese_columns_in_gbk(home, database, cli):
    text = "舆情导出\n\n标题;作者;发布时间;正文;网址;阅读量;地区\n"
    text += "大桥通车;林记者;2024年3月5日 14:02;今天通车。;www.town.test/1;1.2万;江城\n"
    (home / "posts.csv").write_bytes(text.encode("gbk"))
    assert "1 new posts" in cli("import", "posts.csv").stdout
    assert "0 new posts, 0 updated, 1 already" in cli("import", "posts.csv", "posts.csv").stdout
    about = {
        "title": "大桥通车",
        "author": "林记者",
        "text": "今天通车。",
        "view_count": 12000,
        "extra": {"地区": "江城"},
    }
    url = "http://www.town.test/1"
    assert posts() == [Post(kind="article", site="town.test", url=url, published=WHEN, precision="minute", **about)]


@pytest.mark.parametrize(
    "date",
    [
        "2024/3/5 14:02",
        "5 March 2024 2:02 PM",
        "1709618520",
        "45356.584722222",
        "2024-03-05T06:02:00Z",
        "05.03.2024 14:02",
    ],
)
def test_any_spelling_of_a_date(load, date):
    load(f"Content,Created At\nhello,{date}")
    assert posts()[0].published.isoformat() == WHEN.isoformat()


def test_numbers_as_a_spreadsheet_leaves_them(load):
    load("text,views\na,1.2E+04\nb,#DIV/0!\nc,NaN\n合计,12000")
    assert [(post.text, post.view_count) for post in posts()] == [("a", 12000), ("b", None), ("c", None)]


def test_a_totals_row_may_start_in_the_url_column(load):
    load("url,text,views\nhttp://a.test/1,a,12\nTotal,,12")
    assert [post.text for post in posts()] == ["a"]


@pytest.mark.parametrize("pasted", ["```csv\ntext\na\n```\n", '```\n{"text": "a"}\n```', '// posts\n{"text": "a"}'])
def test_rows_pasted_with_a_fence_or_a_comment(load, pasted):
    load(pasted)
    assert [post.text for post in posts()] == ["a"]


def test_date_and_clock_in_two_columns(load):
    load("内容,日期,时间\n你好,2024-03-05,14:02\n再见,-,")
    assert [post.published for post in posts()] == [WHEN, None]


def test_the_order_of_day_and_month_is_never_guessed(load):
    with pytest.raises(InputError, match=r"posts.csv:2: .* 2024-05-03 or 2024-03-05.*--day-first"):
        load("text,time\na,05/03/2024")
    with pytest.raises(InputError, match="does not settle"):
        load("text,time\na,05/03/2024\nb,25/03/2024\nc,03/25/2024")
    load("text,time\na,05/03/2024\nb,25/03/2024")
    load("text,time\nc,05/03/2024", day_first=False)
    assert [f"{post.published:%m-%d}" for post in posts()] == ["03-05", "03-25", "05-03"]


def test_a_relative_time_needs_the_time_of_collection(load):
    with pytest.raises(InputError, match="--fetched-at"):
        load("text,time\na,3小时前")
    load("text,time,采集时间\na,3小时前,2024-03-05 17:02")
    load("text,time\nb,3月5日 14:02", fetched_at=WHEN + timedelta(days=9))
    assert [post.published for post in posts()] == [WHEN, WHEN]


def test_bad_rows_are_named_and_nothing_is_stored_unless_asked(load):
    text = (
        "text,time,url,post_id\na,2024-03-05\nb,2024-02-30\nc,,javascript:go()\nd,,,5.01E+15\n,2024-03-05\ne,24-03-05"
    )
    with pytest.raises(InputError, match=r"(?s)csv:3: .*csv:4: .*csv:5: .*csv:6: .*csv:7: .*Nothing was stored"):
        load(text)
    assert not posts()
    assert load(text, skip_bad=True).bad == 5
    assert [post.text for post in posts()] == ["a"]


@pytest.mark.parametrize("text", ["", "name,price\nbread,3", "author,time\nann,2024-03-05"])
def test_a_file_that_holds_no_posts_is_refused(load, text):
    with pytest.raises(InputError, match=r"no rows|text"):
        load(text)


def test_like_rows_stay_apart_and_equal_rows_are_one(load):
    text = """title,author,time,text,url
        今日要闻,编辑部,2024-03-05,上午的消息,
        今日要闻,编辑部,2024-03-06,第二天的消息,
        停车费,老周,2024-03-05 14:02,太贵了,http://town.test/1
        ,,,顶,
        停车费,老周,2024-03-05 14:02,还不开发票,http://town.test/1
        停车费,小吴,2024-03-05 09:00,涨价了吗,http://town.test/1
        ,,,支持,
        停车费,老周,2024-03-05 14:02,太贵了,http://town.test/1"""
    done = load(text, site="town")
    assert (done.stored.new, done.repeats) == (7, 1)
    assert [post.kind for post in posts() if post.url] == ["reply", "reply", "topic"]
    assert {post.site for post in posts()} == {"town"}
    before = exported()
    assert load(text, site="town").stored.known == 7
    assert [row["text"] for row in exported()] == [row["text"] for row in before]


def test_an_import_does_not_rename_a_site(load):
    load("text,url\na,http://town.test/1")
    load("text,url,网站\nb,http://town.test/2,江城网")
    assert [(post.site, post.extra) for post in posts()] == [("town.test", {}), ("town.test", {"site": "江城网"})]


@pytest.mark.parametrize("format", ["csv", "xlsx", "jsonl"])
def test_an_export_comes_back_the_same(home, format):
    def reply(text, **more):
        return Post(**{"kind": "reply", "site": "town", "title": "停车费", "author": "老周", "text": text} | more)

    dated = {"published": WHEN.astimezone(timezone(timedelta(hours=-5))), "precision": "minute"}
    one, two = (f"http://town.test/{folder}/thread-8-1-1.html" for folder in "ab")
    rich = {
        "images": ["http://town.test/a,b.png"],
        "extra": {"ip": "江城"},
        "like_count": -2,
        "floor": 0,
        "quoted": "问",
    }
    pages = [
        PagePosts(
            one, [reply("=1+1", url=one, thread="8", post_id="1234567890123456789", **dated, **rich)], folder="/a/"
        ),
        PagePosts(two, [reply("另一个论坛", url=two, thread="8", post_id="1234567890123456789")], folder="/b/"),
        PagePosts("file:///notes/a.txt", [reply("一份文件", url="file:///notes/a.txt", kind="article")]),
        PagePosts(
            "http://town.test/9", [reply(text, url="http://town.test/9", **dated) for text in ("顶", "顶", "好")]
        ),
        PagePosts(
            None, [reply("第一行\n第二行", published=WHEN, precision="hour", relative=True), reply("007", author="无")]
        ),
    ]
    with open_store() as store, open_store("sqlite:///empty.db") as empty:
        save_posts(store, pages)
        with store.writing() as connection:
            connection.execute(table.update().where(table.c.text == "好").values(gone_at=WHEN, first_seen=WHEN))
        before = exported()
        write_rows(home / f"posts.{format}", format, POST_COLUMNS, before)
        assert import_posts(store, [home / f"posts.{format}"]).stored.known == 8
        assert import_posts(empty, [home / f"posts.{format}"]).stored.new == 8
    assert exported() == exported("sqlite:///empty.db") == before


def test_imported_and_crawled_posts_pair_both_ways(home, cli, monkeypatch):
    with Forum(replies=6).write_templates(home) as forum, Daily().write_templates(home) as daily:
        cli("crawl", forum.url, daily.url, "--delay", "0")
        before, export = rows(), exported()
        cli("export", "-o", "posts.csv")
        cli("import", "posts.csv")
        assert rows() == before
        monkeypatch.setenv("WEBIE_DB", "sqlite:///empty.db")
        cli("import", "posts.csv")
        assert exported() == export
        assert "0 new posts, 0 updated" in cli("crawl", forum.url, daily.url, "--delay", "0").stdout


def test_text_that_no_database_takes_is_cleaned(load):
    load(json.dumps({"text": "a\x00\ud800b", "user": {"name": "\ud800"}, "note\x00": "\udfff好"}))
    assert [(post.text, post.extra) for post in posts()] == [("ab", {"note": "好"})]


@given(st.datetimes(datetime(1995, 1, 1), datetime(2035, 1, 1)), st.integers(-48, 56))
def test_an_iso_time_keeps_its_offset(time, quarters):
    text = time.replace(microsecond=0, tzinfo=timezone(timedelta(minutes=15 * quarters))).isoformat()
    assert DateReader().read(text, datetime.now(UTC))[0].time.isoformat() == text
