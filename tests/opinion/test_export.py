import csv
import io
import json
import re
import subprocess
import sys
from datetime import UTC, datetime

import pyarrow.parquet as pq
import pytest

from webie.errors import InputError
from webie.model import Post
from webie.opinion.export import export_posts, export_records, parquet
from webie.opinion.indexer import catch_up, pending_count
from webie.store import open_store
from webie.store.posts.writer import PagePosts, Stored, save_posts
from webie.store.queries import PostFilter
from webie.store.records import StoredRecord, write_records


def exported(store, *args, **options):
    stream = io.BytesIO()
    export_posts(store, stream, "jsonl", *args, **options)
    return [json.loads(line) for line in stream.getvalue().splitlines()]


def test_a_query_and_filters_choose_the_posts(store, put):
    put("地铁太差了，垃圾，非常失望", thread="t")
    put("非常满意，真棒", kind="reply", thread="t")
    assert [len(exported(store, "地铁", threads=threads)) for threads in (False, True)] == [1, 2]
    assert [row["kind"] for row in exported(store, "", PostFilter(sentiments=["positive"]))] == ["reply"]


def test_new_and_edited_posts_have_their_present_label(store, put):
    put("地铁太差了，垃圾，非常失望", post_id="1")
    assert [row["sentiment"] for row in exported(store)] == ["negative"]
    assert [row["sentiment"] for row in exported(store, "地铁")] == ["negative"]
    put("地铁非常满意，真棒", post_id="1")
    assert [row["sentiment"] for row in exported(store)] == ["positive"]


def test_parquet_is_typed_and_written_in_groups(store, put, home, monkeypatch):
    assert export_posts(store, home / "none.parquet", "parquet") == pq.read_table(home / "none.parquet").num_rows == 0
    monkeypatch.setattr(parquet, "_GROUP_CHARACTERS", 1000)
    put(*["𠮷"] * 5, floor=3, images=["http://a.test/1.png"], extra={"地区": "北京"})
    export_posts(store, home / "posts.parquet", "parquet")
    assert pq.ParquetFile(home / "posts.parquet").num_row_groups == 3
    row = pq.read_table(home / "posts.parquet").to_pylist()[4]
    assert (row["published"], row["utc_offset"]) == (datetime(2025, 3, 10, 4, tzinfo=UTC), 480)
    assert (row["text"], row["floor"], row["images"]) == ("𠮷", 3, ["http://a.test/1.png"])
    assert row["extra"] == [("地区", "北京")]


def test_pseudonyms_hide_names_wherever_they_stand(store, put):
    put(
        {"author": "追风少年", "text": "苹果很好吃", "extra": {"uid": "88231"}},
        {"author": "苹果", "text": "顶"},
        thread="t",
    )
    put(
        {
            "author": "tom_1",
            "text": "同意追风少年，@路人甲 你呢？写信到 tom@mail.test",
            "links": ["http://a.test/u/tom_1"],
        },
        {
            "author": "追风少年",
            "text": "回复 苹果 : 谢谢",
            "quoted": "潜水员 发表于 2025-3-1 10:00\nAnn Lee wrote:\n好",
        },
        kind="reply",
        thread="t",
    )
    put({"author": "追风少年", "text": "在别处"}, site="b.test")
    rows = exported(store, pseudonyms=True)
    written = json.dumps(rows, ensure_ascii=False)
    assert not [name for name in ("追风少年", "路人甲", "tom", "潜水员", "Ann", "88231") if name in written]
    assert rows[0]["text"] == "苹果很好吃"
    assert rows[3]["text"] == f"回复 {rows[1]['author']} : 谢谢"
    assert rows[2]["text"].startswith(f"同意{rows[0]['author']}，")
    assert rows[0]["author"] == rows[3]["author"] != rows[4]["author"]
    assert exported(store, "同意", pseudonyms=True)[0]["text"] == rows[2]["text"]


@pytest.mark.parametrize(
    ("author", "url"),
    [
        ("LiLei88", "http://a.test/space-username-{LiLei88}.html"),
        ("LiLei88", "http://{lilei88}.a.test/lilei889"),
        ("john.doe", "http://a.test/u/{john.doe}/1"),
        ("johndoe", "http://a.test/author/{JohnDoe}/1"),
        ("John Doe", "http://a.test/author/{john-doe}/1"),
        ("张三丰", "http://a.test/u/{%E5%BC%B5%E4%B8%89%E8%B1%90}/%E5%A5%BD"),
        ("张三丰", "http://a.test/space-username-{%D5%C5%C8%FD%B7%E1}.html"),
    ],
)
def test_pseudonyms_hide_a_name_however_an_address_spells_it(home, author, url):
    before, name, after = re.split("[{}]", url)
    with open_store() as store:
        post = Post(kind="topic", author=author, text="你好", url=before + name + after)
        save_posts(store, [PagePosts(post.url, [post])])
        (row,) = exported(store, pseudonyms=True)
    assert row["url"] == before + row["author"] + after


def test_pseudonyms_hide_a_name_in_traditional_characters(store, put):
    put("我是張三豐啊", author="张三丰")
    (row,) = exported(store, pseudonyms=True)
    assert row["text"] == f"我是{row['author']}啊"


def test_each_store_has_its_own_pseudonyms(home):
    codes = set()
    for name in "aab":
        with open_store(f"sqlite:///{home}/{name}.db") as store:
            save_posts(store, [PagePosts("http://a.test/1", [Post(kind="topic", author="张三", text="你好")])])
            codes.add(exported(store, pseudonyms=True)[0]["author"])
    assert len(codes) == 2


def test_records_become_columns_and_rows(store, home):
    notice = {"url": "http://a.test/1", "domain": "招标", "secondary": [], "fields": {"预算": "3万元"}}
    notice |= {"typed": {"预算": 30000}, "groups": [], "extras": {}}
    table = {"table": 1, "caption": "", "header": [["城市", "人口"]], "rows": [["甲", "12"], ["乙", "=3"]]}
    findings = [
        StoredRecord("a.test", "http://a.test/1", "1", "notice", "招标", None, notice),
        StoredRecord("a.test", "http://a.test/2", "2", "table", None, None, table),
    ]
    store.write(lambda connection: write_records(connection, findings, Stored()))

    def rows(kind):
        assert export_records(store, home / "out.csv", "csv", PostFilter(), kind) == 1
        return list(csv.DictReader((home / "out.csv").read_text(encoding="utf-8-sig").splitlines()))

    assert [(row["site"], row["预算"], row["预算:value"]) for row in rows("notice")] == [("a.test", "3万元", "30000")]
    assert [(row["城市"], row["source"]) for row in rows("table")] == [
        ("甲", "http://a.test/2"),
        ("乙", "http://a.test/2"),
    ]
    with pytest.raises(InputError, match="--only"):
        export_records(store, home / "both.csv", "csv", PostFilter())
    assert not (home / "both.csv").exists()
    assert export_records(store, home / "both.jsonl", "jsonl", PostFilter()) == 2


def test_a_plain_export_loads_no_analysis():
    run = subprocess.run([sys.executable, "-X", "importtime", "-m", "webie", "export"], capture_output=True, text=True)
    assert "0 posts written" in run.stderr
    assert not [name for name in ("numpy", "pyarrow", "jinja2") if name in run.stderr]


def test_the_command_writes_parquet_to_a_file_and_catches_a_missing_o(cli, home):
    cli("export", "地铁", "--pseudonyms", "-o", "posts.parquet")
    assert "author" in pq.read_schema(home / "posts.parquet").names
    assert "put -o before it" in cli("export", "posts.csv", code=2).stderr


@pytest.mark.parametrize("command", [["report"], ["export", "--format", "csv"]])
@pytest.mark.parametrize("name", ["webie.db", "webie.db-wal"])
def test_output_never_replaces_the_store(cli, home, command, name):
    with open_store(f"sqlite:///{home}/webie.db") as store:
        save_posts(store, [PagePosts("http://a.test/1", [Post(kind="topic", text="你好")])])
    assert "SQLite database" in cli(*command, "-o", name, code=1).stderr
    assert "1 posts written" in cli("export").stderr


def test_an_export_waits_only_for_the_posts_that_it_may_hold(store, put):
    put("地铁今天停运", site="a.test")
    catch_up(store)
    assert exported(store, where=PostFilter(sites=["a.test"]))[0]["event"]
    put("公交今天改道", site="b.test")
    assert exported(store, where=PostFilter(sites=["a.test"]))[0]["event"] and pending_count(store) == 1
    assert exported(store, where=PostFilter(sites=["b.test"]))[0]["event"]
