"""A site with no template is crawled whole from its address, and stays so as it changes."""

import json
import re
from collections import Counter
from contextlib import closing
from datetime import datetime
from functools import partial
from urllib.parse import quote

import pytest

import webie
from tests.support.news_site import NewsSite, at, next_link, stories
from tests.support.site import Forum
from webie.learn.audit import Audit
from webie.learn.urls.shown_pagers import may_go_on, next_page_of_post
from webie.page import parse_html
from webie.templates import Template

NEWS = "/news/{id}.html"
QUICK = {"DOWNLOAD_DELAY": 0}


def visit(site, path="", **options):
    """The report of one crawl, whose requests are then the only ones in the site's log."""
    site.log.clear()
    outcome = webie.crawl_sites(site.url + path, webie.Options(**options), settings=QUICK)
    assert outcome.error is None
    return outcome.reports[0]


def stored():
    with closing(webie.open_store()) as store:
        return list(webie.read_posts(store))


def check_stored(some):
    assert sorted(post.title for post in stored()) == sorted(story.title for story in some)


def codes(report):
    return {warning.code: warning.count for warning in report.warnings}


def test_new_addresses_and_a_new_section_cost_no_post(home):
    with NewsSite({"/about/history.html": "发展历程"}) as site:
        site.pages["/about/history.html"] = "发展历程", f"<h1>发展历程</h1>{stories(0, 1)[0].text()}"
        site.add_list("/", at(NEWS, stories(0, 10)))
        assert codes(visit(site)) == {}
        site.menu["/notices/"] = "通知"
        site.add_list("/", at("/article/{id}", stories(10, 13)) | at(NEWS, stories(0, 10)))
        site.add_list("/notices/", at("/n?id={id}", stories(20, 24)), next_link("/notices/?after=20"))
        site.add_list("/notices/?after=20", at("/n?id={id}", stories(16, 20)))
        assert codes(visit(site)) == {}
        check_stored(stories(0, 13) + stories(16, 24))
        assert len(site.paths) == len(set(site.paths))
        rules = next(home.glob("url_templates/learned/*.xml")).read_text()
        assert all(grown in rules for grown in (r"article/\d+", r"/n\?id=\d+", "/notices"))
        visit(site)
        assert site.paths == ["/robots.txt", "/", "/notices/"]


def test_lists_and_static_pages_among_the_articles_are_no_posts(home):
    with NewsSite({"/12.html": "本地", "/13.html": "教育", "/14.html": "领导班子"}) as site:
        site.pages["/14.html"] = "领导班子", f"<h1>领导班子</h1><p>2020-01-01</p>{stories(0, 1)[0].text()}"
        site.add_list("/", at("/{id}.html", stories(0, 8)))
        site.add_list("/12.html", at("/{id}.html", stories(8, 14)))
        site.add_list("/13.html", at("/{id}.html", stories(14, 16)))
        visit(site)
        check_stored(stories(0, 16))
        site.add_list("/13.html", at("/{id}.html", stories(14, 17)))
        visit(site)
        check_stored(stories(0, 17))


def test_a_tag_page_that_only_a_post_links_to_is_no_post(home):
    with NewsSite() as site:
        site.add_list("/", at("/{id}/", stories(0, 10)))
        visit(site)
        site.add_list("/", at("/{id}/", stories(0, 14)))
        for story in stories(10, 14):
            path, tag = f"/{story.id}/", f"/{story.id + 900}/"
            site.add_article(path, story, after=f'<p><a href="{tag}">标签{story.number}</a></p>')
            teaser = f'<h1><a href="{path}">{story.title}</a></h1><div class="info">发布时间：{story.day}</div>'
            summary = f'<div class="text"><p>摘要：第{story.number}号公告已经发布，请居民留意有关的安排。</p></div>'
            site.pages[tag] = "标签", f'{teaser}{summary}<a href="{path}">阅读全文</a>'
        visit(site)
        assert "/5910/" in site.paths
        assert sorted(post.url for post in stored()) == sorted(f"{site.url}{story.id}/" for story in stories(0, 14))


def add_board(site, threads):
    rows = ""
    for t in range(1, threads + 1):
        path, title, day = f"/bbs/thread-{t}.html", f"小区第{t}栋的电梯又坏了，有人管吗", f"2025-03-0{t}"
        rows += f'<tr><td><a href="{path}">{title}</a><td><a href="/u/{t}">居民{t}</a><td>2<td>{day} 10:00'
        posts = (
            f'<div class="post" id="p{t}0{n}"><a class="user" href="/u/{t + n}">居民{t + n}</a> <i>{day} 1{n}:00</i>'
            f'<div class="msg">第{t}栋的情况是这样的，我第{n}次去问了物业，还是没有答复。</div></div>'
            for n in range(3)
        )
        site.pages[path] = title, f"<h1>{title}</h1>{''.join(posts)}"
    site.pages["/bbs/"] = "论坛", f"<table><tr><th>主题<th>作者<th>回复<th>时间{rows}</table>"


def test_a_portals_forum_is_read_as_a_forum(home):
    with NewsSite({"/bbs/": "论坛"}) as site:
        site.add_list("/", at(NEWS, stories(0, 10)))
        add_board(site, 6)
        assert codes(visit(site)) == {}
        assert Counter(post.kind for post in stored() if post.text) == {"article": 10, "topic": 6, "reply": 12}
        site.add_list("/", at(NEWS, stories(0, 14)))
        for story in stories(10, 14):
            redesigned = f"<article><h2>{story.title}</h2><time>{story.day} 09:30</time><section>{story.text()}"
            site.pages[NEWS.format(id=story.id)] = story.title, redesigned
        visit(site)
    saved = next(home.glob("parse_templates/learned/*.xml")).read_text()
    assert (saved.count("<template "), saved.count("-forum_topic")) == (3, 1)


def test_a_section_whose_rows_only_a_script_can_open_is_told_of(home, monkeypatch):
    monkeypatch.setenv("WEBIE_BROWSER", "none")
    with NewsSite({"/notices.html": "通知"}) as site:
        site.add_list("/", at(NEWS, stories(0, 10)))
        rows = "".join(f'<li><a href="#/detail/{x.id}">{x.title}</a> {x.day}</li>' for x in stories(10, 18))
        site.pages["/notices.html"] = "通知", f"<ul>{rows}</ul><script>router.start()</script>"
        assert codes(visit(site)) == {"script-list": 1}


def test_sections_behind_a_hub_a_redirect_and_backward_files(home):
    with NewsSite({"/open/": "信息公开", "/local": "本地", "/top/": "要闻"}) as site:
        site.add_list("/index.htm", at("/top/{day:%Y-%B}/{id}.htm", stories(0, 6)))
        site.pages["/"] = site.pages["/index.htm"]
        # Most of this section is printed again on the front page, under other addresses.
        site.add_list("/top/", at("/again/{id}/", stories(0, 7)))
        site.routes["/local"] = 301, {"Location": "/local/"}, ""
        site.add_list("/local/", at(NEWS, stories(18, 22)), next_link("/local/2.htm"))
        site.add_list("/local/2.htm", at(NEWS, stories(14, 18)), next_link("/local/1.htm"))
        site.add_list("/local/1.htm", at(NEWS, stories(10, 14)))
        site.pages["/open/"] = "信息公开", '<div><a href="/open/budget/list.htm">预算</a></div>'
        site.add_list("/open/budget/list.htm", at(NEWS, stories(30, 33)))
        visit(site, "index.htm")
        check_stored(stories(0, 7) + stories(10, 22) + stories(30, 33))
        site.add_list("/open/budget/list.htm", at(NEWS, stories(30, 34)))
        assert visit(site, "index.htm").new == 1


def test_an_article_is_read_on_through_a_pager_that_no_rule_foresaw(home):
    with NewsSite() as site:
        site.add_list("/", at(NEWS, stories(0, 6)))
        visit(site)
        (story,) = stories(6, 7)
        site.add_article(f"/news/{story.id}.html", story, after=next_link(f"{story.id}-part2.html"))
        site.add_article(f"/news/{story.id}-part2.html", story, part=2)
        site.add_list("/", at(NEWS, stories(0, 7)))
        visit(site)
        check_stored(stories(0, 7))
        assert "第1步" in stored()[-1].text
        assert "第2步" in stored()[-1].text


def test_a_link_to_the_next_article_is_no_pager(home):
    with NewsSite() as site:
        for story in stories(0, 6):
            site.add_article(
                f"/a/{story.id}/index.html", story, after=f'<a href="/a/{min(story.id + 1, 5005)}/index.html">Next</a>'
            )
        site.add_list("/", at("/a/{id}/index.html", stories(0, 6)))
        visit(site)
        check_stored(stories(0, 6))
        assert len(site.paths) == len(set(site.paths))


def test_a_chinese_query_is_sent_in_the_encoding_of_its_page(home):
    with NewsSite({"/list.asp?name=本地": "本地"}, encoding="gbk") as site:
        site.add_list("/", {})
        site.add_list(f"/list.asp?name={quote('本地', encoding='gbk')}", at(NEWS, stories(0, 6)))
        visit(site)
        check_stored(stories(0, 6))


def test_two_sites_on_one_host_get_a_template_each(home):
    with NewsSite() as one, NewsSite() as other:
        one.add_list("/", at(NEWS, stories(0, 5)))
        other.add_list("/", at("/a/{id}/", stories(5, 10)))
        visit(one), visit(other)
        check_stored(stories(0, 10))
        assert len(list(home.glob("url_templates/learned/*.xml"))) == 2


@pytest.mark.parametrize("apart", ["folder", "port"])
def test_two_sites_on_one_host_are_counted_apart(home, apart):
    with NewsSite() as one, NewsSite() as other:
        second, folder = (one, "b/") if apart == "folder" else (other, "")
        one.add_list("/a/", at("/a/{id}.html", stories(0, 8)))
        second.add_list(f"/{folder}", at(f"/{folder}{{id}}.html", stories(8, 14)))
        labels = ["127.0.0.1", f"{second.url}{folder}".removeprefix("http://").rstrip("/")]
        assert [visit(one, "a/").site, visit(second, folder).site] == labels
        second.add_list(f"/{folder}", at(f"/{folder}{{id}}.html", stories(8, 15)))
        assert (visit(second, folder).site, visit(one, "a/").site) == (labels[1], labels[0])
    assert Counter(post.site for post in stored()) == {labels[0]: 8, labels[1]: 7}


def test_sampling_goes_on_across_visits_and_stores_what_it_reads(home):
    with NewsSite() as site:
        site.add_list("/", at(NEWS, stories(0, 10)))
        counts, asked = [], []
        for _ in range(3):
            visit(site, max_seconds=-1)  # always late
            counts.append(len(stored()))
            asked += [path for path in site.paths if path.startswith("/news")]
        assert 0 < counts[0] < counts[1] < counts[2]
        assert len(asked) == len(set(asked))
        visit(site)
        check_stored(stories(0, 10))
        assert not list(home.glob("url_templates/learned/.sample*"))


def test_a_persons_rules_stay_strict_and_what_they_miss_is_reported(home):
    with NewsSite() as site:
        (home / "url_templates").mkdir(exist_ok=True)
        (home / "url_templates/town.xml").write_text(
            f'<site name="town" kind="news"><host>{site.host}</host><skip>/video/</skip>'
            r'<url role="list">/</url><url>/news/{thread}\.html</url></site>'
        )
        listed = at(NEWS, stories(0, 4)) | at("/article/{id}", stories(4, 7)) | at("/video/{id}", stories(7, 9))
        site.add_list("/", listed)
        report = visit(site)
        check_stored(stories(0, 4))
        assert codes(report) == {"unmatched-headlines": 3}
        assert report.warnings[0].example_url == f"{site.url}article/5004"


def test_the_audit_tells_of_a_pager_that_only_a_script_turns():
    rows = "".join(f'<li><a href="/{story.id}">{story.title}</a></li>' for story in stories(0, 5))
    pager = """<script></script><a href="javascript:__doPostBack('pager','')">下一页</a>"""
    audit = Audit(is_strict=False)
    audit.note_last_page(parse_html(rows + pager, "http://a.test/news/"))
    audit.note_last_page(parse_html(rows, "http://a.test/short/"))
    assert [(x.code, x.count, x.example_url) for x in audit.warnings()] == [("script-pager", 1, "http://a.test/news/")]


@pytest.mark.parametrize("is_closed", [False, True])
def test_the_audit_compares_replies_with_what_the_list_counts(home, is_closed):
    with Forum(threads=6).write_templates(home) as forum:
        for thread in forum.threads.values():
            for _ in range(12):
                forum.reply(thread)
        if is_closed:
            rules = next(home.glob("url_templates/*.xml"))
            rules.write_text(rules.read_text().replace("{thread}(/{page})?", "{thread}"))
        assert codes(visit(forum)) == ({"missing-replies": 6} if is_closed else {})


@pytest.mark.parametrize("scripted", [r'<div class="pager">.*?</div>', r'<div class="post" id="p[1-3]".*</div>'])
def test_a_forums_scripts_are_run_wherever_they_are_needed(home, scripted):
    """They write every pager, or only the oldest thread, which is read when the others have needed none."""
    with Forum(threads=50) as forum:
        for thread in list(forum.threads.values())[10:]:
            for _ in range(4):
                forum.reply(thread)
        forum.rewrite = partial(re.sub, scripted, r"<script>document.write('\g<0>')</script>")
        visit(forum)
        assert sorted(post.text for post in stored()) == sorted(post[3] for post in forum.truth)


@pytest.mark.parametrize("change", [None, ('class="content"', 'class="words"'), ("/thread/", "/topic/")])
def test_a_forum_borrows_the_templates_of_a_lookalike_only_if_they_fit(home, change):
    def themed(page):
        page = page.replace("<head>", '<head><link rel="stylesheet" href="/town.css">')
        return page.replace("<table>", "<table><tr><th>最后回复</th></tr>")

    with Forum(threads=14, replies=6) as first, Forum(threads=12, replies=7, start=datetime(2026, 5, 1)) as second:
        first.rewrite, usual = themed, second.answer
        second.rewrite = lambda page: themed(page).replace(*change or ("", ""))
        second.answer = lambda path: usual(path.replace("/topic/", "/thread/"))
        visit(first)
        (original,) = home.glob("parse_templates/learned/*.xml")
        marked = Template.load(original).parse_xml.replace("<title>", "<!-- the first forum's --><title>")
        Template(original.stem, marked).save(home, learned=True)
        assert codes(visit(second)) == {}
        assert sorted(post.text for post in stored()) == sorted(post[3] for post in first.truth + second.truth)
        assert len(second.paths) == len(set(second.paths))
    (learned,) = set(home.glob("parse_templates/learned/*.xml")) - {original}
    assert ("the first forum's" in learned.read_text()) == (change is None)
    assert first.host not in (home / "url_templates/learned" / learned.name).read_text()


def test_threads_at_older_addresses_far_down_a_forums_list_are_found(home):
    with Forum(threads=220, replies=1, boards=["news"]) as forum:
        usual = forum.answer
        forum.rewrite = partial(re.sub, r'"/thread/(1[3-7])"', r'"/old/t\1.html"')
        forum.answer = lambda path: usual(re.sub(r"/old/t(\d+).html", r"/thread/\1", path))
        visit(forum)
        assert sorted(post.text for post in stored()) == sorted(post[3] for post in forum.truth)


def test_an_engine_whose_threads_move_to_new_addresses_loses_none(home):
    def answer(path):
        head = '<meta name="generator" content="Discuz! X3.5"><title>论坛</title>'
        if path == "/forum-2-1.html":
            row = '<tbody id="normalthread_{0}"><tr><th><a class="xst" href="/topic/{0}.html">问题{0}</a></tbody>'
            pinned = row.format(9).replace("/topic/9", "/thread-9-1-1")
            return 200, {}, f'{head}<div id="threadlist"><table>{pinned}{row.format(1)}{row.format(2)}</table></div>'
        number = next(filter(str.isdigit, path), "")
        post = f'<div class="authi"><a class="xw1">用户{number}</a></div>'
        post += f'<div id="postmessage_{number}">第{number}栋停水了。</div>'
        post += f'<em id="authorposton{number}">发表于 2025-01-0{number} 10:00</em>'
        subject = f'<h1><span id="thread_subject">第{number}个问题</span></h1>'
        return 200, {}, f'{head}{subject}<div id="postlist"><div id="post_{number}">{post}</div></div>'

    with NewsSite() as site:
        site.answer = answer
        visit(site, "forum-2-1.html")
        assert sorted(post.author for post in stored()) == ["用户1", "用户2", "用户9"]


def test_a_trial_gives_a_verdict_for_each_site_and_keeps_nothing(home, cli):
    with NewsSite() as good, NewsSite() as doubtful, NewsSite() as empty:
        good.add_list("/", at(NEWS, stories(0, 50)))
        doubtful.add_list("/", at(NEWS, stories(50, 55)) | at("http://elsewhere.invalid/{id}", stories(60, 72)))
        (home / "sites.txt").write_text(f"{good.url}\n{doubtful.url}\n{empty.url}\n")
        before = set(home.rglob("*"))
        done = cli("try", home / "sites.txt", "--delay", 0, "--json", code=1)
        trials = [json.loads(line) for line in done.stdout.splitlines()]
        assert [(trial["address"], trial["verdict"]) for trial in trials] == [
            (good.url, "good"),
            (doubtful.url, "doubtful"),
            (empty.url, "failed"),
        ]
        assert [len(trial["posts"]) for trial in trials] == [5, 5, 0]
        assert all(post["title"] and post["published"] for post in trials[0]["posts"])
        assert [(x["code"], x["count"]) for x in trials[1]["warnings"]] == [("offsite-headlines", 12)]
        assert "404" in trials[2]["warnings"][0]["message"]
        assert len(good.paths) <= 31
        assert set(home.rglob("*")) == before


def test_a_section_of_dead_links_is_told_of_but_one_dead_link_is_not(home):
    with NewsSite({"/town/": "城市新闻"}) as site:
        site.add_list("/", at(NEWS, stories(0, 8)))
        site.add_list("/town/", at(NEWS, stories(8, 14)))
        for path in at(NEWS, stories(7, 14)):
            del site.pages[path]
        assert codes(visit(site)) == {"dead-list": 6}


@pytest.mark.parametrize(
    ("pager", "is_followed"),
    [
        ("<b>1-10</b> <a href=/t/7/from/10>11-20</a> <a href=/t/7/from/20>21-22</a>", True),
        ("<b>1-10</b> <a href=/t/7/from/10>11-12</a>", True),
        ("<a href=/t/7/2>Page 2</a>", True),
        ("<a href=/t/7/from/10>The rest</a>", False),
    ],
)
def test_a_threads_unusual_pager_is_followed_or_at_least_noticed(pager, is_followed):
    html = parse_html(f"<div>{pager}</div>", "http://a.test/t/7")
    link = next_page_of_post(html, "7", 1)
    assert (link and link.number) == (2 if is_followed else None)
    assert may_go_on(html, "7", 1)


def test_a_section_that_answers_with_an_error_is_told_of(home):
    class Broken(NewsSite):
        def answer(self, path):
            return (501, {}, b"") if path == "/town/" else super().answer(path)

    with Broken({"/town/": "城市新闻"}) as site:
        site.add_list("/", at(NEWS, stories(0, 8)))
        assert codes(visit(site)) == {"unread-menu": 1}
