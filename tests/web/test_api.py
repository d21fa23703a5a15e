"""The JSON API and the links of the pages, on each database."""

import re
import threading
from datetime import timedelta
from io import BytesIO
from pathlib import Path

import lxml.html
import pytest
from fastapi.testclient import TestClient
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from openpyxl import load_workbook
from sqlalchemy import update

from tests.support.programs import wait_until
from webie.opinion.alerts import send_alerts
from webie.opinion.indexer import catch_up
from webie.store.crawl.health import RunReport, save_report
from webie.store.schema import posts
from webie.watch import add_sites
from webie.watch.listing import listed_site
from webie.web import indexing
from webie.web.app import create_app

VIEWS = ["/", "/search", "/trends", "/events", "/inbox", "/topics", "/alerts", "/sites", "/brief"]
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
    assert "失望" in [term["text"] for term in terms["rising"]]
    assert get(client, "/api/events", since="24h")["events"][0]["first"]["id"] == 1
    assert [spread["original"]["id"] for spread in get(client, "/api/reposts")] == [26]
    assert get(client, "/api/posts/27/copies")["sites"] == {"portal.test": 1}
    assert get(client, "/api/posts/1/copies") is None


def test_a_long_thread_opens_at_the_post_asked_for(town, client):
    town.thread("bbs.test", "long", "盖楼", [f"第{n}层" for n in range(230)], 9)
    thread = get(client, "/api/posts/150/thread")
    assert (thread["total"], thread["page"], thread["posts"][0]["id"]) == (230, 2, 101)
    assert len(get(client, "/api/posts/150/thread", page=3)["posts"]) == 30
    assert len(get(client, "/posts/150", page=9).xpath("//article")) == 30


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
    town.watch()
    asked = [
        {"group": "论坛"},
        {"topic": "工厂", "since": "1d"},
        {"group": "媒体"},
        {"topic": "化工/厂"},
        {"until": "1d"},
    ]
    assert [get(client, "/alerts", **each).xpath("//@data-total")[0] for each in asked] == list("11000")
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


def test_old_posts_are_shown_when_the_week_is_empty(local_town, local_client):
    local_town.thread("bbs.test", "old", "去年的事", ["很久以前"], 24 * 400)
    assert get(local_client, "/").xpath("//div[@class='figures']/a[1]/b/text()") == ["1"]


def test_no_parameter_breaks_a_view(local_town, local_client):
    local_town.fill()
    names = st.sampled_from(
        "q site group topic board kind sentiment since until page offset word sort step limit lang".split()
    )
    values = st.sampled_from(["0001-01-01", "9999-12-31", "99999d", "all", "-1", "！", "NOT 水", "\0"]) | st.text(
        max_size=8
    )

    @settings(suppress_health_check=list(HealthCheck))
    @given(st.sampled_from([*VIEWS, *PARTS, "/events/1", "/posts/1"]), st.dictionaries(names, values, max_size=2))
    def check(path, params):
        assert local_client.get(path, params=params).status_code < 500

    check()


def test_the_manual_lists_the_whole_api(local_client):
    manual = (Path(__file__).parents[2] / "docs" / "api.md").read_text(encoding="utf-8")
    paths = get(local_client, "/api/openapi.json")["paths"]
    offered = {f"{method.upper()} {path}" for path, methods in paths.items() for method in methods}
    likewise = {f"GET /api/exports/{name}.xlsx" for name in re.findall(r"`(\w+)`", re.search("likewise.*", manual)[0])}
    assert set(re.findall(r"`(\w+ /api/\S+)`", manual)) | likewise == offered


def test_a_period_says_how_many_undated_posts_it_leaves_out(town, client):
    town.fill()
    with town.store.writing() as connection:
        connection.execute(update(posts).where(posts.c.id <= 3).values(published=None))
    for path in ("/", "/search", "/trends"):
        assert "另有 3 条没有时间" in get(client, path, since="7d").text_content()
    assert "另有" not in get(client, "/search").text_content()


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
    page = get(local_client, "/topics/edit", q="异味", kind="reply", sentiment="negative", board="", lang="en")
    assert page.get_element_by_id("dropped").text.endswith("not saved: Kind, Sentiment")
    assert "taken as text" in get(local_client, "/search", q="地铁，涨价", lang="en").text_content()


@pytest.mark.parametrize("language", ["zh", "en"])
def test_an_empty_store_opens_on_adding_sites(local_client, language):
    pages = {path: get(local_client, path, lang=language) for path in VIEWS + PARTS}
    assert [path for path, page in pages.items() if page.xpath("//textarea[@name='addresses']")] == ["/", "/sites"]


@pytest.mark.parametrize(
    ("path", "status", "field", "cause"),
    [
        ("/search?q=(a", 400, "q", "左括号没有闭合"),
        ("/search?since=whenever", 400, "since", "不是时间"),
        ("/trends?since=1d&until=2d", 400, "since", "对调"),
        ("/events?until=3m", 400, "until", "可能指分钟"),
        ("/search?kind=story", 400, "kind", "请选文章"),
        ("/search?sentiment=angry", 400, "sentiment", "不是情感标签"),
        ("/inbox?topic=无", 400, "topic", "没有“无”这个话题"),
        ("/search?threads=perhaps", 422, "threads", "取值不正确"),
        ("/events/1", 404, None, "没有编号为 1 的事件"),
    ],
)
def test_a_bad_request_names_its_cause_in_chinese_and_its_field(local_client, path, status, field, cause):
    page, answer = local_client.get(path), local_client.get("/api" + path.replace("trends", "trend"))
    assert (page.status_code, answer.status_code, answer.json()["field"]) == (status, status, field)
    assert cause in answer.json()["message"]
    assert answer.json()["detail"].isascii() or field in ("q", "sentiment", "topic")
    place = "//form[@role='search']//*[@class='error']" if field else "//main"
    assert cause in lxml.html.fromstring(page.text).xpath(place)[0].text_content()


@pytest.mark.parametrize("window", [{"limit": 99999}, {"limit": -1}, {"offset": -1}])
def test_a_page_of_posts_has_limits(local_client, window):
    assert local_client.get("/api/search", params=window).status_code == 400


def test_a_search_is_saved_as_a_topic_whole(local_town, local_client):
    local_town.fill().watch()
    found = get(local_client, "/search", q="异味 OR 投诉", word="失望", group="论坛")
    form = get(local_client, found.xpath("//main//a[starts-with(@href, '/topics')]/@href")[0]).forms[0]
    assert (form.fields["query"], list(form.fields["sites"])) == ('(异味 OR 投诉) "失望"', ["bbs.test"])


def test_groups_filter_every_answer_and_sites_go_by_their_names(town, client):
    town.fill().watch()
    assert get(client, "/api/counts", group="媒体")["sites"] == {"news.test": 1, "portal.test": 1}
    assert get(client, "/api/trend", group="媒体", site="bbs.test")["total"] == 0
    assert [event["size"] for event in get(client, "/api/events", group="媒体")["events"]] == [2]
    for path in ("/search", "/trends", "/events", "/posts/26", "/brief/preview"):
        text = re.sub(r"http\S+", "", get(client, path).body.text_content())
        assert ("江城日报" in text, "news.test" in text) == (True, False), path


def test_one_board_does_not_name_the_whole_site(local_town, local_client):
    def shown(*listed):
        add_sites(local_town.store, [listed_site(f"http://bbs.test/{path}", name) for path, name in listed])
        return get(local_client, "/posts/1").find_class("lead")[0][0].text

    local_town.thread("bbs.test", "a", "标题", ["一"], 2)
    assert shown(("east/", "城东版"), ("west/", "城西版")) == "bbs.test"
    assert shown(("index.php", "江城论坛")) == "江城论坛"


def test_a_pasted_name_is_checked_as_a_typed_one_is(local_client, witness):
    answer = local_client.post("/api/sites", json={"addresses": [f"{witness.url} {'名' * 999}"]})
    assert (answer.status_code, answer.json()["field"], local_client.get("/api/sites").json()) == (400, "addresses", [])


def test_a_post_dated_next_year_is_not_in_the_last_day(local_town, local_client):
    local_town.thread("bbs.test", "a", "今天", ["一"], 2)
    local_town.thread("bbs.test", "b", "明年", ["二"], -24 * 365)
    trend = get(local_client, "/api/trend", since="最近24小时")
    assert (trend["total"], trend["step"], get(local_client, "/api/counts")["total"]) == (1, "hour", 2)


def test_the_unlabelled_piece_of_a_bar_opens_its_own_posts(local_town, local_client):
    local_town.thread("bbs.test", "a", "水太臭了", ["水太臭了，真让人失望", "Вода пахнет уже третий день"], 2)
    links = get(local_client, "/trends").xpath("//div[@class='wide-chart']//a/@*[contains(name(), 'href')]")
    assert [get(local_client, link).xpath("//@data-total") for link in links] == [["1"], ["1"]]


def test_long_lists_lead_to_their_rest(local_town, local_client):
    for number in range(25):
        local_town.thread(f"s{number}.test", "a", "标题", [f"第{number}条"], 2)
    page = get(local_client, "/search", page=9)
    assert (len(page.xpath("//article")), len(page.xpath("//a[@class='bar'][contains(@href, 'site=')]"))) == (5, 25)
    assert "第 21–25 项，共 25 项" in page.text_content()
    assert "21–25" in get(local_client, page.find_class("language")[0].get("href")).text_content()


def test_a_reply_links_to_its_own_page(local_town, local_client):
    local_town.thread("bbs.test", "a", "标题", ["一", "二"], 2)
    with local_town.store.writing() as connection:
        connection.execute(update(posts).where(posts.c.id == 2).values(url="http://bbs.test/a/2"))
    assert get(local_client, "/posts/2").xpath("//*[@id='p2']//a[@target]/@href") == ["http://bbs.test/a/2"]


def test_near_matches_stand_apart_from_the_count(local_town, local_client):
    local_town.fill()
    page = get(local_client, "/search", q="自来水 排查 停电")
    assert (page.xpath("//@data-total"), "水务公司" in page.get_element_by_id("near").text_content()) == (["0"], True)
    assert get(local_client, "/api/search", q="自来水 排查 停电", sort="relevance")["hits"][0]["id"] in (26, 27)


def test_marks_last_and_shape_the_inbox(town, client):
    town.fill()
    client.post("/api/topics", json={"name": "异味"})
    before = get(client, "/api/inbox", topic="异味")["total"]
    marks = client.put("/api/posts/1/marks", json={"read": True, "starred": True}).json()
    assert marks == {"read": True, "starred": True, "irrelevant": False, "spam": None}
    assert client.put("/api/marks", json={"posts": [2, 3], "irrelevant": True, "topic": "异味"}).status_code == 204
    town.fill()
    assert get(client, "/api/inbox", topic="异味")["total"] == before - 3
    assert get(client, "/api/search", topic="异味")["total"] == 25
    assert [item["hit"]["id"] for item in get(client, "/api/inbox", topic="异味", show="starred")["items"]] == [1]
    for body, status in (({"red": True}, 422), ({"irrelevant": True}, 400)):
        assert client.put("/api/posts/1/marks", json=body).status_code == status


def test_what_a_filter_hides_stays_new(local_town, local_client):
    local_town.fill()
    local_client.post("/api/topics", json={"name": "异味"})
    local_client.post("/api/inbox/seen", params={"topic": "异味", "site": "bbs.test"}, json={"newest": 57})
    assert [
        {item["hit"]["id"], *item["copies"]} for item in get(local_client, "/api/inbox", topic="异味")["items"]
    ] == [{26, 27}]


@pytest.mark.parametrize("name", ["events", "alerts"])
def test_a_list_too_long_for_a_download_is_refused_not_cut(local_town, local_client, monkeypatch, name):
    local_town.fill()
    monkeypatch.setattr("webie.web.views.exports._MOST_ROWS", 1)
    monkeypatch.setattr("webie.web.views.exports.alert_ids", lambda selection: [2, 1])
    refusal = local_client.get(f"/api/exports/{name}.xlsx").json()
    assert "a download holds 1." in refusal["detail"]
    assert "最多导出 1 条" in refusal["message"]


@pytest.mark.parametrize("path", ["/topics", "/inbox", "/parts/inboxes"])
def test_adding_a_topic_starts_from_the_question(local_town, local_client, path):
    local_town.fill()
    (link,) = get(local_client, path, q="异味", site="bbs.test").xpath("//a[starts-with(@href, '/topics/edit')]/@href")
    form = get(local_client, link).get_element_by_id("topic")
    assert (form.fields["query"], set(form.fields["sites"])) == ("异味", {"bbs.test"})


def test_every_list_exports_whole(local_town, local_client):
    local_town.fill().watch()
    local_client.post("/api/topics", json={"name": "异味"})

    def rows(name, **params):
        content = local_client.get(f"/api/exports/{name}.xlsx", params=params).content
        return list(load_workbook(BytesIO(content)).active.values)

    headings, *found = rows("posts", q="投诉", site="bbs.test")
    assert (len(found), "投诉" in found[0][headings.index("正文")]) == (12, True)
    newest = dict(zip(headings, found[0], strict=True))
    assert (newest["站点"], newest["类型"], newest["情感"], newest["正文"][:4]) == (
        "江城论坛",
        "回复",
        "负面",
        "第23次",
    )
    assert len(rows("posts", topic="异味", show="all")) == 1 + 27
    assert [len(rows(name)) - 1 for name in ("events", "topics", "sites", "alerts")] == [2, 1, 3, 0]
    assert sum(row[1] for row in rows("trend")[1:]) == 57


def test_one_broken_ontology_leaves_the_others_to_choose(home, local_client, cli):
    (path := home / "own.ttl").write_text("<urn:a> a <http://www.w3.org/2002/07/owl#Class> .")
    cli("ontology", "store", path)
    path.write_text("<urn:a> a <")
    page = lxml.html.fromstring(local_client.get("/semantic").text)
    assert page.xpath("//select[@name='ontology']/option/@value") == ["own", "数据结构"]
    assert "语法错误" in page.find_class("error")[0].text
    assert local_client.get("/semantic", params={"ontology": "数据结构"}).status_code == 200


def test_no_request_waits_for_a_large_backlog(local_town, monkeypatch):
    local_town.thread("bbs.test", "first", "已有", ["已经整理好了"], 3)
    may_go_on = threading.Event()
    with TestClient(create_app(local_town.store), base_url="http://localhost") as client:
        assert get(client, "/api/search")["total"] == 1
        monkeypatch.setattr(indexing, "catch_up", lambda *given: may_go_on.wait() and catch_up(*given))
        local_town.thread("bbs.test", "long", "盖楼", [f"第{n}层" for n in range(1100)], 30)
        try:
            page = get(client, "/search")
            assert (page.xpath("//@data-total"), get(client, "/api/status")["pending"]) == (["1"], 1100)
            assert "0 / 1,100" in page.get_element_by_id("progress").text_content()
        finally:
            may_go_on.set()
        wait_until(lambda: get(client, "/api/search")["total"] == 1101)
