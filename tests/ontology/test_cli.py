import csv
import json
from pathlib import Path

import pytest


@pytest.fixture
def notes(home):
    (home / "notes").mkdir()
    (home / "notes" / "a.txt").write_text("栈遵循后进先出的原则。红黑树很快，红黑树很常用。", encoding="gbk")
    (home / "notes" / "b.html").write_text(
        "<p>队列遵循<b>先进先出</b><script>栈采用链式存储</script>", encoding="utf-8"
    )
    return "notes"


def test_show(cli):
    assert cli("ontology", "show", "数据结构", "栈").stdout.startswith("栈 (堆栈, stack)\n  顺序栈\n")
    assert "Did you mean 二叉树" in cli("ontology", "show", "数据结构", "二叉数", code=1).stderr


def test_an_unreadable_document_costs_no_other(cli, notes):
    Path("0.bin").write_bytes(bytes(range(256)))
    assert "0.bin" in cli("ontology", "triples", "数据结构", "0.bin", notes, "-o", "facts.csv", code=1).stderr
    rows = list(csv.reader(Path("facts.csv").read_text(encoding="utf-8-sig").splitlines()))
    assert [row[:3] for row in rows[1:]] == [["栈", "遵循原则", "后进先出"], ["队列", "遵循原则", "先进先出"]]


def test_annotate_with_rules(cli):
    Path("my.jape").write_text('Rule: r ({Lookup} "很" {Token}):m --> :m.Opinion = {}', encoding="utf-8")
    done = cli("ontology", "annotate", "数据结构", "-", "--rules", "my.jape", "--format", "json", stdin="快排很稳定")
    assert json.loads(done.stdout)["annotations"][0].items() >= {"type": "Opinion", "text": "快排很稳定"}.items()


def test_suggest(cli, notes):
    assert cli("ontology", "suggest", "数据结构", notes).stdout.splitlines()[1].startswith("红黑树\t2\t1")


def test_train_then_extract(cli, business):
    lines = [
        {"text": f"{name}效力于华为。", "triples": [[name, "任职于", "华为"]]}
        for name in "张伟 王芳 李明 刘洋 陈静".split()
    ]
    Path("examples.jsonl").write_text("\n".join(map(json.dumps, lines)))
    assert "任职于\t5" in cli("ontology", "train", business, "examples.jsonl").stdout
    assert cli("ontology", "triples", business, "-", stdin="赵磊效力于特斯拉。").stdout.startswith(
        "赵磊\t任职于\t特斯拉\t"
    )


def test_the_output_may_not_be_an_input(cli, notes, business):
    before = business.read_bytes(), Path("notes/b.html").read_bytes()
    for arguments in (
        ("ontology", "triples", business, notes, "-o", business.name),
        ("ontology", "query", business, "-o", business),
        ("ontology", "annotate", business, notes, "-o", "notes/b.html"),
        ("ontology", "convert", "notes/b.html", "-o", "notes/../notes/b.html"),
        ("tables", notes, "-o", "notes/b.html"),
        ("extract", "notes/a.txt", "notes/b.html", "--format", "text", "-o", "notes/b.html"),
    ):
        assert "would be overwritten" in cli(*arguments, code=1).stderr
    assert (business.read_bytes(), Path("notes/b.html").read_bytes()) == before


@pytest.mark.parametrize("data", [b"not gzip", b"\x1f\x8b\x08" + bytes(7) + b"\xff" * 20])
def test_a_damaged_gzip_file_costs_no_other(cli, notes, data):
    Path("notes/0.txt.gz").write_bytes(data)
    done = cli("ontology", "store", "数据结构", notes, code=1)
    assert "0.txt.gz" in done.stderr and "2 new" in done.stdout


def test_a_text_file_may_be_about_html(cli):
    Path("tags.md").write_text("<br> and </p> end a line if a<b")
    assert "end a line if a&lt;b" in cli("ontology", "convert", "tags.md").stdout
