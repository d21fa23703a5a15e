import base64
import json
from contextlib import suppress
from email.message import EmailMessage

import pytest
from hypothesis import given
from hypothesis import strategies as st
from lxml import etree

import webie
from tests.support.documents import SCAN, WORD, compound_file, doc, docx, paragraph, pdf
from tests.support.site import Server
from webie.documents import format_of
from webie.documents.output import to_xml
from webie.errors import InputError, LimitError
from webie.extraction import read_document

FEED = """<?xml version="1.0" encoding="{encoding}"?>
<rss version="2.0"><channel><title>城市新聞</title><link>http://news.test/</link>
<item><title>捷運明年動工</title><link>/a/1</link><pubDate>2026-03-05 14:02</pubDate>
<description>&lt;p&gt;市政府表示，新的路線將在明年春天開始施工。&lt;/p&gt;</description></item>
<item><title>A & B</title><link>/a/2</link><pubDate>Thu, 05 Mar 2026 09:00:00 +0100</pubDate></item>
</channel></rss>"""
PROSE = "记者从市交通局获悉，地铁三号线将于下月开通试运营，全线共设二十四座车站，沿线居民的出行时间将明显缩短。"


def mail(**attachments):
    message = EmailMessage()
    message["From"], message["Subject"] = "李明 <li@mail.test>", "会议纪要"
    message["Date"] = "Thu, 05 Mar 2026 14:02:00 +0800"
    message.set_content("请查收附件。")
    message.add_alternative("<p>请查收<b>附件</b>。</p>", subtype="html")
    for name, data in attachments.items():
        message.add_attachment(data, "application", "octet-stream", filename=name)
    return message.as_bytes()


def test_third_party_files_have_their_words(shared):
    folder = shared / "corpus" / "formats"
    for case in map(json.loads, (folder / "expected.jsonl").read_text().splitlines()):
        for content_type in (case["content_type"], None) if case["kind"] == "document" else ():
            text = webie.extract((folder / case["file"]).read_bytes(), content_type=content_type).text
            assert [part for part in case["must_contain"] if part not in text] == [], case["file"]


@pytest.mark.parametrize(
    ("body", "content_type", "format"),
    [
        (b"<p>x</p>", None, "html"),
        (b"<?xml version='1.0'?><!DOCTYPE html><html>", "application/xml", "html"),
        (b"Warning: no database<br><div>x</div>", None, "html"),
        (b"just words", "text/html", "html"),
        (b"<html>no such file", "application/pdf", "html"),
        (b"%PDF-1.7", "text/html", "pdf"),
        (b"<!-- a --><rss version='2.0'>", "text/html", "feed"),
        (b"<notes><n>x</n></notes>", None, "xml"),
        (b"use <br> and </div>", "text/plain", "text"),
        (b"Notes\nuse <br> here\nif a<b\nclose with </p>", None, "text"),
        (b"Notes\n```\n<html><body></body></html>\n```", None, "text"),
        (b"<p> opens, </p> closes", "text/markdown", "text"),
        (b"Notice: x\n\nline 3\n<!DOCTYPE html>\n<html>", None, "html"),
        (b"<Botany> reading notes", None, "text"),
        pytest.param(b"<note>" + b"words " * 1000 + b"</note>", None, "xml", id="closed late"),
        (b"Name: Li\nAge: 30\n", None, "text"),
        (b"Subject: x\r\nFrom: a@b.test\r\n\r\nhello", None, "mail"),
        (b"Subject: x\rFrom: a@b.test\r\rhello", None, "mail"),
        (b"# a\n@prefix a: <urn:a> .", None, "rdf"),
        ("一些文字".encode("utf-16"), None, "text"),
        (b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR\0\0", None, "binary"),
    ],
)
def test_the_bytes_tell_the_format(body, content_type, format):
    assert format_of(body, content_type) == format


def test_pdf_lines_are_joined_and_running_heads_dropped():
    first = ["季 度 报 告", "第⼀部分介绍⻓期以来的⼯作情况以及快速排", "序的原理。", "1"]
    second = ["季度报告", "第二部分说明下一步的计划，包括新建的哈希", "2"]
    page = webie.extract(pdf(first, second, ["季度报告", "表和人员安排。", "3"]))
    assert page.title == "季度报告"
    assert page.posts[0].text.split("\n")[1:] == [
        "第一部分介绍长期以来的工作情况以及快速排序的原理。",
        "第二部分说明下一步的计划，包括新建的哈希表和人员安排。",
    ]


def test_a_partly_scanned_pdf_says_what_is_missing():
    document = read_document(pdf(["封面"], SCAN))
    assert document.text == "封面"
    assert "1 of its 2 pages are scanned" in document.problems[0]


def test_docx_has_all_that_word_shows():
    box = f"<w:txbxContent>{paragraph('文本框')}</w:txbxContent>"
    body = (
        paragraph("标题")
        + '<w:p><w:hyperlink r:id="a"><w:r><w:t>链接</w:t></w:r></w:hyperlink><w:ins><w:r><w:t>新</w:t></w:r></w:ins>'
        + "<w:del><w:r><w:delText>旧</w:delText></w:r></w:del></w:p>"
        + f"<w:p><mc:Choice>{box}</mc:Choice><mc:Fallback>{box}</mc:Fallback></w:p>"
        + f"<w:tbl><w:tr><w:tc>{paragraph('甲')}</w:tc><w:sdt><w:tc>{paragraph('乙')}</w:tc></w:sdt></w:tr></w:tbl>"
    )
    parts = {
        "word/footnotes.xml": f"<w:footnotes {WORD}>{paragraph('脚注')}</w:footnotes>",
        "word/_rels/document.xml.rels": '<Relationships><Relationship Id="a" Target="http://a.test/"/></Relationships>',
    }
    document = read_document(docx(body, parts))
    assert document.text == "标题\n链接新\n文本框\n甲 乙\n脚注"
    assert document.tables == [[["甲", "乙"]]]
    assert [link[:2] for link in document.links] == [("http://a.test/", "链接")]


def test_doc_pieces_come_in_order_without_field_codes():
    link = '\x13 HYPERLINK "http://a.test/" \x14here\x15\r'
    document = read_document(doc("通知😀\r详见", link, "姓名\x07年龄\x07\x07李明\x0730\x07\x07"))
    assert document.text == "通知😀\n详见here\n姓名 年龄\n李明 30"
    assert [link.url for link in document.links] == ["http://a.test/"]


def test_doc_leaves_out_tracked_deletions():
    assert webie.extract(doc("会议在周一周二举行", deleted="周一")).text == "会议在周二举行"


def test_a_doc_that_is_really_rtf_or_flat_xml():
    rtf = rb"{\rtf1\ansi\ansicpg936 \'cd\'a8\'d6\'aa\par \u20320?\u22909?}"
    flat = f"<?xml version='1.0'?><w:document {WORD}><w:body>{paragraph('通知')}</w:body></w:document>"
    assert webie.extract(rtf, content_type="application/msword").text == "通知\n你好"
    assert webie.extract(flat.encode(), content_type="application/msword").text == "通知"


def test_mail_is_read_with_its_attachments():
    page = webie.extract(mail(a=docx(paragraph("决议内容")), b=pdf(SCAN)))
    (post,) = page.posts
    assert (post.title, post.author, post.published.isoformat()) == ("会议纪要", "李明", "2026-03-05T14:02:00+08:00")
    assert post.text == "请查收附件。\n决议内容"
    assert "attachment b" in post.extra["unread"]


@pytest.mark.parametrize(
    "subject", [b"=?gb2312?B?%b?=" % base64.b64encode("朱镕基的讲话".encode("gbk")), "朱镕基的讲话".encode("gbk")]
)
def test_mail_labelled_gb2312_is_gbk(subject):
    head = b"From: a@b.test\nSubject: %b\nContent-Type: text/plain; charset=gb2312\n\n" % subject
    assert webie.extract(head + "陶喆".encode("gbk")).text == "朱镕基的讲话\n陶喆"


@pytest.mark.parametrize(
    ("declared", "real"), [("big5", "big5"), ("utf-8", "gbk"), ("gb2312", "utf-8"), ("utf-16",) * 2]
)
def test_a_feed_gives_a_post_an_entry(declared, real):
    first, second = webie.extract(FEED.format(encoding=declared).encode(real)).posts
    assert (first.url, first.board, first.title) == ("http://news.test/a/1", "城市新聞", "捷運明年動工")
    assert first.text == "市政府表示，新的路線將在明年春天開始施工。"
    assert first.published.isoformat() == "2026-03-05T14:02:00+08:00"
    assert (second.title, second.published.isoformat()) == ("A & B", "2026-03-05T09:00:00+01:00")


def test_xml_and_rdf_give_their_words():
    xml = '<!DOCTYPE book [<!ENTITY c "课程">]>'
    xml += '<book><title>&c;</title><para>栈是<em>线性表</em>。</para><v n="队列"/></book>'
    assert webie.extract(xml).text == "课程\n栈是线性表。\n队列"
    turtle = '@prefix : <urn:x#> . :a :label "栈" ; :kind :b . :b :label "线性表" .'
    assert "kind: 线性表" in webie.extract(turtle).text


LOCKED = b"/Encrypt<</Filter/Standard/V 1/R 2/P -4/O<%b>/U<%b>>>/ID[<00><00>]" % (b"11" * 32, b"22" * 32)
LAUGHS = "".join(f'<!ENTITY e{n + 1} "{f"&e{n};" * 10}">' for n in range(9))
REFUSED = {
    "scanned PDF": (pdf(SCAN), "scanned"),
    "locked PDF": (pdf(["words"], trailer=LOCKED), "encrypted"),
    "cut PDF": (b"%PDF-1.4\n1 0 obj", "damaged"),
    "locked doc": (doc("x", flags=0x100), "encrypted"),
    "locked docx": (compound_file({"EncryptedPackage": b""}), "encrypted"),
    "workbook": (compound_file({"Workbook": b""}), "not Word's"),
    "cut doc": (doc("x")[:1600], "damaged"),
    "cut docx": (docx(paragraph("x"))[:60], "damaged"),
    "pictures only": (docx("<w:p/>"), "scanned"),
    "sealed mail": (b"From: a@b.test\nContent-Type: application/pkcs7-mime\n\nxx", "encrypted"),
    "nested mail": (b"From: a@b.test\nContent-Type: message/rfc822\n\n" * 900, "limit of 20"),
    "entity bomb": (f'<!DOCTYPE n [<!ENTITY e0 "ha">{LAUGHS}]><n>&e9;</n>'.encode(), "Entities"),
    "feed bomb": (f'<!DOCTYPE rss [<!ENTITY e0 "ha">{LAUGHS}]><rss><title>&e9;</title></rss>'.encode(), "Entities"),
    "picture": (b"GIF89a\1\0\1\0\0\0\0", "no document"),
}


@pytest.mark.parametrize("name", REFUSED)
def test_what_cannot_be_read_says_why(name):
    body, cause = REFUSED[name]
    with pytest.raises(InputError, match=cause):
        webie.extract(body)


def test_large_files_and_zip_bombs_are_refused():
    for body in (docx(" " * (101 << 20)), b"%PDF" + bytes(21 << 20)):
        with pytest.raises(LimitError):
            webie.extract(body)


@pytest.mark.parametrize("root", ["n", "rss", "RDF"])
def test_no_other_file_or_server_is_read(home, root):
    (secret := home / "secret.txt").write_text("password")
    with Server() as server:
        for place in (secret.as_uri(), server.url):
            for doctype in (f'[<!ENTITY x SYSTEM "{place}">]', f'SYSTEM "{place}"'):
                with suppress(InputError):
                    page = webie.extract(
                        f"<!DOCTYPE {root} {doctype}><{root}><channel><title>&x;</title></channel></{root}>"
                    )
                    assert "password" not in page.text
            with suppress(InputError):
                assert "password" not in webie.extract(place, content_type="application/rss+xml").text
        assert not server.log


@given(
    st.sampled_from(
        [doc("通知", "abc"), docx(paragraph("通知")), pdf(["通知"]), mail(), FEED.encode(), rb"{\rtf1 \u1?}"]
    ),
    st.lists(st.tuples(st.floats(0, 1, exclude_max=True), st.integers(0, 255)), min_size=1, max_size=20),
)
def test_a_damaged_file_is_read_or_refused(whole, changes):
    data = bytearray(whole)
    for place, value in changes:
        data[int(place * min(len(data), 2048))] = value
    with suppress(InputError):
        assert etree.fromstring("".join(to_xml([("x", read_document(bytes(data)))])).encode()) is not None


def test_pages_are_classed_and_read_by_class():
    menu = '<nav><a href="/">首页</a> <a href="/about">关于我们</a></nav>'
    rows = "".join(
        f'<li><a href="/a/{n}.html">关于第{n}次居民代表会议的通知</a> 2026-03-0{n}</li>' for n in range(1, 9)
    )
    cells = "".join(f"<tr><td>城市{n}</td><td>{n}00</td><td>{n}.5%</td></tr>" for n in range(9))
    notice = (
        "<p>项目编号：ZB-2026-01</p><p>采购人：城东中学</p><p>预算金额：35万元</p><p>代理机构：诚信招标有限公司</p>"
    )
    directory, table, record, article = (
        read_document(f"<html><title>{title}</title>{menu}<h1>{title}</h1>{body}", "http://a.test/")
        for title, body in [
            ("通知公告", f"<ul>{rows}</ul>"),
            ("人口统计", f"<table><tr><th>城市</th><th>人口</th><th>增幅</th></tr>{cells}</table>"),
            ("教学设备采购招标公告", notice),
            ("三号线下月开通", f"<div><p>{PROSE}</p><p>{PROSE}另据了解。</p></div>"),
        ]
    )
    assert (directory.page_class, directory.posts) == ("directory", [])
    assert directory.links[2][:2] == ("http://a.test/a/1.html", "关于第1次居民代表会议的通知")
    assert (table.page_class, table.tables[0][1]) == ("structured", ["城市0", "000", "0.5%"])
    assert record.page_class == "structured"
    assert "城东中学" in record.fields.values()
    assert (article.page_class, article.text) == ("content", f"三号线下月开通\n{PROSE}\n{PROSE}另据了解。")


def test_commands_take_any_format(cli, home):
    (folder := home / "notes").mkdir()
    (folder / "a.pdf").write_bytes(pdf(["快速排序由霍尔提出。"]))
    (folder / "logo.gif").write_bytes(REFUSED["picture"][0])
    (folder / "scan.pdf").write_bytes(pdf(SCAN))
    shown = cli("extract", folder, code=1)
    assert "快速排序由霍尔提出。" in shown.stdout
    assert "1 of the files could not be read" in shown.stderr
    done = cli("ontology", "convert", folder, code=1)
    assert etree.fromstring(done.stdout.encode()).xpath("document[@format='pdf']/body/p/text()") == [
        "快速排序由霍尔提出。"
    ]
    assert "scan.pdf: This PDF has no text" in done.stderr
    assert "logo.gif" not in done.stderr


def test_wrapped_chinese_is_joined_but_a_list_is_not():
    prose = "快速排序由霍尔提出，它采用分治的办法。" * 7
    wrapped = "\n".join(prose[at : at + 36] for at in range(0, len(prose), 36))
    assert read_document(f"讲义\n{wrapped}\n下一段。".encode()).body == f"讲义\n{prose}\n下一段。"
    listed = "\n".join(["关于做好本学期期末考试和课程设计安排以及成绩录入工作的补充通知"] * 4)
    assert read_document(listed.encode()).body == listed


def test_wrapped_english_is_joined_but_headings_and_lists_are_not():
    heading = "Some notes on the things that were said at the meeting in spring"
    prose = "It was agreed by all of those who came that the club would not ask\nMary to pay. She was glad."
    listed = "Bring the tables and the chairs from the hall to the garden\n" * 3
    body = read_document(f"{heading}\n\n{prose}\n\n{listed}".encode()).body
    assert body == "\n".join([heading, prose.replace("\n", " "), listed.strip()])


def test_an_mbox_has_a_part_for_each_message():
    messages = mail(), b"Subject: two\n\n>From here on\n", REFUSED["sealed mail"][0]
    box = read_document(b"".join(b"From li@mail.test Mon Mar  2 10:00:00 2026\n%b\n" % each for each in messages))
    assert [part.text for part in box.parts] == ["会议纪要\n请查收附件。", "two\nFrom here on"]
    assert "message 3" in box.problems[0]


def test_xml_keeps_the_attributes_of_elements_with_content():
    xml = '<all xml:lang="zh"><item name="栈"><note>后进先出</note></item><item name="队列">先进先出</item></all>'
    assert read_document(xml).body == "栈\n后进先出\n队列\n先进先出"
