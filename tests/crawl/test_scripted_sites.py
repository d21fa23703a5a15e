"""Posts behind scripts, endpoints, frames, files and feeds, from a start URL alone."""

import json
from contextlib import ExitStack, contextmanager

import pytest

from tests.support.programs import require_program
from tests.support.scripted_sites import (
    BROWSER,
    PLAIN,
    ScriptedSite,
    articles,
    epaper,
    files_in_pages,
    more_as_html,
    news,
    page,
    rows,
    scanned_file,
)
from tests.support.site import Server


@contextmanager
def serving(kinds):
    with ExitStack() as stack:
        yield {
            name: stack.enter_context(ScriptedSite(build, f"127.0.0.{at}"))
            for at, (name, (build, _)) in enumerate(kinds.items(), 2)
        }


def exported(cli):
    return [json.loads(line) for line in cli("export", "--format", "jsonl").stdout.splitlines()]


def faults(posts, site, count, *, has_comments):
    """How a site's stored posts differ from its articles and their comments."""
    own = [post for post in posts if post["url"].startswith(site.url)]
    wanted = {("article", x.title, "".join(x.lines)) for x in news(count)}
    wanted |= {("reply", x.title, text) for x in news(count) for text in x.comments() if has_comments}
    got = [
        (x["kind"], x["title"], x["text"].replace("\n", "").removeprefix("请查阅附件。").removeprefix("全文.doc"))
        for x in own
    ]
    undated = [post["url"] for post in own if not post["published"]]
    return [*wanted.symmetric_difference(got), *undated, *["twice"] * (len(got) > len(set(got)))]


def assert_whole(cli, sites, kinds):
    posts = exported(cli)
    found = {name: faults(posts, sites[name], n, has_comments="comments" in name) for name, (_, n) in kinds.items()}
    assert {name: (len(each), each[:2]) for name, each in found.items() if each} == {}
    return posts


def test_each_kind_is_read_whole_with_no_browser_and_again_by_its_saved_rules(home, cli, crawl, monkeypatch):
    monkeypatch.setenv("WEBIE_BROWSER", "none")
    with serving(PLAIN) as sites:
        starts = [site.start for site in sites.values()]
        crawl(*starts)
        posts = assert_whole(cli, sites, PLAIN)
        asked = [
            (name, path) for name, site in sites.items() for path in site.paths if name != "redirect_to_nested_frames"
        ]
        assert [
            each for each in set(asked) if asked.count(each) > 1 or each[1].startswith(("/hits", "/clock", "/jquery"))
        ] == []
        assert sum(bool(x["links"]) for x in posts if x["url"].startswith(sites["files_in_pages"].url)) == 4
        assert [site["warnings"] for site in map(json.loads, cli("status", "--json").stdout.splitlines())] == [
            []
        ] * len(sites)
        monkeypatch.setenv("WEBIE_DB", f"sqlite:///{home}/second.db")
        assert "sampling" not in crawl(*starts)
        assert_whole(cli, sites, PLAIN)
    assert cli("check").returncode == 0


def test_what_a_browser_taught_is_crawled_without_one(home, cli, crawl, monkeypatch):
    require_program("chromium")
    with serving(BROWSER) as sites:
        crawl(*(site.start for site in sites.values()))
        assert_whole(cli, sites, BROWSER)
        assert not any(path.startswith("/api/up") for path in sites["an_application"].paths)
        rendered = [path for path in home.glob("url_templates/learned/*") if 'render="true"' in path.read_text()]
        assert [path.stem.split("_")[3] for path in rendered] == ["4"]
        monkeypatch.setenv("WEBIE_BROWSER", "none")
        monkeypatch.setenv("WEBIE_DB", f"sqlite:///{home}/second.db")
        repeatable = {name: kind for name, kind in BROWSER.items() if name != "signed_requests"}
        crawl(*(sites[name].start for name in repeatable))
        assert_whole(cli, sites, repeatable)


def test_with_no_browser_the_warning_says_what_one_would_gain(home, crawl, monkeypatch):
    monkeypatch.setenv("WEBIE_BROWSER", "none")
    with serving(BROWSER) as sites:
        said = crawl(*(site.start for site in sites.values()), code=1)
    assert "turn their pages by a script" in said and said.count("install a browser") == 3


def test_a_pager_whose_endpoint_is_gone_is_no_cause_for_a_browser(home, crawl):
    with ScriptedSite(lambda: {k: v for k, v in more_as_html().items() if "more" not in k}, "127.0.0.1") as site:
        assert "browser" not in crawl(site.start)
    assert site.paths.count("/more.php?page=2") == 1


def test_a_revisit_follows_a_list_endpoint_as_far_as_it_has_news(home, cli, crawl):
    def feed(items):
        """Its cursor is the id of the last row shown."""
        groups = [items[at : at + 3] for at in range(0, len(items), 3)]
        cursors = ["", *(group[-1].id for group in groups)]
        answers = ({"list": [{"title": x.title, "url": x.path, "time": x.day} for x in group]} for group in groups)
        front = page("新闻", '<ul class="list"></ul><script>fetch("/feed?cursor=").then(show)</script>')
        pages = {
            f"/feed?cursor={a}": x | {"nextCursor": b} for a, b, x in zip(cursors, cursors[1:], answers, strict=False)
        }
        return {"/": front} | pages | articles(items)

    with ScriptedSite(lambda: feed(news(22)[4:]), "127.0.0.1") as site:
        crawl(site.start)
        site.pages, site.log = feed(news(22)), []
        assert "4 new posts" in crawl(site.start)
    assert faults(exported(cli), site, 22, has_comments=False) == []
    assert sum(path.startswith("/feed") for path in site.paths) <= 3


def test_a_notice_whose_file_cannot_be_had_yet_stays_due(home, cli, crawl):
    with ScriptedSite(files_in_pages, "127.0.0.1") as site:
        site.routes["/f/5200.pdf"] = (500, {}, "busy")
        assert "1 failed" in crawl(site.start)
        site.routes.clear()
        crawl(site.start)
    assert faults(exported(cli), site, 16, has_comments=False) == []


def test_a_file_that_is_fetched_in_a_later_visit_keeps_its_rows_headline(home, cli, crawl):
    with ScriptedSite(PLAIN["a_list_of_files"][0], "127.0.0.1") as site:
        site.routes["/files/5196.pdf"] = (500, {}, "busy")
        crawl(site.start)
        site.routes.pop("/files/5196.pdf")
        site.pages["/"] = site.pages["/"].replace(rows(news(6)[4:5], lambda _: "/files/5196.pdf"), "")
        crawl(site.start)
    assert faults(exported(cli), site, 6, has_comments=False) == []


def test_an_epaper_goes_back_to_the_date_limit(home, cli, crawl):
    with ScriptedSite(epaper, "127.0.0.1") as site:
        crawl(site.start, "--since", "2025-04-27")
    assert faults(exported(cli), site, 12, has_comments=False) == []
    assert not any("/26/" in path for path in site.paths)


def test_a_scanned_file_is_stored_by_its_row(home, cli, crawl):
    with ScriptedSite(scanned_file, "127.0.0.1") as site:
        crawl(site.start)
    (post,) = (post for post in exported(cli) if not post["text"])
    assert (post["title"], post["published"][:10], post["links"]) == (news(1)[0].title, news(1)[0].day, [post["url"]])


@pytest.mark.parametrize("script", ["", "document.cookie = 'seen=1; path=/';"])
def test_a_page_that_sets_a_cookie_and_reloads_is_followed(home, cli, script):
    (item,) = news(1)
    stub = f"<title>页面重载开启</title><script>{script} setTimeout('location.reload()', 1001)</script>请稍候"
    with Server() as server:
        server.routes["/t"] = lambda asked: (
            (200, {}, f"<h1>{item.title}</h1>{item.html}")
            if "seen=1" in asked.headers.get("Cookie", "")
            else (200, {} if script else {"Set-Cookie": "seen=1"}, stub)
        )
        assert item.lines[0] in cli("extract", f"{server.url}t").stdout
