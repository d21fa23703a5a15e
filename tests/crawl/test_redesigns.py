"""Sites that are learned under a limit, and redesigns that leave most of a template working."""

import re

import pytest

from tests.support.site import PARSE_TEMPLATE, Forum, stored
from webie.crawl.repair import repair_diffs

BLOG_TEMPLATE = """<templates><template module="town_topic">
  <title>//h1</title>
  <posts kind="article">
    <author>//b</author><published>//p[@class='dateline']</published><text>//div[@class='entry']</text>
  </posts>
  <posts kind="reply" select="//div[@class='post']">
    <post_id regex="(\\d+)">@id</post_id>
    <author>.//a[@class='name']</author>
    <published>.//span[@class='time']</published>
    <text>.//div[@class='content']</text>
  </posts>
</template><template module="town_list"/></templates>"""
ENTRY = "<p>街道办今天公布了新的方案，涉及三个小区的两千多户居民，公示期为七天，欢迎大家提出意见。</p>" * 4


def as_blog(page):
    entry = (
        f"</h1><p class=dateline>作者：<b>王敏</b> 2026-03-01 07:00</p><div class=entry>{ENTRY}</div><div id=comments>"
    )
    return page.replace("</h1><div", f"{entry}<div").replace("</body>", "</div></body>")


@pytest.mark.parametrize("renamed", ['class="post"', 'class="content"'])
def test_comments_that_alone_are_redesigned_are_not_lost(forum, home, crawl, renamed):
    (home / "parse_templates/town.xml").write_text(BLOG_TEMPLATE, encoding="utf-8")
    rules = home / "url_templates/town.xml"
    rules.write_text(rules.read_text().replace('"forum"', '"blog"'))
    forum.rewrite = as_blog
    assert "redesign" not in crawl(forum.url)
    before = len(stored())
    forum.rewrite = lambda page: as_blog(page).replace(renamed, 'class="v2"')
    forum.reply(forum.threads[2])
    said = crawl(forum.url, "--full")
    assert "redesign" in said
    assert "gone" not in said
    assert set(forum.truth) < set(stored())
    assert len(stored()) == before + 1
    assert "0 new posts, 0 updated" in crawl(forum.url, "--full")


def test_a_label_in_the_authors_place_overwrites_no_author(forum, crawl):
    forum.add_thread("chat")
    crawl(forum.url)
    label = r'<a class="author"\1 <a class="name" href="#">只看该作者</a>'
    forum.rewrite = lambda page: re.sub(r'<a class="name"(.*?</a>)', label, page)
    forum.reply(forum.threads[2])
    assert "redesign" in crawl(forum.url, "--full")
    assert stored() == forum.truth


def test_replies_that_alone_are_redesigned_are_not_lost(forum, crawl):
    crawl(forum.url)
    forum.rewrite = lambda page: page.replace('class="post"', 'class="v2"').replace('class="v2"', 'class="post"', 1)
    forum.reply(forum.threads[2])
    said = crawl(forum.url, "--full")
    assert "redesign" in said
    assert "gone" not in said
    assert stored() == forum.truth


@pytest.mark.parametrize(
    "select",
    ["//div[@class='post'][not(a='推广')]", "//div[@class='post'][a!='推广']", "css:.post:not(.post + .post)"],
)
def test_replies_that_a_template_leaves_out_stay_out(home, crawl, select):
    with Forum(replies=0).write_templates(home) as forum:
        wanted = forum.truth
        template = PARSE_TEMPLATE.replace("//div[@class='post']", select)
        (home / "parse_templates/town.xml").write_text(template, encoding="utf-8")
        for thread in forum.threads.values():
            forum.reply(thread)["author"] = "推广"
        assert "did not fit" not in crawl(forum.url)
        assert stored() == wanted


def test_a_thread_by_one_author_is_no_redesign(forum, crawl):
    for thread in forum.threads.values():
        for post in thread.posts:
            post["author"] = "连载君"
    assert "did not fit" not in crawl(forum.url)
    assert stored() == forum.truth


def test_rules_from_a_cut_sample_are_learned_again(crawl):
    with Forum(threads=24, replies=7) as forum:
        assert "too small a sample" in crawl(forum.url, "--max-pages", "4")
        assert "Learned" not in crawl(forum.url, "--max-pages", "4")
        assert "Learned" in crawl(forum.url)
        assert stored() == forum.truth
        assert "Learned" not in crawl(forum.url)


def test_learning_again_keeps_an_edited_parse_template(home, crawl):
    with Forum(threads=24, replies=7) as forum:
        forum.rewrite = lambda page: page.replace("提起了。", "提起了。 每日一句")
        crawl(forum.url, "--max-pages", "8")
        (path,) = home.glob("parse_templates/learned/*.xml")
        path.write_text(path.read_text("utf-8").replace("<text", '<text regex="(.*?) 每日"'), "utf-8")
        crawl(forum.url)
        assert stored() == forum.truth


def test_a_site_with_closed_threads_is_learned_once(crawl):
    with Forum(threads=24) as forum:
        forum.routes |= {f"/thread/{number}": (403, {}, "members only") for number in range(1, 24, 2)}
        assert "Learned" in crawl(forum.url)
        assert "sampling" not in crawl(forum.url)


@pytest.mark.parametrize("boards", [("1", "2", "3"), ("news", "chat")])
def test_an_unknown_site_entered_at_a_board_keeps_to_it(crawl, boards):
    with Forum(threads=24, replies=7, boards=boards) as forum:
        crawl(f"{forum.url}board/{boards[0]}")
        assert {row[2] for row in stored()} == {t.title for t in forum.threads.values() if t.board == boards[0]}
        crawl(forum.url)
        assert stored() == forum.truth


def test_the_repair_is_withdrawn_when_the_markup_is_restored(forum, home, crawl):
    crawl(forum.url)
    forum.rewrite = lambda page: page.replace('class="post"', 'class="v2"')
    assert "no longer fits" in crawl(forum.url, "--full")
    assert repair_diffs(["town"])["town"]
    forum.rewrite = str
    assert "redesign" not in crawl(forum.url, "--full")
    assert not repair_diffs(["town"])["town"]
    assert stored() == forum.truth
