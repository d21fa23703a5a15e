"""Adding, pausing and retiring sites without a file, and hearing of their trouble."""

from datetime import timedelta

import pytest
from sqlalchemy import select, update

from tests.support.programs import wait_until
from tests.support.site import Forum, stored
from webie.opinion.alerts.channels import Channel, add_channel
from webie.store import open_store
from webie.store.crawl.health import RunReport, save_report, site_health
from webie.store.crawl.watchlist import save_list
from webie.store.schema import health, utc_now, watched
from webie.store.schema.topics import messages
from webie.watch import add_sites, pause_site, retire_site, update_site, visit_now, watched_sites
from webie.watch.listing import listed_site
from webie.watch.schedules import due_sites
from webie.watch.service import WatchConfig, watching
from webie.watch.trouble import queue_trouble

URL = "http://a.example/"


@pytest.fixture
def store(database):
    with open_store() as store:
        store.write(lambda connection: save_list(connection, [listed_site(URL, "甲报")]))
        yield store


def visit(store, **facts):
    report = RunReport(site="a.example", start_url=URL, finished_at=utc_now(), **facts)
    store.write(lambda connection: save_report(connection, report))


def state(store):
    [site] = site_health(store)
    return site.state


def test_a_stopped_watcher_shows_as_overdue_unless_the_site_is_paused(store):
    visit(store)
    [site] = watched_sites(store)
    store.write(lambda connection: connection.execute(update(watched).values(next_visit=utc_now() - timedelta(days=3))))
    assert [(each.name, each.cause, each.in_trouble) for each in site_health(store)] == [("甲报", "overdue", True)]
    pause_site(store, site.site_key)
    assert (state(store), due_sites(store)) == ("paused", [])
    visit_now(store, site.site_key)
    assert (state(store), len(due_sites(store))) == ("ok", 1)


def test_a_site_that_leaves_the_list_leaves_the_sites_in_trouble(store):
    visit(store, ok=False, cause="unreachable")
    add_sites(store, [added := listed_site("b.example")])
    update_site(store, added.site_key, name="乙报")
    assert state(store) == "failing"
    store.write(lambda connection: save_list(connection, []))
    assert (state(store), [site.name for site in watched_sites(store)]) == ("retired", ["乙报"])
    retire_site(store, added.address)
    assert watched_sites(store) == []


def test_lasting_trouble_goes_to_a_channel_once(store):
    add_channel(store, Channel("ops", "webhook", "http://127.0.0.1:9/hook"))
    visit(store, ok=False, cause="blocked", detail="it answers 403")
    for hours, sent in ((0, 0), (1, 1), (0, 1)):
        if hours:
            store.write(lambda c: c.execute(update(health).values(since=utc_now() - timedelta(hours=1))))
        queue_trouble(store, ["ops"])
        with store.reading() as connection:
            queued = connection.execute(select(messages.c.content)).scalars().all()
        assert len(queued) == sent
    assert "it answers 403" in queued[0]


def test_the_watcher_runs_in_the_background_from_an_empty_list(home):
    with Forum().write_templates(home) as forum, watching(WatchConfig(settings={"DOWNLOAD_DELAY": 0})):
        with open_store() as store:
            add_sites(store, [listed_site(forum.url)])
        wait_until(lambda: stored() == forum.truth)
