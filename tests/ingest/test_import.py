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
from webie.store.posts import imports
from webie.store.posts.writer import PagePosts, save_posts
from webie.store.queries import read_thread, stream_rows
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
        export = exported()
        cli("export", "-o", "posts.csv")
        before = rows()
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


COMMENTS = "网址,类型,昵称,发布时间,评论内容\n"


def test_other_comments_under_one_address_are_added(database, load):
    for text in ("票价涨得太快了", "支持调整，服务好多了"):
        load(f"{COMMENTS}http://town.test/1,评论,匿名,2024-03-05 14:02,{text}")
    assert [post.text for post in posts()] == ["票价涨得太快了", "支持调整，服务好多了"]


def test_a_stored_text_is_never_replaced(database, load):
    row = "url,post_id,author,time,text,likes\nhttp://town.test/1,7,老周,2024-03-05 14:02,{},{}"
    load(row.format("小区的停车费从下个月起要涨到每月三百元", 1))
    assert load(row.format("（该内容已折叠）", 5)).stored.new == 0
    assert [(post.text[:3], post.like_count) for post in posts()] == [("小区的", 5)]


def test_a_headline_gets_its_text_later(load):
    load("title,url\n大桥通车,http://town.test/1")
    load("title,url,text\n大桥通车,http://town.test/1,今天通车。")
    assert [post.text for post in posts()] == ["今天通车。"]


def test_one_headline_at_two_addresses_is_two_posts(database, load):
    load("标题,链接,日期\n大桥通车,http://town.test/a/1,2024-03-05\n大桥通车,http://town.test/b/2,2024-03-05")
    assert len(posts()) == 2


def test_rows_with_no_address_make_no_thread(database, load):
    load("title,author,time,text\n地铁,甲,2024-03-05,又晚点\n地铁,甲,2024-03-09,又晚点\n地铁,乙,2024-03-05,很挤")
    with open_store() as store:
        rows = list(stream_rows(store, table))
    assert len({row["thread_key"] for row in rows}) == 3
    assert "reply" not in {row["kind"] for row in rows}


@pytest.mark.parametrize(
    "head", ["title,author,text\n今日要闻,编辑部,{}", "url,kind,text\nhttp://town.test/1,reply,{}"]
)
def test_a_crowd_of_like_rows_is_read_from_the_store_once(database, load, monkeypatch, head):
    monkeypatch.setattr("webie.ingest.storing._BATCH_POSTS", 60)
    header, row = head.split("\n")
    first, second = ([row.format(f"第{n}条") for n in numbers] for numbers in (range(300), range(200, 500)))
    load("\n".join([header, *first]))
    compared = []
    is_same = imports._is_same
    monkeypatch.setattr(imports, "_is_same", lambda *pair: compared.append(1) or is_same(*pair))
    stored = load("\n".join([header, *second])).stored
    assert (stored.new, stored.known, len(compared)) == (200, 100, 100)


NOTES = "aweme_id,title,desc,create_time,nickname,liked_count,aweme_url\n71a,夜市,夜市今晚开张了,1709618520,老周,1.2万,http://v.test/71a"
REPLIES = "comment_id,aweme_id,content,nickname,parent_comment_id\nc1,71a,去看看,小吴,0\nc2,71a,一起,阿飞,c1"


@pytest.mark.parametrize("files", [(NOTES, REPLIES, REPLIES), (REPLIES, NOTES, NOTES)])
def test_an_apps_notes_and_comments_join_in_any_order(database, load, files):
    for text in files:
        load(text)
    with open_store() as store:
        thread = read_thread(store, 1)
    assert [(row["kind"], row["author"], row["parent_id"], row["like_count"]) for row in thread] == [
        ("topic", "老周", None, 12000),
        ("reply", "小吴", None, None),
        ("reply", "阿飞", "c1", None),
    ]
    assert len(posts()) == 3


@pytest.mark.parametrize(
    "data",
    [
        {"text": "今天通车。", "user": {"id": 5, "screen_name": "老周"}},
        {"user": {"nickname": "老周"}, "weibo": [{"content": "今天通车。"}]},
        {"ok": 1, "data": {"list": [{"text": "今天通车。", "author": {"name": "老周"}}]}},
    ],
)
def test_nested_json(load, data):
    load(json.dumps(data, indent=2))
    assert [(post.author, post.text) for post in posts()] == [("老周", "今天通车。")]


def test_a_web_page_named_as_a_workbook(load):
    rows = "<tr><th>作者<th>正文<tr><td rowspan=2>老周<td>甲<br>乙<tr><td>A&amp;B"
    load(f"<html><table><tr><td colspan=2>导出{rows}</table>")
    assert [(post.author, post.text) for post in posts()] == [("老周", "甲\n乙"), ("老周", "A&B")]


def test_text_in_a_column_of_an_unknown_name_is_refused(load):
    with pytest.raises(InputError, match="'情况' holds sentences"):
        load("标题,情况\n大桥通车,大桥今天通车，比计划早了一个月。")
    load("标题,地区\n大桥通车,江城市滨江区")
    assert len(posts()) == 1


def test_a_row_with_a_cell_too_many_costs_only_itself(load):
    text = "标题,日期\n甲,2024-03-05\n乙,多余,2024-03-05\n丙,2024-03-05"
    with pytest.raises(InputError, match="csv:3: this row has 3 cells"):
        load(text)
    assert load(text, skip_bad=True).stored.new == 2


def test_an_apps_posts_that_were_stored_with_no_thread_are_mended_in_place(database, load):
    note = Post(kind="article", site="imported", title="夜市", text="", author="老周", extra={"aweme_id": "71a"})
    reply = Post(kind="topic", site="imported", text="去看看", post_id="c1", extra={"aweme_id": "71a"})
    with open_store() as store:
        save_posts(store, [PagePosts(None, [post]) for post in (note, reply)])
    assert [load(text).stored.new for text in (NOTES, REPLIES, NOTES, REPLIES)] == [0, 1, 0, 0]
    with open_store() as store:
        thread = read_thread(store, 1)
    assert [(row["id"], row["text"]) for row in thread] == [(1, "夜市今晚开张了"), (2, "去看看"), (3, "一起")]


def test_a_video_has_its_page_and_its_description(load):
    load("video_id,title,content_text,desc,video_url\n7,夜市,,今晚开张,http://v.test/av7")
    assert [(post.url, post.text) for post in posts()] == [("http://v.test/av7", "今晚开张")]


@pytest.mark.parametrize(
    ("column", "cells"),
    [("id", ["5180000000000001", "5180000000000002", "5180000000000003"]), ("引用", ["停水", "停电", "停气"])],
)
def test_reposts_with_the_same_words_stay_apart(database, load, column, cells):
    rows = [f"{cell},老周,2024-03-05,转发微博" for cell in cells]
    files = ("\n".join([f"{column},作者,日期,正文", *some]) for some in (rows[:2], rows[2:], rows))
    assert [load(text).stored.new for text in files] == [2, 1, 0]


def test_only_its_floor_may_tell_a_reply_from_another(load):
    files = ("网址,楼层,正文\n" + "".join(f"http://town.test/1,{n},支持\n" for n in some) for some in ([2, 3], [3, 4]))
    assert [load(text).stored.new for text in files] == [2, 1]
