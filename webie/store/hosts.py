"""The row of each host, whose lock lets any number of writers store each post once."""

import json
from dataclasses import dataclass

from sqlalchemy import Connection, or_, select, update

from webie.store.bulk import insert_rows
from webie.store.schema import health, hosts, posts, runs
from webie.store.schema.topics import topics


@dataclass(frozen=True, slots=True)
class Host:
    """A host's row, and the site that it belongs to."""

    id: int
    site: str
    family: list[int]  # every host of the site, since one article may stand in several channels


def lock_hosts(connection: Connection, labels: dict[str, str]) -> dict[str, Host]:
    """Lock these hosts, given with their site's label, and the other hosts of their sites, until the commit."""
    if not labels:
        return {}
    wanted = select(hosts).where(or_(hosts.c.host.in_(labels), hosts.c.site.in_(set(labels.values()))))
    found = {row.host: row for row in connection.execute(wanted)}
    if missing := sorted(labels.keys() - found.keys()):
        insert_rows(connection, hosts, [{"host": name, "site": labels[name]} for name in missing], update=())
        found = {row.host: row for row in connection.execute(wanted)}
    ids = [row.id for row in found.values()]
    connection.execute(select(hosts.c.id).where(hosts.c.id.in_(ids)).order_by(hosts.c.id).with_for_update()).all()
    sites = {name: row.site for name, row in found.items()}
    for name, label in labels.items():
        # A site template that was added later names the site; reading without it does not undo that.
        if label not in (sites[name], name, name.partition(":")[0]):
            sites[name] = label
            shared = connection.execute(select(posts.c.site).where(posts.c.host_id == found[name].id).distinct())
            for old in {found[name].site, *shared.scalars()}:
                _rename(connection, found[name].id, old, label)
    families: dict[str, list[int]] = {}
    for name, site in sites.items():
        families.setdefault(site, []).append(found[name].id)
    return {name: Host(found[name].id, sites[name], families[sites[name]]) for name in labels}


def _rename(connection: Connection, host: int, old: str, new: str) -> None:
    """Its runs and topics follow, or the site would seem to be down and its topics would fall silent."""
    connection.execute(update(hosts).where(hosts.c.id == host).values(site=new))
    renamed = {"site": new, "analysed": False, "version": posts.c.version + 1}
    connection.execute(update(posts).where(posts.c.host_id == host).values(renamed))
    is_kept = connection.execute(select(hosts.c.id).where(hosts.c.site == old)).first() is not None
    if not is_kept:
        for table in (runs, health):
            connection.execute(update(table).where(table.c.site == old).values(site=new))
    for topic, listed in connection.execute(select(topics.c.name, topics.c.sites)).all():
        if old in (sites := json.loads(listed)):
            now = dict.fromkeys([*(site for site in sites if is_kept or site != old), new])
            connection.execute(update(topics).where(topics.c.name == topic).values(sites=json.dumps(list(now))))
