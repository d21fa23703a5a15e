"""Events and stories. An event is one happening; a story is the events of one affair. Both keep their ids."""

from webie.opinion.event_threads import events_of
from webie.opinion.events.assignment import update_events
from webie.opinion.events.edits import drop_event, merge_events, rename_event, split_event
from webie.opinion.events.listing import (
    Event,
    Events,
    catch_up_events,
    event_matches,
    events_among,
    find_events,
    get_event,
    story_events,
)

__all__ = [
    "Event",
    "Events",
    "catch_up_events",
    "drop_event",
    "event_matches",
    "events_among",
    "events_of",
    "find_events",
    "get_event",
    "merge_events",
    "rename_event",
    "split_event",
    "story_events",
    "update_events",
]
