"""Turns the boxes that were found into posts, and keeps where each field was read."""

from dataclasses import dataclass

from webie.auto.thread.bodies import clean, is_filler
from webie.auto.thread.groups import Record, Survey
from webie.auto.thread.marks import Mark, floor_of, post_ids, quoted_post
from webie.auto.thread.outline import is_smiley
from webie.auto.thread_words import LABELS, PHRASES
from webie.model import Post
from webie.page import content_of, text_of
from webie.page.blocks import Block, PageBlocks, line_text


@dataclass(slots=True, eq=False)
class Found:
    """A post with the parts of the page that gave it."""

    post: Post
    record: Record
    layout: int  # equal for posts that share their markup
    post_id: Mark | None
    floor: Mark | None
    answers: Mark | None


def make_posts(survey: Survey, layouts: list[list[Record]], base_url: str) -> list[Found]:
    """Replies in page order, each once, with their parents."""
    boxes = {record.box for records in layouts for record in records}
    found = []
    for layout, records in enumerate(layouts):
        ids = post_ids(survey.page, records)
        for record in records:
            if record.author and LABELS["advert"].fullmatch(record.author.text):
                continue
            clean(survey.page, record.body, boxes, survey.title)
            mark, floor = ids.get(record), floor_of(survey.page, record)
            post = _post(survey, record, base_url)
            post.post_id = mark.value if mark else None
            post.floor = int(floor.value) if floor else None
            answers = quoted_post(survey.page, record) if mark else None
            post.parent_id = answers.value if answers else None
            found.append(Found(post, record, layout, mark, floor, answers))
    found.sort(key=lambda each: each.record.body.block.start)
    return _once(found)


def _post(survey: Survey, record: Record, base_url: str) -> Post:
    body = record.body
    post = Post(kind="reply", title=survey.title)
    left_out = [*body.beside, *body.quotes, *body.boilerplate]
    if body.block.tag == "rows" and body.block.parent:
        node = body.block.parent.node
        drop = set(node.children) - {child.node for child in body.block.children}
    else:
        node, drop = body.block.node, set()
    drop.update(block.node for block in left_out)
    drop.update(block.node for block in survey.page.within(body.block) if block.tag == "img" and is_smiley(block))
    post.text, post.images, post.links = content_of(node, base_url, drop)
    if not body.block.breaks_line or body.beside:
        post.text = post.text.lstrip(":： ")
    post.quoted = "\n".join(filter(None, (_quoted_text(survey.page, quote) for quote in body.quotes))) or None
    if record.author:
        post.author = survey.names.name(record.author) or record.author.text
    if record.stamp:
        moment = record.stamp.moment
        post.published, post.precision, post.relative = moment.time, moment.precision, moment.relative
    return post


def _quoted_text(page: PageBlocks, quote: Block) -> str:
    """Without the line that names who is quoted."""
    blocks = page.within(quote)
    heads = {block.node for block in blocks if block.tag == "cite"}
    first = next((block for block in blocks if block.text), None)
    if first and not heads:
        text = line_text([leaf for leaf in first.line if not any(map(is_filler, leaf.ancestors(2)))])
        if len(text) < 120 and PHRASES["quote_head"].search(text):
            heads = {leaf.node for leaf in first.line}
    return text_of(quote.node, heads | {block.node for block in blocks if is_filler(block)})


def link_parents(found: list[Found]) -> None:
    open_posts: list[Found] = []
    for each in found:
        while open_posts and not open_posts[-1].record.box.holds(each.record.box):
            open_posts.pop()
        if open_posts and not each.answers:
            each.post.parent_id = open_posts[-1].post.post_id
        if each.post.kind == "reply":
            open_posts.append(each)


def _once(found: list[Found]) -> list[Found]:
    """A popular reply may be shown above the others as well as in its place, which is the one kept."""
    kept: dict[object, Found] = {}
    for each in found:
        post = each.post
        key: object = (post.author, post.published, post.text, tuple(post.images))
        if (twin := kept.get(key)) and _is_shown_twice(twin, each):
            del kept[key]
        elif twin:
            key = each
        kept[key] = each
    return list(kept.values())


def _is_shown_twice(first: Found, second: Found) -> bool:
    if first.post.post_id and second.post.post_id:
        return first.post.post_id == second.post.post_id
    return first.record.box.parent is not second.record.box.parent
