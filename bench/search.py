"""Search and trends on a large store, against LIKE.

    python -m bench.search --corpus FOLDER --db sqlite:////tmp/million.db --posts 1000000

An empty store is first filled with posts made of real texts, shuffled; a filled one is used as it is.
"""

import argparse
import json
import lzma
import random
import time
from collections import Counter
from collections.abc import Callable
from datetime import UTC, datetime, timedelta
from functools import partial
from pathlib import Path

import numpy as np
import regex
from sqlalchemy import func, or_, select

from webie.opinion.indexer import catch_up
from webie.opinion.matching import find
from webie.opinion.search import search
from webie.opinion.terms import hot_terms, rising_terms
from webie.opinion.trends import trend
from webie.store import Store, open_store
from webie.store.bulk import insert_rows
from webie.store.queries import PostFilter
from webie.store.schema import posts
from webie.text.words import cut

END = datetime(2026, 1, 1, tzinfo=UTC)
THREAD = 10  # posts


def real_texts(corpus: Path) -> list[str]:
    texts = []
    for name in ("sentiment", "triples-zh", "triples-en"):
        with lzma.open(corpus / name / "train.jsonl.xz") as lines:
            texts += [json.loads(line)["text"] for line in lines]
    return texts


def fill(store: Store, texts: list[str], count: int) -> None:
    """A year of threads from 200 sites. One in five arrives out of order, so no segment can be skipped by its time."""
    chance = random.Random(0)
    rows = []
    for thread in range(count // THREAD):
        age = chance.random() if chance.random() < 0.2 else 1 - thread * THREAD / count
        site, title = int(200 ** chance.random()), chance.choice(texts)[:18]
        shared = {"site": f"site{site}", "host_id": site, "board": f"board{chance.randrange(20)}", "title": title}
        shared |= {"thread_key": chance.getrandbits(63), "page_key": thread, "first_seen": END, "last_seen": END}
        for floor in range(THREAD):
            kind = "reply" if floor else chance.choice(["topic", "topic", "article"])
            text = "\n".join(chance.choices(texts, k=15 if kind == "article" else chance.choice([1, 1, 2])))
            published = END - timedelta(days=365 * age, minutes=THREAD - floor)
            own = {"kind": kind, "text": text, "published": published, "utc_offset": 480, "author": f"user{floor}"}
            rows.append(shared | own | {"url": f"http://site{site}.test/{thread}", "hash": thread.to_bytes(12)})
        if len(rows) >= 10_000 or thread == count // THREAD - 1:
            store.write(partial(insert_rows, table=posts, rows=rows))
            rows = []


def queries(texts: list[str]) -> dict[str, list[str]]:
    chance = random.Random(1)
    counts = Counter(word for text in texts[::4] for word in cut(text) if regex.fullmatch(r"\p{Han}+", word))
    common = [word for word, _ in counts.most_common() if len(word) > 1][:300]
    clauses = [run for text in chance.sample(texts, 200) for run in regex.findall(r"\p{Han}{6}", text)]
    return {
        "uncommon word": chance.sample([word for word, count in counts.items() if count < 4 and len(word) > 1], 40),
        "commonest words": common[:20],
        "commonest characters": [word for word, _ in counts.most_common() if len(word) == 1][:20],
        "six characters": chance.sample(clauses, 20),
        "and, or, not": ["({} OR {} OR {}) {} -{}".format(*chance.sample(common, 5)) for _ in range(20)],
        "English, and none": ["the", "AI", "film", '"directed by"', "C++", "iphone", "NOT the", "app", "5g", ""],
    }


def milliseconds(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return (time.perf_counter() - start) * 1000


def report(name: str, times: list[float]) -> None:
    print(f"{name:<44} median {np.median(times):7.1f} ms   95th percentile {np.percentile(times, 95):7.1f} ms")


def like(store: Store, word: str) -> set[int]:
    in_title = (posts.c.kind != "reply") & posts.c.title.like(f"%{word}%")
    with store.reading() as connection:
        return set(
            connection.execute(select(posts.c.id).where(or_(posts.c.text.like(f"%{word}%"), in_title))).scalars()
        )


def count_like(store: Store, word: str) -> None:
    with store.reading() as connection:
        connection.execute(select(func.count()).where(posts.c.text.like(f"%{word}%"))).one()


def measure(store: Store, by_kind: dict[str, list[str]]) -> None:
    print(f"first search of the process: {milliseconds(partial(search, store, '的')):.0f} ms")
    month = PostFilter(since=END - timedelta(days=30), until=END, sites=["site1", "site2"], sentiments=["negative"])
    for kind, own in by_kind.items():
        report(f"search: {kind}", [milliseconds(partial(search, store, query)) for query in own])
        report(f"trend by day: {kind}", [milliseconds(partial(trend, store, query, step="day")) for query in own])
    mixed = [query for own in by_kind.values() for query in own[:5]]
    report("search with filters", [milliseconds(partial(search, store, query, month)) for query in mixed])
    report("search through threads", [milliseconds(partial(search, store, query, threads=True)) for query in mixed])
    day = PostFilter(since=END - timedelta(days=1), until=END)
    for terms in (hot_terms, rising_terms):
        terms(store, "", day)
        report(
            f"{terms.__name__} of a day", [milliseconds(partial(terms, store, query, day)) for query in ["", *mixed]]
        )

    rare = by_kind["uncommon word"]
    scan = np.median([milliseconds(partial(count_like, store, word)) for word in rare[:5]])
    ours = np.median([milliseconds(partial(search, store, word)) for word in rare])
    print(f"uncommon word: {ours:.1f} ms against {scan:.0f} ms for LIKE, {scan / ours:.0f}x")
    checked = [own[0] for own in list(by_kind.values())[:4]] + rare[-4:]
    missed = sum(len(like(store, word) - set(find(store, word).column("id").tolist())) for word in checked)
    print(f"posts that LIKE finds and search does not, over {len(checked)} words: {missed}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--corpus", type=Path, required=True)
    parser.add_argument("--db", required=True, help="the URL of a store for the benchmark alone")
    parser.add_argument("--posts", type=int, default=100_000)
    arguments = parser.parse_args()
    texts = real_texts(arguments.corpus)
    with open_store(arguments.db) as store:
        with store.reading() as connection:
            is_empty = connection.execute(select(posts.c.id).limit(1)).first() is None
        if is_empty:
            fill(store, texts, arguments.posts)
        start = time.process_time()
        if done := catch_up(store):
            print(f"labelled and indexed {done / (time.process_time() - start):,.0f} posts a second of CPU")
    with open_store(arguments.db) as store:
        measure(store, queries(texts))
        print(f"{len(find(store)):,} posts in {store.name}")


if __name__ == "__main__":
    main()
