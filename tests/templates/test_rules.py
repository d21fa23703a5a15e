import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.templates.pages import SITE
from webie.errors import TemplateError
from webie.page import Resolver, parse_html
from webie.templates import Template, load_library


def site_of(body, host="x.test"):
    return Template("x", url_xml=f'<site name="x" kind="forum"><host>{host}</host>{body}</site>').site("http://x.test/")


def links(site, url, *hrefs, encoding="utf-8"):
    body = "".join(f'<a href="{href}">x</a>' for href in hrefs).encode(encoding)
    return [link for link, _ in site.links(parse_html(body, url, f"text/html; charset={encoding}"))]


def test_groups_give_identity_series_and_page():
    site = Template("x", url_xml=SITE).site("http://bbs.news.163.com/")
    first = site.route("http://bbs.news.163.com/bbs/local/12.html")
    second = site.route("https://bbs.news.163.com/bbs/moved/12,02.html?from=hot#p3")
    assert (first.module, first.thread, first.page) == ("bbs_163_topic", "12", None)
    assert (second.module, second.page, second.series) == ("bbs_163_reply", 2, first.series)
    assert first.identity != second.identity
    assert site.route("http://bbs.news.163.com/user/12.html") is None
    assert site.route("http://bbs.news.163.com.evil.test/bbs/local/12.html") is None


def test_a_rule_with_no_groups_keeps_the_query_but_not_the_session():
    site = site_of(r'<url role="list">/list\.php</url>')
    plain = site.route("http://x.test/list.php?a=1&b=2")
    assert site.route(f"http://www.x.test/list.php;jsessionid=9?b=2&sid={'ab' * 16}&a=1&utm_source=z") == plain
    assert site.route("http://x.test/list.php?a=2&b=2") != plain


def test_an_optional_page_is_left_out_of_the_series():
    site = site_of(r'<url role="list" first-page="1">/\w+/index(_{page})?\.html</url>')
    one, same, two = (site.route(f"http://x.test/a/index{n}.html") for n in ("", "_1", "_2"))
    assert one == same
    assert two.series == one.series != site.route("http://x.test/b/index.html").series


def test_a_thread_never_swallows_its_page_number():
    site = site_of(r"<url>/{thread}\.html</url><url>/{thread}-{page}\.html</url>")
    route = site.route("http://x.test/12-3.html")
    assert (route.thread, route.page) == ("12", 3)


@pytest.mark.parametrize("rule", [r"^http://x\.test/a/\d+$", r"a/\d+", r".*\.test/a/\d+", r"^/a/\d{2}", r"/\p{L}/\d+"])
def test_a_rule_may_be_for_the_path_or_the_whole_url(rule):
    site = site_of(f"<url>{rule}</url>")
    assert site.route("https://x.test/a/12")
    assert not site.route("https://x.test/a/12/print")


@pytest.mark.parametrize(
    ("host", "url", "served"),
    [
        ("x.test:8080", "http://x.test:8080/a", True),
        ("x.test:8080", "http://x.test:9090/a", False),
        ("x.test", "http://m.x.test:9090/a", True),
        ("*.x.test", "http://www.x.test/a", True),
        ("*.x.test", "http://ax.test/a", False),
        ("x.test", "http://x.test@y.test/a", False),
    ],
)
def test_hosts(host, url, served):
    assert bool(site_of("<url>/a</url>", host).route(url)) is served


def test_equal_ids_on_two_hosts_are_two_pages():
    site = site_of("<url>/{thread}</url>", "*.x.test")
    assert site.route("http://a.x.test/1").identity != site.route("http://b.x.test/1").identity


def test_links_are_as_the_site_wrote_them_and_one_for_each_page():
    site = site_of(r"<url>/read\.php\?tid-{thread}\.html</url><url>/index\.php\?/topic/{thread}/.*</url>")
    found = links(site, "http://x.test/", "read.php?tid-1.html", "/read.php?tid-1.html#a", "index.php?/topic/2/", "no")
    assert found == ["http://x.test/read.php?tid-1.html", "http://x.test/index.php?/topic/2/"]


def test_a_gbk_page_sends_its_queries_in_gbk():
    site = site_of('<url query="k={thread}">/s</url>')
    assert links(site, "http://x.test/", "/s?k=中文", encoding="gbk") == ["http://x.test/s?k=%D6%D0%CE%C4"]


def test_rule_options_reach_the_route():
    route = site_of('<url extractor="tables" keywords="中标" scope="row" render="true">/a</url>').route(
        "http://x.test/a"
    )
    assert (route.extractor, route.keywords, route.scope, route.render) == ("tables", "中标", "row", True)


def test_a_rule_that_never_finishes_is_reported(monkeypatch):
    monkeypatch.setattr("webie.templates.patterns.TIMEOUT", 0.02)
    with pytest.raises(TemplateError, match=r"x\.xml:1: .* took over"):
        site_of(r"<url>/(a|aa|\w\w?)+(?=b)\1c</url>").route("http://x.test/" + "a" * 200 + "c")


def test_secrets_come_from_the_environment_or_a_file(home, monkeypatch):
    template = site_of(
        '<header name="Referer">http://x.test/</header><cookie name="auth" env="X_AUTH"/><cookie file="c.txt"/>'
        '<proxy env="X_VIA"/>'
    ).template
    with pytest.raises(TemplateError, match="X_AUTH, which is not set"):
        template.cookies()
    monkeypatch.setenv("X_AUTH", "s3cret")
    monkeypatch.setenv("X_VIA", "http://127.0.0.1:3128")
    (home / "c.txt").write_text("Cookie: a=1; b=x=y;\n", encoding="utf-16")
    assert template.cookies() == {"auth": "s3cret", "a": "1", "b": "x=y"}
    assert (template.headers(), template.proxy()) == ({"Referer": "http://x.test/"}, "http://127.0.0.1:3128")


QUERY = [
    "mod=viewthread",
    "mod=post",
    "mod=forumdisplay",
    "tid=3",
    "fid=2",
    "page=2",
    "amp;tid=4",
    "t=1",
    "p=2",
    "gid=1",
]


@pytest.mark.parametrize("engine", ["discuz", "phpbb", "wordpress"])
@given(
    path=st.sampled_from(["", "./", "forum.php", "viewtopic.php", "../b/forum.php", "thread-1-2-1.html", "a-b/", "/"]),
    query=st.lists(st.sampled_from(QUERY), max_size=3),
)
def test_the_link_filter_lets_through_all_that_a_rule_matches(engine, path, query):
    site = load_library().site(engine, "http://x.test/b/")
    href, resolve = f"{path}?{'&'.join(query)}" if query else path, Resolver("http://x.test/b/forum.php")
    if site.route(resolve(href)):
        assert site._link_filter.candidates([href], resolve, resolve.folder) == [resolve(href)]


def test_wordpress_archives_are_followed_only_where_needed():
    site = load_library().site("wordpress", "http://x.test/")
    archives = ["/category/a/", "/tag/b/", "/tag/b/page/2/", "/2025/01/"]
    assert links(site, "http://x.test/", "/page/2/", *archives) == ["http://x.test/page/2/"]
    assert links(site, "http://x.test/", *archives) == ["http://x.test/category/a/"]
    assert links(site, "http://x.test/tag/b/", *archives) == ["http://x.test/tag/b/", "http://x.test/tag/b/page/2/"]


def test_wordpress_follows_its_own_later_pages_but_no_link_to_one_comment():
    site = load_library().site("wordpress", "http://x.test/")
    own = ["/a-b/comment-page-1/#comments", "/a-b/2/"]
    found = links(site, "http://x.test/a-b/", *own, "/a-b/comment-page-2/#comment-9", "/other/comment-page-1/")
    assert found == ["http://x.test/a-b/comment-page-1/", "http://x.test/a-b/2/"]
