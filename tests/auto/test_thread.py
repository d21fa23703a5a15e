"""Threads and comments read with no template."""

import gzip
import json
import runpy
from datetime import datetime
from zoneinfo import ZoneInfo

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.support.skins import BLOGS, BOARD, FORUMS, FRAME, TITLE, Skin, conversation, renamed
from webie.auto.thread import find_thread, read_comments, read_thread
from webie.page import parse_html

ZONE = ZoneInfo("Asia/Shanghai")
NOW = datetime(2024, 3, 9, 12, tzinfo=ZONE)
FORUM = FORUMS["side column"]


def read(page, url="http://forum.test/t/5"):
    return read_thread(parse_html(page, url), now=NOW, zone=ZONE)


def comments(page):
    return read_comments(parse_html(page, "http://blog.test/1.html"), now=NOW, zone=ZONE)


def told(posts):
    return [(post.author, post.published and post.published.replace(tzinfo=None), post.text) for post in posts]


def truth(said):
    return [(each.name, each.time, each.text) for each in said]


def second_post(markup, skin=FORUM):
    said = conversation(4)
    said[1].text = markup
    posts = read(skin.page(said)).posts
    assert told(posts[2:]) == truth(said[2:])
    return posts[1]


@pytest.mark.parametrize("dress", [str, renamed])
@pytest.mark.parametrize("count", [1, 2, 3, 12])
@pytest.mark.parametrize("style", FORUMS)
def test_reads_every_post(style, count, dress):
    said = conversation(count)
    page = read(dress(FORUMS[style].page(said)))
    assert told(page.posts) == truth(said)
    assert [post.kind for post in page.posts] == ["topic"] + ["reply"] * (count - 1)
    assert {(post.title, post.board) for post in page.posts} == {(TITLE, BOARD)}


@pytest.mark.parametrize("dress", [str, renamed])
@pytest.mark.parametrize("count", [0, 1, 2, 12])
@pytest.mark.parametrize("style", BLOGS)
def test_reads_comments_but_not_the_entry(style, count, dress):
    said = conversation(count)
    assert told(comments(dress(BLOGS[style].page(said)))) == truth(said)


def test_the_latest_comments_of_the_site_are_not_the_entry_s():
    skin = BLOGS["listed comments"]
    latest = "".join(skin.reply.format(**each.fields) for each in conversation(5, seed=4))
    for said in ([], conversation(2)):
        page = skin.page(said).replace('<div class="right">', f'<aside><ol>{latest}</ol></aside><div class="right">')
        assert told(comments(page)) == truth(said)


def test_ids_and_floors():
    said = conversation(4)
    posts = read(FORUM.page(said)).posts
    assert [(post.post_id, post.floor) for post in posts] == [(str(each.id), each.floor) for each in said]


def test_a_place_on_the_page_is_not_an_id():
    said = conversation(4)
    for each in said:
        each.id = each.floor
    assert {post.post_id for post in read(FORUMS["definition list"].page(said)).posts} == {None}


def test_a_later_page_has_no_topic():
    assert {post.kind for post in read(FORUM.page(conversation(14)[10:])).posts} == {"reply"}
    no_floors = FORUMS["sibling rows"].page(conversation(3))
    for url in ("http://forum.test/t/5?page=2", "http://forum.test/viewtopic.php?t=5&start=10"):
        assert {post.kind for post in read(no_floors, url).posts} == {"reply"}


@pytest.mark.parametrize(
    "quote",
    [
        '<div class="quote"><blockquote><a href="?goto=findpost&pid=50000">阿飞 发表于 2024-3-5 09:12</a><br>{}'
        "</blockquote></div>",
        '<blockquote><cite><a href="?p=50000#p50000">阿飞</a> 写了：</cite>{}</blockquote>',
        '<div style="margin:5px"><div>Quote:</div><div><a href="?p=50000"></a>{}</div></div>',
    ],
)
def test_a_quote_leaves_the_text(quote):
    post = second_post(quote.format("路灯一直没人修") + "确实如此，我也反映过。")
    assert (post.text, post.quoted, post.parent_id) == ("确实如此，我也反映过。", "路灯一直没人修", "50000")


@pytest.mark.parametrize(
    "markup",
    [
        "<i> 本帖最后由 小满 于 2024-3-6 10:00 编辑 </i><br>{}",
        "{}<p><em>Last edited by lily_88 (2024-03-06 10:00:00)</em></p>",
        '{}<div class="signature">山高水长，后会有期。</div>',
        "{}<br>__________________<br>山高水长，后会有期。",
        '{}<font class="x9">5 k* T; q0 N</font><span style="display:none">藏起来的字</span>',
        "{}<ignore_js_op><strong>照片.jpg</strong> (25 KB, 下载次数: 3)</ignore_js_op>",
        '{}<img src="/static/image/smiley/lol.gif">',
    ],
)
def test_what_the_site_adds_is_left_out(markup):
    post = second_post(markup.format("路灯今天早上修好了。"))
    assert (post.text, post.images) == ("路灯今天早上修好了。", [])


def test_a_post_with_only_a_picture():
    post = second_post('<img src="/files/lamp.jpg">')
    assert (post.text, post.images) == ("", ["http://forum.test/files/lamp.jpg"])


def test_links_are_absolute():
    assert second_post('见<a href="/t/9">这个帖子</a>里的说明').links == ["http://forum.test/t/9"]


def test_a_run_of_equal_replies_stays_apart():
    said = conversation(10)
    for each in said:
        each.text, each.name = "顶", "阿飞"
    assert told(read(FORUM.page(said)).posts) == truth(said)


def test_an_anonymous_writer_has_no_link():
    said = conversation(5)
    said[2].name = "匿名"
    page = FORUM.page(said).replace('<a href="u.php?uid=0">匿名</a>', "匿名")
    assert told(read(renamed(page)).posts) == truth(said)


def test_no_time_or_author_is_made_up():
    said = conversation(4)
    undated = "".join(f'<div class="c"><a href="/user/{e.id}">{e.name}</a><p>{e.text}</p></div>' for e in said)
    posts = read(FRAME.format(title=TITLE, board=BOARD, main=f"<h1>{TITLE}</h1>{undated}")).posts
    assert told(posts) == [(each.name, None, each.text) for each in said]
    unsigned = "".join(f'<div class="c"><div>{e.time}</div><div class="text">{e.text * 3}</div></div>' for e in said)
    posts = read(FRAME.format(title=TITLE, board=BOARD, main=f"<h1>{TITLE}</h1>{unsigned}")).posts
    assert told(posts) == [(None, each.time, each.text * 3) for each in said]


def test_a_relative_time_is_marked():
    page = FORUMS["time below"].page(conversation(3)).replace("2024-03-05 09:12", "3 小时前")
    post = read(page).posts[0]
    assert (post.published, post.relative) == (datetime(2024, 3, 9, 9, tzinfo=ZONE), True)


def test_nested_comments_know_their_parent():
    skin, said = BLOGS["listed comments"], conversation(4)
    first, second, third, fourth = (skin.reply.format(**each.fields) for each in said)

    def under(parent, child):
        return f"{parent.removesuffix('</li>')}<ol class='children'>{child}</ol></li>"

    page = skin.page(said).replace(first + second + third + fourth, under(first, under(second, third)) + fourth)
    posts = comments(page)
    assert told(posts) == truth(said)
    assert [post.parent_id for post in posts] == [None, str(said[0].id), str(said[1].id), None]


@pytest.mark.parametrize("dress", [str, renamed])
@pytest.mark.parametrize("inner", [*BLOGS.values(), FORUMS["one line each"]], ids=[*BLOGS, "one line"])
@pytest.mark.parametrize("style", BLOGS)
def test_the_only_comment_keeps_the_answer_nested_in_it(style, inner, dress):
    skin, said = BLOGS[style], conversation(2)
    first, second = (skin.reply.format(**each.fields) for each in said)
    opening, _, closing = first.rpartition("</")
    nested = f"{opening}<ul>{inner.reply.format(**said[1].fields)}</ul></{closing}"
    assert told(comments(dress(skin.page(said).replace(first + second, nested)))) == truth(said)


def test_comments_that_outnumber_the_replies_do_not_hide_them():
    said, asides = conversation(2), conversation(13, seed=3)[1:]
    page = FORUMS["time below"].page(said)
    for host, own in zip(said, (asides[:6], asides[6:]), strict=True):
        tail = f'{host.time:%Y-%m-%d %H:%M}</span><a href="#">回复</a></div>'
        inner = "".join(FORUMS["one line each"].reply.format(**each.fields) for each in own)
        page = page.replace(tail, f"{tail}<ul>{inner}</ul>")
    assert told(read(page).posts) == truth([said[0], *asides[:6], said[1], *asides[6:]])


@pytest.mark.parametrize("place", ['<div class="main">', '<div class="bottom">'])
def test_the_sites_latest_replies_do_not_outweigh_the_thread(place):
    said = conversation(4)
    latest = "".join(FORUMS["one line each"].reply.format(**each.fields) for each in conversation(6, seed=3))
    box = f"<ul class={'sidebar' if 'bottom' in place else 'box'}>{latest}</ul>"
    assert told(read(FORUM.page(said).replace(place, box + place)).posts) == truth(said)


def test_a_dated_list_that_someone_wrote_is_part_of_the_post():
    said = conversation(2)
    entries = [
        f"2023-{month:02}-05 10:00 物业再次答复说已经上报给街道，正在等待第{month}批维修资金。"
        for month in range(1, 13)
    ]
    said[0].text = f"<ul>{''.join(f'<li>{entry}</li>' for entry in entries)}</ul>"
    assert [post.text for post in read(FORUM.page(said)).posts] == ["\n".join(entries), said[1].text]


@pytest.mark.parametrize("byline", ["{name} {time}", "{name}", "<a href='/u/1'>管理员</a> 2024-03-08 10:00"])
def test_a_notice_under_the_threads_own_byline_is_no_post(byline):
    said = conversation(4)
    starter = {"name": f"<a href='/u/9'>{said[0].name}</a>", "time": f"{said[0].time:%Y-%m-%d %H:%M}"}
    notice = "发帖之前请先阅读版规，文明交流，不要发布广告，也不要泄露他人的个人信息。"
    head = f"</h1><div><p class=author>{byline.format(**starter)}</p><div class=text>{notice}</div></div>"
    assert told(read(FORUM.page(said).replace("</h1>", head)).posts) == truth(said)


@pytest.mark.parametrize("count", [1, 3])
def test_comments_on_a_reply_in_markup_of_their_own(count):
    said, asides = conversation(4), conversation(count + 1, seed=3)[1:]
    inner = "".join(FORUMS["one line each"].reply.format(**each.fields) for each in asides)
    tail = f'{said[1].time:%Y-%m-%d %H:%M}</span><a href="#">回复</a></div>'
    posts = read(FORUMS["time below"].page(said).replace(tail, f"{tail}<ul>{inner}</ul>")).posts
    assert told(posts) == truth([*said[:2], *asides, *said[2:]])
    assert posts[2].parent_id == str(said[1].id)


@pytest.mark.parametrize("style", ["side column", "signatures", "time below", "cards", "tooltips"])
def test_a_guests_only_comment_on_a_reply_is_kept(style):
    skin, said, aside = FORUMS[style], conversation(4), conversation(3, seed=3)[2]
    host = skin.reply.format(**said[1].fields)
    opening, _, closing = host.rpartition("</")
    nested = f"{opening}<ul>{BLOGS['listed comments'].reply.format(**aside.fields)}</ul></{closing}"
    assert told(read(skin.page(said).replace(host, nested)).posts) == truth([*said[:2], aside, *said[2:]])


def test_a_popular_reply_shown_twice_counts_once():
    skin, said = FORUMS["cards"], conversation(6)
    popular = "".join(skin.reply.format(**each.fields) for each in said[3:5])
    page = skin.page(said).replace('<ul class="postlist">', f'<ul class="postlist">{popular}</ul><ul class="postlist">')
    assert told(read(page).posts) == truth(said)


def test_the_rows_of_a_list_are_not_repeated_posts():
    rows = "".join(
        f'<tr><td><a href="/t/{e.id}">第{e.floor}个值得讨论的问题</a></td><td><a href="/u/{e.id}">{e.name}</a></td>'
        f"<td>{e.time}</td></tr>"
        for e in conversation(10)
    )
    html = parse_html(FRAME.format(title=BOARD, board="本地", main=f"<table>{rows}</table>"))
    assert len(find_thread(html, now=NOW, zone=ZONE).posts) <= 1


def test_dated_lines_in_a_post_are_not_posts():
    lines = [f"第{day}期 2024-01-{day:02} 新增了一些功能" for day in range(1, 25)]
    assert second_post("".join(f"<p>{line}</p>" for line in lines)).text == "\n".join(lines)


@pytest.mark.parametrize("unclosed", ["<div>" * 300, "<b><font>" * 150, "\0"])
def test_broken_markup_in_one_post_loses_nothing(unclosed):
    assert second_post(f"{unclosed}很深的一句话", FORUMS["signatures"]).text == "很深的一句话"


def test_two_thousand_posts():
    said = conversation(2000)
    html = parse_html(FORUMS["one line each"].page(said))
    assert told(read_thread(html, now=NOW.replace(year=2030), zone=ZONE).posts) == truth(said)


def test_the_tree_is_not_changed():
    html = parse_html(FORUM.page(conversation(4)))
    before = html.root.html
    read_thread(html, now=NOW, zone=ZONE)
    assert html.root.html == before


PIECES = [
    *"<div> </div> <p> <li> <table><tr><td> </table> <blockquote> <h1> </h1> <b> <br> <span> </a> <dd>".split(),
    *("顶", "Quote:"),
    *('<a href="/u/1">阿飞', '<div class="post" id="p7">', "2024-03-05 09:12", '<time datetime="2024-03-05">'),
    *("<title>顶</title>", '<img src="a.png">', "Last edited by", "____________", "路灯一直没人修，怎么办？", "#2"),
]


@given(st.lists(st.sampled_from(PIECES), max_size=25), st.integers(1, 4))
def test_any_markup_gives_only_lines_that_it_holds(pieces, times):
    page = "".join(pieces) * times
    shown = "".join(parse_html(page).root.text.split())
    for post in [*read(page).posts, *comments(page)]:
        rest = iter(shown)
        assert all(character in rest for character in "".join(post.text.split()))  # in the page's order
        assert "".join((post.author or "").split()) in shown


WRITTEN = [
    "<p>",
    "<b>",
    "</b>",
    "<br>",
    "<span>",
    "</span>",
    "<font color=red>",
    "顶",
    "路灯一直没人修，怎么办？",
    "<ul><li>好</ul>",
]


@given(st.lists(st.sampled_from(WRITTEN), max_size=12))
def test_whatever_one_writer_types_every_post_is_read(pieces):
    markup = "修好了，谢谢大家。" + "".join(pieces)
    assert "".join(second_post(markup).text.split()) == parse_html(markup).root.text


@pytest.mark.parametrize("name", ["forums-en", "forums-zh"])
def test_real_forums(shared, name):
    tools, folder = runpy.run_path(str(shared / "tools/score.py")), shared / "corpus" / name
    pairs = []
    for case in map(json.loads, (folder / "cases.jsonl").read_text("utf-8").splitlines()):
        html = parse_html(gzip.decompress((folder / case["file"]).read_bytes()), case["url"])
        posts = read_thread(html, now=datetime.now(ZONE), zone=ZONE).posts
        pairs.append(({"posts": list(map(tools["post_row"], posts))}, case["gold"]))
    assert tools["score_forums"](pairs)[0]["full_f1"] > 0.95


@pytest.mark.parametrize("rank", ["Junior Member", "Stammgast", "Donator of the year"])
def test_a_run_of_short_replies_is_not_outweighed_by_the_writers_cards(rank):
    said = conversation(8)
    for each in said[1:]:
        each.text = "顶"
    assert told(read(FORUMS["signatures"].page(said).replace("Senior Member", rank)).posts) == truth(said)


@pytest.mark.parametrize(
    "window", [f"江城社区 • View topic - {TITLE}", f"江城社区: {BOARD} » {TITLE}", f"江城社区 - {BOARD} - {TITLE}"]
)
def test_a_window_title_that_starts_with_the_site(window):
    page = FORUMS["definition list"].page(conversation(3)).replace(f"{TITLE} - {BOARD} - 江城社区", window)
    assert read(page.replace('<div class="top">', '<h1>江城社区</h1><div class="top">')).title == TITLE


@pytest.mark.parametrize(
    "markup",
    [
        "<div><h4>阿飞 posted:</h4><blockquote>路灯坏了</blockquote></div>修好了，谢谢大家。",
        f"<b>Re: {TITLE}</b><br>修好了，谢谢大家。",
        "修好了，谢谢大家。<p>Edited April 18, 2024 by lily_88</p>",
        "修好了，谢谢大家。<div class='topic-navigation'><a href='/t/4'>‹ 周末去哪里看银杏</a></div>",
    ],
)
def test_the_site_s_own_lines_are_not_the_writer_s(markup):
    assert second_post(markup).text == "修好了，谢谢大家。"


def test_an_advert_dressed_as_a_post_is_left_out():
    said = conversation(5)
    said[1].name = "Advertisement"
    assert told(read(FORUM.page(said)).posts) == truth([said[0], *said[2:]])


def test_the_word_before_every_time_is_no_name():
    skin = Skin("<table><tr><td><b>{name}</b></td><td><div>Skrevet {time}</div><div>{text}</div></td></tr></table>")
    said = conversation(6)
    assert told(read(skin.page(said)).posts) == truth(said)


def test_comments_that_are_quotations_within_one_another():
    said = conversation(4)
    opening = '<blockquote id="cmt{id}"><cite><b>{name}</b> <small>{time}</small></cite><q>{text}</q>'
    first, second, third, fourth = (opening.format(**each.fields) for each in said)
    end = "</blockquote>"
    page = BLOGS["listed comments"].page([])
    page = page.replace("</ol>", f"</ol>{first}{second}{end}{end}{third}{end}{fourth}{end}")
    assert told(comments(page)) == truth(said)


def test_comments_aged_in_years_among_newer_ones():
    said = conversation(6)
    page = BLOGS["a list for each"].page(said)
    for each, age in zip(said, ["2 年前"] * 3 + ["11 个月前"] * 3, strict=True):
        page = page.replace(f"发布于 {each.fields['time']}", age)
    assert [post.text for post in comments(page)] == [each.text for each in said]


def test_a_plain_name_is_known_by_its_portrait():
    row = """<div class="cmtsitem"><span><img src="/avatar/0.png" alt="{name}"></span><div><div><div>{name} <em>IP:</em>
        </div><div>{time}</div></div><div><p>{text}</p></div></div></div>"""
    said = conversation(5)
    assert told(comments(Skin(row, BLOGS["a list for each"].around).page(said))) == truth(said)


def test_a_trail_with_solid_arrows():
    assert read(FORUM.page(conversation(3)).replace("›", "►").replace(f" - {BOARD}", "")).posts[0].board == BOARD
