"""Each file in cases/ is named after a shipped template, and holds small pages with what they must give.

A page has `posts`, or `rows` if it is a list. Only the fields named are compared, and `false` also stands for None.
A page's `answer`s are the requests that it leads to, in order, with what a POST `sends`.
"""

import subprocess
import sys
import tomllib
from dataclasses import replace
from datetime import datetime
from pathlib import Path

import pytest

from webie.extraction import read_page
from webie.model import Page
from webie.page import parse_html
from webie.templates import load_library
from webie.templates.checks import failures

ROOT = Path(__file__).parents[2]
NOW = datetime.fromisoformat("2024-06-15T10:30:00+08:00")
FILES = sorted(Path(__file__).with_name("cases").glob("*.toml"))
CASES = [
    pytest.param(path.stem, page, id=f"{path.stem}-{number}")
    for path in FILES
    for number, page in enumerate(tomllib.loads(path.read_text(encoding="utf-8"))["page"], 1)
]


def assert_alike(records, expected):
    assert len(records) == len(expected)
    for record, fields in zip(records, expected, strict=True):
        values = {name: getattr(record, name) for name in fields}
        assert {name: False if value is None else value for name, value in values.items()} == fields


@pytest.mark.parametrize(("name", "case"), CASES)
def test_template_reads_its_page(name, case):
    html = parse_html(case["body"], case["url"])
    site = load_library().site_for_page(html)
    assert site.template.name == name
    route = site.route(case["url"])
    if "rows" in case:
        assert_alike(site.rows(html, NOW), case["rows"])
        requests = site.follow_ups(html, Page(url=case["url"], kind="list"), route)
        assert len(requests) == bool(case.get("answer"))
        for step in case.get("answer", []):
            url, route = requests[0]
            assert (url, route.body) == (step["url"], step.get("sends"))
            html = parse_html(step["body"], url)
            rows = site.rows(replace(html, url=case["url"]), NOW, route)
            assert_alike(rows, step["rows"])
            assert all(site.route(row.href).role == "content" for row in rows)
            requests = site.follow_ups(html, Page(url=url, kind="list"), route)
        return
    assert route.role == "content"
    requests = [(case["url"], route)]
    for step in [case, *case.get("answer", [])]:
        [(url, route)] = requests
        assert (url, route.body) == (step["url"], step.get("sends"))
        html = parse_html(step["body"], url)
        page = read_page(html, now=NOW, site=site, route=route)
        assert (page.template, page.drift) == (name if route.module else None, None)
        assert_alike(page.posts, step["posts"])
        requests = site.follow_ups(html, page, route)
    assert requests == []


def test_every_template_has_a_page_examples_and_a_source():
    library = load_library()
    assert sorted(template.name for template in library.url_templates) == sorted(path.stem for path in FILES)
    for template in library.url_templates:
        assert template.examples and template.checked, template.name
        assert failures(library, template) == []


def test_the_table_of_sites_is_current():
    done = subprocess.run([sys.executable, ROOT / "scripts/site_table.py", "--check"], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr


SCORES = [
    ("articles", "articles-zh", r"163\.com/|sina\.(com\.)?cn/|sohu\.com/|ifeng\.com/|qq\.com/|cnblogs", "text_f1"),
    ("forums", "forums-zh", r"tieba|douban\.com/group|v2ex", "full_f1"),
    ("forums", "forums-en", r"/threads/|showthread|/discussion/|utorrent|blizzard|juraforum", "full_f1"),
]


@pytest.mark.parametrize(("task", "folder", "pages", "figure"), SCORES, ids=[score[1] for score in SCORES])
def test_saved_pages(shared, task, folder, pages, figure):
    floors = [f"{name}=0.98" for name in (figure, "published", *["title"] * (task == "articles"))]
    command = [sys.executable, shared / "tools/score.py", task, shared / "corpus" / folder, "--shipped"]
    done = subprocess.run([*command, "--only", pages, "--at-least", *floors], capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
