"""A value in the project's settings module holds for every command, as one in the environment does."""

import json
import sys

import pytest
from scrapy.settings import Settings

from tests.support.site import Forum
from webie import config
from webie.crawl.addon import Addon
from webie.errors import InputError


def project(folder, settings, module="webie_settings"):
    folder.mkdir(exist_ok=True)
    (folder / "scrapy.cfg").write_text(f"[settings]\ndefault = {module}\n")
    (folder / f"{module}.py").write_text(settings)


def test_the_crawl_and_the_other_commands_use_the_store_named_in_the_settings(home, cli):
    cli("init")
    with (home / "webie_settings.py").open("a") as file:
        file.write('WEBIE_DB = "sqlite:///elsewhere.db"\nWEBIE_ARCHIVE = "pages"\n')
    with Forum(threads=2).write_templates(home) as forum:
        cli("crawl", forum.url, "--delay", "0")
    exported = map(json.loads, cli("export", "--format", "jsonl").stdout.splitlines())
    assert sorted(post["text"] for post in exported) == sorted(text for *_, text in forum.truth)
    assert ".warc" in cli("cite", f"{forum.url}thread/1").stdout
    assert not (home / "webie.db").exists()


def test_the_environment_comes_first(home, monkeypatch):
    project(home, 'import webie\nWEBIE_TIMEZONE = "Europe/Oslo"\nWEBIE_BROWSER_SANDBOX = 0')
    path = list(sys.path)
    assert (str(config.default_zone()), config.setting("WEBIE_BROWSER_SANDBOX")) == ("Europe/Oslo", "0")
    assert sys.path == path and "webie_settings" not in sys.modules
    monkeypatch.setenv("WEBIE_TIMEZONE", "UTC")
    assert str(config.default_zone()) == "UTC"


def test_the_project_is_found_from_a_folder_inside_it_and_from_webie_home(home, monkeypatch):
    project(home / "mine", 'WEBIE_DB = "sqlite:////data/posts.db"')
    (inside := home / "mine" / "notes").mkdir()
    assert config.database_url() == f"sqlite:///{home}/webie.db"
    monkeypatch.setenv("WEBIE_HOME", str(home / "mine"))
    assert config.database_url() == "sqlite:////data/posts.db"
    monkeypatch.delenv("WEBIE_HOME")
    monkeypatch.chdir(inside)
    assert config.database_url() == "sqlite:////data/posts.db"


def test_a_relative_path_in_the_settings_is_the_same_from_every_folder(home, monkeypatch):
    project(home, 'import webie\nWEBIE_DB = "sqlite:///posts.db"\nWEBIE_ARCHIVE = "pages"')
    (home / "notes").mkdir()
    monkeypatch.chdir(home / "notes")
    expected = [f"sqlite:///{home}/posts.db", f"{home}/pages"]
    assert [config.database_url(), config.setting("WEBIE_ARCHIVE")] == expected
    settings = Settings({"WEBIE_DB": "sqlite:///posts.db", "WEBIE_ARCHIVE": "pages"})  # as `scrapy crawl` has them
    Addon().update_settings(settings)
    assert [settings["WEBIE_DB"], settings["WEBIE_ARCHIVE"]] == expected


def test_broken_settings_are_named(home):
    project(home, "WEBIE_DB = sqlite")
    with pytest.raises(InputError, match="cannot be read: NameError"):
        config.database_url()


def test_an_unrelated_project_is_not_run(home):
    project(home, "raise SystemExit", module="shop")
    assert config.project_settings() == {}
