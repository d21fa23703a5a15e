"""Unknown sites: whole crawls of the recordings with learned templates, list rows, and kinds of page.

python -m bench.learning --corpus FOLDER
"""

import argparse
import base64
import gzip
import json
import lzma
import re
import runpy
import time
from collections import Counter, deque
from collections.abc import Iterator
from datetime import datetime
from pathlib import Path
from typing import Any
from urllib.parse import unquote, urljoin

from protego import Protego

from webie.auto.classify import is_evident_list, obstacle, page_kind
from webie.auto.lists import list_rows
from webie.config import default_zone
from webie.extraction import read_page
from webie.learn.urls import LearnedSite, Sampler
from webie.model import Route
from webie.page import Html, parse_html

Row = dict[str, Any]
KINDS = {"articles-zh": "article", "articles-en": "article", "forums-zh": "thread", "forums-en": "thread"}


class Recording:
    """Answers as the recorded site did, obeys its robots.txt, and counts requests."""

    def __init__(self, folder: Path) -> None:
        with lzma.open(folder / "site.jsonl.xz", "rt") as file:
            self.answers = {unquote(row["url"]): row for row in map(json.loads, file)}
        robots = next(row for url, row in self.answers.items() if url.endswith("/robots.txt"))
        self.robots = Protego.parse(base64.b64decode(robots["body_b64"]).decode() if robots["status"] == 200 else "")
        self.requests = 1

    def get(self, url: str) -> Html | None:
        while self.robots.can_fetch(url, "webie"):
            self.requests += 1
            answer = self.answers.get(unquote(url)) or self.answers.get(re.sub(r"[?&]sid=\w+", "", url))
            headers = {name.lower(): value for name, value in dict(answer["headers"]).items()} if answer else {}
            if "location" in headers:
                url = urljoin(url, headers["location"]).partition("#")[0]
            elif answer and answer["status"] == 200 and "html" in headers["content-type"]:
                return parse_html(base64.b64decode(answer["body_b64"]), url, headers["content-type"])
            else:
                break
        return None


def learn(recording: Recording, start: str) -> tuple[LearnedSite, list[Html]]:
    sampler, pages = Sampler(start), []
    while urls := sampler.next_urls():
        for url in urls:
            sampler.feed(url, html := recording.get(url))
            pages += [html] if html else []
    learned = sampler.result()
    assert learned
    return learned, pages


def crawl(recording: Recording, learned: LearnedSite, sampled: list[Html]) -> Iterator[tuple[Html, Route]]:
    queue: deque[tuple[str, Html | None]] = deque((html.url or "", html) for html in sampled)
    seen = set()
    while queue:
        url, html = queue.popleft()
        if (route := learned.site.route(url)) and route.identity not in seen:
            seen.add(route.identity)
            if html := html or recording.get(url):
                queue.extend((link, None) for link, _ in learned.site.links(html))
                yield html, route


def bench_site(folder: Path, scorer: dict[str, Any]) -> None:
    about = json.loads((folder / "site.json").read_text())
    gold = [json.loads(line) for line in (folder / "gold.jsonl").read_text().splitlines()]
    now, recording = datetime.fromisoformat(about["recorded_at"]), Recording(folder)
    started = time.process_time()
    learned, sampled = learn(recording, about["start_url"])
    seconds = time.process_time() - started
    site, posts, rows = learned.site, {}, {}
    for html, route in crawl(recording, learned, sampled):
        for post in read_page(html, now=now, site=site, route=route).posts:
            posts[post.thread, post.kind, post.post_id] = post
        if route.role == "list":
            found = list_rows(html, site.links(html), now=now, zone=default_zone())
            rows |= {there.thread: row for row in found if (there := site.route(row.href)) and there.thread}
    score = scorer["score_site"]([scorer["post_row"](post) for post in posts.values()], gold)
    replies = Counter(post.thread for post in posts.values() if post.kind == "reply")
    counts = [row.reply_count == replies[thread] for thread, row in rows.items() if row.reply_count is not None]
    print(
        f"{folder.name:10} recall {score['recall']:.3f}  precision {score['precision']:.3f}  "
        f"requests {recording.requests / (about['content_pages'] + about['list_pages']):.2f}x  "
        f"sampled {len(sampled)} pages in {seconds:.1f} s  "
        f"rows: {sum(bool(row.last_post) for row in rows.values())} dated, {len(counts)} counted, {sum(counts)} right"
    )


def bench_kinds(folder: Path, expected: str) -> None:
    cases = [json.loads(line) for line in (folder / "cases.jsonl").read_text().splitlines()]
    pages = [parse_html(gzip.decompress((folder / case["file"]).read_bytes()), case["url"]) for case in cases]
    started = time.process_time()
    right = sum(page_kind(html) == expected for html in pages)
    each = (time.process_time() - started) / len(pages) * 1000
    refused = sum(bool(obstacle(html)) or is_evident_list(html) for html in pages)
    print(f"{folder.name:12} kind right on {right} of {len(pages)}, {each:.1f} ms a page; refused: {refused}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--corpus", type=Path, required=True, help="the folder that holds corpus/ and tools/")
    root = parser.parse_args().corpus
    scorer = runpy.run_path(str(root / "tools/score.py"))
    for name in ("discuz", "phpbb", "wordpress"):
        bench_site(root / "corpus/sites" / name, scorer)
    for name, expected in KINDS.items():
        bench_kinds(root / "corpus" / name, expected)


if __name__ == "__main__":
    main()
