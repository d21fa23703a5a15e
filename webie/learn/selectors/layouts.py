"""Groups a site's pages by layout, and learns the rules of each layout from all of its pages."""

import re
from collections import Counter
from dataclasses import dataclass, field
from statistics import fmean

from webie.auto.extract import finish_articles
from webie.learn.evidence import is_headline
from webie.learn.selectors.articles import learn_article
from webie.learn.selectors.blocks import LearnedBlock, learn_block
from webie.learn.selectors.fields import board_rules, title_rules
from webie.learn.selectors.rules import FieldRule
from webie.learn.selectors.training_pages import LabelledPost, Role, TrainingPage
from webie.learn.selectors.writing import document, layout_xml
from webie.model import Post
from webie.page import Element
from webie.templates import Template
from webie.templates.matching import match_unbound
from webie.text.normalize import size_of

MOST_LAYOUTS = 6
_TRUSTED = 0.85  # a layout that gives less, of the pages that it fits, reads worse than no template does
_HALF = 0.5
_ENOUGH_PAGES = 5  # to have shown where a layout names its authors
_FEW = 2  # pages on which an author was found only with no template
_SHORT_TEXT = 300  # by size_of: where a page seems to say less, the wrong box may have been read
_POST_WEIGHT = 50  # in characters of an article
_ROLES: tuple[Role, ...] = ("topic", "post", "reply", "nested")


@dataclass(slots=True)
class LearnedLayout:
    """The rules of one layout, and the pages that they read."""

    page: dict[str, list[FieldRule]]
    blocks: list[LearnedBlock]
    pages: list[TrainingPage]
    byline: str = ""
    is_trusted: bool = True  # to read a crawl that nobody watches
    knows_author: bool = False  # of an article, wherever its pages name one
    corrected: set[str] = field(default_factory=set)  # the fields that a user's example has set

    def xml(self, module: str) -> str:
        context = self.pages[0].context
        offset = f"{context.now.astimezone(context.site_zone):%z}" if context.site_zone else ""
        attributes = {
            "module": module,
            "trim": "true" if self.blocks[0].role == "article" else "",
            "fill": self._unlearned(),
            "byline": self.byline,
            "day-first": "" if context.site_day_first is None else str(context.site_day_first).lower(),
            "utc-offset": offset and f"{offset[:3]}:{offset[3:]}",
        }
        return layout_xml(attributes, self.page, self.blocks)

    def _unlearned(self) -> str:
        """What the pages could not show: where other posts name their writer, and what replies look like."""
        roles = {block.role for block in self.blocks}
        if "article" in roles:
            knows_author = "author" in self.corrected or self.knows_author
            return " ".join(["author"] * (not knows_author) + ["replies"] * ("reply" not in roles))
        repeats = any(len(samples) > 1 for page in self.pages for samples in page.samples.values())
        is_sure = repeats and ("topic" not in roles or len(self.pages) > 1)
        return "" if self.corrected else "author" if is_sure else "author replies"

    def read(self, pages: list[TrainingPage]) -> list[list[Post]]:
        """The posts of each page; none where the layout does not fit."""
        layouts = Template("draft", parse_xml=document([self.xml("draft_topic")])).layouts
        results = [match_unbound(page.html, page.context.now, layouts, None, named=True).result for page in pages]
        for page, result in zip(pages, results, strict=True):
            if result:
                finish_articles(result, page.html)
        return [result.posts if result else [] for result in results]


def learn_layouts(pages: list[TrainingPage]) -> list[LearnedLayout]:
    """In the order in which they are to be tried."""
    articles = [page for page in pages if "article" in page.samples]
    return [*_thread_layouts([page for page in pages if page not in articles]), *_article_layouts(articles)]


def _article_layouts(pages: list[TrainingPage]) -> list[LearnedLayout]:
    """Pages of one layout have their title in the same place. Those that a layout cannot read need another."""
    layouts: list[LearnedLayout] = []
    comments, left = _blocks(pages), pages
    for _ in range(2 * MOST_LAYOUTS):
        if not left or len(layouts) == MOST_LAYOUTS:
            break
        commonest = Counter(map(_title_place, left)).most_common(1)[0][0]
        group = [page for page in left if _title_place(page) == commonest]
        title = (_title_rules(group) or _title_rules(pages))[:1]
        done = []
        if learned := learn_article(group, title):
            layout = LearnedLayout({"title": title, "board": board_rules(group)}, [learned[0], *comments], group)
            layout.byline = learned[1]
            readings = list(zip(left, layout.read(left), strict=True))
            done = [page for page, posts in readings if posts and (page in group or _is_right(posts[0], page))]
        if done:
            layout.pages = done
            lacking = sum(
                bool(page.posts[0].author and not posts[0].author) for page, posts in readings if page in done
            )
            layout.knows_author = len(done) >= _ENOUGH_PAGES and lacking < _FEW
            # An earlier layout that fits these pages would misread them.
            is_shadowed = any(any(earlier.read(done)) for earlier in layouts)
            takes_others = any(any(layout.read(earlier.pages)) for earlier in layouts)
            layouts.insert(0 if is_shadowed and not takes_others else len(layouts), layout)
        left = [page for page in left if page not in (done or group)]
    return layouts


def _title_rules(pages: list[TrainingPage]) -> list[FieldRule]:
    return title_rules([(page.html.root, *page.title) for page in pages])


def _title_place(page: TrainingPage) -> tuple[str, ...]:
    title = page.title[1]
    above = [title, *title.ancestors] if title is not None else []
    return tuple(box.tag for box in above if isinstance(box, Element) and box.tag not in ("a", "b", "font", "span"))


def _is_right(article: Post, page: TrainingPage) -> bool:
    """Whether a layout that was learned from other pages reads this one too."""
    title, text = page.title[0], page.posts[0].text
    headline = page.row.headline if page.row else None
    has_title = not title or any(is_headline(article.title, each) for each in (title, headline) if each)
    has_text = size_of(text) < _SHORT_TEXT or len(article.text) > _HALF * len(text)
    return (has_title or not (headline and is_headline(title, headline))) and has_text


def _thread_layouts(pages: list[TrainingPage]) -> list[LearnedLayout]:
    """A layout for the commonest markup of posts, then one for each that those so far cannot read."""
    signatures = Counter(_signature(_main(page)) for page in pages)
    left = sorted(pages, key=lambda page: (len(page.posts) > 1, signatures[_signature(_main(page))], len(page.posts)))
    layouts: list[LearnedLayout] = []
    for _ in range(2 * MOST_LAYOUTS):
        if not left or len(layouts) == MOST_LAYOUTS:
            break
        seed = left.pop()
        alike = [page for page in reversed(left) if _signature(_main(page)) == _signature(_main(seed))]
        # The other pages make the rules more general, unless one of them was misread.
        tried = [_thread_layout([seed, *alike]), _thread_layout([seed]) if alike else None]
        shares = [(_shares(layout, [seed, *left]), layout) for layout in tried if layout]
        share, layout = max(shares, key=lambda pair: round(sum(pair[0]), 1), default=([0.0], None))
        if layout and share[0] >= _HALF:
            layout.pages = [seed, *(page for page, read in zip(left, share[1:], strict=True) if read)]
            # Where a layout fits and only disagrees, the page was more likely misread.
            readings = zip(left, layout.read(left), strict=True)
            left = [page for page, posts in readings if len(posts) <= _HALF * len(page.posts)]
            layout.is_trusted = fmean(filter(None, share)) >= _TRUSTED
            layouts.append(layout)
    return layouts


def _main(page: TrainingPage) -> LabelledPost:
    return next(page.samples[role][-1] for role in ("post", "reply", "topic", "nested") if role in page.samples)


def _signature(sample: LabelledPost) -> tuple[str, str]:
    body = sample.body
    return body.tag, ((body.attr("class") or "").split() or [re.sub(r"\d+", "", body.attr("id") or "")])[0]


def _thread_layout(pages: list[TrainingPage]) -> LearnedLayout | None:
    blocks = _blocks(pages)
    if all(block.role in ("reply", "nested") for block in blocks):  # it would fit first pages, and lose their topics
        return None
    return LearnedLayout({"title": _title_rules(pages), "board": board_rules(pages)}, blocks, pages)


def _blocks(pages: list[TrainingPage]) -> list[LearnedBlock]:
    """For the posts of threads, or the comments under articles."""
    groups = {role: [page.samples[role] for page in pages if role in page.samples] for role in _ROLES}
    shared = [group for group in groups["post"] if len(group) > 1]
    if groups["topic"] and len(groups["topic"]) >= sum(group[0].post.kind == "topic" for group in shared):
        # The topic has markup of its own, so the like posts of a later page are replies.
        groups |= {"post": [], "reply": groups["reply"] + shared}
    elif groups["post"]:
        groups |= {"topic": [], "reply": []}
    blocks = (learn_block(role, _of_one_signature(groups[role])) for role in _ROLES if groups[role])
    return list(filter(None, blocks))


def _of_one_signature(groups: list[list[LabelledPost]]) -> list[LabelledPost]:
    """Like the largest group. A box that stands alone is less surely the post's own, so it serves only if all do."""
    model = max(groups, key=len)
    groups = [g for g in groups if _signature(g[-1]) == _signature(model[-1]) and (len(g) > 1 or len(model) == 1)]
    return [sample for group in groups for sample in group]


def _shares(layout: LearnedLayout, pages: list[TrainingPage]) -> list[float]:
    """For each page, how far the layout gives the posts that were found without it."""
    shares = []
    for page, posts in zip(pages, layout.read(pages), strict=True):
        ours, theirs = _marks(posts), _marks(page.posts)
        shares.append(2 * (ours & theirs).total() / (ours + theirs).total())
    return shares


def _marks(posts: list[Post]) -> Counter[object]:
    """What posts are compared by, with weights. A lone text is compared by lines, as a rule may keep a few more."""
    marks: Counter[object] = Counter()
    for post in posts:
        if len(posts) == 1:
            for line in post.text.split("\n"):
                marks[line] += len(line) + 1
        else:
            marks[post.text[:20]] += _POST_WEIGHT
            marks[post.author, post.text[:20]] += _POST_WEIGHT
    return marks
