import re
import shlex
from datetime import datetime, timedelta
from io import BytesIO
from zipfile import ZipFile
from zoneinfo import ZoneInfo

import pytest
from docx import Document
from lxml import etree, html
from openpyxl import load_workbook

from webie.errors import InputError
from webie.opinion.alerts import outbox, send_alerts
from webie.opinion.alerts.channels import Channel, add_channel
from webie.opinion.events import events_of, find_events, merge_events
from webie.opinion.marks import set_marks
from webie.opinion.matching import find
from webie.opinion.report import daily_brief, render_brief, render_docx, sections
from webie.opinion.report.notes import Notes, Pick, brief_key, remove_pick, save_notes, save_pick
from webie.opinion.report.periods import start_of
from webie.opinion.report.schedule import Schedule, list_schedules, remove_schedule, save_schedule, send_due_briefs
from webie.opinion.topics import Topic, add_topic, edit_topic
from webie.store.crawl.health import RunReport, save_report
from webie.store.queries import PostFilter, read_posts
from webie.store.schema import health, posts, utc_now

BAD = "地铁太差了，垃圾，非常失望，气死了"


def ago(**span):
    return utc_now() - timedelta(**span)


def page_of(store, language="zh", **options):
    return html.fromstring(render_brief(daily_brief(store, **options), language))


def test_no_matches_says_so(store, put, cli, home):
    put("地铁", published=ago(days=3))
    assert "没有符合条件的帖子" in page_of(store).text_content()
    assert "No posts match" in cli("report", "--language", "en").stderr
    page = html.fromstring(next(home.glob("brief-*.html")).read_bytes())
    assert "No posts match in this period." in page.text_content()
    assert not page.xpath("//*[@data-post]")


def test_every_count_leads_to_its_posts(store, put):
    add_topic(store, Topic("交通", "地铁"), Topic("天气", "暴雨"))
    put(BAD, title="地铁涨价", thread="t", published=ago(hours=5))
    put("非常满意，真棒", "so so", kind="reply", thread="t", published=ago(hours=2))
    put(BAD, site="b.test", published=ago(hours=1))
    put(BAD, published=ago(hours=30))
    put("别的事", published=ago(hours=1))
    page = page_of(store)
    assert [cell.text_content().strip() for cell in page.xpath("//table[@class='overview']//td")[:4]] == [
        "交通",
        "4",
        "1",
        "2",
    ]
    counts = page.xpath("//a[@class='count']")
    assert len(counts) > 8
    for count in counts:
        assert len(page.get_element_by_id(count.get("href")[1:]).xpath(".//li")) == int(count.text)
    assert sum(int(title.text.split()[-1]) for title in page.xpath("//svg[@class='chart']//title")) == 4
    bars = [page.get_element_by_id(bar.get("xlink:href")[1:]) for bar in page.xpath("//svg[@class='chart']//a")]
    assert sum(len(bar.xpath(".//li")) for bar in bars) == 4
    assert all(quoted.xpath(".//a[starts-with(@href, 'http://')]") for quoted in page.xpath("//*[@data-post]"))


def test_long_lists_are_cut_and_name_a_command_for_the_rest(store, put, cli, monkeypatch):
    monkeypatch.setattr(sections, "_ENTRIES", 100)
    put(*[BAD] * 70, "地铁很方便，非常满意，真棒", published=ago(hours=1))
    page = page_of(store, query="地铁 -广告")
    assert len(page.xpath("//aside//li")) <= 100
    command = page.xpath("//aside[@data-total=70]//code/text()")[0]
    assert "70 posts found" in cli(*shlex.split(command)[1:]).stderr


def test_alerts_events_and_reposts_are_in_the_brief(store, put):
    add_topic(store, Topic("交通", "地铁"))
    text = "今天上午地铁二号线一节车厢起火，乘客已经全部疏散，运营公司表示正在调查原因，"
    text += "沿线各站暂时关闭，恢复时间另行通知，请市民改乘公交。"
    put(*({"text": text, "site": f"s{at}.test", "published": ago(minutes=9 - at)} for at in range(3)), title="车厢起火")
    send_alerts(store)
    page = page_of(store, "en")
    assert "起火" in page.find_class("alerts")[0].text_content()
    assert "first seen on s0.test" in page.find_class("events")[0].text_content()
    assert "Copies: 2" in page.find_class("reposted")[0].text_content()


def test_crawled_text_stays_text(store, put):
    hostile = '</style><script>alert(1)</script><img src=x onerror="alert(1)">{{ 7*7 }}'
    put(*[BAD + hostile] * 2, title=hostile, published=ago(hours=1))
    with store.writing() as connection:
        connection.execute(posts.update().values(url=" javascript:alert(1)//http://a", site=hostile))
        save_report(connection, RunReport(site=hostile, start_url="", finished_at=utc_now(), ok=False, detail=hostile))
    page = page_of(store)
    assert hostile in page.text_content()
    assert not page.xpath("//script | //img | //link | //*[@onerror or @src]")
    assert not page.xpath("//svg//*[@style] | //svg//style")
    assert all(address.startswith("#") for address in page.xpath("//@href"))


def test_sites_that_were_down_are_named(store):
    with store.writing() as connection:
        for site, hours, cause in [
            ("mended.test", 50, "blocked"),
            ("idle.test", 40, None),
            ("flaky.test", 9, "unreachable"),
            ("blocked.test", 5, "blocked"),
            ("flaky.test", 2, None),
            ("mended.test", 1, None),
        ]:
            times = {"started_at": ago(hours=hours), "finished_at": ago(hours=hours)}
            save_report(connection, RunReport(site=site, start_url=site, ok=not cause, cause=cause, **times))
        save_report(connection, RunReport(site="blocked.test", start_url="its front page", finished_at=utc_now()))
        save_report(connection, RunReport(site="gone.test", start_url="gone", finished_at=utc_now(), ok=False))
        connection.execute(health.update().filter_by(site="gone.test").values(state="retired"))
    blocked, flaky, idle = (item.text_content() for item in page_of(store, "en").xpath("//*[@class='down']//li"))
    assert "blocked.test" in blocked and "recovered" not in blocked
    assert "flaky.test" in flaky and "recovered" in flaky
    assert "idle.test" in idle and "not crawled" in idle


def test_a_post_with_only_a_date_is_in_every_period_that_its_day_overlaps(store, put, cli):
    today = utc_now().replace(hour=0, minute=0, second=0, microsecond=0)
    put(*({"text": BAD, "published": today - timedelta(days=days)} for days in range(3)), precision="day")
    put(BAD, published=today - timedelta(days=1))
    where = PostFilter(since=today - timedelta(hours=16), until=today + timedelta(hours=8))
    (section,) = daily_brief(store, "地铁", where).sections
    assert sorted(hit.id for hit in section.posts.hits) == [1, 2]
    assert len(list(read_posts(store, where))) == 2
    assert [at for at, point in enumerate(section.trend.points) if point.total] == [0, 16]
    assert [bar.total for bar in section.bars.values()] == [1, 1]
    for count in (section.posts, *section.bars.values()):
        assert cli(*shlex.split(count.command)[1:]).stderr.startswith(f"{count.total} post")
    assert len(list(read_posts(store, PostFilter(since=today)))) == len(find(store, "", PostFilter(since=today))) == 1


NEWS = [
    ("地铁票价下月上涨", "轨道公司宣布地铁票价调整，起步价从两元涨到三元，听证会下周举行。"),
    ("地铁票价要涨了？", "听说地铁起步价要涨到三元，票价听证会有人去吗？"),
    ("关于地铁票价听证会", "听证会上多数代表同意调整地铁票价，起步价三元。"),
]
COMPLAINT = "我要投诉地铁公司，乱收费，态度恶劣，多次投诉无果"


def put_news(put, days=2):
    put(
        *(
            {"title": title, "text": text, "site": f"s{at}.test", "published": ago(days=days, hours=-at)}
            for at, (title, text) in enumerate(NEWS)
        ),
        kind="article",
        source="临澜晚报",
    )


def text_of(data):
    body = Document(BytesIO(data)).element.body
    return "\n".join("".join(line.xpath(".//w:t/text()")) for line in body.xpath(".//w:p"))


@pytest.mark.parametrize("database", ["sqlite"], indirect=True)
def test_a_weeks_word_file_has_a_cited_summary_risks_charts_and_notes(store, put, cli, home):
    add_topic(store, Topic("地铁", "地铁"))
    put_news(put)
    put(COMPLAINT + "\x0b\x01<w:br/>", "地铁口旺铺招租", published=ago(days=1))
    put("地铁来了", published=ago(days=9))
    set_marks(store, [5], spam=True)
    cli("report", "--since", "7d", "--assessment", "总体平稳。\n仍需留意。", "-o", "week.html")
    cli("report", "--period", "week", "--advice", "及时回应。", "-o", "week.docx")
    data = (home / "week.docx").read_bytes()
    text = text_of(data)
    assert text.startswith("舆情周报") and "研判\n总体平稳。\n仍需留意。" in text and "建议\n及时回应。" in text
    assert "本期共有帖子 4 条，来自 4 个站点，比上期（1 条）多 3 条；另有 1 条广告未计入" in text
    assert "最需关注的是“我要投诉地铁公司" in text and "首见于 临澜晚报" in text and "旺铺" not in text
    summary, sources = text.partition("摘要\n")[2].partition("\n二、")[0], text.partition("引用来源")[2]
    for sentence in summary.split("。")[:-1]:
        assert cited(sentence, sources)
    with ZipFile(BytesIO(data)) as file:
        volume = etree.fromstring(file.read("word/charts/chart1.xml"))
        sheet = load_workbook(BytesIO(file.read("word/embeddings/chart1.xlsx")))["rows"]
    assert sum(map(int, volume.xpath("//c:val//c:v/text()", namespaces=volume.nsmap))) == 4
    assert sum(sum(row[1:]) for row in list(sheet.values)[1:]) == 4
    assert "总体平稳" not in text_of(render_docx(daily_brief(store)))
    assert text_of(render_docx(daily_brief(store, period="month"), "en")).startswith("Monthly brief")
    assert ".docx or .html" in cli("report", "-o", "week.doc", code=2).stderr


def cited(sentence, sources):
    number = re.search(r"\[\d+\]$", sentence)[0]
    return any(line.startswith(number) and "http://" in line for line in sources.splitlines())


def test_picks_and_a_brief_on_one_story(store, put):
    put_news(put, days=60)
    put_news(put)
    put("小区停水了", published=ago(hours=3))
    (story,) = find_events(store, kind="story").events
    save_pick(store, Pick("event", story.id, "票价调整", "听证会是关键"))
    save_pick(store, Pick("post", 7))
    save_notes(store, brief_key(None, story=story.id), Notes(title="票价专报"))
    assert [item.find("b").text for item in page_of(store).xpath("//*[@class='picks']//li")] == [
        "票价调整",
        "小区停水了",
    ]
    assert not daily_brief(store, where=PostFilter(until=ago(days=20))).picks
    special = daily_brief(store, story=story.id)
    assert [item.posts.total for item in special.sections[0].events] == [3, 3]
    for text in (text_of(render_docx(special)), html.fromstring(render_brief(special)).text_content()):
        assert "票价专报" in text and "听证会是关键" in text and "事件脉络" in text and "停水" not in text
    with store.reading() as connection:
        _, other = events_of(connection, [7])[7]
    merge_events(store, [other, story.id])
    assert daily_brief(store, story=story.id).notes.title == "票价专报"
    remove_pick(store, "post", 7)
    assert len(daily_brief(store).picks) == 1
    with pytest.raises(InputError, match="No stored post"):
        save_pick(store, Pick("post", 99))


@pytest.mark.parametrize(
    ("period", "due"), [("day", "2027-03-02 08:30"), ("week", "2027-03-01 08:30"), ("month", "2027-03-01 08:30")]
)
def test_when_a_brief_falls_due(period, due):
    now = datetime(2027, 3, 3, 8, tzinfo=ZoneInfo("Asia/Shanghai"))
    last = Schedule("s", period, "08:30").last_due(now)
    assert f"{last:%Y-%m-%d %H:%M}" == due
    assert Schedule("s", period, "08:30").last_due(last - timedelta(seconds=1)) == start_of(period, last)


def test_a_scheduled_brief_is_sent_once_and_says_why_not(store, put, monkeypatch):
    messages = []
    monkeypatch.setattr(outbox, "send", lambda _, message: messages.append(message))
    add_topic(store, Topic("地铁", "地铁"))
    put(COMPLAINT + " @all", published=utc_now())
    save_schedule(store, Schedule("早报", at="8：05", topics=["地铁"]))
    edit_topic(store, "地铁", Topic("轨道", "地铁"))
    assert list_schedules(store) == [Schedule("早报", "day", "08:05", (), ("轨道",))]
    assert send_due_briefs(store) == []
    soon = utc_now() + timedelta(days=1)
    assert send_due_briefs(store, soon) == [] and "no channel" in list_schedules(store)[0].problem
    add_channel(store, Channel("ops", "webhook", "http://127.0.0.1/hook"))
    assert [len(send_due_briefs(store, soon)) for _ in range(2)] == [1, 0]
    outbox.deliver(store, soon)
    (message,) = messages
    assert "舆情日报" in message.subject and "本期共有帖子 1 条" in message.text(2000) and "@" not in message.text(2000)
    assert text_of(message.attachment[1]).startswith("舆情日报")
    remove_schedule(store, "早报")
    assert list_schedules(store) == []


def test_notes_stay_with_the_topics_that_they_were_written_on(store):
    add_topic(store, Topic("甲", "甲"), Topic("乙", "乙"))
    save_notes(store, daily_brief(store, topics=["甲"]).key, Notes(assessment="只给甲看"))
    scopes = [{"topics": ["甲"]}, {"topics": ["乙"]}, {"query": "丙"}, {}]
    assert [daily_brief(store, **scope).notes.assessment for scope in scopes] == ["只给甲看", "", "", ""]
