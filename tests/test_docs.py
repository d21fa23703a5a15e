"""The docs cannot drift: their commands and queries are run, and their links are followed."""

import os
import re
import shlex
import subprocess
import sys
from pathlib import Path

import click
import pytest
from sqlalchemy import text

import webie
from tests.support.site import Forum
from webie.cli.main import main
from webie.config import LEARNING_HOME
from webie.learn.audit import CHECKS
from webie.store.crawl.health import NEXT_STEPS

ROOT = Path(__file__).parent.parent
PAGES = [*sorted(ROOT.glob("README*.md")), *sorted(ROOT.glob("docs/*.md"))]


def blocks(page, language):
    fenced = re.findall(r"(?ms)^```(\w*)\n(.*?)^```$", page.read_text(encoding="utf-8"))
    return [block for name, block in fenced if re.fullmatch(language, name)]


def anchors(page):
    headings = re.findall(r"(?m)^#+ (.*)", page.read_text(encoding="utf-8"))
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


def squeeze(output):
    return " ".join(output.split())


@pytest.mark.parametrize("page", [page for page in PAGES if blocks(page, "console")], ids=lambda page: page.name)
def test_a_console_block_prints_what_it_shows(page):
    """Each line shown under a command must be in its output; `...` stands for anything."""
    environment = os.environ | {"PATH": os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])}
    for command, shown in re.findall(r"(?m)^\$ (.*)\n((?:(?!\$ ).*\n)*)", "".join(blocks(page, "console"))):
        done = subprocess.run(["bash", "-c", command], capture_output=True, text=True, env=environment, timeout=240)
        assert done.returncode == 0, f"{command}\n{done.stderr}"
        for part in re.split(r"\n|\.\.\.", shown):
            assert squeeze(part) in squeeze(done.stdout + done.stderr), command


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_a_command_that_needs_a_real_site_names_only_real_options(page):
    for line in re.findall(r"(?m)^webie [^|>\n]*", "".join(blocks(page, "(?:sh)?"))):
        command, words = main, shlex.split(line, comments=True)[1:]
        while isinstance(command, click.Group) and words and not words[0].startswith("-"):
            command = command.get_command(None, words.pop(0))
            assert command, line
        known = {name for parameter in command.params for name in parameter.opts + parameter.secondary_opts}
        assert {word.partition("=")[0] for word in words if re.match(r"--?[a-z]", word)} <= known | {"--help"}, line


@pytest.mark.parametrize("page", [*PAGES, ROOT / "CHANGELOG.md"], ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for path, heading in re.findall(r"\]\((?!https?:)([^)#\s]*)#?([^)\s]*)\)", page.read_text(encoding="utf-8")):
        target = page.parent / path if path else page
        assert target.exists(), path
        assert not heading or heading in anchors(target), f"{path}#{heading}"


def test_every_setting_is_listed():
    code = "".join(path.read_text(encoding="utf-8") for path in ROOT.glob("webie/**/*.py"))
    listed = re.findall(r"(?m)^\|[^|]*", (ROOT / "docs/settings.md").read_text(encoding="utf-8"))
    used = set(re.findall(r"WEBIE_[A-Z_]+", code)) - {LEARNING_HOME}  # a trial passes that one to its own process
    assert set(re.findall(r"WEBIE_[A-Z_]+", "".join(listed))) == used


def test_every_cause_and_warning_is_explained():
    explained = (ROOT / "docs/health.md").read_text(encoding="utf-8")
    assert [code for code in (*NEXT_STEPS, *CHECKS) if f"`{code}`" not in explained] == []


def test_every_command_and_page_is_documented():
    everything = "".join(page.read_text(encoding="utf-8") for page in PAGES)
    assert [name for name in main.list_commands(None) if f"webie {name}" not in everything] == []
    for readme in ROOT.glob("README*.md"):
        listed = readme.read_text(encoding="utf-8")
        assert [page.name for page in ROOT.glob("docs/*.md") if f"docs/{page.name}" not in listed] == []


def test_the_architecture_page_names_every_part():
    described = (ROOT / "docs/architecture.md").read_text(encoding="utf-8")
    parts = [path.parent.name for path in ROOT.glob("webie/*/__init__.py")]
    assert [part for part in parts if f"`{part}/`" not in described] == []


def test_the_five_queries_find_rows(database, home, cli):
    with Forum().write_templates(home) as forum:
        cli("crawl", forum.url, "--delay", "0")
        forum.threads[1].posts[0]["text"] = "改过了"
        forum.threads[2].posts.pop()
        cli("crawl", forum.url, "--delay", "0", "--full")
    queries = blocks(ROOT / "docs/store.md", "sql")[0].split(";\n")[:-1]
    with webie.open_store() as store, store.reading() as connection:
        assert [bool(connection.execute(text(query)).all()) for query in queries] == [True] * 5
