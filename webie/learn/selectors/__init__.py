"""Wrapper induction: learns a parse template from pages that nobody has labelled."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from datetime import UTC, datetime

from webie.errors import InputError
from webie.learn.evidence import SampledPage
from webie.learn.selectors.blocks import LearnedBlock, learn_block
from webie.learn.selectors.examples import correct, field_named, missing
from webie.learn.selectors.fields import board_rules, title_rules
from webie.learn.selectors.rules import FieldRule
from webie.learn.selectors.training_pages import LabelledPost, Role, TrainingPage, label_page
from webie.learn.selectors.writing import document, layout_xml
from webie.model import Post, SiteKind
from webie.page import Html, bare_host, declared_url, parse_html
from webie.templates import Template
from webie.templates.matching import match_unbound

__all__ = ["learn_parse_template", "learn_template"]

_MOST_LAYOUTS = 4
_READ_WELL = 0.8  # the share of a page's posts that a layout must give, for the page to need no other
_POST_WEIGHT = 50  # in characters of an article
_ROLES: tuple[Role, ...] = ("article", "topic", "post", "reply", "nested")


@dataclass(slots=True)
class LearnedLayout:
    """One layout, and the pages that it reads."""

    page: dict[str, list[FieldRule]]
    blocks: list[LearnedBlock]
    pages: list[TrainingPage]


def learn_template(
    pages: Iterable[Html | tuple[bytes | str, str | None]],
    *,
    kind: SiteKind | None = None,
    examples: Mapping[str, str] | None = None,
    name: str | None = None,
    module: str | None = None,
) -> Template:
    """A parse template for the site of some pages, each given as (html, url) or already parsed.

    `examples` corrects fields by a value that a page shows, as in {"author": "张三"}. `name` defaults to the
    site's host, and `module` to "NAME_topic NAME_reply".
    """
    if kind not in (None, "news", "forum", "blog"):
        raise InputError(f'kind={kind!r} is not known. Use "news", "forum", "blog" or None.')
    examples = {field_named(field): value for field, value in (examples or {}).items()}
    parsed = [_parsed(page) for page in pages]
    now = datetime.now(UTC)
    labelled = [page for html in parsed if (page := label_page(html, kind, now))]
    if not labelled:
        raise InputError(
            "No post was found to learn from. Give pages that each show a thread or an article, not a list."
        )
    drafts = _drafts(labelled)
    if not drafts:
        raise InputError("The posts that were found have no markup to tell them by. Try other pages of the site.")
    for field, given in examples.items():
        value = " ".join(given.split())
        if not value or not any(correct(field, value, draft.pages, draft.page, draft.blocks) for draft in drafts):
            raise missing(field, given, len(parsed))
    name = name or re.sub(r"\W+", "_", bare_host(parsed[0].url or declared_url(parsed[0])) or "site").strip("_")
    layouts = [
        layout_xml(module or f"{name}_topic {name}_reply", draft.page, draft.blocks, _unlearned(draft, examples))
        for draft in drafts
    ]
    return Template(name, parse_xml=document(layouts))


def learn_parse_template(
    pages: list[SampledPage], *, kind: SiteKind, name: str, examples: Mapping[str, str] | None = None
) -> str:
    """The XML of a sampled site's parse template, for the modules NAME_topic and NAME_reply."""
    try:
        return learn_template([page.html for page in pages], kind=kind, examples=examples, name=name).parse_xml or ""
    except InputError:
        if examples:
            raise
        return document([f'  <template module="{name}_topic {name}_reply"/>'])


def _unlearned(draft: LearnedLayout, examples: Mapping[str, str]) -> str:
    """What the training pages could not show: where other posts name their writer, and what replies look like."""
    roles = {block.role for block in draft.blocks}
    if "article" in roles:
        return " ".join(["author"] * ("author" not in examples) + ["replies"] * ("reply" not in roles))
    repeats = any(len(samples) > 1 for page in draft.pages for samples in page.samples.values())
    is_sure = repeats and ("topic" not in roles or len(draft.pages) > 1)
    return "" if examples else "author" if is_sure else "author replies"


def _parsed(page: Html | tuple[bytes | str, str | None]) -> Html:
    if isinstance(page, Html):
        return page
    if isinstance(page, str | bytes) or len(page) != 2:
        raise InputError("Give each page to learn from as a pair: [(html, url), ...].")
    return parse_html(*page)


def _drafts(pages: list[TrainingPage]) -> list[LearnedLayout]:
    """A layout for the commonest look, then one for each look that those so far cannot read."""
    signatures = Counter(_signature(_main(page)) for page in pages)
    left = sorted(pages, key=lambda page: (len(page.posts) > 1, signatures[_signature(_main(page))], len(page.posts)))
    drafts: list[LearnedLayout] = []
    for _ in range(2 * _MOST_LAYOUTS):
        if not left or len(drafts) == _MOST_LAYOUTS:
            break
        seed = left.pop()
        alike = [page for page in reversed(left) if _signature(_main(page)) == _signature(_main(seed))]
        # The other pages make the rules more general, unless one of them was misread.
        tried = [_draft([seed, *alike]), _draft([seed]) if alike else None]
        shares = [(_shares(draft, [seed, *left]), draft) for draft in tried if draft]
        share, draft = max(shares, key=lambda pair: round(sum(pair[0]), 1), default=([0.0], None))
        if draft and share[0] >= 0.5:
            draft.pages = [seed, *(page for page, read in zip(left, share[1:], strict=True) if read)]
            left = [page for page, read in zip(left, share[1:], strict=True) if read < _READ_WELL]
            drafts.append(draft)
    return drafts


def _main(page: TrainingPage) -> LabelledPost:
    return next(
        page.samples[role][-1] for role in ("article", "post", "reply", "topic", "nested") if role in page.samples
    )


def _signature(sample: LabelledPost) -> tuple[str, str]:
    body = sample.body
    return body.tag, ((body.attr("class") or "").split() or [re.sub(r"\d+", "", body.attr("id") or "")])[0]


def _draft(pages: list[TrainingPage]) -> LearnedLayout | None:
    blocks = [block for role, samples in _pooled(pages).items() if (block := learn_block(role, samples))]
    return LearnedLayout({"title": title_rules(pages), "board": board_rules(pages)}, blocks, pages) if blocks else None


def _pooled(pages: list[TrainingPage]) -> dict[Role, list[LabelledPost]]:
    """The samples of all pages, by role."""
    groups = {role: [page.samples[role] for page in pages if role in page.samples] for role in _ROLES}
    shared = [group for group in groups["post"] if len(group) > 1]
    if groups["topic"] and len(groups["topic"]) >= sum(group[0].post.kind == "topic" for group in shared):
        # The topic has markup of its own, so the like posts of a later page are replies.
        groups |= {"post": [], "reply": groups["reply"] + shared}
    elif not groups["article"]:
        groups |= {"topic": [], "reply": []}
    return {role: _of_one_signature(role, groups[role]) for role in _ROLES if groups[role]}


def _of_one_signature(role: Role, groups: list[list[LabelledPost]]) -> list[LabelledPost]:
    """Like the largest group. A box that stands alone is less surely the post's own, so it serves only if all do."""
    model = max(groups, key=len)
    if role != "article":
        groups = [g for g in groups if _signature(g[-1]) == _signature(model[-1]) and (len(g) > 1 or len(model) == 1)]
    return [sample for group in groups for sample in group]


def _shares(draft: LearnedLayout, pages: list[TrainingPage]) -> list[float]:
    """For each page, how far the layout gives the posts that were found without it."""
    layouts = Template("draft", parse_xml=document([layout_xml("draft_topic", draft.page, draft.blocks)])).layouts
    shares = []
    for page in pages:
        reading = match_unbound(page.html, page.context.now, layouts, None, named=True).result
        shares.append(_agreement(reading.posts, page.posts) if reading else 0.0)
    return shares


def _agreement(read: list[Post], found: list[Post]) -> float:
    ours, theirs = _marks(read), _marks(found)
    return 2 * (ours & theirs).total() / (ours + theirs).total()


def _marks(posts: list[Post]) -> Counter[object]:
    """What posts are compared by, with weights. A long text is compared by lines, as a rule may keep a few more."""
    marks: Counter[object] = Counter()
    for post in posts:
        if post.kind == "article" or len(posts) == 1:
            for line in post.text.split("\n"):
                marks[line] += len(line) + 1
        else:
            marks[post.author, post.text[:20]] += _POST_WEIGHT
    return marks
