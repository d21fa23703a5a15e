"""Choosing the pages of an unknown site from which to learn it. The caller does the fetching."""

from collections.abc import Iterable, Iterator
from itertools import islice, zip_longest
from typing import NamedTuple

from webie.auto.classify import obstacle
from webie.learn.urls.clusters import Family, is_alias
from webie.learn.urls.learned import LearnedSite, learn_site
from webie.learn.urls.pagination import Step, Turn
from webie.learn.urls.sample import Sample
from webie.learn.urls.survey import Survey
from webie.learn.urls.visits import Address, Link, address_of, visit
from webie.model import Obstacle, SiteKind
from webie.page import Html

BATCH = 4
LISTS = 8  # first pages of one family of lists
POSTS = 12  # of the main family of threads or articles
POSTS_WITHOUT_PAGER = 40  # while none has shown a second page
LONGEST_WALK = 40  # pages of the main list
DEAD_ENDS = 8  # families of menu links that may prove useless


class Wish(NamedTuple):
    link: Link
    first_page: Address | None = None  # for a pager's link


class Sampler:
    """Ask `next_urls`, `feed` each of them, and go on until there are none; then take the `result`."""

    BUDGET = 150

    def __init__(self, start_url: str, kind: SiteKind | None = None, limit: int | None = None) -> None:
        """`limit` is the user's limit of pages."""
        self._limit = min(limit or self.BUDGET, self.BUDGET)
        self.cut_at: int | None = None  # the limit, if it ended the sampling early
        self.start_url, self.kind = start_url, kind
        self.obstacle: Obstacle | None = None  # the last one met
        self.requests = 0
        self._sample: Sample | None = None

    def next_urls(self) -> list[str]:
        if self._sample is None:
            return [] if self.requests else [self.start_url]
        wishes: dict[Address, Wish] = {}
        for wish in _first_stage(Survey(self._sample, self.kind)):
            wishes.setdefault(wish.link.address, wish)
        chosen = list(wishes.values())[: max(0, min(BATCH, self._limit - self.requests))]
        if wishes and not chosen and self._limit < self.BUDGET:
            self.cut_at = self._limit
        for link, first_page in chosen:
            self._sample.visits[link.address] = None  # so that a URL which is never fed is not asked for again
            if first_page:
                self._sample.first_pages[link.address] = first_page
        return [wish.link.url for wish in chosen]

    def feed(self, url: str, html: Html | None) -> None:
        """The page for a URL of `next_urls`, with its final URL; None if it could not be had."""
        self.requests += 1
        met = obstacle(html) if html else None
        self.obstacle = met or self.obstacle
        seen = visit(url, html) if html and not met else None
        if self._sample:
            self._sample.add(address_of(url), seen if seen and self._sample.covers(seen.address) else None)
        elif seen:
            self._sample = Sample(seen)

    def result(self, examples: dict[str, str] | None = None) -> LearnedSite | None:
        """The templates, or None if no page held a post. `examples` correct fields, as for `learn_template`."""
        survey = Survey(self._sample, self.kind) if self._sample else None
        return learn_site(survey, examples, self.cut_at) if survey and survey.content else None


def _first_stage(survey: Survey) -> list[Wish]:
    """Lists come before posts, since they show which links to posts are the site's usual ones."""
    for stage in (_new_headlines, _new_menus, _more_lists, _list_turns, _more_posts, _post_turns, _last_resorts):
        wishes = [wish for wish in stage(survey) if wish.link.address not in survey.sample.visits]
        if wishes:
            return wishes
    return []


def _probe(family: Family) -> list[Wish]:
    """One member; a second and a third only if those before could not be had."""
    return [Wish(link) for link in _busiest_first(family)[:1]] if not family.visits and family.tried < 3 else []


def _new_headlines(survey: Survey) -> Iterator[Wish]:
    for family in survey.families:
        doubtful = family.jumps or is_alias(family, survey.content)
        if family.headline and not family.visits and not doubtful:
            yield from _probe(family)


def _new_menus(survey: Survey) -> Iterator[Wish]:
    menus = [family for family in survey.families if not (family.headline or family.secondary)]
    menus = [family for family in menus if not survey.is_later_pages(family)]
    useful = {*survey.lists, *survey.content}
    left = DEAD_ENDS * (1 if survey.content else 3) - sum(f.tried > 0 and f not in useful for f in menus)
    menus.sort(key=lambda family: (not family.is_entry, not family.shape.slots, -len(family.links)))
    return islice((wish for family in menus for wish in _probe(family)), max(left, 0))


def _more_lists(survey: Survey) -> Iterator[Wish]:
    for family in survey.candidates:
        names_posts = any(map(survey.names_posts, family.visits))
        if family in survey.lists:  # these pages are needed anyway
            wanted = LISTS if survey.turns(family) and len(survey.content) < 2 else LISTS * 3
        elif family.secondary:
            wanted = 0
        else:
            wanted = LISTS if names_posts or family.headline or not survey.content else 3
        yield from map(Wish, _spread(family.untried, wanted - family.tried))
    for family in survey.families:  # a verdict on one page is too weak to leave a large family out
        if family.role == "content" and family.tried < 3 and not family.headline:
            yield from map(Wish, family.untried[:1])


def _list_turns(survey: Survey) -> Iterator[Wish]:
    """The second page of each kind of list, and the last, whose links may be of an older shape."""
    naming = [f for f in survey.candidates if not f.secondary and any(map(survey.names_posts, f.visits))]
    main = next((family for family in naming if survey.turns(family)), None)
    for family in survey.candidates:
        for turn in survey.turns(family) if family in survey.lists or family in naming else ():
            if not any(step.link.address in survey.sample.visits for step in turn.onward):
                yield from map(_turn_to, turn.onward[-1:] + turn.onward[: family in survey.lists])
            elif family is main and any(other in survey.lists for other in naming[naming.index(main) + 1 :]):
                yield from _walk(family, turn)


def _walk(family: Family, turn: Turn) -> Iterator[Wish]:
    """All of a short main list: it is needed anyway, and shows which other lists only repeat it."""
    shown = sum(max((s.link.number or 0 for s in turn.steps if s.visit is page), default=1) for page in family.visits)
    if max(shown, len(family.pages)) > LONGEST_WALK:
        return
    for page in family.pages:
        for link in page.pager:
            values = turn.shape.values(link.address.path)
            if values and int(values[turn.page]) != turn.first:
                yield Wish(link, family.sample.first_pages.get(page.asked, page.asked))


def _more_posts(survey: Survey) -> Iterator[Wish]:
    for rank, family in enumerate(survey.content):
        paged = len({step.visit for turn in survey.turns(family) for step in turn.steps}) > 1
        share = len(family.links) / sum(len(other.links) for other in survey.content)
        wanted = max((POSTS if paged else POSTS_WITHOUT_PAGER) * share, 3 if rank else POSTS)
        yield from map(Wish, _busiest_first(family)[: max(round(wanted) - family.tried, 0)])


def _post_turns(survey: Survey) -> Iterator[Wish]:
    for family in survey.content:
        for turn in survey.possible_turns(family):
            yield from map(_turn_to, turn.onward[:2])
            if turn.shape != family.shape:
                yield from map(_turn_to, turn.to_first[:1])


def _last_resorts(survey: Survey) -> Iterator[Wish]:
    """Links that jump to a post, and archives, count only where nothing better leads to the posts."""
    paged = any(survey.turns(family) for family in survey.lists)
    for family in survey.families:
        if (family.headline and not survey.content) or (family.secondary and not paged and not survey.is_forum):
            yield from _probe(family)


def _turn_to(step: Step) -> Wish:
    return Wish(step.link, step.visit.asked)


def _busiest_first(family: Family) -> list[Link]:
    """Untried members: those whose rows tell of more pages, then the rest from all over the lists."""
    busy = {address for page in filter(None, family.sample.visits.values()) for address in page.busy}
    plain = [link for link in family.untried if link.role == "headline" and not link.fragment] or family.untried
    mixed = zip_longest([link for link in plain if link.address in busy], _spread(plain, POSTS_WITHOUT_PAGER))
    return _one_each(link for pair in mixed for link in pair if link)


def _one_each(links: Iterable[Link]) -> list[Link]:
    """A pinned thread has a URL for each page of each list, but one title."""
    return list({link.text or link.url: link for link in links}.values())


def _spread(links: list[Link], count: int) -> list[Link]:
    """So many links, evenly apart, in an order of which every beginning is spread too."""
    order = sorted(range(len(links)), key=lambda index: index * 0.618 % 1)
    return [links[index] for index in order[: max(count, 0)]]
