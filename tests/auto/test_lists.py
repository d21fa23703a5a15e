"""What the rows of a list say, with no template."""

from datetime import UTC, datetime

import pytest

from webie.auto.lists import list_rows
from webie.model import ListRow
from webie.page import parse_html
from webie.templates import Template

NOW = datetime(2025, 6, 1, 12, tzinfo=UTC)
SITE = Template(
    "a",
    url_xml="""<site name="a" kind="forum"><host>a.test</host>
    <url first-page="1">/t/{thread:\\d+}(?:/{page})?</url><url role="list">/f/{board}</url></site>""",
).site("http://a.test/")


def rows_of(body):
    html = parse_html(body, "http://a.test/f/1")
    return {row.href.removeprefix("http://a.test"): row for row in list_rows(html, SITE.links(html), now=NOW, zone=UTC)}


def table(cells, head="Replies Views", mark=lambda n: ""):
    rows = (
        f"<tr {mark(n)}><td><a href=/t/{n}>Thread {n} of 2025-05-30, with 99 replies</a>{cells(n)}"
        for n in (5, 4, 3, 2)
    )
    return f"<p>{head}</p><table>{''.join(rows)}</table>"


@pytest.mark.parametrize(
    "cells",
    [
        "<td>{n}<td>{n}00",
        "<td>{n}00<td>{n}",
        "<td>{n} / {n}00",
        "<td>{n} Replies {n}00 Views",
        "<td>Views: {n}00 Replies: {n}",
        "<td>查看 <b>1.{n}万</b> 回复 <b>{n}</b>",
        "<td><a href=/t/{n}#c>{n} 条评论</a>",
        "<td>评论({n})",
        "<td>由 <i>路人81</i> 回复总数： <b>{n}</b>",
        "<td class=replies>{n}<td>7<td>{n}00",
        "<span class=pages><a href=/t/{n}/2>2</a></span><td><a href=/user/1>2008</a><td>{n}<td>{n}00",
    ],
)
def test_replies_are_told_from_views(cells):
    rows = rows_of(table(lambda n: cells.format(n=n) + "<td>最后回复 2025-05-01 10:00"))
    assert {href: row.reply_count for href, row in rows.items()} == {f"/t/{n}": n for n in (5, 4, 3, 2)}


@pytest.mark.parametrize(
    ("cells", "head"), [("<td>{n}", "Replies"), ("<td>{n}<td>{n}00", "Likes Views"), ("<td>{n} views", "Replies")]
)
def test_a_number_that_may_be_something_else_is_no_reply_count(cells, head):
    rows = rows_of(table(lambda n: cells.format(n=n) + "<td>2025-05-01", head).replace("99 replies", "more"))
    assert [row.reply_count for row in rows.values()] == [None] * 4


@pytest.mark.parametrize(
    ("cells", "time", "relative"),
    [
        ("<td>2025-01-02<td>2025-05-03 10:15", datetime(2025, 5, 3, 10, 15, tzinfo=UTC), False),
        ("<td><span title='2025-06-01 08:41'>3 小时前</span>", datetime(2025, 6, 1, 8, 41, tzinfo=UTC), False),
        ("<td><time datetime='2025-05-03T10:15+08:00'>May</time>", datetime(2025, 5, 3, 2, 15, tzinfo=UTC), False),
        ("<td>2025-01-02<td>3 hours ago", datetime(2025, 6, 1, 9, tzinfo=UTC), True),
        ("<td>2025-01-02<p>活动在5月20日举行。</p><td>2026-01-01", datetime(2025, 1, 2, tzinfo=UTC), False),
    ],
)
def test_the_time_is_the_rows_latest_but_not_one_in_its_title_or_excerpt(cells, time, relative):
    row = rows_of(table(lambda n: cells))["/t/4"]
    assert (row.last_post, row.relative) == (time, relative)


def test_a_pinned_row_is_known_by_its_mark_or_by_standing_above_newer_ones():
    marked = table(lambda n: f"<td>2025-05-0{n}", mark=lambda n: "class=sticky" * (n == 5))
    old = table(lambda n: f"<td>{2020 if n == 5 else 2025}-05-0{n}")
    for body in (marked, old):
        assert [row.pinned for row in rows_of(body).values()] == [True, False, False, False]


def test_a_row_may_say_in_words_that_it_is_pinned_or_has_no_replies():
    rows = rows_of(table(lambda n: f"<td>{'[置顶]' * (n == 4)}<td>暂无评论<td>2025-05-0{n}"))
    assert [(row.pinned, row.reply_count) for row in rows.values()] == [(False, 0), (True, 0), (False, 0), (False, 0)]


def test_rows_that_a_script_shows_later_are_read():
    hidden = table(lambda n: f"<td>2025-05-0{n}", mark=lambda n: "style=display:none" * (n < 4))
    assert [row.last_post.day for row in rows_of(hidden).values()] == [5, 4, 3, 2]


def test_a_board_has_the_time_of_its_last_post():
    rows = "".join(
        f"<tr><td><a href=/f/{n}>Board</a><td>12<td>340<td><a href=/t/{n}>Last</a> <i>2025-05-0{n} 10:00</i>"
        for n in (2, 3, 4)
    )
    row = rows_of(f"<a href=/f/9>Menu</a><table>{rows}</table>")["/f/3"]
    assert (row.last_post.day, row.reply_count) == (3, None)


def test_a_link_with_no_row_gives_only_its_headline():
    row = rows_of("<a href=/t/1>One</a> <a href=/t/2>Two</a><p>Today is 2025-06-01</p>")["/t/2"]
    assert row == ListRow("http://a.test/t/2", headline="Two")


@pytest.mark.parametrize(
    "row",
    [
        "<li><a href=/t/{n}>江桥第{n}次封闭维修</a> 作者：张三 <span>2025-05-0{n}</span>",
        "<li><a href=/t/{n} title=江桥第{n}次封闭维修>江桥第{n}次...</a><a href=/user/9>张三</a> 2025-05-0{n}",
        "<li><a href=/t/{n}><h3>江桥第{n}次封闭维修</h3><p class=author>张三</p><time>2025-05-0{n}</time></a>",
        "<li><a href=/t/{n}>江桥第{n}次封闭维修<span>2025-05-0{n}</span></a><i class=author>张三</i>",
        "<li><a href=/t/{n}>江桥第{n}次封闭维修</a><p><a href=/user/9>张三</a> 2025-05-0{n}<p>回复 {n}"
        "<p><a href=/user/8>李四</a> 2025-05-2{n}",
    ],
)
def test_a_row_gives_the_headline_author_and_date_of_its_target(row):
    found = rows_of(f"<ul>{''.join(row.format(n=n) for n in (4, 3, 2))}</ul>")["/t/3"]
    assert (found.headline, found.author, found.published.day) == ("江桥第3次封闭维修", "张三", 3)


def test_the_only_time_of_a_thread_with_replies_is_not_its_start():
    row = rows_of(table(lambda n: f"<td>{n} Replies<td>2025-05-2{n} 10:00"))["/t/3"]
    assert (row.last_post.day, row.published) == (23, None)


def test_one_date_of_a_list_settles_the_order_of_day_and_month_for_all():
    rows = rows_of(table(lambda n: f"<td>{n * 4:02}/03/2025"))
    assert [f"{row.published:%m-%d}" for row in rows.values()] == ["03-20", "03-16", "03-12", "03-08"]


def test_a_tables_only_number_is_the_reply_count_if_its_head_says_so():
    body = table(lambda n: f"<td>{n}<td>2025-05-01", "").replace("<table>", "<table><tr><th>Topic<th>Replies<th>Last")
    assert [row.reply_count for row in rows_of(body).values()] == [5, 4, 3, 2]
