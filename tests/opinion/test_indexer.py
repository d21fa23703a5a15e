from concurrent.futures import ThreadPoolExecutor

from sqlalchemy import delete, func, select, update

from webie.opinion import indexer
from webie.opinion.indexer import catch_up, rebuild
from webie.opinion.labels import correct
from webie.opinion.matching import find, match, searching
from webie.opinion.query import parse_query
from webie.store import open_store
from webie.store.schema import posts
from webie.store.schema.opinion import index_segments, index_state


def meanwhile(monkeypatch, action):
    """Run `action` once, after a batch was read and before it is written."""
    build = indexer.build_segment

    def interrupted(*arguments):
        monkeypatch.setattr(indexer, "build_segment", build)
        action()
        return build(*arguments)

    monkeypatch.setattr(indexer, "build_segment", interrupted)


def test_an_edit_during_a_batch_is_not_lost(store, put, monkeypatch):
    put("旧话", post_id="1")
    meanwhile(monkeypatch, lambda: put("新词", post_id="1"))
    catch_up(store)
    assert (len(find(store, "新词")), len(find(store, "旧话"))) == (1, 0)


def test_new_counts_during_a_batch_are_not_lost(store, put, monkeypatch):
    put("旧话", post_id="1", reply_count=1)
    meanwhile(monkeypatch, lambda: put("旧话", post_id="1", reply_count=900))
    catch_up(store)
    with searching(store) as index:
        assert index.segment(index.entries[-1]).columns["replies"].tolist() == [900]


def test_a_correction_during_a_batch_is_not_lost(store, put, monkeypatch):
    put("太开心了")
    meanwhile(monkeypatch, lambda: correct(store, [1], "negative"))
    catch_up(store)
    assert find(store).count_by("sentiment") == {"negative": 1}


def test_a_post_committed_after_a_later_id_is_found(store, put):
    put("迟到", "先到")
    with store.writing() as connection:
        late = connection.execute(select(posts).where(posts.c.id == 1)).mappings().one()
        connection.execute(delete(posts).where(posts.c.id == 1))
    assert len(find(store, "到")) == 1
    with store.writing() as connection:
        connection.execute(posts.insert(), dict(late))
    assert len(find(store, "到")) == 2


def test_several_users_of_one_database_count_each_post_once(store, put):
    def watch(_):
        with open_store() as own:
            return [find(own, "地铁").column("id").tolist() for _ in range(15)]

    with ThreadPoolExecutor(3) as pool:
        watchers = pool.map(watch, range(3))
        for _ in range(20):
            put("地铁", "公交")
        assert all(sorted(ids) == list(range(1, 2 * len(ids), 2)) for own in watchers for ids in own)
    assert len(find(store, "地铁")) == 20


def test_a_reader_keeps_its_state_while_segments_are_merged(store, put):
    put("地铁")
    with searching(store) as index, open_store() as other:
        put("地铁", "地铁")
        catch_up(other)
        assert len(match(index, parse_query("地铁"))) == 1


def test_segments_stay_few(store, put):
    for _ in range(40):
        put("地铁")
        assert catch_up(store) == 1
    with store.reading() as connection:
        assert connection.scalar(select(func.count()).select_from(index_segments)) <= 5


def test_rebuilding_by_hand_and_for_another_format(store, put):
    put("地铁", "地铁" * 500)
    catch_up(store)
    with store.writing() as connection:
        connection.execute(delete(posts).where(posts.c.id == 2))
        connection.execute(update(posts).values(text="公交"))
    assert rebuild(store) == len(find(store, "公交")) == len(find(store)) == 1
    with store.writing() as connection:
        connection.execute(update(posts).values(text="轮渡"))
        connection.execute(update(index_state).values(format=0))
    assert len(find(store, "轮渡")) == 1


def test_a_deleted_posts_correction_does_not_pass_to_the_next(store, put):
    put("太差了，垃圾，非常失望")
    correct(store, [1], "positive")
    with store.writing() as connection:
        connection.execute(delete(posts))
    rebuild(store)
    put("太差了，垃圾，非常失望")
    assert find(store).count_by("sentiment") == {"negative": 1}
