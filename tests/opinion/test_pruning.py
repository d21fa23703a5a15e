"""`webie prune`, and the backups that the manual describes."""

import subprocess
from datetime import timedelta

from sqlalchemy import func, select

from tests.opinion.conftest import NOON
from tests.support.programs import require_program
from webie import find_events, open_store, read_posts, search
from webie.opinion.marks import set_marks
from webie.opinion.pruning import prune
from webie.opinion.topics import Topic, add_topic
from webie.store.schema import metadata, posts
from webie.store.schema.knowledge import fact_reads, facts, ontologies
from webie.store.schema.topics import risks

OLD = NOON - timedelta(days=400)
NEWS = "江城地铁三号线北延段今天正式开通运营，全长十二公里，共设八座车站，沿线居民进城的时间缩短了一半。"


def texts(store):
    return sorted(hit.snippet.text for hit in search(store, limit=100).hits)


def test_old_threads_go_with_all_that_points_to_them(store, put, cli, monkeypatch):
    monkeypatch.setattr("webie.opinion.pruning._STEP", 3)
    put({"text": "收藏的旧帖"}, {"text": "还有人回的旧帖", "thread": "alive"}, published=OLD)
    put({"text": NEWS, "title": "地铁开通", "post_id": "news"}, published=OLD)
    put(*(f"旧回复{n}" for n in range(5)), kind="reply", thread="news", published=OLD)
    put({"text": NEWS + "（改）", "title": "地铁开通", "post_id": "news"}, published=OLD)
    put({"text": NEWS, "title": "地铁开通", "site": "b.test"}, {"text": "没有时间", "published": None})
    put("新回复", kind="reply", thread="alive")
    set_marks(store, [1], starred=True)
    set_marks(store, [4], read=True)
    assert find_events(store).total
    assert "Posts to delete: 6." in cli("prune", "--before", "2025-01-01").stdout
    assert prune(store, NOON - timedelta(days=30), sites=["b.test"]) == 0
    assert prune(store, NOON - timedelta(days=30)) == 6

    kept = sorted(["收藏的旧帖", "还有人回的旧帖", NEWS, "没有时间", "新回复"])
    assert texts(store) == sorted(post.text for post in read_posts(store)) == kept
    assert search(store, "旧回复").total == 0
    with store.reading() as connection:
        for column in (column for table in metadata.tables.values() for column in table.c):
            if column.name in ("post", "original"):
                assert not connection.scalar(select(func.count()).where(column.not_in(select(posts.c.id)))), column
    put({"text": NEWS + "市民纷纷点赞。", "title": "地铁开通了", "site": "c.test"})
    assert {event.first.site for event in find_events(store, "地铁").events} <= {"b.test", "c.test"}
    assert search(store, "地铁").total == 2


def test_each_derived_table_is_cleared_by_its_key(store, put):
    put(NEWS, post_id="1", author="某人", like_count=0, published=OLD)
    put(NEWS[::-1], post_id="1", author="某人", like_count=0, published=OLD)
    put(NEWS[::-1], site="b.test")
    add_topic(store, Topic("地铁", "地铁"))
    find_events(store)
    tables = [table for table in metadata.tables.values() if "post" in table.c]
    with store.writing() as connection:
        for table in (ontologies, risks, facts, fact_reads):
            filling = {column.name: "地铁" if column.type.python_type is str else 1 for column in table.c}
            connection.execute(table.insert(), filling)
    set_marks(store, [1], read=True)

    def holders():
        with store.reading() as connection:
            return {table.name for table in tables if connection.scalar(select(func.count()).where(table.c.post == 1))}

    # A corrected post is never deleted, and the repost is the later post.
    assert {table.name for table in tables} - holders() == {"sentiment_corrections", "reposts"}
    assert prune(store, NOON - timedelta(days=30)) == 1
    assert not holders()


def test_a_backup_restores_whole(store, put, request, home):
    put("地铁😡", "公交\\'")
    before = texts(store), list(read_posts(store))
    if (url := store.engine.url).drivername == "sqlite":
        subprocess.run([require_program("sqlite3"), url.database, ".backup backup.db"], check=True)
        restored = "sqlite:///backup.db"
    else:
        restored = request.getfixturevalue("mariadb").new_database("restored")
        server = ["--no-defaults", "-uroot", "-h127.0.0.1", f"-P{url.port}"]
        dump = [require_program("mysqldump"), *server, "--single-transaction", "--hex-blob", url.database]
        subprocess.run([require_program("mysql"), *server, "restored"], input=subprocess.check_output(dump), check=True)
    with open_store(restored) as again:
        assert (texts(again), list(read_posts(again))) == before
