"""Completes a page with its frames, the document that is its content, or the data that its script asks for."""

import asyncio
from collections import OrderedDict
from collections.abc import Iterable
from dataclasses import replace
from html import escape

from scrapy.http import Response

from webie.crawl.failures import FetchFailure
from webie.crawl.requests import RequestFactory, content_type_of
from webie.documents import Document, Source, format_of, read_as
from webie.documents.model import opening_line
from webie.errors import InputError, LimitError
from webie.model import Call
from webie.page import Html, parse_html
from webie.page.dynamic.parts import Part, find_parts, put_in
from webie.page.dynamic.state import show_answer

DOCUMENTS = ("pdf", "docx", "doc", "rtf")
Completed = tuple[Html, FetchFailure | None]
_DEPTH = 2  # frames within frames
_REMEMBERED = 64


def document_page(source: Source) -> Html | None:
    """A PDF or Word file as a page, which is empty if the file cannot be read. None for any other answer."""
    if (format := format_of(source.body, source.content_type)) not in DOCUMENTS:
        return None
    try:
        document = read_as(format, source)
    except (InputError, LimitError):
        document = Document(format=format)
    paragraphs = "".join(f"<p data-file>{escape(line)}</p>" for line in document.body.splitlines())
    page = f"<title>{escape(opening_line(document.body) or document.title or '')}</title><body>{paragraphs}"
    return replace(parse_html(page, source.url, dynamic=False), is_document=True)


def source_of(response: Response) -> Source:
    return Source(response.body, response.url, content_type_of(response))


def with_source(response: Response, plain: Html, whole: Html) -> Response:
    """The answer with all that has been put into its page."""
    if whole.source is plain.source:
        return response
    return response.replace(body=whole.source.encode(whole.encoding, "xmlcharrefreplace"))


class PartLoader:
    """Fetches the parts of one visit's pages. One that several pages share is fetched once."""

    def __init__(self, requests: RequestFactory) -> None:
        self._requests = requests
        self._loaded: OrderedDict[str, asyncio.Future[str | FetchFailure]] = OrderedDict()

    async def completed(self, html: Html, calls: Iterable[Call] = (), *, is_list: bool = False) -> Completed:
        """The page with the parts that could be had, and a failure that may pass by the next visit."""
        answers = [await self._requests.fetch(call.url, body=call.body, referer=html.url) for call in calls]
        failures = [answer for answer in answers if isinstance(answer, FetchFailure)]
        is_changed = False
        for answer in (each for each in answers if isinstance(each, Response)):
            is_changed |= show_answer(html, source_of(answer).decoded())
        for _ in range(_DEPTH):
            parts = find_parts(html, is_list=is_list)
            loaded = await asyncio.gather(*(self._load(part, html.url) for part in parts))
            failures += [each for each in loaded if isinstance(each, FetchFailure)]
            shown = [(part, each) for part, each in zip(parts, loaded, strict=True) if isinstance(each, str) and each]
            for part, markup in shown:
                put_in(html, part, markup)
            html = replace(html, source=html.root.html) if shown or is_changed else html  # with none of its caches
            if all(part.is_document for part, _ in shown):
                break
        return html, next((each for each in failures if each.cause == "unreachable" and not each.is_gone), None)

    def _load(self, part: Part, referer: str | None) -> "asyncio.Future[str | FetchFailure]":
        if part.url not in self._loaded:
            self._loaded[part.url] = asyncio.ensure_future(self._markup_of(part, referer))
            if len(self._loaded) > _REMEMBERED:
                self._loaded.popitem(last=False)
        return self._loaded[part.url]

    async def _markup_of(self, part: Part, referer: str | None) -> str | FetchFailure:
        answer = await self._requests.fetch(part.url, referer=referer)
        if isinstance(answer, FetchFailure):
            return answer
        source = source_of(answer)
        if (document := document_page(source)) or part.is_document:
            return document.body.inner_html if document else ""  # a download script may answer with a captcha page
        if format_of(source.body, source.content_type) != "html":
            return ""
        inner = parse_html(source.body, source.url, source.content_type)
        inner.root.resolve_links(inner.base_url)
        frames = "".join(f'<iframe src="{escape(x.attr("src") or "")}"></iframe>' for x in inner.root.select("frame"))
        return frames or inner.body.inner_html
