"""A crawl of the dashboard's own links, and the catalogue of Chinese messages against the source."""

import ast
import re
import string
import tomllib
from collections import Counter, deque
from pathlib import Path
from urllib.parse import parse_qsl, urlsplit

import lxml.html
import pytest
from hypothesis import given
from hypothesis import strategies as st

import webie
from webie.extraction import field_checks
from webie.learn.audit import CHECKS
from webie.opinion.alerts import send_alerts
from webie.store.crawl.health import NEXT_STEPS, RunReport, save_report
from webie.web.messages import CATALOGUE, HOLE, translate

ENGLISH = re.compile(r"\b[A-Za-z]{2,},? [a-z]+,? [a-z]{2,}\b")
LINKS = "//a/@*[contains(name(), 'href')] | //@data-load | //iframe/@src"
QUESTION = {"q": "异味 OR 投诉", "word": "投诉", "group": "论坛", "since": "30d", "sort": "oldest", "step": "week"}
PAGES_OF_A_KIND = 3


def shown_text(page):
    """Without crawled text, code and scripts."""
    hidden = "ancestor::*[@translate='no' or self::script or self::style or self::code or self::pre or self::textarea]"
    return "\n".join(
        page.xpath(f"//text()[not({hidden})] | //@placeholder | //@title | //@aria-label | //@data-confirm")
    )


def count_in(link):
    numbers = re.findall(r"[\d,]+$", "".join(link.xpath("b/text() | .//title/text()")).strip())
    return int(numbers[0].replace(",", "")) if numbers else None


@pytest.fixture
def busy_client(local_town, local_client, witness):
    """Something on every screen: alerts that could not be sent, a site that is down, picks and marks."""
    store, client = local_town.fill().watch().store, local_client
    witness.routes["/hook"] = (500, {}, "")
    client.post("/api/channels", json={"name": "值班", "address": f"{witness.url}hook"})
    client.put("/api/channels/schedules", json={"name": "早报"})
    for name in ("异味", "工厂"):
        client.post("/api/topics", json={"name": name})
    local_town.thread("bbs.test", "fire", "工厂爆炸", ["工厂刚刚发生爆炸", "Завод горит"], 0)
    send_alerts(store)
    client.put("/api/marks", json={"posts": [3], "spam": True})
    client.put("/api/picks/post/1", json={})
    report = RunReport(site="news.test", start_url="http://news.test/", finished_at=local_town.now)
    report.fail("unreachable", "it answers 503")
    with store.writing() as connection:
        save_report(connection, report)
    return client


def test_the_links_lead_to_no_error_no_other_count_and_no_english(busy_client):
    queue, seen, kinds, counted = deque([("/", None)]), set(), Counter(), 0
    while queue:
        address, count = queue.popleft()
        response = busy_client.get(address)
        assert response.status_code == 200, address
        if "html" not in response.headers["content-type"] or not response.text.strip():
            continue
        page = lxml.html.fromstring(response.text)
        assert not ENGLISH.findall(shown_text(page)), address
        if count is not None and (totals := page.xpath("//*[@id='total']/@data-total")):
            assert int(totals[0]) == count, address
            counted += 1
        for link in page.xpath(LINKS):
            target, holder = link.partition("#")[0], link.getparent()
            parts, count = urlsplit(target), count_in(holder) if holder.tag == "a" else None
            if not target.startswith("/") or "lang=" in target or (target, count) in seen:
                continue
            # Links differ without end, so a few are followed of each way from one screen to another.
            kind = re.sub(r"\d+", "", urlsplit(address).path + parts.path), holder.get("class"), count is None
            kinds[kind] += 1
            if kinds[kind] <= (PAGES_OF_A_KIND * 2 if count is not None else 1):
                seen.add((target, count))
                queue.append((target, count))
    paths = {re.sub(r"\d+", "1", urlsplit(address).path) for address, _ in seen}
    assert {"/alerts/1", "/events/1", "/posts/1", "/sites/details", "/topics/edit", "/api/brief.docx"} <= paths
    assert counted > 60


def test_every_link_and_form_carries_the_whole_question(busy_client):
    """A link may change the one thing that it is for."""
    for path in ("/", "/search", "/trends", "/events", "/events/1", "/inbox", "/parts/inboxes", "/alerts", "/brief"):
        page = lxml.html.fromstring(busy_client.get(path, params=QUESTION).text)
        resets = "contains(@class, 'brand') or @class='clear' or ancestor::*[@id='event']"
        links = page.xpath(f"//a[not({resets})]/@*[contains(name(), 'href')][starts-with(., '/')] | //@data-load")
        assert links
        for link in links:
            given = dict(parse_qsl(urlsplit(link).query))
            assert len([name for name, value in QUESTION.items() if given.get(name) != value]) <= 1, (path, link)
        for form in page.xpath("//form[@role='search']"):
            assert dict(form.form_values()).items() >= (QUESTION | {"since": "30 天"}).items()


def messages_in(node):
    for each in ast.walk(node):
        if isinstance(each, ast.JoinedStr):
            yield "".join(part.value if isinstance(part, ast.Constant) else "{}" for part in each.values).strip()
        elif isinstance(each, ast.Constant) and isinstance(each.value, str):
            yield each.value.strip()


def test_each_translation_is_of_a_message_that_the_source_has():
    sources = Path(webie.__file__).parent.rglob("*.py")
    written = {message for path in sources for message in messages_in(ast.parse(path.read_text(encoding="utf-8")))}
    catalogue = tomllib.loads(CATALOGUE.read_text(encoding="utf-8"))
    elsewhere = catalogue.pop("elsewhere")
    assert [english for english in catalogue if english not in written] == []
    for english, chinese in (catalogue | elsewhere).items():
        assert not ENGLISH.search(chinese.format(*"一二三四五六七八"[: len(HOLE.findall(english))])), english


def test_each_warning_about_a_site_has_a_translation():
    sentences = [check.message for check in CHECKS.values()] + [text for _, text in field_checks._CHECKS.values()]
    warnings = [text.format(count=3, url="http://a.test/1", step=field_checks._STEP) for text in sentences]
    outages = [f"http://a.test/: it answers 503. {step}" for step in NEXT_STEPS.values()]
    assert [text for text in warnings + outages if ENGLISH.search(translate(text, "zh"))] == []


def test_a_cause_inside_a_message_is_translated_and_an_unknown_one_is_marked():
    nested = "The channel '值班' failed: <urlopen error [Errno 111] Connection refused>"
    assert translate(nested, "zh") == "没能发到“值班”：对方拒绝连接，请核对地址和端口。"
    assert translate("town.xml:7: <posts> needs a <text>.", "zh") == "town.xml:7：帖子需要“正文”字段。"
    assert translate("Nobody wrote this one.", "zh").startswith("出现了未预料的问题")
    assert translate(nested, "en") == nested


@given(st.text(string.printable + "{}“”水", max_size=60))
def test_a_users_text_passes_through_a_translation(text):
    assert translate(f"The channel '{text}' failed: HTTP 500", "zh").endswith("500")
