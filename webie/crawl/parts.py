"""Completes a page with its frames, the document that is its content, or the data that its script asks for."""

import asyncio
from collections import OrderedDict
from collections.abc import Iterable
from dataclasses import replace
from html import escape

from scrapy.http import Response

from webie.crawl.failures import FetchFailure
from webie.crawl.requests import RequestFactory, content_type_of, spooled
from webie.documents import Document, Source, format_of, read_as
from webie.documents.model import opening_line
from webie.errors import InputError, LimitError
from webie.learn.spool import Spooled
from webie.model import Call
from webie.page import Html, parse_html
from webie.page.dynamic.parts import Part, find_parts, put_in
from webie.page.dynamic.scripts import inline_script, own_scripts
from webie.page.dynamic.state import show_answer

DOCUMENTS = ("pdf", "docx", "doc", "rtf")
Completed = tuple[Html, FetchFailure | None]
_COMPLETED = "<!-- completed by webie -->"
_DEPTH = 2  # frames within frames
_REMEMBERED = 16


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


def with_source(response: Response, plain: Html, whole: Html) -> tuple[Response, Html]:
    """The answer with all that has been put into its page, and that page, both marked as needing no more."""
    if whole.source is plain.source:
        return response, whole
    whole = replace(whole, source=whole.source + _COMPLETED)
    return response.replace(body=whole.source.encode(whole.encoding, "xmlcharrefreplace")), whole


def is_completed(html: Html) -> bool:
    return html.source.endswith(_COMPLETED)


class PartLoader:
    """Fetches the parts of one visit's pages. One that several pages share is fetched once."""

    def __init__(self, requests: RequestFactory) -> None:
        self._requests = requests
        self._loaded: OrderedDict[Call, asyncio.Future[Spooled[Response] | FetchFailure]] = OrderedDict()

    async def completed(self, html: Html, calls: Iterable[Call] = (), *, is_list: bool = False) -> Completed:
        """The page with the parts that could be had, and a failure that may pass by the next visit."""
        failures: list[FetchFailure] = []
        for call in dict.fromkeys(calls):
            answer, is_script = await self.load(call, html.url), call.url in own_scripts(html)
            if isinstance(answer, FetchFailure):
                failures.append(answer)
            elif inline_script(html, call.url, text := answer.decoded()) or (not is_script and show_answer(html, text)):
                html = replace(parse_html(html.root.html, html.url), encoding=html.encoding)
        for _ in range(_DEPTH):
            parts = find_parts(html, is_list=is_list)
            loaded = await asyncio.gather(
                *(self.load(Call(part.url), html.url, is_named_by_page=True) for part in parts)
            )
            failures += [each for each in loaded if isinstance(each, FetchFailure)]
            sources = ((part, each) for part, each in zip(parts, loaded, strict=True) if isinstance(each, Source))
            shown = [(part, markup) for part, source in sources if (markup := _markup_of(part, source))]
            for part, markup in shown:
                put_in(html, part, markup)
            html = replace(html, source=html.root.html) if shown else html  # with none of its caches
            if all(part.is_document for part, _ in shown):
                break
        return html, next((each for each in failures if each.cause == "unreachable" and not each.is_gone), None)

    async def load(self, call: Call, referer: str | None, *, is_named_by_page: bool = False) -> Source | FetchFailure:
        if call not in self._loaded:
            is_foreign = is_named_by_page and not self._requests.is_own(call.url)
            self._loaded[call] = asyncio.ensure_future(self._fetch(call, referer, is_foreign))
            if len(self._loaded) > _REMEMBERED:
                self._loaded.popitem(last=False)
        self._loaded.move_to_end(call)
        answer = await self._loaded[call]
        return answer if isinstance(answer, FetchFailure) else source_of(answer.get())

    async def _fetch(self, call: Call, referer: str | None, is_foreign: bool) -> Spooled[Response] | FetchFailure:
        answer = await self._requests.fetch(call.url, body=call.body, referer=referer, is_foreign=is_foreign)
        return answer if isinstance(answer, FetchFailure) else spooled(answer)


def _markup_of(part: Part, source: Source) -> str:
    if (document := document_page(source)) or part.is_document:
        return document.body.inner_html if document else ""  # a download script may answer with a captcha page
    if format_of(source.body, source.content_type) != "html":
        return ""
    inner = parse_html(source.body, source.url, source.content_type)
    inner.root.resolve_links(inner.base_url)
    frames = "".join(f'<iframe src="{escape(x.attr("src") or "")}"></iframe>' for x in inner.root.select("frame"))
    return frames or inner.body.inner_html
