import random
from datetime import UTC, datetime, timedelta

import numpy as np
import pytest
from sqlalchemy import select

from webie.errors import InputError
from webie.opinion import postings
from webie.opinion.matching import find, matching_rows
from webie.opinion.search import search
from webie.store.queries import PostFilter
from webie.store.schema import posts

DAY = datetime(2025, 3, 1, tzinfo=UTC)


def found(store, query="", where=None, **options):
    return [hit.snippet.text for hit in search(store, query, where, limit=1000, **options).hits]


def test_what_a_word_finds(store, put):
    cases = {
        "铁": ["地铁站", "臺灣高鐵"],
        "台湾": ["臺灣高鐵"],
        "地鐵": ["地铁站"],
        "人民": ["⼈⺠⽇报"],
        "了解": ["不瞭解"],
        "犇骉": ["王犇骉来了"],
        "𠮷": ["𠮷野家"],
        "AI": ["国产ＡＩ芯片", "ai, again"],
        "said": ["He said so"],
        "C++": ["学C++难"],
        "c": ["学C++难", "C is old"],
        "5g": ["5G手机"],
        '"iPhone 15"': ["iphone15发布"],
        "cafe": ["Café"],
        "привет": ["Привет мир"],
        "서울": ["서울에서"],
        "😡": ["气😡"],
        "❤": ["爱❤️"],
        "50%": ["涨50%_"],
        "京大": [],
        '"so he"': [],
        "' ; DROP": [],
    }
    put(*{text for texts in cases.values() for text in texts}, "北京\n大学", "笑😀", "150%", "nul\0here")
    assert {query: sorted(found(store, query)) for query in cases} == {q: sorted(t) for q, t in cases.items()}


def test_agrees_with_a_scan_through_edits_and_merges(store, put, monkeypatch):
    monkeypatch.setattr("webie.opinion.indexer.SEGMENT_WEIGHT", 1500)
    monkeypatch.setattr("webie.opinion.index._PART", 100)
    chance = random.Random(0)

    def words(most):
        return "".join(chance.choices("一嘀帀二三，", k=chance.randint(1, most)))  # the first three share a bucket

    texts = {}
    for _ in range(25):
        batch = {str(chance.randrange(100)): words(30) for _ in range(chance.choice([1, 3, 30]))}
        put(*({"post_id": name, "text": text} for name, text in batch.items()))
        texts |= batch
        a, b, c = words(4), words(2), words(3)
        assert sorted(found(store, a)) == sorted(text for text in texts.values() if a in text)
        expected = [text for text in texts.values() if (a in text or b in text) and c not in text]
        assert sorted(found(store, f"({a} OR {b}) -{c}")) == sorted(expected)
        assert len(find(store)) == len(texts)


def test_filters_agree_with_sql(store, put):
    chance = random.Random(0)
    choices = {
        "site": ["a.test", "b.test"],
        "board": ["民生", None],
        "kind": ["topic", "reply", "article"],
        "published": [None, DAY, DAY + timedelta(days=1)],
        "text": ["气死我了", "太开心了", "English"],
    }
    put(*({name: chance.choice(values) for name, values in choices.items()} for _ in range(60)))
    for where in [
        PostFilter(sites=["b.test"], kinds=["reply", "article"]),
        PostFilter(boards=["民生"], sentiments=["negative"]),
        PostFilter(since=DAY + timedelta(days=1)),
        PostFilter(until=DAY + timedelta(days=1)),
    ]:
        ids = [row["id"] for row in matching_rows(store, "", where)]
        assert sorted(find(store, "了 OR english", where).column("id")) == ids
        with store.reading() as connection:
            assert connection.scalars(select(posts.c.id).where(*where.conditions()).order_by(posts.c.id)).all() == ids
        assert 0 < len(ids) < 60


def test_order_and_pages_across_segments(store, put):
    for days in ([1, None, 4, 5, 7, 9], [2, 8]):
        put(*({"text": f"第{day}天", "published": day and DAY + timedelta(days=day)} for day in days))
        assert search(store, "天", limit=0).hits == []
    assert found(store, "天") == [f"第{day}天" for day in (9, 8, 7, 5, 4, 2, 1, None)]
    assert found(store, "天", oldest=True) == [f"第{day}天" for day in (1, 2, 4, 5, 7, 8, 9, None)]
    page = search(store, "天", limit=2, offset=1, oldest=True)
    assert (page.total, [hit.snippet.text for hit in page.hits]) == (8, ["第2天", "第4天"])


def test_a_reply_counts_through_its_thread_only_when_asked(store, put):
    put({"text": "刹车失灵", "published": DAY}, thread="1", title="新车召回")
    put("我也是", "卖广告", kind="reply", thread="1", title="新车召回")
    put("别的事", kind="reply", thread="1", site="b.test")
    put("首帖没抓到", kind="reply", thread="2", title="又召回")
    assert found(store, "召回") == ["刹车失灵"]
    assert found(store, "回刹") == []
    assert len(found(store, "召回", threads=True)) == 4
    assert found(store, "刹车 -广告", PostFilter(since=DAY + timedelta(days=1)), threads=True) == ["我也是"]


def test_empty_store_and_bad_periods(store):
    assert search(store, "铁", threads=True).total == 0
    with pytest.raises(InputError, match="time zone"):
        search(store, where=PostFilter(since=datetime(2025, 1, 1)))
    with pytest.raises(InputError, match="after it ends"):
        search(store, where=PostFilter(since=DAY, until=DAY - timedelta(days=1)))


def test_the_lists_find_what_a_scan_of_the_tokens_does():
    dice = random.Random(5)
    lengths = np.array([dice.choice([1, 3, 40, 40, 700]) for _ in range(60)] + [70_000, 32_768, 9])
    titles = np.array([dice.randrange(length) for length in lengths])
    tokens = np.array([dice.choice([1, 2, 3, 2**63 + 5, dice.randrange(4, 900)]) for _ in range(lengths.sum())], "u8")
    starts = lengths.cumsum() - lengths
    tokens[starts + lengths - 1] = tokens[starts + titles - 1] = 0  # which ends each field
    buckets, rows = postings.build_buckets(tokens, lengths, titles), np.arange(len(lengths)).repeat(lengths)
    in_title = np.arange(len(tokens)) < (starts + titles).repeat(lengths)
    for start in [*dice.sample(range(len(tokens)), 150), starts[-3] + 32_766]:
        term = tuple(tokens[start : start + dice.randint(1, 6)].tolist())
        if 0 in term:
            continue
        lists = [
            (offset, postings.read_list(key, buckets[postings.bucket_of(key, len(buckets))]))
            for offset, key in postings.lists_for(term).items()
        ]
        places = np.flatnonzero((np.lib.stride_tricks.sliding_window_view(tokens, len(term)) == term).all(axis=1))
        for reply_titles in (False, True):
            expected = rows[places[~in_title[places] | reply_titles]]
            if len(term) > 1:
                slots = postings.slots_holding(lists, reply_titles=reply_titles)
                assert postings.rows_of_slots(lengths)[slots].tolist() == expected.tolist()
            else:
                found, counts = postings.counted_posts(lists[0][1], reply_titles=reply_titles)
                scanned = np.bincount(expected).clip(max=255)
                assert np.bincount(found, counts, len(lengths))[: len(scanned)].tolist() == scanned.tolist()
                assert counts.sum() == scanned.sum()
