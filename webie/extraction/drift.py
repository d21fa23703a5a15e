"""Drift detection: finds a partial redesign, after which a template still gives posts but misses replies or authors."""

import re

from webie.errors import TemplateError
from webie.learn.evidence import text_nodes
from webie.model import Post
from webie.page import Element
from webie.templates.parse_template import RecordSpec
from webie.templates.posts import PagePosition, ParseResult
from webie.templates.scope import PageContext
from webie.templates.selectors import compile_selector
from webie.templates.validation import empty_fault
from webie.text.normalize import is_sentence, size_of, squash
from webie.text.times import looks_like_time

_PARAGRAPH = 200  # by size_of
_MONOLOGUE = 3  # posts under one name
_LONGEST_TIME, _OPENING = 48, 40  # characters
# Each way to leave nodes out, and what lets them in again.
_CSS_EXCLUSIONS = {r":not\(": ":is(*, "}
_XPATH_EXCLUSIONS = {r"\bnot\(": "boolean(1 or ", "!=": " or ", r"\[1\]": ""}

# The readers are imported where they are used, since most pages need no second reading.


def detect_drift(reading: ParseResult, context: PageContext, position: PagePosition) -> str | None:
    """A fault, if reading with no template finds text, replies or authors where the layout finds none."""
    is_thread = all(post.kind != "article" for post in reading.posts) and position.kind == "forum"
    return (
        _missed_text(reading, context)
        or _missed_replies(reading, context, is_thread)
        or _missed_nested(reading, context)
        or _one_name_for_all(reading, context, is_thread)
    )


def _missed_text(reading: ParseResult, context: PageContext) -> str | None:
    """An article may have no text, but then its page has none elsewhere either."""
    if not any(post.kind == "article" and not (post.text or post.images) for post in reading.posts):
        return None
    from webie.auto.article import read_article
    from webie.auto.classify import obstacle

    found = read_article(context.html, now=context.now, zone=context.zone)
    prose = sum(size_of(line) for line in found.text.split("\n") if is_sentence(line)) if found else 0
    return empty_fault(reading.layout.parts, found=True) if prose > _PARAGRAPH or obstacle(context.html) else None


def _missed_replies(reading: ParseResult, context: PageContext, is_thread: bool) -> str | None:
    if "replies" in reading.layout.tag.get("fill") or (block := _idle_block(reading, context, is_thread)) is None:
        return None
    own = "\n".join(post.text for post in reading.posts)
    found = _posts(context, is_thread)
    replies = found[1:] if is_thread else found
    missed = sum(bool(post.author and post.published) and post.text not in own for post in replies)
    if not missed or missed <= _left_out(block, reading, context):
        return None
    return f"{block.place}: <posts> missed {missed} of the page's replies"


def _missed_nested(reading: ParseResult, context: PageContext) -> str | None:
    """Answers in markup of their own, inside the comments of an article. Their times give them away cheaply."""
    replies = [post for post in reading.posts if post.kind == "reply"]
    block = next((block for block in reading.layout.parts.posts if block.kind == "reply"), None)
    if not (replies and reading.posts[0].kind == "article" and block and block.select and not block.select.is_json):
        return None
    boxes = (box for box in block.select.find(context.html.root) if isinstance(box, Element))
    texts = [node.data.strip() for node in dict.fromkeys(node for box in boxes for node in text_nodes(box))]
    if sum(len(text) < _LONGEST_TIME and looks_like_time(text) for text in texts) <= len(replies):
        return None
    found, inside = _posts(context, is_thread=False), squash("".join(texts))
    own = {squash(post.text)[:_OPENING] for post in replies}
    openings = (squash(post.text)[:_OPENING] for post in found if post.author and post.published)
    missed = min(sum(text in inside and text not in own for text in openings), len(found) - len(replies))
    if missed <= 0:
        return None
    reading.valid_replies = []
    return f"{block.place}: <posts> missed {missed} of the page's replies"


def _idle_block(reading: ParseResult, context: PageContext, is_thread: bool) -> RecordSpec | None:
    """The block that should have given replies, if the page had any."""
    blocks = [block for block in reading.layout.parts.posts if block.select and not block.select.is_json]
    if apart := next((block for block in blocks if block.kind == "reply"), None):
        return None if any(post.kind == "reply" for post in reading.posts) else apart
    if not is_thread or len(reading.posts) != 1:
        return None
    # Many threads have one post, so look first for a second text.
    shared = (block for block in blocks if not block.kind and "text" in block.fields)
    return next((block for block in shared if len(block.fields["text"][0].selector.find(context.html.root)) > 1), None)


def _left_out(block: RecordSpec, reading: ParseResult, context: PageContext) -> int:
    """How many nodes the block's selector excludes on purpose, such as advertisements."""
    assert block.select
    written = block.select.written
    for exclusion, opposite in (_CSS_EXCLUSIONS if block.select.is_css else _XPATH_EXCLUSIONS).items():
        written = re.sub(exclusion, opposite, written)
    try:
        wider = compile_selector(written, reading.layout.tag).find(context.html.root)
    except TemplateError:
        return 0
    return len(wider) - len(block.select.find(context.html.root))


def _one_name_for_all(reading: ParseResult, context: PageContext, is_thread: bool) -> str | None:
    signed = reading.posts if is_thread else [post for post in reading.posts if post.kind == "reply"]
    name = signed[0].author if signed else None
    if not name or any(post.author != name for post in signed):
        return None
    from webie.auto.words import is_control

    is_label = is_control(name)
    if len(signed) < _MONOLOGUE and not is_label:
        return None
    names = {post.author for post in _posts(context, is_thread) if post.author}
    if len(names) < (1 if is_label else 2) or any(name in other or other in name for other in names):
        return None
    reading.valid_replies = []
    return f'{reading.layout.tag.place}: <author> gave "{name}" for every post, but the page names others'


def _posts(context: PageContext, is_thread: bool) -> list[Post]:
    """A thread's posts or an article's comments, read with no template."""
    from webie.auto.thread import may_show_comments, read_comments, read_thread

    if is_thread:
        return read_thread(context.html, now=context.now, zone=context.zone).posts
    return read_comments(context.html, now=context.now, zone=context.zone) if may_show_comments(context.html) else []
