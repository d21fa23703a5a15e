"""Each view in Chromium."""

import re
import signal
import subprocess
import sys
from datetime import timedelta
from urllib.parse import parse_qsl, urlsplit
from zipfile import ZipFile

from playwright.sync_api import expect
from sqlalchemy import update

from tests.support.programs import wait_until
from tests.support.site import Forum, stored
from tests.web.conftest import PATIENCE
from webie.model import SiteWarning
from webie.opinion.alerts import send_alerts
from webie.opinion.marks import Marks, marks_of
from webie.opinion.report.schedule import send_due_briefs
from webie.opinion.topics import Topic, add_topic
from webie.store.crawl.health import NEXT_STEPS, RunReport, save_report
from webie.store.schema import posts, watched

PATHS = (
    "/ /inbox /search /posts/1 /trends /events /events/1 /brief /topics /topics/edit /sites /channels /editor".split()
)
TOO_NARROW = """[...document.querySelectorAll("input:not([type=checkbox], [type=file])")]
    .filter((input) => input.offsetWidth && input.offsetWidth < 80).map((input) => input.name)"""
TOKEN, READ_TOKEN = "a-long-enough-token", "a-long-token-to-read"


def press(page, name):
    page.get_by_role("button", name=name, exact=True).first.click()


def listed(page):
    return page.locator("[data-post]").evaluate_all("items => items.map((item) => Number(item.dataset.post))")


def visit(page, path):
    assert page.goto(path).ok
    expect(page.locator("[data-load]")).to_have_count(0)


def test_overview_leads_to_posts_and_keeps_its_language(local_town, browse):
    local_town.fill()
    page = browse("/")
    expect(page.locator(".event")).to_have_count(2)
    page.get_by_role("link", name="English").click()
    page.locator(".figures").get_by_role("link", name="Last 24 hours").click()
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
    page.locator(".rising a", has_text="失望").click()
    expect(page.locator(".hit mark")).to_have_text(["失望"] * 12)


def test_every_view_fits_a_phone_and_loads_only_from_its_server(local_town, browse):
    add_topic(local_town.fill().watch().store, Topic("异味" + "x" * 53, "异味"))
    page = browse("/sites", width=375)
    hosts, complaints = set(), []
    page.on("request", lambda request: hosts.add(request.url.split("/")[2]))
    page.on("console", lambda message: complaints.append(message.text))
    for path in [*PATHS, "/semantic?mode=facts"]:
        visit(page, path)
        assert page.evaluate("document.documentElement.scrollWidth") <= 375, path
        assert page.evaluate(TOO_NARROW) == [], path
    assert (hosts, complaints) == ({page.url.split("/")[2]}, [])


def test_crawled_markup_stays_text(local_town, browse, hostile, witness):
    fields = {"author": hostile, "board": hostile, "quoted": hostile, "url": "javascript:top.hacked=1"}
    images = ["javascript:top.hacked=1", f"{witness.url}picture"]
    for site in ("<script>top.hacked=1</script>", "copy.test"):
        local_town.thread(site, "x", hostile, [f"异味 {hostile}", hostile], 2, images=images, **fields)
    add_topic(local_town.store, Topic('"><img src=x onerror=top.hacked=1>', "异味"))
    page = browse("/sites")
    for path in [*PATHS, "/search?q=script", "/brief/preview"]:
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
    assert page.frames[1].locator("#topics").count() == 0
    for mode in ("no-cors", "cors"):
        send = (
            "([url, mode]) => fetch(url, {method: 'POST', mode, body: new Blob(['{\"name\": \"x\"}'])}).catch(() => 0)"
        )
        page.evaluate(send, [f"{dashboard}/api/topics", mode])
    assert page.request.get("/api/topics").json() == []


def test_back_after_a_filter_shows_the_menus_of_its_results(town, browse):
    town.fill()
    page = browse("/search?q=异味&word=自来水&sort=oldest")
    page.select_option("[name=site]", "news.test")
    expect(page.locator("#total")).to_have_text("找到 1 条")
    assert dict(parse_qsl(urlsplit(page.url).query)) == {
        "q": "异味",
        "word": "自来水",
        "sort": "oldest",
        "site": "news.test",
    }
    page.go_back()
    expect(page.locator("#total")).to_have_text("找到 3 条")
    expect(page.locator("[name=site]")).to_have_value("")


def test_after_corrections_next_skips_nothing_and_back_shows_them(town, browse):
    town.thread("bbs.test", "water", "水太臭", [f"第{n}次投诉了，水太臭，真让人失望" for n in range(30)], 5)
    page = browse("/search?sentiment=negative")
    first = listed(page)
    for post in first[:3]:
        page.select_option(f"[data-post='{post}'] .label", "neutral")
    expect(page.locator("#total")).to_have_text("找到 27 条")
    page.get_by_role("link", name="下一页").click()
    page.wait_for_url("**offset=17")
    assert sorted(first + listed(page)) == list(range(1, 31))
    page.go_back()
    expect(page.locator("#total")).to_have_text("找到 27 条")
    assert listed(page)[0] == first[3]


def test_arrow_keys_on_a_menu_choose_nothing(local_town, browse):
    local_town.fill()
    page, requests = browse("/search?q=恶心"), []
    page.on("request", lambda request: requests.append(request.url))
    for menu in (".item .label", "[name=kind]"):
        page.focus(menu)
        page.keyboard.press("ArrowDown")
        page.keyboard.press("ArrowDown")
    expect(page.locator(".item .label")).to_have_value("negative")
    assert [address for address in requests if "/static/" not in address] == []
    page.keyboard.press("Enter")
    page.wait_for_url("**kind=topic")


def test_an_inbox_is_worked_through_by_keyboard_and_in_bulk(town, browse):
    add_topic(town.fill().store, Topic("异味", "异味"))
    page = browse("/inbox?sort=newest")
    total, (copied, second, third, fourth, *_) = page.locator("#total"), listed(page)
    before = int(total.get_attribute("data-total"))
    expect(page.locator(".item").first).to_contain_text("另有 1 条相同内容")
    page.keyboard.type("jrjsjn")
    expect(total).to_have_attribute("data-total", str(before - 2))
    page.locator(f"[data-post='{fourth}'] .tick").check()
    page.locator(".bulk [data-mark=spam]").click()
    expect(page.locator(f"[data-post='{fourth}'] [data-mark=spam]")).to_have_attribute("aria-pressed", "true")
    marks = marks_of(town.store, [26, copied, second, third, fourth], "异味").values()
    assert list(marks) == [*[Marks(read=True)] * 2, Marks(starred=True), Marks(irrelevant=True), Marks(spam=True)]
    page.once("dialog", lambda dialog: dialog.accept())
    press(page, "全部看完")
    expect(page.get_by_text("没有新帖")).to_be_visible()
    town.thread("bbs.test", "again", "又有异味", ["今天又闻到异味了"], 1)
    page.request.get("/api/status")
    page.reload()
    assert listed(page) == [58]


def test_a_topic_is_previewed_saved_and_edited_in_place(local_town, browse):
    page = browse("/topics/edit")
    page.fill("[name=name]", "地铁、公交")
    press(page, "保存")
    expect(page.locator("label:has([name=query]) .error")).to_contain_text("需要另写关键词")
    page.fill("[name=name]", "安全")
    page.fill("[name=subject]", "工厂")
    press(page, "保存")
    page.wait_for_url("**/inbox*")
    local_town.thread("bbs.test", "fire", "工厂爆炸", ["工厂刚刚发生爆炸"], 0)
    local_town.thread("bbs.test", "old", "老厂区", ["化肥厂搬走了"], 50)
    assert len(send_alerts(local_town.store).raised) == 1
    page.goto("/topics")
    page.get_by_role("link", name="编辑", exact=True).click()
    expect(page.locator("#preview-total")).to_contain_text("能找到 1 条")
    page.fill("[name=name]", "安全生产")
    page.fill("[name=aliases]", "化肥厂，老厂")
    expect(page.locator("#preview-total")).to_contain_text("能找到 2 条")
    press(page, "保存")
    expect(page.locator("#total")).to_have_text("安全生产：2 条")
    assert send_alerts(local_town.store).raised == []


def test_events_are_edited_picked_and_written_up_as_word(town, browse):
    town.fill().thread("bbs.test", "bus", "公交改线", ["三路公交车改线了", "改线以后要多走十分钟"], 6)
    page = browse("/events")
    water, park, bus = (page.locator(".event", has_text=word) for word in ("异味", "绿道", "公交"))
    expect(water.locator(".origin")).to_contain_text("bbs.test")
    old_address = park.locator("h3 a").get_attribute("href")
    bus.get_by_role("button", name="忽略").click()
    expect(page.locator(".event")).to_have_count(2)
    press(page, "合并所选")
    expect(page.locator("#merge .error")).to_contain_text("至少两项")
    water.locator(".tick").check()
    park.locator(".tick").check()
    press(page, "合并所选")
    expect(page.locator(".event")).to_have_count(1)
    page.goto(old_address)
    expect(page.locator("#total")).to_have_text("找到 57 条")
    page.get_by_text("改名").click()
    page.fill("[name=title]", "城东供水问题")
    press(page, "保存")
    expect(page.locator("h1")).to_contain_text("城东供水问题")
    press(page, "入简报")
    expect(page.locator("#event [aria-pressed=true]")).to_be_visible()
    page.goto("/brief")
    page.get_by_role("link", name="周报").click()
    page.fill("[name=comment]", "需要持续关注")
    page.get_by_label("研判").fill("舆情仍在上升")
    expect(page.frame_locator("#paper").locator("body")).to_contain_text("舆情仍在上升")
    page.get_by_label("建议").fill("今天公布检测结果")
    with page.expect_download() as download:
        page.get_by_role("link", name="下载 Word").click()
    with ZipFile(download.value.path()) as word:
        text = word.read("word/document.xml").decode()
    assert all(part in text for part in ("周报", "城东供水问题", "需要持续关注", "舆情仍在上升", "今天公布检测结果"))


def test_a_channel_is_added_tested_and_given_a_schedule(local_town, browse, witness):
    witness.routes["/hook"] = (500, {}, "")
    page = browse("/channels")
    page.fill("#robot [name=name]", "值班")
    page.fill("#robot [name=address]", "钉钉")
    press(page, "添加")
    expect(page.locator("#robot label:has([name=address]) .error")).to_contain_text("这不是通道的地址")
    page.fill("#robot [name=address]", f"{witness.url}hook")
    press(page, "添加")
    press(page, "发送测试")
    expect(page.locator("#channels .error")).to_contain_text("返回了错误 500")
    witness.routes["/hook"] = (200, {}, "")
    press(page, "发送测试")
    expect(page.locator("#notice")).to_have_text("测试消息已送达。")
    page.fill("#schedule [name=name]", "早报")
    press(page, "保存")
    expect(page.locator("#schedules .record")).to_contain_text("每天（日报） 08:00")
    assert [schedule.name for schedule in send_due_briefs(local_town.store, local_town.now + timedelta(days=2))] == [
        "早报"
    ]


def test_signing_in_and_out_in_each_role(local_town, browse):
    def sign_in(token, shown):
        page.get_by_label("访问令牌").fill(token)
        page.keyboard.press("Enter")
        expect(page.locator("body")).to_contain_text(shown)

    local_town.fill()
    page = browse("/search?q=恶心", token=TOKEN, read_token=READ_TOKEN)
    sign_in("错的", "令牌不正确")
    page.route("**/api/session", lambda route: route.abort(), times=1)
    sign_in(READ_TOKEN, "连不上服务器")
    sign_in(READ_TOKEN, "找到 1 条")
    expect(page.locator("main :is([data-api], [data-mark], select.label)")).to_have_count(0)
    press(page, "退出登录")
    expect(page.locator(".alone")).to_be_visible()
    sign_in(TOKEN, "收件箱")
    page.goto("/topics/edit")
    page.context.clear_cookies()
    page.fill("[name=name]", "异味")
    expect(page.locator("dialog")).to_be_visible()
    sign_in(TOKEN, "收件箱")
    press(page, "保存")
    expect(page.locator("#total")).to_contain_text("异味")


def test_from_pasted_addresses_to_a_corrected_field_with_one_command(home, database, chromium):
    """`serve --watch` on an empty store: add, try, crawl, correct the author in the editor, and visit again."""
    command = [sys.executable, "-m", "webie", "serve", "--watch", "--delay", "0", "--port", "0"]
    with (
        Forum(threads=6) as forum,
        subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as server,
        chromium.new_context(viewport={"width": 1400, "height": 900}) as context,
    ):
        try:
            forum.rewrite = lambda text: re.sub(r'id="p(\d+)">', r'id="p\1"><i class="seat">座位\1</i>', text)
            forum.write_templates(home)
            page = context.new_page()
            page.set_default_timeout(PATIENCE)
            expect.set_options(timeout=PATIENCE)
            page.goto(re.search(r"http://\S+/", server.stderr.readline())[0])
            page.fill("[name=addresses]", f"{forum.url} 江城论坛 本地\n\n不是网址")
            press(page, "添加并试读")
            expect(page.locator("label:has([name=addresses]) .error")).to_contain_text("第 3 行")
            page.fill("[name=addresses]", f"{forum.url} 江城论坛 本地")
            press(page, "添加并试读")
            page.get_by_text("试读结果：可以采集").click()
            expect(page.locator(".site")).to_contain_text(re.compile(r"正常.*帖子 18", re.DOTALL))
            page.get_by_role("link", name="修改模板").first.click()
            page.locator('[data-row="0-author-0"]').get_by_role("button").click()
            page.frame_locator("#preview").locator(".seat").first.click()
            expect(page.locator("#others")).to_contain_text("座位")
            press(page, "保存")
            expect(page.locator("#status")).to_contain_text("下次采集就会使用它")
            page.get_by_role("link", name="站点", exact=True).click()
            press(page, "立即采集")
            wait_until(lambda: {post[0] for post in stored()} == {f"座位{n}" for n in range(1, 19)})
            assert len(stored()) == 18
        finally:
            server.send_signal(signal.SIGTERM)
        assert server.wait() == 0


def test_sites_show_their_trouble_and_its_cure_and_are_paused_set_and_retired(home, local_town, browse):
    report = RunReport(site="bbs.test", start_url="http://bbs.test/", finished_at=local_town.now)
    report.warnings = [SiteWarning("redesign", 3, "http://bbs.test/water", NEXT_STEPS["redesign"])]
    with local_town.fill().watch().store.writing() as connection:
        save_report(connection, report)
        late = update(watched).where(watched.c.claim == "news.test")
        connection.execute(late.values(next_visit=local_town.now - timedelta(days=3)))
    page = browse("/")
    expect(page.locator(".banner")).to_contain_text("有 1 个站点早该采集")
    page.get_by_role("link", name="需要处理的站点").click()
    forum, paper = (page.locator(".site", has_text=name) for name in ("江城论坛", "江城日报"))
    expect(forum.get_by_role("link", name="在编辑器中修正")).to_have_attribute("href", re.compile("bbs.test.+water"))
    paper.get_by_role("button", name="暂停").click()
    expect(page.locator(".site")).to_have_count(1)
    forum.get_by_role("link", name="设置").click()
    page.fill("[name=interval]", "30")
    press(page, "保存")
    expect(page.locator("label:has([name=interval]) .error")).to_contain_text("没有单位")
    page.fill("[name=interval]", "半小时")
    page.fill("[name=name]", "老论坛")
    press(page, "保存")
    expect(page.locator("#site")).to_contain_text(re.compile("老论坛.*每 30 分钟", re.DOTALL))
    page.once("dialog", lambda dialog: dialog.accept())
    press(page, "停止关注")
    expect(page.locator("#site h1")).to_contain_text("已停止关注")
    page.goto("/sites")
    page.get_by_text("添加站点").click()
    sheet = "站点名单\n名称,网址,分组\n门户网,http://portal.test/,门户\n".encode("gbk")
    page.set_input_files("[data-upload]", {"name": "名单.csv", "mimeType": "text/csv", "buffer": sheet})
    expect(page.locator(".site", has_text="门户网").locator(".tag").last).to_have_text("门户")
