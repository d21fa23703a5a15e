"""The first steps of a run: fetch its starts, and find or learn the site's templates."""

import asyncio
import logging
from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING

from scrapy.http import Response

from webie import config
from webie.crawl.failures import OBSTACLES, FetchFailure
from webie.crawl.requests import RequestFactory, content_type_of, html_of, needs_browser
from webie.crawl.syndication import is_feed
from webie.model import SiteKind
from webie.page import Html
from webie.templates import Library, Site
from webie.templates.library import SHIPPED
from webie.templates.template import is_unedited
from webie.text.urls import host_of

if TYPE_CHECKING:
    from webie.learn.urls import LearnedSite, Sampler

logger = logging.getLogger(__name__)
_NEARLY_ALL = 0.8


@dataclass
class DiscoveredSite:
    site: Site
    starts: list[str]  # after redirects
    fetched: dict[str, Response] = field(default_factory=dict)  # by URL, so that no page is asked for twice
    is_learned: bool = False  # just now


async def discover_site(
    starts: tuple[str, ...],
    requests: RequestFactory,
    library: Library,
    remembered: Site | None,
    kind: SiteKind | None,
    budget: int | None,
) -> DiscoveredSite | FetchFailure:
    if by_host := library.site_for_url(starts[0]):
        requests.use(by_host.template)
    answers = await asyncio.gather(*(requests.fetch(url, needs_browser(by_host, url)) for url in starts))
    fetched = {answer.url: answer for answer in answers if isinstance(answer, Response)}
    if not fetched:
        return next(answer for answer in answers if isinstance(answer, FetchFailure))
    first = next(iter(fetched.values()))
    html = html_of(first)
    found = library.site_for_page(html)
    # A redesign can take away an engine's fingerprint and leave its URLs.
    candidates = [found, remembered] if found and not found.template.learned else [remembered, found]
    for site in candidates:
        if (
            site
            and site.template.rules
            and not (is_provisional(site) and (budget is None or budget > site.template.sample_cut_at))
            and (_is_the_users(site) or is_feed(first.body) or _leads_somewhere(site, html))
        ):
            if not by_host or site.template is not by_host.template:
                requests.use(site.template)
            # A start that failed stays one, so that it is tried again and reported.
            failed = [url for url, answer in zip(starts, answers, strict=True) if isinstance(answer, FetchFailure)]
            return DiscoveredSite(site, [*fetched, *failed], fetched)
    return await _learn(first, html, requests, library, kind or (found.kind if found else None), budget)


def _is_the_users(site: Site) -> bool:
    """A person's rules are followed as they stand, even if they lead nowhere."""
    template = site.template
    is_shipped = Path(template.path).absolute().is_relative_to(SHIPPED / "url_templates")
    return not (template.learned or template.is_engine or is_shipped)


def is_provisional(site: Site) -> bool:
    """Whether the rules come from a sample that a limit of pages cut short, and nobody has edited them since."""
    path = Path(site.template.path)
    return bool(site.template.sample_cut_at) and (not path.exists() or is_unedited(path))


def _leads_somewhere(site: Site, html: Html) -> bool:
    route = site.route(html.url or "")
    return bool(route and route.role == "content") or bool(site.links(html))


def _engine_behind(landing: Html, sampled: list[Response], library: Library) -> Site | None:
    """The engine in a folder or on a host of its own, where the start is only a door to it."""
    sites = (library.site_for_page(html_of(response)) for response in sampled)
    installs = Counter((site.template.name, site.base) for site in sites if site and site.template.is_engine)
    for install, pages in installs.most_common(1):
        site = library.site(*install)
        if site and pages >= _NEARLY_ALL * len(sampled) and _leads_somewhere(site, landing):
            return site
    return None


async def _learn(
    first: Response, html: Html, requests: RequestFactory, library: Library, kind: SiteKind | None, budget: int | None
) -> DiscoveredSite | FetchFailure:
    from webie.auto.classify import obstacle
    from webie.learn.urls import Sampler

    if met := obstacle(html):
        return OBSTACLES[met]
    logger.info("%s has no template; sampling it to learn one.", first.url)
    sampler = Sampler(first.url, kind, budget)
    fetched = {first.url: first}
    is_whole = await sample(sampler, requests, fetched)
    if engine := _engine_behind(html, [response for response in fetched.values() if response is not first], library):
        logger.info("It leads to %s, which is read with the template %s.", engine.base, engine.template.name)
        requests.use(engine.template)
        return DiscoveredSite(engine, [first.url], fetched)
    learned = sampler.result()
    if learned is None:
        detail = "sampling found no article or thread" + " within the limit of pages" * bool(sampler.cut_at)
        return OBSTACLES[sampler.obstacle] if sampler.obstacle else FetchFailure("no-content", detail)
    if not is_whole:
        logger.warning("The site stopped answering, so the next run will sample again.")
    site = learned.site
    if is_whole and any(path.suffix == ".new" and "parse_templates" in path.parts for path in _save(learned)):
        site = Site(site.template, site.base, library.layouts)  # the user has edited the earlier layouts
    return DiscoveredSite(site, [first.url], fetched, is_learned=True)


def _save(learned: "LearnedSite") -> list[Path]:
    try:
        paths = learned.save(config.home())
    except OSError as error:
        logger.warning("The learned templates could not be saved, so the next run will sample again: %s", error)
        return []
    logger.info("Learned %s", " and ".join(map(str, paths)))
    return paths


async def sample(sampler: "Sampler", requests: RequestFactory, fetched: dict[str, Response]) -> bool:
    """Add what the sampler asks for to `fetched`, by final URL. False if the site went down meanwhile."""
    is_whole = True

    async def answer(url: str) -> Response | FetchFailure:
        return fetched[url] if url in fetched else await requests.fetch(url)

    while urls := sampler.next_urls():
        for url, response in zip(urls, await asyncio.gather(*map(answer, urls)), strict=True):
            if isinstance(response, Response) and _is_html(response):
                fetched[response.url] = response
                sampler.feed(url, html_of(response))
            else:
                sampler.feed(url, None)
            if isinstance(response, FetchFailure) and response.down_host == host_of(sampler.start_url):
                is_whole = False
    return is_whole


def _is_html(response: Response) -> bool:
    return "html" in (content_type_of(response) or "") or b"<html" in response.body[:2048].lower()
