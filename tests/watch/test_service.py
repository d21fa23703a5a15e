import asyncio
import signal
import threading
from datetime import datetime, timedelta
from pathlib import Path
from types import SimpleNamespace

import psutil
import pytest
from click.testing import CliRunner
from sqlalchemy import select

from tests.support.mariadb import MariaDB
from tests.support.programs import free_port
from tests.support.site import Forum, Server, stored
from webie.cli.watch import command
from webie.crawl.spiders.watch import WatchSpider
from webie.errors import InputError
from webie.store import open_store
from webie.store.schema import posts
from webie.watch import watched_sites
from webie.watch.listfile import ListFile
from webie.watch.pacing import VisitLimits
from webie.watch.schedules import ContinuousSchedule
from webie.watch.service import WatchConfig, watch_once


def sites():
    with open_store() as store:
        return {site.name: site for site in watched_sites(store)}


def column(name):
    with open_store() as store, store.reading() as connection:
        return list(connection.execute(select(posts.c[name])).scalars())


def test_once_visits_what_is_due_and_reports_failure(home, cli):
    with Forum() as forum, Forum(start=datetime(2025, 1, 1)) as other, Server() as lost:
        forum.write_templates(home)
        other.write_templates(home, "other")
        (home / "url_templates" / "lost.xml").write_text(
            f'<site name="lost" kind="forum"><host>{lost.host}</host><start>{lost.url}</start>'
            '<cookie file="missing.txt"/><url role="list">/</url></site>'
        )
        (home / "sites.txt").write_text(f"lost\n{forum.url} town\n{other.url} other\n127.0.0.1:{free_port()} dead")
        done = cli("watch", "sites.txt", "--once", "--delay", 0, "--workers", 2, code=1)
        assert done.stdout == "2 of 4 due sites read.\n"
        assert stored() == sorted(forum.truth + other.truth)
        assert all(column("analysed"))
        assert watch_once(WatchConfig()) == []
    listed = CliRunner().invoke(command, ["--list"]).stdout
    assert "no connection" in listed
    assert "missing.txt" in listed


def test_service_follows_posts_and_its_list_past_bad_sites(home, start, eventually):
    listing, release = home / "sites.txt", threading.Event()
    lately = datetime.now().replace(second=0, microsecond=0) - timedelta(days=2)
    with Forum(start=lately) as forum, Forum() as later, Server() as silent:
        forum.write_templates(home)
        silent.routes["/"] = lambda _: release.wait(900) and None
        listing.write_text(f"{silent.url} silent\n{forum.url} town 2s\n127.0.0.1:{free_port()} dead")
        service = start("watch", listing, "--delay", 0, "--reread", "3s")
        eventually(lambda: sites() and stored() == forum.truth)

        forum.reply(forum.threads[1])
        forum.threads[2].posts[1]["text"] = "改过了：这个说法不准确，以公示为准。"
        eventually(lambda: stored() == forum.truth)
        del forum.threads[3].posts[1]
        eventually(lambda: any(column("gone_at")))
        eventually(lambda: sites()["dead"].failures)

        listing.write_text("not a site")
        eventually(lambda: "The list stays as it was" in service.log)
        assert len(sites()) == 3

        later.write_templates(home, "later")
        listing.write_text(f"{later.url} later")
        eventually(lambda: set(later.truth) <= set(stored()))
        assert list(sites()) == ["later"]
        service.stop(by_ctrl_c=True)
        release.set()


def test_a_backlog_is_spread_over_visits_and_outlives_the_database_and_a_crawler(home, start, eventually, monkeypatch):
    with MariaDB(home) as server, Forum(threads=24) as forum:
        monkeypatch.setenv("WEBIE_DB", server.new_database("webie"))
        forum.write_templates(home)
        release = threading.Event()
        forum.routes["/thread/20"] = lambda _: release.wait(900) and None
        (home / "sites.txt").write_text(f"{forum.url} town")
        service = start("watch", "sites.txt", "--delay", 0.1, "--visit", "1s")
        eventually(lambda: "/thread/20" in forum.paths)
        server.kill()
        release.set()
        eventually(lambda: "does not answer" in service.log)
        server.start()
        eventually(lambda: stored() == forum.truth)
        assert sites()["town"].visits > 1
        assert min(forum.gaps) >= 0.1

        [crawler] = (c for c in psutil.Process(service.process.pid).children() if "spawn_main" in c.cmdline()[-2])
        crawler.kill()
        eventually(lambda: "starting another" in service.log)
        service.stop()


def test_a_fault_of_webies_own_is_recorded_as_that_sites_failure():
    async def write(work):
        return store.write(work)

    def visit(*_):
        raise ValueError("no such thing")

    coordinator = SimpleNamespace(visit=visit, writer=SimpleNamespace(write=write))
    with open_store() as store:
        Path("sites.txt").write_text("a.example")
        ListFile(Path("sites.txt"), 3600).load(store)
        schedule = ContinuousSchedule(VisitLimits())
        [job] = schedule.due(store, (), 9)
        spider = WatchSpider(schedule)
        spider._visits[job.claim] = None
        spider.coordinator = coordinator
        spider.prepare()
        asyncio.run(spider._run(job))
        assert schedule.due(store, (), 9) == []
    assert "no such thing" in sites()["a.example"].problem


def test_no_list_is_an_error_and_the_callers_signals_are_its_own_again():
    before = signal.getsignal(signal.SIGINT)
    with pytest.raises(InputError, match="no list of sites"):
        watch_once(WatchConfig())
    assert signal.getsignal(signal.SIGINT) is before
