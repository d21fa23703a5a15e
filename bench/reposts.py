"""Reposts, on real articles.

    python -m bench.reposts --corpus FOLDER [--seed 1] [--grow 100000]

Half of the articles are copied to other sites with changes; the rest, and real forum posts, are distractors.
"""

import argparse
import json
import random
import tempfile
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from datetime import UTC, datetime, timedelta
from pathlib import Path

from sqlalchemy import select

from bench.store import real_texts
from webie.model import Post
from webie.opinion.alerts import send_alerts
from webie.opinion.events import find_events
from webie.opinion.fingerprints.linking import link_reposts
from webie.opinion.fingerprints.shingles import fingerprints_of
from webie.opinion.indexer import catch_up
from webie.opinion.report import daily_brief, render_brief
from webie.opinion.topics import add_topic, make_topic
from webie.store import Store, open_store
from webie.store.bulk import insert_rows
from webie.store.posts.writer import PagePosts, save_posts
from webie.store.queries import PostFilter
from webie.store.schema import posts
from webie.store.schema.topics import reposts

START = datetime(2026, 1, 1, tzinfo=UTC)
Pairs = set[tuple[int, int]]


def cases(corpus: Path, *names: str) -> Iterator[dict]:
    for name in names:
        yield from map(json.loads, (corpus / name / "cases.jsonl").read_text(encoding="utf-8").splitlines())


def articles(corpus: Path) -> list[dict]:
    return [case["gold"] for case in cases(corpus, "articles-zh", "articles-en") if case["gold"].get("text")]


@contextmanager
def store_of(texts: Iterable[tuple[str, str | None, str, int]]) -> Iterator[Store]:
    """Of (site, title, text, minutes after the start). Ids follow this order, from 1."""
    with tempfile.TemporaryDirectory() as folder, open_store(f"sqlite:///{folder}/webie.db") as store:
        for at, (site, title, text, minutes) in enumerate(texts):
            url, published = f"http://{site}/{at}", START + timedelta(minutes=minutes)
            post = Post(kind="article", site=site, url=url, title=title, text=text, author=str(at), published=published)
            save_posts(store, [PagePosts(url, [post])])
            if at % 97 == 0:
                catch_up(store)
        catch_up(store)
        yield store


def show(name: str, found: Pairs, true: Pairs) -> None:
    right = len(found & true)
    scores = f"precision {right / max(len(found), 1):.3f}  recall {right / len(true):.3f}"
    print(f"{name:<34} F1 {2 * right / (len(found) + len(true)):.3f}  {scores}  of {len(true)}")


def changes(chance: random.Random, sentences: list[str]) -> dict[str, Callable[[str], str]]:
    def header(text: str) -> str:
        return f"{chance.choice(sentences)[: chance.randint(15, 90)]}\n{text}"

    def trim(text: str) -> str:
        return text[: int(len(text) * chance.uniform(0.5, 0.95))]

    def retype(text: str) -> str:
        return "".join(each for each in text.replace("，", ",").replace("\n", " ") if chance.random() > 0.005)

    return {
        "changed title": str,
        "added header": header,
        "trimmed ending": trim,
        "all three": lambda text: header(trim(text)),
        "all three, footer and typos": lambda text: retype(header(trim(text))) + chance.choice(sentences)[:40],
    }


def measure_reposts(corpus: Path, seed: int) -> None:
    chance = random.Random(seed)
    originals = list({gold["text"]: gold for gold in articles(corpus)}.values())
    chance.shuffle(originals)
    forum = [post["text"] for case in cases(corpus, "forums-zh", "forums-en") for post in case["gold"]["posts"]]
    others = [gold["text"] for gold in originals] + sorted(set(forum))
    sentences = real_texts(corpus)
    for name, change in changes(chance, sentences).items():
        # Each post has a site of its own, so nothing is spared by sharing one.
        texts = [(at, 0, text) for at, text in enumerate(others)]
        texts += [(at, copy, change(others[at])) for at in range(len(originals) // 2) for copy in (1, 2)]
        chance.shuffle(texts)
        rows = ((f"s{at}-{copy}.test", chance.choice(sentences)[:20], text, copy) for at, copy, text in texts)
        first = {at: post for post, (at, copy, _) in enumerate(texts, 1) if not copy}
        true = {(post, first[at]) for post, (at, copy, _) in enumerate(texts, 1) if copy}
        with store_of(rows) as store, store.reading() as connection:
            show(name, {(post, original) for post, original in connection.execute(select(reposts))}, true)


def measure_growth(name: str, pieces: list[str], size: int, count: int, batch: int = 5000) -> None:
    """Posts of shuffled pieces; one in ten is a copy, and half of those are copies of one single text."""
    chance = random.Random(0)
    texts: list[str] = []
    fixed = {"kind": "topic", "host_id": 0, "page_key": 0, "hash": bytes(12), "first_seen": START, "last_seen": START}
    with store_of([]) as store:
        for start in range(0, count, batch):
            rows = []
            for post in range(start + 1, start + batch + 1):
                is_copy = texts and chance.random() < 0.1
                own = (
                    chance.choice([texts[0], chance.choice(texts)])
                    if is_copy
                    else "，".join(chance.choices(pieces, k=size))
                )
                texts.append(own)
                rows.append(fixed | {"id": post, "thread_key": post, "site": f"s{chance.randrange(200)}", "text": own})
            with store.writing() as connection:
                insert_rows(connection, posts, rows)
                began = time.process_time()
                link_reposts(connection, rows, fingerprints_of(texts[start:])).write(connection)
            if start + batch in (2 * batch, count // 4, count // 2, count):
                cost = (time.process_time() - began) / batch * 1e6
                print(f"{name}, at {start + batch:>9,} posts: {cost:.0f} µs of CPU a post")


def measure_large(url: str) -> None:
    """On a store that `bench.search` filled. It gains ten topics."""
    end = datetime.now(UTC)
    day = PostFilter(since=end - timedelta(days=1), until=end)
    with open_store(url) as store:
        add_topic(store, *map(make_topic, "手机 医院 学校 电影 酒店 快递 地铁 公司 中国 孩子".split()), replace=True)
        find_events(store, "地铁", day)
        for name, work in {
            "events of a day": lambda: find_events(store, "", day),
            "events of a word": lambda: find_events(store, "地铁"),
            "events of all posts": lambda: find_events(store),
            "check of ten topics": lambda: send_alerts(store, end),
            "brief on ten topics": lambda: render_brief(daily_brief(store, "", day)),
        }.items():
            began = time.process_time()
            work()
            print(f"{name}: {time.process_time() - began:.2f} s of CPU")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--corpus", type=Path, required=True)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--grow", type=int, default=100_000, help="posts for the measure of cost")
    parser.add_argument("--db", help="only time events, alerts and the brief, on a store that bench.search filled")
    options = parser.parse_args()
    if options.db:
        measure_large(options.db)
        return
    corpus = options.corpus / "corpus" if (options.corpus / "corpus").is_dir() else options.corpus
    measure_reposts(corpus, options.seed)
    clauses = [clause for text in real_texts(corpus) for clause in text.split("，") if 4 < len(clause) < 40]
    measure_growth("unlike texts", [clause[:3] for clause in clauses], 60, options.grow)
    measure_growth("texts that share clauses", clauses, 16, options.grow)


if __name__ == "__main__":
    main()
