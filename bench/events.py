"""Events and stories: B-cubed scores on real news, on harder parts of it, and the cost of a thread as the store grows.

python -m bench.events --corpus FOLDER [--grow 50000]
"""

import argparse
import random
import time
from collections import Counter, defaultdict
from datetime import datetime, timedelta
from pathlib import Path
from statistics import fmean, harmonic_mean

from bench.reposts import START, cases, store_of
from webie.model import Post
from webie.opinion.events import events_of, find_events, update_events
from webie.opinion.indexer import catch_up
from webie.store import Store
from webie.store.posts.writer import PagePosts, save_posts
from webie.store.queries import PostFilter

Case = tuple[object, str | None, str, datetime]  # its true story, title, text and time


def put(store: Store, some: list[Case], first: int) -> None:
    pages = []
    for at, (_, title, text, published) in enumerate(some, first):
        url = f"http://s{at % 20}.test/{at}"
        pages.append(
            PagePosts(url, [Post(kind="article", url=url, title=title, text=text, author=str(at), published=published)])
        )
    save_posts(store, pages)


def b_cubed(ours: list[object], true: list[object]) -> tuple[float, float]:
    both = Counter(zip(ours, true, strict=True))
    sizes = Counter(ours), Counter(true)
    return tuple(fmean(both[pair] / sizes[side][pair[side]] for pair in both.elements()) for side in (0, 1))


def score(name: str, chosen: list[Case], batch: int = 10_000) -> None:
    with store_of([]) as store:
        for start in range(0, len(chosen), batch):
            put(store, chosen[start : start + batch], start)
            catch_up(store)
            update_events(store)
        with store.reading() as connection:
            rows = connection.exec_driver_sql("SELECT author, id FROM posts").all()
            found = events_of(connection, [post for _, post in rows])
    ours = [found.get(post, (-post, -post)) for _, post in sorted(rows, key=lambda row: int(row[0]))]
    event, story = (b_cubed([own[side] for own in ours], [case[0] for case in chosen]) for side in (0, 1))
    stories = f"story F1 {harmonic_mean(story):.3f} P {story[0]:.3f} R {story[1]:.3f}"
    print(f"{name:<32} {stories}  event P {event[0]:.3f} R {event[1]:.3f}")


def measure_stories(news: list[Case]) -> None:
    chance = random.Random(0)
    by_story = defaultdict(list)
    for case in news:
        by_story[case[0]].append(case)
    stories = [own for own in by_story.values() if len(own) > 1]
    singles = [own[0] for own in by_story.values() if len(own) == 1]
    score("all", news)
    score("arriving 50 at a time, shuffled", chance.sample(news, len(news)), batch=50)
    score("with no single articles", [case for own in stories for case in own])
    score("titles only", [(story, title, title, published) for story, title, _, published in news])
    for size in (3, 10):
        score(
            f"stories of {size}, as many singles",
            [
                *(case for own in stories for case in chance.sample(own, size)),
                *chance.sample(singles, size * len(stories)),
            ],
        )


def measure_growth(news: list[Case], count: int, batch: int = 2500) -> None:
    """Texts of 500 characters, from real clauses: mostly alone, and three in ten on one of the latest stories."""
    chance = random.Random(0)
    clauses = [clause for _, _, text, _ in news for clause in text.split("，") if 8 < len(clause) < 40]
    cores: list[list[str]] = []
    with store_of([]) as store:
        for start in range(0, count, batch):
            some = []
            for at in range(start, start + batch):
                cores.append(
                    chance.choice(cores[-500:]) if cores and chance.random() < 0.3 else chance.sample(clauses, 12)
                )
                text = "，".join(chance.sample(cores[-1] + chance.sample(clauses, 14), 26))
                some.append((None, cores[-1][0], text, START + timedelta(minutes=at)))
            put(store, some, start)
            marks = [time.process_time()]
            for work in (catch_up, update_events):
                work(store)
                marks.append(time.process_time())
            if start + batch in (2 * batch, count // 2, count):
                find_events(store, where=PostFilter(since=some[-1440][3]))
                index, events = ((marks[at + 1] - marks[at]) / batch * 1e6 for at in (0, 1))
                listing = f"a day's list {time.process_time() - marks[2]:.2f} s"
                print(f"at {start + batch:>7,}: µs a thread: indexer {index:.0f}, events {events:.0f}; {listing}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--corpus", type=Path, required=True)
    parser.add_argument("--grow", type=int, default=0, help="only measure the cost, up to this many threads")
    options = parser.parse_args()
    corpus = options.corpus / "corpus" if (options.corpus / "corpus").is_dir() else options.corpus
    news = [
        (
            case["gold"]["story"] or case["id"],
            case["title"],
            case["text"],
            datetime.fromisoformat(case["published"] + "+08:00"),
        )
        for case in cases(corpus, "stories")
    ]
    if options.grow:
        measure_growth(news, options.grow)
    else:
        measure_stories(news)


if __name__ == "__main__":
    main()
