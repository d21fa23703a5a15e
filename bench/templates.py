"""Crawl the recorded sites in one process, with no network or store: requests made, posts found, CPU a page."""

import argparse
import base64
import json
import lzma
import time
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path
from typing import Any

from webie.extraction import read_page
from webie.page import parse_html
from webie.templates import Site, load_library

CONTENT_TYPE = "text/html; charset=utf-8"


@dataclass
class Crawl:
    facts: dict[str, Any]
    site: Site
    requests: int = 0
    posts: set[tuple[str, str | None]] = field(default_factory=set)
    content: dict[str, bytes] = field(default_factory=dict)


def crawl_recording(folder: Path) -> Crawl:
    facts = json.loads((folder / "site.json").read_text("utf-8"))
    with lzma.open(folder / "site.jsonl.xz", "rt", encoding="utf-8") as lines:
        bodies = {record["url"]: record["body_b64"] for record in map(json.loads, lines)}
    start, now = facts["start_url"], datetime.fromisoformat(facts["recorded_at"])
    site = load_library().site_for_page(parse_html(base64.b64decode(bodies[start]), start, dynamic=False))
    first = site.route(start) if site else None
    assert site and first
    crawl, queue, seen = Crawl(facts, site), deque([(start, first)]), {first.identity}
    while queue:
        url, route = queue.popleft()
        crawl.requests += 1
        body = base64.b64decode(bodies.get(url, ""))
        html = parse_html(body, url, CONTENT_TYPE, dynamic=False)
        crawl.posts |= {(post.kind, post.post_id) for post in read_page(html, now=now, site=site, route=route).posts}
        if route.role == "content":
            crawl.content[url] = body
        for link in site.links(html):
            if link[1].identity not in seen:
                seen.add(link[1].identity)
                queue.append(link)
    return crawl


def with_webie(crawl: Crawl) -> None:
    site = Site(crawl.site.template, crawl.site.base, crawl.site.layouts)  # with nothing remembered
    now = datetime.fromisoformat(crawl.facts["recorded_at"])
    for url, body in crawl.content.items():
        html = parse_html(body, url, CONTENT_TYPE, dynamic=False)
        read_page(html, now=now, site=site, route=site.route(url))
        site.links(html)


def parse_with_parsel(crawl: Crawl) -> None:
    """The least that any parsel spider does: parse the page and list its links."""
    from parsel import Selector

    for body in crawl.content.values():
        Selector(body.decode()).xpath("//a/@href").getall()


def milliseconds_a_page(work: Callable[[Crawl], None], crawl: Crawl) -> float:
    seconds = []
    for _ in range(3):
        start = time.process_time()
        work(crawl)
        seconds.append(time.process_time() - start)
    return min(seconds) / len(crawl.content) * 1e3


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--corpus", type=Path, required=True, help="the folder that holds sites/")
    corpus = parser.parse_args().corpus
    for name in ("discuz", "phpbb", "wordpress"):
        crawl = crawl_recording(next(corpus.glob(f"**/sites/{name}")))
        fewest = crawl.facts["content_pages"] + crawl.facts["list_pages"]
        ours, theirs = milliseconds_a_page(with_webie, crawl), milliseconds_a_page(parse_with_parsel, crawl)
        print(
            f"{name:<10} {len(crawl.posts)}/{crawl.facts['posts']} posts, {crawl.requests} requests "
            f"({crawl.requests / fewest:.3f}x the fewest), {ours:.2f} ms a page; "
            f"parsel's parse and links alone {theirs:.2f} ms ({theirs / ours:.2f}x)"
        )


if __name__ == "__main__":
    main()
