"""Furniture: the text that many of a site's pages share, which is no post's title or text."""

from collections import Counter
from collections.abc import Callable
from dataclasses import replace

from webie.learn.evidence import SampledPage, text_nodes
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
        twins = dict(zip(bare.root.iter_elements(), page.html.root.iter_elements(), strict=False))
        again = label_page(SampledPage(bare), "news" if article else "forum", page.context.now)
        if bad_title:
            found, element = again.title if again else (None, None)
            page.title = (
                (found, twins.get(element) if isinstance(element, Element) else None)
                if found != title
                else (None, None)
            )
        if article and again and (body := twins.get(again.labelled[0].body)) is not None:
            dropped = [twins[node] for node in again.labelled[0].boilerplate if isinstance(node, Element)]
            page.samples["article"] = [replace(article, body=body, boilerplate=list(dropped))]
            article.post.text = again.posts[0].text
