"""Pages that are kept for later come back as they were, wherever they were kept."""

import gc
import subprocess
import sys
import weakref

import pytest

from tests.support.made_sites import MadeSite, Scheme, sample
from webie.learn import spool
from webie.learn.spool import spooled_html, spooled_text
from webie.page import hrefs, parse_html


@pytest.fixture
def small_budget(monkeypatch):
    monkeypatch.setattr(spool, "BUDGET", 50_000)


def test_only_the_latest_pages_stay_in_memory(small_budget):
    script = "<script>document.write('<a href=/next>下一页</a>')</script>"
    pages = [
        parse_html(f"<p>{'页' * 1000}</p>{script}".encode("gbk"), f"http://a.test/{n}", "text/html; charset=gbk")
        for n in range(20)
    ]
    expected = [(page.url, page.encoding, page.source, ["/next"]) for page in pages]
    trees, kept = list(map(weakref.ref, pages)), list(map(spooled_html, pages))
    del pages
    gc.collect()
    assert [tree() is not None for tree in trees] == [False] * 17 + [True] * 3
    assert [(page.url, page.encoding, page.source, hrefs(page)) for page in (x.get() for x in kept)] == expected


def test_a_value_that_is_dropped_gives_its_room_back(small_budget):
    first = spooled_text(text := "a\ud800" * 5000)
    for _ in range(10):
        spooled_text("b" * 20_000)
    assert first.get() is text
    larger = spooled_text("c" * 60_000)
    assert (first.get(), larger.get()) == (text, "c" * 60_000)


def test_a_site_is_learned_alike_from_pages_on_disk(monkeypatch):
    site = MadeSite(Scheme("/t/{id}", "/t/{id}?page={n}", "/f/{b}"), forum=True, size=30)
    in_memory = sample(site.get, site.start)[0].result()
    monkeypatch.setattr(spool, "BUDGET", 0)
    on_disk = sample(site.get, site.start)[0].result()
    assert (on_disk.url_xml, on_disk.parse_xml) == (in_memory.url_xml, in_memory.parse_xml)


def test_a_full_temporary_folder_loses_no_page():
    script = """
import os, resource
from webie.learn import spool
spool.BUDGET = 100_000
resource.setrlimit(resource.RLIMIT_FSIZE, (1 << 20, 1 << 20))
texts = [os.urandom(20_000).hex() for _ in range(200)]
kept = list(map(spool.spooled_text, texts))
del texts[::7], kept[::7]
assert [each.get() for each in kept] == texts
"""
    subprocess.run([sys.executable, "-c", script], check=True, capture_output=True)
