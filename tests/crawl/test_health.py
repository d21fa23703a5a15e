"""Either the store matches the site, or its health says that it does not, and why."""

import json
import re
from datetime import timedelta

import pytest
from click.testing import CliRunner
from sqlalchemy import select, update

from tests.support.daily import Daily, replies
from tests.support.site import PARSE_TEMPLATE, Forum, stored
from webie.cli.main import main
from webie.crawl import coordinator, leases
from webie.opinion.pruning import prune
from webie.store import open_store
from webie.store.crawl.health import site_health
from webie.store.schema import pages, posts, revisions, sources, utc_now


def health():
    with open_store() as store:
        [site] = site_health(store)
    return site


def rows(query):
    with open_store() as store, store.reading() as connection:
        return connection.execute(query).all()


def gone():
    return len(rows(select(posts).where(posts.c.gone_at.is_not(None))))


def change(statement):
    with open_store() as store:
        store.write(lambda connection: connection.execute(statement))


def threads_answer(forum, answer):
    forum.routes = {f"/thread/{number}": answer for number in range(1, 40)}


def test_blocked_posts_stay_trouble_until_they_are_fetched_all_at_once(forum, crawl, database):
    crawl(forum.url)
    for _ in range(3):
        forum.add_thread("chat")
    threads_answer(forum, (403, {}, ""))
    assert "3 pages are missing" in crawl(forum.url, code=1)
    change(update(pages).where(pages.c.state == "failed").values(failures=9))  # as after many visits
    crawl(forum.url, code=1)
    status = json.loads(CliRunner().invoke(main, ["status", "--json"]).output)
    assert (status["state"], status["warnings"][0]["code"], status["warnings"][0]["count"]) == ("failing", "blocked", 3)
    forum.routes = {}
    assert "3 new posts" in crawl(forum.url)
    assert (health().state, health().warnings) == ("ok", [])


def test_dead_links_are_no_trouble_and_cost_a_revisit_nothing(forum, crawl):
    forum.routes = {f"/thread/{number}": (404, {}, "") for number in (1, 2, 3, 4)}
    crawl(forum.url)
    forum.log.clear()
    crawl(forum.url)
    assert (health().state, len(forum.paths)) == ("ok", 4)


def test_an_odd_page_with_no_post_is_no_trouble_but_a_new_one_is(home, crawl):
    with Forum(threads=30, replies=0).write_templates(home) as forum:
        forum.routes["/thread/3"] = forum.routes["/thread/31"] = (200, {}, "<h1>视频</h1><p>暂无</p>")
        (home / "parse_templates/town.xml").unlink()
        rules = home / "url_templates/town.xml"
        rules.write_text(re.sub(r' module="\w+"', "", rules.read_text()))
        crawl(forum.url)
        assert health().cause is None
        forum.add_thread("chat")
        assert "no-content: 1 pages are missing" in crawl(forum.url, code=1)


def test_robots_may_bar_an_odd_page_but_not_every_new_post(home, crawl):
    with Forum(threads=24, replies=0).write_templates(home) as forum:
        forum.routes["/robots.txt"] = (200, {}, "User-agent: *\nDisallow: /thread/24\nDisallow: /thread/25")
        crawl(forum.url)
        change(update(pages).where(pages.c.state == "failed").values(fetched_at=utc_now() - timedelta(days=2)))
        crawl(forum.url)
        assert health().state == "ok"
        forum.add_thread("chat")
        crawl(forum.url)
        assert (health().state, health().cause) == ("warning", "robots")


def test_a_spell_of_404_is_an_outage(forum, crawl, database):
    crawl(forum.url)
    threads_answer(forum, (404, {}, ""))
    assert "vanished" in crawl(forum.url, "--full", code=1)
    forum.routes = {}
    crawl(forum.url)
    assert (gone(), health().state) == (0, "ok")


@pytest.mark.parametrize("answer", [(404, {}, ""), (302, {"Location": "/"}, "")])
def test_new_posts_that_are_all_not_found_are_missing(forum, crawl, answer):
    crawl(forum.url)
    forum.routes = {f"/thread/{forum.add_thread('chat').id}": answer for _ in range(3)}
    for _ in range(2):
        assert "dead-links: 3 pages are missing" in crawl(forum.url, code=1)
    forum.routes = {}
    crawl(forum.url)
    assert (stored(), health().state) == (forum.truth, "ok")


def test_a_site_whose_one_new_post_is_never_found_does_not_stay_green(forum, crawl, database):
    crawl(forum.url)
    states = []
    for code in (0, 1, 1):
        forum.routes[f"/thread/{forum.add_thread('chat').id}"] = (404, {}, "")
        crawl(forum.url, code=code)
        states.append((health().state, health().cause))
    assert states == [("ok", None), ("failing", "dead-links"), ("failing", "dead-links")]
    crawl(forum.url, code=1)  # nothing is new, and they are still missing
    forum.routes = {}
    crawl(forum.url)
    assert (stored(), health().state) == (forum.truth, "ok")


@pytest.mark.parametrize("ending", ["unlisted", "outlived"])
def test_new_dead_links_are_excused_in_the_end(forum, crawl, ending):
    crawl(forum.url)
    dead = [forum.add_thread("chat").id for _ in range(2)]
    forum.routes = {f"/thread/{number}": (404, {}, "") for number in dead}
    crawl(forum.url, code=1)
    if ending == "unlisted":
        for number in dead:
            del forum.threads[number]
        crawl(forum.url, "--full")
    else:
        for state in ("warning", "ok"):
            forum.add_thread("chat")
            crawl(forum.url)
            assert health().state == state
    assert health().state == "ok"


def test_a_site_with_no_post_within_the_date_limit_is_only_quiet(forum, crawl):
    forum.rewrite = lambda page: f'{page}<a href="/board/closed">旧版</a>'
    forum.routes["/board/closed"] = (404, {}, "")
    for _ in range(2):
        assert "0 new posts" in crawl(forum.url, "--since", "1h")
        assert health().state == "ok"


@pytest.mark.parametrize("answer", [(404, {}, ""), (200, {}, "<p>系统繁忙</p>")])
def test_new_pages_of_threads_that_give_nothing_are_missing(forum, crawl, database, answer):
    crawl(forum.url)
    for number in (1, 2):
        for _ in range(4):
            forum.reply(forum.threads[number])
        forum.routes[f"/thread/{number}/2"] = answer
    for _ in range(2):
        crawl(forum.url)
        assert health().cause == "dead-links"
    forum.routes = {}
    crawl(forum.url)
    assert (health().state, stored()) == ("ok", forum.truth)


def test_a_first_visit_says_when_the_later_pages_of_threads_are_not_found(home, crawl):
    with Forum(threads=3, replies=9).write_templates(home) as forum:
        forum.routes = {f"/thread/{number}/2": (404, {}, "") for number in forum.threads}
        assert "missing-replies" in crawl(forum.url)


def test_a_pager_that_links_past_a_whole_thread_is_no_trouble(forum, crawl):
    crawl(forum.url)
    for number in (1, 2):
        forum.reply(forum.threads[number])
    forum.rewrite = lambda page: page + '<a href="/thread/1/2">2</a><a href="/thread/2/2">2</a>' * ("crumbs" in page)
    crawl(forum.url)
    assert ("/thread/2/2" in forum.paths, health().state) == (True, "ok")


def test_odd_pages_before_the_date_limit_raise_no_warning(home, crawl):
    with Forum(threads=30, replies=2).write_templates(home) as forum:
        forum.routes["/thread/30"] = (200, {}, "<h1>视频</h1><p>暂无</p>")
        (home / "parse_templates/town.xml").unlink()
        rules = home / "url_templates/town.xml"
        rules.write_text(re.sub(r' module="\w+"', "", rules.read_text()))
        forum.rewrite = lambda page: re.sub("<h1>.*?</h1>", "<h1>简介</h1>", page)
        forum.routes["/"] = (200, {}, "".join(f'<a href="/thread/{number}">{number}号</a>' for number in forum.threads))
        crawl(forum.url, "--since", "1h")
        assert health().state == "ok"
        crawl(forum.url)
        assert "same-title" in [warning.code for warning in health().warnings]


NOTICE = (
    "<title>公告</title><div class=main><h1>系统升级公告</h1><p>2026-03-09 10:00 作者：管理员</p><div class=txt>"
    f"{'<p>本站正在迁移数据，预计两个小时后恢复，感谢大家一直以来的理解与支持。</p>' * 4}</div></div>"
)


def test_a_notice_teaches_no_repair_and_is_no_post(forum, home, crawl):
    crawl(forum.url)
    forum.add_thread("chat")
    threads_answer(forum, (200, {}, NOTICE))
    for options in ([], ["--full"]):
        crawl(forum.url, *options, code=1)
        assert ([warning.code for warning in health().warnings], list(home.rglob("*.repair.*"))) == (
            ["maintenance"],
            [],
        )
    forum.routes = {}
    crawl(forum.url)
    assert (stored(), health().state) == (forum.truth, "ok")


def test_an_undated_notice_on_a_forum_is_no_redesign(forum, crawl):
    crawl(forum.url)
    forum.add_thread("chat")
    threads_answer(forum, (200, {}, "<title>致各位读者</title><h1>致各位读者</h1><p>我们正在搬迁机房。</p>"))
    for options in ([], ["--full"]):
        crawl(forum.url, *options, code=1)
        assert (health().cause, [warning.code for warning in health().warnings]) == ("maintenance", ["maintenance"])
    forum.routes = {}
    crawl(forum.url)
    assert (stored(), health().state) == (forum.truth, "ok")


def test_a_notice_in_a_boards_place_is_named(forum, crawl):
    crawl(forum.url)
    forum.add_thread("chat")
    forum.routes["/board/chat"] = (200, {}, NOTICE)
    for _ in range(2):
        assert "/board/chat: it shows another page" in crawl(forum.url, code=1)
    forum.routes = {}
    crawl(forum.url)
    assert (stored(), health().state) == (forum.truth, "ok")


def test_a_mass_deletion_is_believed_after_a_day(home, crawl):
    with Forum(threads=9, replies=0).write_templates(home) as forum:
        crawl(forum.url)
        for number in range(1, 7):
            del forum.threads[number]
        crawl(forum.url, "--full")
        assert (gone(), health().cause) == (0, "vanished")
        change(update(sources).values(outage_since=utc_now() - timedelta(hours=25)))
        crawl(forum.url)
        assert (gone(), health().state) == (6, "ok")


def test_an_outage_that_has_passed_does_not_count_towards_the_next(home, crawl, database):
    with Forum(threads=9, replies=0).write_templates(home) as forum:
        crawl(forum.url)
        for _ in range(2):
            forum.routes = {f"/thread/{number}": (404, {}, "") for number in range(4, 10)}
            crawl(forum.url, "--full")
            assert (gone(), health().cause) == (0, "vanished")
            change(update(sources).values(outage_since=utc_now() - timedelta(hours=25)))
            forum.routes = {}
            crawl(forum.url)
            assert health().state == "ok"


def test_a_board_that_is_down_is_named_beside_its_healthy_front_page(forum, crawl):
    board = f"{forum.url}board/chat"
    crawl(forum.url)
    forum.routes["/board/chat"] = (403, {}, "")
    crawl(board, forum.url, code=1)
    site = health()
    assert [(start.start_url, start.state) for start in site.starts] == [(board, "failing"), (forum.url, "warning")]
    assert (site.state, site.warnings[0].example_url) == ("failing", board)


def test_a_visit_that_is_still_retrying_shows_as_failing(forum, crawl, monkeypatch):
    monkeypatch.setattr(leases, "_RENEW_SECONDS", 0.05)
    monkeypatch.setattr(coordinator, "_FAILING_AFTER", timedelta(0))
    seen = []

    def front(_):
        with open_store() as store:
            seen.extend(site.state for site in site_health(store))
        return None if seen else (503, {}, "")

    forum.routes["/"] = front
    crawl(forum.url)
    assert (seen, health().state) == (["failing"], "ok")


@pytest.mark.parametrize(
    ("path", "answer", "said"),
    [
        ("/", (200, {}, "<title>提示</title><p>网站维护中，请稍后访问</p>"), "maintenance"),
        ("/robots.txt", (200, {}, "User-agent: *\nCrawl-delay: 86400"), "asks for 86400 s"),
    ],
)
def test_a_closed_site_is_left_at_once_with_its_cause(forum, crawl, path, answer, said):
    forum.routes[path] = answer
    assert said in crawl(forum.url, code=1)


@pytest.mark.parametrize("answer", [(404, {}, ""), (200, {}, '{"code": 4001, "msg": "bad key"}')])
def test_a_failing_comment_endpoint_is_named(home, crawl, answer):
    with Daily().write_templates(home) as daily:
        usual = daily.answer
        daily.answer = lambda path: answer if path.startswith("/api") else usual(path)
        assert "/api/" in crawl(daily.url)
        assert health().cause == "comments"
        daily.answer = usual
        crawl(daily.url)
        assert (replies(), health().state) == (daily.truth, "ok")


def test_a_page_past_a_limit_is_named_with_no_traceback(forum, crawl, caplog):
    forum.routes["/thread/1"] = (200, {}, "<i></i>" * 400_000)
    assert "/thread/1: it could not be read" in crawl(forum.url)
    assert not any(record.exc_info for record in caplog.records)


def test_a_rows_reply_count_reaches_its_topic(forum, crawl, database):
    for _ in range(5):
        forum.reply(forum.threads[1])
    crawl(forum.url)
    forum.reply(forum.threads[1])
    crawl(forum.url)
    assert sorted(count for (count,) in rows(select(posts.c.reply_count).where(posts.c.kind == "topic"))) == [2] * 5 + [
        8
    ]


def test_a_post_between_two_readings_of_the_front_page_is_found(forum, home, crawl):
    forum.write_templates(home, more='<url role="list" module="town_list">/home</url>')
    forum.rewrite = lambda page: f'{page}<a href="/home">论坛</a>' if "row" in page else page

    def second_front(_):
        thread = forum.threads.get(7) or forum.add_thread("chat")
        return (
            200,
            {},
            f'<table><tr class="row"><td><a href="/board/chat">版</a><td class="replies">{thread.id}'
            f'<td class="last">{thread.posts[0]["time"]:%Y-%m-%d %H:%M}</table>',
        )

    forum.routes["/home"] = second_front
    crawl(forum.url)
    crawl(forum.url)
    assert stored() == forum.truth


@pytest.mark.parametrize("options", [[], ["--full"], ["--archive", "kept"]], ids=["plain", "full", "archive"])
def test_a_corrected_template_corrects_its_rows_in_place(forum, home, crawl, database, options):
    template, right = home / "parse_templates/town.xml", re.sub("<post_id.*", "", PARSE_TEMPLATE)
    forum.rewrite = lambda page: re.sub(r"(居民(\d+)号</a>)", r"\1<i>\2级会员</i>", page)
    wrong = right.replace(".//a[@class='name']", ".//i").replace(".//div[@class='content']", ".")
    template.write_text(wrong, encoding="utf-8")
    crawl(forum.url, *options)
    ids = rows(select(posts.c.id).order_by(posts.c.id))
    assert stored() != forum.truth
    template.write_text(right, encoding="utf-8")
    forum.log.clear()
    assert "0 new posts, 18 updated" in crawl(forum.url, *options)
    assert sum("thread" in path for path in forum.paths) == (0 if "kept" in options else 6)
    assert (stored(), rows(select(posts.c.id).order_by(posts.c.id))) == (forum.truth, ids)
    assert (rows(select(revisions)), gone()) == ([], 0)
    template.write_text(right.replace("\n", "\n <!-- tidied -->\n"), encoding="utf-8")
    assert "3 pages in 4 requests" in crawl(forum.url)


@pytest.mark.parametrize("how", ["edited", "learned again"])
def test_a_changed_template_brings_no_pruned_post_back(home, crawl, database, how):
    with Forum(threads=9) as forum:
        if how == "edited":
            forum.write_templates(home)
        crawl(forum.url)
        with open_store() as store:
            assert prune(store, utc_now()) == 27
        forum.add_thread("chat")
        crawl(forum.url)
        kept = stored()
        if how == "edited":
            edited = PARSE_TEMPLATE.replace(".//a[@class='name']", "css:a.name")
            (home / "parse_templates/town.xml").write_text(edited, encoding="utf-8")
        else:
            for path in home.glob("*_templates/learned/*.xml"):
                path.unlink()
        crawl(forum.url)
        assert stored() == kept


def test_a_sitemap_index_that_always_names_another_comes_to_an_end(home, crawl):
    with Forum(threads=1).write_templates(home) as site:
        rules = home / "url_templates/town.xml"
        rules.write_text(rules.read_text().replace('kind="forum"', 'kind="news"'))
        index = "<sitemapindex><sitemap><loc>{}map{}.xml</loc></sitemap></sitemapindex>"
        site.routes = {f"/map{n}.xml": (200, {}, index.format(site.url, n + 1)) for n in range(100)}
        site.routes["/robots.txt"] = (200, {}, f"Sitemap: {site.url}map0.xml")
        crawl(site.url)
        assert sum(path.startswith("/map") for path in site.paths) == 21


def test_a_page_missing_from_the_middle_of_a_list_is_trouble_until_it_is_read(home, crawl, database):
    with Forum(threads=15, replies=0, boards=["news"]).write_templates(home) as forum:
        forum.routes["/board/news/2"] = (404, {}, "")
        for _ in range(2):
            crawl(forum.url)
            assert (health().state, health().cause, len(stored())) == ("warning", "vanished", 10)
        forum.routes.clear()
        crawl(forum.url)
        assert (health().state, stored()) == ("ok", forum.truth)
