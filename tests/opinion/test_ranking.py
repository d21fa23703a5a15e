"""Search by relevance and by heat."""

import pytest

from webie.errors import InputError
from webie.opinion.indexer import catch_up, pending_count
from webie.opinion.search import search
from webie.store.queries import PostFilter
from webie.store.schema import posts

FARES = ["地铁又要涨价了", "地铁今天很挤", "猪肉涨价", "广告：地铁涨价也不怕", "周末去公园散步", "The metro fare rises"]


def texts(hits):
    return [hit.snippet.text for hit in hits]


def test_relevance_splits_phrases_and_forgives_missing_words(store, put):
    put(*FARES)
    results = search(store, "关于地铁涨价的消息", sort="relevance")
    assert set(texts(results.hits[:2])) == {FARES[0], FARES[3]}
    assert set(texts(results.hits[2:])) == {FARES[1], FARES[2]}
    assert results.total == 4
    assert {part for part, is_match in results.hits[0].snippet.parts() if is_match} <= {"地铁", "涨价", "地铁涨价"}
    assert texts(search(store, "metro fare increase", sort="relevance").hits) == [FARES[5]]


def test_what_is_quoted_excluded_or_filtered_stays_strict(store, put):
    put(*FARES)
    put("地铁涨价", site="b.test")
    only_a = PostFilter(sites=["a.test"])
    assert set(texts(search(store, '"地铁" 涨价 -广告', only_a, sort="relevance").hits)) == set(FARES[:2])


def test_pages_by_relevance_join_up(store, put, monkeypatch):
    monkeypatch.setattr("webie.opinion.indexer.SEGMENT_WEIGHT", 600)
    put(*(f"{'地铁' * (n % 3)}涨价第{n}次" for n in range(30)))
    whole = [hit.id for hit in search(store, "地铁涨价", sort="relevance", limit=30).hits]
    paged = [
        hit.id for at in range(0, 30, 7) for hit in search(store, "地铁涨价", sort="relevance", limit=7, offset=at).hits
    ]
    assert paged == whole and len(whole) >= 20


def test_an_exact_search_that_finds_nothing_offers_near_matches(store, put, cli):
    put(*FARES[:3])
    results = search(store, "地铁涨价")
    assert (results.total, results.hits, texts(results.near)[0]) == (0, [], FARES[0])
    assert search(store, "地铁").near == search(store, "火箭").near == []
    done = cli("search", "地铁涨价")
    assert not done.stdout and "0 posts found" in done.stderr and FARES[0] in done.stderr
    assert FARES[0] in cli("search", "地铁涨价", "--sort", "relevance", "--limit", "1").stdout


def test_hottest_counts_likes_reposts_and_stored_replies_and_follows_changes(store, put):
    liked = {"text": "地铁 赞", "like_count": 8, "post_id": "liked"}
    put(liked, {"text": "地铁 转", "extra": {"转发数": "30"}}, {"text": "地铁 回", "thread": "t"}, "地铁 冷")
    put(*(f"回复{n}" for n in range(5)), kind="reply", thread="t")
    assert texts(search(store, "地铁", sort="hottest").hits) == ["地铁 转", "地铁 回", "地铁 赞", "地铁 冷"]
    put(liked | {"like_count": 9000})
    assert texts(search(store, "地铁", sort="hottest", limit=1).hits) == ["地铁 赞"]


def test_an_empty_store_an_empty_query_and_an_unknown_order(store, put):
    assert search(store, "地铁", sort="relevance").total == search(store, sort="hottest").total == 0
    put(*FARES)
    assert search(store, sort="relevance").total == len(FARES)
    with pytest.raises(InputError, match="relevance"):
        search(store, sort="best")


def test_a_store_that_does_not_wait_answers_from_what_is_indexed(store, put):
    store.waits_for_index = False
    put("地铁", "Поезд опоздал")
    assert (search(store).total, pending_count(store)) == (0, 2)
    catch_up(store)
    assert (search(store).total, pending_count(store)) == (2, 0)
    unlabelled = PostFilter(sentiments=["unlabelled"], spam=False)
    with store.reading() as connection:
        stored = connection.execute(posts.select().where(*unlabelled.conditions())).all()
    assert texts(search(store, where=unlabelled).hits) == [row.text for row in stored] == ["Поезд опоздал"]
