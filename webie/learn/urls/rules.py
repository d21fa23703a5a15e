"""From a survey to URL rules: which slots name a page, and which only vary."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from typing import Literal

from webie.auto.article import read_article
from webie.learn.urls.clusters import Family
from webie.learn.urls.pagination import Turn, id_slot
from webie.learn.urls.patterns import NUMBER, Shape, Slot, escape
from webie.learn.urls.survey import Survey

MOST_NAMED = 60  # addresses that one rule may spell out


@dataclass
class Rule:
    role: Literal["content", "list"]
    shape: Shape
    names: dict[int, str]  # the slots that make up the identity, and the page's
    example: str
    series: str | None = None
    first_page: int | None = None
    whole_path: bool = False  # the thread's name starts with the path, as its id alone is not unique on the site
    replies_only: bool = False
    page_key: bool = False  # a query may add page=N
    forbidden: tuple[str, ...] = ()  # query keys that make another view of the page


def rules_of(survey: Survey) -> list[Rule]:
    rules = [rule for family in survey.content for rule in _content_rules(family, survey)]
    taken: set[str] = set()
    for family in survey.lists:
        rules += _list_rules(family, survey, _series_name(family, taken))
    return rules


def _content_rules(family: Family, survey: Survey) -> Iterator[Rule]:
    turns = survey.turns(family)
    paging = {turn.page for turn in turns if turn.shape == family.shape}
    names = {slot: name for slot, name in _post_names(family, survey.is_forum).items() if slot not in paging}
    names = {slot: name for slot, name in names.items() if all(slot in turn.kept.values() for turn in turns)}
    whole_path = len(survey.content) > 1 and not (survey.is_forum and family is survey.content[0])
    rule = Rule("content", family.shape, names, _example(family), whole_path=whole_path)
    if not names or (whole_path and "?" in family.shape.fixed_text):
        rule.series = f"posts{survey.content.index(family) + 1}"
    opening = [turn for turn in turns if turn.shape == family.shape or survey.opens_at_first_page(turn)]
    rule.first_page = opening[0].first if opening else None
    for turn in turns:
        later = _turned(rule, turn)
        later.replies_only = not survey.is_forum and turn.shape != family.shape and _repeats_article(turn, survey)
        yield later
    if not paging:
        yield rule if turns else _with_usual_pager(rule, survey)


def _post_names(family: Family, forum: bool) -> dict[int, str]:
    """A thread is its id. An article's numbers may be a date and a count within the day, so all of its path counts."""
    key = id_slot(family, last=not forum)
    if key is None:
        return {}
    in_path = _slots_in_path(family.shape)
    slots = [index for index, slot in enumerate(family.shape.slots) if not slot.optional and index != key]
    if forum:
        boards = [index for index in slots if index < min(key, in_path) and _repeats(family, index)]
        return {key: "thread"} | {index: f"board{index or ''}" for index in boards}
    if key < in_path:
        return {key: "thread"} | {index: "thread" for index in slots if index < in_path}
    return {key: "thread"} | {index: f"part{index + 1}" for index in slots}


def _slots_in_path(shape: Shape) -> int:
    count = 0
    for part in shape.parts:
        if isinstance(part, str) and "?" in part:
            break
        count += isinstance(part, Slot)
    return count


def _repeats(family: Family, slot: int) -> bool:
    values = [found[slot] for address in family.addresses if (found := family.shape.values(address.path))]
    return len(set(values)) * 2 <= len(values)


def _example(family: Family) -> str:
    return (
        family.visits[0].html.url if family.visits and family.shape.matches(family.visits[0].address.path) else ""
    ) or family.links[0].url


def _turned(rule: Rule, turn: Turn) -> Rule:
    names = {new: rule.names[old] for new, old in turn.kept.items() if old in rule.names} | {turn.page: "page"}
    step = (turn.onward or turn.steps)[0]
    return replace(rule, shape=turn.shape, names=names, example=step.link.url)


def _repeats_article(turn: Turn, survey: Survey) -> bool:
    """A page of comments shows the article's text again; a further page of the article does not."""
    for step in turn.steps:
        if later := survey.sample.visits.get(step.link.address):
            first, second = (read_article(page.html, now=datetime.now(UTC), zone=UTC) for page in (step.visit, later))
            return bool(first and second and first.text == second.text)
    return False


def _with_usual_pager(rule: Rule, survey: Survey) -> Rule:
    """No sampled page had a second one, but one will some day. A rule costs nothing while no link matches it."""
    *head, last = rule.shape.parts
    if rule.role == "list" and survey.is_forum and not rule.shape.slots:
        return rule
    rule = replace(rule, first_page=1, page_key=True)
    file = re.search(r"\.s?html?$", last) if isinstance(last, str) and head[-1:] == [NUMBER] else None
    if file:
        paged = Shape.of([*head, file.string[: file.start()], Slot("(?:_{page})?", optional=True), file[0]])
    elif "?" in rule.shape.fixed_text or "." in str(last if isinstance(last, str) else "").rpartition("/")[2]:
        return rule
    else:
        word = "comment-page-" if rule.role == "content" and not survey.is_forum else "page[-/]"
        slash = "" if str(last).endswith("/") else "/"
        paged = Shape.of([*head, last, Slot(f"(?:{slash}{word}{{page}}/?)?", optional=True)])
    known = re.compile(paged.regex.replace("{page}", r"\d+"))
    if any(known.fullmatch(address.path) and not rule.shape.matches(address.path) for address in survey.sample.linked):
        return rule  # such links exist, and no pager vouched for them
    return replace(rule, shape=paged)


def _list_rules(family: Family, survey: Survey, series: str) -> Iterator[Rule]:
    turns = survey.turns(family)
    paging = {turn.page for turn in turns if turn.shape == family.shape}
    names = _board_names(family.shape, paging)
    rule = Rule("list", family.shape, names, _example(family), series, next((turn.first for turn in turns), None))
    for turn in turns:
        later = _turned(rule, turn)
        if turn.first is None or not set(names) <= set(turn.kept.values()) or _has_own_board(turn):
            later.names = _board_names(turn.shape, {turn.page}) | {turn.page: "page"}
        yield later
    if paging:
        return
    if any(family.shape.matches(a.path) for other in survey.content for a in other.addresses):
        yield replace(rule, shape=_spelled_out(family, survey))
    else:
        yield rule if turns else _with_usual_pager(rule, survey)


def _spelled_out(family: Family, survey: Survey) -> Shape:
    """For lists that have the shape of the articles, as /sports/ has that of /any-title/."""
    sample = survey.sample
    listed = [
        a
        for a in sorted(family.addresses)
        if sample.is_on_every_page(a) or ((v := sample.visits.get(a)) and v.kind == "list")
    ]
    rows = [values for address in listed[:MOST_NAMED] if (values := family.shape.values(address.path))]
    choices = iter(Slot(f"(?:{'|'.join(map(escape, dict.fromkeys(column)))})") for column in zip(*rows, strict=True))
    return Shape.of(part if isinstance(part, str) else next(choices, Slot("(?!)")) for part in family.shape.parts)


def _has_own_board(turn: Turn) -> bool:
    """As in /news/list_5_2.html, where the first page has no number."""
    others = [index for index in range(len(turn.shape.slots)) if index != turn.page and index not in turn.kept]
    return any(len({step.after[index] for step in turn.steps}) > 1 for index in others)


def _board_names(shape: Shape, paging: set[int]) -> dict[int, str]:
    slots = [index for index, slot in enumerate(shape.slots) if not slot.optional and index not in paging]
    return {index: f"board{count or ''}" for count, index in enumerate(slots)}


def _series_name(family: Family, taken: set[str]) -> str:
    words = re.findall(r"[a-z]{3,}", re.sub(r"%\w\w|\.\w+", " ", family.shape.fixed_text.lower()))
    return _unique(max(words, key=len, default="section" if family.shape.slots else "home"), taken)


def _unique(word: str, taken: set[str]) -> str:
    name = next(
        name for count in range(1, len(taken) + 2) if (name := f"{word}{count if count > 1 else ''}") not in taken
    )
    taken.add(name)
    return name
