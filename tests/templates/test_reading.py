import json
from urllib.parse import quote

import pytest

import webie
from tests.templates.pages import NOW, PARSE, TEXTS, TOPIC_URL, install, thread
from webie.extraction import explain, read_page
from webie.page import parse_html
from webie.templates import Template


def read(body, markup, **options):
    template = Template("t", f'<templates><template module="t">{body}</template></templates>')
    page = webie.extract(markup, fetched_at=NOW, templates=[template], **options)
    assert page.template == "t", page.drift
    return page.posts


def test_two_files_add_a_site(home):
    install(home)
    page = webie.extract(thread().encode("gbk"), TOPIC_URL)
    assert (page.kind, page.template, page.drift) == ("thread", "bbs_163", None)
    assert [(post.kind, post.text) for post in page.posts] == list(zip(["topic", "reply", "reply"], TEXTS, strict=True))
    last = page.posts[2]
    assert (last.site, last.board, last.title, last.thread) == ("bbs_163", "本地", "地铁三号线", "12")
    assert (last.post_id, last.author, last.published.isoformat()) == ("p2", "网友2", "2025-03-05T14:02:00+08:00")
    assert "签名" in page.text


def test_a_reply_page_gives_only_replies(home):
    install(home)
    assert {post.kind for post in webie.extract(thread(), TOPIC_URL.replace("12", "12,2")).posts} == {"reply"}


def test_a_parse_template_works_alone(home):
    assert len(webie.extract(thread(), templates=[Template("t", PARSE)]).posts) == 3
    install(home, site=None)
    assert webie.extract(thread()).template == "mine"
    assert webie.extract(thread(), templates=[]).template is None


def test_one_missing_author_shifts_no_other():
    page = webie.extract(thread().replace('class="name" href="/u/1"', ""), templates=[Template("t", PARSE)])
    assert [post.author for post in page.posts] == ["网友0", None, "网友2"]


@pytest.mark.parametrize(
    "selector",
    [
        "//DIV[@CLASS='Box']/TABLE/TR/TD[2]",
        "/html/body/div/table/tbody/tr/td[2]",
        "//*[@id='t']/tr/td[last()]",
        "//div[has-class('Box')]//td[2]/text()",
        "normalize-space(//td[2])",
        "css:.Box td + td",
        "css:td + td::text",
        "css:td:contains('B')",
        "css:td[title]::attr(title)",
    ],
)
def test_selectors_as_people_write_them(selector):
    markup = '<div class="Box"><table id="t"><tr><td>A</td><td title="B">B</td></tr></table></div>'
    assert read(f"<text>{selector}</text>", markup)[0].text == "B"


def test_alternatives_regex_counts_and_own_fields():
    (post,) = read(
        '<author>//nothing</author><author regex="作者：(\\S+)">//i</author><view_count>//u</view_count>'
        '<published>//em</published><field name="ip" regex="IP (.+)">//i</field><text drop="css:.ad">//p</text>',
        '<i>作者：张三 IP 湖北</i><u>阅读 1.2万</u><em><b title="2025-3-9 08:01">昨天</b></em>'
        '<p>一</p><p class="ad">广告</p><p>二<img src="/a.png"></p>',
        url="http://www.x.test/1",
    )
    assert (post.kind, post.author, post.view_count, post.extra) == ("article", "张三", 12000, {"ip": "湖北"})
    assert (post.text, post.images, post.site) == ("一\n二", ["http://www.x.test/a.png"], "x.test")
    assert (f"{post.published:%d %H:%M}", post.relative) == ("09 08:01", False)


@pytest.mark.parametrize("author", ["css:b", ".//b/text()", "css:b::text", "css:b::attr(title)"])
def test_a_nested_reply_has_a_parent_and_lends_it_nothing(author):
    posts = read(
        f'<posts kind="reply" select="//li"><post_id>@id</post_id><author>{author}</author><text>css:p</text></posts>',
        '<ul><li id="1"><p>one</p><ul><li id="2"><b title="Ann">Ann</b><p>two</p></li></ul></li></ul>',
    )
    assert [(p.author, p.text, p.parent_id) for p in posts] == [(None, "one", None), ("Ann", "two", "1")]


def test_a_british_page_puts_the_day_first():
    (post,) = read("<published>//i</published><text>//p</text>", '<html lang="en-GB"><i>03/02/2025</i><p>x')
    assert (post.published.month, post.published.day) == (2, 3)


NEWS = Template(
    "news",
    """<templates>
  <template module="news_topic news_reply"><title>//h2</title><text>css:#old</text></template>
  <template module="news_topic news_reply">
    <title>//h1</title><text>css:#body</text>
    <posts kind="reply" select="css:.comment"><text>.</text></posts>
    <follow module="api_reply" url="http://api.test/{key}/{thread}?u={url}&amp;offset=0">
      <value name="key" regex='key = "(\\w+)"'>css:script</value>
    </follow>
  </template>
  <template module="api_reply">
    <posts select="json:data.comments">
      <post_id>json:id</post_id><author>json:user.name</author><published>json:at</published>
      <like_count>json:up</like_count><text html="true">json:content</text>
    </posts>
    <next param="offset" step="30"/>
  </template>
  <template module="cursor_reply">
    <posts select="json:data.comments"><text>json:content</text></posts>
    <next param="cursor" while="json:data.more">json:data.last</next>
  </template>
</templates>""",
    """<site name="news" kind="news"><host>x.test</host>
  <url module="news_topic" first-page="1">/a/{thread}(_{page})?</url>
  <url module="news_reply" series="comments">/c/{thread}</url>
  <url module="cursor_reply">/api/{thread}</url>
</site>""",
)
ARTICLE = '<h1>标题</h1><div id="body">正文</div><p class="comment">评论</p><script>var key = "k9";</script>'


def visit(url, body, route=None):
    site, html = NEWS.site("http://x.test/"), parse_html(body, url)
    route = route or site.route(url)
    page = read_page(html, now=NOW, site=site, route=route)
    return page, site.follow_ups(html, page, route)


@pytest.mark.parametrize(
    ("path", "kinds"), [("a/7", ["article", "reply"]), ("a/7_2", ["article", "reply"]), ("c/7", ["reply"])]
)
def test_an_article_goes_on_over_its_pages_but_not_on_its_comment_pages(path, kinds):
    assert [post.kind for post in visit(f"http://x.test/{path}", ARTICLE)[0].posts] == kinds


def test_the_first_layout_that_fits_wins():
    assert visit("http://x.test/a/7", '<h2>旧</h2><div id="old">旧版</div>')[0].posts[0].text == "旧版"


def test_a_comment_endpoint_is_followed_until_it_is_empty():
    ((url, route),) = visit("http://x.test/a/7", ARTICLE)[1]
    assert url == f"http://api.test/k9/7?u={quote('http://x.test/a/7', safe='')}&offset=0"
    comment = {"id": 2**62, "user": {"name": "甲"}, "at": 1741154520000, "up": 0, "content": "好<br>&lt;3"}
    page, ((later_url, later),) = visit(url, f"cb({json.dumps({'data': {'comments': [comment]}})});", route)
    (post,) = page.posts
    assert (post.kind, post.thread, post.post_id, post.like_count) == ("reply", "7", str(2**62), 0)
    assert (post.text, post.published.isoformat()) == ("好\n<3", "2025-03-05T14:02:00+08:00")
    assert (later_url.endswith("offset=30"), later.series, later.page) == (True, route.series, 2)
    page, more = visit(later_url, '{"data": {"comments": []}}', later)
    assert (page.posts, page.drift, more) == ([], None, [])


def test_an_endpoint_is_not_asked_when_the_page_lacks_a_value():
    assert visit("http://x.test/a/7", ARTICLE.replace("var key", "var other"))[1] == []


@pytest.mark.parametrize(("more", "last", "follows"), [(True, "b", True), (False, "b", False), (True, "a", False)])
def test_a_cursor_is_followed_while_it_moves(more, last, follows):
    body = json.dumps({"data": {"comments": [{"content": "x"}], "more": more, "last": last}})
    assert [url for url, _ in visit("http://x.test/api/7?cursor=a", body)[1]] == [
        "http://x.test/api/7?cursor=b"
    ] * follows


def test_json_inside_a_script():
    (post,) = read(
        '<json regex="var doc\\s*=">css:script</json>'
        '<title>json:title</title><text html="true">json:parts[].html</text>',
        "<script>var a = {};</script>"
        '<script>var doc = {"title": "题", "parts": [{"html": "<p>一"}, {"html": "二"}]};f()</script>',
    )
    assert (post.title, post.text) == ("题", "一\n二")


@pytest.mark.parametrize(
    ("old", "cause"),
    [
        ('"post odd"', "<posts> found nothing"),
        ('"name"', "<author>"),
        ('"time"', "<published>"),
        ('"content"', "<text>"),
    ],
)
def test_a_redesign_is_flagged_and_loses_no_post(home, old, cause):
    install(home)
    page = webie.extract(thread().replace(old, '"x9"'), TOPIC_URL, fetched_at=NOW)
    assert cause in page.drift
    assert page.drift.startswith("parse_templates/mine.xml:")
    assert [(post.thread, post.text[:10]) for post in page.posts] == [("12", text[:10]) for text in TEXTS]


def test_one_author_for_all_posts_is_nonsense():
    page = webie.extract(thread(), templates=[Template("t", PARSE.replace("<author>.", "<author>"))])
    assert "gave the same value for all 3 posts" in page.drift


def test_a_block_page_is_no_redesign(home):
    install(home)
    page = webie.extract("<title>403 Forbidden</title><h1>403 Forbidden</h1><p>Access denied", TOPIC_URL)
    assert (page.posts, page.drift, page.obstacle) == ([], None, "blocked")


def test_explain_says_why_a_field_is_empty(home):
    install(home)
    markup = thread().replace("2025-03-05 14:01", "某日").replace("crumbs", "path")
    shown = str(explain(markup, TOPIC_URL))
    assert "url_templates/mine.xml:5" in shown
    assert "2/3  parse_templates/mine.xml:8: '某日' is not a time" in shown
    assert 'a[last()]" finds nothing' in shown


def test_a_page_of_two_thousand_posts():
    assert len(webie.extract(thread(2000), templates=[Template("t", PARSE)]).posts) == 2000
