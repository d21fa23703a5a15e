"""What differs between SQLite and MySQL must not show."""

import time
from concurrent.futures import ThreadPoolExecutor
from datetime import datetime, timedelta, timezone
from random import Random

import pytest

from tests.support.mariadb import MariaDB
from webie.errors import InputError, StoreError
from webie.model import Post
from webie.opinion.search import search
from webie.store import open_store
from webie.store.connection import UnreachableError
from webie.store.posts.writer import PagePosts, save_posts
from webie.store.queries import PostFilter, read_posts


def page(number, text, **fields):
    return PagePosts(f"http://a.test/{number}", [Post(kind="topic", site="a.test", text=text, **fields)])


def test_a_post_comes_back_whole(database):
    post = Post(
        kind="reply",
        site="a.test",
        url="http://a.test/1?q=100%",
        board="'; DROP TABLE posts; --",
        title="𠮷😀 %s :name \\",
        author="lü",
        published=datetime(2041, 3, 5, 14, 2, 9, tzinfo=timezone(timedelta(hours=5, minutes=30))),
        precision="second",
        text="长" * 30_000,
        post_id="1234567890123456789",
        floor=0,
        like_count=2**40,
        quoted="引",
        images=["http://a.test/图.png"],
        extra={"属地": "上海"},
    )
    with open_store() as store:
        save_posts(store, [PagePosts(post.url, [post])])
        (found,) = read_posts(store)
    assert (found, found.published.isoformat()) == (post, "2041-03-05T14:02:09+05:30")


def test_any_text_is_stored_as_text(database):
    pieces = [*"'\"\\%\n\r\0\x1a`;,()字😀", "%s", "--", "/*", "NULL", "\\'"]
    texts = [f"{seed}:" + "".join(Random(seed).choices(pieces, k=seed % 7)) for seed in range(300)]
    with open_store() as store:
        save_posts(store, [page(number, text) for number, text in enumerate(texts)])
        assert sorted(post.text for post in read_posts(store)) == sorted(texts)


@pytest.mark.parametrize("mode", ["NO_BACKSLASH_ESCAPES", "ANSI,STRICT_ALL_TABLES"])
def test_text_stays_text_in_other_sql_modes(mariadb, mode):
    texts = ["a\\", "b\\'); DROP TABLE posts; --", "c''\0%s😀", 'd"\n\\n']
    with open_store(f"{mariadb.empty_store()}?sql_mode={mode}") as store:
        save_posts(store, [page(number, text, author=text) for number, text in enumerate(texts)])
        assert [(post.text, post.author) for post in read_posts(store)] == list(zip(texts, texts, strict=True))
        assert search(store, "drop").total == 1


@pytest.mark.parametrize("field", ["source", "url", "post_id", "parent_id", "thread", "images", "links"])
def test_a_broken_character_in_any_field_costs_no_post(database, field):
    is_list = field in ("images", "links")
    with open_store() as store:
        save_posts(store, [page(1, "半", **{field: ["a\ud83d"] if is_list else "a\ud83d"}), page(2, "完整")])
        assert getattr(next(iter(read_posts(store))), field) == (["a?"] if is_list else "a?")


def test_letter_case_and_emoji_are_told_apart(database):
    with open_store() as store:
        save_posts(store, [page(n, board, board=board) for n, board in enumerate(["Tom", "tom", "😀", "😡"])])
        assert [post.text for post in read_posts(store, PostFilter(boards=["tom", "😡"]))] == ["tom", "😡"]


def test_a_broken_character_costs_no_post(database):
    with open_store() as store:
        save_posts(store, [page(1, "半\ud83d个"), page(2, "完整")])
        assert [post.text for post in read_posts(store)] == ["半?个", "完整"]


def test_writing_searching_and_exporting_at_once(database):
    with open_store() as store, ThreadPoolExecutor(3) as pool:
        jobs = [
            lambda: [save_posts(store, [page(n, f"地铁{n}")]) for n in range(40)],
            lambda: [search(store, "地铁") for _ in range(10)],
            lambda: [list(read_posts(store)) for _ in range(20)],
        ]
        for done in [pool.submit(job) for job in jobs]:
            done.result()
        assert search(store, "地铁").total == 40


def test_a_strict_server_with_small_packets_and_short_patience(tmp_path_factory):
    options = "--max-allowed-packet=256K", "--wait-timeout=2"
    with MariaDB(tmp_path_factory.mktemp("db"), *options) as server:
        url = f"mysql://root@127.0.0.1:{server.port}/made_on_first_use"
        with open_store(url) as store:
            results = save_posts(store, [page(n, "大" * (100_000 if n == 3 else 5000) + str(n)) for n in range(80)])
            assert [n for n, result in enumerate(results) if result.refused] == [3]
            time.sleep(2.5)
            save_posts(store, [page(99, "歇过之后")])
            assert len(list(read_posts(store))) == 80


@pytest.mark.parametrize(
    "url", ["webie.db", "postgres://u:hunter2@h/db", "mysql://u:hunter2@h", "mysql://u:a@hunter2@h/db"]
)
def test_a_bad_database_url_is_explained_without_its_password(url):
    with pytest.raises(InputError, match="sqlite:///FILE") as raised:
        open_store(url)
    assert "hunter2" not in str(raised.value)


def test_a_file_that_is_no_database_is_left_alone(home):
    (home / "webie.db").write_text("my notes " * 100)
    with pytest.raises(StoreError, match="not a database"):
        open_store()
    assert (home / "webie.db").read_text() == "my notes " * 100


def test_a_silent_connection_times_out_and_the_next_one_works(mariadb, monkeypatch):
    monkeypatch.setenv("WEBIE_DB_TIMEOUT", "1")
    with open_store(mariadb.new_database("silent")) as store:
        with pytest.raises(UnreachableError, match="does not answer"), store.reading() as connection:
            connection.exec_driver_sql("SELECT SLEEP(5)")
        assert save_posts(store, [page(1, "之后")])[0].new == 1


def test_a_server_that_is_read_only_in_a_failover_is_waited_for(mariadb):
    url = mariadb.new_database("failover")
    mariadb.execute("CREATE USER writer@'127.0.0.1'")
    mariadb.execute("GRANT ALL ON failover.* TO writer@'127.0.0.1'")
    with open_store(url.replace("root@", "writer@")) as store:
        mariadb.execute("SET GLOBAL read_only = 1")
        try:
            with pytest.raises(UnreachableError, match="read-only"):
                save_posts(store, [page(1, "切换中")])
        finally:
            mariadb.execute("SET GLOBAL read_only = 0")
        assert save_posts(store, [page(1, "切换中")])[0].new == 1
