import json
from dataclasses import replace
from datetime import UTC, datetime

import pytest

import webie
from webie.errors import TemplateError
from webie.model import Page
from webie.page import parse_html
from webie.templates import Template

NOW = datetime(2025, 7, 1, tzinfo=UTC)
RULES = """<site name="port" kind="news"><host>x.test</host>
  <url role="list" module="section">/s/{board}/</url><url>/a/{thread}</url></site>"""
ROWS = """<rows select="json:data"><link url="/a/{id}_{by.id}"/><title>json:name</title>
  <author>json:by.name</author><published>json:at</published></rows>"""
ANSWER = json.dumps(
    {
        "data": [{"id": 7, "name": "夜班渡轮", "at": 1750824780, "by": {"id": 3, "name": "港报"}}, {"id": 8}],
        "to": 'a"b/',
    }
)


def site_with(follow, paging=""):
    parse = (
        f'<templates><template module="section">{follow}</template><template module="rows">{ROWS}{paging}</template>'
    )
    return Template("port", f"{parse}</templates>", RULES).site("http://x.test/")


def step(site, url, body, route=None):
    return site.follow_ups(parse_html(body, url), Page(url=url, kind="list"), route or site.route(url))


def test_a_list_page_leads_to_rows_by_post():
    site = site_with(
        """<follow role="list" module="rows" url="/api" body='{"id": "{board}", "k": "{key}"}'>
        <value name="key">//@data-key</value></follow>"""
    )
    ((url, route),) = step(site, "http://x.test/s/port/", "<p data-key='a\"中'>")
    assert (url, route.role, json.loads(route.body)) == ("http://x.test/api", "list", {"id": "port", "k": 'a"中'})
    (row,) = site.rows(parse_html(ANSWER, url), NOW, route)
    assert (row.href, row.headline, row.author) == ("http://x.test/a/7_3", "夜班渡轮", "港报")
    assert row.published == row.last_post == datetime(2025, 6, 25, 4, 13, tzinfo=UTC)
    ((_, other),) = step(site, "http://x.test/s/city/", "<p data-key='a'>")
    assert other.identity != route.identity


@pytest.mark.parametrize(
    ("paging", "before", "after"),
    [
        ('<next param="p"/>', ("/api?p=1&n=9", None), ("/api?p=2&n=9", None)),
        ('<next param="p"/>', ("/api", "p=0&n=9"), ("/api", "p=1&n=9")),
        ('<next param="p"/>', ("/api", "n=9"), ("/api", "n=9&p=2")),
        ('<next param="p"/>', ("/api", '{"q": {"p": 1}}'), ("/api", '{"q": {"p": 2}}')),
        ('<next param="p"/>', ("/api", '{"p":"1"}'), ("/api", '{"p":"2"}')),
        ('<next param="p"/>', ("/api", '{"n": 9}'), ("/api", '{"p": 2, "n": 9}')),
        ('<next param="p"/>', ("/api?q=%7B%22p%22%3A1%7D", None), ("/api?q=%7B%22p%22%3A2%7D", None)),
        ('<next param="a z" step="45"/>', ("/api?a=1&z=45", ""), ("/api?a=46&z=90", "")),
        ('<next param="c">json:to</next>', ("/api", '{"c": null}'), ("/api", '{"c": "a\\"b/"}')),
        ('<next param="c">json:to</next>', ("/api?c=", None), ("/api?c=a%22b%2F", None)),
        ('<next url="l_{page}.json" first-page="0"/>', ("/s/l.json", None), ("/s/l_1.json", None)),
        (r'<next regex="_(\d+)\.json"/>', ("/12_1.json", None), ("/12_2.json", None)),
        ("<next>json:to</next>", ("/api", None), ('/a"b/', None)),
    ],
)
def test_the_next_page_is_asked_where_the_first_was(paging, before, after):
    site = site_with('<follow role="list" module="rows" url="/api"/>', paging)
    ((_, first),) = step(site, "http://x.test/s/port/", "")
    ((url, route),) = step(site, f"http://x.test{before[0]}", ANSWER, replace(first, body=before[1]))
    assert (url.removeprefix("http://x.test"), route.body, route.page, route.series) == (*after, 2, first.series)


@pytest.mark.parametrize(
    ("users", "key"), [([{"uid": 5, "nick": "甲"}], 'key="json:uid"'), ({"5": {"nick": "甲"}}, "")]
)
def test_authors_come_from_a_side_table(users, key):
    posts = f"""<posts select="json:said" kind="reply"><join name="user" select="json:users" {key} on="json:by"/>
      <author>json:user.nick</author><text>json:words</text></posts>"""
    answer = json.dumps({"said": [{"by": 5, "words": "好"}, {"by": 6, "words": "不好"}], "users": users})
    template = Template("c", f'<templates><template module="c_reply">{posts}</template></templates>')
    assert [post.author for post in webie.extract(answer, templates=template).posts] == ["甲", None]


def test_a_named_floor_is_not_read_from_the_date_beside_it():
    posts = '<posts select="//div"><floor words="楼主 沙发">./i</floor><text>./p</text></posts>'
    html = "".join(f"<div><i>{name} 发表于：2020/02/03</i><p>{name}的话</p></div>" for name in ("楼主", "沙发", "3楼"))
    template = Template("f", f'<templates><template module="f_topic">{posts}</template></templates>')
    assert [post.floor for post in webie.extract(html, templates=template).posts] == [1, 2, 3]


@pytest.mark.parametrize(
    ("inside", "cause"),
    [
        ("<text>//p[re:test(., '(')]</text>", "not a regular expression"),
        ("<text>//p[re:test(concat(@a, ')'), '[a', 'i')]</text>", "not a regular expression"),
        ('<follow module="m"/>', "needs a select, a script"),
        ('<follow url="/a"/>', "needs the module"),
        ("<next/>", "needs param"),
        ('<rows select="json:a"><link url="/a"/></rows>', "keys in it"),
    ],
)
def test_a_broken_template_is_refused_at_load(inside, cause):
    with pytest.raises(TemplateError, match=cause):
        Template("t", f'<templates><template module="m">{inside}</template></templates>')
