"""Each case in which a post could be lost or doubled."""

import random
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from datetime import UTC, datetime, timedelta, timezone
from itertools import permutations
from zoneinfo import ZoneInfo

import pytest
from hypothesis import given
from hypothesis import strategies as st
from sqlalchemy import select

from webie.model import Post
from webie.store import open_store
from webie.store.posts.identity import post_hash, thread_key
from webie.store.posts.writer import PagePosts, save_posts
from webie.store.queries import read_posts
from webie.store.schema import revisions
from webie.text.urls import host_of

NOON = datetime(2026, 3, 5, 12, 0, tzinfo=ZoneInfo("Asia/Shanghai"))
LONG = "今天上午，市交通局公布了地铁三号线的最新进展，预计年底通车。"


@pytest.fixture
def store(database):
    with open_store() as opened:
        yield opened


@pytest.fixture(params=["ids", "no ids"])
def reply(request):
    def make(number, text=None, **fields):
        usual = {"author": f"用户{number}", "published": NOON + timedelta(minutes=number), "precision": "minute"}
        usual |= {"title": "标题", "thread": "7", "post_id": str(number) if request.param == "ids" else None}
        return Post(kind="reply", text=text or f"第{number}条回复", **usual | fields)

    return make


def article(text=LONG, **fields):
    return Post(
        kind="article",
        text=text,
        **{"title": "三号线", "author": "王五", "published": NOON, "precision": "minute"} | fields,
    )


def see(store, url, *posts, **details):
    (result,) = save_posts(store, [PagePosts(url, [replace(post, url=url) for post in posts], **details)])
    return result


def texts(store):
    return [post.text for post in read_posts(store)]


def earlier_texts(store):
    with store.reading() as connection:
        return connection.execute(select(revisions.c.text)).scalars().all()


def test_one_post_under_many_urls(store, reply):
    for url in ("http://a.test/t/7", "https://www.a.test/t?id=7&sid=1", "http://a.test/t/7"):
        see(store, url, reply(1), reply(2))
    assert len(texts(store)) == 2


def test_one_article_in_two_channels_of_a_site(store):
    see(store, "http://news.a.test/1", article(site="a", post_id="1"))
    result = see(store, "http://money.a.test/9", article(f"{LONG}（财经频道）", site="a", post_id="9"))
    assert (result.duplicate, texts(store)) == (1, [LONG])


def test_the_pages_of_an_article_may_come_from_different_channels(store):
    see(store, "http://news.test/local/1.html", article(thread="1"), number=1)
    see(store, "http://news.test/city/9_2.html", article("第二页的内容", thread="9"), number=2)
    assert texts(store) == [f"{LONG}\n第二页的内容"]


def test_picture_stories_with_one_title_and_time_stay_apart(store):
    for number in (1, 2):
        see(store, f"http://news.test/{number}.html", article("", images=[f"http://news.test/{number}.jpg"]))
    assert len(texts(store)) == 2


def test_the_same_article_on_two_sites(store):
    see(store, "http://a.test/1", article())
    see(store, "http://b.test/1", article())
    assert len(texts(store)) == 2


def test_two_articles_with_one_title_and_day(store):
    see(store, "http://a.test/1", article(title="公告", precision="day"))
    see(
        store,
        "http://a.test/2",
        article("本周六上午停水检修，请各位居民提前做好储水准备。", title="公告", precision="day"),
    )
    assert len(texts(store)) == 2


@pytest.mark.parametrize("together", [True, False])
def test_an_article_over_several_pages_in_any_order(store, together):
    parts = {1: LONG, 2: "第二页讲的是沿线各站的位置。", 3: "第三页讲票价。"}
    for site, order in enumerate(permutations(parts)):
        pages = [
            PagePosts(
                url,
                [article(parts[n], url=url, thread="5", images=[f"{n}.jpg"], **({"author": None} if n > 1 else {}))],
                number=n,
            )
            for n in order * 2
            if (url := f"http://s{site}.test/5_{n}")
        ]
        for batch in [pages] if together else [[page] for page in pages]:
            save_posts(store, batch)
    found = [(post.text, post.author, post.url[-3:], sorted(post.images)) for post in read_posts(store)]
    assert found == [("\n".join(parts.values()), "王五", "5_1", ["1.jpg", "2.jpg", "3.jpg"])] * 6
    assert earlier_texts(store) == []


def test_same_author_time_and_thread(store, reply):
    twins = [reply(n, text, author="甲", published=NOON) for n, text in enumerate(["顶", "顶", "再说一句"])]
    for _ in range(2):
        see(store, "http://a.test/7", *twins)
    assert texts(store) == ["顶", "顶", "再说一句"]


def test_a_stock_reply_with_no_id_is_repeated_on_a_later_page(store):
    def bump(page):
        post = Post(kind="reply", text="顶", author="甲", published=NOON, precision="day", thread="7", floor=10 * page)
        return see(store, f"http://bbs.test/7/{page}", post)

    for page in (1, 2, 2, 1):
        bump(page)
    assert [post.floor for post in read_posts(store)] == [10, 20]


def test_equal_posts_with_ids_on_two_pages(store):
    for number in "12":
        post = Post(
            kind="reply", thread="7", post_id=number, author="甲", published=NOON, precision="minute", text="顶"
        )
        see(store, f"http://a.test/7/{number}", post)
    assert texts(store) == ["顶", "顶"]


def test_an_edit_keeps_the_earlier_text(store, reply):
    see(store, "http://a.test/7", reply(1), reply(2))
    assert see(store, "http://a.test/7", reply(1, "全改了"), reply(2)).updated == 1
    assert (texts(store), earlier_texts(store)) == (["全改了", "第2条回复"], ["第1条回复"])


def test_an_edit_within_one_batch(store, reply):
    save_posts(store, [PagePosts("http://a.test/7", [reply(1, text)]) for text in ("原话", "改过")])
    assert (texts(store), earlier_texts(store)) == (["改过"], ["原话"])


def test_an_older_copy_does_not_undo_an_edit(store, reply):
    see(store, "http://a.test/7", reply(1, "改过"))
    see(store, "http://a.test/7", reply(1, "原话"), seen_at=NOON)
    assert texts(store) == ["改过"]


def test_a_thread_renamed_and_moved(store, reply):
    see(store, "http://a.test/old/7", reply(1, board="旧版"))
    see(store, "http://a.test/new/7", reply(1, board="新版", title="新标题"))
    assert [(post.title, post.board) for post in read_posts(store)] == [("新标题", "新版")]


def test_a_relative_time_becomes_a_date(store, reply):
    for hours in (0.4, 0.9):
        see(
            store, "http://a.test/7", reply(0, published=NOON + timedelta(hours=hours), precision="hour", relative=True)
        )
    see(store, "http://a.test/7", reply(0))
    see(store, "http://a.test/7", reply(0, published=NOON.replace(hour=0), precision="day"))
    assert [(post.published, post.precision, post.relative) for post in read_posts(store)] == [(NOON, "minute", False)]


def test_a_corrected_zone_changes_no_key(store, reply):
    see(store, "http://a.test/7", reply(0))
    see(store, "http://a.test/7", reply(0, published=NOON.replace(tzinfo=UTC)))
    assert [post.published for post in read_posts(store)] == [NOON.replace(tzinfo=UTC)]


def test_a_deleted_reply_shifts_floors_and_pages(store, reply):
    for numbers in ([1, 2, 3, 4], [1, 3, 4]):
        replies = [reply(number, floor=floor) for floor, number in enumerate(numbers, 1)]
        see(store, "http://a.test/7/1", *replies[:2])
        see(store, "http://a.test/7/2", *replies[2:])
    assert [post.floor for post in read_posts(store)] == [1, 2, 2, 3]


@pytest.mark.parametrize("missing", [{"author": None}, {"published": None}, {"author": None, "published": None}])
def test_no_author_or_no_time(store, reply, missing):
    for _ in range(2):
        see(store, "http://a.test/7/1", reply(1, **missing), reply(2, "顶", **missing))
        see(store, "http://a.test/7/2", reply(3, **missing), reply(4, "顶", **missing))
    assert texts(store) == ["第1条回复", "顶", "第3条回复", "顶"]


def test_read_with_a_template_and_without(store, reply):
    see(store, "http://a.test/7", reply(1, LONG), reply(2))
    loose = {"thread": None, "site": "a.test"}
    see(store, "http://a.test/7", reply(1, f"{LONG} 举报", post_id="post_1", **loose), reply(2, post_id=None, **loose))
    assert len(texts(store)) == 2


def test_a_template_added_later_renames_the_site_and_adds_no_row(store, reply):
    for site in ("a.test", "town", "a.test"):
        see(store, "http://a.test/7", reply(1, site=site))
    assert [post.site for post in read_posts(store)] == ["town"]


def test_a_cut_off_page_shortens_nothing_until_it_is_repeated(store, reply):
    see(store, "http://a.test/7", reply(1), reply(2, LONG))
    assert see(store, "http://a.test/7", reply(1), reply(2, LONG[:9])).cut_short
    assert texts(store)[1] == LONG
    see(store, "http://a.test/7", reply(1), reply(2, LONG[:9]), confirmed=True)
    assert texts(store)[1] == LONG[:9]


def test_a_poorer_reading_blanks_nothing(store, reply):
    see(store, "http://a.test/7", reply(1, LONG, board="民生"))
    see(store, "http://a.test/7", reply(1, LONG, author=None, title=None), doubtful=True)
    assert [(post.author, post.title, post.board) for post in read_posts(store)] == [("用户1", "标题", "民生")]


def test_many_writers_store_each_post_once(store, reply):
    def write(seed):
        pages = [
            PagePosts(f"http://s{n % 3}.test/{n}", [reply(n * 5 + i, thread=str(n)) for i in range(5)])
            for n in range(60)
        ]
        random.Random(seed).shuffle(pages)
        for start in range(0, 60, 6):
            save_posts(store, pages[start : start + 6])

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(write, range(4)))
    assert len(texts(store)) == 300


@given(st.datetimes(datetime(1990, 1, 1), datetime(2090, 1, 1)), st.integers(-720, 720), st.text(), st.text())
def test_the_hash_follows_the_wall_time_and_leads_with_the_title(moment, minutes, author, title):
    here, there = (moment.replace(tzinfo=timezone(timedelta(minutes=offset))) for offset in (0, minutes))
    ours = post_hash(author, here, "second", title)
    assert ours == post_hash(author, there, "minute", title)
    assert ours != (other := post_hash(f"{author}x", here, "second", title))
    assert ours[:6] == other[:6]


@given(st.text(), st.text() | st.integers(0, 10**15).map(str))
def test_thread_keys_fit_a_bigint_and_differ_between_installs(folder, thread):
    assert -(2**63) <= thread_key(folder, thread) < 2**63
    assert thread_key(folder, thread) != thread_key(folder, f"{thread}0")
    assert thread_key("/a/", thread) != thread_key("/b/", thread)


def test_stored_keys_never_change():
    assert post_hash("张三", NOON, "minute", "标题").hex() == "2fc91210fd165d0d32b2988e"
    assert (thread_key("/", "7"), thread_key("/", "a-b")) == (-4667945829397430265, 342362851746134984)
    assert [host_of(url) for url in ("https://WWW.a.test:443/x", "http://m.a.test:81?x", "http://m.test/")] == [
        "a.test",
        "a.test:81",
        "m.test",
    ]
