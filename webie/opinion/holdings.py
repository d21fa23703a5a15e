"""What the store holds of each site. The index counts its posts, and SQL only those that it lacks."""

from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from typing import Any

import numpy as np
from sqlalchemy import case, false, func, select

from webie.opinion.index import read_index
from webie.opinion.matching import EVERYTHING, match
from webie.opinion.segments import NAMES, UNDATED
from webie.opinion.subsets import among_ids, having
from webie.store import Store
from webie.store.schema import posts

_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_COUNTED = select(
    posts.c.site,
    func.count(),
    func.count(case((posts.c.kind != "reply", 1))),
    func.count(posts.c.gone_at),
    func.max(posts.c.published),
).group_by(posts.c.site)


@dataclass(frozen=True)
class Holding:
    """What the store holds of one site."""

    site: str
    posts: int
    threads: int
    gone: int
    newest: datetime | None


def holdings(store: Store) -> list[Holding]:
    """By name. Nothing is indexed for this."""
    with read_index(store) as index:
        connection, last = index.connection, max((entry.last_post for entry in index.entries), default=0)
        is_pending = posts.c.analysed == false()
        changed = connection.scalars(select(posts.c.id).where(is_pending, posts.c.id <= last)).all()
        indexed = among_ids(match(index, EVERYTHING), changed, invert=True)
        rest: dict[str, list[Any]] = {
            site: own for site, *own in connection.execute(_COUNTED.where(is_pending) if last else _COUNTED)
        }
        removed = connection.scalars(select(posts.c.id).where(posts.c.gone_at.is_not(None))).all()
    counts = [
        own.count_by("site")
        for own in (indexed, having(indexed, "kind", "article", "topic"), among_ids(indexed, removed))
    ]
    latest = np.full(len(NAMES["site"]), UNDATED)
    for segment, rows in indexed.parts:
        np.maximum.at(latest, segment.take("site", rows), segment.take("time", rows))
    seconds = zip(NAMES["site"], latest.tolist(), strict=False)
    times = {site: _EPOCH + timedelta(seconds=time) for site, time in seconds if time != UNDATED}
    found = []
    for site in sorted(counts[0].keys() | rest.keys()):
        *more, newest = rest.get(site) or [0, 0, 0, None]
        size, threads, gone = (own.get(site, 0) + count for own, count in zip(counts, more, strict=True))
        found.append(Holding(site, size, threads, gone, max(filter(None, (newest, times.get(site))), default=None)))
    return found
