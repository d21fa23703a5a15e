"""One seed: the real spider, pipelines and store visit a simulated site, on a simulated clock.

After each visit: either the store holds what the lists showed, or the site's health says that it does not.
Once the site is calm: the store equals the truth, and its health is good.
"""

import asyncio
import os
from collections import Counter
from contextlib import ExitStack, suppress
from datetime import datetime, timedelta
from pathlib import Path
from random import Random
from unittest.mock import patch

from scrapy.core.downloader.handlers.base import BaseDownloadHandler
from scrapy.http import HtmlResponse
from sqlalchemy import select

from tests.simulation.sites import HOST, ROWS, Clock, Site, id_in
from webie.crawl.batch_writer import BatchWriter
from webie.crawl.launch import run_spider
from webie.crawl.options import Options
from webie.crawl.spiders import SiteSpider
from webie.crawl.targets import target_of
from webie.store.crawl.health import start_health
from webie.store.schema import posts, revisions
from webie.templates import load_library

VISITS = 8
CHANGES = ["add_thread"] * 4 + ["reply"] * 5 + ["edit", "delete_reply", "delete_thread", "delete_thread", "move"]
TROUBLES = ["wall", "notice", "404", "503", "board"]


class BreachError(Exception):
    pass


class Handler(BaseDownloadHandler):
    async def download_request(self, request):
        status, body = self.crawler.spider.answer(request.url.partition(HOST)[2])
        return HtmlResponse(request.url, status=status, body=body, encoding="utf-8")


class Simulation(SiteSpider):
    name = "simulation"

    def __init__(self, seed, clock, folder):
        super().__init__(targets=[])
        self.random, self.clock, self.folder = Random(seed), clock, folder
        self.site = Site(self.random, clock)
        self.story, self.breach = [], None
        self.script = {}  # what happens just before which request of this visit, by its number or its path
        self.requests = 0
        self.fleeting = set()  # posts whose thread was not found in the last visit alone

    def answer(self, path):
        self.clock.advance(seconds=1)
        self.requests += 1
        if event := self.script.pop(self.requests, None) or self.script.pop(path, None):
            event()
        status, body = self.site.answer(path)
        self.story.append(f"    {status} {path}")
        return status, body

    async def visit_sites(self):
        try:
            await self.live()
            await self.calm_down()
        except BreachError as breach:
            self.breach = str(breach)

    async def live(self):
        random, site = self.random, self.site
        self.write_templates(right_author=random.random() < 0.7)
        for number in range(VISITS):
            site.blip, self.script, options = None, {}, {}
            if number:
                self.clock.advance(minutes=random.choice([2, 30, 90, 500]))
                for _ in range(random.randint(0, 5)):
                    self.happen(random.choice(CHANGES))
                options = random.choice([{}, {}, {}, {"full": True}, {"reread": timedelta(days=3)}])
            if random.random() < 0.4:
                site.trouble = None
            self.add_trouble(number)
            for _ in range(random.choice([0, 0, 1, 3])):
                change = random.choice([*CHANGES, "delete_thread", "delete_thread"])
                self.script[random.randint(2, 16)] = lambda change=change: self.happen(change)
            await self.visit(**options)

    def add_trouble(self, number):
        random, site, dice = self.random, self.site, self.random.random()
        if dice < 0.15 and number:
            site.trouble = random.choice(TROUBLES)
        elif dice < 0.22:
            self.script[random.randint(4, 14)] = lambda: setattr(
                site, "trouble", site.trouble or random.choice(TROUBLES[:4])
            )
        elif dice < 0.3:
            self.script[random.randint(2, 14)] = self.kill
        elif dice < 0.35 and number:
            site.blip = random.choice(list(site.threads))
        elif dice < 0.45:
            self.write_templates()
        elif dice < 0.48 and number:
            self.happen(random.choice(["redesign", "new_addresses"]))

    async def calm_down(self):
        self.site.trouble, self.site.blip, self.script = None, None, {}
        self.write_templates()
        if self.random.random() < 0.15:
            self.clock.advance(minutes=2)
            self.rush()
            await self.visit()
            self.script = {}
        await self.await_arrivals(0.1, 7, 7)
        if self.site.is_forum and self.random.random() < 0.3:
            self.happen("reply_to_oldest")
            await self.await_arrivals(7)
        rows, truth = self.rows(), self.site.posts
        self.require([n for n, (post, _) in truth.items() if rows[n].author != post.author], "have the wrong author")
        for _ in range(2):  # a mass deletion is believed after a day
            self.clock.advance(hours=25)
            await self.visit(full=True)
            if not (self.health.in_trouble or any(n not in truth and not r.gone_at for n, r in self.rows().items())):
                break
        rows = self.rows()
        self.require([n for n, row in rows.items() if n not in truth and not row.gone_at], "are not marked as gone")
        for number, (post, thread) in truth.items():
            row, true = rows[number], (post.author, post.time, thread.title, thread.board, post.text)
            if (stored := (row.author, row.published, row.title, row.board, row.text)) != true:
                raise BreachError(f"post {number} is {stored}, not {true}")
        if self.health.in_trouble:
            raise BreachError(f"the site is calm, but its health says: {self.health.detail}")

    def rush(self):
        """Three pages of new threads, of which the newest is deleted just before the third page is read."""
        board = self.site.boards[0]
        self.story.append("  rush")
        for _ in range(2 * ROWS + 1):
            newest = self.site.add_thread(board)
        self.script[f"/board/{board}/3"] = lambda: self.site.threads.pop(newest.id)

    async def await_arrivals(self, *pauses):
        for hours in pauses:
            self.clock.advance(hours=hours)
            await self.visit()
        self.require(self.site.posts.keys() - self.rows().keys(), "never arrived without --full")

    def happen(self, change):
        self.story.append(f"  {change}")
        getattr(self.site, change)()

    def write_templates(self, right_author=True):
        self.story.append(f"  templates written, right author: {right_author}")
        texts = self.site.templates(right_author=right_author)
        for folder, text in zip(("url_templates", "parse_templates"), texts, strict=True):
            (self.folder / folder).mkdir(exist_ok=True)
            path = self.folder / folder / "town.xml"
            path.write_text(text, encoding="utf-8")
            os.utime(path, (self.clock.now.timestamp(),) * 2)

    def kill(self):
        """What has not been committed is lost."""
        self.story.append("  killed")
        self.coordinator.writer._waiting.clear()
        self.coordinator.visits.clear()
        self.task.cancel()

    async def visit(self, **options):
        site = self.site
        self.story.append(f"{self.clock.now:%d %H:%M} visit {options} trouble: {site.trouble}, blip: {site.blip}")
        self.requests, site.shown, before = 0, set(), set(site.posts)
        library = load_library(False)
        target = target_of(f"http://{HOST}/", library)
        self.task = asyncio.create_task(self.coordinator.visit(target, library, Options(**options)))
        report = None
        with suppress(asyncio.CancelledError):
            report = await self.task
        rows, truth = self.rows(), site.posts
        self.story.append(f"  {self.health.state}: {self.health.detail}" if report else "")
        if site.blip in site.threads:
            self.fleeting |= {post.id for post in site.threads[site.blip].posts}
        elif report and not site.trouble:
            self.fleeting = set()
        sure = truth.keys() - self.fleeting
        self.require([n for n in sure if n in rows and rows[n].gone_at], "are marked as gone, but are there")
        if report and not self.health.in_trouble:
            self.require(site.shown & before & sure - rows.keys(), "were listed and are missing, but health is good")

    @property
    def health(self):
        [health] = start_health(self.coordinator.store)
        return health

    def rows(self):
        with self.coordinator.store.reading() as connection:
            rows = connection.execute(select(posts)).all()
            revised = set(connection.execute(select(revisions.c.post)).scalars())
        self.require([row.text for row in rows if id_in(row.text) is None], "are no posts of the site")
        self.require([n for n, times in Counter(id_in(row.text) for row in rows).items() if times > 1], "are doubled")
        if self.site.post_class == "post":  # reading without a template may cut a text otherwise
            edited = {id_in(row.text) for row in rows if row.id in revised}
            self.require(edited - self.site.edited, "are marked as edited, but were not")
        return {id_in(row.text): row for row in rows}

    def require(self, offenders, fault):
        if offenders:
            raise BreachError(f"posts {sorted(offenders)} {fault}")


def simulate(seed, folder: Path, database=None):
    """Returns the finished simulation. Its `breach` is None if the promise was kept."""
    clock = Clock()

    class SimulatedTime(datetime):
        @classmethod
        def now(cls, tz=None):
            return clock.now

    async def call_in_this_thread(_, work):
        await asyncio.sleep(0)
        return work()

    settings = {
        "DOWNLOAD_HANDLERS": {"http": Handler},
        "DOWNLOAD_DELAY": 0,
        "ROBOTSTXT_OBEY": False,
        "RETRY_TIMES": 0,
        "LOG_ENABLED": False,
    }
    environment = {"WEBIE_HOME": str(folder), "WEBIE_DB": database or f"sqlite:///{folder}/webie.db"}
    with ExitStack() as stack:
        stack.enter_context(patch.dict(os.environ, environment))
        stack.enter_context(patch("webie.store.schema.base.datetime", SimulatedTime))
        stack.enter_context(patch("webie.crawl.download.slots._LONGEST_BACKOFF", 0))
        stack.enter_context(patch.object(BatchWriter, "call", call_in_this_thread))  # so that a seed repeats exactly
        simulation = run_spider(Simulation, settings, seed=seed, clock=clock, folder=folder)
    if simulation.outcome.is_interrupted:  # Scrapy has caught the signal
        raise KeyboardInterrupt
    simulation.breach = simulation.breach or simulation.outcome.error
    return simulation
