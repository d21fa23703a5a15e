import io

import pytest
from hypothesis import given
from hypothesis import strategies as st
from pyoxigraph import Quad, RdfFormat, Store, parse

from webie import extract_triples, load_ontology
from webie.extraction import read_document
from webie.ontology.rdf import ontology_graph, to_graph, write_triples


def facts(text, ontology):
    return "; ".join(f"{t.subject} {t.predicate} {t.object}" for t in extract_triples(text, ontology=ontology))


@pytest.mark.parametrize(
    "text, expected",
    [
        ("华为的创始人是任正非。", "华为 创始人 任正非"),
        ("任正非是华为的创始人。", "华为 创始人 任正非"),
        ("腾讯的创始人是马化腾和张志东。", "腾讯 创始人 马化腾; 腾讯 创始人 张志东"),
        ("华为成立于1987年，注册资本为403亿元。", "华为 成立时间 1987年; 华为 注册资本 403亿元"),
        ("鲁迅1881年9月25日出生于绍兴。", "鲁迅 出生日期 1881年9月25日; 鲁迅 出生地 绍兴"),
        ("华为收购了特斯拉。", "华为 收购 特斯拉"),
        ("特斯拉于2010年被华为收购。", "华为 收购 特斯拉"),
        ("感冒的表现包括发热、咳嗽和头痛。", "感冒 表现 发热; 感冒 表现 咳嗽; 感冒 表现 头痛"),
        ("李明毕业于清华大学，王芳毕业于北京大学。", "李明 毕业院校 清华大学; 王芳 毕业院校 北京大学"),
        ("李明的妻子是王芳。", "李明 妻子 王芳; 王芳 丈夫 李明"),
        ("华为的总部在深圳和上海。", "华为 总部 深圳"),
        # Domain and range
        ("华为的创始人是北京大学。", ""),
        ("感冒的创始人是任正非。", ""),
        ("华为的成立时间是任正非。", ""),
        ("特斯拉是华为的对手。", ""),
        ("李明起诉了星河科技有限公司。", ""),
        # Denials, questions and suppositions
        ("马云并非华为的创始人。", ""),
        ("李明从未在华为任职。", ""),
        ("李明未毕业于清华大学。", ""),
        ("《英雄》不是由冯小刚导演的。", ""),
        ("不是冯小刚导演的《英雄》。", ""),
        ("华为否认收购特斯拉。", ""),
        ("任正非是华为的创始人吗？", ""),
        ("华为可能收购特斯拉。", ""),
        ("华为将收购特斯拉。", ""),
        ("华为将总部设在深圳。", "华为 总部 深圳"),
        ("华为放弃收购特斯拉。", ""),
        ("华为收购特斯拉失败。", ""),
        ("除了收购特斯拉，华为还在扩张。", "华为 收购 特斯拉"),
        ("如果华为收购特斯拉，就好了。", ""),
        ("华为的创始人不是马云，而是任正非。", "华为 创始人 任正非"),
        ("《不能说的秘密》由周杰伦导演。", "不能说的秘密 导演 周杰伦"),
        ("《英雄》不是喜剧，由张艺谋导演。", "英雄 导演 张艺谋"),
        ("华为创始人任正非不喜欢开会。", "华为 创始人 任正非"),
        ("李明不仅毕业于清华大学，还任职于华为。", "李明 毕业院校 清华大学; 李明 任职于 华为"),
    ],
)
def test_chinese(business, text, expected):
    assert facts(text, business) == expected


@pytest.mark.parametrize(
    "text, expected",
    [
        ("Acme was founded by Ann Lee and Tom Hill.", "Acme foundedBy Ann Lee; Acme foundedBy Tom Hill"),
        ("Bill Gates founded Microsoft in 1975.", "Microsoft foundedBy Bill Gates"),
        ("The CEO of Acme is Ann Lee.", "Acme hasCEO Ann Lee"),
        ("Acme's CEO is Ann Lee.", "Acme hasCEO Ann Lee"),
        (
            "Marie Curie was born in Warsaw on 7 May 1867.",
            "Marie Curie birthPlace Warsaw; Marie Curie birthDate 7 May 1867",
        ),
        ("YouTube was acquired by Google.", "Google acquired YouTube"),
        ("Aspirin treats headaches.", "Aspirin treats headaches"),
        ("Return to the Hills is a 1984 novel by Ann Lee.", "Return to the Hills author Ann Lee"),
        ("John Smith of Globex founded Acme.", "Acme foundedBy John Smith"),
        ("Acme was founded by John Smith of Globex.", "Acme foundedBy John Smith"),
        (
            "As every child in this town is told at school, Acme was founded by\nAnn Lee.",
            "Acme foundedBy Ann Lee",
        ),
        ("It has been shown again and again that a good doctor should not use\nAspirin to treat headaches.", ""),
        ("Aspirin hardly treats headaches.", ""),
        ("Aspirin may treat headaches.", ""),
        ("Aspirin doesn't treat headaches.", ""),
        ("Acme was not founded by Ann Lee, Bob Ray and Tom Hill.", ""),
        ("Acme was not founded by Ann Lee but by Tom Hill.", "Acme foundedBy Tom Hill"),
        ("Aspirin was founded by Ann Lee.", ""),
    ],
)
def test_english(make_ontology, text, expected):
    ontology = make_ontology(
        "Acme/Company Aspirin/Drug Headache/Disease",
        """foundedBy/Company/Person hasCEO/Company/Person birthPlace/Person/City birthDate/Person/xsd:date
        treats/Drug/Disease acquired/Company/Company author/Novel/Person""",
    )
    assert facts(text, ontology) == expected


@pytest.mark.parametrize(
    "text, expected",
    [
        ("Oak Hall was built in 1921 and designed by the Dutch painter Piet Vos.", "Oak Hall architect Piet Vos"),
        ("The Lyric Tower is a brick hotel in Japan.", "Lyric Tower material brick; Lyric Tower country Japan"),
        (
            "Designed by Ann Lee, Oak Hall won the Stirling Prize.",
            "Oak Hall architect Ann Lee; Oak Hall award Stirling Prize",
        ),
        (
            "Born in Leeds, Tom Wray studied at Yale University.",
            "Tom Wray birthPlace Leeds; Tom Wray education Yale University",
        ),
        (
            "Ann Lee (4 May 1871 - 1940) was a chemist.",
            "Ann Lee birthDate 4 May 1871; Ann Lee deathDate 1940; Ann Lee occupation chemist",
        ),
        ("Night Air is a French opera by Paul Roy.", "Night Air composer Paul Roy"),
        ("Night Air is an opera in French.", "Night Air language French"),
        ("Ann Lee is a friend of the painter Tom Hill.", ""),
        ("Ann Lee met Tom Hill in Paris, France.", ""),
        ("Oak Hall was not designed by Ann Lee.", ""),
        ("John Smith Of", ""),
    ],
)
def test_english_in_other_words_than_the_labels(make_ontology, text, expected):
    ontology = make_ontology(
        properties="""architect/Building/Person material/Building/Material country/Building/Country award/Building/Award
        birthPlace/Person/City birthDate/Person/xsd:date deathDate/Person/xsd:date education/Person/University
        occupation/Person/Profession composer/Opera/Person language/Opera/Language"""
    )
    assert facts(text, ontology) == expected


@pytest.mark.parametrize(
    "written",
    [
        "斯特劳斯特鲁普",
        "迪杰斯特拉",
        "陀思妥耶夫斯基",
        "拉赫玛尼诺夫",
        "亚历山德罗维奇",
        "吉多·范罗苏姆",
        "克尼汉和斯特劳斯特鲁普",
    ],
)
def test_a_transliterated_name_stays_whole(make_ontology, written):
    ontology = make_ontology("Java/语言", "发明者/语言/人物")
    assert [t.object for t in extract_triples(f"Java由{written}发明。", ontology=ontology)] == written.split("和")


def test_famous_names_side_by_side_stay_apart(business):
    assert facts("《宣言》由马克思恩格斯导演。", business) == "宣言 导演 马克思; 宣言 导演 恩格斯"


@pytest.fixture
def medicine(make_ontology):
    return make_ontology("青霉素/药物 肺炎/疾病", "治疗/药物/疾病 生产商/药物/公司 发现者/药物/人物")


@pytest.mark.parametrize(
    "text, expected",
    [
        ("阿托伐他汀能治疗肺炎。", "阿托伐他汀 治疗 肺炎"),
        ("头孢克肟主要治疗肺炎。", "头孢克肟 治疗 肺炎"),
        ("弗莱明于1928年发现了青霉素。", "青霉素 发现者 弗莱明"),
        ("青霉素由华北制药有限公司生产。", "青霉素 生产商 华北制药有限公司"),
        ("青霉素治疗肺炎无效。", ""),
        ("青霉素对治疗肺炎没有任何作用。", ""),
        ("青霉素能治疗肺炎，这是谣言。", ""),
        ("没有证据表明，青霉素能治疗肺炎。", ""),
        ("青霉素是否能治疗肺炎尚不清楚。", ""),
        ("青霉素由拜耳公司生产。", "青霉素 生产商 拜耳公司"),
        ("有人误以为青霉素能治疗肺炎。", ""),
        ("青霉素治疗肺炎的说法没有依据。", ""),
        ("青霉素能治疗除肺炎以外的病。", ""),
        ("除感冒以外，青霉素能治疗肺炎。", "青霉素 治疗 肺炎"),
        ("切忌用青霉素治疗肺炎。", ""),
        ("应避免用青霉素治疗肺炎。", ""),
        ("别用青霉素治疗肺炎。", ""),
        ("不可否认青霉素能治疗肺炎。", "青霉素 治疗 肺炎"),
        ("青霉素能治疗肺炎，板蓝根无效。", "青霉素 治疗 肺炎"),
    ],
)
def test_unknown_names_and_verdicts(medicine, text, expected):
    assert facts(text, medicine) == expected


def test_a_fact_between_two_unknown_things_needs_a_text_on_the_subject(medicine):
    assert facts("时间可以治疗伤痛。", medicine) == ""
    assert facts("青霉素是老药，肺炎是常见病。二甲双胍用于治疗糖尿病。", medicine) == "二甲双胍 治疗 糖尿病"


def test_accents_match_however_they_are_stored(make_ontology):
    ontology = make_ontology("Nestle\u0301/Company", "foundedBy/Company/Person")
    assert [each.name for each in load_ontology(ontology).individuals] == ["Nestlé"]
    assert read_document("Nestle\u0301 was founded.".encode()).text == "Nestlé was founded."


def test_the_shipped_ontology():
    text = "栈和队列都可以采用链式存储。折半查找不适用于链表。快排的时间复杂度是O(n log n)。红黑树支持插入。"
    assert facts(text, "数据结构") == (
        "栈 存储方式 链式存储; 队列 存储方式 链式存储; 快排 时间复杂度 O(n log n); 红黑树 支持运算 插入"
    )


WORDS = (
    "栈 快速排序 采用 链式存储 提出 由 霍尔 的 是 不 、 ， 。 《 》 ( ) 1960年 时间复杂度 by The stack is 's".split()
)


@given(st.lists(st.one_of(st.sampled_from(WORDS), st.just(" "), st.text(max_size=2)), max_size=25).map("".join))
def test_a_triple_points_into_its_text(course, text):
    for triple in extract_triples(text, ontology=course):
        assert (text[slice(*triple.subject_span)], text[slice(*triple.object_span)]) == (triple.subject, triple.object)
        assert triple.subject in triple.sentence and triple.sentence in text
        assert 0 < triple.confidence <= 1


@pytest.mark.parametrize("format, syntax", [("ttl", RdfFormat.TURTLE), ("jsonld", RdfFormat.JSON_LD)])
def test_rdf_output_can_be_queried(business, format, syntax):
    ontology, text = load_ontology(business), '华为成立于1987年9月15日。《a "b" <c>》由张艺谋导演。'
    stream, store = io.BytesIO(), Store()
    write_triples(stream, format, [("a.txt", t) for t in extract_triples(text, ontology=ontology)], ontology)
    store.extend(parse(stream.getvalue(), syntax))
    query = """PREFIX : <http://example.org/test#> SELECT ?day ?title ?sentence {
        :华为 :成立时间 ?day . ?film :导演 ?who ; <http://www.w3.org/2000/01/rdf-schema#label> ?title .
        [] <http://www.w3.org/1999/02/22-rdf-syntax-ns#object> ?who ; <urn:webie:sentence> ?sentence }"""
    assert [[term.value for term in row] for row in store.query(query)] == [["1987-09-15", 'a "b" <c>', text[16:]]]


def test_facts_join_the_ontology_in_one_graph(course):
    store, found = Store(), [("", t) for t in extract_triples("环形队列遵循FIFO。", ontology=course)]
    store.extend(Quad(*statement) for statement in (*to_graph(found), *ontology_graph(course)))
    assert store.query("""PREFIX : <urn:webie:data-structures#>
        ASK { ?x <http://www.w3.org/2000/01/rdf-schema#subClassOf>+ :线性表 ; :遵循原则 :先进先出 }""")


@pytest.fixture
def trade(make_ontology):
    properties = "合作/公司/公司 利润/公司/xsd:decimal 上市/公司/xsd:boolean"
    return make_ontology("华为/公司 腾讯/公司", properties, ":合作 a owl:SymmetricProperty .")


@pytest.mark.parametrize(
    "written, value",
    [("-300万元", "-3000000"), ("负300万元", "-3000000"), ("-5", "-5"), ("8元", "8"), ("20.7万人", "207000")],
)
def test_numbers_keep_their_sign_and_scale(trade, written, value):
    (triple,) = extract_triples(f"华为的利润为{written}。", ontology=trade)
    literal = next(to_graph([("", triple)])).object
    assert (literal.value, literal.datatype.value.endswith("#decimal")) == (value, True)


def test_partners_may_both_stand_before_a_symmetric_property(trade):
    for text in ("华为与腾讯合作。", "华为和腾讯在芯片领域进行合作。"):
        assert facts(text, trade) == "华为 合作 腾讯; 腾讯 合作 华为"
    assert facts("华为和腾讯在芯片设计领域没有合作。", trade) == ""


def test_a_boolean_property_takes_no_other_text(trade):
    assert facts("华为的上市是好事。", trade) == ""
