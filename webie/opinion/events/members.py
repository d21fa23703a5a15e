"""Finding an event or a story, and its threads."""

from sqlalchemy import ColumnElement, Connection, select

from webie.errors import InputError
from webie.opinion.events.clusters import Cluster, cluster_of
from webie.store.schema.events import event_threads, events


def find_cluster(connection: Connection, number: int) -> Cluster:
    """The event or story that has this id, or has taken it over."""
    row = connection.execute(select(events).where(events.c.id == number)).first() if 0 < number < 2**63 else None
    if row is None:
        raise InputError(f"No event or story has the id {number}. `webie events` shows ids.")
    return find_cluster(connection, row.merged_into) if row.merged_into else cluster_of(row)


def of_cluster(cluster: Cluster) -> ColumnElement[bool]:
    """The condition for its rows of `event_threads`."""
    if cluster.story:
        return event_threads.c.event == cluster.id
    return event_threads.c.event.in_(select(events.c.id).where(events.c.story == cluster.id))
