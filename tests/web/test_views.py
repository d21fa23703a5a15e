"""Each view in Chromium."""

import re

import pytest
from playwright.sync_api import expect
from sqlalchemy import update

from tests.support.site import Forum
from webie.opinion.alerts import send_alerts
from webie.opinion.topics import Topic, add_topic
from webie.store.crawl.health import RunReport, save_report
from webie.store.schema import posts
from webie.templates import Template

PATHS = ["/", "/search", "/posts/1", "/trends", "/events", "/events/1", "/topics", "/sites", "/editor"]


def visit(page, path):
    assert page.goto(path).ok
    expect(page.locator("[data-load]")).to_have_count(0)


def test_overview_leads_to_posts_and_keeps_its_language(local_town, browse):
    local_town.fill()
    page = browse("/")
    expect(page.locator(".event")).to_have_count(2)
    page.get_by_role("link", name="English").click()
    page.get_by_role("link", name="Last 24 hours").click()
    expect(page.locator("#total")).to_have_text("Found: 27")


def test_search_pages_filters_and_corrects_a_label(local_town, browse):
    local_town.fill()
    page = browse("/search")
    page.get_by_role("searchbox").fill("风景 OR 恶心")
    page.keyboard.press("Enter")
    expect(page.locator("#total")).to_have_text("找到 31 条")
    expect(page.locator(".hit mark").first).to_have_text("恶心")
    page.get_by_role("link", name="下一页").click()
    expect(page.locator(".hit")).to_have_count(11)
    page.select_option("[name=board]", "民生")
    expect(page.locator(".hit")).to_have_count(1)
    page.select_option(".label", "neutral")
    expect(page.locator(".label")).to_have_attribute("data-label", "neutral")
    page.locator(".hit h3 a").click()
    expect(page.locator(".post.focus")).to_contain_text("已更正")
    page.select_option(".focus .label", "model")
    expect(page.locator(".focus .label")).to_have_value("negative")


def test_thread_shows_revisions_gone_posts_and_reposts(local_town, browse):
    local_town.fill()
    local_town.thread("bbs.test", "edited", "改过的帖子", ["最初的说法是这样的", "会被删掉的回复"], 2)
    local_town.thread("bbs.test", "edited", "改过的帖子", ["后来的说法是那样的", "会被删掉的回复"], 2)
    with local_town.store.writing() as connection:
        connection.execute(update(posts).where(posts.c.id == 59).values(gone_at=local_town.now))
    page = browse("/posts/58")
    page.get_by_text("修改前的版本（1）").click()
    expect(page.get_by_text("最初的说法是这样的")).to_be_visible()
    expect(page.locator(".post.gone")).to_contain_text("发现删除于")
    page.goto("/posts/27")
    page.locator(".spread a").first.click()
    expect(page.locator("h1")).to_contain_text("水务公司正在排查")


def test_trends_bars_and_terms_open_their_posts(local_town, browse):
    local_town.fill()
    page = browse("/trends")
    points = page.request.get("/api/trend?since=7d").json()["points"]
    count = next(str(point["negative"]) for point in reversed(points) if point["negative"])
    page.locator(".wide-chart .color-0 a").last.click()
    expect(page.locator("#total")).to_have_attribute("data-total", count)
    page.go_back()
    page.locator(".rising a", has_text="投诉").click()
    expect(page.locator(".hit mark")).to_have_text(["投诉"] * 12)


def test_events_show_where_a_story_started(local_town, browse):
    local_town.fill()
    page = browse("/events")
    expect(page.locator("aside")).to_contain_text("转载 1 次")
    page.locator(".event h3 a", has_text="异味").click()
    expect(page.locator(".origin")).to_contain_text("bbs.test")
    page.get_by_role("link", name="news.test (1)").click()
    expect(page.locator(".hit")).to_have_count(1)


def test_a_search_becomes_a_topic_that_alerts(local_town, browse):
    local_town.thread("bbs.test", "fire", "工厂爆炸", ["工厂刚刚发生爆炸"], 0)
    page = browse("/search?q=工厂")
    page.get_by_role("link", name="存为话题").click()
    page.fill("[name=name]", "安全")
    page.get_by_role("button", name="添加话题").click()
    expect(page.locator("td code")).to_have_text("工厂")
    page.fill("[name=name]", "安全")
    page.keyboard.press("Enter")
    expect(page.locator("#notice")).to_contain_text("exists already")
    send_alerts(local_town.store)
    page.reload()
    page.on("dialog", lambda dialog: dialog.accept())
    page.get_by_role("button", name="删除").click()
    expect(page.get_by_text("还没有话题")).to_be_visible()
    page.locator(".alert").click()
    expect(page.locator(".hit")).to_contain_text("工厂刚刚发生爆炸")


def test_sites_show_health_and_repairs(home, local_town, browse):
    with Forum() as forum:
        forum.write_templates(home)
    layout = '<templates><template module="town_topic"><text>css:.redesigned</text></template>\n</templates>'
    Template("town.repair.town_topic", layout).save(home, learned=True)
    report = RunReport(site="town", start_url="", finished_at=local_town.now, cause="redesign", detail="<posts> fail")
    with local_town.store.writing() as connection:
        save_report(connection, report)
    page = browse("/sites")
    expect(page.locator("table")).to_contain_text(re.compile("改版.*<posts> fail", re.DOTALL))
    page.locator("summary").click()
    expect(page.locator("pre .added").last).to_contain_text("css:.redesigned")


@pytest.mark.parametrize("language", ["zh", "en"])
def test_every_view_fits_a_phone_and_loads_only_from_its_server(local_town, browse, language):
    add_topic(local_town.fill().store, Topic("异味", "异味"))
    page = browse(f"/sites?lang={language}", width=375)
    hosts, complaints = set(), []
    page.on("request", lambda request: hosts.add(request.url.split("/")[2]))
    page.on("console", lambda message: complaints.append(message.text))
    for path in PATHS:
        visit(page, path)
        assert page.evaluate("document.documentElement.scrollWidth") <= 375, path
    assert (hosts, complaints) == ({page.url.split("/")[2]}, [])


def test_crawled_markup_stays_text(local_town, browse, hostile, witness):
    fields = {"author": hostile, "board": hostile, "quoted": hostile, "url": "javascript:top.hacked=1"}
    images = ["javascript:top.hacked=1", f"{witness.url}picture"]
    for site in ("<script>top.hacked=1</script>", "copy.test"):
        local_town.thread(site, "x", hostile, [f"异味 {hostile}", hostile], 2, images=images, **fields)
    add_topic(local_town.store, Topic('"><img src=x onerror=top.hacked=1>', "异味"))
    page = browse("/sites")
    for path in [*PATHS, "/search?q=script", "/brief"]:
        visit(page, path)
        assert page.evaluate("window.hacked") is None
        assert page.locator("body :is(script, video, object, [onerror], a[href^=javascript])").count() == 0, path
    page.goto("/posts/1")
    expect(page.locator("p.text").first).to_contain_text("<script>top.hacked")
    assert witness.paths == []


def test_another_page_can_neither_frame_nor_drive_it(local_town, browse, witness):
    page = browse("/topics")
    dashboard = page.url.removesuffix("/topics")
    witness.routes["/"] = (200, {}, f'<iframe src="{dashboard}/topics"></iframe>')
    page.goto(witness.url)
    assert page.frames[1].locator("#add-topic").count() == 0
    for mode in ("no-cors", "cors"):
        send = (
            "([url, mode]) => fetch(url, {method: 'POST', mode, body: new Blob(['{\"name\": \"x\"}'])}).catch(() => 0)"
        )
        page.evaluate(send, [f"{dashboard}/api/topics", mode])
    assert page.request.get("/api/topics").json() == []


def test_signing_in(local_town, browse):
    local_town.fill()
    page = browse("/search?q=恶心", token="a-long-enough-token")
    for token, shown in (("wrong", "令牌不正确"), ("a-long-enough-token", "找到 1 条")):
        page.get_by_label("访问令牌").fill(token)
        page.keyboard.press("Enter")
        expect(page.locator("body")).to_contain_text(shown)
