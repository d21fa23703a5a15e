"""Where a text first appeared, and where it went."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass

from sqlalchemy import Connection, func, select

from webie.errors import InputError
from webie.opinion.index import Index
from webie.opinion.matching import Matches, match, searching
from webie.opinion.query import Query, parse_query
from webie.opinion.search import Hit, read_hits
from webie.opinion.subsets import among_ids
from webie.store import Store
from webie.store.bulk import select_in
from webie.store.queries import PostFilter
from webie.store.schema import posts
from webie.store.schema.topics import reposts

SAMPLE = 10_000  # posts
_CANDIDATES = 5  # texts of a sample that are counted in full, for each that is wanted


@dataclass(frozen=True, slots=True)
class Spread:
    """A text's earliest post and its copies."""

    original: Hit
    total: int  # copies, without the original
    sites: dict[str, int]  # of the copies, the largest first
    copies: list[Hit]  # the oldest, in order


def copies_of(store: Store, post: int, *, limit: int = 100) -> Spread | None:
    """The spread of this post's text, be it the original or a copy. None if no other post has it."""
    with searching(store) as index:
        connection = index.connection
        if not (0 < post < 2**63 and connection.execute(select(posts.c.id).where(posts.c.id == post)).first()):
            raise InputError(f"No stored post has the id {post}. `webie search` shows ids.")
        found = spread_of(connection, originals_of(connection, [post]).get(post, post), parse_query(""), limit)
    return found if found.total else None


def most_reposted(
    store: Store, query: str = "", where: PostFilter | None = None, *, limit: int = 20, threads: bool = False
) -> list[Spread]:
    """The texts with most copies among the matching posts. Each comes with its whole spread, matching or not."""
    parsed = parse_query(query)
    with searching(store) as index:
        return most_reposted_among(index, match(index, parsed, where, threads=threads), parsed, limit)


def most_reposted_among(
    index: Index, matches: Matches, query: Query, limit: int = 20, *, sample: bool = False
) -> list[Spread]:
    """The same, for posts already found. With `sample`, only the texts that SAMPLE of them show most are counted."""
    if sample and len(matches) > SAMPLE:
        likely = dict(count_copies(index.connection, matches.sample(SAMPLE)).most_common(_CANDIDATES * limit))
        copies = select_in(index.connection, select(reposts.c.post), reposts.c.original, likely)
        matches = among_ids(matches, [post for (post,) in copies])
    copied = count_copies(index.connection, matches).most_common(limit)
    return [spread_of(index.connection, original, query, 10) for original, _ in copied]


def count_copies(connection: Connection, matches: Matches) -> Counter[int]:
    """For each original, how many of these posts are copies of it."""
    return Counter(originals_of(connection, matches.column("id").tolist()).values())


def originals_of(connection: Connection, ids: Iterable[int]) -> dict[int, int]:
    """Those of these posts that are copies, each with its original."""
    return dict(select_in(connection, select(reposts), reposts.c.post, ids))


def spread_of(connection: Connection, original: int, query: Query, limit: int) -> Spread:
    copies = select(posts.c.id).join(reposts, reposts.c.post == posts.c.id).where(reposts.c.original == original)
    by_site = copies.with_only_columns(posts.c.site, func.count()).group_by(posts.c.site)
    sites: dict[str, int] = dict(connection.execute(by_site.order_by(func.count().desc(), posts.c.site)).all())
    oldest = copies.order_by(posts.c.published.is_(None), posts.c.published, posts.c.id).limit(limit)
    first, *others = read_hits(connection, [original, *connection.execute(oldest).scalars()], query)
    return Spread(first, sum(sites.values()), sites, others)
