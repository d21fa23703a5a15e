"""The user's changes to events and stories. Later threads join them as she left them."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from sqlalchemy import func, select, update

from webie.errors import InputError
from webie.opinion.event_threads import thread_keys
from webie.opinion.events.assignment import OPENINGS
from webie.opinion.events.clusters import Cluster, Clusters, find_cluster, of_cluster
from webie.opinion.events.lookup import KEY_TERMS, StoryLookup
from webie.opinion.events.vectors import read_terms
from webie.store import Store
from webie.store.bulk import chunks
from webie.store.schema.events import event_threads

LONGEST_TITLE = 200
_SAMPLE = 200  # threads that make a centroid afresh


def rename_event(store: Store, number: int, title: str) -> None:
    """Give an event or a story a title. With an empty one, its title comes from its threads again."""
    title = " ".join(title.split())
    if len(title) > LONGEST_TITLE or not title.isprintable():
        raise InputError(f"A title has at most {LONGEST_TITLE} printable characters.", field="title")
    with _editing(store, [number]) as (_, (cluster,)):
        cluster.title = title or None


def drop_event(store: Store, number: int, dropped: bool = True) -> None:
    """Keep an event or a story, with its later posts, out of lists and briefs; or bring it back."""
    with _editing(store, [number]) as (_, (cluster,)):
        cluster.dropped = dropped


def merge_events(store: Store, numbers: Sequence[int]) -> int:
    """Make several events one, or several stories. Gives its id, which is the first; the other ids lead to it."""
    with _editing(store, numbers) as (clusters, chosen):
        if len(chosen) < 2 or len({cluster.story is None for cluster in chosen}) > 1:
            raise InputError("To merge, choose two or more events, or two or more stories.", field="ids")
        kept, *others = chosen
        stories = {clusters.get(cluster.story) for cluster in chosen if cluster.story}
        for other in others:
            clusters.merge(kept, other)
            kept.title = kept.title or other.title
        clusters.save()
        for story in stories if kept.story and len(stories) > 1 else ():
            _recompute(clusters, story)
            if kept.story and not story.threads:
                story.merged_into = kept.story
    return kept.id


def split_event(store: Store, number: int, parts: Sequence[int]) -> int:
    """Move some events of a story, or the threads of some posts of an event, to a new one. Gives its id."""
    with _editing(store, [number]) as (clusters, (old,)):
        connection = clusters.connection
        new = clusters.new(clusters.get(old.story) if old.story else None, old.first_time)
        new.edited = True
        if old.story:
            for some in chunks(list(thread_keys(connection, parts).values())):
                own = event_threads.c.thread.in_(some), event_threads.c.event == old.id
                connection.execute(update(event_threads).where(*own).values(event=new.id))
        else:
            for event in (clusters.get(find_cluster(connection, part).id) for part in parts):
                if event.story == old.id:
                    event.story = new.id
                    clusters.changed.add(event)
        clusters.save()
        for cluster in (old, new):
            _recompute(clusters, cluster)
        if not (old.threads and new.threads):
            raise InputError(
                "To split, choose some of a story's events or of an event's posts, but not all.", field="parts"
            )
    return new.id


@contextmanager
def _editing(store: Store, numbers: Sequence[int]) -> Iterator[tuple[Clusters, list[Cluster]]]:
    with store.writing() as connection:
        clusters = Clusters(connection)
        chosen = list(dict.fromkeys(clusters.get(find_cluster(connection, number).id) for number in numbers))
        for cluster in chosen:
            cluster.edited = True
        clusters.changed.update(chosen)
        yield clusters, chosen
        clusters.save()


def _recompute(clusters: Clusters, cluster: Cluster) -> None:
    """Work out a cluster's row from the threads that it now has."""
    time, own = event_threads.c.time, of_cluster(cluster)
    threads, first, last = clusters.connection.execute(
        select(func.count(), func.min(time), func.max(time)).where(own)
    ).one()
    sample = clusters.connection.execute(OPENINGS.where(own).order_by(time.desc()).limit(_SAMPLE)).all()
    cluster.centroid, cluster.threads, cluster.first_time, cluster.last_time = {}, threads, first or 0, last or 0
    for vector in clusters.background.vectors(read_terms([(row.title, row.text) for row in sample])):
        cluster.add({term: weight * threads / len(sample) for term, weight in vector.items()}, first, last, threads=0)
    clusters.changed.add(cluster)
    if not cluster.story:
        lookup = StoryLookup(clusters.connection, [cluster.heaviest(KEY_TERMS)])
        lookup.post(cluster.id, cluster.centroid)
        lookup.save()
