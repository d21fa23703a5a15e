"""The short cuts that large stores take, with their limits lowered."""

import random
from datetime import UTC, datetime, timedelta

import numpy as np
import pytest
from sqlalchemy import update

import webie
from webie.errors import InputError
from webie.opinion import indexer, ranking
from webie.opinion.events import events_among, find_events, listing
from webie.opinion.export import rows
from webie.opinion.holdings import holdings
from webie.opinion.inbox import inbox, mark_seen
from webie.opinion.indexer import catch_up, pending_count
from webie.opinion.keysets import KeySet
from webie.opinion.matching import EVERYTHING, find, searching
from webie.opinion.pruning import prune
from webie.opinion.reposts import spread
from webie.opinion.search import search
from webie.opinion.topics import Topic, add_topic
from webie.store.queries import PostFilter, read_posts, rows_by_id, stream_rows
from webie.store.schema import posts

START = datetime(2025, 3, 10, tzinfo=UTC)
NEWS = "轨道公司宣布地铁票价调整，起步价从两元涨到三元，听证会下周举行，市民代表可以报名参加旁听。"


@pytest.fixture
def segments(store, put, monkeypatch):
    """120 threads with replies, over many segments."""
    monkeypatch.setattr(indexer, "SEGMENT_WEIGHT", 3000)
    dice = random.Random(3)

    def post(thread, **fields):
        text = "".join(chr(dice.randrange(0x5E00, 0x6E00)) for _ in range(12))
        return {"text": text, "thread": f"t{thread}", "site": f"s{thread % 4}.test"} | fields

    times = [None if at % 30 == 29 else START + timedelta(hours=at) for at in range(120)]
    put(*(post(at, published=time, reply_count=dice.choice([None, 2, 6])) for at, time in enumerate(times)))
    put(*(post(int(120 ** dice.random()), kind="reply", published=START + timedelta(days=6)) for _ in range(200)))
    put(*(post(200 + at, title="地铁票价上涨", text=NEWS, published=START + timedelta(hours=at)) for at in range(60)))
    assert len(find(store).parts) > 5


def test_a_key_set_holds_its_keys_alone():
    dice = np.random.default_rng(0)
    values = dice.integers(-(2**40), 2**40, 5000) << 20  # the same low bits
    assert KeySet(values[::3]).holds(values).tolist() == np.isin(values, values[::3]).tolist()
    assert not KeySet([]).holds(values).any()


def test_the_first_of_any_order_begin_the_whole_list(store, segments):
    for sort in ("hottest", "newest", "oldest"):
        whole = [hit.id for hit in search(store, sort=sort, limit=1000).hits]
        for limit in (1, 7, 40):
            assert [hit.id for hit in search(store, sort=sort, limit=limit).hits] == whole[:limit]


def test_a_sample_finds_the_main_event_and_text_with_their_whole_counts(store, segments, monkeypatch):
    exact = find_events(store, limit=1)
    monkeypatch.setattr(listing, "_SAMPLE", 10)
    monkeypatch.setattr(spread, "SAMPLE", 50)
    with searching(store) as index:
        sampled = events_among(index, find(store, where=PostFilter(spam=False)), EVERYTHING, limit=1, sample=True)
        [text] = spread.most_reposted_among(index, find(store), EVERYTHING, 1, sample=True)
    assert (sampled.sampled, exact.sampled, sampled.threads < exact.threads) == (True, False, True)
    assert sampled.events == exact.events
    assert [text] == spread.most_reposted(store, limit=1)


def test_old_posts_are_ranked_by_whole_words(store, put, monkeypatch):
    monkeypatch.setattr(indexer, "SEGMENT_WEIGHT", 50)
    texts = ["地铁涨价了", "地铁来了", "铁地价涨", "地铁要涨价"]
    put(*({"text": text, "published": START + timedelta(days=at)} for at, text in enumerate(texts)))
    assert search(store, "地铁 涨价", sort="relevance").total == 4
    monkeypatch.setattr(ranking, "_CLOSELY_READ", 1)
    ranked = [hit.snippet.text for hit in search(store, "地铁 涨价", sort="relevance").hits]
    assert (set(ranked[:2]), ranked[2:]) == ({"地铁要涨价", "地铁涨价了"}, ["地铁来了"])


def test_holdings_count_indexed_changed_and_new_posts_once(store, put):
    put({"text": "一", "post_id": "1"}, {"text": "二", "kind": "reply"}, {"text": "三", "site": "b.test"})
    store.write(lambda connection: connection.execute(update(posts).where(posts.c.id < 3).values(gone_at=START)))
    unindexed = holdings(store)
    catch_up(store)
    assert holdings(store) == unindexed
    put({"text": "一改", "post_id": "1"}, {"text": "四", "site": "b.test", "published": START + timedelta(days=9)})
    mixed = holdings(store)
    assert pending_count(store) == 2
    assert [(each.site, each.posts, each.threads) for each in mixed] == [("a.test", 2, 1), ("b.test", 2, 2)]
    assert (unindexed[0].gone, mixed[1].newest) == (2, START + timedelta(days=9))
    catch_up(store)
    assert holdings(store) == mixed


def test_the_index_and_the_database_select_the_same_export(store, segments, monkeypatch):
    where = PostFilter(sites=["s1.test"], since=START + timedelta(days=2))
    monkeypatch.setattr(rows, "_SCANNED", 0)
    ids = [row["id"] for row in rows.select_rows(store, "", where, threads=False, topic=None)[0]]
    assert [row["text"] for row in rows_by_id(store, ids)] == [post.text for post in read_posts(store, where)] != []


def test_a_frame_takes_a_query_first(store, put):
    put("地铁涨价", "公交")
    assert webie.posts_frame("地铁")["text"].tolist() == ["地铁涨价"]
    with pytest.raises(InputError, match="open_store"):
        webie.posts_frame("sqlite:///other.db")


def test_a_post_that_takes_a_pruned_posts_id_is_new(store, put):
    add_topic(store, Topic("地铁", "地铁"))
    put("地铁来了", {"text": "地铁旧闻", "published": START - timedelta(days=900)})
    catch_up(store)
    assert prune(store, START - timedelta(days=1)) == 1
    mark_seen(store, "地铁", inbox(store, "地铁").newest)
    put("地铁停运")
    assert [item.hit.snippet.text for item in inbox(store, "地铁").items] == ["地铁停运"]


@pytest.mark.parametrize("seed", range(2))
def test_the_index_agrees_with_a_scan_through_edits_and_pruning(store, put, monkeypatch, seed):
    monkeypatch.setattr(indexer, "SEGMENT_WEIGHT", 2000)
    dice = random.Random(seed)

    def text():
        return "".join(dice.choices([*"地铁涨价", "/ai/", "/said/"], k=dice.randint(1, 9)))

    def post(number):
        when = dice.choice([None, *(START + timedelta(days=number % 20, hours=hour) for hour in range(9))])
        fields = {"kind": "topic" if number < 24 else "reply", "thread": f"t{number % 20}", "published": when}
        return fields | {"post_id": str(number), "text": text(), "site": f"s{number % 2}.test"}

    for day in range(8):
        put(*map(post, dice.sample(range(120), dice.choice([2, 40]))))
        prune(store, START + timedelta(days=day))
        where = PostFilter(sites=dice.choice([[], ["s1.test"]]), since=dice.choice([None, START + timedelta(days=9)]))
        rows, chosen = list(stream_rows(store, posts)), list(stream_rows(store, posts, *where.conditions()))
        for word in ("地", "涨价", "地铁地", "/ai/"):
            opened = {row["thread"] for row in rows if row["kind"] == "topic" and word in row["text"]}
            for threads in (False, True):
                replies = [row for row in chosen if threads and row["kind"] == "reply" and row["thread"] in opened]
                scanned = {row["id"] for row in chosen if word in row["text"] or row in replies}
                assert find(store, word.strip("/"), where, threads=threads).ids_in_order().tolist() == sorted(scanned)
