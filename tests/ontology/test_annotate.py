import json

import pytest
from hypothesis import given
from hypothesis import strategies as st
from lxml import etree, html

from webie.ontology import Annotator, suggest_terms
from webie.ontology.markup import to_html, to_json, to_xml
from webie.ontology.relevance import RELEVANT, relevance
from webie.ontology.sentences import LONGEST_SENTENCE, split_sentences

PIECES = [
    "栈",
    "快速排续",
    "张伟",
    "·",
    "《",
    "》",
    "。",
    "\r\n",
    " ",
    "<b>&",
    "3.5万元",
    "5月1日",
    "Dr. A",
    "\x1b",
    "\ud800",
]
TEXT = st.lists(st.one_of(st.sampled_from(PIECES), st.text(max_size=3)), max_size=20).map("".join)


def found(document, *types):
    return [(each.text, each.type) for each in document.annotations if each.type in types]


def test_sentences():
    text = "他读了《你好！世界》。“好吗？”她问。\nDr. J. Smith paid 3.5 dollars. It was\nenough! Yes"
    assert [text[start:end] for start, end in split_sentences(text)] == [
        "他读了《你好！世界》。",
        "“好吗？”",
        "她问。",
        "Dr. J. Smith paid 3.5 dollars.",
        "It was\nenough!",
        "Yes",
    ]
    assert max(end - start for start, end in split_sentences("没有句号，" * 1000)) <= LONGEST_SENTENCE


def test_terms_carry_their_place_in_the_ontology(course):
    terms = [a for a in Annotator(course).annotate("好。平衡二叉树在图书馆用快排。").annotations if a.type == "Lookup"]
    assert [each[:8] for each in terms] == [
        ("Lookup", "平衡二叉树", 2, 7, 2, "数据结构", "class", "平衡二叉树"),
        ("Lookup", "快排", 12, 14, 2, "算法", "instance", "排序算法"),
    ]


@pytest.mark.parametrize(
    "written, meant",
    [
        ("快速排续", "快速排序"),
        ("平衡二插树", "平衡二叉树"),
        ("linked lists", "链表"),
        ("algoritm", "算法"),
        ("stock", None),
    ],
)
def test_near_misses(course, written, meant):
    def terms(**options):
        annotations = Annotator(course, **options).annotate(f"这是 {written} 。").annotations
        return [(a.text, a.feature("name")) for a in annotations if a.feature("match") == "fuzzy"]

    assert terms() == ([(written, meant)] if meant else [])
    assert terms(fuzzy=False) == []


def test_another_name_is_no_near_miss(make_ontology):
    path = make_ontology("北京大学/学校 第一中学/学校")
    assert found(Annotator(path).annotate("南京大学和第二中学"), "Lookup") == []


def test_names_and_values(course):
    text = (
        "2019年3月5日，张伟在上海向北京星河科技有限公司支付3.5万元，买了12本《红楼梦》。Mr. Brown left France in 1887."
    )
    kinds = ("Date", "Person", "Location", "Organization", "Money", "Number", "Title")
    assert found(Annotator(course).annotate(text), *kinds) == [
        *zip(["2019年3月5日", "张伟", "上海", "北京星河科技有限公司", "3.5万元", "12", "红楼梦"], kinds, strict=True),
        ("Brown", "Person"),
        ("France", "Location"),
        ("1887", "Date"),
    ]


def test_lexicon_and_stop_words(course):
    annotator = Annotator(course, lexicon={"并查集": "n"}, more_stop_words=["苹果"])
    tokens = [each for each in annotator.annotate("并查集的苹果，3").annotations if each.type == "Token"]
    assert (tokens[0].text, tokens[0].feature("category")) == ("并查集", "n")
    assert [token.kind for token in tokens] == ["word", "stop", "stop", "punctuation", "number"]


@given(TEXT)
def test_offsets_hold_in_every_output(course, text):
    document = Annotator(course).annotate(text)
    for each in document.annotations:
        assert text[each.begin : each.end] == each.text != ""
        assert document.sentences[each.sentence - 1][0] <= each.begin
    record = json.loads("".join(to_json([("a", document)])).encode())
    assert all(record["text"][each["begin"] : each["end"]] == each["text"] for each in record["annotations"])
    root = etree.fromstring("".join(to_xml([('"a"', document)], True)).encode())
    source, elements = root.findtext("document/text"), root.findall(".//annotation")
    assert [source[int(e.get("begin")) : int(e.get("end"))] for e in elements] == [e.text for e in elements]
    assert len(elements) == len(document.annotations)


def test_xml_has_the_fields_of_semantic_annotation(course):
    root = etree.fromstring("".join(to_xml([("a", Annotator(course).annotate("栈的"))])).encode())
    lookup, token = root.iter("annotation")
    assert lookup.keys()[:8] == ["id", "type", "kind", "majorType", "minorType", "begin", "end", "sentenceid"]
    assert token.get("type") == "Token"


def test_html_highlights_and_keeps_text_as_text(course):
    text = "<script>alert(1)</script>栈和队列"
    page = html.fromstring("".join(to_html([("<i>", Annotator(course).annotate(text))])))
    assert not page.xpath("//script | //i")
    assert page.find(".//p").text_content() == text
    assert page.xpath("//p/mark[contains(@title, 'Lookup')]/text()") == ["栈", "队列"]


def test_suggestions_are_frequent_whole_and_new(course):
    texts = ["红黑树是一种二叉排序树。红黑树的查找很快。", "我们的红黑树和二叉排序树。苹果。"]
    assert [(s.term, s.count, s.documents) for s in suggest_terms(texts, course)] == [("红黑树", 3, 2)]


def test_relevance_with_a_small_ontology(make_ontology):
    small = make_ontology("青霉素/药物 肺炎/疾病", "使用/人物/药物 生产商/药物/公司")
    filler = "今天的会议在下午三点结束，大家都很高兴。" * 15
    assert relevance(filler + "青霉素对肺炎有效，但青霉素会引起过敏。" * 2, small) > RELEVANT
    assert relevance(filler + "这家公司的重要人物使用了新的生产商。" * 3, small) < RELEVANT


def test_relevance(course):
    filler = "今天的天气不错，大家都出门散步去了。" * 60
    lesson = "二叉树的先序遍历可以借助栈实现，层次遍历则借助队列。二叉排序树和平衡二叉树用于查找。" * 10
    assert min(relevance(lesson + filler, course), relevance("二叉树的遍历", course)) > RELEVANT
    assert max(relevance(f"{filler}如图，树下有人删除了照片。", course), relevance("联系我们", course)) < RELEVANT


@pytest.mark.parametrize(
    "text, signed",
    [
        ("气温-5度，下降到-7，是负2", ["-5", "-7", "负2"]),
        ("It was -5 (−3), or -$4.", ["-5", "−3", "-$4"]),
        ("3-5个，3万-5万元，5%-10%，3公斤-5公斤，pages 3 -5", []),
        ("歼-20，东风-41，A-5，(010)-123，3胜2负1平，肩负3项任务", []),
    ],
)
def test_a_minus_sign_is_no_dash(course, text, signed):
    values = found(Annotator(course).annotate(text), "Number", "Money")
    assert [value for value, _ in values if not value[0].isdigit()] == signed


def test_known_terms_in_a_row_are_not_suggested(course):
    assert suggest_terms(["二叉树算法。二叉树算法。"], course) == []
