import json
import random
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime, timedelta
from io import BytesIO

import pytest
from hypothesis import given
from hypothesis import strategies as st
from sqlalchemy import event as sql_event

from webie.opinion.events import (
    find_events,
    story_events,
    update_events,
)
from webie.opinion.export import export_posts
from webie.opinion.headlines import headline_of
from webie.opinion.indexer import catch_up, rebuild
from webie.opinion.marks import set_marks
from webie.store.queries import PostFilter

START = datetime(2025, 3, 10, 4, tzinfo=UTC)
FARES = [
    ("地铁票价下月上涨", "轨道公司宣布地铁票价调整，起步价从两元涨到三元，听证会下周举行。"),
    ("地铁票价要涨了？", "听说地铁起步价要涨到三元，票价听证会有人去吗？"),
    ("关于地铁票价听证会", "听证会上多数代表同意调整地铁票价，起步价三元。"),
]
FLOOD = [
    ("暴雨致城西隧道积水", "昨夜暴雨，城西隧道积水严重，多辆汽车被淹，交警封闭隧道。"),
    ("城西隧道被淹", "暴雨之后隧道积水一米多深，汽车泡在水里。"),
]


def stories(texts, name, start=START):
    return [
        {"title": title, "text": text, "site": f"{name}{at}.test", "thread": f"{name}{at}"}
        | {"published": start + timedelta(hours=at)}
        for at, (title, text) in enumerate(texts)
    ]


def test_threads_about_one_thing_are_one_event(store, put, cli):
    put(*reversed(stories(FARES, "fares")), *stories(FLOOD, "flood"), "周末去郊外爬山，风景很好。")
    put("太贵了", "顶", kind="reply", site="fares1.test", thread="fares1", published=START + timedelta(hours=3))
    fares, flood = find_events(store).events
    assert (fares.size, fares.threads, fares.sites["fares1.test"], flood.size) == (5, 3, 3, 2)
    assert fares.first.site == "fares0.test"
    assert "票价" in fares.label and "票价" in fares.terms
    assert [point.total for point in fares.timeline] == [1, 1, 1, 2]
    assert [event.size for event in find_events(store, "隧道").events] == [2]
    assert "http://fares0.test/" in cli("events", "--limit", 1).stdout


@pytest.mark.parametrize("database", ["sqlite"], indirect=True)
def test_the_same_words_months_later_are_another_event_of_the_story(store, put):
    put(*stories(FLOOD, "spring"), *stories(FLOOD, "summer", START + timedelta(days=90)))
    assert {event.first.site for event in find_events(store).events} == {"spring0.test", "summer0.test"}
    (story,) = find_events(store, kind="story").events
    assert [event.first.site for event in story_events(store, story.id)] == ["spring0.test", "summer0.test"]


@pytest.mark.parametrize("database", ["sqlite"], indirect=True)
def test_an_event_may_have_started_before_the_period(store, put):
    put(*stories(FARES[:1], "fares"))
    put("太贵了", "顶", kind="reply", site="fares0.test", thread="fares0", published=START + timedelta(days=2))
    (event,) = find_events(store, where=PostFilter(since=START + timedelta(days=1))).events
    assert (event.size, event.first.kind, event.first.published) == (2, "topic", START)


def chatter(count, start=START):
    """Threads that have nothing to do with each other."""
    pick = random.Random(count).choices
    return [
        {"title": " ".join(words[:4]), "text": " ".join(words), "published": start + timedelta(minutes=at)}
        for at in range(count)
        for words in [["".join(pick("bcdfgaeiou", k=7)) for _ in range(20)]]
    ]


def exported(store, **options):
    export_posts(store, stream := BytesIO(), "jsonl", **options)
    return [json.loads(line) for line in stream.getvalue().splitlines()]


@pytest.mark.parametrize("database", ["sqlite"], indirect=True)
def test_the_first_post_is_found_however_much_came_after_it_and_however_late_it_is_stored(store, put):
    put(*chatter(400), *stories(FARES[1:], "news", START + timedelta(days=3)))
    day = PostFilter(since=START + timedelta(days=2))
    (before,) = find_events(store, where=day).events
    put(*stories(FARES[:1], "forum"), source="临澜晚报")
    (event,) = find_events(store, where=day).events
    assert (event.id, event.size, event.first.site, event.outlet) == (before.id, 2, "forum0.test", "临澜晚报")
    assert event.label in dict(FARES[1:])


def test_ids_last_through_new_posts_edits_and_a_rebuild(store, put):
    put(*stories(FLOOD, "flood"), post_id="1")
    (flood,) = find_events(store).events
    put(*stories(FARES * 2, "fares"))
    put(stories(FLOOD, "flood")[0] | {"text": "已删除"}, post_id="1")
    rebuild(store)
    assert [event.id == flood.id for event in find_events(store).events] == [False, True]
    assert [(row["event"], row["story"], row["spam"]) for row in exported(store, event=flood.story)] == [
        (flood.id, flood.story, False)
    ] * 2


@pytest.mark.parametrize("database", ["sqlite"], indirect=True)
def test_heat_counts_replies_likes_reposts_and_sites(store, put):
    put(*stories(FARES, "fares"))
    heats = []
    for more in ({"reply_count": 2}, {"like_count": 40}, {"like_count": 39, "extra": {"repost_count": "1.2万"}}):
        put(*stories(FLOOD, "flood"), post_id="1", **more)
        heats.append(find_events(store, "隧道").events[0].heat)
    assert heats == sorted(set(heats)) and heats[0] == 24  # two threads with two replies each, on two sites
    assert [find_events(store, sort=sort).events[0].size for sort in ("heat", "size", "newest")] == [2, 3, 3]
    page = find_events(store, limit=1, offset=1)
    assert ([event.size for event in page.events], page.total) == ([3], 2)


def test_writers_take_turns(store, put):
    put(*chatter(60), *stories(FARES, "fares"))
    catch_up(store)
    with ThreadPoolExecutor(3) as pool:
        assert sum(pool.map(update_events, [store] * 3)) == 63
    assert [event.threads for event in find_events(store).events] == [3]


@pytest.mark.parametrize("database", ["sqlite"], indirect=True)
def test_a_new_thread_costs_the_same_statements_in_a_larger_store(store, put):
    statements, counts = [], []
    sql_event.listen(store.engine, "before_cursor_execute", lambda *call: statements.append(call[2]))
    for size in (10, 300):
        put(*chatter(size), *stories(FARES, f"old{size}"))
        find_events(store)
        put(*stories(FARES[:1], f"new{size}"))
        catch_up(store)
        statements.clear()
        update_events(store)
        counts.append(len(statements))
    assert counts[0] == counts[1]


@pytest.mark.parametrize(
    ("title", "text", "line"),
    [
        ("城西隧道今日恢复通车|隧道|暴雨_临澜新闻网", "", "城西隧道今日恢复通车"),
        ("城西隧道今日恢复通车 - 临澜在线", "", "城西隧道今日恢复通车"),
        ("图解|城西隧道为何年年积水", "", "图解|城西隧道为何年年积水"),
        ("北京-上海高铁今日提速", "", "北京-上海高铁今日提速"),
        (None, "#临澜#【#城西隧道恢复通车# 交警提醒】今天上午……", "城西隧道恢复通车 交警提醒"),
        (None, "@临澜交警 隧道什么时候通车？已经等了三天。", "隧道什么时候通车？"),
    ],
)
def test_a_headline_is_a_clean_line(title, text, line):
    assert headline_of(title, text) == line


@given(st.none() | st.text("标题-|_，a @#【】\n", max_size=300), st.text("正文。//@:#【】 a\n", max_size=300))
def test_any_post_has_a_short_headline_of_one_line(title, text):
    line = headline_of(title, text)
    assert len(line) <= 90 and "\n" not in line


def test_a_thread_that_spam_opens_is_in_no_event(store, put):
    advert, notice = {"title": "单间转租，有意者私信", "thread": "a"}, {"title": "小区明天停水", "thread": "b"}
    put("拎包入住", **advert)
    put("从早八点到晚六点", **notice)
    for _ in range(2):  # with the opening post, and then in a later batch
        for thread in (advert, notice):
            put("几楼", "知道了", kind="reply", **thread)
        assert [event.label for event in find_events(store).events] == ["小区明天停水"]
    set_marks(store, [2], spam=True)
    set_marks(store, [1], spam=False)
    assert [event.first.id for event in find_events(store).events] == [1]


def test_threads_with_no_terms_each_get_an_event(store, put):
    put("的", "！！！")
    catch_up(store)
    assert [update_events(store), update_events(store)] == [2, 0]
