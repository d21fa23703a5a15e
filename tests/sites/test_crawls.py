"""Whole crawls with shipped templates, of small sites on loopback."""

import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest


@pytest.fixture
def site():
    """A server with `pages` to fill in, its `url`, and the paths that it was `asked` for."""

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            server.asked.append(self.path)
            body = server.pages.get(self.path, "").encode()
            self.send_response(200 if body else 404)
            self.send_header("Content-Type", "application/json" if body[:1] == b"{" else "text/html; charset=utf-8")
            self.send_header("Content-Length", str(len(body)))
            self.end_headers()
            self.wfile.write(body)

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.pages, server.asked, server.url = {}, [], f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield server
        server.shutdown()


def crawl(cli, url):
    cli("crawl", url, "--delay", 0)
    return [json.loads(line) for line in cli("export", "--format", "jsonl").stdout.splitlines()]


def xenforo(*links, post=None):
    body = '<html id="XF"><h1 class="p-title-value">New line</h1>'
    if post:
        body += f"""<article class="message" data-author="user{post}" data-content="post-{post}">
            <header><time datetime="2020-04-19T0{post}:00:00-0700"></time></header>
            <article class="message-body"><div class="bbWrapper">Post number {post}.</div></article></article>"""
    return body + "".join(f'<a href="/club/{link}">link</a>' for link in links)


def test_an_engine_in_a_folder_is_read_with_one_request_a_page(site, cli):
    thread = "threads/new-line.44/"
    site.pages = {
        "/club/": xenforo("forums/transit.3/", "members/alice.1/"),
        "/club/forums/transit.3/": xenforo(thread, f"{thread}latest", "forums/transit.3/?order=view_count"),
        f"/club/{thread}": xenforo(f"{thread}page-2", f"{thread}post-1", "threads/44/", post=1),
        f"/club/{thread}page-2": xenforo(thread, "forums/transit.3/", post=2),
    }
    posts = crawl(cli, f"{site.url}/club/")
    assert sorted((post["published"], post["kind"], post["author"]) for post in posts) == [
        ("2020-04-19T01:00:00-07:00", "topic", "user1"),
        ("2020-04-19T02:00:00-07:00", "reply", "user2"),
    ]
    assert sorted(path for path in site.asked if path.startswith("/club/")) == sorted(site.pages)


def test_a_live_check_knows_an_engine_by_its_page(site, cli):
    site.pages = {
        "/club/": xenforo("forums/transit.3/"),
        "/club/forums/transit.3/": xenforo("threads/new-line.44/"),
        "/club/threads/new-line.44/": xenforo(post=1),
        "/other": "<p>No engine.</p>",
    }
    shown = cli("check", "--live", f"{site.url}/club/", f"{site.url}/other", "--delay", 0, code=1).stdout
    assert "stale     list rows" in shown and "ok        page" in shown and "failed    template" in shown
