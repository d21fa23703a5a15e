"""The layout of a site's articles, chosen by all its pages together so that one misread page changes nothing."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import islice, product

from webie.auto.article import read_byline
from webie.learn.evidence import text_nodes
from webie.learn.selectors import fields
from webie.learn.selectors.blocks import LearnedBlock
from webie.learn.selectors.corrections import LONGEST_BYLINE
from webie.learn.selectors.furniture import FEWEST_ALIKE, furniture_of
from webie.learn.selectors.paths import MARKUP, ancestors, best_step, holds, paths_to
from webie.learn.selectors.rules import Expectation, FieldRule, find, support
from webie.learn.selectors.times import article_time_rules
from webie.learn.selectors.training_pages import LabelledPost, TrainingPage
from webie.page import Element, Node, Text, text_of
from webie.page.roles import BODY, TEXT, roles_of
from webie.text.normalize import size_of, squeeze

_DIGITS = re.compile(r"\d+")
_FILE = re.compile(r"\.(?:docx?|xlsx?|pptx?|pdf|wps|zip|rar)|download", re.IGNORECASE)
_SUMMARY = re.compile(MARKUP["summary"])
_LABELLED = re.compile(MARKUP["byline"], re.IGNORECASE)
# Sizes are by size_of. Losses are per page, on a scale where missing the whole text costs one.
_SENTENCE, _PARAGRAPH = 60, 300
_NO_HIT_LOSS = 0.6
_EXTRA_LOSS = 0.6
_DROPPABLE = 0.5  # the share by which furniture counts less than other extra text
_ATTACHMENTS_LOSS = 0.1  # so that a list of files is left out where it has a box of its own
_UNNAMED_LOSS = 0.4  # once for a box that the markup does not call the text
_COST_LOSS = 0.02  # for each unit of a selector's cost
_OUTER_GAIN = 0.04  # for each of the first levels that a box lies above the text, where writers' markup cannot reach
_LEVELS_ABOVE, _PATHS_TRIED, _MOST_DROPS = 4, 8, 10
_STURDY = 3  # selectors that cost more go by position, or by a class that comes and goes


@dataclass(eq=False)
class _Article:
    """One page's article, and how much of its own text, and of all text, each element holds."""

    sample: LabelledPost
    head: list[Element]  # those that show the title and the time
    own: Counter[Node] = field(default_factory=Counter)
    shown: Counter[Node] = field(default_factory=Counter)
    constant: Counter[Node] = field(default_factory=Counter)
    attached: Counter[Node] = field(default_factory=Counter)  # names of files, which may be in the text or below it

    @property
    def size(self) -> int:
        return self.own[self.sample.root]

    def keeps(self, box: Element) -> bool:
        return bool(self.own[box] or self.attached[box])


def learn_article(pages: list[TrainingPage], title: list[FieldRule]) -> tuple[LearnedBlock, str] | None:
    """The article's block, and the selector of its bylines. None if no page has a text to find it by."""
    samples = [page.samples["article"][0] for page in pages]
    published = article_time_rules(samples)
    articles = [_Article(sample, _head(sample.root, title, published)) for sample in samples]
    furniture = furniture_of(pages, _key) if len({sample.post.text for sample in samples}) > 1 else set()
    for article in articles:
        _measure(article, furniture)
    if not (body := _body_selector(articles)):
        return None
    bodies = {article: hits[0] for article in articles if (hits := _outermost(body, article))}
    byline, drop = _byline_selector(bodies), _drop_selector(bodies)
    rules = {
        "post_id": fields.number_rules(samples, "post_id"),
        "author": _credit_rules(bodies, "author", byline),
        "source": _credit_rules(bodies, "source", byline),
        "published": published,
        "text": [FieldRule(f"css:{css}", drop=drop) for css in (body, *_frame_selector(bodies))],
    }
    return LearnedBlock("article", "", rules, samples), byline and f"css:{byline}"


def _head(root: Node, title: list[FieldRule], published: list[FieldRule]) -> list[Element]:
    hits = (hit for rule in (*title, *published) for hit in find(rule.selector.partition("::")[0], root)[:1])
    return [hit for hit in hits if isinstance(hit, Element) and 0 < len(text_of(hit)) < LONGEST_BYLINE]


def _measure(article: _Article, furniture: set[str]) -> None:
    """An article's own text is what was read, less its heading, its summary and what other pages show too."""
    sample = article.sample
    left_out = {*article.head, *_summaries(sample.body), *(n for n in sample.boilerplate if not _is_code(n))}
    links = sample.root.select("a[href]")
    files = {link for link in links if _FILE.search(link.text + (link.attr("href") or ""))}
    lines = {line for link in links if link not in files and (line := link.closest("li, dd, p")) is not None}
    navigation = {line for line in lines if _is_navigation(line, furniture)}
    for node in text_nodes(sample.root):
        above, size = list(node.ancestors), size_of(node.data.strip())
        is_constant = (_key(node) in furniture or not navigation.isdisjoint(above)) and not _is_code(node)
        if not files.isdisjoint(above):
            counters = [article.attached]
        elif is_constant:
            counters = [article.shown, article.constant]
        else:
            counters = [article.shown, *[article.own] * (sample.body in above and left_out.isdisjoint(above))]
        for counter, element in product(counters, above):
            counter[element] += size


def _key(node: Text) -> str:
    """Without digits, a line with a date or a count is the same on every page."""
    return _DIGITS.sub("", squeeze(node.data))


def _is_navigation(line: Element, furniture: set[str]) -> bool:
    """Whether a line is only a standing label with a link to another page, such as the previous article."""
    links = line.select("a[href]")
    labels = [_key(node) for node in text_nodes(line) if not any(holds(link, node) for link in links)]
    return any(labels) and all(label in furniture for label in labels if label)


def _is_code(node: Node) -> bool:
    return isinstance(node.parent, Element) and node.parent.closest("pre, code") is not None


def _summaries(body: Element) -> Iterator[Element]:
    """Boxes above the text that are labelled as its summary, or that repeat its beginning."""
    whole = squeeze(text_of(body))
    for box in body.select(":scope > [class], :scope > * > [class]")[:8]:
        text = text_of(box)
        opening = squeeze(_SUMMARY.sub("", text))[:30]
        is_repeated = size_of(opening) >= _SENTENCE / 2 and whole.count(opening) > 1
        if (_SUMMARY.match(text) or is_repeated) and not box.select_one("p ~ p") and len(squeeze(text)) < len(whole):
            yield box


def _body_selector(articles: list[_Article]) -> str:
    """The box that the site puts each text in: it is on every page, with the least missed and the least added."""
    losses: dict[str, float] = {}
    for article in sorted(articles, key=lambda article: -article.size)[: len(articles) // 2 + 2]:
        for level, box in enumerate(_boxes(article)):
            for path in paths_to(box, article.sample.root, "body")[:_PATHS_TRIED]:
                prior = _COST_LOSS * path.cost**2 - _OUTER_GAIN * min(level, _LEVELS_ABOVE)
                prior += _UNNAMED_LOSS * (not _is_named_text(box))
                losses[path.css] = min(prior, losses.get(path.css, prior))
    for css in losses:
        losses[css] += sum(_loss(css, article) for article in articles)
    return min(losses, key=losses.__getitem__, default="")


def _is_named_text(box: Element) -> bool:
    """Writers paste the site's own markup, so a box inside one that is plainly the text's does not count."""
    own, *above = (roles_of(f"{each.attr('class')} {each.attr('id')}") for each in (box, *ancestors(box, box)))
    return bool(own & (BODY | TEXT)) and not any(roles & BODY for roles in above[:_LEVELS_ABOVE])


def _frame_selector(bodies: dict[_Article, Element]) -> list[str]:
    """The parent of the text's box, if it never shows more. The box itself may be a writer's, and absent elsewhere."""
    frames = {article: body.parent for article, body in bodies.items()}
    article, frame = next(iter(frames.items()))
    if not isinstance(frame, Element) or any(a.shown[frames[a] or body] > a.shown[body] for a, body in bodies.items()):
        return []
    paths = (path for path in paths_to(frame, article.sample.root, "body")[:_PATHS_TRIED] if path.cost < _STURDY)
    fitting = [path.css for path in paths if all(_outermost(path.css, a) == [frames[a]] for a in frames)]
    return [f"{css}:not(:has({best_step(bodies[article]).css}))" for css in fitting[:1]]


def _boxes(article: _Article) -> list[Element]:
    """From the smallest box that holds most of the text to a few above the one that it was read from."""
    if article.size < _SENTENCE:
        return []
    body = article.sample.body
    inner = [box for box in body.iter_elements() if 2 * article.own[box] > article.size and box.tag != "p"]
    outer = islice(ancestors(body, article.sample.root), _LEVELS_ABOVE)
    return [*reversed(inner[:_LEVELS_ABOVE]), body, *outer]


def _outermost(css: str, article: _Article) -> list[Element]:
    hits = article.sample.root.select(css)[:50]
    return [hit for hit in hits if set(hits).isdisjoint(hit.ancestors)]


def _loss(css: str, article: _Article) -> float:
    if not (hits := _outermost(css, article)):
        return _NO_HIT_LOSS
    missed = article.size - sum(article.own[hit] for hit in hits)
    extra = sum(article.shown[hit] - article.own[hit] - _DROPPABLE * article.constant[hit] for hit in hits)
    trust = article.size / (article.size + _PARAGRAPH)  # on a page with little text, the wrong box is often read
    files = _ATTACHMENTS_LOSS * any(article.attached[hit] for hit in hits)
    return files + trust * (_severity(missed, article.size) + _EXTRA_LOSS * _severity(extra, article.size + extra))


def _severity(size: float, whole: float) -> float:
    """A sentence matters even in a long text, since on another page it may stand beside a short one."""
    return 0.7 * size / whole + 0.3 * size / (size + _SENTENCE) if size else 0.0


def _drop_selector(bodies: dict[_Article, Element]) -> str:
    """For what the site puts inside the text's box on many pages: the heading, buttons, links to other articles."""
    is_safe: dict[str, bool] = {}
    pages_with: Counter[str] = Counter()
    for article, body in bodies.items():
        found = set()
        for box in _foreign_boxes(article, body):
            is_head = any(holds(box, element) for element in article.head)
            for path in paths_to(box, body)[:30]:
                is_named = path.cost < _STURDY and not path.css.rpartition(" ")[2].isalnum()
                if is_head or is_named or path.css in MARKUP["not_prose"]:
                    if path.css not in is_safe:
                        is_safe[path.css] = not any(
                            a.keeps(hit) for a, b in bodies.items() for hit in b.select(path.css)
                        )
                    if is_safe[path.css]:
                        found.add(path.css)
                        break
        pages_with.update(sorted(found))
    common = [css for css, count in pages_with.most_common(_MOST_DROPS) if count >= min(2, len(bodies))]
    return f"css:{', '.join(common)}" if common else ""


def _foreign_boxes(article: _Article, box: Element) -> Iterator[Element]:
    """The largest boxes that show text, but none of the article's. A picture is kept unless its words never change."""
    for child in box.children:
        if isinstance(child, Element) and article.shown[child] and child.tag not in ("pre", "code"):
            is_picture = child.select_one("img") is not None and article.constant[child] < article.shown[child]
            if article.keeps(child) or (is_picture and not any(holds(child, element) for element in article.head)):
                yield from _foreign_boxes(article, child)
            else:
                yield child


def _byline_selector(bodies: dict[_Article, Element]) -> str:
    """For the lines beside the text that label an author or a source, even where these pages leave it blank."""
    lines = {article: dict.fromkeys(_bylines(article, body)) for article, body in bodies.items()}
    places = [(line, article.sample.root) for article in lines for line in lines[article]]
    costs = {path.css: path.cost for line, root in fields.distinct(places) for path in paths_to(line, root)[:20]}
    chosen: list[str] = []
    while costs and len(chosen) < 2:
        hits = {css: [(a, hit) for a in lines for hit in a.sample.root.select(css)] for css in costs}
        gains = {
            css: sum(1 if hit in lines[a] else -(a.shown[hit] > 0) for a, hit in hits[css]) - cost / 10
            for css, cost in costs.items()
        }
        best = max(gains, key=gains.__getitem__)
        if gains[best] < len(lines) / 3:
            break
        chosen.append(best)
        for article, hit in hits[best]:
            lines[article].pop(hit, None)
    return ", ".join(chosen)


def _bylines(article: _Article, body: Element) -> Iterator[Element]:
    """The largest short box around the time, and around each label that lies in the article's own box."""
    frame = next(box for box in body.ancestors if all(holds(box, element) for element in article.head))
    labels = [node.parent for node in text_nodes(frame) if _LABELLED.search(node.data)]
    for start in (*article.head[1:], *labels):
        line = None
        for box in (start, *islice(start.ancestors, 3)) if isinstance(start, Element) else ():
            is_text = holds(box, body) or (article.own[box] and holds(body, box))
            has_title = any(holds(box, title) for title in article.head[:1])
            if is_text or has_title or not isinstance(box, Element) or len(text_of(box)) > LONGEST_BYLINE:
                break
            line = box
        if line is not None and not fields.is_in_comment(line):
            yield line


def _credit_rules(bodies: dict[_Article, Element], name: str, byline: str) -> list[FieldRule]:
    """For an author or a source that has an element of its own. One in a byline or in the text needs no rule."""
    known = []
    for article in bodies:
        sample = article.sample
        value, node = getattr(sample.post, name), sample.nodes.get(name)
        lines = sample.root.select(byline) if byline else []
        stands_alone = node is not None and text_of(node) == value
        in_byline = not stands_alone and any(getattr(read_byline(text_of(line)), name) for line in lines)
        in_text = article.own[node] if node is not None else value and value in sample.post.text
        known.append((sample.root, None if in_byline or in_text else value, node))
    cases = [Expectation(root, value) for root, value, _ in known]
    rules = [rule for rule in fields.line_rules(known, name) if rule.cost < 2 * _STURDY]
    # A rule that serves one page of many has found a name by chance.
    needed = min(FEWEST_ALIKE, (len(cases) + 1) // 2)
    return [rule for rule in rules if support(rule, cases) >= needed]
