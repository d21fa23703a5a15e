import json
import time
from html import escape
from urllib.parse import quote

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import webie
from webie.learn.urls.links import read_links
from webie.model import Call
from webie.page import hrefs, parse_html, text_of
from webie.page.dynamic.calls import only_reads
from webie.page.dynamic.parts import find_parts
from webie.page.dynamic.records import find_comments
from webie.page.dynamic.scripts import named_calls, script_redirect
from webie.page.dynamic.window import Window

TITLE = "滨江图书馆下月起延长开放时间"
LINES = [
    "滨江图书馆宣布，自下月一日起，一楼自习区的闭馆时间由晚上八点推迟到十一点，周末照常开放。",
    "馆方表示，这一调整源于去年的读者问卷，六成以上的受访者希望下班之后还能有地方安静地看书。",
    "延时期间不办理借还手续，读者可以使用门口的自助机，夜间的保洁和安保人员也将相应增加。",
]
BODY = "".join(f"<p>{line}</p>" for line in LINES)


def page(body, url="http://x.test/tz/index.html"):
    return parse_html(f"<html><head><title>{TITLE}_滨江网</title></head><body>{body}</body></html>", url)


def value(expression):
    return Window(page(""), {}).value(f"[{expression}]")[0]


@pytest.mark.parametrize(
    ("expression", "expected"),
    [
        ("'a' + 1 + 2", "a12"),
        ("`p${1 + 2}\\u4e2d`", "p3中"),
        ("parseInt('7') - 1 == '6' ? 'y' : 'n'", "y"),
        ("(function(a, b) { a.x = b; return {a, n: !0, v: void 0} })({}, 2)", {"a": {"x": 2}, "n": True, "v": None}),
        (
            "(() => { var s = []; for (var i = 0; i < 9; i++) { if (i == 3) break; s.push(i) } return s.join('-') })()",
            "0-1-2",
        ),
        ("location.pathname.split('/').pop().replace('.html', '_2.html')", "index_2.html"),
        ("Math.ceil(41 / 20)", 3),
        (r"'l?p=1'.replace(/(p=)\d+/, '$1' + 2).concat('&n=', 'a7'.match(/a(\d)/)[1])", "l?p=2&n=7"),
        ("(() => { var i = 5; do { i++ } while (i < 3); return typeof i + i })()", "number6"),
    ],
)
def test_expressions_are_worked_out(expression, expected):
    assert value(expression) == expected


@pytest.mark.parametrize(
    ("url", "script", "links"),
    [
        ("index.html", 'createPageHTML(3, 0, "index", "htm");', {"index_1.htm", "index_2.htm"}),
        ("index_2.htm", 'createPageHTML(3, 2, "index", "htm", "black2", 41);', {"index.htm", "index_1.htm"}),
        ("list.shtml", "createPageHTML('page_div', 3, 1, 'list', 'shtml', 41);", {"list_2.shtml", "list_3.shtml"}),
        ("list_2.shtml", "createPageHTML('page_div', 3, 2, 'list', 'shtml', 41);", {"list.shtml", "list_3.shtml"}),
        ("", "Pager({size: 2, current: 0, prefix: 'index', suffix: 'html'});", {"index_1.html"}),
        ("", 'createPageHTML(1, 0, "index", "html");', set()),
        (
            "",
            """var currentPage = 0, countPage = 5, nextPage = currentPage + 1;
            if (countPage > 1 && currentPage != countPage - 1) document.write("<a href=\\"index" + "_" + nextPage + ".htm\\">下一页</a>");""",
            {"index_1.htm"},
        ),
    ],
)
def test_a_pager_that_a_script_writes_is_linked(url, script, links):
    assert set(hrefs(page(f"<div><script>{script}</script></div>", f"http://x.test/tz/{url}"))) == links


@pytest.mark.parametrize(
    ("markup", "href"),
    [
        (f"<table><tr onclick=\"location.href='/a/7.html'\"><td>{TITLE}</td><td>06-01</td></tr></table>", "/a/7.html"),
        (f'<a href="#" onclick="show(7)">{TITLE}</a><script>function show(i){{open("/a?id="+i)}}</script>', "/a?id=7"),
        (f"<a href=\"javascript:elsewhere('/a/7.html', 800)\">{TITLE}</a>", "/a/7.html"),
        (f'<li data-href="/a/7.html"><h3>{TITLE}</h3><i>06-01</i></li>', "/a/7.html"),
        (
            '<a onclick="go(at+1)">下一页</a><script>var at=1;function go(n){if(n>9)return;location="?p="+n}</script>',
            "?p=2",
        ),
        ("<a onclick=\"elsewhere(this, '/l/a-2.html')\">下一页</a>", "/l/a-2.html"),
        (
            f'<ul><li data-id="7">{TITLE}</ul><script>$("ul").on("click", "li", function () {{ open("/a/" + this.dataset.id) }})</script>',
            "/a/7",
        ),
        ('<select onchange="go(this)"><option value="B2.html">B2版：体育</option></select>', "B2.html"),
        ('<select onchange="go(this)"><option value="l_2.html">第2页</option></select>', "l_2.html"),
        (f'<script type="text/xml"><record><![CDATA[<tr><td><a href="/a/7">{TITLE}</a>]]></record></script>', "/a/7"),
        ('<map><area href="c_123.htm"><area href="#"></map>', "c_123.htm"),
    ],
)
def test_what_is_clickable_is_a_link(markup, href):
    assert hrefs(page(markup)) == [href]


def test_buttons_and_unknown_targets_are_not_links():
    buttons = "<a onclick=\"vote('/vote.php?id=7')\">赞</a><a onclick=\"location='/l?p='+elsewhere()\">下一页</a>"
    buttons += f"<a onclick=\"cast('/poll/vote.php?id=7')\">我支持{TITLE}</a><a data-url='/p.php?id=740'>31</a>"
    assert hrefs(page(buttons)) == []


@pytest.mark.parametrize(
    ("url", "body", "is_sent"),
    [
        ("/api/news?sort=createTime&orderBy=like", None, True),
        ("/comments/7add3f?key=3ad9", None, True),
        ("/report/list.json", None, True),
        ("/comment/query", "id=7", True),
        ("/api/rows", '{"filter": {"pageNo": 1}}', True),
        ("/ajax.php", "action=like&id=7&page=1", False),
        ("/ajax.php?do=upvote&id=7", None, False),
        ("/api/dianzan/7", None, False),
        ("/api/comments", '{"articleId": 7}', False),
        ("/comment/list", "id=7&content=好", False),
        ("/graphql", '{"query": "mutation { star(id: 7) }", "variables": {"page": 1}}', False),
    ],
)
def test_only_a_request_that_reads_is_sent(url, body, is_sent):
    assert only_reads(Call(f"http://x.test{url}", body)) == is_sent


def test_learning_sees_no_plain_link_that_votes():
    votes = ["/vote.php?id=7", "/a.php?action=digg&id=7", "/p/7/like", "/zan/740"]
    pages = ["/vote/", "/vote/2025/7.html", "/news/like-a-river", "/search?q=vote&page=2"]
    links, _ = read_links(page("".join(f'<p><a href="{href}">看看</a></p>' for href in votes + pages)))
    assert [link.url.removeprefix("http://x.test") for link in links] == pages


def test_a_count_of_likes_is_not_taken_for_page_two():
    markup = "<a onclick=\"$.get('/x?id=740')\">2</a><a onclick=\"$.get('/x/l_2.json')\">2</a><script>fetch</script>"
    assert named_calls(page(markup)) == [Call("http://x.test/x/l_2.json")]


def test_a_frame_gets_its_page_from_a_script():
    html = page('<iframe id="f"></iframe><script>$("#f").attr("src", "rows.html")</script>')
    assert [part.url for part in find_parts(html)] == ["http://x.test/tz/rows.html"]


def test_comments_with_unknown_keys_are_told_by_their_values():
    said = [{"no": n, "u": "阿桐", "w": line, "at": "2025-03-04 09:30"} for n, line in enumerate(LINES)]
    assert find_comments(said) is None
    assert find_comments(said, is_expected=True).fields == {"text": ("w",), "author": ("u",), "published": ("at",)}


def test_a_byline_that_scripts_write_is_read():
    byline = """<script>var from = '滨江晚报'; if (from == '') { document.write('来源：本站') } else { document.write('来源：' + from) }</script>
      <span id="at"></span><script>$(function () { $('#at').text('2025-03-04 09:30') })</script>"""
    (post,) = webie.extract(page(f"<h1>{TITLE}</h1><div class=info>{byline}</div><div>{BODY}</div>").source).posts
    assert (post.source, post.published.isoformat()[:16]) == ("滨江晚报", "2025-03-04T09:30")


def test_an_index_card_with_two_dates_is_no_thread():
    card = "<ul><li>文号：滨文〔2025〕3号</li><li>生成日期：2025-03-01</li><li>公开日期：2025-03-04</li></ul>"
    assert [post.kind for post in webie.extract(page(f"{card}<h1>{TITLE}</h1><div>{BODY}</div>").source).posts] == [
        "article"
    ]


STORY = {"id": 4411, "title": TITLE, "publishTime": 1741051800, "author": {"name": "沈一苇"}, "content": BODY}
OTHER = {"id": 4400, "title": "另一条更长的新闻的标题", "content": "<p>" + "别的事情，与本文无关。" * 40}
RICH_TEXT = {"content": [{"type": "paragraph", "children": [{"text": x[:9]}, {"text": x[9:]}]} for x in LINES]}
FLAT = [
    ["Reactive", 1],
    {"data": 2},
    {"title": 3, "publishTime": 4, "author": 5, "body": 6},
    TITLE,
    1741051800,
    "沈一苇",
    BODY,
]


@pytest.mark.parametrize(
    "shown",
    ['<div id="app"></div>', f"<h1>{TITLE}</h1><p>2025-03-04 09:30 作者：沈一苇</p><div><p>{LINES[0][:30]}…</p></div>"],
)
@pytest.mark.parametrize(
    "state",
    [
        f'<script type="application/json">{json.dumps({"more": [OTHER], "story": STORY})}</script>',
        f"<script>window.__PRELOADED_STATE__ = JSON.parse({json.dumps(json.dumps({'byId': {'4411': STORY}}))})</script>",
        f'<script>window.__NUXT__=(function(a,b){{return {{data:[{{post:{{title:a,author:b,pubTime:"2025-03-04 09:30",content:{json.dumps(BODY)}}}}}]}}}}("{TITLE}","沈一苇"));</script>',
        f'<script id="__NUXT_DATA__" type="application/json">{json.dumps(FLAT)}</script>',
        f"<script>window.__DATA__ = {json.dumps(STORY | {'content': [{'type': 'text', 'value': x} for x in LINES]})}</script>",
        f'<script type="application/json">{quote(json.dumps(STORY | {"content": RICH_TEXT}))}</script>',
        f"<script>self.__S__ = {json.dumps({'state': json.dumps(STORY | {'content': escape(BODY)})})}</script>",
        f"<script>__STATE__ = {json.dumps(STORY | {'content': '', 'desc': chr(10).join(LINES)})}</script>",
    ],
    ids=["json", "parsed", "nuxt2", "nuxt3", "blocks", "rich text", "escaped twice", "unknown key"],
)
def test_the_article_in_embedded_state_wins_over_a_shell_or_a_teaser(shown, state):
    (post,) = webie.extract(page(shown + state).source, "http://x.test/p/4411").posts
    assert (post.title, post.author, post.text.split("\n")) == (TITLE, "沈一苇", LINES)
    assert post.published.isoformat()[:16] == "2025-03-04T09:30"


def test_state_that_the_page_shows_is_not_shown_twice():
    html = page(f'<h1>{TITLE}</h1>{BODY}<script type="application/json">{json.dumps(STORY)}</script>')
    assert text_of(html.root).count(LINES[0]) == 1


@pytest.mark.parametrize(
    ("script", "calls"),
    [
        ("var id = 7; $(function(){ $.getJSON('/c/list', {id: id, _: Date.now()}) })", [Call("/c/list?id=7")]),
        ("$.ajax({url: 'rows.do', type: 'post', data: {p: 1}})", [Call("/tz/rows.do", "p=1")]),
        ("fetch('/q', {method: 'POST', body: JSON.stringify({p: 1})}).then(r => r.json())", [Call("/q", '{"p":1}')]),
        ("var x = new XMLHttpRequest(); x.open('POST', '/q'); x.send('p=1')", [Call("/q", "p=1")]),
        (
            "new Vue({data: {p: 1}, methods: {go() { axios.get('/q', {params: {p: this.p}}) }}, mounted() { this.go() }})",
            [Call("/q?p=1")],
        ),
        ("var p = 1; $('#m').click(function () { p++; $.get('/q?p=' + p) })", [Call("/q?p=2")]),
        ("$.post('/api/addLike?id=7'); $.get('/q?k=' + sign()); $('#z').click(function () { $.post('/z') })", []),
    ],
)
def test_the_requests_that_a_page_names(script, calls):
    html = page(f'<a id="m">加载更多</a><a id="z">顶</a><script>{script}</script>')
    assert named_calls(html) == [call._replace(url=f"http://x.test{call.url}") for call in calls]


@pytest.mark.parametrize(
    ("body", "target"),
    [
        (
            "<script>if (/Mobile/.test(navigator.userAgent)) location = '/m/'; else top.location.replace('cn/')</script>",
            "/cn/",
        ),
        ("<body onload=\"setTimeout('go()', 500)\"><script>function go() { self.location = '/a' }</script>", "/a"),
        ('<script>function again() { document.location.reload() } setTimeout("again()", 1001)</script>请稍候', "/"),
        ("<script>setTimeout(function () { location.reload() }, 60000)</script>", None),
        (f"<script>location = '/app'</script>{BODY * 2}", None),
        ("""<script>document.write('<meta http-equiv="Refresh" content="0;URL=/a/" />')</script>""", "/a/"),
        ("""<script>if (0) document.write('<meta http-equiv="Refresh" content="0;URL=/a/" />')</script>""", None),
    ],
)
def test_only_a_stub_redirects(body, target):
    found = script_redirect(body.encode(), "http://x.test/", "text/html; charset=utf-8")
    assert (found and found.url) == (target and f"http://x.test{target}")


@pytest.mark.parametrize(
    "script",
    [
        "while (1) {}",
        "function f() { f(); f() } f()",
        "var s = 'ab'; while (1) s += s",
        "var a = [1]; for (var i = 0; i < 99; i++) a = [a, a]; JSON.stringify(a); a.join()",
        pytest.param("(" * 5000, id="nesting"),
        pytest.param(f"function f({'a,' * 15000}b) {{}} /* 下一页 */ while (1) f()", id="dear steps"),
        "var k = 'k', o = {}; for (var i = 0; i < 17; i++) k += k; o[k] = 1; while (i--) o = [o, o]; JSON.stringify(o)",
        f"'{'a' * 60}!'.replace(/(a+)+$/, '')",
        "'a'.push(1); [1].replace(1, 2)",
        "createPageHTML(999999, 0, 'index', 'html')",
    ],
)
def test_a_runaway_script_is_cut_short(script):
    began = time.process_time()
    assert "正文" in text_of(page(f"<p>正文</p><script>document.write(1); {script}</script>").root)
    assert time.process_time() - began < 2


def test_state_that_refers_to_itself_is_cut_short():
    table = [{"title": 1, "content": 2}, TITLE, [2] * 500]
    began = time.process_time()
    assert not text_of(page(f'<script id="__NUXT_DATA__" type="application/json">{json.dumps(table)}</script>').body)
    assert time.process_time() - began < 2


TOKENS = (
    "a b 1 'x' [ ] { } ( ) . , ; = + ++ ! ? : => ` ${ function return for if new this null $ length join push".split()
)
TOKENS += [
    "document.write(",
    "$.ajax(",
    "$('#a').jpage(",
    "JSON.stringify(",
    "new Vue({mounted:",
    "window.__S__ =",
    "title:",
]


@settings(max_examples=300, deadline=None, derandomize=True)
@given(st.lists(st.sampled_from(TOKENS), max_size=25))
def test_no_script_breaks_the_page(tokens):
    html = page(f"<p>正文</p><script>document.write(''); fetch; {' '.join(tokens)}</script>")
    assert "正文" in text_of(html.root) and all(call.url.startswith("http") for call in named_calls(html))
