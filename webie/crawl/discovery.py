"""The first steps of a run: fetch its starts, and find or learn the site's templates."""

import asyncio
import logging
from collections import Counter
from contextlib import ExitStack, suppress
from dataclasses import dataclass
from datetime import datetime, timedelta
from pathlib import Path
from typing import TYPE_CHECKING

from scrapy.http import Response

from webie import config
from webie.crawl.explorer import Explorer
from webie.crawl.failures import OBSTACLES, FetchFailure
from webie.crawl.options import Options
from webie.crawl.requests import RequestFactory, html_of, needs_browser, spooled
from webie.crawl.saved_sample import Answers, delete_sample, load_sample, save_sample
from webie.crawl.syndication import is_feed
from webie.extraction import find_obstacle
from webie.learn.spool import Spooled
from webie.model import Page, Route, SiteKind
from webie.page import Html
from webie.page.dynamic.parts import find_parts
from webie.store.schema import utc_now
from webie.templates import Library, Site, load_library
from webie.templates.library import is_the_users
from webie.templates.source import read_xml_text
from webie.templates.template import is_unedited
from webie.text.urls import host_of

if TYPE_CHECKING:
    from webie.learn.urls import LearnedSite, Sampler
    from webie.learn.urls.open_rules import OpenRules
    from webie.learn.urls.sampled import FetchedPage

logger = logging.getLogger(__name__)
_NEARLY_ALL = 0.8
_ENGINE_PAGES = 10  # after which a sample that is all of one engine ends
_LONGEST_WAIT = 30  # seconds
_being_learned: dict[str, asyncio.Event] = {}  # by theme


@dataclass
class DiscoveredSite:
    """A site's templates and starts, with the pages fetched to find them."""

    site: Site
    starts: list[str]  # after redirects
    fetched: dict[str, Spooled[Response]]  # by URL, so that no page is asked for twice
    learned: "LearnedSite | None" = None  # just now
    is_saved: bool = True  # False where the template is for this visit alone

    def open_rules(self) -> "OpenRules | None":
        """None for a template that a person wrote or edited, and for a shipped one."""
        path = Path(self.site.template.path)
        if not (self.learned or (self.site.template.learned and path.is_file() and is_unedited(path))):
            return None
        from webie.learn.urls.classifier import PageClassifier
        from webie.learn.urls.open_rules import OpenRules

        classifier = self.learned.classifier(self.site) if self.learned else PageClassifier(self.site)
        xml = self.learned.url_xml if self.learned else read_xml_text(path)
        return OpenRules(classifier, xml, config.learning_home() if self.is_saved else None)

    def sampled_pages(self) -> "dict[str, FetchedPage]":
        """Those of `fetched` that sampling has parsed."""
        pages = self.learned.sample.pages if self.learned else ()
        return {page.url: page for page in pages if page.url in self.fetched and page.url not in self.starts}


@dataclass
class _UnknownSite:
    """A start that no template leads on from."""

    url: str  # after redirects
    answers: Answers
    kind: SiteKind | None


async def discover_site(
    starts: tuple[str, ...], explorer: Explorer, library: Library, remembered: Site | None, options: Options
) -> DiscoveredSite | FetchFailure:
    found = await _recognise(starts, explorer.requests, library, remembered, options)
    if not isinstance(found, _UnknownSite):
        return found
    with ExitStack() as until_learned:
        return await _learn(found, explorer, library, options, until_learned)


async def _recognise(
    starts: tuple[str, ...], requests: RequestFactory, library: Library, remembered: Site | None, options: Options
) -> DiscoveredSite | FetchFailure | _UnknownSite:
    if by_host := library.site_for_url(starts[0]):
        requests.use(by_host.template)
    answers = await asyncio.gather(*(requests.fetch(url, needs_browser(by_host, url)) for url in starts))
    fetched = {answer.url: answer for answer in answers if isinstance(answer, Response)}
    if not fetched:
        return next(answer for answer in answers if isinstance(answer, FetchFailure))
    first = next(iter(fetched.values()))
    html = html_of(first)
    found, budget = library.site_for_page(html), options.max_pages
    # A person's rules are followed as they stand, even if they lead nowhere.
    # A redesign can take away an engine's fingerprint and leave its URLs.
    candidates = [found, remembered] if found and not found.template.learned else [remembered, found]
    for site in candidates:
        if (
            site
            and site.template.rules
            and not (is_provisional(site) and (budget is None or budget > site.template.sample_cut_at))
            and (is_the_users(site.template) or is_feed(first.body) or _leads_somewhere(site, html))
        ):
            if not by_host or site.template is not by_host.template:
                requests.use(site.template)
            # A start that failed stays one, so that it is tried again and reported.
            failed = [url for url, answer in zip(starts, answers, strict=True) if isinstance(answer, FetchFailure)]
            return DiscoveredSite(site, [*fetched, *failed], {url: spooled(x) for url, x in fetched.items()})
    if (met := find_obstacle(html)) and met != "shell":
        return OBSTACLES[met]
    urls = [*first.meta.get("redirect_urls", ()), first.url]
    return _UnknownSite(first.url, dict.fromkeys(urls, spooled(first)), options.kind or (found.kind if found else None))


def is_provisional(site: Site) -> bool:
    """Whether the rules come from a sample that a limit of pages cut short, and nobody has edited them since."""
    path = Path(site.template.path)
    return bool(site.template.sample_cut_at) and (not path.exists() or is_unedited(path))


def _leads_somewhere(site: Site, html: Html) -> bool:
    route = site.route(html.url or "")
    if (route and route.role == "content") or site.links(html):
        return True
    route = route or Route("list", "", "")
    endpoints = site.follow_ups(html, Page(url=html.url, kind="list"), route) or site.rows(html, utc_now(), route)
    return bool(endpoints or site.parts(html, route) or find_parts(html, is_list=True))


def _engine_behind(sampled: "list[FetchedPage]", library: Library) -> Site | None:
    """The engine in a folder or on a host of its own, where the start is only a door to it."""
    installs: Counter[tuple[str, str]] = Counter()
    pages = sampled[1:]
    for number, page in enumerate(pages, 1):
        if (site := library.site_for_page(page.html)) and site.template.is_engine:
            installs[site.template.name, site.base] += 1
        if max(installs.values(), default=0) + len(pages) - number < _NEARLY_ALL * len(pages):
            return None
    site = library.site(*installs.most_common(1)[0][0]) if installs else None
    return site if site and _leads_somewhere(site, sampled[0].html) else None


async def _learn(
    start: _UnknownSite, explorer: Explorer, library: Library, options: Options, until_learned: ExitStack
) -> DiscoveredSite | FetchFailure:
    from webie.learn.urls import Sampler
    from webie.learn.urls.lookalikes import TRIAL_PAGES, lookalike_in

    requests = explorer.requests
    logger.info("%s has no template; sampling it to learn one.", start.url)
    sampler = Sampler(start.url, start.kind, options.max_pages)
    began = requests.report.started_at if requests.report else utc_now()
    deadline = began + timedelta(seconds=options.max_seconds) if options.max_seconds else None
    saved = load_sample(start.url)
    answers = start.answers | saved
    is_whole, engine, learned = await sample(sampler, explorer, answers, deadline, pause_at=1), None, None
    may_borrow = requests.settings.getbool("WEBIE_BORROW_TEMPLATES", True) and not (saved or options.max_pages)
    if may_borrow and (theme := sampler.theme):
        await _wait_for_lookalike(theme, requests.settings.getfloat("DOWNLOAD_DELAY"), until_learned)
        if template := lookalike_in(load_library(options.shipped_templates), theme):
            trial = Sampler(start.url, start.kind, TRIAL_PAGES)
            is_whole &= await sample(trial, explorer, answers, deadline)
            learned = trial.borrowed(template)
    for pause_at in () if learned else (_ENGINE_PAGES, None):
        is_whole &= await sample(sampler, explorer, answers, deadline, pause_at)
        if engine := _engine_behind(sampler.pages, library):
            break
    if sampler.cut_at and not options.max_pages:
        save_sample(start.url, answers)
    else:
        delete_sample(start.url)
    fetched = {x.get().url: x for url, x in answers.items() if x and url not in saved}
    if first := answers[start.url] or start.answers[start.url]:
        fetched[start.url] = first
    if engine:
        logger.info("It leads to %s, which is read with the template %s.", engine.base, engine.template.name)
        requests.use(engine.template)
        return DiscoveredSite(engine, [start.url], fetched)
    learned = learned or sampler.result()
    if learned is None:
        detail = "sampling found no article or thread"
        if sampler.cut_at:
            detail += " within the limit of pages" if options.max_pages else " yet, and goes on at the next visit"
        return OBSTACLES[sampler.obstacle] if sampler.obstacle else FetchFailure("no-content", detail)
    if not is_whole:
        logger.warning("The site stopped answering, so the next run will sample again.")
    site = learned.site
    if is_whole and any(path.suffix == ".new" and "parse_templates" in path.parts for path in _save(learned)):
        site = Site(site.template, site.base, library.layouts)  # the user has edited the earlier layouts
    return DiscoveredSite(site, [start.url], fetched, learned, is_saved=is_whole)


async def _wait_for_lookalike(theme: str, delay: float, until_learned: ExitStack) -> None:
    """Let the first site of a theme be learned first. With a delay, that takes longer than borrowing saves."""
    if theme not in _being_learned:
        _being_learned[theme] = asyncio.Event()
        until_learned.callback(lambda: _being_learned.pop(theme).set())
    elif not delay:
        with suppress(TimeoutError):
            await asyncio.wait_for(_being_learned[theme].wait(), _LONGEST_WAIT)


def _save(learned: "LearnedSite") -> list[Path]:
    try:
        paths = learned.save(config.learning_home())
    except OSError as error:
        logger.warning("The learned templates could not be saved, so the next run will sample again: %s", error)
        return []
    logger.info("Learned %s", " and ".join(map(str, paths)))
    return paths


async def sample(
    sampler: "Sampler",
    explorer: Explorer,
    answers: Answers,
    deadline: datetime | None = None,
    pause_at: int | None = None,
) -> bool:
    """Add what the sampler asks for to `answers`, until the deadline. False if the site went down meanwhile."""
    is_whole, known = True, len(answers)

    async def fetch(url: str) -> None:
        nonlocal is_whole
        if url not in answers:
            got = await explorer.requests.fetch(url)
            if isinstance(got, FetchFailure) and got.down_host == host_of(sampler.start_url):
                is_whole = False
            answers[url] = spooled(got) if isinstance(got, Response) else None

    async def feed(url: str) -> None:
        plain = kept.get() if (kept := answers[url]) else None
        response, html = await explorer.sampled(plain) if plain else (None, None)
        if response is not plain:
            answers[url] = spooled(response) if response else None
        sampler.feed(url, html)

    while not (pause_at and len(sampler.pages) >= pause_at) and (urls := sampler.next_urls()):
        await asyncio.gather(*map(fetch, urls))
        for url in urls:
            await feed(url)
        if deadline and utc_now() > deadline and len(answers) > known:
            sampler.stop()
    return is_whole
