"""The names at the top of the package."""

import ast
import asyncio
import gc
import logging
import os
import re
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

import webie
from tests.support.site import Forum, stored

ROOT = Path(__file__).parent.parent
FAST = {"DOWNLOAD_DELAY": 0}


def test_each_name_is_listed_typed_and_documented():
    stub = ast.parse((ROOT / "webie/__init__.pyi").read_text(encoding="utf-8"))
    typed = [name.asname for node in stub.body if isinstance(node, ast.ImportFrom) for name in node.names]
    assert sorted(typed) == webie.__all__ == [name for name in dir(webie) if name != "__version__"]
    reference = (ROOT / "docs/python.md").read_text(encoding="utf-8")
    assert [name for name in webie.__all__ if not re.search(rf"`{name}\b", reference)] == []
    assert [name for name in webie.__all__ if not getattr(webie, name).__doc__] == []


def test_the_names_load_lazily():
    probe = "import sys, webie.cli.main; print(sorted({'lxml', 'numpy', 'scrapy', 'sqlalchemy'} & set(sys.modules)))"
    assert subprocess.check_output([sys.executable, "-c", probe], text=True).strip() == "[]"


def process_state():
    signals = [signal.getsignal(number) for number in (signal.SIGINT, signal.SIGTERM)]
    logs = list(logging.root.handlers), logging.root.level
    return gc.get_threshold(), gc.get_freeze_count(), signals, logs, dict(os.environ), list(sys.path)


def test_a_crawl_works_in_a_running_loop_or_a_thread_and_leaves_the_process_as_it_was(home):
    async def cell():
        gc.unfreeze()  # what the `webie crawl` of another test froze
        before = process_state()
        outcome = webie.crawl_sites(forum.url, settings=FAST)
        await asyncio.sleep(0)
        assert process_state() == before
        return outcome

    with Forum(threads=2).write_templates(home) as forum, ThreadPoolExecutor() as pool:
        assert asyncio.run(cell()).total("new") == 6
        forum.reply(forum.threads[1])
        assert pool.submit(webie.crawl_sites, [forum.url], settings=FAST).result().total("new") == 1
    assert stored() == forum.truth


def test_a_crawl_that_cannot_start_says_why(home):
    with pytest.raises(webie.WebieError, match="sqlite:///FILE"):
        webie.crawl_sites("http://127.0.0.1:9/", settings={"WEBIE_DB": "nonsense"})


def test_a_projects_components_run_though_it_lists_only_its_own_spiders(home, cli):
    cli("init")
    with (home / "webie_settings.py").open("a") as settings:
        settings.write("SPIDER_MODULES = []\nITEM_PIPELINES = {'json.Misspelt': 500}\n")
    with Forum(threads=1) as forum:
        (home / "sites.txt").write_text(forum.url)
        assert "Misspelt" in webie.crawl_sites(home / "sites.txt", settings=FAST).error
        with pytest.raises(webie.WebieError, match="1 or more"):
            webie.crawl_sites(forum.url, workers=0)


def test_posts_as_a_frame(home):
    assert webie.posts_frame().empty
    (home / "in.csv").write_text(
        "text,time,likes\n地铁又晚点,2024-03-05T14:02-05:00,3\n公交改线,,\n地铁很挤,,", "utf-8"
    )
    with webie.open_store() as store:
        webie.import_posts(store, [home / "in.csv"])
        frame = webie.posts_frame(store, "地铁")
    assert frame.text.to_dict() == {1: "地铁又晚点", 3: "地铁很挤"}
    assert (frame.published[1].isoformat(), frame.utc_offset[1]) == ("2024-03-06T03:02:00+08:00", -300)
    assert frame.published.isna().tolist() == frame.like_count.isna().tolist() == [False, True]
    assert frame.like_count.sum() == 3 and str(frame.first_seen.dt.tz) == "Asia/Shanghai"
