"""Training pages: the posts that template-free extraction finds on a page, with the node of each field."""

import re
from dataclasses import dataclass, field, replace
from typing import Literal

from webie.auto.article import Article, find_article
from webie.auto.classify import is_evident_list, obstacle, page_kind
from webie.auto.thread import Found, find_comments, find_thread
from webie.model import ListRow, Post, SiteKind
from webie.page import Element, Html, Node
from webie.page.blocks import Block
from webie.templates.scope import PageContext

Role = Literal["article", "topic", "post", "reply", "nested"]  # a "post" is a topic or a reply, by its place


@dataclass(slots=True, eq=False)
class LabelledPost:
    """One post, with the element that each field was read from."""

    post: Post
    context: PageContext
    root: Node  # what its fields are relative to
    body: Element
    nodes: dict[str, Element] = field(default_factory=dict)
    attributes: dict[str, tuple[Element, str]] = field(default_factory=dict)
    beside: list[Node] = field(default_factory=list)  # children of `body` that are the post's heading or foot
    boilerplate: list[Node] = field(default_factory=list)
    quotes: list[Node] = field(default_factory=list)


@dataclass(slots=True, eq=False)
class TrainingPage:
    """A page's posts by role, its title and board with their elements, and the list row that led to it."""

    html: Html
    context: PageContext
    samples: dict[Role, list[LabelledPost]]
    title: tuple[str | None, Element | None]
    board: tuple[str | None, Element | None]
    row: ListRow | None = None

    @property
    def labelled(self) -> list[LabelledPost]:
        return [sample for samples in self.samples.values() for sample in samples]

    @property
    def posts(self) -> list[Post]:
        return [sample.post for sample in self.labelled]


def label_page(
    context: PageContext, kind: SiteKind | None, row: ListRow | None = None, *, is_vetted: bool = False
) -> TrainingPage | None:
    """None for a page with no posts."""
    html = context.html
    if not is_vetted and obstacle(html) not in (None, "shell"):
        return None
    expected = page_kind(html) if kind is None else "thread" if kind == "forum" else "article"
    if expected not in ("thread", "article") or (kind and not is_vetted and is_evident_list(html)):
        return None
    labelled = _from_thread(html, context) if expected == "thread" else _from_article(html, context)
    return replace(labelled, row=row) if labelled and labelled.samples else None


def _from_thread(html: Html, context: PageContext) -> TrainingPage | None:
    thread = find_thread(html, now=context.now, zone=context.zone, day_first=context.site_day_first)
    if not thread.found:
        return None
    roles: tuple[Role, ...] = ("topic", "reply", "nested") if thread.topic_apart else ("post", "nested")
    title = thread.survey.title, _element(thread.survey.heading)
    return TrainingPage(
        html, context, _samples(thread.found, roles, context), title, (thread.posts[0].board, thread.board)
    )


def _from_article(html: Html, context: PageContext) -> TrainingPage | None:
    article = find_article(html, now=context.now, zone=context.zone, day_first=context.site_day_first)
    if article is None:
        return None
    comments = find_comments(
        html, now=context.now, zone=context.zone, day_first=context.site_day_first, after=article.body
    )
    samples: dict[Role, list[LabelledPost]] = {"article": [_article_sample(article, context)]}
    samples |= _samples(comments, ("reply", "nested"), context)
    if any(sample.body.closest("pre, code") for sample in samples.get("reply", ())):  # comments in a program
        samples = {"article": samples["article"]}
    return TrainingPage(
        html, context, samples, (article.post.title, article.title), (article.post.board, article.board)
    )


def _article_sample(article: Article, context: PageContext) -> LabelledPost:
    named = {"author": article.author, "published": article.published, "source": article.source}
    places = {name: element for name, element in named.items() if element is not None}
    sample = LabelledPost(
        article.post, context, context.html.root, article.body, places, boilerplate=list(article.dropped)
    )
    for above in article.body.ancestors if article.post.post_id else ():
        if isinstance(above, Element) and re.fullmatch(
            rf"\D*{re.escape(article.post.post_id or '')}", above.attr("id") or ""
        ):
            sample.attributes["post_id"] = above, "id"
    return sample


def _samples(posts: list[Found], roles: tuple[Role, ...], context: PageContext) -> dict[Role, list[LabelledPost]]:
    samples: dict[Role, list[LabelledPost]] = {}
    for found in posts:
        if sample := _sample(found, context):
            samples.setdefault(roles[found.layout], []).append(sample)
    return samples


def _sample(found: Found, context: PageContext) -> LabelledPost | None:
    record, stamp = found.record, found.record.date
    body = _element(record.body.block)
    if body is None or not isinstance(record.box.node, Element):
        return None
    sample = LabelledPost(found.post, context, record.box.node, body)
    sample.beside = [part.node for part in record.body.beside]
    sample.boilerplate = [part.node for part in record.body.boilerplate]
    sample.quotes = [part.node for part in record.body.quotes]
    shown = next(part for part in stamp.block.ancestors() if part.holds(stamp.last)) if stamp else None
    floor = found.floor.block if found.floor else None
    for name, part in (("author", record.author), ("published", shown), ("floor", floor)):
        if (element := _element(part)) is not None:
            sample.nodes[name] = element
    if stamp and stamp.attribute and (element := _element(stamp.attribute[0])) is not None:
        sample.attributes["published"] = element, stamp.attribute[1]
    for name, mark in (("post_id", found.post_id), ("parent_id", found.answers)):
        if mark and mark.attribute and (element := _element(mark.block)) is not None:
            sample.attributes[name] = element, mark.attribute
    return sample


def _element(part: Block | None) -> Element | None:
    """The element that a part is, or that holds its text."""
    node = None if part is None else part.node.parent if part.tag in ("", "rows") else part.node
    return node if isinstance(node, Element) else None
