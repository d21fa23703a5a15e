"""A second visit fetches only what changed, and a full one finds edits and deletions."""

import re

import pytest
from sqlalchemy import func, select

from tests.support.site import PARSE_TEMPLATE, Forum, Server, stored
from webie.store import open_store
from webie.store.schema import posts, revisions


def column(query):
    with open_store() as store, store.reading() as connection:
        return connection.execute(query).scalars().all()


def test_a_revisit_fetches_new_threads_and_only_the_new_pages_of_old_ones(home, crawl):
    with Forum(threads=30, replies=11).write_templates(home) as forum:
        crawl(forum.url)
        forum.log.clear()
        crawl(forum.url)
        assert sorted(forum.paths) == ["/", "/board/chat", "/board/news", "/robots.txt"]
        for _ in range(5):
            forum.reply(forum.threads[1])
        forum.add_thread("chat")
        forum.log.clear()
        assert "6 new posts" in crawl(forum.url)
        assert sorted(path for path in forum.paths if "thread" in path) == ["/thread/1/3", "/thread/1/4", "/thread/31"]
        assert stored() == forum.truth


def test_a_revisit_walks_on_while_the_lists_show_changes(home, crawl):
    with Forum(threads=30, replies=0, boards=["news"]).write_templates(home) as forum:
        crawl(forum.url)
        for number in range(1, 13):
            forum.reply(forum.threads[number])
        assert "12 new posts" in crawl(forum.url)


def test_a_new_reply_is_found_after_deletions_moved_it_to_an_earlier_page(home, crawl):
    with Forum(threads=1, replies=10).write_templates(home) as forum:
        crawl(forum.url)
        del forum.threads[1].posts[1:4]
        forum.reply(forum.threads[1])
        assert "1 new posts" in crawl(forum.url)


def test_full_updates_in_place_and_marks_what_is_gone(home, database, crawl):
    with Forum(threads=4, replies=7).write_templates(home) as forum:
        crawl(forum.url)
        edited = forum.threads[1].posts[2]
        earlier, edited["text"] = edited["text"], "改过之后的说法"
        forum.threads[2].title, forum.threads[2].board = "改过的标题", "news"
        gone = [forum.threads[3].posts.pop(1), *forum.threads.pop(4).posts]
        # The page before one that has lost a post is read again, unless both were committed together.
        assert re.search("0 new posts, 9 updated, 1[49] duplicate, 9 gone", crawl(forum.url, "--full"))
        assert len(stored()) == 32
        assert set(forum.truth) <= set(stored())
        assert sorted(column(select(posts.c.text).where(posts.c.gone_at.is_not(None)))) == sorted(
            p["text"] for p in gone
        )
        assert earlier in column(select(revisions.c.text))


def test_an_article_cut_short_is_fetched_again_and_a_real_shortening_is_accepted(forum, crawl):
    crawl(forum.url)
    last = forum.threads[1].posts[-1]
    whole = forum.answer("/thread/1")[2]
    forum.once("/thread/1", (200, {}, whole[: whole.index(last["text"]) + 8]))
    assert "0 updated" in crawl(forum.url, "--full")
    assert stored() == forum.truth
    last["text"] = last["text"][:8]
    assert "1 updated" in crawl(forum.url, "--full")
    assert stored() == forum.truth


@pytest.mark.parametrize(
    ("announced", "declared"),
    [('<link rel="alternate" type="application/rss+xml" href="/feed">', ""), ("", "<feed>feed</feed>")],
    ids=["announced", "in the template"],
)
def test_a_blogs_feed_and_conditional_requests_find_new_comments(home, crawl, announced, declared):
    (home / "url_templates").mkdir()
    (home / "parse_templates").mkdir()
    comments, feed_time = ["第一条评论"], ["Sun, 01 Mar 2026 09:00:00 +0800"]

    def entry(_):
        replies = "".join(
            f"<li><b>读者</b><i>2026-03-0{n} 09:00</i><p>{text}</p></li>" for n, text in enumerate(comments, 1)
        )
        return 200, {}, f"<h1>春天</h1><time>2026-03-01 08:00</time><main>正文</main><ul>{replies}</ul>"

    def feed(request):
        if request.headers["If-None-Match"] == f'"{len(comments)}"':
            return 304, {}, ""
        item = f"<item><link>{blog.url}entry/1#c</link><pubDate>{feed_time[0]}</pubDate></item>"
        return 200, {"ETag": f'"{len(comments)}"'}, f"<rss><channel>{item}</channel></rss>"

    with Server() as blog:
        front = f'{announced}<a href="/entry/1">春天</a>'
        blog.routes = {"/": (200, {}, front), "/entry/1": entry, "/feed": feed}
        (home / "url_templates/blog.xml").write_text(
            f'<site name="b" kind="blog"><host>{blog.host}</host>{declared}'
            '<url module="b_topic">/entry/{thread}</url></site>'
        )
        (home / "parse_templates/blog.xml").write_text(
            '<templates><template module="b_topic"><title>//h1</title><published>//time</published><text>//main</text>'
            '<posts select="//li" kind="reply"><author>b</author><published>i</published><text>p</text></posts>'
            "</template></templates>"
        )
        for _ in range(3):
            crawl(blog.url)
        assert blog.paths.count("/entry/1") == 1
        assert blog.log[-1][2]["If-None-Match"] == '"1"'
        comments.append("第二条评论")
        feed_time[0] = "Mon, 02 Mar 2026 09:00:00 +0800"
        assert "1 new posts" in crawl(blog.url)


def test_an_unknown_site_is_learned_and_then_revisited_cheaply(home, crawl):
    with Forum(threads=16, replies=7) as forum:
        assert "Learned" in crawl(forum.url)
        assert stored() == forum.truth
        assert len(list(home.glob("*_templates/learned/*.xml"))) == 2
        forum.reply(forum.threads[3])
        forum.log.clear()
        assert "Learned" not in crawl(forum.url)
        assert stored() == forum.truth
        assert len(forum.paths) <= 6


def test_a_redesign_is_flagged_and_repaired_with_no_row_lost_or_doubled(forum, crawl, cli, home):
    crawl(forum.url)
    written = (home / "parse_templates/town.xml").read_text()
    forum.rewrite = lambda page: page.replace('class="', 'class="v2-')
    forum.reply(forum.threads[2])
    said = crawl(forum.url, "--full")
    assert "redesign" in said
    assert "1 new posts, 0 updated" in said
    assert stored() == forum.truth
    status = cli("status").stdout
    assert "redesign" in status
    assert "+++ parse_templates/town.xml" in status
    assert "v2-content" in status
    assert (home / "parse_templates/town.xml").read_text() == written
    assert "0 new posts, 0 updated" in crawl(forum.url, "--full")
    assert stored() == forum.truth
    assert status.rstrip().endswith("</templates>\n\\ No newline at end of file")


@pytest.mark.parametrize(
    ("threads", "replies"), [(1, 5), (1, 7), (1, 44), (8, 7)], ids=["next page gone", "two pages", "long", "many"]
)
def test_a_deletion_between_two_pages_of_a_thread_hides_no_reply(home, crawl, threads, replies):
    with Forum(threads=threads, replies=replies).write_templates(home) as forum:
        truth = forum.truth

        def delete_once(request):
            del forum.threads[int(request.path.split("/")[2])].posts[1], forum.routes[request.path]

        forum.routes = {f"/thread/{number}/2": delete_once for number in forum.threads}
        crawl(forum.url)
        assert (len(forum.truth), stored()) == (len(truth) - threads, truth)


def test_a_forum_that_counts_replies_in_its_own_way_is_not_read_twice(home, crawl):
    with Forum(threads=12, replies=7).write_templates(home) as forum:
        forum.rewrite = lambda page: page.replace('"replies">7', '"replies">8')
        crawl(forum.url)
        assert sum(path.startswith("/thread") for path in forum.paths) == 12 * 2 + 3


def test_a_deletion_between_two_runs_of_one_thread_hides_no_reply(home, crawl, database):
    with Forum(threads=1, replies=8).write_templates(home) as forum:
        truth = forum.truth
        crawl(f"{forum.url}board/news", "--max-pages", 2)
        del forum.threads[1].posts[1]
        crawl(f"{forum.url}board/news")
        assert stored() == truth


def test_a_reply_that_is_approved_late_arrives(home, crawl, database):
    with Forum(threads=1, replies=12).write_templates(home) as forum:
        waiting = forum.threads[1].posts.pop(2)
        crawl(forum.url)
        forum.threads[1].posts.insert(2, waiting)
        crawl(forum.url)
        assert stored() == forum.truth


def test_a_renamed_account_keeps_its_rows(forum, home, crawl, database):
    (home / "parse_templates/town.xml").write_text(re.sub("<post_id.*", "", PARSE_TEMPLATE), encoding="utf-8")
    crawl(forum.url)
    forum.threads[1].posts[1]["author"] = "已注销"
    crawl(forum.url, "--full")
    assert (stored(), column(select(func.count()).select_from(posts))) == (forum.truth, [len(forum.truth)])


def test_a_thread_that_is_merged_into_another_leaves_no_double(forum, crawl, database):
    crawl(forum.url)
    forum.threads[1].posts += forum.threads.pop(2).posts
    forum.routes["/thread/2"] = (301, {"Location": "/thread/1"}, "")
    crawl(forum.url, "--full")
    texts = column(select(posts.c.text).where(posts.c.gone_at.is_(None)))
    assert sorted(texts) == sorted(text for *_, text in forum.truth)


def test_a_reply_that_a_script_writes_is_read_after_many_threads_with_none(crawl):
    with Forum(threads=40, replies=6) as forum:
        post = re.compile('<div class="post" id="p(3|10)">.*?</div></div>')
        forum.rewrite = lambda page: post.sub(r"<script>document.write('\g<0>')</script>", page)
        crawl(forum.url)
        assert stored() == forum.truth
