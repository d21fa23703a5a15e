"""Keeping pages as WARC, and getting posts and pages back from it."""

import gzip
import json
import os
import random
import subprocess
import sys
import time
from datetime import UTC, datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st
from warcio.archiveiterator import ArchiveIterator

from tests.support.daily import Daily, posts, replies, rows
from tests.support.programs import require_program, wait_until
from tests.support.site import Forum, stored
from webie.ingest.capture import Capture, Damage
from webie.ingest.citing import find_copies
from webie.ingest.extracting import Progress, read_captures
from webie.ingest.pages import Choices
from webie.ingest.warc_reader import read_warc
from webie.ingest.warc_writer import ArchiveWriter
from webie.workers import Workers

THEN = datetime(2020, 5, 4, 6, tzinfo=UTC)


@pytest.fixture
def crawl(cli):
    return lambda *args, **options: cli("crawl", "--delay", "0", "--archive", "pages", *args, **options)


def write_archive(folder, pages, **options):
    writer = ArchiveWriter(folder, **options)
    for url, body in pages.items():
        writer.write(Capture(url, body, "text/html", THEN), {"content-type": "text/html"})
    writer.close()
    return sorted(folder.glob("*.warc.gz"))


def numbered(count):
    return {f"http://town.test/{n}": random.Random(n).randbytes(2000).hex().encode() for n in range(count)}


def record(body, *headers, fields=""):
    block = "\r\n".join(["HTTP/1.1 200 OK", "Content-Type: text/html", *headers, "", ""]).encode() + body
    head = (
        "WARC/1.0\r\nWARC-Type: response\r\nWARC-Target-URI: <http://town.test/>\r\nWARC-Date: 2020-05-04T06:00:00Z\r\n"
    )
    return f"{head}{fields}Content-Length: {len(block)}\r\n\r\n".encode() + block + b"\r\n\r\n"


def test_an_archive_gives_the_very_rows_of_its_crawl(home, crawl, cli, monkeypatch):
    with Forum(threads=30, replies=6).write_templates(home) as forum, Daily(jsonp=True).write_templates(home) as daily:
        crawl(forum.url, daily.url, "--workers", "2")
    crawled = rows()
    assert len(list(home.glob("pages/*.warc.gz"))) == 2
    assert "0 new posts, 0 updated, 226 already" in cli("extract", "pages", "--store").stdout
    assert rows() == crawled
    monkeypatch.setenv("WEBIE_DB", "sqlite:///again.db")
    cli("extract", "pages", "--store", "--workers", "2")
    # Only the forum's lists show its reply counts, and an archive keeps no list.
    assert rows() == [row | {"reply_count": None} for row in crawled]
    assert len(cli("extract", "pages", "--format", "jsonl").stdout.splitlines()) == 226


def test_workers_read_pages_as_the_writer_does(home, monkeypatch):
    with Forum(threads=30).write_templates(home) as forum:
        paths = [f"/thread/{number}" for number in forum.threads]
        pages = [Capture(forum.url + path[1:], forum.answer(path)[2].encode(), "text/html", THEN) for path in paths]
    answered, ask = [], Workers._ask
    monkeypatch.setattr(Workers, "_ask", lambda pool, job: answered.append(ask(pool, job)) or answered[-1])
    monkeypatch.setattr("webie.ingest.extracting._BATCH_PAGES", 1)
    alone, shared = (list(read_captures(pages, Choices(), cores, Progress(), pytest.fail)) for cores in (1, 2))
    assert answered and len(alone) == 30 and shared == alone


def test_a_mended_template_recovers_posts_with_no_request(home, database, crawl, cli):
    layout = home / "parse_templates/town.xml"
    with Forum().write_templates(home) as forum:
        forum.rewrite = lambda page: page.replace("</div></div>", "<i>（来自手机）</i></div></div>")
        whole = layout.read_text()
        layout.write_text(whole.replace("[@class='post']", "[@class='post'][position() != 2]"))
        crawl(forum.url)
    assert len(stored()) == 12
    layout.write_text(whole.replace("<text>", '<text drop="css:i">'))
    assert "6 new posts, 12 updated" in cli("extract", "pages", "--store").stdout
    assert stored() == forum.truth


def test_other_tools_can_read_it_and_it_holds_no_secret(home, crawl):
    with Forum().write_templates(home, more='<cookie name="sid">secret</cookie>') as forum:
        headers = {"Set-Cookie": "sid=secret2", "X-Csrf-Token": "secret3"}
        forum.routes["/thread/1"] = 200, headers, forum.answer("/thread/1")[2]
        crawl(forum.url)
    (path,) = home.glob("pages/*.warc.gz")
    with path.open("rb") as file:
        kinds = [each.rec_type for each in ArchiveIterator(file, check_digests="raise") if each.content_stream().read()]
    assert kinds == ["warcinfo", *["response"] * 6]
    assert b"secret" not in gzip.decompress(path.read_bytes())


def test_after_a_kill_the_archive_holds_every_stored_post(home, crawl, cli):
    with Forum(threads=150).write_templates(home) as forum:
        command = [sys.executable, "-m", "webie", "crawl", forum.url, "--delay", "0.02"]
        with subprocess.Popen(command, env=os.environ | {"WEBIE_ARCHIVE": "pages"}) as process:
            wait_until(lambda: len(forum.log) > 60 and stored())
            process.kill()
        kept = cli("extract", "pages", "--format", "jsonl").stdout.splitlines()
        assert {post[3] for post in stored()} <= {json.loads(line)["text"] for line in kept}
        crawl(forum.url)
    assert stored() == forum.truth


def test_an_archive_that_cannot_be_written_ends_the_run_and_loses_nothing(home, crawl, cli):
    (home / "file").touch()
    with Forum().write_templates(home) as forum:
        assert "cannot be written" in crawl(forum.url, "--archive", "file/pages", code=1).stderr
        assert not stored()
        crawl(forum.url)
    assert stored() == forum.truth


def test_a_post_can_be_cited_after_it_has_gone(home, crawl, cli):
    with Forum().write_templates(home) as forum, Daily().write_templates(home) as daily:
        url, original = f"{forum.url}thread/1", forum.answer("/thread/1")[2]
        crawl(forum.url, daily.url)
        gone = forum.threads[1].posts.pop()
        time.sleep(1)  # records are dated to the second
        crawl(url, "--full")
    cli("extract", "pages", "--store")
    assert [row["text"] for row in rows() if row["gone_at"]] == [gone["text"]]
    cite = ("cite", "--archive", "pages", "-o", "copy.html")
    assert len(cli(*cite, url).stdout.splitlines()) == 2
    assert gone["text"] not in (home / "copy.html").read_text()
    cli(*cite, url, "--text", gone["text"])
    assert (home / "copy.html").read_text() == original
    assert "offset=3" in cli(*cite, f"{daily.url}news/1.html", "--text", "第104条意见").stdout
    assert "no copy" in cli(*cite, url, "--until", "2001-01-01", code=1).stderr


def test_the_archive_of_wget_pairs_with_a_crawl(home, crawl, cli):
    with Forum().write_templates(home) as forum, Daily(articles=1).write_templates(home) as daily:
        endpoints = [f"{daily.url}api/k9/1?offset={offset}" for offset in (0, 3, 6)]
        wget = [
            require_program("wget"),
            "-q",
            "-r",
            "--no-proxy",
            "--warc-file=other",
            forum.url,
            daily.url,
            *endpoints,
        ]
        subprocess.run(wget, check=False)
        assert "26 new posts" in cli("extract", "other.warc.gz", "--store").stdout
        assert [reply for reply in replies() if reply[0].startswith(daily.url)] == daily.truth
        assert "0 new posts, 0 updated" in crawl(forum.url, daily.url).stdout
    assert len(list(find_copies([home / "other.warc.gz"], f"{forum.url}thread/1"))) == 1


def test_relative_times_count_from_the_record_or_the_file(home, cli):
    with Forum(threads=1, replies=0).write_templates(home) as forum:
        body = forum.answer("/thread/1")[2].replace("2026-03-01 08:37", "3 小时前").encode()
    write_archive(home / "pages", {f"{forum.url}thread/1": body})
    (home / "saved.html").write_bytes(body)
    os.utime("saved.html", (THEN.timestamp(),) * 2)
    cli("extract", "pages", "--store")
    assert "1 already" in cli("extract", "saved.html", "--url", f"{forum.url}thread/1", "--store").stdout
    assert [post.published for post in posts()] == [datetime(2020, 5, 4, 3, tzinfo=UTC)]


def test_a_folder_of_saved_pages_is_stored_once(home, cli):
    (home / "saved").mkdir()
    (home / "saved/logo.png").write_bytes(b"\x89PNG")
    (home / "saved/broken.html.gz").write_bytes(b"not gzip")
    with Forum(threads=3).write_templates(home) as forum:
        for number in forum.threads:
            address = f'<head><link rel="canonical" href="{forum.url}thread/{number}">'
            (home / f"saved/{number}.html").write_text(forum.answer(f"/thread/{number}")[2].replace("<head>", address))
        assert "broken.html.gz" in cli("extract", "saved", "--store", code=1).stderr
        assert "0 new posts" in cli("extract", "saved", "--store", code=1).stdout
        assert "0 new posts" in cli("crawl", forum.url, "--delay", "0").stdout
    assert stored() == forum.truth


def test_files_rotate_and_each_page_is_found_again(home):
    pages = numbered(12)
    paths = write_archive(home, pages, file_bytes=8000)
    assert len(paths) > 2
    assert {found.url: found.body for path in paths for found in read_warc(path)} == pages
    assert [copy.body for copy in find_copies(paths, "https://www.town.test/1#reply")] == [pages["http://town.test/1"]]


@given(st.floats(0, 1, exclude_max=True), st.booleans())
def test_a_wrong_or_missing_byte_costs_one_record_at_most(tmp_path_factory, place, is_lost):
    pages = numbered(5)
    (path,) = write_archive(tmp_path_factory.mktemp("pages"), pages)
    data = bytearray(path.read_bytes())
    at = int(place * len(data))
    data[at : at + 1] = b"" if is_lost else bytes([data[at] ^ 0x55])
    path.write_bytes(data)
    found = list(read_warc(path))
    read = {each.url: each.body for each in found if isinstance(each, Capture)}
    assert read.items() <= pages.items()
    assert len(read) == 5 or (len(read) == 4 and any(isinstance(each, Damage) for each in found))


@pytest.mark.parametrize(
    "pack", [b"".join, lambda all: gzip.compress(b"".join(all)), lambda all: b"".join(map(gzip.compress, all))]
)
def test_records_as_other_tools_write_them(home, pack):
    chunked = b"3\r\ntwo\r\n0\r\n\r\n"
    records = [
        record(b"one"),
        record(chunked, "Transfer-Encoding: chunked"),
        record(b"cut", "Content-Length: 90"),
        record(b"cut", fields="WARC-Truncated: length\r\n"),
        record(b"bad").replace(b"2020-05-04T", b"yesterday"),
        record(gzip.compress(b"three"), "Content-Encoding: gzip"),
        record(b"gone").replace(b"200 OK", b"404 No"),
        record(b"cut off")[:-8],
    ]
    (home / "other.warc.gz").write_bytes(pack(records))
    found = list(read_warc(home / "other.warc.gz"))
    assert [each.body for each in found if isinstance(each, Capture)] == [b"one", b"two", b"three"]
    assert len(found) == 7


def test_a_wrong_length_loses_no_later_record(home):
    wrong = record(b"one").replace(b"Content-Length: ", b"Content-Length: 2")
    (home / "plain.warc").write_bytes(wrong + record(b"two") + record(b"three"))
    assert [getattr(each, "body", None) for each in read_warc(home / "plain.warc")] == [None, b"two", b"three"]


def test_pages_are_still_kept_after_the_open_file_is_deleted(home):
    writer = ArchiveWriter(home)
    writer.write(Capture("http://town.test/1", b"one", "text/html", THEN), {})
    next(home.glob("*.warc.gz")).unlink()
    writer.write(Capture("http://town.test/2", b"two", "text/html", THEN), {})
    writer.close()
    assert [page.body for path in home.glob("*.warc.gz") for page in read_warc(path)] == [b"two"]
