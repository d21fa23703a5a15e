"""The migrations make the schema, and what an earlier release stored still opens."""

import sqlite3
from concurrent.futures import ProcessPoolExecutor
from contextlib import closing
from multiprocessing import get_context
from pathlib import Path

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext

from webie.errors import StoreError
from webie.model import Post
from webie.store import open_store
from webie.store.migrations import VERSION_TABLE
from webie.store.posts.writer import PagePosts, save_posts
from webie.store.queries import read_posts
from webie.store.schema import metadata

RELEASED_VERSIONS = ["0001"]


def execute(statement):
    with open_store() as store, store.writing() as connection:
        connection.exec_driver_sql(statement)


def test_the_migrated_tables_are_those_of_the_schema(database):
    with open_store() as store, store.reading() as connection:
        context = MigrationContext.configure(connection, opts={"version_table": VERSION_TABLE})
        assert compare_metadata(context, metadata) == []


@pytest.mark.parametrize("version", RELEASED_VERSIONS)
def test_a_store_of_each_version_opens_whole_and_its_posts_are_known(home, version):
    with closing(sqlite3.connect(home / "webie.db")) as old:
        old.executescript((Path(__file__).parent / "released" / f"{version}.sql").read_text(encoding="utf-8"))
    with open_store() as store:
        topic, reply = read_posts(store)
        assert (topic.text, reply.published.isoformat()) == ("三号线什么时候通车？", "2026-03-05T12:30:00+08:00")
        (result,) = save_posts(store, [PagePosts(topic.url, [topic, reply])])
    assert (result.new, result.duplicate) == (0, 2)


def test_a_first_run_that_was_cut_short_is_finished(database):
    execute("DROP TABLE runs")
    execute(f"DELETE FROM {VERSION_TABLE}")
    execute("DELETE FROM runs")
    with open_store() as store:
        assert save_posts(store, [PagePosts("http://a.test/1", [Post(kind="topic", text="好")])])[0].new == 1


def test_several_processes_can_create_one_store(database):
    with ProcessPoolExecutor(3, get_context("fork")) as pool:
        assert list(pool.map(exec, ["import webie; webie.open_store().close()"] * 3)) == [None] * 3


def test_a_newer_store_is_refused(database):
    execute(f"UPDATE {VERSION_TABLE} SET version_num = '9999'")
    with pytest.raises(StoreError, match="newer webie"):
        open_store()


def test_another_programs_tables_are_left_alone(database):
    execute(f"DROP TABLE {VERSION_TABLE}")
    with pytest.raises(StoreError, match="not webie's"):
        open_store()
