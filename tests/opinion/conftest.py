from datetime import datetime
from itertools import count
from zoneinfo import ZoneInfo

import pytest

from webie.model import Post
from webie.store import open_store
from webie.store.posts.writer import PagePosts, save_posts

NOON = datetime(2025, 3, 10, 12, tzinfo=ZoneInfo("Asia/Shanghai"))


@pytest.fixture
def store(database):
    with open_store() as opened:
        yield opened


@pytest.fixture
def put(store):
    """Store posts, each given as its text or its fields. The same `post_id` again is an edit."""
    numbers = count(1)

    def save(*posts, **shared):
        sightings = []
        for own in posts:
            fields = shared | ({"text": own} if isinstance(own, str) else own)
            name = fields.setdefault("post_id", f"p{next(numbers)}")
            usual = {"kind": "topic", "site": "a.test", "author": name, "thread": name, "published": NOON}
            host = fields.pop("host", fields.get("site", usual["site"]))
            post = Post(**usual | {"precision": "second"} | fields)
            post.url = f"http://{host}/{post.thread}/{name}"
            sightings.append(PagePosts(post.url, [post], confirmed=True))
        save_posts(store, sightings)

    return save
