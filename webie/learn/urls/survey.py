"""Analysis of a sample: which URL clusters the crawl should follow, and how they are paginated."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from difflib import SequenceMatcher
from functools import cached_property

from webie.learn.urls.addresses import Address
from webie.learn.urls.clusters import UrlCluster, clusters_of, is_alias, redirect_targets
from webie.learn.urls.pagination import PaginationRule, id_slot, pagers_of
from webie.learn.urls.patterns import USUAL, UrlPattern
from webie.learn.urls.sample import Sample
from webie.learn.urls.sampled import FetchedPage
from webie.learn.urls.vocabulary import vocabulary
from webie.model import SiteKind


@dataclass
class Survey:
    """What the sample shows at one moment; made anew after each round of pages."""

    sample: Sample
    given_kind: SiteKind | None

    def __post_init__(self) -> None:
        self.clusters = clusters_of(self.sample)
        self._pagers: dict[UrlCluster, list[PaginationRule]] = {}

    @cached_property
    def is_forum(self) -> bool:
        if self.given_kind:
            return self.given_kind == "forum"
        kinds = Counter(page.kind for cluster in self.clusters if cluster.role == "content" for page in cluster.fetched)
        lists = (cluster.fetched[0] for cluster in self.clusters if cluster.role == "list" and cluster.fetched)
        labels = (line.text.lower() for page in lists if page.headlines for line in page.lines)
        return kinds["thread"] > kinds["article"] or any(map(vocabulary("page", "forum").fullmatch, labels))

    @cached_property
    def kind(self) -> SiteKind:
        if self.given_kind or self.is_forum:
            return self.given_kind or "forum"
        pages = [page.html.source.lower() for cluster in self.content for page in cluster.fetched[:3]]
        return "blog" if any(map(vocabulary("page", "blog").search, pages)) else "news"

    def other_kind(self, cluster: UrlCluster) -> SiteKind | None:
        """The kind of a section that differs from its site, as a portal's forum does. Its pages and URLs must agree."""
        kinds = {self._evident_kind(each) for each in self.content}
        kind = self._evident_kind(cluster)
        return kind if kinds >= {"forum", "news"} and (kind == "forum") != self.is_forum else None

    def _evident_kind(self, cluster: UrlCluster) -> SiteKind | None:
        kinds = Counter(page.kind for page in cluster.fetched)
        is_named_forum = vocabulary("url", "forum").search(" ".join(cluster.links[0].address).lower())
        if kinds["thread" if is_named_forum else "article"] < max(2, kinds.total() / 2):
            return None
        return "forum" if is_named_forum else "news"

    @cached_property
    def content(self) -> list[UrlCluster]:
        """The clusters of threads or articles, without the other ways to reach the same ones."""
        kept: list[UrlCluster] = []
        found = [cluster for cluster in self.clusters if cluster.role == "content"]
        for cluster in sorted(found, key=lambda cluster: (cluster.has_fragments, -len(cluster.links))):
            if not is_alias(cluster, kept):
                kept.append(cluster)
        return kept + [target for cluster in kept for target in redirect_targets(cluster, kept)]

    @cached_property
    def candidates(self) -> list[UrlCluster]:
        """The clusters that may be lists: the entries, then the primary ones, the larger first."""
        found = [cluster for cluster in self.clusters if cluster.role == "list" and not self.is_later_pages(cluster)]
        return sorted(found, key=lambda f: (not f.is_entry, f.secondary, -len(self._posts_named(f))))

    def is_later_pages(self, cluster: UrlCluster) -> bool:
        """Whether its links are only another list's with a page number."""
        return cluster.pattern in self._later_patterns and not cluster.is_entry

    @cached_property
    def _later_patterns(self) -> set[UrlPattern]:
        lists = (cluster for cluster in self.clusters if cluster.role == "list")
        pairs = ((cluster.pattern, pager.pattern) for cluster in lists for pager in self.pagers(cluster))
        return {
            later for first, later in pairs if later != first and later.regex.startswith(first.regex) and first.slots
        }

    @cached_property
    def lists(self) -> list[UrlCluster]:
        """Each cluster that names posts or lists which those before it do not."""
        kept: list[UrlCluster] = []
        named: set[object] = set()
        for cluster in self.candidates:
            posts = self._posts_named(cluster)
            adds_posts = len(posts - named) > (len(posts) / 10 if cluster.secondary else 0)
            if cluster.is_entry or adds_posts or (posts and self._is_section(cluster)):
                kept.append(cluster)
                named |= posts
        kept += self._index_pages(kept)
        return kept + [target for cluster in kept for target in redirect_targets(cluster, kept + self.content)]

    def _is_section(self, cluster: UrlCluster) -> bool:
        """Whether it is worth reading though its posts are on other lists too: it may have its own tomorrow."""
        has_rows = any(self.sample.role(page) == "list" for page in cluster.fetched)
        # A forum's other lists are views of its boards.
        is_view = self.is_forum and cluster is not next(other for other in self.candidates if not other.is_entry)
        return has_rows and not (cluster.secondary or is_view or self.lists_everything)

    @cached_property
    def lists_everything(self) -> bool:
        """Whether all posts are on the main list, as on a blog whose front page has a pager."""
        return any(self.pagers(cluster) for cluster in self.candidates if cluster.is_entry)

    @cached_property
    def repeated_categories(self) -> list[UrlCluster]:
        """The clusters of categories, once a few of their pages have only named posts that the main list does."""
        found = [x for x in self.clusters if not x.is_entry and self.sample.filter.says(x.links[0].address, "listing")]
        named = [posts for x in found for page in x.fetched if (posts := set(self.posts_named_by(page)))]
        listed = {post for x in self.candidates if x.is_entry for post in self._posts_named(x)}
        is_repeated = self.lists_everything and len(named) >= USUAL and all(posts <= listed for posts in named)
        return [cluster for cluster in found if cluster not in self.content] if is_repeated else []

    def _index_pages(self, kept: list[UrlCluster]) -> list[UrlCluster]:
        """Indexes with no posts of their own, which are the only way to some of the lists."""
        indexes: list[UrlCluster] = []
        reached = {*self.sample.entries}.union(*(_links_of(f) - (set() if f.is_entry else f.addresses) for f in kept))
        wanted = {address for cluster in kept for address in cluster.addresses}
        for cluster in self.candidates:
            if cluster not in kept and not cluster.secondary and (gained := _links_of(cluster) & wanted - reached):
                indexes.append(cluster)
                reached |= gained
        return indexes

    def _posts_named(self, cluster: UrlCluster) -> set[object]:
        return {post for page in cluster.pages for post in self.posts_named_by(page)}

    def names_posts(self, page: FetchedPage) -> bool:
        return any(self.posts_named_by(page))

    def posts_named_by(self, page: FetchedPage) -> Iterator[object]:
        links = (link for link in page.links if link.address in self._post_keys)
        is_start = page is self.sample.start
        return (self._post_keys[link.address] for link in links if is_start or link not in self.sample.boilerplate)

    @cached_property
    def _post_keys(self) -> dict[Address, object]:
        """One value for all the addresses of a post, as far as that is known yet."""
        keys: dict[Address, object] = {}
        for cluster in self.content:
            key = id_slot(cluster) if self.is_forum else None
            for address in cluster.addresses:
                values = cluster.pattern.values(address.path)
                keys[address] = (cluster, values[key]) if values and key is not None else address
        return keys

    def possible_pagers(self, cluster: UrlCluster) -> list[PaginationRule]:
        if cluster not in self._pagers:
            content = cluster in self.content
            posts = [] if content else [other.pattern for other in self.content]
            posts += [pager.pattern for other in self.content if not content for pager in self.possible_pagers(other)]
            pagers = pagers_of(cluster, content=content)
            self._pagers[cluster] = [pager for pager in pagers if pager.pattern not in posts]
        return self._pagers[cluster]

    def pagers(self, cluster: UrlCluster) -> list[PaginationRule]:
        """The pagers that no sampled page has disproved."""
        return [pager for pager in self.possible_pagers(cluster) if self._holds(pager, cluster)]

    def _holds(self, pager: PaginationRule, cluster: UrlCluster) -> bool:
        tried = [step for step in pager.onward if step.link.address in self.sample.fetched]
        reached = [(step.page, page) for step in tried if (page := self.sample.fetched[step.link.address])]
        if cluster in self.content:
            # Where the bare URL shows the newest comments, the last page repeats it and the first is the other one.
            reached += [(s.page, page) for s in pager.to_first if (page := self.sample.fetched.get(s.link.address))]
            return not tried or any(_continues(before, after) for before, after in reached)
        return not tried or any(
            self.sample.role(after) == "list" or self._names_more(before, after) for before, after in reached
        )

    def _names_more(self, before: FetchedPage, after: FetchedPage) -> bool:
        return bool(set(self.posts_named_by(after)) - set(self.posts_named_by(before)))

    def opens_at_first_page(self, pager: PaginationRule) -> bool:
        """False where the bare URL shows the newest comments, so that page 1 is another page."""
        pairs = [(step.page, self.sample.fetched.get(step.link.address)) for step in pager.to_first]
        compared = [len(first.wording - bare.wording) <= 1 for bare, first in pairs if first]
        return all(compared) if compared else not pairs


def _continues(before: FetchedPage, after: FetchedPage) -> bool:
    """The same title over other text."""
    alike = SequenceMatcher(None, before.title[:200], after.title[:200]).ratio() > 0.6
    return alike and after.address != before.address and bool(after.wording - before.wording)


def _links_of(cluster: UrlCluster) -> set[Address]:
    return {link.address for page in cluster.pages for link in page.links}
