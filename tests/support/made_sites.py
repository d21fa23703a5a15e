"""Small made-up sites with the URL schemes and pagers of well-known engines, and a crawl of one with no network."""

import random
from collections import deque
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from html import escape
from urllib.parse import quote

from webie.learn.urls import Sampler
from webie.page import parse_html

WORDS = (
    "river bridge market winter garden school ticket museum harbour tunnel bakery library repair opening price".split()
)
BOARDS = ["traffic", "housing", "schools", "weather", "markets", "culture"]
PER_PAGE = 10


@dataclass
class Scheme:
    """URLs are format strings. A thread's or article's has id, slug, han (its title in Chinese), board, b, y, m and d;
    a later page's also first (the first page's URL), n (from 1), n0 (from 0) and offset."""

    post: str | list[str]
    post_page: str | None = None
    board: str | None = None
    board_page: str | None = None
    home: str = "/"
    home_page: str | None = None  # the home page lists all posts
    views: tuple[str, ...] = ()  # other URLs of a post, linked from it
    jump: str | None = None  # to a thread's last page, linked from its row
    repeats: tuple[str, ...] = ()  # lists that show some of the posts again
    static: tuple[str, ...] = ("/about/", "/login/")
    numbers: bool = True  # else the pager has only "next"
    links_page_one: bool = False
    paged_text: bool = False  # an article's later pages go on with its text, not with comments
    session: str = ""  # put at the start of each query on the home page


@dataclass
class Entry:
    id: int
    title: str
    time: datetime
    pages: int
    board: int

    @property
    def names(self):
        han = quote("".join(chr(0x4E00 + self.id * 7 + step) for step in range(6)))
        names = {"id": self.id, "slug": self.title.lower().replace(" ", "-"), "han": han}
        return names | _board_names(self.board) | {"y": self.time.year, "m": f"{self.time:%m}", "d": f"{self.time:%d}"}


def _board_names(index):
    return {"board": BOARDS[index], "b": index + 1}


def _page_names(n):
    return {"n": n, "n0": n - 1, "offset": (n - 1) * PER_PAGE}


@dataclass
class MadeSite:
    scheme: Scheme
    forum: bool
    size: int = 110
    pages: dict = field(default_factory=dict)  # URL -> HTML
    shows: dict = field(default_factory=dict)  # URL -> (post id, page)
    lists: int = 0

    def __post_init__(self):
        self.random = random.Random(1)
        self.entries = [self._entry(number) for number in range(self.size, 0, -1)]
        scheme = self.scheme
        for entry in self.entries:
            self._add_post(entry)
        for index, board in enumerate(BOARDS if scheme.board else ()):
            entries = [entry for entry in self.entries if entry.board == index]
            pages = self._add_list(board, entries, scheme.board, scheme.board_page, _board_names(index))
            self.lists += 0 if scheme.home_page else pages
        for index, pattern in enumerate(scheme.repeats):
            for entry in self.entries:
                self._add_list("Archive", self.entries[index : index + 4], pattern, None, entry.names)
        for path in scheme.static:
            self.pages[self.url(path)] = self._frame("About", f"<h1>About</h1><p>{self._prose(40)}</p>")
        self.lists += self._add_list("Town", self.entries, scheme.home, scheme.home_page, {})
        if scheme.session:
            self.pages[self.start] = self.pages[self.start].replace(".php?", f".php?{scheme.session}&amp;")

    @property
    def start(self):
        return self.url(self.scheme.home)

    @property
    def needed(self):
        return sum(entry.pages for entry in self.entries) + self.lists

    def url(self, pattern, **names):
        path = pattern.format(**names)
        return path if path.startswith("http") else f"http://www.town.test{path}"

    def first_url(self, entry):
        post = self.scheme.post
        return self.url(post if isinstance(post, str) else post[entry.id // 7 % len(post)], **entry.names)

    def _entry(self, number):
        title = " ".join(self.random.sample(WORDS, 5)).capitalize()
        pages = self.random.choice([1] * 6 + [2, 3, 5]) if self.scheme.post_page else 1
        return Entry(number, title, datetime(2024, 1, 1, 9) + timedelta(hours=61 * number), pages, number % len(BOARDS))

    def _prose(self, words):
        return " ".join(self.random.choices([*WORDS, "the", "and", "of", "was"], k=words)).capitalize() + "."

    def _link(self, url, text, extra=""):
        return f'<a href="{escape(url)}"{extra}>{text}</a>'

    def _frame(self, title, body):
        scheme = self.scheme
        menu = [self._link(self.start, "Home")] + [self._link(self.url(path), "Info") for path in scheme.static]
        if scheme.board:
            menu += [self._link(self.url(scheme.board, **_board_names(i)), name) for i, name in enumerate(BOARDS)]
        side = [
            self._link(self.url(pattern, **e.names), "More") for pattern in scheme.repeats for e in self.entries[:30]
        ]
        return (
            f"<html><head><title>{title} - Town {'forum' if self.forum else 'news'}</title></head><body>"
            f"<div class=top>{' '.join(menu)}</div><div class=main>{body}</div><div class=box>{' '.join(side)}</div>"
        )

    def _pager(self, first, later, names, n, pages):
        def url(to):
            is_bare = to == 1 and not self.scheme.links_page_one
            return first if is_bare else self.url(later, **names, **_page_names(to))

        shown = [to for to in range(1, pages + 1) if abs(to - n) < 3 or to == pages] if self.scheme.numbers else []
        links = [f"<b>{to}</b>" if to == n else self._link(url(to), to) for to in shown]
        links += [self._link(url(n + 1), "Next &raquo;")] if n < pages else []
        return f"<div class=pages>{' '.join(links)}</div>" if pages > 1 else ""

    def _add_list(self, title, entries, first, later, names):
        pages = -(-len(entries) // PER_PAGE) if later else 1
        first = self.url(first, **names)
        for n in range(1, pages + 1):
            rows = "".join(map(self._row, entries[(n - 1) * PER_PAGE : n * PER_PAGE]))
            html = self._frame(title, f"<h1>{title}</h1><ul>{rows}</ul>{self._pager(first, later, names, n, pages)}")
            for url in [first] * (n == 1) + ([self.url(later, **names, **_page_names(n))] if later else []):
                self.pages[url] = html
        return pages

    def _row(self, entry):
        time = f"{entry.time:%Y-%m-%d %H:%M}"
        if self.scheme.jump:
            time = self._link(self.url(self.scheme.jump, **entry.names), time)
        return f"<li><h3>{self._link(self.first_url(entry), entry.title)}</h3><span class=when>{time}</span></li>"

    def _add_post(self, entry):
        scheme, first = self.scheme, self.first_url(entry)
        names = entry.names | {"first": first}
        views = [self.url(view, **entry.names) for view in scheme.views]
        tools = " ".join(self._link(view, "View") for view in views)
        text = "".join(f"<p>{self._prose(30)}</p>" for _ in range(3))
        for n in range(1, entry.pages + 1):
            if scheme.paged_text:
                text = "".join(f"<p>{self._prose(30)}</p>" for _ in range(3))
            body = f"<h1>{entry.title}</h1>"
            if not self.forum:
                body += f"<div class=info>By Ann Lee {entry.time:%Y-%m-%d %H:%M}</div><div class=text>{text}</div>"
            if self.forum or (scheme.post_page and not scheme.paged_text):
                posts = "".join(self._reply(entry, n * 10 + k) for k in range(3))
                body += f"<div id={'posts' if self.forum else 'comments'}>{posts}</div>"
            html = self._frame(entry.title, body + self._pager(first, scheme.post_page, names, n, entry.pages) + tools)
            urls = [self.url(scheme.post_page, **names, **_page_names(n))] if scheme.post_page else []
            urls += [first, *views] if n == 1 else []
            urls += [self.url(scheme.jump, **entry.names)] if scheme.jump and n == entry.pages else []
            for url in urls:
                self.pages[url], self.shows[url] = html, (entry.id, n)

    def _reply(self, entry, number):
        name = self.random.choice(WORDS)
        return (
            f"<div class={'post' if self.forum else 'comment'} id=p{entry.id * 100 + number}>"
            f"<a class=author href=/user/{name}>{name}</a>"
            f"<span class=date>{entry.time + timedelta(minutes=number):%Y-%m-%d %H:%M}</span>"
            f"<div class=message>{self._prose(20)}</div></div>"
        )

    def get(self, url):
        url = url.replace(f"{self.scheme.session}&", "") if self.scheme.session else url
        return self.pages.get(url)


def sample(get, start, kind=None):
    """The sampler once it has finished, and the URL and page (or None) of each of its requests."""
    sampler, fetched = Sampler(start, kind), []
    while urls := sampler.next_urls():
        for url in urls:
            body = get(url)
            fetched.append((url, parse_html(body, url) if body else None))
            sampler.feed(*fetched[-1])
    return sampler, fetched


def crawl(get, start):
    """What was learned, every URL requested, and those that were read for their posts."""
    sampler, fetched = sample(get, start)
    learned = sampler.result()
    assert learned, [url for url, _ in fetched]
    requests, read, seen = [url for url, _ in fetched], [], set()
    queue = deque((url, html) for url, html in fetched if html)
    while queue:
        url, html = queue.popleft()
        route = learned.site.route(url)
        if route is None or route.identity in seen:
            continue
        seen.add(route.identity)
        if html is None:
            requests.append(url)
            html = parse_html(get(url) or "", url)
        read += [url] if route.role == "content" else []
        queue.extend((link, None) for link, _ in learned.site.links(html))
    return learned, requests, read
