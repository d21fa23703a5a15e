"""Pagination with no rule: the later pages that a page's own pager shows."""

import re
from urllib.parse import quote

from webie.learn.urls.addresses import Address, says
from webie.learn.urls.link_filter import LinkFilter
from webie.learn.urls.links import Link, page_of_range, read_link
from webie.learn.urls.patterns import numbered
from webie.learn.urls.sampled import FetchedPage
from webie.learn.urls.vocabulary import vocabulary
from webie.page import Html, Resolver, hrefs

_DIGITS = re.compile(r"\d+")
_ADDED_NUMBER = re.compile(r"[/?&;][\w/=-]{0,16}\d/?")


def onward_links(page: FetchedPage, number: int, link_filter: LinkFilter, followed: set[Address]) -> list[Link]:
    """The links of a list's pager above this page's number; with none, the one that leads on."""
    posts = {numbered(link.address.path) for link in page.headlines if link.promises_post}
    listed = {link.address for link in page.headlines}
    pager = [
        link
        for link in page.pager
        if link_filter.covers(link.address) and not link_filter.says(link.address, "action")
        # The buttons of a slide show are numbered too, and lead to posts.
        if link.address not in listed and not (link.number and numbered(link.address.path) in posts)
    ]
    numbers = {link.number for link in pager}
    if number + 1 in numbers:
        return [link for link in pager if link.number and link.number > number]
    worded = [
        link
        for link in pager
        if not (link.number or link.address in followed or vocabulary("link", "start").search(link.text.lower()))
    ]
    worded.sort(key=lambda link: (not link.leads_forward, link.leads_to_end))
    return worded[:1] if worded and (worded[0].leads_forward or not any(numbers)) else []


def next_page_of_post(html: Html, thread: str, number: int) -> Link | None:
    """The pager's link to the page after this one. A link to the next post may say "next" too, but has another name."""
    name = quote(thread.removesuffix("/index").rpartition("/")[2], safe="%,=")
    resolve, is_forward = Resolver(html.base_url), vocabulary("link", "forward").search
    for anchor in html.root.select("a[href]"):
        href = anchor.attr("href") or ""
        if name not in href and not href.startswith("?"):
            continue
        text = anchor.text.strip().lower()
        may_turn = not text or str(number + 1) in _DIGITS.findall(text) or is_forward(text)
        link = read_link(anchor, resolve, html.encoding) if may_turn or page_of_range(anchor, text) else None
        if not (link and link.role == "pager" and (beside := _numbers_beside(name, link.address.path))):
            continue
        if link.number == number + 1 or (link.leads_forward and not {number, number + 1}.isdisjoint(beside)):
            return link
    return None


def may_go_on(html: Html, thread: str, number: int) -> bool:
    """Whether a post's page has a pager, or a link of any label to its own URL with a number added."""
    here = (html.url or "").rstrip("/")
    added = (url[len(here) :] for url in map(Resolver(html.base_url), hrefs(html)) if url.startswith(here))
    has_more = any(_ADDED_NUMBER.fullmatch(end) and not says(end, "action") for end in added)
    return has_more or next_page_of_post(html, thread, number) is not None


def _numbers_beside(name: str, path: str) -> list[int]:
    """The numbers that follow a post's name in a URL."""
    found = re.search(rf"(?<![A-Za-z0-9]){re.escape(name)}(?![A-Za-z0-9])(.*)", path)
    return list(map(int, re.findall(r"(?<![%\d])\d{1,5}", found[1]))) if found else []
