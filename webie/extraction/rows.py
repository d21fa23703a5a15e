"""Checks a page's posts against the list row that led to it, and corrects them where the page agrees with the row."""

from datetime import datetime

from webie.learn.evidence import (
    SampledPage,
    begins_with_headline,
    has_other_date,
    has_other_title,
    resembles,
    shown_headline,
)
from webie.model import ListRow, Page, Post
from webie.page import Html

_LONGEST_NOTICE = 150


def contradicted_fields(html: Html, posts: list[Post], row: ListRow) -> dict[str, bool]:
    """For each field of a page's first post that its row gives too, whether the row says otherwise."""
    first, verdicts = posts[0], {}
    if row.headline:
        verdicts["title"] = has_other_title(html, first.title, row.headline)
    if row.published and first.kind == "article":
        verdicts["published"] = has_other_date(html, first, row)
    if row.author and first.kind == "topic":
        # A row may name the last to reply, who is among the posts or on a later page.
        verdicts["author"] = row.author in html.source and not any(resembles(post.author, row.author) for post in posts)
    return verdicts


def correct_title(page: Page, html: Html, row: ListRow) -> None:
    if not row.headline or begins_with_headline(page.title, row.headline):
        return
    if shown := shown_headline(html, row.headline, page.title):
        page.title = shown[0]
        for post in page.posts:
            post.title = page.title


def correct_date(first: Post, html: Html, row: ListRow, now: datetime) -> None:
    if has_other_date(html, first, row):
        from webie.learn.selectors.corrections import corrected_pages

        for labelled in corrected_pages([SampledPage(html, row)], "news", now):
            first.published, first.precision = labelled.posts[0].published, labelled.posts[0].precision


def refuse_notice(page: Page, row: ListRow | None) -> bool:
    """Empty a page on which the site says, in an article's own frame, that the article is gone or closed."""
    first, headline = page.posts[0], row.headline if row else None
    if len(page.posts) > 1 or len(first.text) > _LONGEST_NOTICE or (headline and resembles(first.title, headline)):
        return False
    from webie.auto.classify.block_pages import announced_obstacle

    met = announced_obstacle(first.text)
    # With no row to contradict it, the page may be a short notice about maintenance, or a member's complaint.
    if met and (headline or (met == "missing" and first.kind == "article")):
        page.kind, page.posts, page.obstacle, page.drift = "other", [], met, None
    return not page.posts
