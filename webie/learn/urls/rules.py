"""From a survey to URL rules: which slots name a page, and which only vary."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from typing import Literal
from urllib.parse import urljoin

from webie.auto.article import read_article
from webie.learn.urls.clusters import UrlCluster
from webie.learn.urls.pagination import PaginationRule, id_slot
from webie.learn.urls.patterns import NUMBER, USUAL, Placeholder, UrlPattern, escape
from webie.learn.urls.survey import Survey
from webie.model import SiteKind

MOST_NAMED = 60  # addresses that one rule may spell out
_PAGE_ONE = re.compile(r"(.+)((?:%3F|[-_,])p(?:age)?[-_=]?)1")


@dataclass
class DraftRule:
    """A URL rule before it is written as XML."""

    role: Literal["content", "list"]
    pattern: UrlPattern
    names: dict[int, str]  # the slots that make up the identity, and the page's
    example: str
    series: str | None = None
    first_page: int | None = None
    whole_path: bool = False  # the thread's name starts with the path, as its id alone is not unique on the site
    replies_only: bool = False
    kind: SiteKind | None = None  # of a section that differs from its site
    page_key: bool = False  # a query may add page=N
    forbidden: tuple[str, ...] = ()  # query keys that make another view of the page


def rules_of(survey: Survey) -> list[DraftRule]:
    rules = [rule for cluster in survey.content for rule in _content_rules(cluster, survey)]
    taken: set[str] = set()
    for cluster in survey.lists:
        rules += _list_rules(cluster, survey, _series_name(cluster, taken))
    return rules


def _content_rules(cluster: UrlCluster, survey: Survey) -> Iterator[DraftRule]:
    pagers, kind = survey.pagers(cluster), survey.other_kind(cluster)
    is_forum = (kind or survey.kind) == "forum"
    paging = {pager.page for pager in pagers if pager.pattern == cluster.pattern}
    names = {slot: name for slot, name in _post_names(cluster, is_forum).items() if slot not in paging}
    names = {slot: name for slot, name in names.items() if all(slot in pager.kept.values() for pager in pagers)}
    whole_path = len(survey.content) > 1 and not (survey.is_forum and cluster is survey.content[0])
    rule = DraftRule("content", cluster.pattern, names, _example(cluster), whole_path=whole_path, kind=kind)
    if not names or (whole_path and "?" in cluster.pattern.fixed_text):
        rule.series = f"posts{survey.content.index(cluster) + 1}"
    opening = [pager for pager in pagers if pager.pattern == cluster.pattern or survey.opens_at_first_page(pager)]
    rule.first_page = opening[0].first if opening else None
    for pager in pagers:
        later = _paginated(rule, pager)
        later.replies_only = not is_forum and pager.pattern != cluster.pattern and _repeats_article(pager, survey)
        yield later
    if not pagers:
        yield from _numbered_first_pages(rule, cluster)
    if not paging:
        yield rule if pagers else _with_usual_pager(rule, survey)


def _numbered_first_pages(rule: DraftRule, cluster: UrlCluster) -> Iterator[DraftRule]:
    """Links that call a post's only page "page 1" show the form of its later pages, and are no other posts."""
    *head, ending = rule.pattern.parts
    if not isinstance(ending, str):
        return
    names = {address.path.removesuffix(ending) for address in cluster.addresses}
    found = ((_PAGE_ONE.fullmatch(address.path.removesuffix(ending)), address) for address in cluster.sample.linked)
    joints = [(match[2], address) for match, address in found if match and match[1] in names]
    if len(joints) >= USUAL:
        joint, address = joints[0]
        paged = UrlPattern.of([*head, joint, NUMBER, ending])
        example = urljoin(rule.example, address.path)
        yield replace(
            rule, pattern=paged, names=rule.names | {len(paged.slots) - 1: "page"}, first_page=1, example=example
        )


def _post_names(cluster: UrlCluster, forum: bool) -> dict[int, str]:
    """A thread is its id. An article's numbers may be a date and a count within the day, so all of its path counts."""
    key = id_slot(cluster, last=not forum)
    if key is None:
        return {}
    in_path = _slots_in_path(cluster.pattern)
    slots = [index for index, slot in enumerate(cluster.pattern.slots) if not slot.optional and index != key]
    if forum:
        boards = [index for index in slots if index < min(key, in_path) and _repeats(cluster, index)]
        return {key: "thread"} | {index: f"board{index or ''}" for index in boards}
    if key < in_path:
        return {key: "thread"} | {index: "thread" for index in slots if index < in_path}
    return {key: "thread"} | {index: f"part{index + 1}" for index in slots}


def _slots_in_path(pattern: UrlPattern) -> int:
    count = 0
    for part in pattern.parts:
        if isinstance(part, str) and "?" in part:
            break
        count += isinstance(part, Placeholder)
    return count


def _repeats(cluster: UrlCluster, slot: int) -> bool:
    values = [found[slot] for address in cluster.addresses if (found := cluster.pattern.values(address.path))]
    return len(set(values)) * 2 <= len(values)


def _example(cluster: UrlCluster) -> str:
    is_shown = cluster.fetched and cluster.pattern.matches(cluster.fetched[0].address.path)
    return (is_shown and cluster.fetched[0].url) or cluster.links[0].url


def _paginated(rule: DraftRule, pager: PaginationRule) -> DraftRule:
    names = {new: rule.names[old] for new, old in pager.kept.items() if old in rule.names} | {pager.page: "page"}
    step = (pager.onward or pager.steps)[0]
    return replace(rule, pattern=pager.pattern, names=names, example=step.link.url)


def _repeats_article(pager: PaginationRule, survey: Survey) -> bool:
    """A page of comments shows the article's text again; a further page of the article does not."""
    for step in pager.steps:
        if later := survey.sample.fetched.get(step.link.address):
            first, second = (read_article(page.html, now=datetime.now(UTC), zone=UTC) for page in (step.page, later))
            return bool(first and second and first.text == second.text)
    return False


def _with_usual_pager(rule: DraftRule, survey: Survey) -> DraftRule:
    """No sampled page had a second one, but one will some day. A rule costs nothing while no link matches it."""
    *head, last = rule.pattern.parts
    if rule.role == "list" and survey.is_forum and not rule.pattern.slots:
        return rule
    rule = replace(rule, first_page=1, page_key=True)
    file = re.search(r"\.s?html?$", last) if isinstance(last, str) and head[-1:] == [NUMBER] else None
    if file:
        paged = UrlPattern.of([*head, file.string[: file.start()], Placeholder("(?:_{page})?", optional=True), file[0]])
    elif "?" in rule.pattern.fixed_text or "." in str(last if isinstance(last, str) else "").rpartition("/")[2]:
        return rule
    else:
        word = "comment-page-" if rule.role == "content" and not survey.is_forum else "page[-/]"
        slash = "" if str(last).endswith("/") else "/"
        paged = UrlPattern.of([*head, last, Placeholder(f"(?:{slash}{word}{{page}}/?)?", optional=True)])
    known = re.compile(paged.regex.replace("{page}", r"\d+"))
    if any(
        known.fullmatch(address.path) and not rule.pattern.matches(address.path) for address in survey.sample.linked
    ):
        return rule  # such links exist, and no pager vouched for them
    return replace(rule, pattern=paged)


def _list_rules(cluster: UrlCluster, survey: Survey, series: str) -> Iterator[DraftRule]:
    pagers = survey.pagers(cluster)
    paging = {pager.page for pager in pagers if pager.pattern == cluster.pattern}
    names = _board_names(cluster.pattern, paging)
    rule = DraftRule(
        "list", cluster.pattern, names, _example(cluster), series, next((pager.first for pager in pagers), None)
    )
    for pager in pagers:
        later = _paginated(rule, pager)
        if pager.first is None or not set(names) <= set(pager.kept.values()) or _has_own_board(pager):
            later.names = _board_names(pager.pattern, {pager.page}) | {pager.page: "page"}
        yield later
    if paging:
        return
    if any(_hides(cluster, posts) for posts in survey.content):
        yield from (replace(rule, pattern=pattern) for pattern in _spelled_out(cluster, survey))
    else:
        yield rule if pagers else _with_usual_pager(rule, survey)


def _hides(lists: UrlCluster, posts: UrlCluster) -> bool:
    """Whether a rule for these lists would take the posts too, and could not be put after theirs."""
    is_wider = lists.pattern.free_slots > posts.pattern.free_slots
    if is_wider and not any(posts.pattern.matches(address.path) for address in lists.addresses):
        return False
    return any(lists.pattern.matches(address.path) for address in posts.addresses)


def _spelled_out(cluster: UrlCluster, survey: Survey) -> Iterator[UrlPattern]:
    """For lists that have the pattern of the articles, as /sports/ has that of /any-title/."""
    sample = survey.sample
    listed = [
        a
        for a in sorted(cluster.addresses)
        if sample.is_on_every_page(a) or ((page := sample.fetched.get(a)) and sample.role(page) == "list")
    ]
    rows = [values for address in listed[:MOST_NAMED] if (values := cluster.pattern.values(address.path))]
    choices = iter(
        Placeholder(f"(?:{'|'.join(map(escape, dict.fromkeys(column)))})") for column in zip(*rows, strict=True)
    )
    if rows:
        yield UrlPattern.of(part if isinstance(part, str) else next(choices) for part in cluster.pattern.parts)


def _has_own_board(pager: PaginationRule) -> bool:
    """As in /news/list_5_2.html, where the first page has no number."""
    others = [index for index in range(len(pager.pattern.slots)) if index != pager.page and index not in pager.kept]
    return any(len({step.after[index] for step in pager.steps}) > 1 for index in others)


def _board_names(pattern: UrlPattern, paging: set[int]) -> dict[int, str]:
    slots = [index for index, slot in enumerate(pattern.slots) if not slot.optional and index not in paging]
    return {index: f"board{count or ''}" for count, index in enumerate(slots)}


def _series_name(cluster: UrlCluster, taken: set[str]) -> str:
    words = re.findall(r"[a-z]{3,}", re.sub(r"%\w\w|\.\w+", " ", cluster.pattern.fixed_text.lower()))
    return _unique(max(words, key=len, default="section" if cluster.pattern.slots else "home"), taken)


def _unique(word: str, taken: set[str]) -> str:
    name = next(
        name for count in range(1, len(taken) + 2) if (name := f"{word}{count if count > 1 else ''}") not in taken
    )
    taken.add(name)
    return name
