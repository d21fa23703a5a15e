"""Kinds of page, obstacles, and what the template-free entry makes of each."""

import gzip
import json
from datetime import UTC, datetime

import pytest

from webie.auto.classify import is_evident_list, obstacle, page_kind
from webie.auto.extract import extract_without_template
from webie.page import parse_html

NOW = datetime(2025, 6, 1, tzinfo=UTC)
PROSE = "The council met on the bridge and agreed to open it to walkers again before the winter comes. "
MENU = "<div class=top><a href=/>Home</a> <a href=/news/>News</a> <a href=/help/>Help</a></div>"
LOGIN_BOX = "<form>Name <input name=u> Password <input type=password></form><p>您需要登录后才可以回帖</p>"
CLOCK = "<div class=bar>May 30, 2025, 03:21 PM</div>"


def page(title, body, url="http://a.test/x"):
    return parse_html(f"<title>{title}</title>{MENU}{body}", url)


def posts(*texts, name="post"):
    return "".join(
        f"<div class={name} id=p{n}><a class=author href=/user/{n}>reader{n}</a>"
        f"<span class=date>2025-05-0{n} 10:15</span><div class=message>{text}</div></div>"
        for n, text in enumerate(texts, 1)
    )


def headlines(count, more=""):
    rows = (f"<li><a href=/a/{n}.html>Bridge number {n} opens to walkers</a> {more}</li>" for n in range(count))
    return f"<ul>{''.join(rows)}</ul>"


ARTICLE = (
    f"<h1>The bridge opens</h1><p class=info>By Ann Lee 2025-05-01 09:30</p><div>{f'<p>{PROSE * 2}</p>' * 4}</div>"
)
BOARD_ROWS = "".join(
    f"<tr><td><b><a href=/f/{n}>Board {n}</a></b><br>{PROSE}<td>12<td><span><a href=/t/{n}>The last thread of board "
    f"{n}</a><br>2025-05-0{n} 10:15<br>by <a href=/member.php?uid={n}>reader number {n}</a></span>"
    for n in range(1, 7)
)
LISTS = {
    "headlines": headlines(20),
    "dated rows under a clock": CLOCK + "<p>Welcome</p>" * 6 + headlines(20, "<i>2025-05-01</i>"),
    "board index": f"<table>{BOARD_ROWS}</table>",
    "whole entries": "".join(
        f"<article><h2><a href=/{n}/>Entry {n} on bridges</a></h2><time>2025-05-0{n}</time><p>{PROSE * 9}</article>"
        for n in range(1, 6)
    ),
}
OBSTACLES = [
    ("blocked", "江城博客-错误", "<p>网站程序可能遇到了问题，请您稍后再试，或联系站长。</p>"),
    ("blocked", "Just a moment...", "<h1>a.test</h1><p>Verifying you are human. This may take a few seconds.</p>"),
    ("blocked", "百度安全验证", "<p>请完成下方验证后继续操作</p>"),
    ("blocked", "提示", "<p>您的访问过于频繁，请稍后再试</p><p>拦截时间：2025-05-30 10:00:01</p>"),
    ("blocked", "Error", "<h1>429 Too Many Requests</h1>"),
    ("login", "提示信息", f"<p>抱歉，您尚未登录，没有权限访问该版块</p>{LOGIN_BOX}"),
    ("login", "Town", f"{CLOCK}<p>Hello</p><p>Hi</p><p>Hey</p><p>Only registered members may see this section.</p>"),
    ("login", "Sign in - Town", "<form><input name=u><input type=password></form>"),
    ("missing", "提示信息", "<p>抱歉，指定的主题不存在或已被删除或正在被审核</p><p>GMT+8, 2025-5-30 10:00</p>"),
    ("missing", "Information", "<p>The requested topic does not exist.</p>"),
    ("missing", "Page not found - Town", f"<h1>Oops</h1><aside>{headlines(5, '2025-05-01')}</aside>"),
    ("shell", "Town", "<div id=app></div><script src=/app.js></script>"),
    ("shell", "Town", "<noscript>Please enable JavaScript to continue.</noscript><script>go()</script>"),
]


@pytest.mark.parametrize("kind", [None, "news", "forum"])
@pytest.mark.parametrize(("expected", "title", "body"), OBSTACLES)
def test_an_obstacle_is_named_and_gives_no_post(expected, title, body, kind):
    read = extract_without_template(page(title, body), now=NOW, zone=UTC, kind=kind)
    assert (read.obstacle, read.posts, read.kind) == (expected, [], "other")


def test_an_empty_answer_is_a_shell():
    assert obstacle(parse_html(b"")) == "shell"


@pytest.mark.parametrize(
    ("title", "body"),
    [
        ("Access denied", f"<h1>Access denied</h1>{posts('I get 403 Forbidden. Why?')}"),
        ("安全验证总是失败", f"<h1>安全验证总是失败</h1>{posts('请完成安全验证', '顶')}{LOGIN_BOX}"),
        ("Cannot log in", f"<h1>Cannot log in</h1>{posts('It says: you must be logged in.')}{LOGIN_BOX}"),
        ("Are you a robot?", f"<article><h1>Are you a robot?</h1><p>{PROSE * 4}</p></article>"),
        ("A note", f"<h1>A note</h1><p>{PROSE}</p>{LOGIN_BOX}"),
        ("A picture", "<h1>A picture</h1><img src=a.jpg><div id=app></div><script src=a.js></script>"),
    ],
)
def test_a_real_page_that_only_mentions_one_is_no_obstacle(title, body):
    assert obstacle(page(title, body)) is None


@pytest.mark.parametrize("kind", [None, "news", "forum"])
@pytest.mark.parametrize("name", LISTS)
def test_a_list_gives_no_post(name, kind):
    read = extract_without_template(page("Town", LISTS[name]), now=NOW, zone=UTC, kind=kind)
    assert (read.kind, read.posts) == ("list", [])


def test_a_short_article_among_many_headlines_is_no_list():
    html = page("Road shut", f"{headlines(60)}<h1>Road shut</h1><p>2025-05-01 09:30</p><p>{PROSE}</p>{headlines(60)}")
    assert (page_kind(html), is_evident_list(html)) == ("article", False)


def test_a_thread_of_short_posts_above_similar_threads_is_read():
    html = page("Road shut", f"<h1>Road shut</h1>{posts('顶', '+1', 'Thanks')}{headlines(20, '2025-04-01')}")
    read = extract_without_template(html, now=NOW, zone=UTC, kind=None)
    assert (read.kind, [post.text for post in read.posts]) == ("thread", ["顶", "+1", "Thanks"])


@pytest.mark.parametrize("kind", [None, "blog", "news"])
def test_an_article_comes_with_its_comments(kind):
    comments = f"<div id=comments>{posts('Good news at last.', 'About time too.', name='comment')}</div>"
    read = extract_without_template(page("The bridge opens", ARTICLE + comments), now=NOW, zone=UTC, kind=kind)
    assert [(post.kind, post.title) for post in read.posts] == [
        (role, "The bridge opens") for role in ("article", "reply", "reply")
    ]


def test_the_count_above_a_short_archive_is_no_article():
    html = page("Archive", f"<div><p>There are 2 entries so far.</p><p>Keep on writing.</p></div>{headlines(2)}")
    assert extract_without_template(html, now=NOW, zone=UTC, kind="blog").posts == []


def test_a_wrapper_named_like_a_sidebar_is_no_chrome_if_it_holds_the_headline():
    title = "The bridge opens to walkers"
    body = f"<div class=sidebar-wrap><h2>{title}</h2><p>{PROSE * 4}</p></div>{headlines(30)}"
    assert page_kind(page(f"{title} | News", body)) == "article"


@pytest.mark.parametrize("kind", [None, "news"])
def test_a_front_page_with_a_dated_blurb_gives_no_post(kind):
    blurb = f"<div><h2><a href=/a/top.html>The ferry stops</a></h2><p>2025-05-01 09:30</p><p>{PROSE * 4}</p></div>"
    found = extract_without_template(page("The Daily", f"{blurb}{headlines(60)}"), now=NOW, zone=UTC, kind=kind)
    assert (found.kind, found.posts) == ("list", [])


def test_a_front_page_with_a_column_of_times_is_no_thread():
    times = "".join(f"<div class=match><span>2025-05-0{n} 19:30</span><b>Home v Away</b></div>" for n in range(1, 5))
    assert page_kind(page("Sport", f"<h1>Sport</h1>{times}{headlines(40)}")) == "list"


def test_a_date_after_a_one_letter_folder_is_no_thread_id():
    html = page("The bridge opens", ARTICLE)
    html.url = "https://example.com/t/2025-05-01/doc-1.html"
    assert page_kind(html) == "article"


def test_a_form_is_neither():
    assert page_kind(page("Search", "<h1>Search</h1><form><label>Words</label><label>Board</label></form>")) == "other"


def test_thousands_of_unclosed_tags_are_no_trouble():
    assert page_kind(page("The bridge opens", "<div><b>" * 5000 + ARTICLE)) == "article"


@pytest.mark.parametrize("name", ["articles-zh", "articles-en", "forums-zh", "forums-en"])
def test_no_real_page_is_an_obstacle_or_an_evident_list(shared, name):
    folder = shared / "corpus" / name
    for case in map(json.loads, (folder / "cases.jsonl").read_text().splitlines()):
        html = parse_html(gzip.decompress((folder / case["file"]).read_bytes()), case["url"])
        assert (obstacle(html), is_evident_list(html)) == (None, False), case["id"]
