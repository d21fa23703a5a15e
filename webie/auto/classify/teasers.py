"""The rows and cards by which a page points to other pages."""

from collections import Counter, defaultdict
from statistics import median
from typing import NamedTuple

from webie.auto.classify.lines import look
from webie.auto.classify.vocabulary import pattern
from webie.page import Element, Html, Node
from webie.text.normalize import size_of
from webie.text.times import looks_like_time

HEADLINE = 18  # the usual width of a link, from which its column is one of titles rather than names
TALLEST_ROW = 8  # levels between a link and the row that it heads

_NO_PAGE = ("javascript:", "mailto:")


class Teaser(NamedTuple):
    link: Element
    row: Node


def teasers_of(html: Html, title: str) -> list[Teaser]:
    """Each headline that links to another page, with the row or card that it opens."""
    columns: dict[tuple[str, ...], dict[str, tuple[Element, str]]] = defaultdict(dict)
    for link in html.root.select("a[href]"):
        href = (link.attr("href") or "").strip()
        text = " ".join(link.text.split())
        target = href.partition("#")[0]
        if not text or target in ("", html.url) or href.startswith(_NO_PAGE) or _names_this_page(text, title):
            continue
        if size_of(text) > 2 * HEADLINE or not pattern("words", "profile_url").search(target.lower()):
            columns[look(link)].setdefault(target, (link, text))
    teasers = [teaser for column in columns.values() for teaser in _teasers_in(column)]
    # The page's own headline is in no teaser, though a link beside it may look like one.
    headlines = [node for node in html.root.select("h1, h2") if _is_own_headline(node, title)]
    around = {node for headline in headlines for node in headline.ancestors}
    return [teaser._replace(row=teaser.link) if teaser.row in around else teaser for teaser in teasers]


def _is_own_headline(node: Element, title: str) -> bool:
    return (node.tag == "h1" and not node.select_one("a")) or _names_this_page(" ".join(node.text.split()), title)


def _names_this_page(text: str, title: str) -> bool:
    """A headline may link to its own page, and a reply's subject repeats it after "Re:"."""
    return len(text) > 3 and (title.startswith(text) or (len(text) > 9 and text[4:].strip() in title))


def _teasers_in(column: dict[str, tuple[Element, str]]) -> list[Teaser]:
    links = [link for link, _ in column.values()]
    texts = [text for _, text in column.values()]
    heading = links[0].closest("h1, h2, h3") is not None or links[0].select_one("h1, h2, h3") is not None
    if len(links) < (1 if heading else 2) or len(set(texts)) * 2 <= len(texts):
        return []
    classes = " ".join(look(links[0], 2)).lower()
    titled = heading or pattern("words", "headline_class").search(classes)
    if not titled and median(map(size_of, texts)) < HEADLINE:
        return []
    labels = sum(text.startswith(("http", "www.", "#")) or (len(text) < 32 and looks_like_time(text)) for text in texts)
    if labels * 2 > len(texts) or pattern("words", "profile_class").search(classes):
        return []
    if len(links) == 1:
        row = links[0].closest("article, li, tr")
        return [Teaser(links[0], row)] if row and _opens(links[0], row) and size_of(texts[0]) >= HEADLINE else []
    return [Teaser(link, row if _opens(link, row) else link) for link, row in zip(links, rows_of(links), strict=True)]


def rows_of(links: list[Element]) -> list[Node]:
    """For links that look alike, the largest node around each that holds none of the others."""
    chains = [_chain(link) for link in links]
    holders = Counter(node for chain in chains for node in chain)
    heights = [sum(holders[node] == 1 for node in chain) for chain in chains]
    usual = sorted(heights)[(len(heights) - 1) // 2]  # a row that is alone in its box must not take the box
    return [chain[max(min(height, usual), 1) - 1] for chain, height in zip(chains, heights, strict=True)]


def _chain(link: Element) -> list[Node]:
    chain: list[Node] = [link]
    while len(chain) < TALLEST_ROW and (parent := chain[-1].parent) is not None:
        chain.append(parent)
    return chain


def _opens(link: Element, row: Node) -> bool:
    """A link in the body or signature of a post has much of its row before it."""
    text = "".join(row.text.split())
    if size_of(text[: text.find("".join(link.text.split()))]) < 90:
        return True
    # A board's row starts with its name and description, and ends with its last post.
    first = next((other for other in row.select("a[href]") if other.text.strip()), link)
    by_board = first != link and not pattern("words", "profile_url").search((first.attr("href") or "").lower())
    return (
        by_board and text.startswith("".join(first.text.split())) and len(text) < 300 and row.closest("tr, li") == row
    )
