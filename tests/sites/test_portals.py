"""The shipped portals' templates, unchanged, against a proxy on loopback that plays their hosts."""

import json
import ssl
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlsplit

import pytest
import trustme

HOSTS = ("news.qq.com", "i.news.qq.com", "news.sohu.com", "www.sohu.com", "v2.sohu.com", "uis.mp.sohu.com")
IDS = [f"20240513A00GC{number}00" for number in range(4)]
TIME = 1715565600
SHELL = '<html><body><div id="app"></div><a href="/ch/ent/">娱乐</a><script src="/app.js"></script></body></html>'


def qq_list(asked):
    page = asked["flush_num"] if asked["channel_id"] == "news_news_top" else 9
    ids = IDS[2 * page - 2 : 2 * page]
    return {"code": 0, "data": [{"id": id, "title": f"新闻{id}", "publish_time": "2024-05-13 10:00:00"} for id in ids]}


def qq_article(id):
    data = {"title": f"新闻{id}", "pubtime": "2024-05-13 10:00:00", "originContent": {"text": f"<P>正文{id}。</P>"}}
    return f'<script>window.DATA = {json.dumps(data)};</script><div id="root"></div>'


def qq_comments(asked):
    cursor = asked.get("transparam", "")
    said = {"reply_id": f"7{len(cursor)}", "nick": "甲", "pub_time": TIME, "reply_content": f"评论{len(cursor)}"}
    return {
        "bnext": int(not cursor),
        "transparam": "{}",
        "comments": {"new": [[said]] * (IDS[1] == asked["article_id"])},
    }


def sohu_comments(asked):
    said = [{"id": 7, "userId": 5, "content": "太挤", "createTime": TIME * 1000}] * (asked["pageNo"] == "1")
    return {"code": 1, "data": {"comments": said, "users": {"5": {"userName": "乙"}}}}


PAGES = {
    "news.qq.com/": SHELL,
    "news.qq.com/ch/top/": SHELL,
    "news.qq.com/ch/ent/": SHELL,
    "i.news.qq.com/web_feed/getPCList": qq_list,
    "i.news.qq.com/getQQNewsComment": qq_comments,
    **{f"news.qq.com/rain/a/{id}": qq_article(id) for id in IDS},
    "news.sohu.com/": "<div id=app></div>",
    "v2.sohu.com/public-api/feed": lambda asked: [{"id": 12, "authorId": 34, "title": "新线"}] * (asked["page"] == "1"),
    "www.sohu.com/a/12_34": '<h1>新线</h1><b id="news-time">2024-05-13 06:15</b><p id="mp-editor">新线开通。</p>',
    "uis.mp.sohu.com/wap/api/comments": sohu_comments,
}


class Handler(BaseHTTPRequestHandler):
    """Answers inside the tunnel, and forwards nothing. An endpoint, which is a function, demands a Referer."""

    def do_CONNECT(self):
        self.send_response(200)
        self.end_headers()
        with self.server.tls.wrap_socket(self.connection, server_side=True) as inner:
            Handler(inner, self.client_address, self.server)

    def do_GET(self):
        url = urlsplit(self.path)
        sent = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        place = self.headers["Host"] + url.path
        self.server.asked.append((self.command, place, self.headers["Referer"]))
        page = self.server.pages.get(place, "")
        status, kind = 200 if page else 404, "application/json" if callable(page) else "text/html; charset=utf-8"
        if callable(page):
            status = 200 if self.headers["Referer"] else 403
            page = json.dumps(page(json.loads(sent) if sent else dict(parse_qsl(url.query))))
        self.send_response(status)
        self.send_header("Content-Type", kind)
        self.send_header("Content-Length", str(len(page.encode())))
        self.end_headers()
        self.wfile.write(page.encode())

    def do_POST(self):
        self.do_GET()

    def log_message(self, *_):
        pass


@pytest.fixture
def portals(home, monkeypatch, tmp_path_factory):
    authority, trusted = trustme.CA(), tmp_path_factory.mktemp("tls") / "ca.pem"
    authority.cert_pem.write_to_path(trusted)
    monkeypatch.setenv("SSL_CERT_FILE", str(trusted))
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.pages, server.asked, server.tls = dict(PAGES), [], ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        authority.issue_cert(*HOSTS).configure_cert(server.tls)
        for scheme in ("http", "https"):
            monkeypatch.setenv(f"{scheme}_proxy", f"http://127.0.0.1:{server.server_port}")
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield server
        server.shutdown()


def test_lists_and_comments_come_from_their_own_hosts(portals, cli):
    cli("crawl", "https://news.qq.com/ch/top/", "news_sohu", "--delay", 0)
    posts = [json.loads(line) for line in cli("export", "--format", "jsonl").stdout.splitlines()]
    assert sorted((post["thread"], post["text"], post["author"]) for post in posts) == sorted(
        [
            *((id, f"正文{id}。", None) for id in IDS),
            (IDS[1], "评论0", "甲"),
            (IDS[1], "评论2", "甲"),
            ("12", "新线开通。", None),
            ("12", "太挤", "乙"),
        ]
    )
    assert portals.asked.count(("POST", "i.news.qq.com/web_feed/getPCList", "https://news.qq.com/ch/top/")) == 3
    assert ("GET", "uis.mp.sohu.com/wap/api/comments", "https://www.sohu.com/a/12_34") in portals.asked
    assert not any(place == "news.qq.com/ch/ent/" for _, place, _ in portals.asked)


def verdicts(done):
    return [(line[12:25].strip(), line[2:10].strip()) for line in done.stdout.splitlines() if line.startswith("  ")]


def test_a_live_check_tries_each_part_and_keeps_nothing(portals, cli, home):
    done = cli("check", "--live", "news_qq", "news_sohu", "--delay", 0)
    parts = [(part, "ok") for part in ("list", "list endpoint", "list paging", "page", "comments")]
    assert verdicts(done) == [*parts, *parts[:2], ("list paging", "untested"), *parts[3:]]
    assert list(home.iterdir()) == []
    assert len(portals.asked) == 12 + len(HOSTS)  # and each host's robots.txt


@pytest.mark.parametrize(
    ("changed", "faults"),
    [
        (
            {
                "i.news.qq.com/web_feed/getPCList": lambda asked: qq_list(asked | {"flush_num": 1}),
                "i.news.qq.com/getQQNewsComment": lambda _: {"data": [{"words": "评论"}]},
                "www.sohu.com/a/12_34": "<h1>新线</h1><p>2024-05-13</p><div>" + "新线今天开通，全程四十分钟。" * 20,
            },
            [("list paging", "stale"), ("comments", "stale"), ("page", "stale")],
        ),
        (
            {
                "i.news.qq.com/web_feed/getPCList": lambda _: {"code": 1, "msg": "gone"},
                "uis.mp.sohu.com/robots.txt": "User-agent: *\nDisallow: /",
            },
            [("list endpoint", "stale"), ("comments", "failed")],
        ),
    ],
)
def test_a_live_check_names_the_part_at_fault(portals, cli, changed, faults):
    portals.pages |= changed
    done = cli("check", "--live", "news_qq", "news_sohu", "--delay", 0, code=1)
    assert [found for found in verdicts(done) if found[1] in ("stale", "failed")] == faults
    assert not any(place.endswith("/wap/api/comments") for _, place, _ in portals.asked)
