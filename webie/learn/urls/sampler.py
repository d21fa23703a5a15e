"""Choosing the pages of an unknown site from which to learn it. The caller does the fetching."""

from collections.abc import Iterable, Iterator
from itertools import islice, zip_longest
from typing import NamedTuple

from webie.auto.classify import obstacle
from webie.learn.urls.addresses import Address, address_of
from webie.learn.urls.clusters import UrlCluster, is_alias
from webie.learn.urls.exclusions import USELESS
from webie.learn.urls.learned import LearnedSite, learn_site
from webie.learn.urls.links import Link
from webie.learn.urls.lookalikes import borrowed
from webie.learn.urls.pagination import PagerLink, PaginationRule
from webie.learn.urls.patterns import USUAL
from webie.learn.urls.sample import Sample
from webie.learn.urls.sampled import FetchedPage
from webie.learn.urls.survey import Survey
from webie.model import Obstacle, SiteKind
from webie.page import Html
from webie.templates import Template

BATCH = 4
LISTS = 8  # first pages of one cluster of lists
POSTS = 12  # of the main cluster of threads or articles
POSTS_WITHOUT_PAGER = 40  # while none has shown a second page
LONGEST_WALK = 40  # pages of the main list
DEAD_ENDS = 8  # clusters of menu links that may prove useless


class Candidate(NamedTuple):
    """A link that is worth sampling."""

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
        if self._sample is None or self.cut_at:
            return [] if self.requests else [self.start_url]
        candidates: dict[Address, Candidate] = {}
        for candidate in _first_stage(Survey(self._sample, self.kind), posts_first=self.requests * 2 >= self._limit):
            candidates.setdefault(candidate.link.address, candidate)
        chosen = list(candidates.values())[: max(0, min(BATCH, self._limit - self.requests))]
        if candidates and not chosen and self._limit < self.BUDGET:
            self.cut_at = self._limit
        for link, first_page in chosen:
            self._sample.fetched[link.address] = None  # so that a URL which is never fed is not asked for again
            if first_page:
                self._sample.first_pages[link.address] = first_page
        return [candidate.link.url for candidate in chosen]

    def feed(self, url: str, html: Html | None) -> None:
        """The page for a URL of `next_urls`, with its final URL; None if it could not be had."""
        self.requests += 1
        met = obstacle(html) if html else None
        self.obstacle = met or self.obstacle
        seen = FetchedPage(html, url) if html and not met else None
        if self._sample:
            self._sample.add(address_of(url), seen if seen and self._sample.filter.covers(seen.address) else None)
        elif seen:
            self._sample = Sample(seen)

    @property
    def pages(self) -> list[FetchedPage]:
        """Those that could be had, the start first."""
        return self._sample.pages if self._sample else []

    @property
    def theme(self) -> str:
        return self._sample.theme if self._sample else ""

    def borrowed(self, template: Template) -> LearnedSite | None:
        """Another forum's templates for this one, if they fit the sample."""
        return borrowed(template, Survey(self._sample, self.kind)) if self._sample else None

    def stop(self) -> None:
        """End the sampling early."""
        self.cut_at = self.requests

    def result(self, examples: dict[str, str] | None = None) -> LearnedSite | None:
        """The templates, or None if no page held a post. `examples` correct fields, as for `learn_template`."""
        survey = Survey(self._sample, self.kind) if self._sample else None
        return learn_site(survey, examples, self.cut_at) if survey and survey.content else None


def _first_stage(survey: Survey, *, posts_first: bool) -> list[Candidate]:
    """Lists show which links to posts are the usual ones, so they come first while half of the budget is left."""
    lists, posts = (_front_pager, _new_menus, _more_lists, _list_pagers), (_more_posts, _post_pagers)
    for stage in (_new_headlines, *(posts[::-1] + lists if posts_first else lists + posts), _last_resorts):
        candidates = [candidate for candidate in stage(survey) if candidate.link.address not in survey.sample.fetched]
        if candidates:
            return candidates
    return []


def _probe(cluster: UrlCluster) -> list[Candidate]:
    """One member, and others only while those before could not be had. Half of a site's links may be dead."""
    tries = max(USUAL, min(len(cluster.links) // 2, POSTS))
    members = [] if cluster.fetched or cluster.tried >= tries else _multi_page_first(cluster)
    return [Candidate(members[cluster.tried % len(members)])] if members else []


def _new_headlines(survey: Survey) -> Iterator[Candidate]:
    for cluster in survey.clusters:
        doubtful = cluster.has_fragments or is_alias(cluster, survey.content)
        if cluster.headline and not cluster.fetched and not doubtful:
            yield from _probe(cluster)


def _front_pager(survey: Survey) -> Iterator[Candidate]:
    for cluster in survey.candidates:
        for pager in survey.pagers(cluster) if cluster.is_entry and survey.names_posts(cluster.fetched[0]) else ():
            yield from _walk(cluster, pager)


def _new_menus(survey: Survey) -> Iterator[Candidate]:
    menus = [cluster for cluster in survey.clusters if not (cluster.headline or cluster.secondary)]
    menus = [
        cluster for cluster in menus if not (survey.is_later_pages(cluster) or cluster in survey.repeated_categories)
    ]
    if survey.is_forum:
        menus = [cluster for cluster in menus if not survey.sample.filter.says(cluster.links[0].address, "ranking")]
    useful = {*survey.lists, *survey.content}
    left = DEAD_ENDS * (1 if survey.content else 3) - sum(f.tried > 0 and f not in useful for f in menus)
    menus.sort(
        key=lambda cluster: (
            not cluster.is_entry,
            not cluster.names_section,
            not cluster.pattern.slots,
            -len(cluster.links),
        )
    )
    return islice((candidate for cluster in menus for candidate in _probe(cluster)), max(left, 0))


def _more_lists(survey: Survey) -> Iterator[Candidate]:
    for cluster in survey.candidates:
        names_posts = any(map(survey.names_posts, cluster.fetched))
        if cluster in survey.lists:  # these pages are needed anyway
            wanted = LISTS if survey.pagers(cluster) and len(survey.content) < 2 else LISTS * 3
        elif cluster.secondary or cluster in survey.repeated_categories:
            wanted = 0
        else:
            wanted = USELESS if names_posts or cluster.headline or not (survey.is_forum and survey.content) else USUAL
        yield from map(Candidate, _spread(cluster.untried, wanted - cluster.tried))
    for cluster in survey.clusters:  # a verdict on one page is too weak to leave a large cluster out
        if cluster.role == "content" and cluster.tried < USUAL and not cluster.headline:
            yield from map(Candidate, cluster.untried[:1])


def _list_pagers(survey: Survey) -> Iterator[Candidate]:
    """The second page of each kind of list, and the last, whose links may be of an older pattern."""
    naming = [f for f in survey.candidates if not f.secondary and any(map(survey.names_posts, f.fetched))]
    main = next((cluster for cluster in naming if survey.pagers(cluster)), None)
    for cluster in survey.candidates:
        for pager in survey.pagers(cluster) if cluster in survey.lists or cluster in naming else ():
            if not any(step.link.address in survey.sample.fetched for step in pager.onward):
                yield from map(_later_page, pager.onward[-1:] + pager.onward[: cluster in survey.lists])
            elif cluster is main and any(other in survey.lists for other in naming[naming.index(main) + 1 :]):
                yield from _walk(cluster, pager)


def _walk(cluster: UrlCluster, pager: PaginationRule) -> Iterator[Candidate]:
    """All of a short main list: it is needed anyway, and shows which other lists only repeat it."""
    shown = sum(max((s.link.number or 0 for s in pager.steps if s.page is page), default=1) for page in cluster.fetched)
    if max(shown, len(cluster.pages)) > LONGEST_WALK:
        return
    listed: set[Address] = set()
    for page in cluster.pages:
        rows = {link.address for link in page.headlines} - listed
        listed |= rows
        for link in page.pager if rows else ():  # some lists answer any number past their end with their last page
            values = pager.pattern.values(link.address.path)
            if values and int(values[pager.page]) != pager.first:
                yield Candidate(link, cluster.sample.first_pages.get(page.asked, page.asked))


def _more_posts(survey: Survey) -> Iterator[Candidate]:
    for rank, cluster in enumerate(survey.content):
        paged = len({step.page for pager in survey.pagers(cluster) for step in pager.steps}) > 1
        share = len(cluster.links) / sum(len(other.links) for other in survey.content)
        wanted = max((POSTS if paged else POSTS_WITHOUT_PAGER) * share, 3 if rank else POSTS)
        left = min(round(wanted) - len(cluster.fetched), 2 * round(wanted) - cluster.tried)
        yield from map(Candidate, _multi_page_first(cluster)[: max(left, 0)])


def _post_pagers(survey: Survey) -> Iterator[Candidate]:
    for cluster in survey.content:
        for pager in survey.possible_pagers(cluster):
            yield from map(_later_page, pager.onward[:2])
            if pager.pattern != cluster.pattern:
                yield from map(_later_page, pager.to_first[:1])


def _last_resorts(survey: Survey) -> Iterator[Candidate]:
    """Links that jump to a post, and archives, count only where nothing better leads to the posts."""
    paged = any(survey.pagers(cluster) for cluster in survey.lists)
    for cluster in survey.clusters:
        is_by_date = not survey.sample.filter.says(cluster.links[0].address, "secondary")
        may_add = not (survey.is_forum or survey.lists_everything) and (is_by_date or not paged)
        if (cluster.headline and not survey.content) or (cluster.secondary and may_add):
            yield from _probe(cluster)


def _later_page(step: PagerLink) -> Candidate:
    return Candidate(step.link, step.page.asked)


def _multi_page_first(cluster: UrlCluster) -> list[Link]:
    """Untried members: those whose rows tell of more pages, then the rest from all over the lists."""
    multi_page = {address for page in cluster.sample.pages for address in page.multi_page}
    plain = [link for link in cluster.untried if link.role == "headline" and not link.fragment] or cluster.untried
    mixed = zip_longest([link for link in plain if link.address in multi_page], _spread(plain, POSTS_WITHOUT_PAGER))
    return _one_each(link for pair in mixed for link in pair if link)


def _one_each(links: Iterable[Link]) -> list[Link]:
    """A pinned thread has a URL for each page of each list, but one title."""
    return list({link.text or link.url: link for link in links}.values())


def _spread(links: list[Link], count: int) -> list[Link]:
    """So many links, evenly apart, in an order of which every beginning is spread too."""
    order = sorted(range(len(links)), key=lambda index: index * 0.618 % 1)
    return [links[index] for index in order[: max(count, 0)]]
