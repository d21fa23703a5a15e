import shlex
from datetime import timedelta

from lxml import html

from webie.opinion.alerts import send_alerts
from webie.opinion.matching import find
from webie.opinion.report import daily_brief, render_brief, sections
from webie.opinion.topics import Topic, add_topic
from webie.store.crawl.health import RunReport, save_report
from webie.store.queries import PostFilter, read_posts
from webie.store.schema import posts, utc_now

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
            save_report(connection, RunReport(site=site, start_url="", ok=not cause, cause=cause, **times))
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
