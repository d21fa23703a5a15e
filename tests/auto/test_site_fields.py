"""Fields learned and checked by a whole site's evidence: its list rows, and what its pages share."""

import random
from datetime import UTC, datetime

import pytest

from webie.config import default_zone
from webie.crawl.repair import Repairer
from webie.learn.evidence import SampledPage
from webie.learn.selectors import learn_site_layouts
from webie.learn.selectors.writing import document
from webie.model import ListRow
from webie.page import parse_html
from webie.templates import Template, load_library

NOW = datetime(2026, 1, 1, tzinfo=UTC)
START = "http://town.test/"
RULES = """<site name="town" kind="{}"><start>http://town.test/</start><host>town.test</host>
    <url module="town_topic">/a/{{thread}}</url></site>"""
WORDS = "道路 学校 供水 公交 医院 市场 公园 桥梁 电网 社区 住房 环境 粮食 就业 养老 文物".split()


def words(seed, count):
    return "".join(random.Random(seed).choices(WORDS, k=count))


def headline(n):
    return f"关于{words(n, 4)}的通知"


def text(n):
    return "\n".join(f"{words(n * 9 + line + 100, 12)}，{words(n * 9 + line + 500, 12)}。" for line in range(4))


def paragraphs(n):
    return "".join(f"<p>{line}</p>" for line in text(n).split("\n"))


def notice(n, body=None, byline=None, before=""):
    byline = byline or f"发布时间：2025-03-{n:02} 作者：{'王敏' * (n > 20)} 浏览次数：{n}"
    return f"""<title>江城街道办事处</title><h1>江城街道办事处</h1><div class=slogan>{paragraphs(99)[:60]}</div>
        <div class=main><div class=bt>{headline(n)}</div><div class=info>{byline}</div>{before}
        <div class=con>{paragraphs(n) if body is None else body}</div>
        <ul class=near><li>上一篇：<a href=/a/{n + 1}>{headline(n + 1)}</a></li></ul></div>"""


def row(n, **more):
    day = datetime(2025, 3, n, tzinfo=default_zone())
    return ListRow(f"{START}a/{n}", **{"headline": headline(n), "published": day, "published_precision": "day"} | more)


class Visit:
    """Pages read one after another, as in a crawl."""

    def __init__(self, site, is_first=True):
        self.site, self.repairer = site, Repairer(site)
        self.repairer.is_first_visit = is_first

    def read(self, source, row):
        route = self.site.route(row.href)
        self.repairer.note_list(parse_html("", START), [row], [(row.href, route)], NOW)
        return self.repairer.read(parse_html(source, row.href), route, NOW)

    @property
    def warnings(self):
        return {warning.code: warning.count for warning in self.repairer.checks.warnings()}


def learned(page, kind="news", row=row, numbers=range(10, 18)):
    pages = [SampledPage(parse_html(page(n), f"{START}a/{n}"), row and row(n)) for n in numbers]
    template = Template("town", document(learn_site_layouts(pages, kind=kind, name="town")), RULES.format(kind))
    template.url_template.learned = True
    return Visit(template.site(START))


def test_the_site_s_name_is_no_title_and_a_blank_byline_still_teaches_the_author():
    visit = learned(notice)
    page = visit.read(notice(21), ListRow(f"{START}a/21"))
    (post,) = page.posts
    assert (post.title, post.author, post.published.day, post.text) == (headline(21), "王敏", 21, text(21))
    assert page.template == "town"


@pytest.mark.parametrize(("body", "wanted"), [("", ""), ("<img src=/1.jpg>", ""), ("<a href=/1.doc>表格</a>", "表格")])
def test_a_notice_with_no_body_has_no_furniture_for_its_text(body, wanted):
    visit = learned(lambda n: notice(n, "" if n % 3 == 0 else None))
    (post,) = visit.read(notice(5, body), row(5)).posts
    assert (post.title, post.text) == (headline(5), wanted)


def test_a_summary_box_is_left_out():
    def page(n):
        return notice(n, f"<div class=intro>摘要：{text(n)[:40]}…</div>{paragraphs(n)}")

    assert learned(page).read(page(5), row(5)).posts[0].text == text(5)


def test_rows_tell_which_of_two_times_is_the_byline_s():
    def page(n):
        return notice(n, byline="2024-12-31 09:00", before=f"<div class=day>2025-03-{n:02}</div>")

    assert f"{learned(page).read(page(5), ListRow(f'{START}a/5')).posts[0].published:%F}" == "2025-03-05"


def thread(n, day, title="", starter=""):
    posts = "".join(
        f"<div class=post><a class=user href=/u/{name}>{name}</a> <span class=time>{day:02}/03/2025 10:1{floor}</span>"
        f"<div class=content>{words(n * 7 + floor, 20)}。</div></div>"
        for floor, name in enumerate((f"ann{n}", f"bob{n}", f"cyd{n}"))
    )
    return f"<title>Town</title>{starter}<h1>{title or headline(n)}</h1><div class=posts>{posts}</div>"


def test_the_order_of_day_and_month_is_settled_once():
    visit = learned(lambda n: thread(n, n), "forum", row=None)
    assert {f"{post.published:%F}" for post in visit.read(thread(1, 4), row(1)).posts} == {"2025-03-04"}


def test_an_opening_post_s_author_may_stand_apart():
    def page(n):
        return thread(n, n, starter=f"<div class=card><b>eve{n}</b></div>").replace(f">ann{n}<", ">[分享]<")

    visit = learned(page, "forum", row=lambda n: row(n, author=f"eve{n}"))
    assert [post.author for post in visit.read(page(3), row(3)).posts] == ["eve3", "bob3", "cyd3"]


def test_a_layout_met_after_the_sample_is_learned_without_a_word(home, caplog):
    def other(n):
        return f"""<title>江城</title><table><tr><td class=t>{headline(n)}<tr><td class=d>2025-03-{n:02}
            <tr><td id=zoom>{paragraphs(n)}</table>"""

    visit = learned(notice)
    pages = [visit.read(other(n), row(n)) for n in range(1, 6)]
    assert [(page.title, page.posts[0].text, page.drift) for page in pages] == [
        (headline(n), text(n), None) for n in range(1, 6)
    ]
    saved = Template.load(home / "parse_templates/learned/town.xml")
    assert len(saved.layouts) == 2 and "td#zoom" in saved.parse_xml
    assert not caplog.text and not visit.warnings


def entry(n):
    return f"""<meta name=generator content="WordPress 6.1"><link href="/wp-content/a.css"><title>{headline(n)}</title>
        <h1 class=post-title>公告栏</h1><article class=hentry><h2 class=name>{headline(n)}</h2>
        <span class=entry-date>2025-03-{n:02}</span><div class=entry-content>{paragraphs(n)}</div></article>"""


def test_a_shipped_template_is_mended_for_one_site(home):
    def read(host, numbers, headline):
        visit = Visit(load_library().site("wordpress", f"http://{host}/"))
        rows = (ListRow(f"http://{host}/?p={n}", headline=headline(n)) for n in numbers)
        return [visit.read(entry(n), each).title for n, each in zip(numbers, rows, strict=True)]

    assert read("town.test", range(1, 4), headline) == [headline(n) for n in range(1, 4)]
    assert read("town.test", [9], lambda _: None) == [headline(9)]
    assert read("other.test", [9], lambda _: None) == ["公告栏"]


def own(title, body):
    xml = f'<templates><template module="town_topic"><title>{title}</title><text>{body}</text></template></templates>'
    return Visit(Template("town", xml, RULES.format("news")).site(START))


def test_a_person_s_template_is_not_changed_but_its_faults_are_told(home):
    visit = own("//h1", "css:div.slogan")
    assert {visit.read(notice(n), row(n)).title for n in range(1, 7)} == {"江城街道办事处"}
    assert visit.warnings == {"same-title": 5, "same-text": 5, "published-differs": 6}
    assert not list(home.rglob("*.xml"))


def test_one_value_on_every_page_and_garbled_text_are_told():
    visit, garbled = own("css:div.bt", "css:div.slogan"), own("css:div.bt", "css:div.con")
    for n in range(1, 7):
        visit.read(notice(n), row(n, published=None))
        garbled.read(notice(n, paragraphs(n).encode().decode("gbk", "replace")), row(n, published=None))
    assert (visit.warnings, garbled.warnings) == ({"same-text": 5}, {"garbled": 6})


def test_a_withdrawn_article_in_the_usual_frame_is_no_post():
    gone = notice(5, "<p>您要查看的稿件已被删除。</p>").replace(headline(5), "提示")
    page = learned(notice).read(gone, row(5))
    assert (page.posts, page.obstacle) == ([], "missing")


@pytest.mark.parametrize("seed", range(3))
def test_a_right_site_has_no_warning_whatever_its_rows_leave_out(seed):
    visit, dice = learned(notice), random.Random(seed)
    for n in range(1, 25):
        shown = dice.choice([headline(n), headline(n)[:9] + "…", f"[公告]{headline(n)}", "更多", None])
        assert visit.read(notice(n), row(n, headline=shown)).title == headline(n)
    assert not visit.warnings


@pytest.mark.parametrize(("byline", "warnings"), [("11. prosinca 2025.", {"no-time": 6}), ("", {})])
def test_articles_whose_dates_cannot_be_read_are_told_of(byline, warnings):
    visit = own("//h1", "css:div.con")
    for n in range(1, 7):
        source = f"<h1>{headline(n)}</h1><p>{byline}</p><div class=con>{paragraphs(n)}</div>"
        visit.read(source, row(n, published=None))
    assert visit.warnings == warnings
