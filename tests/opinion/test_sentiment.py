import gzip
import json
import pickle
import shutil
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st
from sqlalchemy import select

import webie
from webie.errors import InputError
from webie.opinion.indexer import catch_up, rebuild
from webie.opinion.labels import correct, corrected_examples
from webie.opinion.sentiment import Sentiment, sentiments
from webie.opinion.sentiment.examples import Example, read_examples
from webie.opinion.sentiment.model import Model
from webie.opinion.sentiment.retraining import measure, retrain
from webie.opinion.sentiment.training import fit_part
from webie.store.schema import posts

PLAIN_CASES = {
    "服务很周到，非常满意": "positive",
    "我对这次的服务很不满意": "negative",
    "這家店太讓人失望了，氣死我了": "negative",
    "这个 iPhone 真的好喜欢 love it": "positive",
    "会议于本月五日在市政府举行，相关部门负责人参加。": "neutral",
    "请问月票还能用吗": "neutral",
    "早上几点开门？": "neutral",
    "到底什么时候才能修好？": "negative",
    "I hate this so much": "negative",
    "Thanks, that fixed it!": "positive",
    "They call it 好 in that country": "neutral",
}


def labels(texts):
    return [found.label for found in sentiments(texts)]


def test_plain_cases():
    assert {text: webie.sentiment(text).label for text in PLAIN_CASES} == PLAIN_CASES
    assert webie.sentiment("太開心了，謝謝") == webie.sentiment("太开心了，谢谢")


@pytest.mark.parametrize(
    "text",
    [" ", "この映画は最高でした", "정말 좋아요", "Это ужасно", "Das ist nicht gut und ich bin sehr müde"],
)
def test_other_languages_get_no_label(text):
    assert webie.sentiment(text) == Sentiment(None, None)


@given(st.text(st.sampled_from("好不差但\0\ud800 !") | st.characters()))
def test_any_text_has_a_score_in_range_or_none(text):
    found = webie.sentiment(text)
    assert found == Sentiment(None, None) or -1 <= found.score <= 1


@given(st.lists(st.text("好不差吃 notgd!。0@", max_size=12), max_size=5))
def test_a_text_scores_alike_alone_and_among_others(texts):
    assert sentiments(texts) == [webie.sentiment(text) for text in texts]


def test_corrections_survive_edits_and_new_models(store, put):
    def column():
        catch_up(store)
        with store.reading() as connection:
            return connection.scalars(select(posts.c.sentiment).order_by(posts.c.id)).all()

    put(
        {"text": "真是太棒了", "post_id": "1"},
        "정말 좋아요",
        {"text": "太开心了", "kind": "reply", "title": "气死 恶心 垃圾"},
    )
    assert column() == ["positive", None, "positive"]
    correct(store, [1], "负面")
    put("真是太棒了，开心", post_id="1")
    assert column()[0] == "negative"
    rebuild(store)
    with pytest.raises(InputError, match="id 99"):
        correct(store, [3, 99], "neutral")
    assert column() == ["negative", None, "positive"]
    assert [example[:2] for example in corrected_examples(store)] == [("真是太棒了，开心", "negative")]
    correct(store, [1], None)
    assert column()[0] == "positive"


def test_a_few_examples_teach_a_word_and_spoil_nothing_else():
    texts = [f"{what}又绿了" for what in ("大盘", "基金", "账户", "今天股票", "我的持仓", "创业板")]
    assert retrain([*(Example(text, "negative") for text in texts), Example("정말 좋아요", "positive")]) == len(texts)
    assert labels([*texts, "指数又绿了"]) == ["negative"] * 7
    assert labels(PLAIN_CASES) == list(PLAIN_CASES.values())


def test_a_model_trained_with_the_first_release_gives_the_same_answers(home):
    shutil.copy(Path(__file__).with_name("data") / "sentiment-0.1.0.npz", home / "sentiment.npz")
    found = sentiments(f"{what}，到这周{how}" for what in ("股票", "房租") for how in "涨跌")
    assert [each.score for each in found] == pytest.approx([0.972, -0.969, -0.973, 0.97], abs=0.002)
    assert webie.sentiment("I love it").label == "positive"
    assert webie.sentiment("甲公司涉嫌诈骗，已被立案调查", subject="甲公司").label == "negative"


def test_a_broken_or_pickled_model_is_refused(home):
    (home / "sentiment.npz").write_bytes(pickle.dumps({}))
    with pytest.raises(InputError, match="not a sentiment model"):
        webie.sentiment("好")


def test_files_as_people_save_them(home):
    (home / "a.csv").write_text("标注表\n情感;内容\n负面;太差\n\nPositive ;很好\n;还没标\n", encoding="gbk")
    (home / "b.gz").write_bytes(gzip.compress('{"text": "太差", "label": -1}\n{"text": "很好", "label": 1}'.encode()))
    assert read_examples("a.csv") == read_examples("b.gz") == [Example("太差", "negative"), Example("很好", "positive")]


@pytest.mark.parametrize(("row", "cause"), [("太差,0", "negative or neutral"), ("太差,awful", r"a\.csv:3")])
def test_doubtful_labels_are_refused(home, row, cause):
    (home / "a.csv").write_text(f"text,label\n很好,1\n{row}\n", encoding="utf-8")
    with pytest.raises(InputError, match=cause):
        read_examples("a.csv")


def test_a_text_can_be_bad_for_one_subject_and_not_for_another():
    text = "据晨光日报报道，绿源乳业因虚假宣传被罚。"
    assert webie.sentiment(text, subject="绿源乳业").label == "negative"
    assert webie.sentiment(text, subject=["绿源集团", "绿源"]).label == "negative"
    assert webie.sentiment(text, subject="晨光日报").label == "neutral"
    assert webie.sentiment("Acme was fined for fraud", subject="ACME").label == "negative"


@given(st.text("甲乙某起火未@#/(. a\0\ud800"), st.text("甲某(.\\ a\ud800", max_size=3))
def test_any_subject_gives_a_score_in_range_or_none(text, subject):
    found = webie.sentiment(text, subject=subject)
    assert found == Sentiment(None, None) or -1 <= found.score <= 1


def test_examples_with_a_subject_teach_only_that(home):
    rows = [f"甲队{how}乙队,{who}" for how in ("淘汰", "淘汰了", "再次淘汰") for who in ("甲队,正面", "乙队,负面")]
    (home / "a.csv").write_text("\n".join(["text,subject,label", *rows * 20]), encoding="utf-8")
    before = webie.sentiment("丙队淘汰丁队")
    retrain(read_examples("a.csv"))
    assert [webie.sentiment("丙队淘汰丁队", subject=name).label for name in ("丙队", "丁队")] == [
        "positive",
        "negative",
    ]
    assert webie.sentiment("丙队淘汰丁队") == before


@pytest.mark.parametrize(("corpus", "floor"), [("sentiment", 0.76), ("sentiment-en", 0.72)])
def test_shipped_model_on_the_corpus(shared, corpus, floor):
    rows = map(json.loads, (shared / "corpus" / corpus / "cases.jsonl").read_bytes().splitlines())
    assert measure([Example(row["text"], row["gold"]["label"]) for row in rows]).macro_f1 >= floor


def test_a_domain_with_one_label_tilts_the_model_less():
    said = [f"第{at}号{word}" for at in range(300) for word in ("房间", "包裹")]
    labelled = [(text, "positive", "a") for text in said] + [(f"{text}呢", "neutral", "b") for text in said]
    plain, by_domain = (
        Model({"zh": fit_part("zh", [Example(*each[:width]) for each in labelled], Model())}) for width in (2, 3)
    )
    assert 0 < sentiments(["房间"], by_domain)[0].score < sentiments(["房间"], plain)[0].score
