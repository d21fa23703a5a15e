"""What can be checked of the Docker files with no Docker."""

import re
import tomllib
from pathlib import Path

from webie.cli.main import main

ROOT = Path(__file__).parents[2]
COMPOSE = (ROOT / "docker-compose.yml").read_text(encoding="utf-8")


def test_each_services_command_is_one_that_webie_takes(home, monkeypatch):
    monkeypatch.setenv("WEBIE_BROKER", "redis://127.0.0.1/0")
    (home / "sites.txt").touch()
    lines = re.findall(r"(?m)^ +command: ([a-z].*)", re.sub(r"\$\{\w+:-(.*?)\}", r"\1", COMPOSE))
    assert {line.split()[0] for line in lines} == {"crawl", "serve", "worker"}
    for name, *arguments in map(str.split, lines):
        main.get_command(None, name).make_context(name, arguments)


def test_the_image_has_the_extras_that_the_services_need():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
    installed = set(re.search(r"/source\[(.*?)\]", (ROOT / "Dockerfile").read_text())[1].split(","))
    assert {"cluster", "web"} <= installed <= project["optional-dependencies"].keys()


def test_every_variable_is_documented():
    manual = (ROOT / "docs/deploy.md").read_text(encoding="utf-8")
    assert [name for name in re.findall(r"\$\{(\w+)", COMPOSE) if name not in manual] == []
