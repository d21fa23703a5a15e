import gzip
import json
from datetime import datetime
from zoneinfo import ZoneInfo

import pytest
from click.testing import CliRunner

from webie.cli.main import main
from webie.opinion.sentiment import examples

pytestmark = pytest.mark.parametrize("database", ["sqlite"], indirect=True)


def run(*args, code=0, **options):
    result = CliRunner().invoke(main, args, catch_exceptions=False, **options)
    assert result.exit_code == code, result.output
    return result


def test_search_marks_words_and_passes_on_no_escape_codes(put):
    put("地鐵\x1b]0;owned\x07\x9b太差了", "公交", title="\x1b[2J标题")
    shown = run("search", "地铁", "--sentiment", "负面", "--since", "2025-03-10", color=True)
    assert "\x1b[31m\x1b[1m地鐵" in shown.stdout
    assert not any(code in shown.stdout for code in ("\x1b]", "\x1b[2J", "\x07", "\x9b"))
    assert shown.stderr == "1 post found.\n"
    line = run("search", "地铁", "--json", "--reindex").stdout
    assert "\x9b" not in line
    assert json.loads(line)["snippet"]["marks"] == [[0, 2]]


def test_mistakes(put):
    put("地铁")
    assert "largest are: a.test" in run("search", "--site", "a.tset", code=1).stderr
    assert "not closed" in run("trends", "(地铁", code=1).stderr
    assert "no labelled Chinese or English texts" in run("sentiment", "train", code=1).stderr


def test_a_mistyped_name_is_caught_beside_a_right_one_and_spoils_no_file(put, home):
    put("地铁", board="交通")
    (home / "posts.csv").write_text("earlier")
    for command in (["search"], ["trends"], ["events"], ["report"], ["export", "-o", "posts.csv"]):
        assert "'b.tset'" in run(*command, "--site", "a.test", "--site", "b.tset", code=1).stderr
        assert "'交道'" in run(*command, "--board", "交道", code=1).stderr
        assert "Swap" in run(*command, "--since", "1d", "--until", "2d", code=2).stderr
    assert (home / "posts.csv").read_text() == "earlier"


def test_no_hour_is_made_up_and_undated_posts_are_owned_up_to(put, monkeypatch):
    put("地铁", published=datetime(2025, 3, 10, tzinfo=ZoneInfo("Asia/Shanghai")), precision="day")
    put("地铁", "公交", published=None)
    monkeypatch.setenv("WEBIE_TIMEZONE", "UTC")
    shown = run("search", "地铁", "--since", "2025-01-01")
    assert "#1  2025-03-10  a.test" in shown.stdout
    assert "no time: 1." in shown.stderr
    assert "no time: 1." in run("trends", "地铁", "--until", "2026-01-01").stderr


def test_an_empty_store_answers(store):
    for command in ("search", "trends", "trends --hot", "trends --rising", "events", "events --reposts", "export"):
        assert run(*command.split()).stdout == ""


def test_labelled_files_have_a_limit_and_any_minus_sign(store, home, monkeypatch):
    (home / "a.csv.gz").write_bytes(gzip.compress("text,label\n太差,－１\n失望,\u22121\n通知,0\n".encode()))
    assert "3 texts" in run("sentiment", "test", "a.csv.gz").stdout
    monkeypatch.setattr(examples, "MAX_BYTES", 20)
    assert "limit" in run("sentiment", "test", "a.csv.gz", code=1).stderr
    assert "limit" in run("sentiment", "label", input="好" * 20, code=1).stderr


def test_update_fills_the_column_for_sql(store, put):
    put("地铁太差了", "地铁很棒")
    assert [run("sentiment", "update").stderr.split()[-1] for _ in range(2)] == ["2", "0"]
    with store.reading() as connection:
        labels = connection.exec_driver_sql("SELECT sentiment FROM posts ORDER BY id").scalars().all()
    assert labels == ["negative", "positive"]


def test_trends(put):
    put("地铁太差了", "地铁很棒")
    assert run("trends", "地铁", "--by", "day").stdout.splitlines()[1].split()[:5] == ["2025-03-10", "2", "1", "0", "1"]
    assert json.loads(run("trends", "--hot", "--json").stdout.splitlines()[0])["text"] == "地铁"


def test_correct_then_train_relabels_like_posts(put):
    put("大盘红了", "大盘红了呀", "大盘又红了", "基金大盘红了")
    run("sentiment", "correct", "positive", "1", "2", "3")
    run("sentiment", "train")
    assert run("search", "--sentiment", "positive").stderr == "4 posts found.\n"
    lines = run("sentiment", "label", input="大盘红了\nhello\n".encode("gbk")).stdout.splitlines()
    assert [line.split("\t")[0] for line in lines] == ["positive", "neutral"]


def test_training_again_keeps_the_files_of_the_last_run(store, home):
    (home / "a.csv").write_text("text,label\n大盘红了,正面\n大盘绿了,负面\n", encoding="utf-8")
    run("sentiment", "train", "a.csv")
    assert "from files: 2" in run("sentiment", "train").stderr
    assert "accuracy 1.000" in run("sentiment", "test", "a.csv").stdout
    (home / "a.csv").unlink()
    assert "no longer there" in run("sentiment", "train", code=1).stderr


def test_a_list_that_finds_nothing_gets_a_hint(put):
    put("地铁涨价，公交不涨")
    assert all("Write OR" in run(command, "地铁，涨价").stderr for command in ("search", "trends"))
    assert all("Write OR" not in run("search", query).stderr for query in ("涨价，公交", '"地铁，涨价"'))


def test_ids_are_taken_as_search_prints_them(put):
    put("地铁")
    assert "#1" in run("sentiment", "correct", "负面", "#1").stderr
    run("events", "--post", "#1")
    run("sentiment", "correct", "负面", "#x", code=2)
