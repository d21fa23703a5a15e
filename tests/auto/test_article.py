from datetime import datetime, timedelta, timezone

import pytest
from hypothesis import given
from hypothesis import strategies as st

from webie.auto.article import find_article, read_article
from webie.page import parse_html

ZONE = timezone(timedelta(hours=8))
NOW = datetime(2024, 6, 1, 12, 0, tzinfo=ZONE)
TITLE = "滨江公园下月起全天免费开放"
FIRST = "市园林局昨天宣布，滨江公园将从下月起全天免费开放，夜间照明同步延长到十一点。"
SECOND = "公园管理处表示，改造后的步道全长六公里，沿途新增了十二处饮水点和三座公厕。"
THIRD = "附近居民普遍欢迎这一决定，也有人担心夜间噪音，希望加强巡查。"
TEXT = f"<p>{FIRST}</p><p>{SECOND}</p>"
ENGLISH = [
    "The council voted on Tuesday to keep the riverside park open all night, starting next month.",
    "Lights along the six-mile path will stay on, and wardens will patrol it until dawn, officials said.",
]
MENU = "<ul>" + "".join(f'<li><a href="/c/{n}">频道{n}</a></li>' for n in range(9)) + "</ul>"
DISCLAIMER = (
    "本平台所刊载的稿件均由用户自行上传，不代表本平台的观点和立场，如有侵权请及时联系我们，我们将在核实之后尽快处理。"
    * 3
)


def page(body=TEXT, *, info="", above="", below="", head="", headline=f"<h1>{TITLE}</h1>", tab=f"{TITLE}_本地_江城网"):
    return parse_html(
        f"<title>{tab}</title>{head}<body>{MENU}{above}<div>{headline}<div>{info}</div>"
        f'<div class="content">{body}</div></div>{below}',
        "http://news.example.com/a/1.html",
    )


def read(*args, **parts):
    return read_article(page(*args, **parts), now=NOW, zone=ZONE)


def read_english(info="", **parts):
    title = "Riverside park to stay open all night"
    body = "".join(f"<p>{line}</p>" for line in ENGLISH) + parts.pop("more", "")
    return read(body, info=info, headline=f"<h1>{title}</h1>", tab=f"{title} | The Daily", **parts)


def test_a_notice_may_be_only_a_file():
    link = "<a href=/down?id=1>改造方案.doc</a>"
    html = parse_html(f"<title>{TITLE}</title><h1>{TITLE}</h1><p>2024-05-09</p><p>{link}</p><footer>{FIRST}</footer>")
    assert read_article(html, now=NOW, zone=ZONE).text == "改造方案.doc"


@pytest.mark.parametrize(
    "info",
    [
        "<i class='fa fa-user'></i> 青山客 <span>2024-05-09</span>",
        "<span class=user>青山客</span> <span>5月9日</span>",
        "<p>作者：</p><p>青山客</p>",
    ],
)
def test_a_name_is_known_by_its_icon_its_class_or_the_label_above(info):
    assert read(info=info).author == "青山客"


def test_reads_every_field_and_gives_its_node():
    html = page(
        f'{TEXT}<p><img src="/p.jpg">详见<a href="/plan">改造方案</a>，现已公开。</p>'
        '<div class="share">分享到微博</div>',
        above='<div class="crumbs"><a href="/">首页</a> &gt; <a href="/local">本地</a> &gt; 正文</div>',
        info='<span class="time">2024-05-09 14:45</span> 来源：江城日报 作者：张三 编辑：李四',
    )
    article = find_article(html, now=NOW, zone=ZONE)
    post = article.post
    assert (post.title, post.author, post.source, post.board) == (TITLE, "张三", "江城日报", "本地")
    assert (post.published, post.precision) == (datetime(2024, 5, 9, 14, 45, tzinfo=ZONE), "minute")
    assert post.text == f"{FIRST}\n{SECOND}\n详见改造方案，现已公开。"
    assert (post.images, post.links) == (["http://news.example.com/p.jpg"], ["http://news.example.com/plan"])
    assert (article.title.tag, article.body.attr("class"), article.published.attr("class")) == ("h1", "content", "time")
    assert [node.attr("class") for node in article.dropped] == ["share"]


def test_reading_leaves_the_tree_unchanged():
    html = page(TEXT + '<div class="ad">广告</div>')
    before = html.root.html
    read_article(html, now=NOW, zone=ZONE)
    assert html.root.html == before


@pytest.mark.parametrize("source", ["", "<body>" + MENU, "<frameset><frame src=a></frameset>"])
def test_a_page_with_no_text_has_no_article(source):
    assert read_article(parse_html(source), now=NOW, zone=ZONE) is None


@pytest.mark.parametrize(
    "notice",
    [
        f"<div><p>{DISCLAIMER}</p></div>",
        f"<div><p>免责声明</p><p>{'平台对稿件的真实性不作任何保证，请读者自行核实。' * 8}</p></div>",
        f'<div class="statement"><p>{"平台对稿件的真实性不作任何保证，请读者自行核实。" * 6}</p></div>',
    ],
    ids=["by its wording", "by its heading", "by its class"],
)
class TestBesideALongerDisclaimer:
    def test_short_article(self, notice):
        assert read("<p>公园下月起免费开放。</p>", below=notice).text == "公园下月起免费开放。"

    def test_image_only_article(self, notice):
        post = read('<p><img src="/1.jpg"></p><p><img src="/2.jpg"></p>', below=notice)
        assert (post.title, post.text, len(post.images)) == (TITLE, "", 2)


@pytest.mark.parametrize(
    "chunk", ["<div>{}</div>", '<div class="part">{}</div>', '<section class="row"><div>{}</div></section>']
)
def test_a_body_split_over_siblings_comes_out_whole(chunk):
    lines = [[f"{n}{FIRST}", f"{n}{SECOND}"] for n in range(4)]
    chunks = [chunk.format(f'<p>{a}</p><img src="/{a[0]}.jpg"><p>{b}</p>') for a, b in lines]
    post = read('<div class="ad">广告位招租，欢迎来电。</div>'.join(chunks))
    assert post.text.split("\n") == [line for pair in lines for line in pair]
    assert len(post.images) == 4


@pytest.mark.parametrize(
    ("wrapper", "comment"),
    [
        ('<div id="comments">{}</div>', "<div><p>{}</p></div>"),
        ("<div><h3>网友评论</h3>{}</div>", "<div><p>{}</p></div>"),
        ("<div>{}</div>", '<div class="x"><div>路人 2024-05-10 09:30</div><p>{}</p></div>'),
    ],
    ids=["by their class", "by their heading", "by their times"],
)
def test_comments_longer_than_the_article_stay_out(wrapper, comment):
    html = page(below=wrapper.format(comment.format(THIRD * 12) * 3))
    post = read_article(html, now=NOW, zone=ZONE)
    assert (post.text, post.published, post.author) == (f"{FIRST}\n{SECOND}", None, None)


def test_says_whether_comments_are_worth_looking_for():
    comment = f'<div id="comments"><div><b>路人</b> 2024-05-10 09:30<p>{THIRD}</p></div></div>'
    assert find_article(page(below=comment), now=NOW, zone=ZONE).may_have_comments
    assert not find_article(page(below='<div id="comments">我来说两句</div>'), now=NOW, zone=ZONE).may_have_comments


def test_an_article_hidden_until_a_script_shows_it():
    body = f'<div style="visibility: hidden">{TEXT * 4}</div>'
    assert read(body).text == "\n".join([FIRST, SECOND] * 4)


def test_a_wrapper_named_for_its_sidebar_still_holds_the_text():
    assert read(f'<div class="rail-wrapper">{TEXT * 3}</div><p>扫一扫，手机继续看</p>').text.startswith(FIRST)


def test_plugs_and_captions_inside_the_body_are_dropped_and_quoted_posts_kept():
    more = (
        '<p><a href="/other">Council leader quits after a long row over parking</a></p>'
        "<figure><img src=/a.jpg><figcaption>The park at dusk, last spring.</figcaption></figure>"
        '<div class="wp-caption"><a href="/b"><img src=/b.jpg></a><p>The path, seen from the bridge.</p></div>'
        '<div class="social-embed"><blockquote><p>About time, too.</p>'
        '<a href="//x.example/1">@ann</a></blockquote></div>'
        "<div><p>Never miss a story, day or night.</p><input><button>Join</button></div>"
    )
    post = read_english(more=more)
    assert post.text.split("\n") == [*ENGLISH, "About time, too.", "@ann"]
    assert post.images == ["http://news.example.com/a.jpg", "http://news.example.com/b.jpg"]


@pytest.mark.parametrize(
    "parts",
    [
        {"above": '<h1><a href="/">江城网</a></h1>', "headline": f"<div>{TITLE}</div>"},
        {"above": "<h1>本地</h1>", "headline": f"<h2>{TITLE}</h2>"},
        {"tab": "江城网", "headline": f'<div class="tit">{TITLE}</div>'},
        {"tab": "", "above": "<h1>老周的博客</h1>", "headline": f"<p><b>{TITLE}</b></p>"},
        {"headline": f"<h1><span>独家</span><span>{TITLE}</span></h1>"},
        {"head": '<meta property="og:title" content="重磅！这个公园不要钱了">', "tab": "重磅！这个公园不要钱了"},
        {"headline": ""},
        {
            "above": '<h1><a href="/">江边老周的自留地和后花园</a></h1>',
            "headline": f"<h2>{TITLE}</h2>",
            "tab": f"江边老周的自留地和后花园-{TITLE}",
        },
    ],
)
def test_headline(parts):
    assert read(**parts).title == TITLE


@pytest.mark.parametrize(
    "parts",
    [
        {},
        {"head": '<script>var expires = "2024-05-20 10:00:00";</script>'},
        {"above": "<div>今天是2024年6月1日 星期六</div>"},
        {"above": "<div>2024年6月1日 星期六 12:00</div>"},
        {"info": "2024-06-09 10:00"},
        {"head": '<meta property="article:published_time" content="2031-01-01T00:00:00+08:00">'},
        {"body": f"<p>2024年5月9日，{FIRST}</p><p>{SECOND}</p>"},
        {"below": '<ul><li><a href="/2">另一条完全无关的本地新闻的标题</a> 2024-05-08</li></ul>'},
        {"below": '<aside><h3>Related</h3><a href="/x">Another story</a> By Jane Roe, March 3, 2024</aside>'},
        {"below": "<p>Copyright © 2003-2024 江城网</p>"},
    ],
)
def test_no_time_is_invented(parts):
    post = read(**parts)
    assert (post.published, post.precision) == (None, None)


META = '<meta property="article:published_time" content="{}">'


@pytest.mark.parametrize(
    ("parts", "expected"),
    [
        ({"info": "2024-05-09 14:45", "head": META.format("2024-05-11T08:00:00+08:00")}, "2024-05-09T14:45:00+08:00"),
        ({"info": "2024-05-09", "above": "<div>2024年6月1日 星期六 12:00</div>"}, "2024-05-09T00:00:00+08:00"),
        ({"info": "更新时间：2024-05-12 10:00 发布时间：2024-05-09 14:45"}, "2024-05-09T14:45:00+08:00"),
        ({"info": "3小时前", "head": META.format("2024-05-09T06:45:00Z")}, "2024-05-09T14:45:00+08:00"),
        ({"info": "<div>2024</div><div>05/09</div><div>14:45</div>"}, "2024-05-09T14:45:00+08:00"),
        ({"info": "04/05/2024 14:45", "head": META.format("2024-05-04T06:45:00Z")}, "2024-05-04T14:45:00+08:00"),
        ({"info": '<span class="date">3周前 (05-09)</span>'}, "2024-05-09T00:00:00+08:00"),
        ({"below": "<div>posted @ 2024-05-09 14:45 老周 阅读(3)</div>"}, "2024-05-09T14:45:00+08:00"),
    ],
)
def test_time(parts, expected):
    assert read(**parts).published.isoformat() == expected


def test_a_relative_time_says_so():
    post = read(info='<span class="time">3小时前</span>')
    assert (post.published, post.relative) == (NOW - timedelta(hours=3), True)


def test_a_shown_zone_keeps_the_shown_wall_time():
    assert read_english("May 9, 2024, 6:56 PM EDT").published.isoformat() == "2024-05-09T18:56:00-04:00"


@pytest.mark.parametrize(
    "parts",
    [
        {},
        {"info": "2024-05-09 14:45 来源：江城日报 责任编辑：李四"},
        {"info": "2024-05-09 14:45 作者： 来源：江城日报"},
        {"info": "NEWS.EXAMPLE.COM 2024-05-09 14:45 江城日报"},
        {"info": "作者：未知"},
        {"info": "查看原图 2024-05-09 14:45"},
        {"info": "刊登于2024-05-09"},
        {
            "above": "<div>"
            + " ".join(f'<a href="/{n}">{n}</a>' for n in "时政 县区 小记者 教育 美食 金融".split())
            + "</div>"
        },
        {"body": f"<p>李娜</p>{TEXT}<p>李娜说，她每天都来跑步。</p>"},
        {"body": f"{TEXT}<p>{THIRD}新华社记者 江文耀 摄</p>"},
        {"head": '<meta name="author" content="李四">', "below": "<div>责任编辑：李四</div>"},
        {"head": '<meta name="author" content="某某建站">'},
        {"body": f"<p>记者昨天获悉，{FIRST}</p><p>游人在江边散步。本报记者 王五 摄</p><p>{SECOND}（完）</p>"},
        {"above": '<div class="login"><span class="nickname">访客甲</span></div><p>一</p><p>二</p><p>三</p>'},
    ],
)
def test_no_author_is_invented(parts):
    assert read(**parts).author is None


@pytest.mark.parametrize(
    ("parts", "expected"),
    [
        ({"body": f"<p>本报讯（记者 张三 李四）{FIRST}</p><p>{SECOND}</p>"}, "张三 李四"),
        ({"body": f"{TEXT}<p>江城日报记者 张三</p><p>责任编辑：李四</p>"}, "张三"),
        ({"info": "原创 江边老周 2024-05-09 14:45"}, "江边老周"),
        ({"info": "作者：Kevin 王"}, "Kevin 王"),
        ({"above": "<h1>老周的博客</h1>"}, "老周"),
        ({"above": "<h1>老周的博客</h1>", "below": "<p>作者:小满 | 分类:民生 | 浏览:30</p>"}, "小满"),
        ({"info": '<span><a href="/?author=2">小满</a></span> 阅读：30'}, "小满"),
        ({"above": '<h1><a href="/~zhang">张三</a></h1>'}, "张三"),
        ({"tab": f"{TITLE} - 老周的日志 - 江城博客"}, "老周"),
        ({"head": '<meta name="generator" content="Hexo 5"><meta name="author" content="老周">'}, "老周"),
        ({"info": "江边老周 发表于 2024-05-09 14:45"}, "江边老周"),
        ({"info": "原创 江边老周 江城观察 2024-05-09"}, "江边老周"),
        ({"info": "<p>江边茶馆</p><p>2024-05-09 14:45</p><p>+关注</p>"}, "江边茶馆"),
        ({"info": "<span>作者</span><span>江边老周</span><span>来源</span><span>江城网</span>"}, "江边老周"),
        ({"info": "2024-05-09 来源：江城网 张三"}, "张三"),
        ({"body": f"{TEXT}<p>{THIRD}张三</p>"}, "张三"),
        ({"body": f"<p>张三（江城大学教授）</p>{TEXT}"}, "张三"),
        ({"info": "2024-05-09 来源：江边茶馆", "below": '<div class="user-card"><h4>江边茶馆</h4></div>'}, "江边茶馆"),
    ],
)
def test_chinese_author(parts, expected):
    assert read(**parts).author == expected


def test_metadata_trims_a_byline_and_stands_in_for_a_missing_one():
    head = '<script type="application/ld+json">{"headline": "x", "author": [{"name": "Ann Lee"}]}</script>'
    assert read_english('<p class="byline">Ann Lee The Daily</p>', head=head).author == "Ann Lee"
    assert read_english(head=head).author == "Ann Lee"
    assert read_english(head='<meta name="author" content="daily.com">').author is None


@pytest.mark.parametrize("data", ["{", "[[1]]", "null", '{"headline": {}, "author": [[], 3], "@graph": 1}', "[" * 5000])
def test_broken_linked_data_is_ignored(data):
    assert read(head=f'<script type="application/ld+json">{data}</script>').title == TITLE


def test_a_blog_entry_gives_its_id_and_the_exact_time_behind_its_date():
    html = parse_html(
        f'<article id="post-42"><h1>{TITLE}</h1><time datetime="2024-05-09T14:45:10+08:00">2024年5月9日</time> '
        f'<a rel="author" href="/u">2008</a><div>{TEXT}</div></article>'
    )
    post = read_article(html, now=NOW, zone=ZONE)
    assert (post.post_id, post.author, post.published.isoformat()) == ("42", "2008", "2024-05-09T14:45:10+08:00")


def test_a_time_shown_with_no_zone_takes_that_of_metadata_with_the_same_clock():
    head = '<meta property="article:published_time" content="2024-05-09T18:56:12-04:00">'
    assert read_english("May 9, 2024, 6:56 PM", head=head).published.isoformat() == "2024-05-09T18:56:00-04:00"
    assert read_english("May 9, 2024, 3:56 PM", head=head).published.isoformat() == "2024-05-09T15:56:00+08:00"


def test_a_date_inside_the_heading_is_no_part_of_the_title():
    post = read(headline=f'<h2>{TITLE}<span class="post-date">2024-05-09 08:00</span></h2>', tab=f"江城博客-{TITLE}")
    assert (post.title, post.published) == (TITLE, datetime(2024, 5, 9, 8, tzinfo=ZONE))


def test_a_calendar_leaf_with_the_day_on_top():
    assert read(above="<div><h5>09</h5><h6>2024<br>05</h6></div>").published == datetime(2024, 5, 9, tzinfo=ZONE)


def test_an_age_in_months_is_a_time_where_the_markup_says_so():
    assert read(info='<span class="date">3个月前</span>').precision == "month"


def test_the_byline_of_a_one_line_entry_is_no_part_of_it():
    info = '<div class="info"><span>小满</span><span class="date">2023-05-09</span><span>民生杂谈</span></div>'
    html = parse_html(f"<title>{TITLE}</title><div><h1>{TITLE}</h1>{info}<div><p>{FIRST}</p></div></div>")
    assert read_article(html, now=NOW, zone=ZONE).text == FIRST


@pytest.mark.parametrize(
    "info",
    [
        "作者:老周 | 分类:民生 | 浏览:31",
        '<a href="/category/life/">民生</a>',
        '<a href="/?author=2">老周</a> 发布于 2024-05-09 <a href="/?sort=1">民生</a>',
    ],
)
def test_a_category_in_the_byline_is_the_board(info):
    assert read(info=info).board == "民生"


def english_page(body):
    html = parse_html(f"<title>Parks of the city | The Daily</title>{body}", "http://news.example.com/a/1.html")
    return read_article(html, now=NOW, zone=ZONE)


def paragraphs(name, count=3):
    return "".join(f"<p>{name} {n}. {' '.join(ENGLISH)}</p>" for n in range(count))


def test_a_subhead_that_repeats_the_title_does_not_cut_off_the_text_above_it():
    text = f"{paragraphs('Opening', 4)}<h2 class=title>Parks of the city</h2>{paragraphs('Closing')}"
    post = english_page(f"<h1>Where to walk</h1><div>{text}</div>")
    assert post.text.startswith("Opening 0.") and "Closing 2." in post.text


def test_a_long_piece_in_unlike_sections_comes_out_whole():
    parts = "".join(f"<div class=s{'x' * n}><h2>Part {n}</h2>{paragraphs(f'Part {n}')}</div>" for n in range(6))
    post = english_page(
        f"<main><div><h1>Parks of the city</h1><div>{paragraphs('Opening', 4)}</div></div>{parts}</main>"
    )
    assert "Opening 0." in post.text and "Part 5 2." in post.text


def test_cards_with_linked_headings_stay_where_they_are_most_of_the_article():
    cards = "".join(f"<div><h3><a href=/p/{n}>Park {n}</a></h3>{paragraphs(f'Park {n}', 2)}</div>" for n in range(8))
    post = english_page(f"<h1>Parks of the city</h1><div class=entry-content>{paragraphs('Opening')}{cards}</div>")
    assert "Park 7 1." in post.text


def test_a_blog_category_is_the_board():
    assert read(info='<a rel="category tag" href="/c/life">生活</a>').board == "生活"


def test_thousands_of_unclosed_tags_lose_no_text():
    assert read(f"<div><font>{FIRST}" * 3000).text.count(FIRST) == 3000


PIECES = [
    *(
        "<div>",
        "</div>",
        "<p>",
        "<h1>",
        "</h1>",
        "<br>",
        "<a href=/>",
        "</a>",
        "<ul><li>",
        "<table><td>",
        "<img src=a>",
    ),
    *("<span class=author>", "<time datetime=2024-05-09>", "</time>", "<div class=content>", "<b class=title>", "</b>"),
    *("<div hidden>", "<div class=comment>", "<span class=source>", "\u200b", " ", "作者：", "By", "2024-05-09 14:45"),
    *(MENU, TITLE, FIRST, ENGLISH[0], DISCLAIMER),
]


@given(st.lists(st.sampled_from(PIECES), max_size=40))
def test_any_markup_gives_only_what_the_page_holds(pieces):
    html = parse_html("".join(pieces))
    if post := read_article(html, now=NOW, zone=ZONE):
        shown = "".join(html.root.text.replace("\u200b", "").split())
        assert all(word in shown for word in post.text.split())
        assert post.published is None or post.published <= NOW
