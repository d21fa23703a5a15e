import json
from collections import Counter
from pathlib import Path

import pytest

from webie.errors import InputError
from webie.opinion.inbox import inbox, mark_seen, preview
from webie.opinion.marks import Marks, marks_of, set_marks
from webie.opinion.matching import find
from webie.opinion.risk import risks_of
from webie.opinion.topics import add_topic, edit_topic, make_topic
from webie.store.queries import PostFilter

TOPIC = make_topic("江城医院", aliases=["江医"])
NEWS = "江城医院新院区今天正式启用，设有床位八百张，门诊和急诊同时开放，周边居民看病更加方便。"


@pytest.fixture(autouse=True)
def saved(store):
    add_topic(store, TOPIC)


def spam_ids(store):
    return sorted(find(store, where=PostFilter(spam=True)).column("id").tolist())


def shown(store, **options):
    return [item.hit.id for item in inbox(store, TOPIC.name, **options).items]


def test_risk_is_harm_to_the_subject_and_not_sadness(store, put):
    put(
        "江医乱收费，找谁都没用",
        "江城医院主任被实名举报",
        "在江城医院陪床的第十天，好累好难过，想哭",
        "某工地发生坍塌，伤者被送往江城医院",
        "江城医院未发生火灾",
        {"text": "江医乱收费，找谁都没用", "reply_count": 300},
    )
    risks = risks_of(store, TOPIC, range(1, 7))
    assert [risks[post].grade for post in (1, 2, 3, 4, 5)] == ["high", "high", None, None, None]
    assert (risks[1].reasons, risks[1].words) == (("complaint", "about"), ("乱收费",))
    assert (risks[2].reasons, risks[4].reasons) == (("accusation", "about"), ("accident", "beside"))
    assert risks[6].score > risks[1].score and risks[6].reasons[-1] == "reach"


def test_a_subject_that_is_addressed_or_reported_on_is_not_only_cited(store, put):
    put("@江城医院 你们乱收费", "江城医院乱收费被记者曝光", "江城医院课题组论文造假", "据@江城医院 消息，一工地起火")
    assert [risk.grade for risk in risks_of(store, TOPIC, range(1, 5)).values()] == ["high", "high", "high", None]


def test_a_risk_follows_edits_aliases_and_the_users_words(store, put, home):
    def grade():
        return risks_of(store, TOPIC.name, [1])[1].grade

    put("江城医院停诊", post_id="1")
    assert grade() is None
    (home / "grave_words.txt").write_text("停诊", encoding="utf-8")
    assert grade() == "high"
    put("据江城医院介绍，仁和诊所起火", post_id="1")
    assert grade() is None
    edit_topic(store, TOPIC.name, make_topic(TOPIC.name, aliases=["仁和诊所"]))
    assert grade() == "high"


def test_adverts_and_campaigns_are_spam_but_repeated_news_and_grievances_are_not(store, put):
    put("江城医院旁两室一厅转租，有意者私信", "Cheap watches, free shipping, order now!")
    put(*[NEWS] * 5, like_count=0)
    for at in range(5):  # each in a batch of its own
        put(f"第{'一二三四五'[at]}道家常菜，作者是江城医院退休厨师老王", author="老王", like_count=0)
        put("江城医院乱收费，请有意者私信我一起投诉", author="家属", like_count=0)
        found = spam_ids(store)
    assert found == [1, 2, 14, 16]


def test_a_spam_mark_lasts_and_teaches(store, put):
    put("江城医院门口的老张牌核桃酥，祖传配方，酥脆香甜", post_id="1")
    put("老张牌核桃酥，祖传配方，送人自用都好", NEWS, "江城医院招聘启事：护士十名")
    assert spam_ids(store) == [4]
    set_marks(store, [1], spam=True)
    set_marks(store, [4], spam=False)
    put("江城医院门口的老张牌核桃酥，祖传配方，酥脆", post_id="1")
    put("祖传配方老张牌核桃酥，酥脆香甜", "江城医院招聘启事：护士五名，药师两名")
    assert spam_ids(store) == [1, 2, 5]


def test_marks_teach_the_risk(store, put):
    put("话剧《江城医院》第三幕，男主角中毒倒地", "话剧《江城医院》里男主角中毒那一幕")
    put("江城医院的停车场出入口换到了东门", "江城医院停车场的出入口现在在东门")
    before = risks_of(store, TOPIC, [2, 4])
    set_marks(store, [1], TOPIC, irrelevant=True)
    set_marks(store, [3], starred=True)
    after = risks_of(store, TOPIC, [2, 4])
    assert after[2].score < 0.5 < before[2].score and after[4].score > 2 * before[4].score


def test_the_inbox(store, put):
    put("江医乱收费", NEWS, NEWS, "江城医院旁单间转租", "别的事")
    put("江城医院的樱花开了", like_count=900)
    first = inbox(store, TOPIC.name)
    assert (first.total, first.spam, first.items[0].hit.id) == (3, 1, 1)
    assert sorted(len(item.copies) for item in first.items) == [0, 0, 1]
    assert shown(store, sort="heat", limit=1) == [6] and shown(store, show="spam") == [4]
    assert shown(store, limit=2) + shown(store, offset=2) == shown(store)
    assert shown(store, within=find(store, "樱花")) == [6]

    set_marks(store, [2, 3], read=True, starred=True)
    set_marks(store, [3], starred=False)
    set_marks(store, [6], TOPIC.name, irrelevant=True)
    assert [shown(store, show=show) for show in ("new", "starred", "irrelevant")] == [[1], [2], [6]]
    assert marks_of(store, [3, 6], TOPIC) == {3: Marks(read=True), 6: Marks(irrelevant=True)}
    put("江医的新帖")
    mark_seen(store, TOPIC.name, first.newest)
    assert shown(store) == [7]
    assert preview(store, make_topic("樱花")).total == 1


def test_marks_are_set_on_all_posts_or_none(store, put):
    put("江医")
    for ids, options, cause in [([1, 2**70], {"read": True}, "No stored post"), ([1], {"irrelevant": True}, "topic")]:
        with pytest.raises(InputError, match=cause):
            set_marks(store, ids, **options)
    assert marks_of(store, [1]) == {1: Marks()}


@pytest.mark.parametrize("database", ["sqlite"], indirect=True)
def test_the_commands(put, cli):
    put("江医乱收费", "江医的樱花开了")
    cli("topics", "mark", "read", "2")
    assert "high complaint about 乱收费" in cli("topics", "inbox", TOPIC.name).stdout
    assert json.loads(cli("topics", "inbox", TOPIC.name, "--json").stdout)["risk"]["grade"] == "high"


def watched_posts():
    """Each line of the file as (topic, label, text)."""
    for line in Path(__file__).with_name("data").joinpath("watched_posts.txt").read_text("utf-8").splitlines()[1:]:
        if line.startswith("["):
            name, *aliases = line.strip("[]").split()
        else:
            yield make_topic(name, aliases=aliases), *line.split(" ", 1)


@pytest.mark.parametrize("database", ["sqlite"], indirect=True)
def test_other_kinds_of_subject(store, put):
    cases = list(watched_posts())
    put(*(text for _, _, text in cases))
    spam, found = spam_ids(store), Counter()
    for post, (topic, label, _) in enumerate(cases, 1):
        is_risk = risks_of(store, topic, [post])[post].grade in ("high", "medium")
        found[label, "spam" if post in spam else "risk" if is_risk else "other"] += 1
    assert found["risk", "spam"] == 0 and found["other", "spam"] <= 1 and found["spam", "spam"] >= 7
    assert found["risk", "other"] <= 3 and found["other", "risk"] <= 4


@pytest.mark.parametrize("database", ["sqlite"], indirect=True)
def test_words_that_only_look_like_an_excuse(store, put):
    put("不得不举报江医受贿", "江医火灾暴露防范漏洞", "江医协助骗保", "江医这不是诈骗吗", "江医 reported a data breach")
    assert all(risk.score >= 0.5 for risk in risks_of(store, TOPIC, range(1, 6)).values())


def test_ordinary_replies_are_neither_spam_nor_risks(store, put):
    talk = ["顶", "求资料，谢谢楼主", "有偿吗", "价格不错，已经下单了，还包邮", "楼主是骗子吧", "笑死，我要爆炸了"]
    put(*talk, "乱收费，别去", "代挂号，加微信 abc123", kind="reply", thread="t", title="江城医院怎么样", like_count=0)
    assert spam_ids(store) == [8]
    risks = risks_of(store, TOPIC, range(1, 8))
    assert [post for post, risk in risks.items() if risk.grade in ("high", "medium")] == [7]


def test_posts_that_share_a_phrase_need_not_be_a_campaign(store, put):
    for day in "一二三四五六":
        put(f"周{day}开会。本院是一所集医疗教学科研于一体的医院。", kind="article", author="宣传科", like_count=0)
        put(f"江城医院周{day}停水，给您带来的不便敬请谅解", author="江城医院", like_count=0)
        put(f"周{day}路过，不知道有没有人和我一样", author="匿名用户", like_count=0)
        put(f"周{day}了 来自我的华为手机客户端", author="小李", like_count=0)
        put(f"电梯坏了一个月还不修，老人只能爬楼梯，周{day}", author="居民", like_count=0)
    assert spam_ids(store) == []
