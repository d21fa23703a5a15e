"""Which families of a sample the crawl should follow, and how their pages turn."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from difflib import SequenceMatcher
from functools import cached_property

from webie.learn.urls.clusters import Family, families_of, is_alias, landings_of
from webie.learn.urls.pagination import Turn, id_slot, turns_of
from webie.learn.urls.patterns import Shape
from webie.learn.urls.sample import Sample
from webie.learn.urls.visits import Address, Visit
from webie.learn.urls.vocabulary import pattern
from webie.model import SiteKind


@dataclass
class Survey:
    """What the sample shows at one moment; made anew after each round of pages."""

    sample: Sample
    given_kind: SiteKind | None

    def __post_init__(self) -> None:
        self.families = families_of(self.sample)
        self._turns: dict[Family, list[Turn]] = {}

    @cached_property
    def is_forum(self) -> bool:
        if self.given_kind:
            return self.given_kind == "forum"
        kinds = Counter(visit.kind for family in self.families if family.role == "content" for visit in family.visits)
        return kinds["thread"] > kinds["article"]

    @cached_property
    def kind(self) -> SiteKind:
        if self.given_kind or self.is_forum:
            return self.given_kind or "forum"
        pages = [visit.html.source.lower() for family in self.content for visit in family.visits[:3]]
        return "blog" if any(map(pattern("page", "blog").search, pages)) else "news"

    @cached_property
    def content(self) -> list[Family]:
        """The families of threads or articles, without the other ways to reach the same ones."""
        kept: list[Family] = []
        found = [family for family in self.families if family.role == "content"]
        for family in sorted(found, key=lambda family: (family.jumps, -len(family.links))):
            if not is_alias(family, kept):
                kept.append(family)
        return kept + [landing for family in kept for landing in landings_of(family, kept)]

    @cached_property
    def candidates(self) -> list[Family]:
        """The families that may be lists: the entries, then the primary ones, the larger first."""
        found = [family for family in self.families if family.role == "list" and not self.is_later_pages(family)]
        return sorted(found, key=lambda f: (not f.is_entry, f.secondary, -len(self._posts_named(f))))

    def is_later_pages(self, family: Family) -> bool:
        """Whether its links are only another list's with a page number."""
        return family.shape in self._later_shapes and not family.is_entry

    @cached_property
    def _later_shapes(self) -> set[Shape]:
        lists = (family for family in self.families if family.role == "list")
        pairs = ((family.shape, turn.shape) for family in lists for turn in self.turns(family))
        return {
            later for first, later in pairs if later != first and later.regex.startswith(first.regex) and first.slots
        }

    @cached_property
    def lists(self) -> list[Family]:
        """Each family that names posts or lists which those before it do not."""
        kept: list[Family] = []
        named: set[object] = set()
        for family in self.candidates:
            posts = self._posts_named(family)
            if family.is_entry or len(posts - named) > (len(posts) / 10 if family.secondary else 0):
                kept.append(family)
                named |= posts
        kept += self._bridges(kept)
        return kept + [landing for family in kept for landing in landings_of(family, kept + self.content)]

    def _bridges(self, kept: list[Family]) -> list[Family]:
        """Indexes with no posts of their own, which are the only way to some of the lists."""
        bridges: list[Family] = []
        reached = {*self.sample.entries}.union(*(_links_of(f) - (set() if f.is_entry else f.addresses) for f in kept))
        wanted = {address for family in kept for address in family.addresses}
        for family in self.candidates:
            if family not in kept and not family.secondary and (gained := _links_of(family) & wanted - reached):
                bridges.append(family)
                reached |= gained
        return bridges

    def _posts_named(self, family: Family) -> set[object]:
        return {post for visit in family.pages for post in self.posts_named_by(visit)}

    def names_posts(self, visit: Visit) -> bool:
        return any(self.posts_named_by(visit))

    def posts_named_by(self, visit: Visit) -> Iterator[object]:
        return (self._post_keys[link.address] for link in visit.links if link.address in self._post_keys)

    @cached_property
    def _post_keys(self) -> dict[Address, object]:
        """One value for all the addresses of a post, as far as that is known yet."""
        keys: dict[Address, object] = {}
        for family in self.content:
            key = id_slot(family) if self.is_forum else None
            for address in family.addresses:
                values = family.shape.values(address.path)
                keys[address] = (family, values[key]) if values and key is not None else address
        return keys

    def possible_turns(self, family: Family) -> list[Turn]:
        if family not in self._turns:
            content = family in self.content
            posts = [] if content else [other.shape for other in self.content]
            posts += [turn.shape for other in self.content if not content for turn in self.possible_turns(other)]
            turns = turns_of(family, content=content)
            self._turns[family] = [turn for turn in turns if turn.shape not in posts]
        return self._turns[family]

    def turns(self, family: Family) -> list[Turn]:
        """The turns that no sampled page has disproved."""
        return [turn for turn in self.possible_turns(family) if self._holds(turn, family)]

    def _holds(self, turn: Turn, family: Family) -> bool:
        tried = [step for step in turn.onward if step.link.address in self.sample.visits]
        reached = [(step.visit, visit) for step in tried if (visit := self.sample.visits[step.link.address])]
        if family in self.content:
            # Where the bare URL shows the newest comments, the last page repeats it and the first is the other one.
            reached += [(s.visit, page) for s in turn.to_first if (page := self.sample.visits.get(s.link.address))]
            return not tried or any(_continues(before, after) for before, after in reached)
        return not tried or any(after.kind == "list" or self._names_more(before, after) for before, after in reached)

    def _names_more(self, before: Visit, after: Visit) -> bool:
        return bool(set(self.posts_named_by(after)) - set(self.posts_named_by(before)))

    def opens_at_first_page(self, turn: Turn) -> bool:
        """False where the bare URL shows the newest comments, so that page 1 is another page."""
        pairs = [(step.visit, self.sample.visits.get(step.link.address)) for step in turn.to_first]
        compared = [len(first.wording - bare.wording) <= 1 for bare, first in pairs if first]
        return all(compared) if compared else not pairs


def _continues(before: Visit, after: Visit) -> bool:
    """The same title over other text."""
    alike = SequenceMatcher(None, before.title[:200], after.title[:200]).ratio() > 0.6
    return alike and after.address != before.address and bool(after.wording - before.wording)


def _links_of(family: Family) -> set[Address]:
    return {link.address for visit in family.pages for link in visit.links}
