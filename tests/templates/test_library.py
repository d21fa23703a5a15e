import gc
import pickle
import re
import weakref

import pytest

import webie
from tests.templates.pages import PARSE, SITE, TOPIC_URL, install, thread
from webie.errors import TemplateError
from webie.page import parse_html
from webie.templates import Template, library, load_library


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("//h1", "//h1[", 'parse_templates/mine.xml:3: <title> cannot use "//h1["'),
        ("//h1", "//h1[start-with(., 'a')]", "mine.xml:3: <title> cannot use"),
        ("//h1", "//o:p", "namespace prefix"),
        ("//h1", "//h1[re:test(., 'a(?=b)')]", "look-around"),
        ("//h1", "h1.title", 'write "css:h1.title"'),
        ("//h1", "css:h1[", "mine.xml:3"),
        ("//h1", "json:a[", "mine.xml:3"),
        ("//h1", "", "it is empty"),
        ("author>", "auther>", 'mine.xml:7: there is no element "auther". Did you mean "author"?'),
        ("author>", "ip>", '<field name="ip">'),
        ("select=", "selct=", 'Did you mean "select"?'),
        ("</posts>", "", "not well-formed"),
        ("{thread},", "(?P<id>\\d+),", "url_templates/mine.xml:6: this is not well-formed XML"),
        ("{thread},", "a?b=1&c", "write & as &amp;"),
        ("{thread},", "({thread},", 'mine.xml:6: "/bbs/\\w+/({thread},{page}\\.html" is not a regular expression'),
        ('"bbs_163_reply"', '"bbs163_reply"', 'Did you mean "bbs_163_reply"?'),
        ('kind="forum"', 'kind="bbs"', "mine.xml:1"),
        ("Asia/Shanghai", "Beijing", "is not a time zone"),
        ("bbs.*.163.com", "bbs.163.com/list", 'mine.xml:3: "bbs.163.com/list" is not a host'),
    ],
)
def test_a_broken_template_is_reported_at_load(home, old, new, message):
    install(home, SITE.replace(old, new), PARSE.replace(old, new))
    with pytest.raises(TemplateError, match=re.escape(message)):
        load_library()


def test_a_file_in_the_wrong_folder(home):
    install(home, site=PARSE)
    with pytest.raises(TemplateError, match="starts with <site>"):
        load_library()


def test_an_external_entity_is_never_read(home):
    (home / "secret.txt").write_text("//h1")
    entity = f'<!DOCTYPE templates [<!ENTITY e SYSTEM "file://{home}/secret.txt">]>'
    install(home, parse=entity + PARSE.replace("//h1", "&e;"))
    with pytest.raises(TemplateError, match="not well-formed"):
        load_library()


@pytest.mark.parametrize("declared", ["UTF-8", "gb2312", None])
@pytest.mark.parametrize("real", ["utf-8", "utf-8-sig", "gbk", "utf-16"])
def test_any_mix_of_real_and_declared_encoding(home, real, declared):
    declaration = f'<?xml version="1.0" encoding="{declared}"?>\r\n' if declared else ""
    text = declaration + PARSE.replace("//h1", "<!-- 朱镕基的标题 -->//h1[contains(., '地铁')]")
    install(home, parse=text.encode(real))
    assert webie.extract(thread(), TOPIC_URL).template == "bbs_163"


def test_the_users_come_first_then_the_shipped_then_the_learned(home):
    page = parse_html('<meta name="generator" content="Discuz! X3.4">', TOPIC_URL)
    install(home, SITE.replace('name="bbs_163"', 'name="learned"').replace("163.com", "x.test"), subfolder="learned")
    page.url = page.url.replace("163.com", "x.test")
    assert load_library().site_for_page(page).template.name == "discuz"
    assert load_library(shipped=False).site_for_page(page).template.name == "learned"
    install(home, SITE.replace("163.com", "x.test"))
    assert load_library().site_for_page(page).template.name == "bbs_163"


def test_in_a_checkout_the_users_folder_is_the_shipped_one(home, monkeypatch):
    monkeypatch.setattr(library, "SHIPPED", home.resolve())
    install(home)
    install(home, SITE.replace('name="bbs_163"', 'name="learned"'), subfolder="learned")
    assert [template.name for template in load_library().url_templates] == ["bbs_163", "learned"]
    assert [template.name for template in load_library(shipped=False).url_templates] == ["learned"]


def test_two_files_cannot_share_a_name(home):
    install(home)
    install(home, name="other.xml")
    with pytest.raises(TemplateError, match="already the name of url_templates/mine"):
        load_library()


def test_an_edit_is_seen_by_the_next_call(home):
    install(home)
    assert webie.extract(thread(), TOPIC_URL).posts[0].board == "本地"
    install(home, parse=PARSE.replace("last()", "1"))
    assert webie.extract(thread(), TOPIC_URL).posts[0].board == "首页"


def test_save_replaces_only_its_own_unedited_files(home):
    first, second = Template("t", PARSE, SITE), Template("t", PARSE.replace("//h1", "//h2"), SITE)
    paths = first.save(home)
    assert second.save(home) == paths
    assert "//h2" in Template.load(*paths).parse_xml
    edited = paths[1].read_text("utf-8").replace("//h2", "//h3")
    paths[1].write_text(edited, "utf-8")
    assert first.save(home)[1].name == "t.xml.new"
    assert paths[1].read_text("utf-8") == edited


def test_a_template_can_go_to_another_process():
    assert pickle.loads(pickle.dumps(Template("t", PARSE, SITE))).site(TOPIC_URL).route(TOPIC_URL).thread == "12"


def test_a_name_cannot_leave_the_folder():
    with pytest.raises(TemplateError, match="cannot name"):
        Template("../t", PARSE)


def test_a_new_file_leaves_the_others_as_they_were_loaded(home):
    install(home)
    before = load_library()
    install(home, SITE.replace('name="bbs_163"', 'name="learned"'), subfolder="learned")
    after = load_library()
    assert after.named("learned") and not before.named("learned")
    assert after.named("bbs_163") is before.named("bbs_163")
    assert after.own_layouts[0] is before.own_layouts[0]


def test_an_older_library_keeps_no_sites_alive(home):
    older = load_library()
    site = weakref.ref(older.site("discuz", "http://first.test/"))
    install(home)
    for number in range(library._REMEMBERED_SITES):
        load_library().site("discuz", f"http://{number}.test/")
    gc.collect()
    assert site() is None
