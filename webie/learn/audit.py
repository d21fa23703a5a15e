"""The audit of a visit: what a site's lists promised, against what the crawl followed and read."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable
from typing import NamedTuple

from webie.model import ListRow, Post, SiteWarning
from webie.page import Html
from webie.page.dynamic.gaps import find_gap
from webie.templates import Site
from webie.templates.library import is_the_users
from webie.text.times import looks_like_time
from webie.text.urls import host_of

_FEWEST_PAGES = 10  # that a visit must read to show that a warning about pages no longer holds
_NEARLY_ALL = 0.75  # a count may take in hidden and deleted replies
_REMEMBERED = 20_000


class Check(NamedTuple):
    """A warning is raised from `fewest` cases, if they are more than `share` of what was looked at."""

    of: str
    fewest: int
    share: float
    message: str


CHECKS = {
    "unmatched-headlines": Check(
        "headlines", 2, 0,
        "{count} headlines on lists match no URL rule and were not fetched, such as {url}. "
        "Add a <url> for them to the site's URL template, or a <skip> if they are not wanted.",
    ),
    "offsite-headlines": Check(
        "headlines", 10, 0.5,
        "{count} headlines on lists lead to other hosts and were not fetched, such as {url}. "
        "Add that host to your sites if its posts are wanted.",
    ),
    "script-pager": Check(
        "headlines", 1, 0,
        "{count} lists turn their pages by a script that could not be followed, such as {url}. "
        'To reach their older posts, install a browser (pip install "webie[browser]", and Chromium), '
        "delete the site's learned templates and crawl again; or write a <follow> for them.",
    ),
    "script-list": Check(
        "headlines", 1, 0,
        "{count} lists are filled by a script that could not be followed, such as {url}. "
        'To reach their posts, install a browser (pip install "webie[browser]", and Chromium), '
        "delete the site's learned templates and crawl again; or write a <follow> for them.",
    ),
    "paging-limit": Check(
        "pages", 1, 0,
        "{count} lists or sets of comments reached the limit of pages for one request, such as {url}. "
        "To reach the rest, ask for more rows a page in the template's <follow>.",
    ),
    "empty-headlines": Check(
        "pages", 3, 0.05,
        "{count} headlines on lists led to pages that gave no post, such as {url}. "
        "Run `webie extract --explain` on it to see why.",
    ),
    "dead-list": Check(
        "pages", 5, 0,
        "{count} headlines lead to pages that are not found, nearly all of their list's, such as {url}. "
        "Open it in a browser: the section may have moved to an address that you should add.",
    ),
    "unread-menu": Check(
        "probes", 1, 0,
        "{count} links of the site's menus could not be opened, and may be sections, such as {url}. "
        "They are tried again later; if one holds no posts, add a <skip> for it to the site's URL template.",
    ),
    "unlisted-posts": Check(
        "pages", 3, 0.1,
        "{count} stored pages have no date and no list's headline, and may not be posts, such as {url}. "
        "If they are not, add a <skip> for them to the site's URL template.",
    ),
    "missing-replies": Check(
        "threads", 3, 0.15,
        "{count} threads have far fewer replies in the store than their lists count, such as {url}. "
        "Run `webie extract --explain` on it, and see whether a URL rule matches its later pages.",
    ),
}  # fmt: skip


class Audit:
    """Collects the evidence of one visit."""

    def __init__(self, *, is_strict: bool) -> None:
        """A strict template is a person's own. Any other leaves out undated links on purpose."""
        self._is_strict, self._has_rows = is_strict, False
        self._seen: dict[str, set[str]] = defaultdict(set)  # the URLs behind each code, and behind each `Check.of`
        self._promised: dict[str, tuple[str, int]] = {}  # by series, a thread's URL and the replies that its row counts
        self._read: Counter[str] = Counter()
        self._counted: set[int] = set()  # pages, since some are read twice
        self._cut_short: set[str] = set()
        self._page_size = 0
        self._first_pages: list[set[str]] = []  # the dated rows that each list begins with

    def note_rows(self, site: Site, rows: Iterable[ListRow], followed: Collection[str]) -> None:
        """The rows that a parse template found on a list, and the links that the crawl follows from it."""
        for row in rows:
            self._note_headline(site, row.href, followed, is_dated=row.last_post is not None)
            self._has_rows = True

    def note_headlines(self, site: Site, headlines: Iterable[tuple[str, str]], followed: Collection[str]) -> None:
        """The same for a list with no template: each headline's URL and the text of its row."""
        for url, row_text in headlines:
            self._note_headline(site, url, followed, is_dated=looks_like_time(row_text))

    def _note_headline(self, site: Site, url: str, followed: Collection[str], *, is_dated: bool) -> None:
        self._note("headlines", url)
        if url in followed or _is_ruled(site, url):
            return
        if not (site.template.serves(host_of(url)) or url.startswith(site.base)):
            self._note("offsite-headlines", url, is_dated)
        else:
            self._note("unmatched-headlines", url, is_dated or self._is_strict)

    def note_last_page(self, html: Html) -> None:
        """The first page of a list, from which the crawl found no way to a second."""
        if (gap := find_gap(html, is_post=False)) in ("more", "content"):
            self._note("script-pager" if gap == "more" else "script-list", html.url or "")

    def note_paging_limit(self, url: str) -> None:
        self._note("paging-limit", url)

    def note_page(self, url: str, posts: list[Post], *, is_listed: bool) -> None:
        """The first page of what was taken for a post. `is_listed`: a list's headline led to it."""
        self._note("pages", url)
        self._note("empty-headlines", url, is_listed and not posts)
        self._note("unlisted-posts", url, bool(posts) and not (is_listed or posts[0].published))

    def note_first_page(self, post_urls: set[str]) -> None:
        self._first_pages.append(post_urls)

    def note_probe(self, url: str, *, has_failed: bool) -> None:
        self._note("probes", url)
        self._note("unread-menu", url, has_failed)

    def note_gone(self, url: str) -> None:
        self._note("gone", url)

    def note_reply_count(self, series: str, url: str, count: int) -> None:
        if len(self._promised) < _REMEMBERED:
            self._promised[series] = url, count

    def note_posts(self, series: str, page: str, posts: list[Post]) -> bool:
        """Says whether the thread still lacks many of the replies that its row counts."""
        if hash(page) not in self._counted and (series in self._read or len(self._read) < _REMEMBERED):
            self._counted.add(hash(page))
            self._read[series] += len(posts)
        self._page_size = max(self._page_size, len(posts))
        return self._is_short(series)

    def note_unfollowed_pager(self, series: str) -> None:
        self._cut_short.add(series)

    def _is_short(self, series: str) -> bool:
        return series in self._promised and self._read[series] < _NEARLY_ALL * self._promised[series][1]

    def compare_reply_counts(self) -> None:
        """For a visit that has read all of each thread. One that fills a page and shows no more is all there is."""
        for series, (url, _) in self._promised.items():
            if read := self._read[series]:
                self._note("threads", url)
                has_more = read < _NEARLY_ALL * self._page_size or series in self._cut_short
                self._note("missing-replies", url, self._is_short(series) and has_more)

    def _note(self, key: str, url: str, holds: bool = True) -> None:
        if holds and len(self._seen[key]) < _REMEMBERED:
            self._seen[key].add(url)

    @property
    def checked(self) -> set[str]:
        """The codes that this visit saw enough to raise."""
        fewest = {"pages": _FEWEST_PAGES}
        return {code for code, check in CHECKS.items() if len(self._seen[check.of]) >= fewest.get(check.of, 1)}

    def unmended(self, site: Site, earlier: Iterable[SiteWarning]) -> set[str]:
        """An unmatched headline is still missing when it has left the pages that a revisit reads."""
        unmatched = (each for each in earlier if each.code == "unmatched-headlines" and is_the_users(site.template))
        return {each.code for each in unmatched if not _is_ruled(site, each.example_url or "")}

    def warnings(self) -> list[SiteWarning]:
        for listed in self._first_pages:  # most sites have a few dead links
            if len(dead := listed & self._seen["gone"]) >= max(CHECKS["dead-list"].fewest, _NEARLY_ALL * len(listed)):
                self._seen["dead-list"] |= dead
        found = []
        for code, check in CHECKS.items():
            urls = self._seen[code]
            # A person's <rows> say what a post is, so one that no rule matches is enough.
            is_certain = code == "unmatched-headlines" and self._is_strict and self._has_rows
            if (is_certain or len(urls) >= check.fewest) and len(urls) > check.share * len(self._seen[check.of]):
                count, url = len(urls), min(urls)
                found.append(SiteWarning(code, count, url, check.message.format(count=count, url=url)))
        return found


def _is_ruled(site: Site, url: str) -> bool:
    return bool(site.route(url)) or any(skip.search(url) for skip in site.template.skip)
