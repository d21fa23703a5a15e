"""From all the values found to one a field, and to groups."""

from webie.notice.labelled import Found, Trust
from webie.notice.language import pattern
from webie.notice.lines import Line
from webie.notice.vocabulary import Slot

Group = dict[Slot, Found]

_BESIDE = 10  # lines
_LISTED = 5  # notices
_UNDER_ITS_LINK = 4  # lines


def group(found: list[Found]) -> list[Group]:
    """Values that repeat, by table record or, in running text, anew each time that an attribute comes again."""
    records: dict[int, Group] = {}
    running: list[Group] = [{}]
    for each in sorted((each for each in found if "repeats" in each.slot.roles), key=lambda each: each.line or 0):
        if each.record:
            _keep_better(records.setdefault(each.record, {}), each)
            continue
        held = running[-1].get(each.slot)
        opens = each.slot is next(iter(running[-1]), None) or "key" in each.slot.roles
        rival = any(slot is not each.slot and _are_keys_alike(slot, each.slot) for slot in running[-1])
        if rival or (held and held.text != each.text and opens):
            running.append({})
        _keep_better(running[-1], each)
    groups = [each for each in (*records.values(), *running) if any("key" in slot.roles for slot in each)]
    return sorted(groups, key=lambda each: min(found.line or 0 for found in each.values()))


def _are_keys_alike(one: Slot, other: Slot) -> bool:
    """As a winner and a runner-up are: no group has both."""
    return "key" in one.roles and "key" in other.roles and one.type == other.type


def _keep_better(values: Group, found: Found) -> None:
    if found.slot not in values or found.trust < values[found.slot].trust:
        values[found.slot] = found


def choose(found: list[Found], records: dict[str, set[int]]) -> Group:
    """The most trusted value of each field, and of those the first; but a total before the sums of its lots."""
    eligible = sorted((each for each in found if each.trust < Trust.RUNNER_UP), key=lambda each: each.line or 0)
    ranked = [each for each in eligible if "first" in each.slot.roles]
    winner = min(ranked, key=lambda each: each.trust).text if ranked else ""
    its_records = records.get(winner, set()) | {each.record for each in ranked if each.text == winner}
    its_lines = {(each.line or 0) + at for each in ranked if each.text == winner for at in range(_BESIDE)}
    best: Group = {}
    for each in eligible:
        with_winner = each.record in its_records if each.record else each.line in its_lines
        if with_winner or each.trust < Trust.WEAK_NAME or "winners" not in each.slot.roles:
            _keep_better(best, each)
    sums = {record for text, held in records.items() if pattern("{total}[:：]?").fullmatch(text) for record in held}
    for each in reversed(eligible):
        if each.slot.adds_up and each.slot in best:
            is_sum = each.record in sums or (not each.record and pattern("{total}").search(each.label))
            if is_sum and each.trust <= max(best[each.slot].trust, Trust.LISTED):
                best[each.slot] = each
    return best


def is_listing(found: list[Found], lines: list[Line]) -> bool:
    """Whether a page only points to notices: many buyers, each by a link, or many names that are links."""
    texts: dict[Slot, set[str]] = {}
    for each in found:
        slot, at = each.slot, each.line or 0
        if slot.type == "prose" and not each.record:
            return False
        is_linked_name = slot.type == "name" and lines[at].linked
        is_party = slot.type == "organisation" and "repeats" not in slot.roles
        if is_linked_name or (is_party and any(line.linked for line in lines[max(at - _UNDER_ITS_LINK, 0) : at])):
            texts.setdefault(slot, set()).add(each.text)
    return any(len(each) >= _LISTED for each in texts.values())


def merged(groups: list[Group]) -> list[Group]:
    """Without the groups that only say again, in a summary or a second table, what another says."""
    kept: list[Group] = []
    by_key: dict[tuple[Slot, str], list[Group]] = {}
    for each in groups:
        keys = [(slot, found.text) for slot, found in each.items() if "key" in slot.roles]
        same = next((other for key in keys for other in by_key.get(key, ())[-3:] if _agree(each, other)), None)
        if same is None:
            kept.append(same := {})
        for slot, found in each.items():
            same.setdefault(slot, found)
        for key in keys:
            by_key.setdefault(key, []).append(same)
    return kept if len(kept) > 1 else []


def _agree(one: Group, other: Group) -> bool:
    return all(other[slot].text == found.text for slot, found in one.items() if slot in other)
