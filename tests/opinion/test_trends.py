from datetime import UTC, datetime, timedelta
from zoneinfo import ZoneInfo

import pytest

from webie.errors import LimitError
from webie.opinion import indexer
from webie.opinion.marks import set_marks
from webie.opinion.search import search
from webie.opinion.sentiment.harm import harm_words
from webie.opinion.terms import hot_terms, rising_terms
from webie.opinion.trends import trend
from webie.opinion.vocabulary import user_words
from webie.store.queries import PostFilter

DAY = datetime(2025, 3, 1, tzinfo=UTC)


def test_days_are_the_users_and_have_no_gaps(store, put, monkeypatch):
    put("地铁气死我了", "地铁 is the word for subway", published=DAY + timedelta(hours=15))
    put("地铁太棒了，开心", "公交", published=DAY + timedelta(hours=16))
    put("地铁太棒了，开心", published=DAY + timedelta(days=3), site="b.test")
    put("地铁", published=None)
    found = trend(store, "地铁")
    counts = [(point.start.day, point.total, point.negative, point.positive) for point in found.points]
    assert counts == [(1, 2, 1, 0), (2, 1, 0, 1), (3, 0, 0, 0), (4, 1, 0, 1)]
    assert (found.total, found.undated, found.sites) == (5, 1, {"a.test": 4, "b.test": 1})
    for point in found.points:
        assert search(store, "地铁", PostFilter(since=point.start, until=point.end)).total == point.total
    monkeypatch.setenv("WEBIE_TIMEZONE", "UTC")
    assert [point.total for point in trend(store, "地铁").points] == [3, 0, 0, 1]


@pytest.mark.parametrize("name", ["America/New_York", "America/Santiago", "Asia/Kolkata", "Australia/Lord_Howe"])
@pytest.mark.parametrize("database", ["sqlite"], indirect=True)
def test_a_year_is_covered_where_clocks_change(store, name):
    zone = ZoneInfo(name)
    year = PostFilter(since=datetime(2024, 1, 1, tzinfo=zone), until=datetime(2025, 1, 1, tzinfo=zone))
    for step, size in {"day": 366, "week": 53, "month": 12, "year": 1}.items():
        assert len(trend(store, "", year, step=step, zone=zone).points) == size
    hours = trend(store, "", year, step="hour", zone=zone).points
    assert all(0 < point.end.timestamp() - point.start.timestamp() <= 5400 for point in hours)


def test_a_garbled_date_does_not_break_the_trend(store, put):
    put({"text": "地铁", "published": datetime(1000, 1, 2, tzinfo=UTC)}, "地铁")
    assert sum(point.total for point in trend(store).points) == 2
    with pytest.raises(LimitError, match="longer step"):
        trend(store, step="day")


def test_hot_terms_follow_the_users_words(store, put, home):
    put(*["我们的蔚小理又召回了 http://spam.test/spam"] * 3, "蔚小理降價", "降价", "天气")
    assert ("召回", 3) in [(term.text, term.posts) for term in hot_terms(store)]
    (home / "dictionaries").mkdir()
    (home / "dictionaries/cars.txt").write_text("蔚小理又\n", encoding="gbk")
    (home / "stop_words.txt").write_text("召回\n天氣\n", encoding="utf-8")
    counts = {term.text: term.posts for term in hot_terms(store)}
    assert (counts["蔚小理又"], counts["降价"]) == (3, 2)
    assert not counts.keys() & {"召回", "天气", "我们", "spam"}
    assert "降价" not in [term.text for term in hot_terms(store, "降价")]


def test_everyday_words_and_quantities_are_not_hot(store, put):
    put(*["今天居然发现停水两天，二胎家庭花了十二块"] * 3)
    assert {term.text for term in hot_terms(store)} - {"花了"} == {"停水", "二胎", "家庭"}


def test_rising_means_a_larger_share_than_before(store, put):
    now = datetime.now(UTC)
    put(*["天气 停水"] * 12, *["天气"] * 60, published=now - timedelta(hours=2))
    assert rising_terms(store) == []
    put("停水", *["天气"] * 71, published=now - timedelta(days=3))
    assert [(term.text, term.posts, term.expected) for term in rising_terms(store)] == [("停水", 12, 1)]


def test_a_rising_word_is_counted_over_every_segment(store, put, monkeypatch):
    monkeypatch.setattr(indexer, "SEGMENT_WEIGHT", 5000)
    now = datetime.now(UTC)
    put(*["天气"] * 90, published=now - timedelta(days=3))
    indexer.catch_up(store)
    monkeypatch.setattr(indexer, "SEGMENT_WEIGHT", 100)
    put("停水", *["天气"] * 9, published=now - timedelta(days=2))
    put(*["天气 停水"] * 10, published=now - timedelta(hours=2))
    assert [(term.text, term.posts, term.expected) for term in rising_terms(store)] == [("停水", 10, 0.1)]


@pytest.mark.parametrize("text", ["", "# 以后再加\n"])
def test_the_users_lists_may_be_empty(home, text):
    (home / "dictionaries").mkdir()
    for name in ("stop_words.txt", "grave_words.txt", "dictionaries/own.txt"):
        (home / name).write_text(text, encoding="utf-8")
    assert user_words().is_keyword("地铁")
    assert [harm.word for harm in harm_words().find("起火")] == ["起火"]


@pytest.mark.parametrize("database", ["sqlite"], indirect=True)
def test_hot_terms_are_whole_names_that_are_new_and_not_boilerplate_or_spam(store, put):
    now = datetime.now(UTC)
    frames = ["今天{}成了头条", "大家都在说{}", "{}的消息属实吗", "请问{}怎么样了", "关于{}，有新进展"]
    names = ["魏则西", "雷神山", "火神山", "古特雷斯", "Elon Musk"]
    put(
        *(f"临澜市民：{frame.format(name)} 网页链接 小明的微博视频" for name in names for frame in frames),
        published=now,
    )
    put(*["代开发票"] * 9, published=now)
    put(*(f"临澜市民：{frame.format('天气')}" for frame in frames * 20), published=now - timedelta(days=3))
    set_marks(store, range(26, 35), spam=True)
    terms = hot_terms(store, where=PostFilter(since=now - timedelta(days=1)), limit=5)
    assert {term.text: term.posts for term in terms} == {name.lower(): 5 for name in names}
