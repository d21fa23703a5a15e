from dataclasses import replace
from datetime import timedelta

import pytest
from sqlalchemy import func, select

from webie.store import open_store
from webie.store.crawl.health import RunReport, has_fitted, save_report, site_health
from webie.store.crawl.watchlist import Listed, save_list
from webie.store.schema import runs, utc_now
from webie.watch import history, watched_sites
from webie.watch.pacing import VisitLimits, after_visit
from webie.watch.schedules import BatchSchedule, ContinuousSchedule, Ticket

HOURLY = Listed(site_key=1, address="http://a.example/", claim="a", name="论坛😀", group_name="", interval_seconds=3600)


@pytest.fixture
def store(database):
    with open_store() as store:
        store.write(lambda connection: save_list(connection, [HOURLY]))
        yield store


def report(is_complete=True, **facts):
    now = utc_now()
    facts = {"site": "a", "is_complete": is_complete} | facts
    return RunReport(start_url=HOURLY.address, started_at=now, finished_at=now, **facts)


def minutes_waited(site, reports):
    waits = []
    for each in reports:
        site = after_visit(site, each, reread=False)
        waits.append((site.next_visit - each.finished_at) // timedelta(minutes=1))
    return waits


def test_waits_follow_the_news_within_the_interval(store):
    [site] = watched_sites(store)
    assert minutes_waited(site, [report(new=3)] * 3 + [report()] * 4) == [30, 15, 15, 22, 33, 50, 60]
    assert minutes_waited(site, [report(ok=False)] * 6 + [report()]) == [30, 60, 120, 240, 360, 360, 60]
    assert minutes_waited(site, [report(ok=False, pages=3)] * 3) == [60, 60, 60]
    assert minutes_waited(site, [report(new=900, is_complete=False)]) == [0]


def test_a_changed_list_keeps_the_schedule(store):
    schedule = ContinuousSchedule(VisitLimits())
    [job] = schedule.due(store, (), 9)
    store.write(lambda connection: schedule.record(connection, job, report()))
    [visited] = watched_sites(store)
    other = replace(HOURLY, site_key=2, claim="b", group_name="z")
    store.write(lambda connection: save_list(connection, [replace(HOURLY, name="new"), other]))
    assert watched_sites(store)[0] == replace(visited, name="new")
    assert [job.key for job in schedule.due(store, (), 9)] == [2]

    store.write(lambda connection: save_list(connection, [replace(HOURLY, interval_seconds=60)]))
    [site] = watched_sites(store)
    assert site.next_visit == visited.last_visit + timedelta(seconds=60)


def test_boards_of_one_host_take_turns(store):
    store.write(lambda connection: save_list(connection, [HOURLY, replace(HOURLY, site_key=2)]))
    assert len(ContinuousSchedule(VisitLimits()).due(store, (), 9)) == 1
    assert ContinuousSchedule(VisitLimits()).due(store, {"a"}, 9) == []
    assert sum(len(ContinuousSchedule(VisitLimits(), share, 3).due(store, (), 9)) for share in range(3)) == 1


def test_a_ticket_is_void_once_anyone_has_visited(store):
    first, second = (BatchSchedule({1: Ticket(0, VisitLimits())}) for _ in range(2))
    [job] = first.due(store, (), 9)
    store.write(lambda connection: first.record(connection, job, report()))
    assert not second.due(store, (), 9)
    assert second.due(store, (), 9) is None


def test_a_failed_visit_keeps_the_name_that_the_posts_are_under(store):
    site = after_visit(watched_sites(store)[0], report(site="bbs.a"), reread=False)
    assert after_visit(site, report(ok=False), reread=False).site == "bbs.a"


def test_old_runs_go_and_the_sites_health_stays(store, monkeypatch):
    monkeypatch.setattr(history, "_KEPT_RUNS", 5)
    earlier = [report(site="b"), report(content_pages=2, posts=9), report(content_pages=1, posts=3, drifted=1)]
    with store.writing() as connection:
        for each in [*earlier, report(), *[report(ok=False, cause="unreachable")] * 260]:
            save_report(connection, each)
    [before], schedule = site_health(store), ContinuousSchedule(VisitLimits())
    [job] = schedule.due(store, (), 9)
    with store.writing() as connection:
        schedule.record(connection, job, report(ok=False))
        assert connection.execute(select(func.count()).select_from(runs)).scalar() == 4 + 5
        assert has_fitted(connection, "a")
    [after] = site_health(store)
    assert replace(after, watched=None, starts=[]) == replace(before, watched=None, starts=[])
