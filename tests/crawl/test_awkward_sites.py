"""Sites that do not end, sort, date or redirect as the usual engines do."""

import re
import subprocess
import sys
from datetime import datetime, timedelta

import pytest
from sqlalchemy import select, update

from tests.support.programs import wait_until
from tests.support.site import Forum, Server, stored
from webie.store import open_store
from webie.store.schema import pages, posts, utc_now

LOGIN = "<title>登录</title><p>请先登录后再继续浏览</p><form><input name=user><input type=password></form>"


def let_time_pass(span=timedelta(hours=23)):
    with open_store() as store:
        earlier = utc_now() - span
        store.write(lambda connection: connection.execute(update(pages).values(fetched_at=earlier)))


def gone():
    with open_store() as store, store.reading() as connection:
        return connection.execute(select(posts.c.text).where(posts.c.gone_at.is_not(None))).scalars().all()


class Endless(Forum):
    """Every page of a board or thread links to a next one."""

    past_the_end = "repeat"

    def answer(self, path):
        found = re.fullmatch(r"(/(?:board|thread)/\w+)(?:/(\d+))?", path)
        if not found:
            return super().answer(path)
        asked = int(found[2] or 1)
        answers = ((number, Forum.answer(self, f"{found[1]}/{number}")) for number in range(asked, 0, -1))
        last, (_, _, body) = next(answer for answer in answers if re.search('class="(row|post)"', answer[1][2]))
        if last < asked and self.past_the_end == "redirect":
            return 302, {"Location": f"{found[1]}/{last}"}, ""
        if last < asked and self.past_the_end == "empty":
            body = '<h1>江城论坛</h1><a href="/">首页</a>'
        return 200, {}, f'{body}<a href="{found[1]}/{asked + 1}">下一页</a>'


@pytest.mark.parametrize("past_the_end", ["repeat", "redirect", "empty"])
def test_a_pager_with_no_end_is_left_and_new_replies_are_still_found(home, crawl, past_the_end):
    with Endless(threads=2, replies=6, boards=["news"]).write_templates(home) as forum:
        forum.past_the_end = past_the_end
        crawl(forum.url, "--max-pages", "40")
        assert len(forum.paths) < 25
        for _ in range(10):
            forum.reply(forum.threads[1])
        let_time_pass()
        crawl(forum.url, "--max-pages", "40")
        assert stored() == forum.truth
        assert not gone()


def test_a_board_whose_last_post_on_the_front_page_is_unchanged_is_skipped(forum, home, crawl):
    rules = home / "url_templates/town.xml"
    rules.write_text(rules.read_text().replace('series="index"', 'series="index" module="town_list"'))
    row = '<tr class="row"><td><a href="/board/{}">版</a><td class="last">2026-03-0{} 10:00'
    for day in (2, 3):
        forum.routes["/"] = (200, {}, f"<table>{row.format('news', 2)}{row.format('chat', day)}</table>")
        forum.log.clear()
        crawl(forum.url)
    assert forum.paths == ["/robots.txt", "/", "/board/chat"]


def test_a_row_that_only_says_today_hides_no_reply(home, crawl):
    with Forum(threads=1).write_templates(home) as forum:
        forum.rewrite = lambda page: re.sub('<td class="replies">.*?</tr>', '<td class="last">今天</tr>', page)
        crawl(forum.url)
        forum.reply(forum.threads[1])
        let_time_pass(timedelta(seconds=2))
        assert "1 new posts" in crawl(forum.url)


def test_a_row_of_broken_pages_does_not_end_every_run(home, crawl):
    with Forum(threads=12, replies=0, boards=["news"]).write_templates(home) as forum:
        forum.routes = {f"/thread/{number}": (502, {"Retry-After": 0}, "") for number in range(3, 13)}
        crawl(forum.url, code=1)
        with open_store() as store, store.reading() as connection:
            assert connection.execute(select(pages.c.url).where(pages.c.failures == 1)).all()


def test_a_calendar_is_left(forum, home, crawl):
    forum.write_templates(home, more='<url role="list">/month/{month}</url>')
    forum.rewrite = lambda page: f'{page}<a href="/month/500">日历</a>'
    for month in range(1000):
        links = "".join(f'<a href="/month/{other}">{other}</a>' for other in (month - 1, month + 1))
        forum.routes[f"/month/{month}"] = (200, {}, f'{links}<a href="/thread/1">热帖</a>')
    crawl(forum.url)
    assert len(forum.paths) < 70
    assert stored() == forum.truth


def test_new_replies_are_found_where_the_newest_come_first(home, crawl):
    with Forum(threads=1, replies=17, boards=["news"]).write_templates(home) as forum:
        thread, board = forum.threads[1], forum._board

        def turn():
            forum.routes["/board/news"] = (200, {}, board("news", 1))
            thread.posts[1:] = thread.posts[:0:-1]

        turn()
        crawl(forum.url)
        turn()
        for _ in range(6):
            forum.reply(thread)
        turn()
        let_time_pass()
        assert "6 new posts" in crawl(forum.url)
        assert stored() == forum.truth


def test_a_lively_list_in_order_of_creation_is_read_again_after_a_while(home, crawl):
    start = datetime.now() - timedelta(days=5)
    with Forum(threads=12, replies=0, boards=["news"], start=start).write_templates(home) as forum:

        def publish():
            rows = re.findall("<tr.*?</tr>", "".join(forum._board("news", number) for number in (1, 2, 3)))
            rows.sort(key=lambda row: -int(re.search(r"/thread/(\d+)", row)[1]))
            forum.routes["/board/news"] = (200, {}, f'<table>{"".join(rows[:10])}</table><a href="/board/news/2">2</a>')
            forum.routes["/board/news/2"] = (200, {}, f"<table>{''.join(rows[10:])}</table>")

        for number in (11, 9, 7, 5):
            forum.reply(forum.threads[number])
        publish()
        crawl(forum.url)
        forum.reply(forum.threads[1])
        publish()
        let_time_pass()
        assert "1 new posts" in crawl(forum.url)


def test_a_date_limit_stops_each_undated_list_by_itself(home, crawl):
    with Forum(threads=90, replies=0, boards=["a", "b", "c"]).write_templates(home) as forum:
        forum.rewrite = lambda page: re.sub('<td class="(last|replies)">.*?</td>', "", page)
        limit = forum.threads[85].posts[0]["time"]
        crawl(forum.url, "--since", f"{limit:%Y-%m-%d %H:%M}")
        assert stored() == [post for post in forum.truth if post[1] >= limit]
        assert sum("board" in path for path in forum.paths) == 6


def test_full_keeps_to_a_date_limit(home, crawl):
    with Forum(threads=12, replies=0, boards=["news"]).write_templates(home) as forum:
        crawl(forum.url)
        let_time_pass()
        forum.log.clear()
        crawl(forum.url, "--full", "--since", f"{forum.threads[11].posts[0]['time']:%Y-%m-%d %H:%M}")
        assert sorted(path for path in forum.paths if "thread" in path) == ["/thread/11", "/thread/12"]


def test_a_budget_smaller_than_the_number_of_boards_gets_through_the_site(home, crawl):
    with Forum(threads=9, replies=0, boards=list("abcdefghi")).write_templates(home) as forum:
        assert "the same command goes on" in crawl(forum.url, "--max-pages", "8")
        assert stored()
        for _ in range(2):
            crawl(forum.url, "--max-pages", "8")
        assert stored() == forum.truth


def test_a_redirect_to_a_sign_in_marks_nothing_gone_and_stores_nothing(forum, crawl):
    crawl(forum.url)
    let_time_pass()
    notice = "<h1>系统升级公告</h1><p>2026-03-09 10:00</p><p>" + "本站正在升级，期间部分内容暂时无法浏览。" * 9
    forum.routes = {
        "/thread/1": (302, {"Location": "/board/members"}, ""),
        "/board/members": (200, {}, LOGIN),
        "/thread/2": (302, {"Location": "/notice.html"}, ""),
        "/notice.html": (200, {}, notice),
        "/thread/3": (302, {"Location": "/"}, ""),
    }
    assert "2 failed" in crawl(forum.url, "--full")
    assert stored() == forum.truth
    assert sorted(gone()) == sorted(post["text"] for post in forum.threads[3].posts)


def test_a_listed_page_that_was_not_there_yet_is_asked_for_again(forum, crawl):
    forum.once("/thread/2", (404, {}, ""))
    crawl(forum.url)
    let_time_pass()
    assert "3 new posts" in crawl(forum.url)


def test_a_page_that_lost_a_post_is_never_asked_for_conditionally(home, crawl):
    with Forum(threads=1, replies=12).write_templates(home) as forum:
        forum.routes["/thread/1/3"] = lambda _: (200, {"ETag": '"1"'}, forum.answer("/thread/1/3")[2])
        crawl(forum.url)
        del forum.threads[1].posts[11]
        let_time_pass()
        crawl(forum.url)
        with open_store() as store, store.reading() as connection:
            assert connection.execute(select(pages.c.etag).where(pages.c.lost_posts)).all() == [(None,)]


def test_a_revisit_that_reaches_no_thread_fails(forum, crawl):
    crawl(forum.url)
    forum.rewrite = lambda page: page.replace("/thread/", "/topic/")
    assert "no link led" in crawl(forum.url, code=1)
    forum.routes = {f"/board/{name}": (403, {}, "") for name in forum.boards}
    assert "blocked" in crawl(forum.url, code=1)


def test_a_start_that_fails_is_reported_and_an_empty_board_does_not_open_the_whole_site(forum, home, crawl):
    forum.boards += ("new", "shut")
    forum.write_templates(home, more="".join(f"<start>{forum.url}board/{name}</start>" for name in ("news", "shut")))
    crawl(f"{forum.url}board/new", code=1)
    assert "/board/chat" not in forum.paths
    forum.routes["/board/shut"] = (403, {}, "")
    assert "/board/shut: it answers 403" in crawl("town")


def test_a_landing_page_leads_to_an_engine(forum, home, crawl):
    rules = home / "url_templates/town.xml"
    engine = "<fingerprint>css:body#town</fingerprint><base>css:body::attr(data-home)</base>"
    rules.write_text(re.sub("<host>.*</host>", engine, rules.read_text()))
    forum.rewrite = lambda page: page.replace("<body>", '<body id="town" data-home="/">')
    forum.routes["/welcome"] = (200, {}, '<h1>欢迎来到江城</h1><a href="/">进入论坛</a><a href="/board/news">新闻</a>')
    assert "read with the template town" in crawl(f"{forum.url}welcome")
    assert stored() == forum.truth


def test_redirects_to_a_host_wait_behind_its_robots_txt(crawl, monkeypatch):
    with Server() as proxy:
        monkeypatch.setenv("http_proxy", proxy.url)
        proxy.routes = {f"http://{name}.test/": (301, {"Location": "http://new.test/"}, "") for name in "ab"}
        proxy.routes["http://b.test/robots.txt"] = (200, {}, "User-agent: *\nCrawl-delay: 0.3")
        proxy.once("http://new.test/robots.txt", (503, {"Retry-After": 1}, ""))
        assert crawl("a.test", "b.test", code=1).count("it answers 404") == 2


def test_a_dead_url_costs_no_other_page(cli):
    with Server() as site:
        site.routes["/prices"] = (200, {}, "<table><tr><th>品名<th>单价<tr><td>大米<td>5.2</table>")
        done = cli("tables", f"{site.url}gone", f"{site.url}prices", "-k", "大米", code=1)
    assert "5.2" in done.stdout
    assert "404" in done.stderr


def test_workers_stop_when_their_parent_is_killed(home):
    with Forum(threads=300).write_templates(home, "a") as first, Forum(threads=300).write_templates(home, "b") as other:
        command = [sys.executable, "-m", "webie", "crawl", first.url, other.url, "--workers", "2", "--delay", "0.2"]
        parent = subprocess.Popen(command, stdout=subprocess.PIPE)
        wait_until(lambda: first.log and other.log)
        parent.kill()
        parent.communicate()  # the workers hold the pipe
        assert len(first.log) < 300
