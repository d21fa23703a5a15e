"""The audit of a visit's fields: against the list rows, against each other, and for empty or garbled text."""

import re
from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from webie.learn.evidence import resembles, text_nodes
from webie.model import ListRow, Page, Post, SiteWarning
from webie.page import Html
from webie.text.times import looks_like_time

_FEWEST = 3  # faults that make a warning
_REMEMBERED = 2000
# Replacement characters, UTF-8 read as Latin-1 or as GBK, and GBK read as Latin-1.
_GARBLED = re.compile("\ufffd|锟斤拷|[ÂÃâ-é][\x80-¿€‚ƒ„…†‡ˆ‰Š‹Œ‘’“”•–—˜™š›œ]|[鐨鍦鏄涓銆锛鈥鎴鏈]|[¡-ÿ]{6}")
_GARBLED_SHARE = 0.01
_DATE_IN_WORDS = re.compile(r"(?<!\d)\d\d?\.? [^\W\d]{3,}[.,]? (?:19|20)\d\d(?!\d)")  # in any language
_SHORTEST = 10  # many notices say only "see the attachment"
_OPENING = 400  # characters of a text that are checked

# For each check, the share of posts that must fail it, and what is said then.
_CHECKS = {
    "title-differs": (0.15, "{count} titles differ from their headlines on lists, such as {url}. {step}"),
    "published-differs": (0.15, "{count} articles have another date than lists give them, such as {url}. {step}"),
    "author-differs": (0.3, "{count} topics have another author than lists give them, such as {url}. {step}"),
    "same-title": (0.15, "{count} different pages have one title, such as {url}. {step}"),
    "same-text": (0.1, "{count} different pages have one text, such as {url}. {step}"),
    "no-time": (0.15, "{count} posts have no time, such as {url}. {step}"),
    "no-author": (0.15, "{count} topics and replies have no author, such as {url}. {step}"),
    "no-text": (0.3, "{count} posts have no text, picture or link, such as {url}. {step}"),
    "garbled": (0.02, "{count} posts have garbled text, such as {url}. Check the charset that the site declares."),
}
_STEP = "Run `webie extract --explain` on it, and correct the site's parse template."


class _Owner(NamedTuple):
    series: str
    other_field: int
    headline: str | None  # its row's, if that is unlike its title


class FieldChecks:
    """Counts the posts of one visit that fail each check."""

    def __init__(self) -> None:
        self._checked: Counter[str] = Counter()
        self._failed: dict[str | None, list[str]] = {}  # by URL, so that a page which is read again starts afresh
        self._left_out: set[str | None] = set()  # failed pages of which nothing is stored
        self._owners: dict[object, _Owner] = {}  # of each title and text

    def add(self, html: Html, page: Page, series: str, row: ListRow | None, contradicted: dict[str, bool]) -> None:
        """`contradicted` tells for each field that the row gives whether the page's first post differs."""
        posts = [post for post in page.posts if post.kind != "article"]
        self._checked["no-author"] += len(posts)
        self._checked["no-time"] += len(posts)
        failed = ["no-author" for post in posts if not post.author]
        failed += ["no-time" for post in posts if not post.published]
        openings = (post for post in page.posts if post.kind != "reply")
        verdicts = [verdict for post in openings for verdict in self._verdicts(post, series, row)]
        verdicts += [(f"{name}-differs", not is_wrong) for name, is_wrong in contradicted.items()]
        if (first := page.posts[0]).kind == "article":
            verdicts.append(("no-time", bool(first.published) or not _shows_date(html, first)))
        for code, is_right in verdicts:
            self._checked[code] += 1
            failed += [] if is_right else [code]
        self.forget(page.url)
        if failed:
            self._failed[page.url] = failed

    def forget(self, url: str | None) -> None:
        self._failed.pop(url, None)

    def leave_out(self, url: str) -> None:
        """The page is from before the date limit. That alone warrants no warning, unless its date may be misread."""
        if url in self._failed:
            self._left_out.add(url)

    def _verdicts(self, post: Post, series: str, row: ListRow | None) -> Iterator[tuple[str, bool]]:
        """For an article or a topic."""
        yield "no-text", bool(post.text or post.images or post.links)
        yield "garbled", not _is_garbled(f"{post.title} {post.text[:_OPENING]}")
        headline = row.headline if row else None
        is_listed = bool(headline and resembles(post.title, headline))
        headline = None if is_listed else headline
        yield "same-title", self._is_own(post.title, _Owner(series, hash(post.text), headline)) or is_listed
        if len(post.text) >= _SHORTEST:
            yield "same-text", self._is_own(hash(post.text), _Owner(series, hash(post.title), headline))

    def _is_own(self, value: object, owner: _Owner) -> bool:
        """Whether no other post had this value. One post may be at several addresses."""
        if len(self._owners) > _REMEMBERED:
            self._owners.clear()
        first = self._owners.setdefault(value, owner)
        is_copy = first.other_field == owner.other_field and len({first.headline, owner.headline} - {None}) < 2
        return is_copy or first.series == owner.series

    @property
    def codes(self) -> set[str]:
        """The checks that enough posts went through to clear an earlier warning."""
        failed = {code for codes in self._failed.values() for code in codes}
        return {code for code, count in self._checked.items() if count >= _FEWEST} - failed

    def warnings(self) -> list[SiteWarning]:
        found = []
        for code, (share, sentence) in _CHECKS.items():
            urls = [url for url, codes in self._failed.items() for each in codes if each == code]
            matters = code == "published-differs" or not self._left_out.issuperset(urls)
            if matters and len(urls) >= max(_FEWEST, share * self._checked[code]):
                message = sentence.format(count=len(urls), url=urls[0], step=_STEP)
                found.append(SiteWarning(code, len(urls), urls[0], message))
        return found


def _shows_date(html: Html, article: Post) -> bool:
    """Whether its page has a date, outside the text, with a month's name that may not be known."""
    dates = (found[0] for node in text_nodes(html.body) for found in _DATE_IN_WORDS.finditer(node.data))
    return any(date not in article.text and not looks_like_time(date) for date in dates)


def _is_garbled(text: str) -> bool:
    return not text.isascii() and len(_GARBLED.findall(text)) > max(_GARBLED_SHARE * len(text), 2)
