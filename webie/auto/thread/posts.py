"""From records to posts, keeping where each field was read."""

from dataclasses import dataclass

from webie.auto.fields.date import stamp
from webie.auto.fields.post_id import Number, floor_of, post_ids, quoted_post
from webie.auto.records.measures import is_smiley
from webie.auto.thread.boilerplate import mark_boilerplate, quoted_text
from webie.auto.thread.groups import Record
from webie.auto.thread.survey import Survey
from webie.auto.words import is_phrase
from webie.model import Post
from webie.page import content_of


@dataclass(slots=True, eq=False)
class Found:
    """A post with the blocks of the page that gave it."""

    post: Post
    record: Record
    layout: int  # equal for posts that share their markup
    post_id: Number | None
    floor: Number | None
    answers: Number | None


def make_posts(survey: Survey, layouts: list[list[Record]], base_url: str) -> list[Found]:
    """Replies in page order, each once."""
    page, boxes = survey.page, {record.box for records in layouts for record in records}
    found = []
    for layout, records in enumerate(layouts):
        ids = post_ids(page, {record.box: record.body.block for record in records})
        for record in records:
            if record.author and is_phrase("advert", record.author.text):
                continue
            body = record.body
            mark_boilerplate(page, body, boxes, survey.title)
            post, number, floor = (
                _post(survey, record, base_url),
                ids.get(record.box),
                floor_of(page, record.box, body.block),
            )
            answers = quoted_post(page, body.quotes[0]) if number and body.quotes else None
            post.post_id, post.parent_id = number.value if number else None, answers.value if answers else None
            post.floor = int(floor.value) if floor else None
            found.append(Found(post, record, layout, number, floor, answers))
    return _once(sorted(found, key=lambda each: each.record.body.block.start))


def _post(survey: Survey, record: Record, base_url: str) -> Post:
    body, block = record.body, record.body.block
    post = Post(kind="reply", title=survey.title)
    drop = set(block.element.children) - {child.node for child in block.children} if block.tag == "rows" else set()
    drop.update(each.node for each in (*body.beside, *body.quotes, *body.boilerplate))
    drop.update(each.node for each in survey.page.within(block) if each.tag == "img" and is_smiley(each))
    post.text, post.images, post.links = content_of(block.element, base_url, drop)
    if not block.breaks_line or body.beside:
        post.text = post.text.lstrip(":： ")
    post.quoted = "\n".join(filter(None, (quoted_text(survey.page, quote) for quote in body.quotes))) or None
    if record.author:
        post.author = survey.names.name(record.author) or record.author.text
    stamp(post, record.date.moment if record.date else None)
    return post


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
