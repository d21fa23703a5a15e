from functools import partial

import pytest

from webie.errors import InputError
from webie.opinion.inbox import inbox
from webie.opinion.search import search
from webie.opinion.topics import Topic, add_topic, edit_topic, list_topics, make_topic, remove_topic, topics_in_file
from webie.store.crawl.health import RunReport, save_report, site_health
from webie.store.queries import PostFilter
from webie.store.schema import utc_now


def total(store, topic, where=None):
    return search(store, topic.query, topic.within(where), threads=True).total


def test_a_reply_counts_through_its_thread(store, put):
    put("地铁涨价了", thread="t")
    put("太贵", kind="reply", thread="t")
    put("地铁", site="b.test")
    assert total(store, Topic("地铁", "地铁")) == 3
    assert total(store, Topic("地铁", "地铁", sites=("a.test",))) == 2
    assert total(store, Topic("地铁", "地铁", sites=("a.test",)), PostFilter(sites=["b.test"])) == 0


def test_numbered_threads_of_two_sites_stay_apart(store, put):
    put("地铁涨价了", thread="101")
    put(*({"text": "别的事", "thread": str(number)} for number in range(96, 108)), kind="reply", site="b.test")
    assert total(store, Topic("地铁", "地铁")) == 1


def test_a_renamed_site_keeps_its_topics_and_its_runs(store, put):
    put("地铁")
    add_topic(store, Topic("地铁", '地铁 OR "涨价，太贵" OR 1,000', sites=("a.test",)))
    now = utc_now()
    store.write(partial(save_report, report=RunReport(site="a.test", start_url="", started_at=now, finished_at=now)))
    put("地铁", host="a.test", site="甲论坛")
    assert total(store, *list_topics(store)) == 2
    assert [health.site for health in site_health(store)] == ["甲论坛"]


def test_saving_changing_and_removing(store):
    add_topic(store, Topic("地铁", "地铁"))
    for wrong, cause in [
        (Topic("地铁", "公交"), "exists already"),
        (Topic("x", "(地铁"), "not closed"),
        (Topic("x", "地铁、公交"), "Write OR"),
        (Topic("x", "bus, tram"), "Write OR"),
        (Topic(" ", "地铁"), "cannot be a name"),
        (Topic("x", "地铁", channels=("ops",)), "no channel"),
    ]:
        with pytest.raises(InputError, match=cause):
            add_topic(store, Topic("fine", "fine"), wrong)
    add_topic(store, Topic("地铁", "公交"), replace=True)
    assert list_topics(store) == [Topic("地铁", "公交")]
    remove_topic(store, "地铁")
    with pytest.raises(InputError, match="no topic"):
        remove_topic(store, "地铁")


@pytest.mark.parametrize("encoding", ["utf-8-sig", "gbk", "utf-16"])
def test_names_with_spaces_dots_and_signs_from_a_list(store, put, home, encoding):
    (home / "topics.txt").write_text("迈克尔·乔丹\r\n\r\nModel Y\r\nC++\r\n", encoding=encoding)
    put("迈克尔·乔丹退役", "提了model y", "学C++", "Y 是个 model，C 语言")
    topics = topics_in_file(home / "topics.txt")
    assert {topic.name: total(store, topic) for topic in topics} == {"迈克尔·乔丹": 1, "Model Y": 1, "C++": 1}


def test_a_topic_from_its_subject_and_aliases(store):
    topic = make_topic("校名", subject="江城大学", aliases=["江大、JCU", "江大"])
    assert (topic.query, topic.names) == ('"江城大学" OR "江大" OR "JCU"', ("江城大学", "江大", "JCU"))
    add_topic(store, topic, Topic("别的", "别的"))
    assert list_topics(store, ["校名"]) == [topic]
    with pytest.raises(InputError, match="exists already"):
        edit_topic(store, "校名", make_topic("别的"))
    with pytest.raises(InputError, match="Write OR") as refusal:
        make_topic("地铁、公交")
    assert refusal.value.field == "query"


def test_a_table_of_topics(home, cli):
    (home / "topics.csv").write_text("关键词,话题\n地铁 OR 公交,交通\n", encoding="gbk")
    cli("topics", "add", "--file", "topics.csv")
    assert cli("topics").stdout.startswith("交通: 地铁 OR 公交")
    (home / "topics.csv").write_text("name,query\na,a\nb,(b\n")
    assert "topics.csv:3" in cli("topics", "add", "--file", "topics.csv", code=1).stderr


def test_what_an_opening_post_quotes_is_found_and_judged(store, put):
    report = "江城大学食堂发生食物中毒，多名学生住院"
    put({"text": "这是真的吗"}, {"text": "同问", "kind": "reply"}, quoted=report)
    (hit,) = search(store, "食物中毒").hits
    assert (hit.kind, report in hit.snippet.text) == ("topic", True)
    add_topic(store, make_topic("江城大学"))
    (item,) = inbox(store, "江城大学").items
    assert item.risk.grade == "high"
