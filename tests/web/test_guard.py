"""Who may reach the dashboard."""

import re
import signal
import subprocess
import sys
from importlib import import_module

import httpx2
import pytest
from fastapi.testclient import TestClient

from tests.support.programs import wait_until
from tests.support.site import Forum, Server
from webie.errors import InputError
from webie.opinion.alerts.channels import Channel, add_channel
from webie.opinion.topics import Topic, add_topic
from webie.store.crawl.health import RunReport, save_report
from webie.web.app import VIEWS, create_app
from webie.web.server import listen

TOKEN, READ_TOKEN = "0123456789abcdef-test", "fedcba9876543210-read"


@pytest.mark.parametrize(
    ("host", "status"),
    [("localhost:8000", 200), ("127.0.0.1", 200), ("[::1]:80", 200), ("evil.test", 403), ("127.0.0.1.evil.test", 403)],
)
def test_only_loopback_names_are_answered_without_a_token(local_client, host, status):
    assert local_client.get("/api/topics", headers={"Host": host}).status_code == status


@pytest.mark.parametrize(
    "headers",
    [
        {"Origin": "http://evil.test"},
        {"Origin": "null"},
        {"Origin": "http://localhost:9999"},
        {"Sec-Fetch-Site": "cross-site", "Sec-Fetch-Dest": "document"},
        {"Sec-Fetch-Site": "same-site", "Origin": "http://localhost"},
    ],
)
def test_another_page_changes_nothing(local_client, headers):
    assert local_client.post("/api/topics", json={"name": "a"}, headers=headers).status_code == 403
    assert local_client.get("/api/topics").json() == []


@pytest.mark.parametrize(("use", "status"), [("document", 200), ("iframe", 403), ("image", 403), ("empty", 403)])
def test_another_page_may_only_link_here(local_client, use, status):
    response = local_client.get("/", headers={"Sec-Fetch-Site": "cross-site", "Sec-Fetch-Dest": use})
    assert response.status_code == status
    assert "frame-ancestors 'none'" in response.headers["Content-Security-Policy"]


def test_a_token_guards_every_page_and_answer(local_town):
    client = TestClient(create_app(local_town.fill().store, TOKEN), base_url="http://office.test")
    for path in ("/", "/brief", "/parts/terms", "/api/search", "/api/openapi.json", "/editor/pages/x"):
        assert client.get(path).status_code == 401
        assert client.get(path, headers={"Authorization": "Bearer wrong"}).status_code == 401
    assert client.get("/api/search", headers={"Host": "office.test/static/"}).status_code == 401
    signed_in = client.post("/api/session", headers={"Authorization": f"Bearer {TOKEN}"})
    assert TOKEN not in signed_in.headers["Set-Cookie"]
    assert "HttpOnly" in signed_in.headers["Set-Cookie"]
    assert client.get("/api/search").json()["total"] == 57


def test_every_route_against_both_roles(local_town, witness):
    store = local_town.fill().watch().store
    add_topic(store, Topic("异味", "异味"))
    add_channel(store, Channel("值班", "webhook", f"{witness.url}hook-secret-path", "signing-secret"))
    app = create_app(store, TOKEN, READ_TOKEN)
    client = TestClient(app, base_url="http://office.test")
    routes = [(method.upper(), path) for path, methods in app.openapi()["paths"].items() for method in methods]
    routes += [("GET", route.path) for name in VIEWS for route in import_module(f"webie.web.views.{name}").pages.routes]
    assert len(routes) > 80

    def status(method, path, token):
        address = re.sub(r"\{\w+\}", "1", path.replace("{kind}", "post"))
        response = client.request(method, address, headers={"Authorization": f"Bearer {token}"})
        client.cookies.clear()
        assert not re.search(f"secret-path|signing-secret|{TOKEN}|{READ_TOKEN}", response.text), path
        return response.status_code

    for method, path in routes:
        is_for_readers = path == "/api/session" or (method == "GET" and not re.search("editor|channels", path))
        assert status(method, path, "wrong") == 401, path
        assert (status(method, path, READ_TOKEN) != 403) == is_for_readers, (method, path)
        assert status(method, path, TOKEN) not in (401, 403, 500), (method, path)
    assert witness.paths == []


def test_a_session_keeps_its_role_and_ends_at_sign_out(local_town):
    client = TestClient(create_app(local_town.store, TOKEN, READ_TOKEN), base_url="http://office.test")
    client.post("/api/session", headers={"Authorization": f"Bearer {READ_TOKEN}"})
    cookies = dict(client.cookies)
    assert client.get("/api/status").json()["role"] == "reader"
    assert "Set-Cookie" not in client.post("/api/session").headers  # a second one would outlive the sign-out
    assert client.delete("/api/session").status_code == 204
    restarted = TestClient(create_app(local_town.store, TOKEN, READ_TOKEN), base_url="http://office.test")
    for each in (client, restarted):
        each.cookies.update(cookies)
        assert each.get("/api/status").status_code == 401


def test_a_reader_is_not_told_the_servers_folders(home, local_town):
    cause = f'the template did not fit 2 of 2 pages: {home}/town.xml:7: <posts> found nothing with "/html/body/p"'
    report = RunReport(site="bbs.test", start_url="http://bbs.test/", finished_at=local_town.now)
    report.fail("redesign", f"http://bbs.test/a/b: {cause}")
    local_town.watch().store.write(lambda connection: save_report(connection, report))
    client = TestClient(create_app(local_town.store, TOKEN, READ_TOKEN), base_url="http://office.test")

    def shown(path, token):
        return client.get(path, headers={"Authorization": f"Bearer {token}"}).text

    for path in ("/api/sites", "/sites", "/sites/details?address=http://bbs.test/"):
        assert (str(home) in shown(path, TOKEN), str(home) in shown(path, READ_TOKEN)) == (True, False), path
        assert all(part in shown(path, READ_TOKEN) for part in ("town.xml:7", "/html/body/p", "http://bbs.test/a/b"))
    with local_town.store.writing() as connection:
        connection.exec_driver_sql("DROP TABLE watched")
    assert ("webie.db" in shown("/sites", TOKEN), "webie.db" in shown("/sites", READ_TOKEN)) == (True, False)


@pytest.mark.parametrize("token", [None, READ_TOKEN])
def test_a_read_token_needs_another_beside_it(token):
    with pytest.raises(InputError, match="different WEBIE_TOKEN"):
        listen("127.0.0.1", 0, token, READ_TOKEN)


def test_large_and_malformed_bodies_are_refused(local_client):
    assert local_client.post("/api/topics", content=b" " * (5 << 20)).status_code == 413
    assert local_client.post("/api/editor/uploads", content=b" " * (21 << 20)).status_code == 413
    assert local_client.post("/api/topics", content=iter([b"{}"])).status_code == 411
    for body in (b"{", b"[]", b"\xff", rb'{"name": "a", "query": "\ud800"}', rb'{"name": "a", "sites": ["\ud800"]}'):
        response = local_client.post("/api/topics", content=body, headers={"Content-Type": "application/json"})
        assert response.status_code in (400, 422), body


@pytest.mark.parametrize("host", ["0.0.0.0", "::", ""])
def test_a_public_address_needs_a_token(host):
    with pytest.raises(InputError, match="needs a token"):
        listen(host, 0, None)


def test_a_weak_token_and_a_busy_port_are_explained(cli):
    with pytest.raises(InputError, match="16 or more") as refusal:
        listen("127.0.0.1", 0, "hunter2")
    assert "hunter2" not in str(refusal.value)
    with Server() as other:
        assert "another --port" in cli("serve", "--port", other.http.server_port, code=1).stderr


def test_the_command_logs_no_token_and_stops_in_the_middle_of_a_trial(monkeypatch):
    monkeypatch.setenv("WEBIE_TOKEN", TOKEN)
    command = [sys.executable, "-m", "webie", "serve", "--port", "0"]
    headers = {"Authorization": f"Bearer {TOKEN}"}
    with (
        Forum(threads=40) as forum,
        subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True) as server,
    ):
        try:
            first = server.stdout.readline()
            address = re.search(r"http://127\.0\.0\.1:\d+/", first)[0]
            assert httpx2.get(f"{address}?token={TOKEN}", timeout=60).status_code == 401
            added = httpx2.post(f"{address}api/sites", json={"addresses": [forum.url]}, headers=headers, timeout=60)
            assert [site["address"] for site in added.json()["added"]] == [forum.url]
            wait_until(lambda: forum.paths)
        finally:
            server.send_signal(signal.SIGTERM)
        assert (server.stdout.read(), server.wait(), TOKEN in first) == ("", 0, False)
        assert len(forum.paths) < 20  # of the trial's 30
