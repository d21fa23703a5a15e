"""Fills in one post's fields from a template's selectors."""

from typing import Any

from webie.model import Post
from webie.page import Element, Html, Node, Resolver, content_of, image_url
from webie.templates.fields import Field, Fields, as_node
from webie.templates.scope import PageContext, Scope

COUNTS = frozenset(("floor", "reply_count", "view_count", "like_count"))
_LINES = frozenset(("author", "post_id", "parent_id", "source"))
_OVERRIDES = frozenset(("title", "board", "thread"))  # a post's own outranks the page's
_SELDOM = COUNTS - {"floor"} | {"parent_id", "source", "quoted", "images"}


def present_fields(fields: Fields, html: Html) -> Fields:
    """Without those of the rarer fields that are nowhere on the page."""
    present = dict(fields)
    for name in _SELDOM.intersection(fields):
        if not any(not (css := way.selector.needs) or html.root.select_one(css) is not None for way in fields[name]):
            del present[name]
    return present


def fill(post: Post, scope: Scope, fields: Fields, extra: Fields, context: PageContext) -> bool:
    """Set the fields that the post still lacks. True if the node of its text is there."""
    for name, alternatives in fields.items():
        if name in _LINES:
            if getattr(post, name) is None:
                setattr(post, name, scope.line(alternatives))
        elif name in COUNTS:
            if getattr(post, name) is None:
                setattr(post, name, scope.count(alternatives))
        elif name == "published":
            if post.published is None and (moment := scope.moment(alternatives, context)):
                post.published, post.precision, post.relative = moment.time, moment.precision, moment.relative
        elif name in _OVERRIDES and (value := scope.line(alternatives)):
            setattr(post, name, value)
    for name, alternatives in extra.items():
        if name not in post.extra and (value := scope.text(alternatives)):
            post.extra[name] = value
    has_body = False
    if "text" in fields and not post.text:
        quotes = _take_quotes(post, scope, fields["quoted"]) if "quoted" in fields else []
        for body in fields["text"]:
            if hits := scope.hits(body.selector):
                has_body = True
                _take_text(post, scope, body, hits, quotes, context.html.base_url)
                if post.text or post.images:
                    break
    for pictures in fields.get("images", ()):
        if hits := scope.hits(pictures.selector):
            resolve = Resolver(context.html.base_url)
            urls = (image_url(hit, resolve) if type(hit) is Element else _url(pictures, hit, resolve) for hit in hits)
            post.images = list(dict.fromkeys([*post.images, *filter(None, urls)]))
    return has_body


def _url(field: Field, hit: Any, resolve: Resolver) -> str:
    return resolve(value) if (value := field.value(hit)) else ""


def _take_quotes(post: Post, scope: Scope, fields: tuple[Field, ...]) -> list[Node]:
    for quote in fields:
        if hits := scope.hits(quote.selector):
            post.quoted = "\n".join(filter(None, map(quote.value, _outermost(hits, set())))) or None
            return [hit for hit in hits if type(hit) is Element]
    return []


def _take_text(post: Post, scope: Scope, body: Field, hits: list[Any], quotes: list[Node], base_url: str) -> None:
    drop = {*quotes, *scope.nested}
    # An XPath in `drop` may be written from the post or from its text. CSS finds the same from either.
    if body.drop and (len(hits) > 1 or not body.drop.is_css):
        drop.update(body.drop.find(scope.node))
    texts = []
    for hit in _outermost(hits, drop):
        if type(hit) is not Element and not body.holds_html:
            texts.append(body.value(hit))
            continue
        node = hit if type(hit) is Element else as_node(hit)
        if body.drop:
            drop.update(body.drop.find(node))
        text, images, links = content_of(node, base_url, drop)
        texts.append(body.pattern.pick(text).strip() if body.pattern else text)
        post.images += images
        post.links += links
    post.text = texts[0] if len(texts) == 1 else "\n".join(filter(None, texts))


def _outermost(hits: list[Any], drop: set[Node]) -> list[Any]:
    """Of several hits, those that are not inside another, nor dropped."""
    if len(hits) < 2:
        return hits
    covering = drop | {hit for hit in hits if type(hit) is Element}
    return [hit for hit in hits if type(hit) is not Element or (hit not in drop and covering.isdisjoint(hit.ancestors))]
