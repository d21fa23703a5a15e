"""A page to a record: find its pairs, recognise its domain, fill that domain's fields."""

from collections import Counter
from datetime import datetime, tzinfo
from functools import partial
from itertools import islice

from webie import config
from webie.notice.catalogue import Catalogue, load_catalogue
from webie.notice.choice import choose, group, is_listing, merged
from webie.notice.grids import Grids
from webie.notice.labelled import Found, Reading, Trust
from webie.notice.language import pattern, tight
from webie.notice.lines import HEADINGS, Line, Lines, Paths, read_lines
from webie.notice.pairs import Pair, pairs_in_line
from webie.notice.record import Record, Value
from webie.notice.unlabelled import Titles, Unlabelled
from webie.notice.values import typed
from webie.notice.vocabulary import Vocabulary
from webie.ontology.load import OntologyLike
from webie.page import Element, Html, clean_text, parse_html

_TITLE_WITHIN = 150  # lines
_TITLE_WEIGHT = 5  # in fields
_MOST_BARE_FIELDS = 6
_ENOUGH_FIELDS = 3  # to tell a notice from a page that only speaks of one
_MOST_SUMMARIES = 2
_BODY_SAMPLE = 1500  # characters searched for the concepts of a secondary domain


def extract_record(
    html: bytes | str,
    url: str | None = None,
    *,
    ontology: OntologyLike | None = None,
    content_type: str | None = None,
    fetched_at: datetime | None = None,
) -> Record:
    """The fields of a notice. `ontology` is a domain file, an OWL file, a folder of domains or a loaded ontology."""
    page = parse_html(html, url, content_type)
    return read_record(page, load_catalogue(ontology), now=fetched_at, zone=config.default_zone())


def read_record(html: Html, catalogue: Catalogue, *, now: datetime | None, zone: tzinfo) -> Record:
    """The same for a parsed page. `now` is when it was fetched, if that is known."""
    page = read_lines(html.body)
    pairs = _pairs(page, catalogue)
    titles = _titles(html, page.lines, pairs, catalogue)
    record = Record(html.url, titles[0][0] if titles else "")
    titled = next((hits[-1][2] for text, _ in titles if (hits := catalogue.concepts_in(tight(text)))), [])
    unlabelled = Unlabelled(page.lines, pairs, titles)
    reading = _best_reading([Reading(each, page.lines, pairs) for each in catalogue.domains], titled, unlabelled)
    named, is_titled = _telling(reading.found), reading.domain in titled
    if not is_titled and named < (1 if catalogue.chosen else 2):
        return record
    if not catalogue.chosen and is_listing(reading.found, page.lines):
        return record
    found = reading.found + _missing(reading, unlabelled)
    if catalogue.chosen or _telling(found) + (is_titled and named > 0) >= _ENOUGH_FIELDS:
        record.domain = reading.domain.name
        record.secondary = _secondary(reading.domain, catalogue, record.title, page.lines)
        _fill(record, reading, found, page.lines, now, zone)
        for panel in _summaries(page.panels, record, reading.domain):
            _fill_gaps(record, reading.domain, read_lines(panel), catalogue, now, zone)
        to_cut = {slot.name for slot in reading.domain.slots if slot.segmented}
        texts = {name: text for name, text in record.fields.items() if name in to_cut}
        record.segment = partial(_segment, catalogue, (record.domain, *record.secondary), texts)
    return record


def _best_reading(readings: list[Reading], titled: list[Vocabulary], unlabelled: Unlabelled) -> Reading:
    def score(reading: Reading) -> tuple[int, bool]:
        return _evidence(reading) + _TITLE_WEIGHT * (reading.domain in titled), not reading.domain.inherits

    lead = max(map(score, readings))[0]
    for reading in readings:
        if score(reading)[0] + _MOST_BARE_FIELDS >= lead:
            reading.found += unlabelled.facts(reading.domain, reading.found)
    return max(readings, key=score)


def _pairs(page: Lines, catalogue: Catalogue) -> list[list[Pair] | None]:
    grids = Grids(page, catalogue)
    return [
        grids.pairs.get(number) if number in grids.names else pairs_in_line(line, number, catalogue)
        for number, line in enumerate(page.lines)
    ]


def _titles(html: Html, lines: list[Line], pairs: list[list[Pair] | None], catalogue: Catalogue) -> Titles:
    """Best first: the lines that read as a notice's title, the page's <title>, then its first heading."""
    ranked: list[tuple[int, int, str]] = []
    for number, line in enumerate(lines[:_TITLE_WITHIN]):
        if 4 <= len(line.text) <= 150 and not line.linked and pairs[number] is not None:
            text, heading = tight(line.text), line.element.tag in HEADINGS
            if "。" in text or "，" in text or pattern("{breadcrumb}|^{numbering}|^.{2,8}[:：]").search(text):
                continue
            hits = catalogue.concepts_in(text)
            if hits and len(text) - hits[-1][1] <= 10 and "为" not in text[hits[-1][1] :]:
                ranked.append((0 if hits[-1][0] > 4 else 2, number, line.text))
            elif heading or number == 0 or (ranked and ranked[-1][:2] == (2, number - 1)):
                ranked.append((3 if line.element.tag == "h1" else 4, number, line.text))
    element = html.root.select_one("title")
    if element is not None and (text := clean_text(element.text).replace("\n", " ")[:300]):
        ranked.append((1, -1, text))
    return [(text, number if number >= 0 else None) for _, number, text in sorted(ranked)[:6]]


def _telling(found: list[Found]) -> int:
    """How many attributes were found that speak for their domain."""
    return len({each.slot.owner or each.slot for each in found if "common" not in (each.slot.owner or each.slot).roles})


def _evidence(reading: Reading) -> int:
    """What a domain adds to one that it inherits is what tells the two apart."""
    sure = [each for each in reading.found if each.trust < Trust.WEAK_NAME or "first" in each.slot.roles]
    own = [each for each in sure if not each.slot.inherited] if reading.domain.inherits else []
    return _telling(reading.found) + 2 * _telling(own)


def _missing(reading: Reading, unlabelled: Unlabelled) -> list[Found]:
    """Sentences and titles are searched only for the fields that no name gave."""
    sure = {each.slot for each in reading.found if each.trust <= Trust.SENTENCE}
    found: list[Found] = []
    for slot in reading.domain.attributes:
        if slot not in sure:
            found += islice(unlabelled.in_sentences(slot), 1)
            found += islice(unlabelled.in_titles(slot), 1)
    return found


def _secondary(main: Vocabulary, catalogue: Catalogue, title: str, lines: list[Line]) -> list[str]:
    """Other domains with a concept in the title, or with two in the body."""
    body = "\n".join(line.text for line in lines[:_TITLE_WITHIN] if not line.linked)[:_BODY_SAMPLE]
    weights = Counter[Vocabulary]()
    for text, weight in ((tight(title), 2), (body, 1)):
        for owners in {text[start:end]: owners for start, end, owners in catalogue.concepts_in(text)}.values():
            weights.update(dict.fromkeys(owners, weight))
    others = (domain for domain, weight in weights.most_common() if weight > 1 and domain is not main)
    return [each.name for each in others if each.name not in main.inherits and main.name not in each.inherits]


def _fill(
    record: Record, reading: Reading, found: list[Found], lines: list[Line], now: datetime | None, zone: tzinfo
) -> None:
    value = partial(_value, lines=lines, paths=Paths(), now=now, zone=zone)
    best = choose(found, reading.records)
    record.values = {slot.name: value(best[slot]) for slot in reading.domain.slots if slot in best}
    record.groups = [
        {slot.name: value(each) for slot, each in members.items()} for members in merged(group(reading.found))
    ]
    for pair in reading.extras:
        name = pattern(r"^\W*?{numbering}").sub("", tight(pair.label))
        if name and not pattern("{nothing}").fullmatch(pair.value):
            record.extras.setdefault(name, pair.value)


def _value(found: Found, lines: list[Line], paths: Paths, now: datetime | None, zone: tzinfo) -> Value:
    xpath = "//title" if found.line is None else paths.of(lines[found.line].element)
    return Value(found.text, typed(found.slot, found.text, found.label, now, zone), found.label, xpath)


def _summaries(panels: list[Element], record: Record, domain: Vocabulary) -> list[Element]:
    """The hidden panels that are about this notice: they repeat a name or a code that the page shows."""
    marks = (slot.name for slot in domain.attributes if slot.type in ("name", "code") and "repeats" not in slot.roles)
    shown = [record.values[name].text for name in marks if name in record.values]
    return [panel for panel in panels if any(text in panel.text for text in shown)][:_MOST_SUMMARIES]


def _fill_gaps(
    record: Record, domain: Vocabulary, panel: Lines, catalogue: Catalogue, now: datetime | None, zone: tzinfo
) -> None:
    reading, paths = Reading(domain, panel.lines, _pairs(panel, catalogue)), Paths()
    for slot, found in choose(reading.found, reading.records).items():
        if slot.name not in record.values and found.trust == Trust.NAMED:
            record.values[slot.name] = _value(found, panel.lines, paths, now, zone)


def _segment(catalogue: Catalogue, domains: tuple[str, ...], values: dict[str, str]) -> dict[str, list[str]]:
    cut = catalogue.segmenter(domains).cut
    return {name: [word for word in cut(text) if any(map(str.isalnum, word))] for name, text in values.items()}
