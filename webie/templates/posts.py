"""A layout applied to a page: which of its nodes are posts, and of what kind."""

from dataclasses import dataclass, field, replace

from webie.model import Post, PostKind, Route, SiteKind
from webie.templates.fields import Fields
from webie.templates.parse_template import CompiledTemplate, ParseTemplate, RecordSpec
from webie.templates.post_fields import fill, present_fields
from webie.templates.scope import PageContext, Scope, link_nested, page_scope
from webie.templates.validation import block_fault, empty_fault

_MANY_POSTS = 3  # from which one look at the page costs less than one at each post


@dataclass(frozen=True, slots=True)
class PagePosition:
    """Where a page stands in its thread, as far as its URL tells."""

    route: Route | None = None
    first: bool | None = None  # whether it is the first page of its thread; None if the URL does not tell
    kind: SiteKind | None = None

    @property
    def replies_only(self) -> bool:
        return bool(self.route and self.route.module and self.route.module.endswith("_reply"))


@dataclass(slots=True)
class ParseResult:
    """The posts that one parse template gave for one page."""

    layout: ParseTemplate
    title: str | None = None
    posts: list[Post] = field(default_factory=list)
    fault: str | None = None  # why the posts cannot be trusted
    found: bool = False  # the layout's nodes are on the page
    valid_replies: list[Post] = field(default_factory=list)  # those that are good whatever failed in the article


def read_layout(layout: ParseTemplate, context: PageContext, position: PagePosition) -> ParseResult:
    parts = layout.parts
    page = page_scope(parts, context.html)
    if page is None:
        return ParseResult(layout, fault=f"{layout.tag.place}: the page does not meet the template's when=")
    if parts.day_first is not None or parts.zone:
        context = replace(context, site_day_first=parts.day_first, site_zone=parts.zone)
    title, board = page.line(parts.fields.get("title", ())), page.line(parts.fields.get("board", ()))
    thread = (position.route and position.route.thread) or page.line(parts.fields.get("thread", ()))
    result = ParseResult(layout, title)
    selected = _select(parts, page)
    made: dict[Scope, Post] = {}
    for block, scopes in selected:
        posts, fields = [], present_fields(block.fields, context.html) if len(scopes) >= _MANY_POSTS else block.fields
        for scope in scopes:
            if kind := _kind(block, scope, selected, position):
                post = Post(kind=kind, url=context.html.url, title=title, board=board, thread=thread)
                if _is_post(post, fields, block.extra, scope, page, parts, context):
                    made[scope] = post
                    posts.append(post)
        result.found |= bool(scopes and block.select)
        fault = block_fault(block, posts, parts)
        result.fault = result.fault or fault
        if block.kind == "reply" and not fault:
            result.valid_replies += posts
    result.posts = _deduplicated(made)
    if not title:
        result.title = next((post.title for post in result.posts if post.title), None)
        for post in result.posts:
            post.title = post.title or result.title
    result.fault = result.fault or _page_fault(result, page, selected, position)
    return result


Selected = list[tuple[RecordSpec, list[Scope]]]


def _select(parts: CompiledTemplate, page: Scope) -> Selected:
    """Each block's scopes. A node that two blocks select belongs to the first."""
    selected = []
    taken: dict[object, Scope] = {}
    for block in parts.posts:
        scopes = page.select(block)
        if block.select and not block.select.is_json:
            scopes = [scope for scope in scopes if taken.setdefault(scope.node, scope) is scope]
        selected.append((block, scopes))
    link_nested(list(taken.values()))
    return selected


def _kind(block: RecordSpec, scope: Scope, selected: Selected, position: PagePosition) -> PostKind | None:
    """None for a topic or article that a later page only shows again."""
    first_block, first_scopes = selected[0]
    if block.kind == "reply" or not (block.kind or (block is first_block and scope is first_scopes[0])):
        return "reply"
    is_article = block.kind == "article" if block.kind else position.kind in ("news", "blog")
    is_article |= not block.kind and not position.kind and block.select is None
    alone = len(first_scopes) == 1
    # In a block of its own the opener is never a reply. In a shared block it is merely the first post.
    apart = bool(block.kind) or block.select is None or (alone and len(selected) > 1 and not block.topic_if)
    if position.replies_only:
        opens = False
    elif is_article and (apart or alone):
        opens = True  # on a later page, the article goes on
    elif position.first is None:
        opens = block.topic_if is None or bool(scope.hits(block.topic_if))
    else:
        opens = position.first
    if opens:
        return "article" if is_article else "topic"
    return None if apart else "reply"


def _is_post(
    post: Post, fields: Fields, extra: Fields, scope: Scope, page: Scope, parts: CompiledTemplate, context: PageContext
) -> bool:
    """Fill a post in. One with no text counts if it has a picture, or is signed and dated, as a lone smiley is."""
    has_body = False
    if post.kind != "reply" and parts.page_first:
        has_body = fill(post, page, parts.first_post_fields, parts.extra, context)
    has_body |= fill(post, scope, fields, extra, context)
    if post.kind != "reply" and not parts.page_first:
        has_body |= fill(post, page, parts.first_post_fields, parts.extra, context)
    if post.kind == "topic" and (post.floor or 0) > 1:  # the topic itself is hidden or deleted
        post.kind = "reply"
    if post.text or post.images:
        return True
    if post.kind == "article":  # a notice may be no more than its headline
        return has_body and bool(post.title and post.published)
    return has_body and bool(post.quoted or (post.author and post.published))


def _deduplicated(made: dict[Scope, Post]) -> list[Post]:
    """The posts with their parents set, and without the second showing of a pinned or popular reply."""
    posts: dict[object, Post] = {}
    for scope, post in made.items():
        if scope.parent and (parent := made.get(scope.parent)) and parent.kind == "reply":
            post.parent_id = post.parent_id or parent.post_id
        posts.setdefault((post.post_id, post.author, post.text) if post.post_id else scope, post)
    return list(posts.values())


def _page_fault(result: ParseResult, page: Scope, selected: Selected, position: PagePosition) -> str | None:
    parts = result.layout.parts
    if not parts.posts:
        return None
    if not result.posts:
        past_the_end = page.data is not None and not parts.json and not result.found
        shows_only_opener = position.replies_only and result.title and len(selected) > 1 and selected[0][1]
        if past_the_end or (shows_only_opener and not any(scopes for _, scopes in selected[1:])):
            return None
        return empty_fault(parts, result.found)
    if "title" in parts.fields and not result.title:
        return f"{parts.fields['title'][0].place}: <title> found nothing"
    opener = parts.posts[0]
    owes_opener = position.first and not position.replies_only and (opener.kind != "reply" and len(selected) > 1)
    if owes_opener and all(post.kind == "reply" for post in result.posts):
        return f"{opener.place}: found replies, but not the post that they answer"
    return None
