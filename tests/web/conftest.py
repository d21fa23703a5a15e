import threading
from contextlib import ExitStack
from datetime import timedelta

import pytest
import uvicorn
from fastapi.testclient import TestClient

from tests.support.programs import require_program, wait_until
from tests.support.site import Server
from webie.model import Post
from webie.store import open_store
from webie.store.posts.writer import PagePosts, save_posts
from webie.store.schema import utc_now
from webie.watch import add_sites
from webie.watch.listing import listed_site
from webie.web.app import create_app
from webie.web.server import address_of, listen

ARTICLE = (
    "连日来，城东十余个小区的居民反映家中自来水有明显异味，烧开后仍然无法饮用。记者走访发现，附近超市的桶装水已经脱销。"
    "水务公司回应称，出厂水的常规指标合格，异味的原因正在排查，卫生部门已在六个小区取样。"
)
PATIENCE = 30_000  # ms
QUIET = [
    "--disable-gpu",
    "--disable-quic",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--no-first-run",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
]


class Town:
    """A store, and a way to fill it."""

    def __init__(self, store):
        self.store, self.now = store, utc_now().replace(second=0)

    def thread(self, site, name, title, texts, hours, **fields):
        """One page of posts, a minute apart. The same thread again is a recrawl."""
        url, start = f"http://{site}/{name}", self.now - timedelta(hours=hours)
        shared = {"site": site, "url": url, "thread": name, "title": title, "board": "民生", "precision": "minute"}
        posts = [
            Post(
                kind="reply" if place else "topic",
                text=text,
                post_id=f"{name}-{place}",
                **{"author": f"居民{place}", "published": start + timedelta(minutes=place)} | shared | fields,
            )
            for place, text in enumerate(texts)
        ]
        save_posts(self.store, [PagePosts(url, posts, confirmed=True)])

    def fill(self):
        """Post 1 opens a thread of 25, and post 27 is a repost of post 26."""
        complaints = [f"第{n}次投诉了，水太臭，真让人失望" if n % 2 else f"送水车在{n}号门" for n in range(24)]
        self.thread("bbs.test", "water", "自来水有异味", ["城东的自来水有异味，太恶心了", *complaints], 5)
        self.thread("news.test", "report", "城东自来水有异味，水务公司正在排查", [ARTICLE], 4)
        self.thread("portal.test", "copy", "扩散：自来水有异味", [ARTICLE], 3)
        praise = [f"绿道第{n}段的风景很漂亮，非常喜欢" for n in range(30)]
        self.thread("bbs.test", "park", "滨江绿道修好了", praise, 60, board="生活")
        return self

    def watch(self):
        """The forum and the two news sites are on the list, in two groups."""
        names = {"bbs.test": ("江城论坛", "论坛"), "news.test": ("江城日报", "媒体"), "portal.test": ("门户", "媒体")}
        add_sites(self.store, [listed_site(f"http://{host}/", *details) for host, details in names.items()])
        return self


@pytest.fixture
def town(database):
    """On each kind of database."""
    with open_store() as store:
        yield Town(store)


@pytest.fixture
def local_town(home):
    """On SQLite alone."""
    with open_store() as store:
        yield Town(store)


@pytest.fixture
def client(town):
    return TestClient(create_app(town.store), base_url="http://localhost")


@pytest.fixture
def local_client(local_town):
    return TestClient(create_app(local_town.store), base_url="http://localhost")


@pytest.fixture(scope="package")
def chromium():
    """Playwright's event loop must not outlive these tests, since others run loops of their own."""
    from playwright.sync_api import sync_playwright

    program = require_program("chromium", "chromium-browser", "google-chrome")
    with sync_playwright() as playwright, playwright.chromium.launch(executable_path=program, args=QUIET) as browser:
        yield browser


@pytest.fixture
def browse(chromium, home):
    """Start the dashboard on WEBIE_DB and open a path. A script error fails the test."""
    from playwright.sync_api import expect

    expect.set_options(timeout=PATIENCE)
    errors = []
    with ExitStack() as running:

        def start(path, width=1400, **options):
            listener = running.enter_context(listen("127.0.0.1", 0, options.get("token")))
            app = create_app(running.enter_context(open_store()), **options)
            server = uvicorn.Server(uvicorn.Config(app, log_config=None, ws="none"))
            thread = threading.Thread(target=server.run, args=([listener],))
            thread.start()
            running.callback(thread.join)
            running.callback(setattr, server, "should_exit", True)
            wait_until(lambda: server.started)
            context = chromium.new_context(base_url=address_of(listener), viewport={"width": width, "height": 900})
            page = running.enter_context(context).new_page()
            page.set_default_timeout(PATIENCE)
            page.on("pageerror", lambda error: errors.append(error))
            page.request.get("/api/status")  # unlike a page, it waits for a small store to be indexed
            page.goto(path)
            return page

        yield start
    assert not errors


@pytest.fixture
def witness():
    """A server that no page should ever reach."""
    with Server() as server:
        yield server


@pytest.fixture
def hostile(witness):
    """Markup that runs, loads or leaves in every way we know."""
    return """
    <script>top.hacked = 1; fetch("URLscript")</script><img src="URLimg" onerror="top.hacked = 1">
    <svg onload="top.hacked = 1"><image href="URLsvg"/></svg><iframe src="URLframe"></iframe>
    <link rel="stylesheet" href="URLlink"><link rel="prefetch" href="URLprefetch"><base href="URL">
    <meta http-equiv="refresh" content="0; url=URLrefresh"><video poster="URLposter" src="URLvideo"></video>
    <style>@import "URLimport"; b { background: url(URLcss) }</style><b style="background: url(URLstyle)">bold</b>
    <object data="URLobject"></object><form action="URLform"><input autofocus onfocus="top.hacked = 1"></form>
    <a href="javascript:top.hacked = 1">run</a> <a href="URLleave" ping="URLping" target="_top">leave</a>
    """.replace("URL", witness.url)
