"""The shipped engine templates, on small pages in each engine's markup and on whole recorded sites."""

import pytest

import webie
from bench.templates import crawl_recording
from tests.templates.pages import NOW
from webie.page import parse_html
from webie.templates import load_library


def discuz_post(pid, floor, author, when, text):
    link = "thread-8-1-1.html" if floor == "楼主" else f"forum.php?mod=redirect&goto=findpost&ptid=8&pid={pid}"
    return f"""<div id="post_{pid}"><table><tr><td class="pls"><div class="pi">{author}</div></td><td class="plc">
    <a id="postnum{pid}" href="{link}">{floor}</a><div class="authi"><em id="authorposton{pid}">发表于 {when}</em></div>
    <table><tr><td id="postmessage_{pid}">{text}</td></tr></table>
    <div class="sign">签名</div></td></tr></table></div>"""


ZHANG = '<div class="authi"><a class="xw1" href="space-uid-1.html">张三</a></div>'
TOPIC = discuz_post(
    1,
    "楼主",
    ZHANG,
    "2025-3-5 14:02:03",
    '<i class="pstatus">本帖最后由 张三 编辑</i>开通<font class="jammer">x%1</font>了',
)
REPLIES = discuz_post(
    2,
    "沙发",
    "匿名 <em>1.2.3.x</em>",
    '<span title="2025-3-10 09:00:00">3&nbsp;小时前</span>',
    '<div class="quote"><font><a href="forum.php?goto=findpost&pid=1">张三 发表于</a></font><br>开通了</div>好',
) + discuz_post(3, "<em>12</em>#", ZHANG, "2025-3-10 10:00", '<img src="static/image/none.gif" file="data/a.jpg">')


def discuz(posts):
    return f"""<meta charset="gbk"><meta name="generator" content="Discuz! X3.2"><base href="https://x.test/bbs/">
    <div id="pt"><a href="forum.php">论坛</a><a href="forum.php?mod=forumdisplay&fid=2">民生</a>
    <a href="t">地铁</a></div>
    <div id="postlist"><h1><a>[讨论]</a><span id="thread_subject">地铁</span></h1>{posts}</div>
    <div id="ft">GMT+7, 2025-3-10 11:00</div>""".encode("gbk")


def test_discuz_in_gbk_below_a_folder():
    url = "https://x.test/bbs/forum.php?mod=viewthread&tid=8"
    topic, quoting, picture = webie.extract(discuz(TOPIC + REPLIES), url).posts
    assert (topic.kind, topic.board, topic.title, topic.text, topic.site) == (
        "topic",
        "民生",
        "地铁",
        "开通了",
        "x.test",
    )
    assert (quoting.author, quoting.text, quoting.quoted, quoting.parent_id) == ("匿名", "好", "开通了", "1")
    assert quoting.published.isoformat() == "2025-03-10T09:00:00+07:00"
    assert (picture.text, picture.images) == ("", ["https://x.test/bbs/data/a.jpg"])
    assert [post.floor for post in (topic, quoting, picture)] == [1, 2, 12]
    assert load_library().site_for_page(parse_html(discuz(""), url)).base == "https://x.test/bbs/"


@pytest.mark.parametrize("url", [None, "https://x.test/bbs/forum.php?mod=viewthread&tid=8&authorid=1"])
@pytest.mark.parametrize(("posts", "first"), [(TOPIC + REPLIES, "topic"), (REPLIES, "reply")])
def test_a_discuz_view_that_crawls_skip_is_still_read(url, posts, first):
    page = webie.extract(discuz(posts), url)
    assert (page.template, page.posts[0].kind, page.posts[0].thread) == ("discuz", first, "8")


def test_discuz_rows_and_a_restyled_pager():
    html = parse_html(
        """<meta name="generator" content="Discuz! X3.5"><table><tbody id="stickthread_8"><tr>
        <th><a class="s xst" href="thread-8-1-1.html">a</a></th><td class="num"><a>51</a></td>
        <td><em><a href="forum.php?mod=redirect&tid=8&goto=lastpost">3 小时前</a></em></td></table>
        <nav class="odd"><a href="forum-2-2.html">»</a></nav>""",
        "http://x.test/forum-2-1.html",
    )
    site = load_library().site_for_page(html)
    (row,) = site.rows(html, NOW)
    assert (row.href, row.reply_count, row.last_post.hour) == ("http://x.test/thread-8-1-1.html", 51, 9)
    assert row.pinned and row.relative
    assert [url for url, _ in site.links(html)] == [row.href, "http://x.test/forum-2-2.html"]


@pytest.mark.parametrize(("query", "kind"), [("t=5", "topic"), ("f=2&t=5&start=10", "reply"), ("p=9", "reply")])
def test_phpbb_3_0(query, kind):
    markup = """<body id="phpbb"><ul class="linklist navlinks"><li><a href="./viewforum.php?f=2">Help</a></ul>
    <h2><a href="./viewtopic.php?f=2&t=5">Printing</a></h2><div class="pagination"><a>1</a><strong>2</strong></div>
    <div id="p9" class="post"><div class="postbody">
    <p class="author">by <strong>May 2010</strong> » Sun Jul 28, 2013 1:34 pm
    </p><div class="content"><blockquote><cite>Ann wrote:</cite>Why?</blockquote>Because.</div></div></div>"""
    (post,) = webie.extract(markup, f"http://x.test/forum/viewtopic.php?{query}").posts
    assert (post.kind, post.board, post.title, post.thread, post.post_id) == (kind, "Help", "Printing", "5", "9")
    assert (post.author, f"{post.published:%Y %H:%M}", post.quoted, post.text) == (
        "May 2010",
        "2013 13:34",
        "Why?",
        "Because.",
    )


PROSE = "The northern extension opens next month, and will cut twenty minutes from the journey into town. " * 4
BLOCK_THEME = f"""<title>The new line</title><link rel="https://api.w.org/" href="http://x.test/blog/index.php?rest_route=/">
<body class="single single-post postid-12"><h1 class="wp-block-post-title">The new line</h1>
<div class="wp-block-post-date"><time datetime="2025-03-05T14:02:00-05:00">March 5, 2025</time></div>
<p class="wp-block-post-author__name">Ann</p><div class="taxonomy-category"><a rel="tag" href="?cat=1">Transit</a></div>
<div class="entry-content wp-block-post-content"><p>{PROSE}</p></div><ol><li id="comment-3" class="comment">
<div class="wp-block-comment-author-name">Bob</div><time datetime="2025-03-10T08:00:00-04:00">March 10, 2025</time>
<div class="wp-block-comment-content"><p>Good.</p></div></li></ol>"""


def test_wordpress_block_theme_with_plain_permalinks():
    article, comment = webie.extract(BLOCK_THEME, "http://x.test/blog/?p=12").posts
    assert (article.kind, article.author, article.board, article.text) == ("article", "Ann", "Transit", PROSE.strip())
    assert (comment.author, comment.title, comment.thread, comment.post_id) == ("Bob", "The new line", "12", "3")
    assert comment.published.isoformat() == "2025-03-10T08:00:00-04:00"
    assert [post.kind for post in webie.extract(BLOCK_THEME, "http://x.test/blog/?p=12&cpage=1").posts] == ["reply"]


def test_an_unknown_wordpress_theme_keeps_its_comments():
    page = webie.extract(
        BLOCK_THEME.replace("entry-content wp-block-post-content", "story"), "http://x.test/blog/?p=12"
    )
    assert [(post.kind, post.post_id) for post in page.posts] == [("article", None), ("reply", "3")]
    assert PROSE.strip() in page.posts[0].text


def test_a_static_wordpress_page_is_neither_a_post_nor_drift():
    page = webie.extract(BLOCK_THEME.replace("single single-post", "page"), "http://x.test/blog/about/")
    assert (page.kind, page.posts, page.drift) == ("other", [], None)


@pytest.mark.parametrize(("name", "allowance"), [("phpbb", 1.1), ("wordpress", 1.15)])
def test_a_recorded_site_is_read_whole_within_its_budget(shared, name, allowance):
    crawl = crawl_recording(shared / "corpus/sites" / name)
    assert len(crawl.posts) == crawl.facts["posts"]
    assert crawl.requests <= allowance * (crawl.facts["content_pages"] + crawl.facts["list_pages"])


def test_answers_in_markup_of_their_own_inside_wordpress_comments_are_read():
    def comment(n, kind, answers=""):
        head = (
            f'<cite class="fn">Reader{"ABCDEFG"[n]}</cite> <span class="comment-date">1{n} March 2025 at 10:15</span>'
        )
        text = f'<div class="comment-text"><p>This is remark number {n}, which says a little.</p></div>'
        return f'<li class="{kind}" id="comment-{n}">{head}{text}<ul class="children">{answers}</ul></li>'

    comments = "".join(comment(n, "comment", comment(n + 1, "answer")) for n in (1, 3, 5))
    source = f'{BLOCK_THEME.rpartition("<ol")[0]}<ol class="commentlist">{comments}</ol>'
    replies = webie.extract(source, "http://x.test/blog/?p=12").posts[1:]
    assert [post.text for post in replies] == [f"This is remark number {n}, which says a little." for n in range(1, 7)]
