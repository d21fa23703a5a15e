"""Endpoint discovery: finds the requests that bring a site's rows, texts and comments, with a browser if need be."""

import logging
from collections import Counter
from collections.abc import Coroutine
from dataclasses import replace
from typing import Any

from scrapy.http import Response

from webie import config
from webie.crawl.download.browser import has_browser
from webie.crawl.download.recording import RECORDING, Recording
from webie.crawl.failures import FetchFailure
from webie.crawl.parts import Completed, PartLoader, document_page, is_completed, source_of, with_source
from webie.crawl.requests import RequestFactory, content_type_of, html_of, spooled
from webie.crawl.syndication import is_feed, read_entries
from webie.extraction import find_obstacle
from webie.learn.endpoints import Answer, EndpointRules, candidates, kind_of, with_markup
from webie.learn.spool import Spooled
from webie.model import Call, Route, SiteWarning
from webie.page import Html, hrefs, parse_html, text_of
from webie.page.dynamic.gaps import Gap, find_gap
from webie.page.dynamic.parts import find_parts, has_text
from webie.page.dynamic.scripts import is_bare, named_calls, own_scripts
from webie.page.dynamic.state import list_markup
from webie.page.dynamic.words import pattern
from webie.store.schema import utc_now
from webie.templates import Site
from webie.text.urls import is_same_site

logger = logging.getLogger(__name__)
_CALLS_PER_PAGE = 4
_LOOKS = 2
_MOST_RENDERS = 16  # pages of one site that a browser explores
# Renders that may show nothing, before the sign is taken for false.
_IDLE_RENDERS = {"content": 2, "more": 1, "scroll": 1, "comments": 2}
_MOST_ANSWERS = 200  # kept for the crawl, so that none is asked for twice
_SMALL_TEXT = 60  # characters
_SITEMAP_SAMPLE = 200


class Explorer:
    """Completes the pages of one visit. On a site with no template it also learns the rules for its endpoints."""

    def __init__(self, requests: RequestFactory) -> None:
        self.parts = PartLoader(requests)
        self.rules = EndpointRules()
        self.answers: dict[Call, Spooled[Response]] = {}
        self.requests = requests
        self._useless: set[str] = set()  # the address patterns of endpoints that gave nothing
        self._gone: set[str] = set()  # and of those that answer 404
        self._served: set[str | None] = set()  # the pages whose own scripts named what they lacked
        self._renders = 0
        self._idle: Counter[Gap] = Counter()
        self._needs_browser = False  # the site's requests cannot be repeated without one

    async def sampled(self, response: Response) -> tuple[Response | None, Html | None]:
        """A sampled answer as the crawl should get it, and as the page that a reader would see; None if it is none."""
        if is_feed(response.body):
            return response, await self._feed_as_list(response)
        if document := document_page(source_of(response)):
            return response, document
        if "html" not in (content_type_of(response) or "") and b"<html" not in response.body[:2048].lower():
            return None, None
        plain = html_of(response)
        html, _ = await self.parts.completed(plain, self.rules.parts(plain))
        html = await self.explored(html)
        if gap := self._gap(html):
            response, html = await self._filled(response, html, gap)
        return (response, html) if html.rendered else with_source(response, plain, html)

    def lacking(self, html: Html, route: Route, site: Site) -> Coroutine[Any, Any, Completed] | None:
        """The work that completes a page of the crawl. None, as for most pages, if it needs no request."""
        if html.is_document or is_completed(html):
            return None
        calls, is_list = (self.rules.site if site.template.learned else site).parts(html, route), route.role == "list"
        # A section that is new since the site was learned may have an endpoint of its own.
        explores = site.template.learned and route.role != "content" and is_bare(html)
        # The files of a thread are attachments, never its text, as with an engine.
        if not (calls or explores or find_parts(html, is_list=is_list or site.kind == "forum")):
            return None

        async def complete() -> Completed:
            whole, failure = await self.parts.completed(html, calls, is_list=is_list)
            return await self.explored(whole) if explores else whole, failure

        return complete()

    async def explored(self, html: Html) -> Html:
        """Try the requests that a page's own scripts spell out. A list comes back with the rows that they gave."""
        calls = _own_calls(html)
        is_post = bool(calls) and _is_post(html)
        if not (is_post and find_gap(html, is_post=True)):
            calls = [call for call in calls if bool(pattern("request", "comments").search(call.url)) == is_post]
        for call in calls[:_CALLS_PER_PAGE]:
            if kind_of(call) in self._useless:
                continue
            if self.rules.reads_comments(call):
                self._served.add(html.url)
            elif (answer := await self._answer(call, html)) and (
                shown := self.rules.learn(answer, html, is_post=is_post)
            ):
                self._served.add(html.url)
                html = shown
            elif not self.rules.knows(call):
                self._useless.add(kind_of(call))
        return html

    async def _answer(self, call: Call, page: Html) -> Answer | None:
        kept = self.answers.get(call)
        response = kept.get() if kept else await self.requests.fetch(call.url, body=call.body, referer=page.url)
        if isinstance(response, FetchFailure):
            self._gone.update([kind_of(call)] * response.is_gone)
            return None
        if not kept and len(self.answers) < _MOST_ANSWERS:
            self.answers[call] = spooled(response)
        return Answer(call, source_of(response).decoded())

    def _gap(self, html: Html) -> Gap | None:
        if html.rendered or html.url in self._served:
            return None
        return "content" if _is_shell(html) else find_gap(html, is_post=_is_post(html))

    async def _filled(self, response: Response, html: Html, gap: Gap) -> tuple[Response, Html]:
        """Fill a gap by the rules that are known, or else look at the page in a browser and learn more."""
        for call in self.rules.lists(html) if gap != "comments" else ():
            if (answer := await self._answer(call, html)) and (markup := self.rules.rows_in(answer)):
                return response, with_markup(html, markup) if gap == "content" else html
        if not _is_shell(html) and await self._scripts_are_gone(html):
            return response, html
        if whole := await self._with_own_scripts(html, gap):
            return response, whole
        if not has_browser(self.requests.settings):
            return response, html
        must_render = self._needs_browser and gap == "content"
        if not must_render and (self._idle[gap] >= _IDLE_RENDERS[gap] or self._renders >= _MOST_RENDERS):
            return response, html
        self._renders += 1
        recording = Recording(clicks=not must_render)
        rendered = await self.requests.fetch(response.url, render=True, **{RECORDING: recording})
        if isinstance(rendered, FetchFailure):
            self._idle[gap] += 1
            return response, html
        seen, is_learned = html_of(rendered), False
        before, after = ([Answer(*pair) for pair in pairs] for pairs in (recording.before, recording.after))
        for candidate in candidates(before, after):
            # A request counts only if it gives the same without the browser.
            answer = await self._answer(candidate.call, html)
            answer = answer and answer._replace(seen=seen, later=candidate.later)
            if answer and (shown := self.rules.learn(answer, html, is_post=gap == "comments")):
                is_learned, html = True, shown
        if gap == "content" and _lacks(html, seen):
            self._needs_browser = True
            return rendered, seen
        self._idle[gap] += not is_learned or (gap == "comments" and self.rules.has_comments())
        return response, html

    async def _scripts_are_gone(self, html: Html) -> bool:
        """Whether the endpoints or script files that would fill a page answer 404, so that no reader sees more."""
        calls = _own_calls(html) or list(map(Call, own_scripts(html)))
        for call in calls[:_LOOKS]:
            if kind_of(call) not in self._gone:
                answer = await self.parts.load(call, html.url)
                if not (isinstance(answer, FetchFailure) and answer.is_gone):
                    return False
                self._gone.add(kind_of(call))
        return bool(calls)

    async def confirmed(self, warnings: list[SiteWarning]) -> list[SiteWarning]:
        """Without those that advise a browser for a page whose scripts are gone."""
        kept = []
        for warning in warnings:
            page = await self.requests.fetch(warning.example_url or "") if warning.code.startswith("script-") else None
            if not (isinstance(page, Response) and await self._scripts_are_gone(html_of(page))):
                kept.append(warning)
        return kept

    async def _with_own_scripts(self, html: Html, gap: Gap) -> Html | None:
        """The page with as many of the site's script files as it takes to fill its gap."""
        whole, urls = parse_html(html.root.html, html.url), list(own_scripts(html))[:_CALLS_PER_PAGE]
        if (tried := f"{gap} {urls}") in self._useless:
            return None
        for count, url in enumerate(urls, 1):
            whole, _ = await self.parts.completed(whole, [Call(url)])
            # An application's file has the requests of all its pages; a browser tells better which are this one's.
            if not has_browser(self.requests.settings) and self.rules.are_new(named_calls(whole)):
                whole = await self.explored(whole)
            if whole.url in self._served or (gap != "comments" and set(hrefs(whole)) - set(hrefs(html))):
                self.rules.learn_scripts(urls[:count], is_post=_is_post(whole))
                return replace(whole, encoding=html.encoding)
        self._useless.add(tried)
        return None

    async def _feed_as_list(self, response: Response) -> Html:
        rows, sitemaps = read_entries(source_of(response), utc_now(), config.default_zone())
        for sitemap in sitemaps[:_CALLS_PER_PAGE]:
            if is_same_site(sitemap.href, response.url) and len(rows) < _SITEMAP_SAMPLE:
                await self._answer(Call(sitemap.href), parse_html("", response.url))
                if inner := self.answers.get(Call(sitemap.href)):
                    rows += read_entries(source_of(inner.get()), utc_now(), config.default_zone())[0]
        return parse_html(list_markup(rows[:_SITEMAP_SAMPLE]), response.url)

    def save(self) -> None:
        """Write what has been learned beside the site's other learned templates."""
        try:
            for path in self.rules.save(config.learning_home()):
                logger.info("Learned %s", path)
        except OSError as error:
            logger.warning("The rules for the site's endpoints could not be saved: %s", error)


def _own_calls(html: Html) -> list[Call]:
    return [call for call in named_calls(html) if is_same_site(call.url, html.url)]


def _is_shell(html: Html) -> bool:
    return find_obstacle(html) == "shell"


def _lacks(html: Html, seen: Html) -> bool:
    """Whether a browser showed a text or rows that the page still does not have."""
    return len(text_of(seen.body)) > 2 * len(text_of(html.body)) + _SMALL_TEXT or (has_text(seen) and _is_shell(html))


def _is_post(html: Html) -> bool:
    from webie.auto.classify import page_kind

    return page_kind(html) in ("article", "thread") and (html.root.select_one("h1") is not None or has_text(html))
