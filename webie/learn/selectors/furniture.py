"""Furniture: the text that many of a site's pages share, which is no post's title or text."""

from collections import Counter
from collections.abc import Callable
from dataclasses import replace

from webie.learn.evidence import text_nodes
from webie.learn.selectors.training_pages import TrainingPage, label_page
from webie.page import Element, Node, Text, parse_html
from webie.text.normalize import squeeze

FEWEST_ALIKE = 3  # pages that must share a value for it to be the site's


def furniture_of(pages: list[TrainingPage], key: Callable[[Text], str]) -> set[str]:
    """The keys of the texts that a third of the pages show. Two addresses of one article count as one page."""
    different = {page.row.headline if page.row and page.row.headline else page: page for page in pages}.values()
    counts = Counter(text for page in different for text in set(map(key, _texts(page.html.root))))
    enough = max(min(FEWEST_ALIKE, len(different)), len(different) / 3, 2)
    return {text for text, count in counts.items() if text and count >= enough}


def _texts(root: Node) -> list[Text]:
    title = root.select_one("title")
    return [*text_nodes(root), *(node for node in (title.children if title is not None else ()) if type(node) is Text)]


def _key(node: Text) -> str:
    return squeeze(node.data)


def relabel_furniture(pages: list[TrainingPage]) -> None:
    """Where the site's name or slogan was taken for a title or a text, read the page again without its furniture."""
    furniture = furniture_of(pages, _key) if len(pages) >= FEWEST_ALIKE else set()
    titles = Counter(page.title[0] for page in pages)
    for page in pages:
        article = next(iter(page.samples.get("article", ())), None)
        title = page.title[0] or ""
        bad_title = titles[title] >= FEWEST_ALIKE and any(squeeze(title) in text for text in furniture)
        texts = [_key(node) for node in text_nodes(article.body)] if article else []
        bad_text = 2 * sum(len(text) for text in texts if text in furniture) > sum(map(len, texts))
        if not (bad_title or bad_text):
            continue
        bare = parse_html(page.html.source, page.html.url)
        for node in _texts(bare.root):
            if _key(node) in furniture:
                node.data = ""
        elements = list(bare.root.iter_elements()), list(page.html.root.iter_elements())
        twins: dict[object, Element] = dict(zip(*elements, strict=True)) if len(set(map(len, elements))) == 1 else {}
        again = label_page(replace(page.context, html=bare), "news" if article else "forum")
        if bad_title:
            is_better = again and again.title[0] != title
            page.title = (again.title[0], twins.get(again.title[1])) if again and is_better else (None, None)
        if article and again and (found := again.labelled[0]).body in twins:
            article.body, article.post.text = twins[found.body], found.post.text
            article.boilerplate = [twins[node] for node in found.boilerplate if node in twins]
