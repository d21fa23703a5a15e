"""Replay a labelled watch log day by day: how many alerts are raised, and how many of its risks they reach.

python -m bench.alerts --corpus FOLDER
"""

import argparse
import json
import os
from datetime import datetime, time, timedelta
from itertools import groupby
from pathlib import Path
from tempfile import TemporaryDirectory

from sqlalchemy import select, update

from webie.config import default_zone
from webie.model import Post
from webie.opinion.alerts import Alert, send_alerts
from webie.opinion.topics import add_topic, make_topic
from webie.store import Store, open_store
from webie.store.posts.writer import PagePosts, save_posts
from webie.store.schema import posts
from webie.store.schema.topics import topics


def replay(store: Store, cases: list[dict], subject: str) -> list[Alert]:
    """Store each day's posts, and check at its end."""
    written = [
        Post(
            kind="topic",
            url=f"http://log.test/{case['id']}",
            post_id=case["id"],
            published=datetime.fromisoformat(case["published"]).replace(tzinfo=default_zone()),
            precision="second",
            **{name: case[name] for name in ("author", "text", "like_count", "reply_count")},
        )
        for case in sorted(cases, key=lambda case: case["published"])
    ]
    add_topic(store, make_topic(subject))
    raised, start = [], written[0].published
    for day, same_day in groupby(written, key=lambda post: post.published.date()):
        save_posts(store, [PagePosts(post.url, [post]) for post in same_day])
        with store.writing() as connection:  # as if the topic and the site had been watched from the start
            connection.execute(update(posts).values(first_seen=start))
            connection.execute(update(topics).values(created_at=start))
        raised += send_alerts(store, datetime.combine(day + timedelta(days=1), time(), default_zone())).raised
    return raised


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--corpus", type=Path, required=True)
    parser.add_argument("--subject", default="中山大学")
    options = parser.parse_args()
    cases = list(map(json.loads, (options.corpus / "watchlog/cases.jsonl").read_bytes().splitlines()))
    risky = {case["id"] for case in cases if case["gold"]["label"] == "risk"}
    with TemporaryDirectory() as home:
        os.environ["WEBIE_HOME"] = home
        with open_store(f"sqlite:///{home}/webie.db") as store, store.reading() as connection:
            raised = replay(store, cases, options.subject)
            names = dict(connection.execute(select(posts.c.id, posts.c.post_id)).all())
    for alert in raised:
        print(f"{alert.raised_at:%m-%d} {alert.kind} {alert.grade}: {alert.posts} posts")
    reached = risky & {names[post] for alert in raised if alert.kind == "risk" for post in alert.ids}
    print(f"{len(raised)} alerts; those for risk reach {len(reached)} of {len(risky)} risks")


if __name__ == "__main__":
    main()
