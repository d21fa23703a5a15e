import json
import random
from datetime import UTC, datetime, timedelta

import pytest
from hypothesis import given
from hypothesis import strategies as st
from sqlalchemy import func, select, update

from webie.errors import InputError
from webie.opinion.fingerprints.shingles import are_copies, fingerprints_of, numbers
from webie.opinion.indexer import catch_up, rebuild
from webie.opinion.reposts.spread import copies_of, most_reposted
from webie.store.schema import posts
from webie.store.schema.topics import repost_keys, reposts

START = datetime(2025, 3, 10, 4, tzinfo=UTC)


def prose(seed, length=400):
    chance = random.Random(seed)
    return "".join("。" if at % 20 == 19 else chr(chance.randrange(0x4E00, 0x5E00)) for at in range(length))


def post(name, text, hour):
    return {"post_id": name, "site": f"{name}.test", "text": text, "published": START + timedelta(hours=hour)}


def links(store):
    catch_up(store)
    with store.reading() as connection:
        names = dict(connection.execute(select(posts.c.id, posts.c.post_id)).all())
        return {names[copy]: names[original] for copy, original in connection.execute(select(reposts))}


def alike(one, other):
    first, second = fingerprints_of([one, other])
    return bool(
        first and second and len({*numbers(first.keys)} & {*numbers(second.keys)}) > 1 and are_copies(first, second)
    )


@pytest.mark.parametrize(
    "copy",
    [
        prose(2, 80) + prose(1),
        prose(1)[:120],
        prose(2, 80) + prose(1)[:160],
        prose(1).replace("。", " . \n"),
        prose(1) + "免责声明：" + prose(3, 600).replace("。", "，"),
    ],
    ids=["header", "trimmed", "both", "punctuation", "long disclaimer"],
)
def test_changed_copies_are_recognised(copy):
    assert alike(prose(1), copy)


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("顶", "顶"),
        ("顶" * 300, "顶" * 300),
        ("感谢楼主分享，好人一生平安！" * 8,) * 2,
        ("Thanks for sharing this, I had exactly the same problem and it works now!",) * 2,
        (prose(1, 100) + prose(3, 200), prose(2, 100) + prose(3, 200)),
        (prose(3, 200) + prose(1, 100), prose(3, 200) + prose(2, 100)),
        ("版权声明：" + prose(3).replace("。", "，"),) * 2,
        (prose(1, 2000), prose(1, 2000)[:100]),
    ],
    ids=["stock", "repeated", "thanks", "english", "footer", "introduction", "notice", "quotation"],
)
def test_stock_replies_and_boilerplate_are_not(one, other):
    assert not alike(one, other)


@given(st.lists(st.text(max_size=120) | st.integers(0, 5).map(prose), max_size=5))
def test_a_print_does_not_depend_on_its_neighbours(texts):
    assert fingerprints_of(texts) == [own for text in texts for own in fingerprints_of([text])]


def test_copies_point_to_the_earliest_even_if_it_comes_last(store, put):
    put(post("b", prose(1), 2), post("other", prose(2), 0))
    assert links(store) == {}
    put(post("c", prose(9, 40) + prose(1)[:300], 3), post("undated", prose(1), 0) | {"published": None})
    assert links(store) == {"c": "b", "undated": "b"}
    put(post("a", prose(1), 1))
    assert links(store) == {"b": "a", "c": "a", "undated": "a"}
    rebuild(store)
    assert links(store) == {"b": "a", "c": "a", "undated": "a"}


def test_edits_change_the_links(store, put):
    put(post("a", prose(1), 1), post("b", prose(1), 2), post("c", prose(1), 3), post("d", prose(2), 0))
    assert links(store) == {"b": "a", "c": "a"}
    put(post("a", prose(2), 1))
    assert links(store) == {"c": "b", "a": "d"}
    put(post("c", prose(3), 3))
    assert links(store) == {"a": "d"}


def test_a_bare_date_does_not_win_its_day(store, put):
    put(post("dated", prose(1), -12), post("timed", prose(1), 1))
    store.write(lambda c: c.execute(update(posts).where(posts.c.post_id == "dated").values(time_precision="day")))
    assert links(store) == {"dated": "timed"}


def test_copies_within_one_site_are_folded(store, put):
    put(*[prose(1, 40)] * 40)
    assert links(store) == {f"p{number}": "p1" for number in range(2, 41)}


def test_a_viral_text_keeps_few_keys_and_one_original(store, put):
    for start in (60, 30, 0):
        put(*(post(f"s{hour}", prose(1), hour) for hour in range(start, start + 30)))
        catch_up(store)
    assert links(store) == {f"s{hour}": "s0" for hour in range(1, 90)}
    with store.reading() as connection:
        assert connection.execute(select(func.count()).select_from(repost_keys)).scalar() <= 16 * 12


def test_tracing_a_text(store, put, cli):
    put(post("a", prose(1), 1), post("b", prose(1), 2), post("c", prose(1), 3), post("d", prose(2), 0))
    (spread,) = most_reposted(store)
    assert (spread.original.site, spread.total, spread.sites) == ("a.test", 2, {"b.test": 1, "c.test": 1})
    assert copies_of(store, spread.copies[1].id) == spread
    assert copies_of(store, 4) is None
    with pytest.raises(InputError, match="No stored post"):
        copies_of(store, 99)
    assert json.loads(cli("events", "--post", 2, "--json").stdout)["original"]["site"] == "a.test"


def test_real_articles(shared):
    lines = (shared / "corpus/articles-zh/cases.jsonl").read_text(encoding="utf-8").splitlines()
    texts = [json.loads(line)["gold"]["text"] for line in lines]
    found = [alike(text, f"转自某地日报，供各位网友参阅：\n{text[: len(text) * 2 // 3]}") for text in texts]
    assert sum(found) >= 0.95 * len(texts)
