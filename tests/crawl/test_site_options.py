"""A site's own headers, cookies and proxy: where they go, and where they must not."""

import base64
import subprocess
import sys

import pytest

from tests.support.daily import Daily, replies
from tests.support.programs import free_port
from tests.support.site import Forum, Server, stored

SECRETS = '<header name="X-Token" env="TOWN_TOKEN"/><cookie file="cookies.txt"/><proxy env="TOWN_PROXY"/>'


@pytest.fixture
def proxy(home, monkeypatch):
    """A proxy that answers by itself, for the whole URLs in its `routes` and otherwise as its `site` would."""
    with Server() as server:
        server.answer = lambda url: server.site.answer("/" + url.split("/", 3)[3])
        monkeypatch.setenv("TOWN_PROXY", f"http://ann:secret-%40proxy@{server.host}")
        monkeypatch.setenv("TOWN_TOKEN", "secret-token")
        (home / "cookies.txt").write_text("Cookie: sid=secret-cookie; theme=dark\r\n", encoding="utf-8-sig")
        yield server


@pytest.fixture
def town(home, proxy):
    with Forum(threads=2).write_templates(home, more=SECRETS) as forum:
        proxy.site = forum
        yield forum


def test_every_request_goes_through_the_proxy_with_the_headers_and_cookies(town, proxy, crawl):
    crawl(town.url)
    assert stored() == town.truth
    assert not town.log
    for _, url, headers in proxy.log:
        assert base64.b64decode(headers["Proxy-Authorization"].split()[1]) == b"ann:secret-@proxy"
        if not url.endswith("robots.txt"):
            assert headers["X-Token"] == "secret-token"
            assert sorted(headers["Cookie"].split("; ")) == ["sid=secret-cookie", "theme=dark"]


def test_cookies_reach_the_whole_site_from_a_start_in_a_folder(town, proxy, crawl):
    crawl(f"{town.url}board/news")
    assert "sid=secret-cookie" in proxy.log[-1][2].get("Cookie", "")
    assert "/thread/" in proxy.paths[-1]


def test_comment_endpoints_and_single_pages_get_them_too(home, proxy, crawl, cli):
    with Daily().write_templates(home, more=SECRETS) as daily:
        proxy.site = daily
        crawl(daily.url)
        assert "第1条新闻" in cli("extract", f"{daily.url}news/1.html").stdout
    assert replies() == daily.truth
    asked = [headers for _, url, headers in proxy.log if "robots" not in url]
    assert all(headers["X-Token"] and "sid=" in headers["Cookie"] for headers in asked)


def test_a_cookie_that_the_site_renews_replaces_the_users(town, proxy, crawl):
    status, _, body = town.answer("/")
    proxy.routes[town.url] = status, {"Set-Cookie": "sid=renewed; Path=/"}, body
    crawl(town.url)
    assert sorted(proxy.log[-1][2]["Cookie"].split("; ")) == ["sid=renewed", "theme=dark"]


def test_a_redirect_takes_none_of_them_to_another_host(town, proxy, crawl):
    proxy.routes[f"{town.url}thread/1"] = 302, {"Location": "http://other.test/a"}, ""
    proxy.routes[f"{town.url}thread/2"] = 200, {}, '<meta http-equiv="refresh" content="0;url=http://other.test/b">'
    crawl(town.url, code=1)
    elsewhere = {url: str(headers) for _, url, headers in proxy.log if "other.test" in url}
    assert {"http://other.test/a", "http://other.test/b"} <= elsewhere.keys()
    assert "secret-" not in "".join(elsewhere.values())


def test_another_site_of_the_same_crawl_gets_none_of_them(home, town, crawl):
    with Forum(threads=1).write_templates(home, name="village") as village:
        crawl(town.url, village.url)
        assert "/thread/1" in village.paths
        assert not any(
            name in head for _, _, head in village.log for name in ("Cookie", "X-Token", "Proxy-Authorization")
        )


@pytest.mark.parametrize("trouble", ["none", "refuses", "is down", "is mistyped"])
def test_no_log_or_table_shows_them(home, town, proxy, monkeypatch, trouble):
    if trouble == "refuses":
        proxy.answer = lambda _: (407, {}, "who are you?")
    elif trouble != "none":
        monkeypatch.setenv(
            "TOWN_PROXY", f"http://ann:secret-word@127.0.0.1:{free_port() if trouble == 'is down' else 'x'}"
        )
    settings = ["-s", "DOWNLOAD_DELAY=0", "-s", "LOG_LEVEL=DEBUG", "-s", "LOG_LEVELS={}"]
    monkeypatch.setenv("SCRAPY_SETTINGS_MODULE", "webie.crawl.settings")
    command = [sys.executable, "-m", "scrapy", "crawl", "site", "-a", f"url={town.url}", *settings]
    done = subprocess.run(command, capture_output=True, text=True, timeout=120)
    assert done.returncode == (trouble != "none"), done.stderr
    assert "secret-" not in done.stdout + done.stderr
    assert not any(b"secret-" in file.read_bytes() for file in home.glob("webie.db*"))
    assert not town.log


def test_a_missing_variable_is_named(town, crawl, monkeypatch):
    monkeypatch.delenv("TOWN_TOKEN")
    assert "TOWN_TOKEN" in crawl(town.url, code=1)
