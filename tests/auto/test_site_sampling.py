"""The sampler ends, keeps to its site, and saves what it learned."""

import json
import re
from urllib.parse import quote

import pytest
from hypothesis import given
from hypothesis import strategies as st

from bench import learning
from tests.support.made_sites import MadeSite, Scheme, crawl, sample
from webie.learn.urls import Sampler
from webie.learn.urls.addresses import address_of
from webie.learn.urls.generalisation import generalise
from webie.learn.urls.patterns import patterns_of
from webie.learn.urls.sampled import FetchedPage
from webie.page import parse_html
from webie.templates import load_library

BOARDS = Scheme("/t/{id}", "/t/{id}?page={n}", "/f/{b}", "/f/{b}?page={n}")


def with_links(site, links, where=""):
    for url, body in site.pages.items():
        if where in url:
            site.pages[url] = body.replace("<div class=box>", f"<div class=box>{links(url)}")
    return site


def endless(url):
    """Each page has new words, numbers and query keys in its links, and says nothing."""
    seed = sum(url.encode()) * len(url)
    word = "".join(chr(97 + int(digit)) for digit in str(seed))
    paths = [f"/{word}/{seed}/", f"/diary?{word}={seed}", f"/{word}/{word}.html", f"/days/{seed}/{seed % 28}"]
    links = "".join(f'<li><a href="{path}">Events of the day {seed} and {word} {path}</a>' for path in paths)
    return f'<title>Diary</title><ul>{links}</ul><a href="/diary?month={seed}">Next</a>'


def test_sampling_a_site_of_endless_urls_ends():
    sampler, fetched = sample(endless, "http://www.town.test/")
    assert len(fetched) <= Sampler.BUDGET
    assert len({url for url, _ in fetched}) == len(fetched)
    assert sampler.result() is None


def test_an_endless_diary_beside_a_forum_is_left_out():
    site = with_links(MadeSite(BOARDS, forum=True, size=40), lambda url: '<a href="/diary?month=1">Diary</a>')

    def get(url):
        month = re.search(r"month=(\d+)", url)
        return f'<h1>Diary</h1><a href="/diary?month={int(month[1]) + 1}">Next</a>' if month else site.get(url)

    _, requests, _ = crawl(get, site.start)
    assert sum("month" in url for url in requests) <= 3


def test_stars_that_rate_a_thread_are_never_taken_for_its_pager():
    def stars(url):
        thread = re.search(r"/t/(\d+)", url)[1]
        return "".join(f'<a href="/rate.php?t={thread}&amp;stars={n}">{n}</a>' for n in range(1, 6))

    site = with_links(MadeSite(BOARDS, forum=True, size=40), stars, where="/t/")
    _, requests, _ = crawl(site.get, site.start)
    assert not [url for url in requests if "stars" in url]


def test_other_hosts_and_folders_are_left_alone():
    scheme = Scheme("/bbs/t/{id}", None, "/bbs/f/{b}", "/bbs/f/{b}?page={n}", home="/bbs/", static=("/shop/",))
    site = with_links(MadeSite(scheme, forum=True, size=40), lambda url: '<a href="http://else.test/bbs/t/9">A</a>')
    _, requests, _ = crawl(site.get, site.start)
    assert all(url.startswith("http://www.town.test/bbs/") for url in requests)


def test_a_thread_that_grows_a_second_page_later_is_followed():
    site = MadeSite(Scheme("/t/{id}", None, "/f/{b}", "/f/{b}?page={n}"), forum=True, size=40)
    route = sample(site.get, site.start)[0].result().site.route
    first = route("http://www.town.test/t/7")
    for later in ("http://www.town.test/t/7?page=2", "http://www.town.test/t/7/page-2"):
        assert (route(later).series, route(later).page) == (first.series, 2)


def test_a_front_page_by_another_name_is_no_article():
    site = MadeSite(Scheme("/{slug}.html", home_page="/index{n}.html", static=()), forum=False, size=40)
    with_links(site, lambda url: '<a href="/index.html">&laquo;</a>', where="index3")
    _, _, read = crawl(site.get, site.start)
    assert sorted(read) == sorted(site.shows)


def test_links_that_redirect_and_their_targets_are_both_accepted():
    site = MadeSite(Scheme("/go/{id}", home_page="/page/{n}/"), forum=False, size=40)
    sampler = Sampler(site.start)
    while urls := sampler.next_urls():
        for url in urls:
            body = site.get(url)
            sampler.feed(url, parse_html(body, url.replace("/go/", "/story/2024/")) if body else None)
    route = sampler.result().site.route
    assert route("http://www.town.test/go/999").role == route("http://www.town.test/story/2024/999").role == "content"


@pytest.mark.parametrize(("body", "obstacle"), [(None, None), ("<title>Just a moment...</title>", "blocked")])
def test_a_start_that_cannot_be_read_ends_the_sampling(body, obstacle):
    sampler, fetched = sample(lambda url: body, "http://www.town.test/")
    assert (len(fetched), sampler.result(), sampler.obstacle) == (1, None, obstacle)


def test_saved_templates_load_and_an_edited_file_is_kept(home):
    site = MadeSite(BOARDS, forum=True, size=40)
    learned = sample(site.get, site.start)[0].result()
    paths = learned.save(home)
    assert [path.relative_to(home).as_posix() for path in paths] == [
        "url_templates/learned/town_test.xml",
        "parse_templates/learned/town_test.xml",
    ]
    loaded = load_library().site_for_url(site.start)
    assert loaded.label == learned.site.label == "town.test"
    assert loaded.route("http://www.town.test/t/7?page=2") == learned.site.route("http://www.town.test/t/7?page=2")
    edited = paths[0].read_text().replace("<host>", "<!-- mine --><host>")
    paths[0].write_text(edited)
    assert learned.save(home)[0].name == "town_test.xml.new"
    assert paths[0].read_text() == edited


PIECE = st.one_of(st.text("abx019-_.,=", max_size=8), st.text("a1中", max_size=3).map(quote))
PATH = st.lists(st.tuples(st.sampled_from("//?&;"), PIECE), max_size=4).map(
    lambda pieces: "/" + "".join(piece + joint for joint, piece in pieces)
)


@given(st.lists(PATH, max_size=25))
def test_each_url_is_in_one_shape_that_matches_it(paths):
    shapes = patterns_of(paths)
    assert sorted(path for members in shapes.values() for path in members) == sorted(set(paths))
    assert all(shape.matches(path) for shape, members in shapes.items() for path in members)


@given(st.lists(PATH, min_size=3, max_size=8, unique=True))
def test_any_urls_give_a_template_that_loads_and_accepts_them(paths):
    urls = [f"http://a.test/x{path}" for path in paths]
    rows = "".join(f'<li><h2><a href="{url}">A headline of some length {n}</a></h2>' for n, url in enumerate(urls))
    story = "<h1>A headline</h1><p>2024-05-01 10:00</p><p>" + "The bridge was opened to traffic again. " * 6
    learned = sample(lambda url: rows if url == "http://a.test/" else story + url, "http://a.test/")[0].result()
    assert all(learned.site.route(page.url) for page in learned.pages)


def test_a_session_id_is_no_part_of_an_address():
    session = "0123456789abcdef0123456789abcdef"
    assert address_of(f"http://www.a.test/t.php?sid={session}&t=1") == address_of("https://a.test/t.php?t=1")
    assert address_of(f"http://a.test/t;jsessionid={session}?t=1").path == "/t?t=1"
    assert address_of("http://a.test/t.php?sid=12").path == "/t.php?sid=12"


def test_a_post_whose_own_url_shows_its_last_page_of_comments():
    site = MadeSite(Scheme("/archives/{id}/", "/archives/{id}/older-{n}", home_page="/page/{n}/"), forum=False)
    for entry in site.entries:
        entry.pages = min(entry.pages, 2)
    site.scheme.links_page_one = True
    for entry in site.entries:
        site._add_post(entry)
        first = site.first_url(entry)
        if entry.pages > 1:
            pager = f'<a href="{first}older-1">1</a> <a href="{first}older-2">2</a>'
            site.pages[first] = site.pages[f"{first}older-2"] = site.pages[f"{first}older-2"].replace("<b>2</b>", pager)
    read = crawl(site.get, site.start)[2]
    assert {f"{site.first_url(entry)}older-1" for entry in site.entries if entry.pages > 1} <= set(read)


def test_categories_that_claim_to_be_articles_are_lists():
    scheme = Scheme("/archives/{id}/", board="/category/{board}/", board_page="/category/{board}/{n}/")
    site = MadeSite(scheme, forum=False)
    claim = '<head><meta property="article:published_time" content="2024-01-01">'
    site.pages = {url: page.replace("<head>", claim) for url, page in site.pages.items()}
    assert set(crawl(site.get, site.start)[2]) == set(site.shows)


def test_a_second_page_counts_even_if_its_one_reply_speaks_of_a_time():
    site = MadeSite(Scheme("/t/{id}.html", "/t/{id}-{n}.html", "/f/{b}", "/f/{b}?page={n}"), forum=True, size=40)
    for url, (_, page) in site.shows.items():
        if page > 1:
            reply = f"class=message>我昨天也去看过，{'确实' * page}是这样。<"
            site.pages[url] = re.sub(r"class=message>[^<]*<", reply, site.pages[url])
            site.pages[url] = re.sub(r"href=/user/\w+>\w+", "href=/user/a>", site.pages[url])
    assert {site.shows[url] for url in crawl(site.get, site.start)[2]} == set(site.shows.values())


def test_replies_whose_subjects_link_to_themselves_are_no_rows():
    site = MadeSite(BOARDS, forum=True, size=40)
    subject = r'\g<0><h3><a href="/p/\1#p\1">Re: something that was said before</a></h3>'
    site.pages = {url: re.sub(r"<div class=post id=p(\d+)>", subject, page) for url, page in site.pages.items()}
    assert {site.shows[url] for url in crawl(site.get, site.start)[2]} == set(site.shows.values())


@pytest.mark.parametrize("name", ["discuz", "phpbb", "wordpress"])
def test_learned_rules_reach_every_page_of_a_recorded_site(shared, name):
    folder = shared / "corpus/sites" / name
    about, recording = json.loads((folder / "site.json").read_text()), learning.Recording(folder)
    routes = [route for _, route in learning.crawl(recording, *learning.learn(recording, about["start_url"]))]
    assert sum(route.role == "content" for route in routes) >= about["content_pages"]
    assert recording.requests <= 1.2 * (about["content_pages"] + about["list_pages"])


def test_the_links_of_a_line_are_no_part_of_its_own_text():
    page = FetchedPage(parse_html('<p>See <a href="/a">the bridge</a></p>', "http://a.test/"))
    assert [line.unlinked_text for line in page.lines] == ["See"]


def test_a_list_that_repeats_its_last_page_for_ever_is_not_walked_far():
    site = MadeSite(Scheme("/t/{id}", None, "/f/{b}", home_page="/?page={n}", numbers=False), forum=True, size=30)

    def get(url):
        number = int(found[1]) if (found := re.search(r"page=(\d+)", url)) else 0
        last = site.get(site.url("/?page=3"))
        return f'{last}<a href="/?page={number + 1}">Next</a>' if number >= 3 else site.get(url)

    assert sum("page=" in url for url, _ in sample(get, site.start)[1]) <= 5


@pytest.mark.parametrize(
    ("form", "unseen"),
    [
        ("/{board}/news/{y}{m}/t{id}.html", "/tenders/open/old/201001/t7.html"),
        ("/{y}-{month}/{id}.html", "/2031-September/7.html"),
    ],
)
def test_rules_cover_sections_and_months_that_the_sample_lacks(form, unseen):
    forms = [form.replace("{month}", month) for month in ("May", "June")]
    forms[1] = forms[1].replace("/news/", "/")
    site = MadeSite(Scheme(forms, board="/{board}/"), forum=False, size=40)
    assert sample(site.get, site.start)[0].result().site.route(site.url(unseen)).role == "content"


@given(st.lists(PATH, min_size=2, max_size=12), st.lists(PATH, max_size=3))
def test_a_wider_pattern_covers_several_and_no_counterexample(paths, others):
    patterns = patterns_of(paths)
    for wider in generalise(patterns, 2, others):
        assert sum(all(map(wider.matches, members)) for members in patterns.values()) >= 2
        assert not any(map(wider.matches, others))


def test_a_link_to_page_one_of_a_thread_is_no_other_thread():
    scheme = Scheme("/t/{slug}.html", None, "/f/{b}", "/f/{b}?page={n}", jump="/t/{slug}-page-1.html")
    site = MadeSite(scheme, forum=True, size=40)
    read = crawl(site.get, site.start)[2]
    assert sorted(site.shows[url] for url in read) == sorted(set(site.shows.values()))
