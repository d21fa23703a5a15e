"""The JSON API and the links of the pages, on each database."""

import re
from datetime import timedelta
from pathlib import Path

import lxml.html
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from sqlalchemy import update

from webie.opinion.alerts import send_alerts
from webie.store.crawl.health import RunReport, save_report
from webie.store.schema import posts
from webie.web.rendering import WORDS

VIEWS = ["/", "/search", "/trends", "/events", "/topics", "/sites", "/editor", "/brief"]
PARTS = ["/parts/terms", "/parts/events", "/parts/reposts"]


def get(client, path, **params):
    response = client.get(path, params=params or None)
    assert response.status_code == 200, response.text
    return response.json() if path.startswith("/api") else lxml.html.fromstring(response.text)


def test_search_filters_marks_and_pages(town, client):
    town.fill()
    found = get(client, "/api/search", q="异味", site="bbs.test", kind="topic")
    assert found["total"] == 1
    snippet = found["hits"][0]["snippet"]
    assert [snippet["text"][start:end] for start, end in snippet["marks"]] == ["异味"]
    assert get(client, "/api/search", site=["news.test", "portal.test"], board="", since="")["total"] == 2
    assert get(client, "/api/search", q="异味", threads=True, since="24h")["total"] == 27
    assert [hit["id"] for hit in get(client, "/api/search", since="1d", oldest=True, limit=2, offset=1)["hits"]] == [
        2,
        3,
    ]


def test_each_answer_of_the_analysis(town, client):
    town.fill()
    assert get(client, "/api/counts")["sites"] == {"bbs.test": 55, "news.test": 1, "portal.test": 1}
    assert sum(point["total"] for point in get(client, "/api/trend", step="hour")["points"]) == 57
    terms = get(client, "/api/terms")
    assert "风景" in [term["text"] for term in terms["hot"]]
    assert "投诉" in [term["text"] for term in terms["rising"]]
    assert get(client, "/api/events", since="24h")["events"][0]["first"]["id"] == 1
    assert [spread["original"]["id"] for spread in get(client, "/api/reposts")] == [26]
    assert get(client, "/api/posts/27/copies")["sites"] == {"portal.test": 1}
    assert get(client, "/api/posts/1/copies") is None


def test_a_long_thread_opens_at_the_post_asked_for(town, client):
    town.thread("bbs.test", "long", "盖楼", [f"第{n}层" for n in range(230)], 9)
    thread = get(client, "/api/posts/150/thread")
    assert (thread["total"], thread["page"], thread["posts"][0]["id"]) == (230, 2, 101)
    assert len(get(client, "/api/posts/150/thread", page=3)["posts"]) == 30
    assert client.get("/posts/150?page=4").status_code == 404


def test_a_correction_is_searchable_and_can_be_taken_back(town, client):
    town.fill()
    assert client.put("/api/posts/1/sentiment", json={"label": "positive"}).json() == {"sentiment": "positive"}
    assert get(client, "/api/search", q="恶心", sentiment="positive")["total"] == 1
    assert get(client, "/api/posts/1/thread")["posts"][0]["corrected"]
    assert client.put("/api/posts/1/sentiment", json={"label": None}).json() == {"sentiment": "negative"}


def test_topics_and_their_alerts(town, client):
    assert client.post("/api/topics", json={"name": "化工/厂"}).json()["query"] == '"化工/厂"'
    assert client.post("/api/topics", json={"name": "化工/厂"}).status_code == 409
    assert client.post("/api/topics", json={"name": "工厂", "query": "(工厂"}).status_code == 400
    assert client.post("/api/topics", json={"name": "工厂", "query": "工厂"}).status_code == 201
    town.thread("bbs.test", "fire", "工厂爆炸", ["工厂刚刚发生爆炸"], 0)
    send_alerts(town.store)
    (alert,) = get(client, "/api/alerts")
    assert "工厂刚刚发生爆炸" in get(client, f"/alerts/{alert['id']}").text_content()
    assert client.delete("/api/topics", params={"name": "化工/厂"}).status_code == 204
    assert [topic["name"] for topic in get(client, "/api/topics")] == ["工厂"]


def test_sites_in_trouble_come_first(town, client):
    town.fill()
    with town.store.writing() as connection:
        save_report(
            connection, RunReport(site="down.test", start_url="", finished_at=town.now, ok=False, cause="blocked")
        )
    sites = get(client, "/api/sites")
    assert [(site["name"], site["posts"], site["posts_today"]) for site in sites[:2]] == [
        ("down.test", 0, 0),
        ("bbs.test", 55, 25),
    ]
    assert sites[0]["health"]["cause"] == "blocked"


@pytest.mark.parametrize(
    "question", ["", "?since=4.5h", "?q=异味&threads=true&since=all", "?q=投诉+OR+风景&site=bbs.test"]
)
def test_every_count_leads_to_that_many_posts(local_town, local_client, question):
    local_town.fill()
    local_client.post("/api/topics", json={"name": "异味"})
    counts = {}
    for path in ["/", "/search", "/trends", "/topics", "/sites", "/parts/terms", "/parts/events", "/events/1"]:
        page = lxml.html.fromstring(local_client.get(path + question).text)
        for link in page.xpath("//a[not(ancestor::nav or parent::h3)]"):
            address = link.get("href") or link.get("xlink:href")
            address = path + address if address.startswith("?") else address
            shown = " ".join(link.xpath("b/text()") or link.itertext())
            if re.match(r"/search\?|/events/", address) and (numbers := re.findall(r"\d+", shown)):
                counts[address] = int(numbers[-1])
    assert len(counts) > 15
    for address, count in counts.items():
        assert int(get(local_client, address).xpath("string(//*[@id='total']/@data-total)") or 0) == count, address


@pytest.mark.parametrize("language", ["zh", "en"])
def test_an_empty_store_says_what_to_do(client, language):
    texts = {path: get(client, path, lang=language).text_content() for path in VIEWS + PARTS}
    assert all("webie crawl" in texts[path] for path in ["/", "/search", "/trends", "/events", "/sites"])
    assert WORDS[language]["no_topics"] in texts["/topics"]


def test_old_posts_are_shown_when_the_week_is_empty(local_town, local_client):
    local_town.thread("bbs.test", "old", "去年的事", ["很久以前"], 24 * 400)
    assert get(local_client, "/").xpath("//div[@class='figures']/a[1]/b/text()") == ["1"]


@pytest.mark.parametrize(
    ("path", "status", "cause"),
    [
        ("/search?q=(a", 400, "query"),
        ("/search?since=whenever", 400, "is not a time"),
        ("/search?since=1d&until=2d", 400, "Swap"),
        ("/search?kind=story", 400, "article, topic or reply"),
        ("/search?sentiment=angry", 400, "angry"),
        ("/search?threads=perhaps", 422, "threads"),
        ("/api/search?limit=99999", 400, "at most"),
        ("/api/posts/9/thread", 404, "No stored post"),
        ("/api/trend?step=minute", 422, "step"),
        ("/trends?since=100d&step=hour", 400, "longer step"),
        (f"/posts/{2**70}", 422, "post"),
        ("/events/1", 404, "list of events"),
        ("/alerts/1", 404, "no alert"),
        ("/editor/pages/old", 404, "no longer open"),
    ],
)
def test_a_bad_request_names_its_cause(local_client, path, status, cause):
    response = local_client.get(path)
    assert (response.status_code, cause in response.text) == (status, True), response.text


def test_no_parameter_breaks_a_view(local_town, local_client):
    local_town.fill()
    names = st.sampled_from("q site board kind sentiment since until page word step start limit lang".split())
    values = st.sampled_from(["0001-01-01", "9999-12-31", "99999d", "all", "-1", "！", "NOT 水", "\0"]) | st.text(
        max_size=8
    )

    @settings(suppress_health_check=list(HealthCheck))
    @given(st.sampled_from([*VIEWS[:4], *PARTS, "/events/1", "/posts/1"]), st.dictionaries(names, values, max_size=2))
    def check(path, params):
        assert local_client.get(path, params=params).status_code < 500

    check()


def test_the_manual_lists_the_whole_api(local_client):
    manual = (Path(__file__).parents[2] / "docs" / "dashboard.md").read_text(encoding="utf-8")
    paths = get(local_client, "/api/openapi.json")["paths"]
    offered = {f"{method.upper()} {path}" for path, methods in paths.items() for method in methods}
    assert set(re.findall(r"^\| `(\w+ /api/\S+)`", manual, re.MULTILINE)) == offered


def test_a_period_says_how_many_undated_posts_it_leaves_out(town, client):
    town.fill()
    with town.store.writing() as connection:
        connection.execute(update(posts).where(posts.c.id <= 3).values(published=None))
    for path in ("/", "/search", "/trends"):
        assert "另有 3 条没有时间" in get(client, path, since="7d").text_content()
    assert "另有" not in get(client, "/search").text_content()


def test_saving_a_search_as_a_topic_keeps_its_sites(town, client):
    town.fill()
    (link,) = get(client, "/search", q="异味", site="bbs.test").xpath("//main//a[starts-with(@href, '/topics')]/@href")
    assert get(client, link).xpath("//input[@name='sites'][@checked]/@value") == ["bbs.test"]


def test_a_post_with_only_a_date_is_behind_exactly_one_bar(local_town, local_client):
    local_town.thread("bbs.test", "a", "标题", ["一", "二"], 30)
    with local_town.store.writing() as connection:
        connection.execute(posts.update().values(time_precision="day"))
        connection.execute(posts.update().where(posts.c.id == 2).values(published=local_town.now - timedelta(hours=5)))
    local_town.thread("bbs.test", "b", "标题", ["三"], 2)
    links = {
        bar.get("href") or bar.get("xlink:href") for bar in get(local_client, "/trends", since="24h").xpath("//svg//a")
    }
    assert [get(local_client, link).xpath("//@data-total") for link in links] == [["1"]] * 3


def test_a_body_with_no_label_keeps_the_correction(local_town, local_client):
    local_town.fill()
    local_client.put("/api/posts/1/sentiment", json={"label": "positive"})
    for body in ({}, {"lable": "neutral"}, None):
        assert local_client.put("/api/posts/1/sentiment", json=body).status_code == 422
    assert get(local_client, "/api/posts/1/thread")["posts"][0]["corrected"]


def test_a_post_that_is_not_stored_is_404(local_client):
    assert local_client.get("/api/posts/99999/copies").status_code == 404
    assert local_client.put("/api/posts/99999/sentiment", json={"label": None}).status_code == 404


def test_what_would_mislead_is_said(local_town, local_client):
    local_town.fill()
    added = local_client.post("/api/topics", json={"name": "异味", "sites": ["bbs.test", "bsb.test"]}).json()
    assert ["bsb.test" in warning for warning in added["warnings"]] == [True]
    page = get(local_client, "/topics", q="异味", kind="reply", sentiment="negative", board="", lang="en")
    assert page.get_element_by_id("dropped").text.endswith("not saved: Kind, Sentiment")
    assert "taken as text" in get(local_client, "/search", q="地铁，涨价", lang="en").text_content()
