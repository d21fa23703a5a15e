"""Lists that are cut say so and lead to the rest. Their limits are lowered here."""

from io import BytesIO

import pytest
from lxml.html import fromstring
from openpyxl import load_workbook

from webie.opinion import inbox, indexer, ranking
from webie.opinion.topics import Topic, add_topic
from webie.web.views import inbox as inbox_view
from webie.web.views import trends


@pytest.fixture
def backlog(local_town, monkeypatch):
    """60 unread posts, which are ranked 25 at a time. No period reaches the 30 that have no time."""
    for name in ("MAX_RANKED", "_RANKED_AGAIN"):
        monkeypatch.setattr(inbox, name, 25)
    monkeypatch.setattr(inbox_view, "MAX_POSTS", 25)
    for name, fields in {"dated": {}, "undated": {"published": None, "precision": None}}.items():
        local_town.thread("bbs.test", name, "地铁", [f"{name}第{at}站" for at in range(30)], 5, **fields)
    add_topic(local_town.store, Topic("地铁", "地铁"))


@pytest.mark.parametrize("show", ["new", "all"])
def test_links_reach_every_post_of_an_inbox(backlog, local_client, show):
    ids, links = [], [f"/inbox?lang=en&show={show}"]
    while links:
        page = fromstring(local_client.get(links[0]).text)
        ids += page.xpath("//article/@data-post")
        links = page.xpath("//a[@rel='next']/@href") or page.xpath("//a[.='Show them']/@href")
    assert sorted(map(int, ids)) == list(range(1, 61))


def test_a_long_inbox_is_counted_exported_and_finished_whole(backlog, local_client, cli):
    assert ">60<" in local_client.get("/parts/inboxes").text
    assert "the 35 that are not listed" in local_client.get("/inbox?lang=en").text
    assert "of 35 shown" in cli("topics", "inbox", "地铁", "--skip", "25").stderr
    sheet = load_workbook(BytesIO(local_client.get("/api/exports/posts.xlsx?topic=地铁&show=all").content)).active
    assert len(list(sheet.rows)) == 1 + 60
    local_client.post("/api/inbox/seen?topic=地铁&site=bbs.test", json={"newest": 59})
    assert local_client.get("/api/inbox?topic=地铁").json()["total"] == 1


def test_a_coarse_ranking_and_a_cut_facet_say_so(local_town, local_client, monkeypatch):
    monkeypatch.setattr(indexer, "SEGMENT_WEIGHT", 3000)
    for at in range(110):
        local_town.thread("bbs.test", f"t{at}", "地铁", [f"第{at}站"], at, board=f"b{at}")
    page = local_client.get("/search?q=地铁&sort=relevance&lang=en").text
    assert ("102 more" in page, "The largest 100" in page, "whole words" in page) == (True, True, False)
    monkeypatch.setattr(ranking, "_CLOSELY_READ", 1)
    assert "whole words" in local_client.get("/search?q=地铁&sort=relevance&lang=en").text


def test_the_terms_of_a_very_long_period_are_not_counted(local_town, local_client, monkeypatch):
    local_town.fill()
    counted = fromstring(local_client.get("/parts/terms?lang=en").text)
    monkeypatch.setattr(trends, "_MOST_COUNTED", 0)
    plain = fromstring(local_client.get("/parts/terms?lang=en").text)
    hot = "//div[@class='chips']/a/@href"
    assert set(plain.xpath(hot)) == set(counted.xpath(hot)) != set()
    assert [bool(page.xpath("//div[@class='chips']//b")) for page in (counted, plain)] == [True, False]
    assert ["too long" in page.text_content() for page in (counted, plain)] == [False, True]
