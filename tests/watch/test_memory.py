import ast
import functools
import gc
import os
import subprocess
import sys
import time
from itertools import pairwise
from pathlib import Path

from tests.support.site import Forum, stored
from webie.crawl.options import Options
from webie.crawl.spiders.watch import CrawlJob
from webie.templates import link_filter, site
from webie.watch.crawlers import follow

ROUNDS, THREADS = 7, 30


class Rounds:
    """Before each visit, the forum's threads are replaced by new ones and the live objects are counted."""

    def __init__(self, forum):
        self.forum, self.counts = forum, []

    def due(self, store, busy, room):
        if busy:
            return []
        old = list(self.forum.threads)
        for _ in range(THREADS):
            self.forum.add_thread("news")
        for number in old:
            del self.forum.threads[number]
        self.forum.log.clear()
        self.counts.append(held_values())
        return [CrawlJob(1, self.forum.url, "town", "town", Options())] if len(self.counts) <= ROUNDS else None

    def wait(self):
        time.sleep(0.02)

    def record(self, connection, errand, report):
        pass


def held_values():
    """In all dicts and sets, outside the caches that have a size limit."""
    gc.unfreeze()
    for thing in gc.get_objects():
        if type(thing) is functools._lru_cache_wrapper and thing.cache_parameters()["maxsize"]:
            thing.cache_clear()
    gc.collect()
    things = gc.get_objects()
    inner = (value for thing in things if type(thing) is dict for value in list(thing.values()))
    holders = {id(thing): thing for thing in (*things, *inner) if type(thing) in (dict, set)}
    return sum(map(len, holders.values()))


def test_memory_is_level_over_rounds_of_new_pages():
    environment = os.environ | {"PYTHONPATH": str(Path(__file__).parents[2])}
    counts = ast.literal_eval(subprocess.check_output([sys.executable, __file__], env=environment, text=True))
    assert len(stored()) == ROUNDS * THREADS
    # A leak shows in every round. What a timer first sets up shows in one, and nobody knows which.
    growth = [after - before for before, after in pairwise(counts[1:])]
    assert sorted(growth)[1] < THREADS / 2, counts


if __name__ == "__main__":
    site._REMEMBERED_URLS = link_filter._REMEMBERED_PATHS = 8  # so that these caches are full from the start
    with Forum(threads=0) as forum:
        rounds = Rounds(forum.write_templates(Path.cwd()))
        follow(rounds, {"DOWNLOAD_DELAY": 0})
    print(rounds.counts)
