"""The template editor: its whole loop in Chromium, and its edges through the API."""

import re
from contextlib import suppress

import lxml.html
import pytest
from hypothesis import given
from hypothesis import strategies as st
from playwright.sync_api import expect

from tests.support.site import PARSE_TEMPLATE, Forum, stored
from tests.templates.test_engines import TOPIC, discuz
from webie import extract
from webie.errors import InputError
from webie.model import Fetched
from webie.templates import Template
from webie.web.editor import saving
from webie.web.editor.changes import Change, changed
from webie.web.editor.drafts import first_draft, with_rules
from webie.web.editor.pages import OpenPage
from webie.web.editor.regexes import selection_regex

BLANK = '<templates><template module="x_topic"><posts select="//nav"><text>.</text></posts></template></templates>'
ARTICLE = """<h1>社区食堂开张</h1><div class="info">2026-03-01 09:30 撰稿：林晓 校对：王五</div>
<div class="story"><p>社区食堂今天开张，一顿午饭只要十二元，吸引了不少老人。</p>
<p>食堂每天供应三餐，周末照常营业。</p></div>"""


@pytest.fixture
def forum():
    with Forum(threads=2, boards=("news",)) as site:
        yield site


def row(page, name):
    return page.locator(f'[data-row="{name}-0"]')


def pick(page, name, selector):
    row(page, name).get_by_role("button").click()
    with page.expect_response("**/trial*"):
        page.frame_locator("#preview").locator(selector).last.click()


def upload(page, markup):
    page.set_input_files("#file", {"name": "saved.html", "mimeType": "text/html", "buffer": markup})
    expect(page.locator("#bench")).to_be_visible()


def type_xml(page, xml):
    page.get_by_role("button", name="解析模板 XML").click()
    with page.expect_response("**/trial*"):
        page.fill("#parse_xml", xml)
    page.get_by_role("button", name="字段").click()


def test_a_template_made_by_clicking_is_used_by_the_crawl(home, browse, forum, cli):
    # No reader without a template would take this for the author, so the crawl's result proves whose layout it used.
    forum.rewrite = lambda text: re.sub(r'id="p(\d+)">', r'id="p\1"><i class="seat">座位\1</i>', text)
    page = browse("/editor")
    page.fill("#url", f"{forum.url}thread/1")
    page.get_by_role("button", name="打开").click()
    expect(page.locator("#extracted")).to_have_text("提取到 3 条帖子")

    type_xml(page, BLANK)
    expect(page.locator("#extracted")).to_have_text("这份模板读不了本页")
    for name, selector in [
        ("0-posts", ".content"),
        ("0-text", ".content"),
        ("0-published", ".time"),
        ("0-author", ".seat"),
        ("null-title", "h1"),
    ]:
        pick(page, name, selector)
    expect(page.locator("#posts b")).to_have_text(["座位1", "座位2", "座位3"])
    expect(page.frame_locator("#preview").locator("[data-webie-box]")).to_have_count(3)

    page.get_by_role("button", name="保存", exact=True).click()
    expect(page.locator("#status")).to_contain_text("下次采集就会使用它")
    cli("crawl", forum.url, "--delay", "0")
    assert [post[0] for post in stored()] == [f"座位{number}" for number in range(1, 7)]
    assert sorted(post[1:] for post in stored()) == sorted(post[1:] for post in forum.truth)


def test_typing_shows_the_result_or_the_reason_at_once(home, browse, forum):
    forum.write_templates(home)
    page = browse("/editor")
    page.fill("#url", f"{forum.url}thread/1")
    upload(page, forum.answer("/thread/1")[2].encode("gb18030"))
    author = row(page, "0-author")
    author.locator("[name=selector]").fill(".//a[@class='nobody']")
    expect(author).to_contain_text("什么也没找到")
    author.locator("[name=selector]").fill(".//a[")
    expect(page.locator("#fault")).to_contain_text("town.xml:7")
    page.get_by_role("button", name="撤销").click()
    expect(author.locator("output")).to_have_text("3/3")
    author.locator("[name=selector]").fill(".//a/@href")
    page.get_by_role("button", name="保存", exact=True).click()
    expect(page.locator("#status")).to_contain_text("下次采集就会使用它")
    assert extract(forum.answer("/thread/1")[2], f"{forum.url}thread/1").posts[0].author == "/user/1"
    assert (home / "parse_templates" / "town.xml.bak").read_text(encoding="utf-8") == PARSE_TEMPLATE
    assert forum.paths == []


def test_an_invalid_selector_is_not_saved_over(home, browse):
    page = browse("/editor")
    upload(page, ARTICLE.encode())
    title, save = (
        row(page, "null-title").locator("[name=selector]"),
        page.get_by_role("button", name="保存", exact=True),
    )
    title.fill("//[")
    save.click()
    expect(page.locator("#status")).to_contain_text("未保存")
    expect(page.locator("#fault")).to_be_visible()
    assert not list(home.glob("parse_templates/*.xml"))
    title.fill("//h1")
    save.click()
    expect(page.locator("#status")).to_contain_text("已保存")


def test_selecting_part_of_a_line_writes_a_regex(browse):
    page = browse("/editor")
    upload(page, ARTICLE.encode())
    type_xml(page, '<templates><template module="x_topic"><text>//h1</text></template></templates>')
    pick(page, "null-text", ".story p")
    expect(page.locator("#posts .text")).to_contain_text(re.compile("十二元.*周末", re.DOTALL))
    row(page, "null-author").get_by_role("button").click()
    info = page.frame_locator("#preview").locator(".info")
    info.evaluate("line => getSelection().setBaseAndExtent(line.firstChild, 20, line.firstChild, 22)")
    info.dispatch_event("mouseup")
    expect(page.locator("#posts b")).to_have_text("林晓")
    page.get_by_role("button", name="保存", exact=True).click()
    expect(page.locator("#status")).to_contain_text(re.compile("还不会用到它.*没有网址", re.DOTALL))


def test_a_hostile_page_neither_runs_nor_loads_nor_leaves(browse, hostile, witness):
    page = browse("/editor")
    upload(page, f"{ARTICLE}{hostile}<p class=tail>&lt;img src=x onerror=top.hacked=1&gt;</p>".encode())
    frame = page.frame_locator("#preview")
    for text in ("run", "leave", "bold"):
        frame.get_by_text(text).click()
    type_xml(page, '<templates><template module="x_topic"><text>//h1</text></template></templates>')
    pick(page, "null-text", ".tail")
    expect(page.locator("#posts .text")).to_have_text("<img src=x onerror=top.hacked=1>")
    assert page.evaluate("window.hacked") is None
    page.on("dialog", lambda dialog: dialog.accept())
    page.goto(page.frames[1].url)  # as safe outside the frame
    assert page.evaluate("window.hacked") is None
    assert witness.paths == []


def save(page):
    page.get_by_role("button", name="保存", exact=True).click()


def test_a_loss_is_asked_about_and_every_version_can_come_back(home, browse, forum):
    forum.write_templates(home)
    file, markup, questions = home / "parse_templates" / "town.xml", forum.answer("/thread/1")[2].encode(), []
    page = browse("/editor")
    page.on("dialog", lambda dialog: (questions.append(dialog.message), dialog.dismiss()))
    page.fill("#url", f"{forum.url}thread/1")
    upload(page, markup)
    with page.expect_response("**/versions*"):
        upload(page, markup)
    expect(page.locator("#url_xml")).to_have_value(re.compile("<host>"))
    title = row(page, "null-title").locator("[name=selector]")
    title.fill("//h2")
    save(page)
    expect(page.locator("#status")).to_have_text("未保存。")
    assert ("标题" in questions[0], len(questions), file.read_text(encoding="utf-8")) == (True, 1, PARSE_TEMPLATE)
    for count, selector in enumerate(("//body/h1", "css:h1"), 1):
        title.fill(selector)
        save(page)
        expect(page.locator("#versions option")).to_have_count(1 + count)
    page.select_option("#versions", index=2)
    expect(title).to_have_value("//h1")


def test_typing_during_a_save_is_kept(browse, forum):
    page, held = browse("/editor"), []
    page.fill("#url", f"{forum.url}thread/1")
    upload(page, forum.answer("/thread/1")[2].encode())
    page.route("**/rules*", lambda route: held.append(route))
    save(page)
    expect(page.locator("#status")).to_contain_text("正在抽样")
    page.get_by_role("button", name="解析模板 XML").click()
    page.fill("#parse_xml", f"<!-- 我的 -->{page.input_value('#parse_xml')}")
    held[0].fulfill(
        response=page.request.post(held[0].request.url.replace("rules", "trial"), data=held[0].request.post_data_json)
    )
    expect(page.locator("#status")).to_contain_text("已保存")
    assert page.input_value("#parse_xml").startswith("<!-- 我的 -->")


class Editor:
    def __init__(self, client, markup, url=""):
        self.client, body = client, markup.encode() if isinstance(markup, str) else markup
        self.opened = client.post("/api/editor/uploads", params={"url": url}, content=body).json()
        self.draft = self.opened["draft"]

    def ask(self, step, status=200, change=None, **draft):
        body = {"draft": self.draft | draft} | ({"change": change} if change else {})
        response = self.client.post(f"/api/editor/pages/{self.opened['key']}/{step}", json=body)
        assert response.status_code == status, response.text
        return response.json()

    def number_of(self, xpath):
        preview = lxml.html.fromstring(self.client.get(f"/editor/pages/{self.opened['key']}").text)
        return int(preview.xpath(xpath)[0].get("data-webie"))


@pytest.fixture
def editor(home, local_client, forum):
    forum.write_templates(home)
    return Editor(local_client, forum.answer("/thread/1")[2], f"{forum.url}thread/1")


def test_a_file_changed_since_it_was_opened_is_not_replaced(home, editor):
    path = home / "parse_templates" / "town.xml"
    editor.draft = editor.ask("save")["draft"]
    editor.ask("save")
    path.write_text(f"<!-- mine -->{PARSE_TEMPLATE}", encoding="utf-8")
    assert "another name" in editor.ask("save", 400)["detail"]
    assert path.read_text(encoding="utf-8").startswith("<!-- mine -->")


def test_a_change_keeps_comments_and_other_layouts(editor):
    change = {"block": 0, "field": "floor", "element": editor.number_of("//span[@class='time']")}
    xml = f"<!-- 说明 -->\n{PARSE_TEMPLATE}".replace("<title>", "<!-- why --><title>")
    written = editor.ask("trial", change=change, parse_xml=xml)["draft"]["parse_xml"]
    assert all(part in written for part in ("<!-- 说明 -->", "<!-- why -->", "town_list", "<floor>css:span.time<"))


@pytest.mark.parametrize(
    ("draft", "cause"),
    [
        ({"name": "../outside"}, "cannot name a template"),
        ({"parse_xml": "<templates>"}, "not well-formed"),
        ({"parse_xml": " "}, "empty"),
        ({"parse_xml": BLANK}, 'module="town_'),  # the site's rules would lead nowhere
        (
            {
                "name": "b",
                "url_xml": '<site name="b" kind="news"><host>b.test</host><header name="X" env="HOME"/></site>',
            },
            "<header>",
        ),
        ({"parse_xml": PARSE_TEMPLATE.replace("//h1", "//h7[re:test(., '(')]")}, "not a regular expression"),
    ],
)
def test_a_refused_save_leaves_the_folder_as_it_was(home, editor, draft, cause):
    before = {path: path.read_bytes() for path in home.rglob("*.xml")}
    assert cause in editor.ask("save", 400, **draft)["detail"]
    assert {path: path.read_bytes() for path in home.rglob("*.xml")} == before


def test_xml_cannot_read_the_servers_files(home, editor):
    (home / "secret.txt").write_text("hunter2")
    doctype = f'<!DOCTYPE templates [<!ENTITY x SYSTEM "{(home / "secret.txt").as_uri()}">]>'
    assert "hunter2" not in str(editor.ask("trial", 400, parse_xml=doctype + BLANK.replace(">.<", ">&x;<")))


def test_a_click_that_cannot_be_used_says_why(editor):
    outside = {"block": 0, "field": "author", "element": editor.number_of("//h1")}
    assert "outside the posts" in editor.ask("trial", 400, outside)["detail"]
    assert "no such" in editor.ask("trial", 400, outside | {"element": 10**6})["detail"]
    assert "no field" in editor.ask("trial", 400, {"field": "script"})["detail"]


def test_a_learned_site_keeps_its_name_and_takes_the_saved_layout(home, local_client, forum):
    rules = f'<site name="learned_town" kind="forum"><host>{forum.host}</host><url>/thread/{{thread}}</url></site>'
    Template("learned_town", url_xml=rules).save(home, learned=True)
    markup, url = forum.answer("/thread/1")[2], f"{forum.url}thread/1"
    site = extract(markup, url).posts[0].site
    assert Editor(local_client, markup, url).ask("save")["in_force"]
    assert extract(markup, url).posts[0].site == site


def discuz_author(host):
    markup = discuz(TOPIC).replace(b"x.test", host.encode())
    return extract(markup, f"https://{host}/bbs/thread-8-1-1.html").posts[0].author


def test_a_layout_saved_for_one_site_of_an_engine_leaves_the_others_alone(home, local_client):
    editor = Editor(local_client, discuz(TOPIC), "https://x.test/bbs/thread-8-1-1.html")
    change = {"block": 0, "field": "author", "selector": "css:div.sign"}
    editor.draft = editor.ask("trial", change=change)["draft"]
    assert editor.ask("save", parse_xml=editor.draft["parse_xml"].replace(' host="x.test"', ""))["in_force"]
    assert [discuz_author(host) for host in ("x.test", "www.x.test", "y.test")] == ["签名", "签名", "张三"]
    assert Editor(local_client, discuz(TOPIC), "https://x.test/bbs/thread-8-1-1.html").draft["name"] == "x_test"
    assert "every site" in Editor(local_client, discuz(TOPIC)).ask("save", 400)["detail"]


def test_a_users_layout_for_a_whole_engine_is_copied_and_not_edited(home, local_client):
    layout = "<posts select='css:td.plc'><author>css:div.sign</author><text>.</text></posts>"
    (home / "parse_templates").mkdir(exist_ok=True)
    xml = f'<templates><template module="discuz_topic">{layout}</template></templates>'
    (home / "parse_templates" / "all.xml").write_text(xml, encoding="utf-8")
    editor = Editor(local_client, discuz(TOPIC), "https://x.test/bbs/thread-8-1-1.html")
    editor.draft = editor.ask("trial", change={"block": 0, "field": "author", "selector": "css:font"})["draft"]
    assert editor.ask("save")["in_force"]
    assert [discuz_author(host) for host in ("x.test", "y.test")] == ["x%1", "签名"]


def test_what_cannot_be_opened_says_why(local_client, witness):
    for url, status, cause in [("file:///notes.html", 400, "not a web address"), (witness.url, 502, "404")]:
        response = local_client.post("/api/editor/pages", json={"url": url})
        assert (response.status_code, cause in response.text) == (status, True), response.text
    assert "/robots.txt" in witness.paths
    assert "is empty" in local_client.post("/api/editor/uploads").text


def test_picking_a_box_again_gives_the_next_guess(local_client):
    rows = "".join(f"<li class=part><b>{n}</b></li>" for n in range(2))
    editor = Editor(local_client, "".join(f"<div class=card><h4>卡片{n}</h4><ul>{rows}</ul></div>" for n in range(3)))
    editor.draft["parse_xml"] = BLANK
    change, seen = {"block": 0, "field": "posts", "element": editor.number_of("//b")}, []
    for _ in range(2):
        trial = editor.ask("trial", change=change)
        editor.draft = trial["draft"]
        seen += [row["selector"] for row in trial["rows"] if row["field"] == "posts"]
    assert sorted(seen) == ["css:div.card", "css:li.part"]


@pytest.mark.parametrize(
    ("line", "selected", "other", "expected"),
    [
        ("作者：lily_88 时间：2026-12-01 10:34 [第2楼]", "floor", "作者：Tom 时间：2026-12-01 10:36 第13楼", "第13楼"),
        ("作者：lily_88 时间：2026-12-01 10:34 第[2]楼", "floor", "作者：Tom 时间：2026-12-01 10:36 第13楼", "13"),
        ("作者：[lily_88] 时间：2026-12-01 10:34", "author", "作者：Tom Lee 时间：2026-12-01 10:36", "Tom Lee"),
        ("[吴九] 发表于 2026-12-01 10:34", "author", "Tom Lee 发表于 2026-12-02 09:00", "Tom Lee"),
        ("[吴九] 2026-12-01 10:34", "author", "Tom 2 2026-12-02 09:00", "Tom 2"),
        ("2026-03-01 09:30 [新华社]", "source", "2026-03-02 10:00 China Daily", "China Daily"),
        ("撰稿：[林晓] 校对：王五", "author", "撰稿：赵一 来源：本站", "赵一"),
        ("浏览 120 回复 [12]", "reply_count", "浏览 7 回复 3", "3"),
    ],
)
def test_a_selections_regex_gives_it_and_its_like(line, selected, other, expected):
    start, end = line.index("["), line.index("]") - 1
    regex = selection_regex(re.sub(r"[][]", "", line), start, end, [], is_numeric=selected in ("floor", "reply_count"))
    assert re.search(regex, other)[1] == expected


@given(
    st.text("ab1 ：楼(.\n", max_size=12), st.text("ab12楼(.", min_size=1, max_size=5), st.text("ab1 ：楼)", max_size=12)
)
def test_a_selections_regex_never_gives_anything_else(before, value, after):
    with suppress(InputError):
        regex = selection_regex(before + value + after, len(before), len(before + value), [], is_numeric=True)
        assert re.search(regex, before + value + after)[1] == value


def test_a_regex_is_checked_on_other_pages_of_the_site(home, local_client, forum):
    forum.write_templates(home)
    editor = Editor(
        local_client, forum.answer("/thread/1")[2] + '<a href="/thread/2">下一篇</a>', f"{forum.url}thread/1"
    )
    assert editor.ask("others") == [f"{forum.url}thread/2"]
    (other,) = editor.ask("trial", change={"field": "title", "regex": "(第1个)"})["others"]
    assert other["empty_fields"] == ["title"]


def test_drop_outlives_a_new_pick_and_a_regex_goes_with_its_selector(editor):
    def after(field, **change):
        trial = editor.ask("trial", change={"block": 0, "field": field, **change})
        editor.draft = trial["draft"]
        return next((row["regex"], row["drop"]) for row in trial["rows"] if row["field"] == field)

    assert after("text", drop="css:.sign") == ("", "css:.sign")
    assert after("text", element=editor.number_of("//div[@class='content']")) == ("", "css:.sign")
    assert after("author", regex="居民(.)") == ("居民(.)", "")
    assert after("author", selector=".//a") == ("", "")


def test_under_another_name_the_new_file_is_used_and_the_rules_can_change(home, editor, forum):
    parse_xml = editor.draft["parse_xml"].replace(".//a[@class='name']", ".//a/@href")
    url_xml = editor.draft["url_xml"].replace("</site>", "<skip>/user/</skip></site>")
    assert editor.ask("save", name="village", parse_xml=parse_xml, url_xml=url_xml)["in_force"]
    assert extract(forum.answer("/thread/1")[2], f"{forum.url}thread/1").posts[0].author == "/user/1"
    assert sorted(path.name for path in home.glob("parse_templates/*")) == ["town.xml.bak", "village.xml"]
    assert "<skip>" in (home / "url_templates" / "town.xml").read_text(encoding="utf-8")


def test_a_url_template_with_a_login_stays_off_the_screen(home, local_client, forum):
    forum.write_templates(home, more='<cookie name="sid">hunter2</cookie>')
    editor = Editor(local_client, forum.answer("/thread/1")[2], f"{forum.url}thread/1")
    assert "hunter2" not in str([editor.opened, editor.ask("trial"), editor.ask("save")])


def test_a_page_inside_an_unknown_tag_is_shown(local_client):
    editor = Editor(local_client, f'<text id="saved"><html><body>{ARTICLE}</body></html></text>')
    assert editor.number_of("//h1[contains(., '食堂')]")


def test_two_sites_on_one_host_get_a_template_each(local_client):
    rules = '<site name="x" kind="forum"><host>{}</host><url>/thread/{{thread}}</url></site>'
    for port, author in ((8001, ".//a"), (8002, ".//a/@href")):
        with Forum(threads=1) as forum:
            markup, url = forum.answer("/thread/1")[2], f"http://town.test:{port}/thread/1"
        page = OpenPage(Fetched(url, markup.encode(), None, url))
        draft = with_rules(page, first_draft(page), rules.format(f"town.test:{port}"))
        assert str(port) in draft.name
        assert saving.save(page, changed(page, draft, Change(block=0, field="author", selector=author))).in_force
    authors = [extract(markup, f"http://town.test:{port}/thread/1").posts[0].author for port in (8001, 8002)]
    assert authors == ["居民1号", "/user/1"]
