import subprocess
import threading
from contextlib import ExitStack
from datetime import datetime, timedelta

import pytest
import trustme
from sqlalchemy import select, update

from tests.support.programs import free_port, is_listening, require_program, wait_until
from tests.support.redis import PASSWORD, Redis
from tests.support.site import Forum, stored
from webie.errors import InputError
from webie.store import open_store
from webie.store.crawl.watchlist import save_list
from webie.store.schema import claims, utc_now
from webie.templates import load_library
from webie.watch import cluster, watched_sites
from webie.watch.listing import read_list
from webie.watch.pacing import VisitLimits
from webie.watch.service import WatchConfig, watch_once

DELAY = 0.1


@pytest.fixture
def redis():
    with Redis() as server:
        yield server


def test_workers_lose_nothing_to_a_kill_and_a_restart(home, mariadb, redis, start, eventually, monkeypatch):
    monkeypatch.setenv("WEBIE_DB", mariadb.new_database("cluster"))
    monkeypatch.setenv("WEBIE_BROKER", redis.url)
    release = threading.Event()
    with ExitStack() as stack, open_store() as store:
        forums = [stack.enter_context(Forum(start=datetime(2020 + n, 1, 1))) for n in range(3)]
        stack.callback(release.set)
        for number, forum in enumerate(forums):
            forum.write_templates(home, f"town{number}")
        forums[0].routes["/thread/3"] = lambda _: release.wait() and None
        (home / "sites.txt").write_text("\n".join(forum.url for forum in forums))
        workers = [start("worker", "--delay", DELAY) for _ in range(2)]
        watch = start("watch", "sites.txt")
        eventually(lambda: "/thread/3" in forums[0].paths)

        redis.kill()
        with store.writing() as connection:
            holder = connection.execute(select(claims.c.process).where(claims.c.name == "town0")).scalar_one()
        [victim] = (worker for worker in workers if worker.process.pid == holder)
        [survivor] = set(workers) - {victim}
        victim.process.kill()
        victim.process.wait()
        release.set()
        with store.writing() as connection:  # rather than wait half a minute for its claims to lapse
            soon = utc_now() + timedelta(seconds=1)
            connection.execute(update(claims).where(claims.c.process == holder).values(expires_at=soon))
        eventually(lambda: "does not answer" in watch.log)
        redis.start()

        eventually(lambda: stored() == sorted(post for forum in forums for post in forum.truth))
        watch.stop()

        late = stack.enter_context(Forum(threads=1)).write_templates(home, "late")
        (home / "sites.txt").write_text(late.url)
        [visited] = watch_once(WatchConfig(file=home / "sites.txt", broker=redis.url))
        assert visited.site == "late"
        assert set(late.truth) <= set(stored())
        assert min(gap for forum in forums for gap in forum.gaps) >= DELAY
        survivor.stop()
        assert PASSWORD not in watch.log + survivor.log


def test_jobs_do_not_pile_up_without_workers(home, redis, monkeypatch):
    monkeypatch.setattr(cluster, "_SECONDS_TO_OFFER_AGAIN", 0)
    (home / "sites.txt").write_text("a.example/1\na.example/2\nb.example")
    with open_store() as store:
        store.write(lambda connection: save_list(connection, read_list(home / "sites.txt", load_library(), 60)))
        dispatcher = cluster.Dispatcher(redis.url, VisitLimits())
        for _ in range(5):
            dispatcher.offer(watched_sites(store))
    assert cluster.Broker(redis.url).waiting_jobs() == 2


def test_a_wrong_password_is_refused_and_not_shown(redis):
    with pytest.raises(InputError, match="refused the password") as raised:
        cluster.Broker(redis.url.replace(PASSWORD, "guess"))
    assert "guess" not in str(raised.value)


def test_a_database_that_redis_lacks_is_refused(redis):
    with pytest.raises(InputError, match="that the server lacks"):
        cluster.Broker(redis.url.removesuffix("0") + "99")


def test_the_brokers_certificate_is_checked(home):
    authority, port = trustme.CA(), free_port()
    authority.cert_pem.write_to_path(home / "ca.pem")
    authority.issue_cert("127.0.0.1").private_key_and_cert_chain_pem.write_to_path(home / "own.pem")
    options = f"--port 0 --bind 127.0.0.1 --tls-port {port} --tls-auth-clients no"
    files = "--tls-cert-file own.pem --tls-key-file own.pem"
    program = require_program("redis-server", "valkey-server")
    server = subprocess.Popen([program, *options.split(), *files.split()], stdout=subprocess.DEVNULL)
    try:
        wait_until(lambda: is_listening(port) or server.poll())
        if server.poll():
            pytest.skip("this Redis was built without TLS")
        with pytest.raises(InputError, match="cannot be trusted"):
            cluster.Broker(f"rediss://127.0.0.1:{port}/0")
        with pytest.raises(InputError, match="cannot be trusted"):
            cluster.Broker(f"rediss://localhost:{port}/0?ssl_ca_certs=ca.pem")
        assert cluster.Broker(f"rediss://127.0.0.1:{port}/0?ssl_ca_certs=ca.pem").waiting_jobs() == 0
    finally:
        server.kill()
        server.wait()


@pytest.mark.parametrize(
    "url", ["127.0.0.1", "amqp://:secret@127.0.0.1/", "redis://:se/cret@127.0.0.1/0", "redis://a:1#cret@127.0.0.1"]
)
def test_a_bad_broker_url_is_refused_and_not_shown(url):
    with pytest.raises(InputError, match="not a Redis URL") as raised:
        cluster.Broker(url)
    assert "cret" not in str(raised.value)
