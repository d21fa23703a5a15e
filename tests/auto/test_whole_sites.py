"""The kinds of page that whole sites have, each read alone with no template."""

import re
import tomllib
from datetime import UTC, datetime
from pathlib import Path

import pytest

import webie
from webie import extract
from webie.auto.article import read_byline, trim_text
from webie.text.times import looks_like_time

NOW = datetime(2025, 7, 1, tzinfo=UTC)
TITLE = "滨江社区公园下月起全天免费开放"
TEXT = "市园林局昨天宣布，滨江公园将从下月起全天免费开放，夜间照明同步延长到十一点，沿途还将新增十二处饮水点。"
BODY = f"<div class=content><p>{TEXT}</p><p>{TEXT[::-1]}</p></div>"
PROSE = "The council met on the bridge and agreed to open it to walkers again before the winter comes. " * 4
MENU = "<div class=nav><a href=/>首页</a> <a href=/xw/>新闻</a> <a href=/gk/>公开</a> <a href=/fw/>服务</a></div>"
FOOT = "<div class=footer><p>地址：江城市滨江路一号，邮编：100000，电话：010-12345678。</p></div>"


def read(main, title=f"{TITLE}_江城市人民政府", url="http://a.test/x/1.html", kind="news"):
    page = f"<title>{title}</title>{MENU}<div class=main>{main}</div>{FOOT}"
    return webie.extract(page, url, kind=kind, fetched_at=NOW, templates=[])


def when(post):
    return post.published.replace(tzinfo=None).isoformat(timespec="minutes")


@pytest.mark.parametrize(
    ("body", "text", "images"),
    [
        ("", "", 0),
        ("<div class=content><img src=menu.jpg></div>", "", 1),
        ("<div><p><a href=plan.pdf>开放时间表</a></p></div>", "开放时间表", 0),
    ],
)
@pytest.mark.parametrize("title", [f"{TITLE}_江城市人民政府", "江城市第一小学"])
def test_a_notice_with_no_text_gets_none_of_the_site_s(body, text, images, title):
    post = read(f"<p>欢迎访问本站！</p><div class=tit>{TITLE}</div><div>发布时间：2025-06-25</div>{body}", title).posts[
        0
    ]
    assert (post.title, when(post), post.text, len(post.images)) == (TITLE, "2025-06-25T00:00", text, images)


@pytest.mark.parametrize(
    ("byline", "expected"),
    [
        ("<div><span>发布时间：25-06-25</span><span>12:13</span></div>", "2025-06-25T12:13"),
        ("<div>2025-06-25</div><p>时间：2025年6月28日 8:30</p>", "2025-06-25T00:00"),
        ("<table><tr><td>成文日期：<td>2025-04-17<tr><td>发布日期：<td>2025-06-25</table>", "2025-06-25T00:00"),
        ("<div>Wed, 04/11/2015 - 21:05</div>", "2015-11-04T21:05"),
        ("<div>Sat, 04/11/2015 - 21:05</div>", "2015-04-11T21:05"),
    ],
)
@pytest.mark.parametrize("kind", [None, "news"])
def test_the_byline_dates_the_article(byline, expected, kind):
    (post,) = read(f"<h1>{TITLE}</h1>{byline}{BODY}", url="http://a.test/2025/07/02/a.html", kind=kind).posts
    assert (post.kind, when(post)) == ("article", expected)


def test_a_shown_clock_and_a_time_for_machines_give_the_zone():
    byline = '<time datetime="2025-06-25T17:13:40Z">June 25, 2025 12:13</time>'
    post = read(f"<h1>The bridge</h1>{byline}<p>{PROSE}</p>", "The bridge").posts[0]
    assert post.published.isoformat() == "2025-06-25T12:13:40-05:00"


def test_an_entry_with_its_day_above_and_its_writer_and_hour_below():
    entry = f"<h3 class=post-title>Half Open</h3><div class=post-body>{PROSE}</div><p>posted by annlee at 9:33 PM</p>"
    top = "<h1><a href=/>Ann's Notes</a></h1><h2>Sunday, June 22, 2025</h2>"
    post = read(f"{top}<div class=post>{entry}</div>", "Ann's Notes: Half Open", kind="blog").posts[0]
    assert (post.title, post.author, when(post)) == ("Half Open", "annlee", "2025-06-22T21:33")


@pytest.mark.parametrize(
    ("byline", "author"),
    [
        ("2025-06-25 <span><i class='iconfont icon-user'></i>小鱼儿</span> <span>12 阅读</span>", "小鱼儿"),
        ("<span class=username>小鱼儿</span><br>2025-06-25", "小鱼儿"),
        ("2025-06-25 来源：江城日报 【作者】王芳", "王芳"),
        ("撰稿：办公室 王芳 审核：李四 2025-06-25", "王芳"),
        ("Anna Lee | June 25, 2025", "Anna Lee"),
        ("Climate Change | June 25, 2025", None),
        ("Posted on June 25, 2025 by ann lee", "ann lee"),
    ],
)
def test_a_byline_with_little_or_no_label(byline, author):
    assert read(f"<h1>{TITLE}</h1><div>{byline}</div>{BODY}").posts[0].author == author


def test_a_month_is_no_author():
    byline = "<p><span class=byline-item><time>June 26, 2025</time></span></p>"
    assert read(f"<h1>The bridge</h1>{byline}<p>{PROSE}</p>", "The bridge").posts[0].author is None


@pytest.mark.parametrize(
    ("line", "author"),
    [
        ("By Ann Lee, Minh Le, Eva Berg", "Ann Lee, Minh Le, Eva Berg"),
        ("By Ann Lee, Morning Herald", "Ann Lee"),
        ("By Ann Lee, San Diego", "Ann Lee"),
        ("Posted by Ann Lee Oct 7th, 2012", "Ann Lee"),
    ],
)
def test_co_authors(line, author):
    assert read_byline(line).author == author


def test_a_name_before_a_mail_address_is_the_author():
    head = '<h1>Timing of the second bus</h1><b>Quillon Varga</b> <a href="mailto:list@a.test">qv at a.test</a><br>'
    text = "The second bus drops a frame whenever the first one is busy, and I cannot find out why.\n" * 4
    (post,) = extract(f"{head}<i>Mon Jul 30 22:13:29 2012</i><pre>{text}</pre>", kind="news", templates=[]).posts
    assert post.author == "Quillon Varga"


def test_highlighted_code_keeps_its_keywords_and_loses_its_line_numbers():
    code = "<span class=keyword>import</span> os <span class=comment># why</span>"
    figure = f"<table><tr><td class=gutter><pre>1</pre><td class=code><pre>{code}</pre></table>"
    text = read(f"<h1>{TITLE}</h1><div class=content><p>{TEXT}</p>{figure}<p>{TEXT}</p></div>").posts[0].text
    assert text == f"{TEXT}\nimport os # why\n{TEXT}"


def test_a_summary_goes_only_if_it_was_cut_from_the_text():
    assert trim_text(f"摘要：{TEXT[:30]}...\n{TEXT}") == TEXT
    assert trim_text(f"摘要：公园要免费了。\n{TEXT}").startswith("摘要")


def test_a_long_site_name_is_not_the_title():
    page = read(f"<table><tr><td>获奖情况<tr><td>2025-06-25</table>{BODY}", "获奖情况----江城大学天文学院滨江观测站")
    assert page.title == "获奖情况"


@pytest.mark.parametrize(("url", "count"), [("http://a.test/tag/bridge/", 1), ("http://a.test/x/2.html", 4)])
def test_a_page_of_whole_entries_is_a_list(url, count):
    entries = "".join(
        f"<article><h2><a href=/{n}/>Entry {n} on the old bridge</a></h2><time>2025-05-0{n + 1}</time>"
        f"<div class=entry-content><p>{PROSE}</p></div></article>"
        for n in range(count)
    )
    page = read(entries, "Ann's Notes", url, "blog")
    assert (page.kind, page.posts) == ("list", [])


@pytest.mark.parametrize(
    ("title", "main", "expected"),
    [
        (
            "该稿件已撤回",
            "<p>发布时间：2025-06-30 10:00</p><div class=content>您要查看的稿件已被删除。</div>",
            "missing",
        ),
        ("网站维护中", "<p>给您带来不便，敬请谅解。</p>", "maintenance"),
        ("关于网站维护的通知", "<p>发布时间：2025-06-30 10:00</p><p>网站正在维护，预计明天恢复。</p>", None),
    ],
)
def test_a_notice_in_an_article_s_frame(title, main, expected):
    page = read(f"<h1>{title}</h1>{main}", f"{title}_江城市人民政府")
    assert (page.obstacle, len(page.posts)) == (expected, int(expected is None))


@pytest.mark.parametrize("age", ["9 小時前", "vor 9 Tagen", "il y a 9 jours", "9天前", "9 часов назад"])
def test_a_thread_is_known_by_any_time_that_the_parser_reads(age):
    posts = "".join(
        f"<div class=post><a href=/u/{n}>reader{n}</a> <span>{age}</span>"
        f"<div class=text>记者获悉，{TEXT[n * 9 :]}</div></div>"
        for n in range(4)
    )
    assert looks_like_time(age)
    assert len(read(f"<h1>{TITLE}</h1>{posts}", url=None, kind=None).posts) == 4


def test_a_thread_s_title_at_the_end_of_its_trail():
    posts = "".join(
        f"<div class=post><a href=/u/{n}>reader{n}</a> <i>2025-06-2{n} 10:00</i><p>{TEXT[n:]}</p></div>"
        for n in range(3)
    )
    page = read(f"<h1><a href=/f>Forums</a> » <a href=/f/1>Ideas</a> » Lamps</h1>{posts}", "Town", kind="forum")
    assert (page.title, page.posts[0].board) == ("Lamps", "Ideas")


def test_each_module_uses_exactly_the_numbers_that_it_is_given():
    folder = Path(webie.__file__).parent / "auto"
    tables = tomllib.loads((folder / "weights.toml").read_text("utf-8"))
    for source in (path.read_text("utf-8") for path in folder.rglob("*.py")):
        if module := re.search(r'W, L = tables\("(\w+)"\)', source):
            own = tables.pop(module[1])
            assert set(re.findall(r"\bL\.(\w+)", source)) == set(own.get("limits", {}))
            assert set(re.findall(r"\bW\.(\w+)", source)) - {"score"} <= set(own.get("weights", {}))
            assert set(own.get("weights", {})) <= set(re.findall(r"\w+", source))
    assert not tables


def test_a_topic_and_its_only_reply_keep_their_own_bylines():
    byline = "<span>Submitted by <a href=/user/{0}>{0}</a> on Fri, 29/11/2013 - {1}</span>".format
    topic = f"<div class=node>{byline('ann', '18:07')}<div class=content><p>Where is my data kept?</p></div></div>"
    reply = f"<div class=comment>{byline('bob', '19:53')}<div class=content><p>{PROSE}</p></div></div>"
    posts = read(f"<h1>My data</h1>{topic}<div id=comments>{reply}</div>", "My data", kind="forum").posts
    assert [(post.author, when(post)[-5:]) for post in posts] == [("ann", "18:07"), ("bob", "19:53")]


def test_a_post_of_links_in_a_column_is_no_menu():
    links = "".join(f"<a href=http://b.test/{n}>http://b.test/page/{n}</a><br>" for n in range(14))
    post = f"<div id=post_77><a href=/u/1>ann</a> <i>2025-06-25 10:00</i><div class=message>{links}</div></div>"
    (found,) = read(f"<h1>Useful pages</h1><div class=side-left>{post}</div>", "Useful pages", kind="forum").posts
    assert (found.author, len(found.links)) == ("ann", 14)
