import subprocess
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st

from webie.text.normalize import fold
from webie.text.words import Segmenter, TermIndex, cut, idf, is_content_word, tokenize

TEXT = st.text(st.one_of(st.sampled_from("二叉树图队列的 aB+#.·İΣé\r\n\ud800"), st.characters()), max_size=40)


@pytest.mark.parametrize(
    "term, text, word",
    [
        ("迈克尔·乔丹", "篮球之神迈克尔•乔丹退役", "迈克尔•乔丹"),
        ("Model Y", "特斯拉ｍｏｄｅｌ　y降价", "ｍｏｄｅｌ　y"),
        ("C++", "学习C++很难", "C++"),
        (".NET", "用.NET开发", ".NET"),
        ("聚丙烯波纹管", "采购聚丙烯波纹管一批", "聚丙烯波纹管"),
    ],
)
def test_a_term_stays_whole(term, text, word):
    assert word in Segmenter([term]).cut(text)


def test_the_longest_term_wins_even_if_it_starts_later():
    assert Segmenter(["研究生", "生命起源"]).cut("研究生命起源") == ["研究", "生命起源"]


@pytest.mark.parametrize("term, text", [("art", "a party"), ("C", "C++ C#"), ("图", "图书馆"), ("队列", "部队列车")])
def test_a_term_is_not_found_inside_other_words(term, text):
    assert TermIndex({term: 1}).find(text) == []


def test_a_dictionary_is_private():
    assert Segmenter({"天气很": "zz"}).tokenize("今天天气很好")[1] == ("天气很", 2, 5, "zz")
    assert "天气很" not in cut("今天天气很好")


def test_words_of_other_scripts_are_not_cut_into_letters():
    assert cut("café Привет北京") == ["café", " ", "Привет", "北京"]
    assert tokenize("北京欢迎你")[0].tag == "ns"


@given(TEXT, st.lists(TEXT, max_size=4))
def test_tokens_cover_the_text(text, terms):
    segmenter = Segmenter([*terms, text[2:5]])
    tokens = segmenter.tokenize(text)
    assert "".join(token.text for token in tokens) == "".join(segmenter.cut(text)) == text
    assert all(text[token.start : token.end] == token.text for token in tokens)
    assert len(fold(text)) == len(text)


def test_stop_words_and_weights():
    assert [word for word in cut("我们的 The 地铁，12") if is_content_word(word)] == ["地铁"]
    assert idf("中国") < idf("波纹管")


def test_cutting_is_silent_and_needs_no_temp_folder(tmp_path):
    (tmp_path / "jieba.cache").mkdir()
    code = "from webie.text.words import *; print(cut('北京欢迎你')[0], idf('北京') > 0)"
    environment = {"TMPDIR": str(tmp_path), "PYTHONUTF8": "1"}
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, encoding="utf-8", env=environment)
    assert (done.stdout, done.stderr) == ("北京 True\n", "")
    assert [path.name for path in tmp_path.iterdir()] == ["jieba.cache"]
