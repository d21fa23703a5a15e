"""Validates a parse template's result: empty or constant fields mean that it no longer fits."""

from webie.model import Post
from webie.templates.parse_template import CompiledTemplate, RecordSpec

MUST_VARY = ("author", "published", "text", "post_id")
SEARCHES_THE_PAGE = 'It starts with "/", which searches the whole page. For this post alone, start with ".//"'
_TOO_MANY_EMPTY = 3  # a reply or two with only a smiley is ordinary


def block_fault(block: RecordSpec, posts: list[Post], parts: CompiledTemplate) -> str | None:
    if not posts:
        return None
    for name in MUST_VARY if len(posts) > 1 else ():
        fields = block.fields.get(name)
        if fields and fields[0].selector.is_absolute and len({getattr(post, name) for post in posts}) == 1:
            return f"{fields[0].place}: <{name}> gave the same value for all {len(posts)} posts. {SEARCHES_THE_PAGE}"
    # Many articles have no byline, but a forum post or a comment always has an author.
    for name in ("published",) if posts[0].kind == "article" else ("author", "published"):
        fields = block.fields.get(name) or (parts.fields.get(name) if posts[0].kind != "reply" else None)
        if fields and not getattr(posts[0], name) and not any(getattr(post, name) for post in posts):
            where = "the post" if len(posts) == 1 else f"any of the {len(posts)} posts"
            return f"{fields[0].place}: <{name}> found nothing in {where}"
    if len(posts) >= _TOO_MANY_EMPTY and not any(post.text or post.images for post in posts):
        return f"{block.place}: none of the {len(posts)} posts has any text"
    return None


def empty_fault(parts: CompiledTemplate, found: bool) -> str:
    block = parts.posts[0]
    if block.select and not found:
        return f'{block.place}: <posts> found nothing with "{block.select.written}"'
    return f"{(block.fields.get('text') or parts.fields['text'])[0].place}: <text> found nothing"
