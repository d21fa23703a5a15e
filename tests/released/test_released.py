"""A user's folder as release 0.1.0 left it opens whole, and crawling goes on from it. Never edit that folder."""

import json
import lzma
import shutil
import sqlite3
from collections import Counter
from contextlib import closing
from pathlib import Path

import pytest

import webie
from tests.released.web import Web
from tests.support.site import stored
from webie.opinion.topics import list_topics

RELEASED = Path(__file__).parent / "0.1.0"
USERS_TABLES = "channels hosts pages posts revisions runs sentiment_corrections sources topics watched".split()


def unpacked(name):
    return lzma.decompress((RELEASED / name).read_bytes()).decode()


def row_counts():
    with closing(sqlite3.connect("webie.db")) as store:
        return {table: store.execute(f"SELECT count(*) FROM {table}").fetchone()[0] for table in USERS_TABLES}


@pytest.fixture(autouse=True)
def folder(home):
    shutil.copytree(RELEASED, home, dirs_exist_ok=True)
    with closing(sqlite3.connect("webie.db")) as store:
        store.executescript(unpacked("store.sql.xz"))


def test_the_store_opens_whole(cli):
    before = row_counts()
    exported = [json.loads(line) for line in cli("export", "--format", "jsonl").stdout.splitlines()]
    assert row_counts() == before
    for old, new in zip(map(json.loads, unpacked("export.jsonl.xz").splitlines()), exported, strict=True):
        kept = {name: value for name, value in old.items() if not name.startswith("sentiment")}
        assert {name: new[name] for name in kept} == kept
    assert exported[0]["sentiment"] == "negative"  # the user's correction
    with webie.open_store() as store:
        assert webie.search(store, "地铁").total == 12
        assert [(topic.name, topic.query) for topic in list_topics(store)] == [("地铁", "地铁 NOT 广告")]


@pytest.mark.parametrize("options", [[], ["--full"]])
def test_its_written_and_learned_templates_add_only_what_is_new(cli, monkeypatch, options):
    before = stored()
    with Web() as web:
        monkeypatch.setenv("http_proxy", web.url)
        for forum in web.forums.values():
            forum.reply(forum.threads[3], "升级以后的新回复。")
        cli("crawl", "http://town.test/", "http://village.test/", "--delay", "0", *options)
    new = [post for forum in web.forums.values() for post in forum.truth if post[3] == "升级以后的新回复。"]
    assert Counter(stored()) == Counter(before + new)
    assert row_counts()["revisions"] == 1


def test_its_trained_ontology_extracts():
    (triple,) = webie.extract_triples("何平效力于瑞丰医药有限公司。", ontology="firms.ttl")
    assert (triple.subject, triple.predicate, triple.object) == ("何平", "任职于", "瑞丰医药有限公司")
