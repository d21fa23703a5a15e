"""A small forum on loopback that a test can edit, break and watch."""

import re
import threading
import time
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from html import escape
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from itertools import count, pairwise

URL_TEMPLATE = """<site name="{name}" kind="forum" timezone="Asia/Shanghai">
  <host>{host}</host>
  <url role="list" series="index">/</url>
  <url role="list" module="town_list" first-page="1">/board/{{board}}(/{{page}})?</url>
  <url module="town_topic" first-page="1">/thread/{{thread}}(/{{page}})?</url>
  {more}
</site>"""
PARSE_TEMPLATE = """<templates>
  <template module="town_topic">
    <title>//h1</title>
    <board>//div[@class='crumbs']/a[last()]</board>
    <posts select="//div[@class='post']">
      <post_id regex="(\\d+)">@id</post_id>
      <author>.//a[@class='name']</author>
      <published>.//span[@class='time']</published>
      <text>.//div[@class='content']</text>
    </posts>
  </template>
  <template module="town_list">
    <rows select="//tr[@class='row']">
      <link>.//a/@href</link>
      <reply_count>td[@class='replies']</reply_count>
      <last_post>td[@class='last']</last_post>
      <pinned>td[@class='pin']</pinned>
    </rows>
  </template>
</templates>"""
PER_PAGE = 5
_SUBJECTS = ["地铁三号线", "小区停车费", "社区食堂", "公交改线", "垃圾分类", "学区划分", "夜市摊位"]
_REMARKS = [
    "我觉得还可以再商量",
    "上周去问过，答复是下个月处理",
    "希望能尽快公示细则",
    "邻居们的意见不太一致",
    "比去年好了不少",
]


@dataclass
class Thread:
    id: int
    board: str
    title: str
    posts: list = field(default_factory=list)  # dicts of id, author, time, text
    pinned: bool = False


class Server:
    """Answers each path from `routes`, a dict of path to (status, headers, body) or to a function of the request."""

    def __init__(self, address="127.0.0.1"):
        self.routes = {}
        self.log = []  # (time, path, headers)
        outer = self

        class Handler(BaseHTTPRequestHandler):
            protocol_version = "HTTP/1.1"
            disable_nagle_algorithm = True

            def do_GET(self):
                outer.log.append((time.monotonic(), self.path, self.headers))
                answer = outer.routes.get(self.path)
                answer = answer(self) if callable(answer) else answer
                status, headers, body = answer or outer.answer(self.path)
                body = body.encode() if isinstance(body, str) else body
                self.send_response(status)
                for name, value in (
                    {"Content-Type": "text/html; charset=utf-8", "Content-Length": len(body)} | headers
                ).items():
                    self.send_header(name, str(value))
                self.end_headers()
                self.wfile.write(body)
                self.close_connection |= "Content-Length" in headers

            do_POST = do_GET  # noqa: N815

            def log_message(self, *_):
                pass

        self.http = ThreadingHTTPServer((address, 0), Handler)
        self.http.handle_error = lambda *_: None  # a crawler that was killed
        self.host = f"{address}:{self.http.server_port}"
        self.url = f"http://{self.host}/"

    def __enter__(self):
        threading.Thread(target=self.http.serve_forever, args=(0.02,), daemon=True).start()
        return self

    def __exit__(self, *error):
        self.http.shutdown()
        self.http.server_close()

    def answer(self, path):
        return 404, {}, "not found"

    @property
    def paths(self):
        return [path for _, path, _ in self.log]

    @property
    def gaps(self):
        times = [moment for moment, _, _ in self.log]
        return [later - earlier for earlier, later in pairwise(times)]

    def once(self, path, *answers):
        """Give these answers, one for each request, and then the usual one."""
        waiting = list(answers)
        self.routes[path] = lambda _: waiting.pop(0) if waiting else None


class Forum(Server):
    """Boards of threads. Lists show the latest activity first; both turn the page after five."""

    def __init__(self, threads=6, replies=2, boards=("news", "chat"), start=datetime(2026, 3, 1, 8)):
        super().__init__()
        self.boards, self.threads, self.clock = boards, {}, start
        self.rewrite = lambda page: page  # a redesign
        self._ids = count(1)
        for number in range(threads):
            thread = self.add_thread(boards[number % len(boards)])
            for _ in range(replies):
                self.reply(thread)

    def add_thread(self, board, title=None):
        number = max(self.threads, default=0) + 1
        thread = Thread(number, board, title or f"关于{_SUBJECTS[number % 7]}的第{number}个问题")
        self.threads[number] = thread
        self.reply(thread)
        return thread

    def reply(self, thread, text=None):
        number = next(self._ids)
        self.clock += timedelta(minutes=37)
        text = text or f"说到{_SUBJECTS[number % 7]}，{_REMARKS[number % 5]}，这是我第{number}次提起了。"
        thread.posts.append({"id": number, "author": f"居民{number % 11}号", "time": self.clock, "text": text})
        return thread.posts[-1]

    @property
    def truth(self):
        """Sorted (author, time, title, text), to compare with `stored`."""
        posts = ((post, thread) for thread in self.threads.values() for post in thread.posts)
        return sorted((post["author"], post["time"], thread.title, post["text"]) for post, thread in posts)

    def write_templates(self, home, name="town", more=""):
        for folder, file, text in (
            ("url_templates", name, URL_TEMPLATE.format(name=name, host=self.host, more=more)),
            ("parse_templates", "town", PARSE_TEMPLATE),
        ):
            (home / folder).mkdir(exist_ok=True)
            (home / folder / f"{file}.xml").write_text(text, encoding="utf-8")
        return self

    def answer(self, path):
        found = re.fullmatch(r"/(board|thread)/(\w+)(?:/(\d+))?", path)
        if path == "/":
            body = "<h1>江城论坛</h1>" + "".join(f'<p><a href="/board/{name}">{name}版</a></p>' for name in self.boards)
        elif found and found[1] == "board" and found[2] in self.boards:
            body = self._board(found[2], int(found[3] or 1))
        elif found and found[2].isdigit() and int(found[2]) in self.threads:
            body = self._thread(self.threads[int(found[2])], int(found[3] or 1))
        else:
            body = None
        if body is None:
            return super().answer(path)
        return (
            200,
            {},
            self.rewrite(f"<!doctype html><html><head><title>江城论坛</title></head><body>{body}</body></html>"),
        )

    def _board(self, board, page):
        threads = [thread for thread in self.threads.values() if thread.board == board]
        threads.sort(key=lambda thread: (thread.pinned, thread.posts[-1]["time"]), reverse=True)
        rows = "".join(
            f'<tr class="row">{"<td class=pin>置顶</td>" * thread.pinned}<td><a href="/thread/{thread.id}">'
            f'{escape(thread.title)}</a></td><td class="replies">{len(thread.posts) - 1}</td>'
            f'<td class="last">{thread.posts[-1]["time"]:%Y-%m-%d %H:%M}</td></tr>'
            for thread in threads[(page - 1) * PER_PAGE : page * PER_PAGE]
        )
        return f'<a href="/">首页</a><table>{rows}</table>{_pager(f"/board/{board}", page, len(threads))}'

    def _thread(self, thread, page):
        posts = "".join(
            f'<div class="post" id="p{post["id"]}"><a class="name" href="/user/{post["id"] % 11}">{post["author"]}</a> '
            f'<span class="time">{post["time"]:%Y-%m-%d %H:%M}</span>'
            f'<div class="content">{escape(post["text"])}</div></div>'
            for post in thread.posts[(page - 1) * PER_PAGE : page * PER_PAGE]
        )
        crumbs = f'<div class="crumbs"><a href="/">首页</a> › <a href="/board/{thread.board}">{thread.board}</a></div>'
        pager = _pager(f"/thread/{thread.id}", page, len(thread.posts))
        return f"{crumbs}<h1>{escape(thread.title)}</h1>{posts}{pager}" if posts else None


def _pager(path, page, total):
    near = range(max(page - 2, 1), min(page + 2, -(-total // PER_PAGE)) + 1)
    return '<div class="pager">' + "".join(f'<a href="{path}/{n}">{n}</a> ' for n in near if n != page) + "</div>"


def stored(url=None):
    """The store's posts, in the form of `Forum.truth`."""
    from webie.store import open_store
    from webie.store.queries import read_posts

    with open_store(url) as store:
        return sorted((p.author, p.published.replace(tzinfo=None), p.title, p.text) for p in read_posts(store))
