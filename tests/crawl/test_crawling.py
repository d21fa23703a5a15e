"""A crawl as a user runs it."""

import csv
import json
import subprocess
import sys
from collections import Counter

import pytest

from tests.support.site import Forum, stored


def scrapy(*args, code=0):
    command = [sys.executable, "-m", "scrapy", "crawl", *args, "-s", "DOWNLOAD_DELAY=0"]
    done = subprocess.run(command, capture_output=True, text=True, timeout=120)
    assert (done.returncode, "Traceback" in done.stderr) == (code, False), done.stderr
    return done.stderr


def test_each_page_is_fetched_once_and_each_post_stored_once(home, database, crawl, cli):
    with Forum(threads=14, replies=7).write_templates(home) as forum:
        assert "112 new posts" in crawl(forum.url)
        assert stored() == forum.truth
        assert set(Counter(path.removesuffix("/1") for path in forum.paths).values()) == {1}
        assert len(forum.paths) == 2 + 4 + 28
        assert "0 new posts" in crawl(forum.url)
        assert stored() == forum.truth
    assert cli("status").stdout.splitlines()[2].split()[:3] == ["town", "112", "14"]


def test_scrapy_crawl_writes_one_row_a_post(forum, cli, home):
    forum.reply(forum.threads[1], "=1+1")
    cli("init")
    assert "19 new posts" in scrapy("forum", "-a", f"url={forum.url}", "-o", "posts.csv", "-o", "posts.jsonl")
    lines = (home / "posts.jsonl").read_text(encoding="utf-8").splitlines()
    assert sorted(json.loads(line)["text"] for line in lines) == sorted(post[3] for post in forum.truth)
    rows = list(csv.DictReader((home / "posts.csv").open(encoding="utf-8-sig")))
    assert len(rows) == 19
    assert "=1+1" not in [row["text"] for row in rows]
    forum.add_thread("chat")
    scrapy("forum", "-a", f"url={forum.url}", "-o", "posts.csv")
    assert len(list(csv.DictReader((home / "posts.csv").open(encoding="utf-8-sig")))) == 20


def test_a_feed_leaves_out_what_the_last_crawl_saw_in_the_same_second(forum, cli, crawl, home):
    cli("init")
    crawl(forum.url)
    forum.add_thread("chat")
    # The settings are read just before the crawl starts.
    (home / "webie_settings.py").write_text(
        "import time, webie.crawl.spiders\n"
        "from webie.store.schema import posts, utc_now\n"
        "time.sleep(1 - time.time() % 1)\n"
        "with webie.open_store() as store, store.writing() as connection:\n"
        "    connection.execute(posts.update().values(last_seen=utc_now()))\n"
        + (home / "webie_settings.py").read_text()
    )
    scrapy("forum", "-a", f"url={forum.url}", "-o", "posts.jsonl")
    assert len((home / "posts.jsonl").read_text(encoding="utf-8").splitlines()) == 1


@pytest.mark.parametrize(
    ("arguments", "message"),
    [([], "Say what to crawl"), (["-a", "uri=x"], "-a uri is not known"), (["-a", "site=discuz"], "an engine")],
)
def test_scrapy_crawl_explains_bad_arguments(cli, arguments, message):
    cli("init")
    assert message in scrapy("site", *arguments, code=1)


def test_a_users_pipeline_can_change_and_drop_pages(forum, cli, home):
    cli("init")
    with (home / "webie_settings.py").open("a") as settings:
        settings.write(
            "from scrapy.exceptions import DropItem\n"
            "class Sieve:\n"
            "    def process_item(self, item):\n"
            "        if item.url.endswith('/thread/2'):\n"
            "            raise DropItem('not wanted')\n"
            "        item.posts = item.posts[:1]\n"
            "        return item\n"
            "ITEM_PIPELINES = {**ITEM_PIPELINES, 'webie_settings.Sieve': 500}\n"
        )
    assert "5 new posts" in scrapy("site", "-a", f"url={forum.url}")


def test_a_board_or_a_thread_as_the_start_keeps_to_it(forum, crawl):
    for _ in range(9):
        forum.reply(forum.threads[2])
    assert "12 new posts" in crawl(f"{forum.url}thread/2")
    assert "9 new posts" in crawl(f"{forum.url}board/news")
    assert "/board/chat" not in forum.paths


def test_a_site_by_name_and_a_file_of_sites_on_two_workers(home, crawl):
    with Forum() as first, Forum(threads=2) as second:
        first.write_templates(home, "first", f"<start>{first.url}</start>")
        second.write_templates(home, "second")
        (home / "sites.csv").write_bytes(f"我的站点\n\n名称;网址\n甲;first\n乙;{second.url}\n".encode("gbk"))
        assert "2 of 2 sites read" in crawl("sites.csv", "--workers", "2")
        assert stored() == sorted(first.truth + second.truth)


def test_a_page_budget_leaves_the_rest_for_the_next_run(forum, crawl):
    crawl(forum.url, "--max-pages", "5")
    assert len(forum.paths) == 1 + 5
    crawl(forum.url)
    assert stored() == forum.truth
    assert sum(path.startswith("/thread/") for path in forum.paths) == 6


def test_a_date_limit_stops_the_walk_even_under_an_old_pinned_thread(home, crawl):
    with Forum(threads=40, replies=0, boards=["news"]).write_templates(home) as forum:
        forum.threads[1].pinned = True
        limit = forum.threads[34].posts[0]["time"]
        crawl(forum.url, "--since", f"{limit:%Y-%m-%d %H:%M}")
        assert stored() == [post for post in forum.truth if post[1] >= limit]
        assert [path for path in forum.paths if "board" in path] == ["/board/news", "/board/news/2"]
        assert "/thread/1" not in forum.paths
        crawl(forum.url)
        assert stored() == forum.truth


def test_threads_are_read_newest_first(home, cli):
    with Forum(threads=5, replies=0, boards=["news"]).write_templates(home) as forum:
        cli("crawl", forum.url, "--delay", "0.01")
        assert forum.paths[3:] == [f"/thread/{number}" for number in (5, 4, 3, 2, 1)]


def test_a_broken_template_is_reported_before_any_request(forum, home, crawl):
    path = home / "parse_templates" / "town.xml"
    path.write_text(path.read_text().replace("//h1", "//h1["))
    assert "town.xml:3" in crawl(forum.url, code=1)
    assert forum.paths == []


def test_rules_that_lead_nowhere_fail_the_crawl(forum, crawl):
    forum.rewrite = lambda page: page.replace("/thread/", "/topic/")
    assert "no link led to an article or thread" in crawl(forum.url, code=1)


def test_content_with_no_posts_fails_the_crawl(forum, crawl):
    forum.routes = {f"/thread/{number}": (200, {}, "<h1>江城论坛</h1>") for number in forum.threads}
    for _ in range(2):
        assert "redesign: 6 pages are missing" in crawl(forum.url, code=1)


@pytest.mark.parametrize(
    ("start", "message"),
    [
        ("file:///etc/hostname", "not a web address"),
        ("http://me:secret@127.0.0.1/", "may not hold a user name"),
        ("tiebar", "Did you mean"),
        ("sites.txt", "sites.txt"),
    ],
)
def test_a_bad_start_is_named(crawl, start, message):
    said = crawl(start, code=1)
    assert message in said
    assert "secret" not in said


def test_a_rule_can_name_the_table_and_record_extractors(forum, home, crawl, cli):
    rules = '<url extractor="tables" keywords="大米">/prices</url><url extractor="records">/notice</url>'
    forum.write_templates(home, more=rules)
    notice = "<h1>江城中学食堂改造项目招标公告</h1><p>项目编号：JC-2026-007</p>"
    notice += "<p>预算金额：350万元</p><p>采购人：江城中学</p>"
    forum.routes = {
        "/": (200, {}, '<a href="/prices">菜价</a><a href="/notice">招标</a>'),
        "/prices": (200, {}, "<table><tr><th>品名<th>单价<tr><td>大米<td>5.2<tr><td>面粉<td>4.8</table>"),
        "/notice": (200, {}, notice),
    }
    crawl(forum.url)
    crawl(forum.url, "--full")
    found = {row["kind"]: row for row in map(json.loads, cli("export", "--records").stdout.splitlines())}
    assert found["table"]["data"]["rows"] == [["大米", "5.2"], ["面粉", "4.8"]]
    assert found["notice"]["domain"] == "tender"
    assert "JC-2026-007" in found["notice"]["data"]["fields"].values()


def test_export_filters_by_site_board_and_time(forum, crawl, cli, monkeypatch):
    crawl(forum.url)

    def export(*options):
        return [json.loads(line) for line in cli("export", *options).stdout.splitlines()]

    assert {post["board"] for post in export("--board", "chat", "--site", "town")} == {"chat"}
    monkeypatch.setenv("TZ", "America/Lima")
    (first,) = export("--since", "2026-03-01", "--until", "2026-03-01 09:00")
    assert first["published"] == "2026-03-01T08:37:00+08:00"
