"""Posts that come as JSON: from comment endpoints, and inside a page's script."""

import json
from datetime import timedelta

import pytest
from sqlalchemy import update

from tests.support.daily import URL_TEMPLATE, Daily, posts, replies, rows, write_templates
from tests.support.site import Server
from webie.store import open_store
from webie.store.schema import pages, utc_now


def let_hours_pass():
    """A list that shows no reply counts has its articles looked at again only after a rest."""
    with open_store() as store, store.writing() as connection:
        then = utc_now() - timedelta(hours=3)
        connection.execute(update(pages).values(fetched_at=then))


@pytest.mark.parametrize(
    ("paging", "style"),
    [
        ("offset", {}),
        ("page", {"jsonp": True, "newest_first": True}),
        ("cursor", {}),
        ("cursor", {"newest_first": True}),
    ],
)
def test_comments_are_paged_through_and_new_ones_found_later(home, crawl, paging, style):
    with Daily(**style).write_templates(home, paging) as daily:
        assert "16 new posts" in crawl(daily.url)
        assert replies() == daily.truth
        assert len(daily.paths) == len(set(daily.paths))
        daily.comment(1, 7)
        daily.comment(2, 1)
        let_hours_pass()
        assert "8 new posts" in crawl(daily.url)
        assert replies() == daily.truth
    assert {(row["thread"], row["gone_at"]) for row in rows()} == {("1", None), ("2", None)}


def test_an_article_that_had_no_comments_gets_its_first(home, crawl):
    with Daily(comments=0).write_templates(home) as daily:
        assert "0 failed" in crawl(daily.url)
        daily.comment(2, 4)
        let_hours_pass()
        crawl(daily.url)
        assert replies() == daily.truth


@pytest.mark.parametrize("answer", [(403, {}, "no"), (200, {}, '{"comments": [{"id": 103, "us')])
def test_a_page_of_comments_that_failed_is_fetched_by_the_next_run(home, crawl, answer):
    with Daily().write_templates(home) as daily:
        daily.once("/api/k9/1?offset=3", answer)
        crawl(daily.url)
        assert len(replies()) == 10
        crawl(daily.url)
        assert replies() == daily.truth


def test_an_endpoint_that_ignores_paging_is_not_asked_for_ever(home, crawl):
    with Daily(articles=1).write_templates(home) as daily:
        usual = daily.answer
        daily.answer = lambda path: usual("/api/k9/1?offset=0" if path.startswith("/api") else path)
        crawl(daily.url)
        assert len(replies()) == 3
        assert len(daily.paths) < 10


def test_paging_that_is_cut_at_its_limit_is_reported(home, crawl, monkeypatch):
    for module in ("webie.templates.endpoints", "webie.crawl.parsing"):
        monkeypatch.setattr(f"{module}.MAX_ENDPOINT_PAGES", 2)
    with Daily(articles=1).write_templates(home) as daily:
        assert "reached the limit of pages" in crawl(daily.url)
        assert len(replies()) == 6 < len(daily.truth)


def test_json_in_a_script(home, crawl):
    layout = """<templates><template module="daily_topic">
      <json regex="window.__DATA__\\s*=">css:script</json>
      <title>json:doc.title</title><author>json:doc.by</author><published>json:doc.at</published>
      <text html="true">json:doc.html</text>
      <posts select="json:talk" kind="reply"><author>json:who</author><text>json:said</text></posts>
    </template></templates>"""
    doc = {
        "title": "大桥通车",
        "by": "林记者",
        "at": "2026-03-01 08:00",
        "html": "<p>今天通车。};</p><p>限速八十。</p>",
    }
    data = json.dumps({"doc": doc, "talk": [{"who": "老周", "said": "终于等到了"}]})
    with Server() as site:
        site.routes["/"] = 200, {}, '<a href="/news/7.html">大桥通车</a>'
        site.routes["/news/7.html"] = 200, {}, f"<div id=app></div><script>window.__DATA__ = {data}; go()</script>"
        write_templates(home, "daily", URL_TEMPLATE.format(host=site.host, more=""), layout)
        crawl(site.url)
    assert [(post.kind, post.title, post.author, post.text) for post in posts()] == [
        ("article", "大桥通车", "林记者", "今天通车。};\n限速八十。"),
        ("reply", "大桥通车", "老周", "终于等到了"),
    ]
