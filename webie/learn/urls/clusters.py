"""URL clustering: the links of a sample grouped by pattern, each group judged by its fetched members."""

import re
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Literal

from webie.learn.urls.addresses import Address, is_index
from webie.learn.urls.generalisation import generalise
from webie.learn.urls.links import Link
from webie.learn.urls.patterns import NUMBER, USUAL, UrlPattern, patterns_of
from webie.learn.urls.roles import headline_key, shows_headline
from webie.learn.urls.sample import Sample
from webie.learn.urls.sampled import FetchedPage

Role = Literal["content", "list"]
# The sections with pages of one pattern, from which any other section is taken to have them too.
SECTIONS: dict[Role, int] = {"content": 2, "list": 4}
# The share of a cluster's pages that must be posts. A crawl knows a list among posts, but not a post among lists.
_POSTS_OF_HEADLINES, _POSTS_OF_MENUS = 1 / 3, 2 / 3
_REPLY_MARK = re.compile(r"^\W*(?:re|aw|回复|答复)\s*[:：]", re.IGNORECASE)


@dataclass(eq=False)
class UrlCluster:
    """The links of one pattern, which are either headlines or menu links."""

    pattern: UrlPattern
    links: list[Link]
    headline: bool
    sample: Sample = field(repr=False)

    @cached_property
    def addresses(self) -> set[Address]:
        return {link.address for link in self.links}

    @cached_property
    def tried(self) -> int:
        return sum(address in self.sample.fetched for address in self.addresses)

    @cached_property
    def untried(self) -> list[Link]:
        return [link for link in self.links if link.address not in self.sample.fetched]

    @cached_property
    def fetched(self) -> list[FetchedPage]:
        return list(dict.fromkeys(filter(None, (self.sample.fetched.get(link.address) for link in self.links))))

    @cached_property
    def pages(self) -> list[FetchedPage]:
        """Its fetched members, and the pages that their pagers led to."""
        later = (asked for asked, first in self.sample.first_pages.items() if first in self.addresses)
        return list(dict.fromkeys([*self.fetched, *filter(None, map(self.sample.fetched.get, later))]))

    @cached_property
    def titles(self) -> set[str]:
        return {_title_key(link.text) for link in self.links if link.role == "headline"}

    @cached_property
    def has_fragments(self) -> bool:
        """Whether its links mostly point into a page, as those to a thread's last post do."""
        return sum(bool(link.fragment) for link in self.links) * 2 > len(self.links)

    @cached_property
    def is_entry(self) -> bool:
        return not self.addresses.isdisjoint(self.sample.entries)

    @cached_property
    def names_section(self) -> bool:
        """Whether one of its links says "news" or the like."""
        return any(link.names_section for link in self.links)

    @cached_property
    def secondary(self) -> bool:
        """By tag, author or date: lists that repeat the main ones."""
        marked = sum(map(self.sample.filter.is_secondary, self.addresses))
        return marked * 2 > len(self.addresses) and not self.is_entry

    @cached_property
    def role(self) -> Role | None:
        """None until a member has been seen. Whatever holds no posts may lead to some, and is a list so far."""
        if not self.fetched:
            return None
        if self.sample.start.address in self.addresses and self.sample.starts_at_post:
            return "content"
        posts = sum(map(self._holds_post, self.fetched))
        share = _POSTS_OF_HEADLINES if self.headline else _POSTS_OF_MENUS
        return "content" if posts > share * len(self.fetched) else "list"

    def _holds_post(self, page: FetchedPage) -> bool:
        sample = self.sample
        if page is sample.start or is_index(page.asked.path, sample.folder) or sample.role(page) != "post":
            return False
        if self.headline:  # one URL makes no rule, unless a list vouches for it
            return bool(self.pattern.slots) or any(link.promises_post for link in self.links)
        if self.secondary or sample.filter.says(page.address, "listing"):
            return False
        text = next((link.text for link in self.links if link.address in (page.asked, page.address)), "")
        return len(self.links) >= USUAL and page.kind != "other" and shows_headline(page, text)


def _title_key(text: str) -> str:
    """Enough of a title to know it again where it is cut short."""
    return headline_key(_REPLY_MARK.sub("", text))


def clusters_of(sample: Sample) -> list[UrlCluster]:
    """Those of headlines first; the larger first."""
    headlines = _merged(_clusters(sample.headlines.values(), sample, headline=True))
    menus: list[Link] = []
    for address, link in sample.menus.items():
        if address not in sample.headlines:
            # A bare title would claim /about/ and /sports/ as well.
            owner = next((f for f in headlines if _is_specific(f.pattern) and f.pattern.matches(address.path)), None)
            (owner.links if owner else menus).append(link)
    return [*headlines, *_merged(_clusters(menus, sample, headline=False))]


def _clusters(links: Iterable[Link], sample: Sample, *, headline: bool) -> list[UrlCluster]:
    by_path = defaultdict(list)
    for link in links:
        by_path[link.address.path].append(link)
    clusters = [
        UrlCluster(pattern, [link for path in paths for link in by_path[path]], headline, sample)
        for pattern, paths in patterns_of(by_path).items()
    ]
    return sorted(clusters, key=lambda cluster: -len(cluster.links))


def _is_specific(pattern: UrlPattern) -> bool:
    return NUMBER in pattern.slots or len(pattern.fixed_text.partition(".")[0].strip("/")) > 0


def _merged(clusters: list[UrlCluster]) -> list[UrlCluster]:
    """Fold each cluster into a wider one of its role, such as /note-12/ into /any-title/."""
    wide: dict[UrlPattern, Role] = {cluster.pattern: "content" for cluster in clusters if cluster.role == "content"}
    wide |= _across_sections(clusters)
    order = sorted(wide, key=lambda pattern: len(pattern.fixed_text) + pattern.slots.count(NUMBER))
    groups: dict[UrlPattern, list[UrlCluster]] = defaultdict(list)
    for cluster in clusters:
        patterns = (
            pattern
            for pattern in order
            if cluster.role in (None, wide[pattern]) and (cluster.headline or not cluster.secondary)
        )
        owner = next(
            (pattern for pattern in patterns if all(pattern.matches(a.path) for a in cluster.addresses)),
            cluster.pattern,
        )
        groups[owner].append(cluster)
    joined = [
        replace(group[0], pattern=pattern, links=[link for cluster in group for link in cluster.links])
        for pattern, group in groups.items()
    ]
    return sorted(joined, key=lambda cluster: -len(cluster.links))


def _across_sections(clusters: list[UrlCluster]) -> dict[UrlPattern, Role]:
    """Patterns with any folder where the sample has several, unless a link of another kind would match them too."""
    wider: dict[UrlPattern, Role] = {}
    for role, fewest in SECTIONS.items():
        alike = [cluster for cluster in clusters if cluster.role == role and not cluster.secondary]
        alike = [x for x in alike if role == "content" or any(x.sample.role(page) == "list" for page in x.fetched)]
        if len(alike) >= fewest:
            others = _counterexamples(alike[0].sample, role) - {a.path for cluster in alike for a in cluster.addresses}
            wider |= dict.fromkeys(generalise([cluster.pattern for cluster in alike], fewest, others), role)
    return wider


def _counterexamples(sample: Sample, role: Role) -> set[str]:
    if role == "list":
        return {address.path for address, link in sample.headlines.items() if link.promises_post}
    lists = [page for page in sample.pages if sample.role(page) == "list"]
    labels = (link for page in lists for link in page.links if link.text and link.role != "headline")
    others = {link.address for link in labels} - sample.headlines.keys()
    return {address.path for address in others.union(page.asked for page in lists)}


def is_alias(cluster: UrlCluster, kept: list[UrlCluster]) -> bool:
    """Whether its links are other ways to threads or articles that the `kept` clusters already name."""
    return any(
        cluster.has_fragments
        or (len(cluster.titles & other.titles) * 2 > len(cluster.titles) and not _shows_other_text(cluster, other))
        or (cluster.fetched and all(_is_page_of(page, other) for page in cluster.fetched))
        for other in kept
    )


def _shows_other_text(cluster: UrlCluster, other: UrlCluster) -> bool:
    """A site's titles may be few and alike."""
    twins = [(a, b) for a in cluster.fetched for b in other.fetched if a.title == b.title]
    return any(len(a.wording & b.wording) * 2 < len(a.wording) for a, b in twins) and not any(
        _is_page_of(page, other) for page in cluster.fetched
    )


def _is_page_of(page: FetchedPage, cluster: UrlCluster) -> bool:
    """It was redirected to a member, or gives one as its own address, or its title links to one."""
    own = [link.address for link in page.links if len(link.text) > 5 and link.text in page.title]
    own += [page.address, page.declared_address]
    return not cluster.pattern.matches(page.asked.path) and any(
        cluster.pattern.matches(address.path) for address in own
    )


def redirect_targets(cluster: UrlCluster, known: list[UrlCluster]) -> list[UrlCluster]:
    """The patterns that a cluster's links are redirected to, which the crawl has to accept too."""
    unmatched = [
        Link(page.url, page.address, page.title, "menu")
        for page in cluster.fetched
        if cluster.sample.filter.covers(page.address) and not any(f.pattern.matches(page.address.path) for f in known)
    ]
    return _clusters(unmatched, cluster.sample, headline=cluster.headline)
