"""Fixtures that every test folder may use."""

import os
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import settings

from tests.support.mariadb import MariaDB
from tests.support.mysql import MySQL

settings.register_profile("quick", max_examples=60, derandomize=True, deadline=None, database=None)
settings.load_profile("quick")

ROOT = Path(__file__).parent.parent


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    """An empty user's folder, and none of the developer's own settings."""
    for name in list(os.environ):
        if (name.startswith("WEBIE_") and name != "WEBIE_CORPUS") or name.lower().endswith("_proxy"):
            monkeypatch.delenv(name)
    monkeypatch.chdir(tmp_path)
    return tmp_path


@pytest.fixture(scope="session")
def shared():
    """The folder of third-party test pages, which cannot be part of the project."""
    folder = Path(os.environ.get("WEBIE_CORPUS", ROOT.parent / "shared"))
    if not (folder / "corpus").is_dir():
        # Where the folder is there or was named, a missing corpus is a fault and must not pass for a skip.
        give_up = pytest.fail if folder.exists() or "WEBIE_CORPUS" in os.environ else pytest.skip
        give_up("no corpus of third-party pages; WEBIE_CORPUS names its folder")
    return folder


@pytest.fixture(scope="session")
def mariadb(tmp_path_factory):
    """A MariaDB server; under `make test-mysql`, MySQL in its place."""
    folder, mysqld = tmp_path_factory.mktemp("mariadb"), os.environ.get("TEST_MYSQLD")
    with MySQL(folder, mysqld) if mysqld else MariaDB(folder) as server:
        yield server


@pytest.fixture(params=["sqlite", "mariadb"])
def database(request, home, monkeypatch):
    """The URL of an empty database of each kind, also set as WEBIE_DB."""
    if request.param == "sqlite":
        url = f"sqlite:///{home}/webie.db"
    else:
        url = request.getfixturevalue("mariadb").empty_store()
    monkeypatch.setenv("WEBIE_DB", url)
    return url


@pytest.fixture
def cli():
    """Run `webie ARGS` in a process of its own and check its exit code."""

    def run(*args, code=0, stdin=None, timeout=240):
        command = [sys.executable, "-m", "webie", *map(str, args)]
        done = subprocess.run(command, capture_output=True, text=True, input=stdin, timeout=timeout)
        assert done.returncode == code, done.stdout + done.stderr
        assert "Traceback" not in done.stderr, done.stderr
        return done

    return run
