"""What a crawl does by default to be a good guest, and to keep its own machine safe."""

import gzip
import ssl
import subprocess
from datetime import UTC, datetime, timedelta
from email.utils import format_datetime

import psutil
import pytest

from tests.support.programs import require_program
from tests.support.site import Forum, Server, stored
from webie.crawl.download.guard import PrivateAddressError, is_private_name
from webie.crawl.download.handler import _public_socket
from webie.crawl.download.slots import seconds_to_wait


def test_by_default_a_host_is_asked_once_a_second_by_an_honest_name(forum, cli):
    cli("crawl", f"{forum.url}thread/1")
    assert forum.paths == ["/robots.txt", "/thread/1"]
    assert min(forum.gaps) >= 1
    assert "webie/" in forum.log[0][2]["User-Agent"]


def test_robots_txt_is_obeyed(forum, crawl):
    forum.routes["/robots.txt"] = (200, {}, "User-agent: *\nDisallow: /thread/2\nDisallow: /private")
    forum.routes["/thread/3"] = (302, {"Location": "/private"}, "")
    assert "12 new posts" in crawl(forum.url)
    assert not {"/thread/2", "/private"} & set(forum.paths)


@pytest.mark.parametrize(
    ("answer", "said"), [((200, {}, "User-agent: webie\nDisallow: /"), "robots"), ((503, {}, ""), "503")]
)
def test_a_robots_txt_that_forbids_all_or_cannot_be_read_allows_nothing(forum, crawl, answer, said):
    forum.routes["/robots.txt"] = answer
    assert said in crawl(forum.url, code=1)
    assert set(forum.paths) == {"/robots.txt"}


def test_crawl_delay_slows_its_own_host_alone(home, crawl):
    with Forum(threads=1, boards=["news"]) as slow, Forum() as quick:
        slow.write_templates(home, "slow").routes["/robots.txt"] = (200, {}, "User-agent: *\nCrawl-delay: 2")
        quick.write_templates(home, "quick")
        crawl(slow.url, quick.url)
        assert min(slow.gaps) >= 2
        assert quick.log[-1][0] < slow.log[-1][0]


def test_retry_after_rests_the_whole_host(forum, cli):
    forum.once("/board/news", (429, {"Retry-After": 2}, ""))
    cli("crawl", forum.url, "--delay", "0.01")
    assert forum.gaps[forum.paths.index("/board/news")] >= 2
    assert stored() == forum.truth


def test_a_long_retry_after_ends_the_run_and_holds_for_the_next(forum, crawl):
    forum.once("/", (429, {"Retry-After": 3600}, ""))
    for _ in range(2):
        assert "asked us to wait" in crawl(forum.url, code=1)
    assert forum.paths == ["/robots.txt", "/"]


def test_retry_after_may_be_a_date():
    assert 80 < seconds_to_wait(format_datetime(datetime.now(UTC) + timedelta(seconds=90), True).encode()) <= 90
    assert seconds_to_wait(b"soon") is None


@pytest.mark.parametrize("host", ["127.0.0.1", "localhost", "2130706433"])
def test_a_site_cannot_send_the_crawler_to_an_address_that_the_user_did_not_name(forum, crawl, home, host):
    (home / "secret.html").write_text(forum.answer("/thread/3")[2])
    with Server() as inner:
        target = f"http://{host}:{inner.http.server_port}/thread/1"
        forum.routes["/thread/1"] = (302, {"Location": target}, "")
        forum.routes["/thread/2"] = (200, {}, f'<meta http-equiv="refresh" content="0;url={target}">')
        forum.routes["/thread/3"] = (302, {"Location": (home / "secret.html").as_uri()}, "")
        assert "9 new posts" in crawl(forum.url)
        assert inner.log == []


def test_the_address_that_a_name_resolves_to_is_checked():
    with pytest.raises(PrivateAddressError):
        _public_socket((2, 1, 6, "", ("127.0.0.1", 80)))


@pytest.mark.parametrize(
    "host", "localhost a.localhost printer nas.local 0x7f.1 10.0.0.8 100.64.0.1 ::1 ::ffff:10.0.0.1".split()
)
def test_local_names_are_known_by_their_spelling(host):
    assert is_private_name(host)
    assert not is_private_name("bbs.example.com")


def test_a_page_past_the_size_limit_is_refused(forum, crawl):
    forum.routes["/thread/1"] = (200, {"Content-Encoding": "gzip"}, gzip.compress(b" " * 30_000_000))
    forum.routes["/thread/2"] = (200, {"Content-Length": 30_000_000}, "")
    assert "limit of 20 MB" in crawl(forum.url)
    assert len(stored()) == 12


def test_a_page_that_reloads_itself_later_is_no_redirect(forum, crawl):
    forum.rewrite = lambda page: page.replace("<head>", '<head><meta http-equiv="refresh" content="60;url=/">')
    crawl(forum.url)
    assert stored() == forum.truth


def test_certificates_are_checked(home, crawl):
    make = "req -x509 -newkey rsa:2048 -nodes -subj /CN=other -keyout key.pem -out cert.pem".split()
    subprocess.run([require_program("openssl"), *make], check=True, capture_output=True)
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain("cert.pem", "key.pem")
    forum = Forum().write_templates(home)
    forum.http.socket = context.wrap_socket(forum.http.socket, server_side=True)
    with forum:
        assert "certificate is not valid" in crawl(f"https://{forum.host}/", code=1)
    assert forum.paths == []


def test_a_crawl_opens_no_port(forum, crawl):
    listening = []

    def look(_):
        crawlers = [child for child in psutil.Process().children() if "crawl" in child.cmdline()]
        listening.append([x for crawler in crawlers for x in crawler.net_connections() if x.status == "LISTEN"])

    forum.routes["/thread/1"] = look
    crawl(forum.url)
    assert listening == [[]]
