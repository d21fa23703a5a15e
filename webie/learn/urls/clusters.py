"""The links of a sample in families of one shape, and what the sampled members show each family to be."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Literal

from webie.learn.urls.patterns import NUMBER, Shape, shapes_of, slug
from webie.learn.urls.sample import Sample, is_index
from webie.learn.urls.visits import Address, Link, Visit, address_of
from webie.learn.urls.vocabulary import pattern
from webie.page import declared_url

Role = Literal["content", "list"]
CHANNELS = 4  # sections with pages of one shape, from which any other section is taken to have them too
_REPLY_MARK = re.compile(r"^\W*(?:re|aw|回复|答复)\s*[:：]|\W", re.IGNORECASE)


@dataclass(eq=False)
class Family:
    shape: Shape
    links: list[Link]
    headline: bool
    sample: Sample = field(repr=False)

    @cached_property
    def addresses(self) -> set[Address]:
        return {link.address for link in self.links}

    @cached_property
    def tried(self) -> int:
        return sum(address in self.sample.visits for address in self.addresses)

    @cached_property
    def untried(self) -> list[Link]:
        return [link for link in self.links if link.address not in self.sample.visits]

    @cached_property
    def visits(self) -> list[Visit]:
        return list(dict.fromkeys(filter(None, (self.sample.visits.get(link.address) for link in self.links))))

    @cached_property
    def pages(self) -> list[Visit]:
        """Its visits, and the pages that their pagers led to."""
        later = (asked for asked, first in self.sample.first_pages.items() if first in self.addresses)
        return list(dict.fromkeys([*self.visits, *filter(None, map(self.sample.visits.get, later))]))

    @cached_property
    def titles(self) -> set[str]:
        return {_title_key(link.text) for link in self.links if link.role == "headline"}

    @cached_property
    def jumps(self) -> bool:
        """Whether its links mostly point into a page, as those to a thread's last post do."""
        return sum(bool(link.fragment) for link in self.links) * 2 > len(self.links)

    @cached_property
    def is_entry(self) -> bool:
        return not self.addresses.isdisjoint(self.sample.entries)

    @cached_property
    def secondary(self) -> bool:
        """By tag, author or date: lists that repeat the main ones."""
        dates = pattern("url", "date")
        marked = sum(self.sample.says(a, "secondary") or bool(dates.search(a.path)) for a in self.addresses)
        return marked * 2 > len(self.addresses) and not self.is_entry

    @cached_property
    def role(self) -> Role | None:
        """None until a member has been seen. Whatever holds no posts may lead to some, and is a list so far."""
        if not self.visits:
            return None
        if self.sample.start.address in self.addresses and self.sample.starts_at_post:
            return "content"
        posts = sum(map(self._holds_post, self.visits))
        return "content" if posts > sum(visit.kind == "list" for visit in self.visits) * 1.5 else "list"

    def _holds_post(self, visit: Visit) -> bool:
        if visit.kind == "list" or visit is self.sample.start or is_index(visit.asked.path, self.sample.folder):
            return False
        text = next((link.text for link in self.links if link.address in (visit.asked, visit.address)), "")
        named = bool(text) and _title_key(text) in _REPLY_MARK.sub("", visit.title.lower())
        if self.headline:
            return visit.kind != "other" or (named and visit.dated)
        if self.secondary or self.sample.says(visit.address, "listing"):
            return False
        return named and visit.kind != "other" and visit.dated and len(self.links) >= 3


def _title_key(text: str) -> str:
    """Enough of a title to know it again where it is cut short."""
    return _REPLY_MARK.sub("", text.lower())[:16]


def families_of(sample: Sample) -> list[Family]:
    """Those of headlines first; the larger first."""
    headlines = _families(sample.headlines.values(), sample, headline=True)
    menus: list[Link] = []
    for address, link in sample.menus.items():
        if address not in sample.headlines:
            # A bare title would claim /about/ and /sports/ as well.
            owner = next((f for f in headlines if _is_specific(f.shape) and f.shape.matches(address.path)), None)
            (owner.links if owner else menus).append(link)
    return [*_merged(headlines), *_merged(_families(menus, sample, headline=False))]


def _families(links: Iterable[Link], sample: Sample, *, headline: bool) -> list[Family]:
    by_path = defaultdict(list)
    for link in links:
        by_path[link.address.path].append(link)
    families = [
        Family(shape, [link for path in paths for link in by_path[path]], headline, sample)
        for shape, paths in shapes_of(by_path).items()
    ]
    return sorted(families, key=lambda family: -len(family.links))


def _is_specific(shape: Shape) -> bool:
    return NUMBER in shape.slots or len(shape.fixed_text.partition(".")[0].strip("/")) > 0


def _merged(families: list[Family]) -> list[Family]:
    """Fold each family into a wider one of its role, such as /note-12/ into /any-title/."""
    wide = {family.shape: family.role for family in families if family.role == "content"} | _channels(families)
    order = sorted(wide, key=lambda shape: len(shape.fixed_text) + shape.slots.count(NUMBER))
    groups: dict[Shape, list[Family]] = defaultdict(list)
    for family in families:
        shapes = (
            shape for shape in order if family.role in (None, wide[shape]) and (family.headline or not family.secondary)
        )
        owner = next((shape for shape in shapes if all(shape.matches(a.path) for a in family.addresses)), family.shape)
        groups[owner].append(family)
    joined = [
        replace(group[0], shape=shape, links=[link for family in group for link in family.links])
        for shape, group in groups.items()
    ]
    return sorted(joined, key=lambda family: -len(family.links))


def _channels(families: list[Family]) -> dict[Shape, Role | None]:
    """Shapes that differ only in the name of a folder, where the rest is too telling to be anything else."""
    counts = Counter(
        (shape, family.role)
        for family in families
        if family.role and not family.secondary
        for shape in _without_one_folder(family.shape)
        if len(shape.slots) > 2 or shape.fixed_text.strip("/")
    )
    return {shape: role for (shape, role), count in counts.items() if count >= CHANNELS}


def _without_one_folder(shape: Shape) -> Iterable[Shape]:
    for index, part in enumerate(shape.parts):
        for folder in re.finditer(r"(?<=/)[\w-]+(?=/)", part.partition("?")[0]) if isinstance(part, str) else ():
            opened = (str(part)[: folder.start()], slug(in_query=False), str(part)[folder.end() :])
            yield Shape.of((*shape.parts[:index], *opened, *shape.parts[index + 1 :]))


def is_alias(family: Family, kept: list[Family]) -> bool:
    """Whether its links are other ways to threads or articles that the `kept` families already name."""
    return any(
        family.jumps
        or (len(family.titles & other.titles) * 2 > len(family.titles) and not _shows_other_text(family, other))
        or (family.visits and all(_is_page_of(visit, other) for visit in family.visits))
        for other in kept
    )


def _shows_other_text(family: Family, other: Family) -> bool:
    """A site's titles may be few and alike."""
    twins = [(a, b) for a in family.visits for b in other.visits if a.title == b.title]
    return any(len(a.wording & b.wording) * 2 < len(a.wording) for a, b in twins) and not any(
        _is_page_of(visit, other) for visit in family.visits
    )


def _is_page_of(visit: Visit, family: Family) -> bool:
    """It was redirected to a member, or gives one as its own address, or its title links to one."""
    own = [link.address for link in visit.links if len(link.text) > 5 and link.text in visit.title]
    own += [visit.address, address_of(declared_url(visit.html) or "")]
    return not family.shape.matches(visit.asked.path) and any(family.shape.matches(address.path) for address in own)


def landings_of(family: Family, known: list[Family]) -> list[Family]:
    """The shapes that a family's links are redirected to, which the crawl has to accept too."""
    strays = [
        Link(visit.html.url or "", visit.address, visit.title, "menu")
        for visit in family.visits
        if family.sample.covers(visit.address) and not any(f.shape.matches(visit.address.path) for f in known)
    ]
    return _families(strays, family.sample, headline=family.headline)
