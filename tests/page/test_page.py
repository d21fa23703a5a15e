import json
from datetime import datetime, timedelta
from urllib.parse import urljoin

import pytest
from hypothesis import given
from hypothesis import strategies as st

from webie.config import MAX_PAGE_BYTES
from webie.errors import LimitError
from webie.page import Resolver, bare_host, clean_text, content_of, hrefs, parse_html, stated_zone, text_of
from webie.page.blocks import MENU, read_blocks
from webie.templates.xpath import compile_xpath


def text(markup):
    return text_of(parse_html(markup).root)


@pytest.mark.parametrize(
    ("markup", "expected"),
    [
        ("<p>one\n two</p><p>three<br><br>four</p>", "one two\nthree\nfour"),
        ("<p>\u3000\u3000段落&nbsp;&nbsp;一</p>", "段落 一"),
        ("a<span style='display: none'>x</span><b hidden>y</b><script>z</script>b", "ab"),
        ("<table><tr><td>a<td>b<tr><td>c</table>", "a b\nc"),
        ("before<pre>if a:\n    b()\n\nc</pre>after", "before\nif a:\n    b()\nc\nafter"),
        ("召\u200b回\ufeff\x07\x1b[31m", "召回[31m"),
        ("a\ud83db", "ab"),
        ("👨\u200d👩\u200d👧", "👨\u200d👩\u200d👧"),
    ],
)
def test_text_is_what_a_reader_sees(markup, expected):
    assert text(markup) == expected


PIECES = ["<p>", "</p>", "<br>", "<div>", "</div>", "<b>", "</b>", "<a href=x>", "</a>", "<img alt=q>", "<!--c-->"]
PIECES += ["<sup>", "</sup>", "<sub>", "<small>", "<time>", "<cite>", "<font>", "<em>"]
WORDS = ["a", "中", " ", "\n", "\t", "\xa0", "\u3000", "\u200b", "\x0c", "\r"]


@given(st.lists(st.sampled_from(PIECES + WORDS), max_size=25))
def test_the_quick_way_gives_the_same_text_as_the_walk(pieces):
    root = parse_html("<section>" + "".join(pieces)).root
    node = root.select_one("section")
    assert text_of(node) == text_of(node, drop={root})


@given(st.text(st.characters()))
def test_clean_text_is_stable_and_can_be_stored(raw):
    cleaned = clean_text(raw)
    assert clean_text(cleaned) == cleaned
    assert b"\0" not in cleaned.encode()


def test_content_leaves_out_what_is_dropped_or_hidden():
    root = parse_html(
        '<div>hi <a href="../a">link</a><a href="javascript:x()"></a><img src="blank.gif" data-src="/real.jpg">'
        '<img src="data:image/png;base64,AA"><p class="sig">bye<img src="sig.png"></p><i hidden><a href="/h">h</a></i>'
    ).root
    got = content_of(root.select_one("div"), "http://x.test/b/c.html", root.select(".sig"))
    assert got == ("hi link", ["http://x.test/real.jpg"], ["http://x.test/a"])


def test_bare_text_can_be_dropped():
    node = parse_html("<p>kept<br>edited by Ann").root.select_one("p")
    assert text_of(node, {node.children[-1]}) == "kept"


def test_a_nul_and_unclosed_tags_lose_nothing():
    assert text("<p>a\0b</p><p>" + "<font>" * 5000 + "deep</p><p>last") == "ab\ndeep\nlast"


def test_a_misspelt_declaration_still_decodes():
    body = '<meta httpequiv="ContentType" content="text/html; charset=gbk"><p>地铁三号线北延段将于下月开通'.encode(
        "gbk"
    )
    assert text(body) == "地铁三号线北延段将于下月开通"


@pytest.mark.parametrize(("declared", "saved"), [("gb2312", "utf-8"), ("big5", "utf-8"), ("utf-8", "gbk")])
def test_a_saved_page_with_a_stale_declaration_decodes(declared, saved):
    words = "记者从市交通运输局获悉，地铁三号线北延段将于下个月开通，沿线的公交线路也会同时进行调整。"
    assert text(f'<meta charset="{declared}"><p>{words}'.encode(saved)) == words


@pytest.mark.parametrize(
    ("saved", "words"),
    [
        ("shift_jis", "市は記者会見を開き、地下鉄三号線の工事の進み具合を説明した。来年末に開業する予定だ。"),
        ("euc-kr", "시는 기자회견을 열고 지하철 삼호선 공사의 진행 상황을 설명했다. 내년 말에 개통할 예정이다."),
        ("cp1251", "Мэрия провела пресс-конференцию о ходе строительства третьей линии метро."),
    ],
)
def test_a_page_saved_in_another_script_may_still_declare_utf8(saved, words):
    assert text(f'<meta charset="utf-8"><p>{words}'.encode(saved)) == words


@pytest.mark.parametrize("command", ["extract", "tables"])
def test_characters_that_cannot_be_decoded_are_reported(cli, home, command):
    words = "Les stations sont achevées, et la ligne ouvrira à la fin de l'année. " * 5
    page = f'<meta charset="utf-8"><h1>Métro</h1><p>{words}</p><table><tr><th>a<th>b<tr><td>1<td>2<tr><td>3<td>4'
    (home / "stale.html").write_bytes(page.encode("cp1252"))
    (home / "clean.html").write_bytes(page.encode())
    assert "not in the encoding that it declares" in cli(command, home / "stale.html").stderr
    assert "encoding" not in cli(command, home / "clean.html").stderr


def test_a_saved_page_with_half_a_character_keeps_its_declared_charset():
    body = '<meta charset="gbk"><p>地铁三号线'.encode("gbk") + b"\xb1<p>" + "下月开通".encode("gbk")
    assert text(body) == "地铁三号线\ufffd\n下月开通"


def test_a_page_saved_as_xhtml_is_read_whole():
    root = parse_html('<body><iframe src="a"/><div id="ad"/><p><a href=/x/>link</a></p></body>').root
    assert text_of(root) == "link"
    assert root.select_one("body > p > a").attr("href") == "/x/"


def test_an_oversized_page_is_refused():
    with pytest.raises(LimitError, match="20 MB"):
        parse_html(b" " * (MAX_PAGE_BYTES + 1))


def test_hrefs_are_unique_and_in_order():
    assert hrefs(parse_html('<a href="b"></a><a name="n"></a><a href="a?x&amp;y"></a><a href="b">')) == ["b", "a?x&y"]


@given(st.lists(st.sampled_from(["a", "b.php", "../", "./", "/c", "d/", "?e=f", "#g", "中", "%20"]), max_size=5))
def test_resolver_agrees_with_urljoin(pieces):
    href, base = "".join(pieces), "https://x.test/one/two/three.html?q=1"
    if "//" not in href:
        assert Resolver(base)(href) == urljoin(base, href)


@pytest.mark.parametrize(
    ("href", "expected"),
    [
        ("//y.test/a", "https://y.test/a"),
        (" /a\n ", "https://x.test/a"),
        ("HTTP://y.test/a/../b", "http://y.test/b"),
        ("index.php?/topic/1/", "https://x.test/index.php?/topic/1/"),
        ("javascript:void(0)", ""),
        ("file:///etc/hosts", ""),
        ("//[bad/", ""),
    ],
)
def test_resolver(href, expected):
    assert Resolver("https://x.test")(href) == expected


def test_bare_host():
    urls = ["https://WWW.A.test:8080/x", "http://m.cn/", None]
    assert [bare_host(url) for url in urls] == ["a.test", "m.cn", None]


@pytest.mark.parametrize(
    ("markup", "hours"),
    [
        ('<div id="ft">GMT-5, 2025-1-1 10:00</div>', -5),
        ('<footer>All times are <span title="Europe/Berlin">UTC+02:00</span></footer>', 1),
        ('<time datetime="2025-01-01T10:00:00+05:30">', 5.5),
        ('<time datetime="2025-01-01T02:00:00Z">Dec 31, 6:00 pm</time>', -8),
        ('<time datetime="2025-01-01T02:00:00Z">3 hours ago</time>', None),
        ("<p>Let us meet at 10:00 GMT+2</p>", None),
    ],
)
def test_stated_zone(markup, hours):
    zone = stated_zone(parse_html(markup))
    assert (zone and zone.utcoffset(datetime(2025, 1, 1))) == (hours and timedelta(hours=hours))


def test_pages_with_encoding_and_markup_traps(shared):
    for line in (shared / "inputs/expected.jsonl").read_text("utf-8").splitlines():
        case = json.loads(line)
        if not case.get("optional"):
            body = (shared / "inputs" / case["file"]).read_bytes()
            root = parse_html(body, "http://example.test/", case["content_type"]).root
            assert all(part in text_of(root) for part in case["must_contain"]), case["file"]
            if "xpath" in case:
                assert [text_of(hit) for hit in compile_xpath(case["xpath"])(root)] == case["values"]


def test_a_page_with_too_many_elements_is_refused():
    with pytest.raises(LimitError, match="300,000 elements"):
        parse_html("<p>a" * 300_001)


@pytest.mark.parametrize(("around", "skimmed"), [("main", True), ("comments", False)])
def test_cards_are_skimmed_but_hot_comments_are_read(around, skimmed):
    headline = "The ferry stops for the winter at the end of the month"
    card = f"<div><a href=/a/1.html>{headline}</a> 2025-05-01 09:30, 1200 views</div>"
    page = read_blocks(parse_html(f"<div class={around}><div class=hot>{card * 5}</div></div>").body)
    assert ([line.text for line in page.lines] == [MENU]) == skimmed


def test_menus_and_hidden_boxes_are_opened_for_their_links():
    menu = "".join(f"<li><a href=/{n}>menu</a>" for n in range(1, 7))
    page = read_blocks(
        parse_html(f"<ul>{menu}</ul><div hidden><p hidden><a href=/7>x</a></div><a href=/8>end</a>").body
    )
    assert [link.attr("href") for link in page.links()] == [f"/{n}" for n in range(1, 9)]
    assert [line.text for line in page.all_lines()] == ["menu"] * 6 + ["end"]


def test_lines_outlive_their_page_with_their_links():
    html = parse_html("<p>See <a href=/a>this</a> now<ul>" + "<li><a href=/b>menu</a>" * 9)
    first, menu = read_blocks(html.body).lines
    assert (first.text, first.unlinked_text, menu.text) == ("See this now", "See now", MENU)
