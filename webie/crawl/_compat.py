"""Every use of another library's private names. `tests/crawl/test_compat.py` has a test for each."""

from functools import partial

from aiohttp import BaseConnector, ClientSession
from aiohttp.client_proto import ResponseHandler
from scrapy import Request
from scrapy.core.engine import ExecutionEngine
from scrapy.downloadermiddlewares import cookies
from scrapy.downloadermiddlewares.redirect import BaseRedirectMiddleware
from scrapy.http import Response
from tldextract import TLDExtract


def requests_in_progress(engine: ExecutionEngine) -> set[Request]:
    """Those that have left the scheduler and are not yet through the downloader, the spider and the pipelines."""
    return engine._slot.inprogress if engine._slot else set()


def is_closing(engine: ExecutionEngine) -> bool:
    """Whether the engine waits for its pipelines to finish, and sends no more requests."""
    return engine._slot is None or engine._slot.closing is not None


def wake_engine(engine: ExecutionEngine) -> None:
    """Have the engine ask the scheduler now, not at its next heartbeat."""
    if engine._slot:
        engine._slot.nextcall.schedule()


def use_bundled_suffix_list() -> None:
    """Scrapy's cookie middleware would download its list of public suffixes, from hosts that the user never named."""
    cookies._split_domain = TLDExtract(include_psl_private_domains=True, suffix_list_urls=(), cache_dir=None)


def disable_reconnect(session: ClientSession) -> None:
    """aiohttp would repeat a dropped request at once; Scrapy's retry waits for the host's turn."""
    session._retry_connection = False


def use_protocol(connector: BaseConnector, protocol: type[ResponseHandler]) -> None:
    """aiohttp has no option for the class that reads a connection."""
    connector._factory = partial(protocol, loop=connector._loop)


class RedirectHook(BaseRedirectMiddleware):
    """Calls `redirected` for each request that a redirect makes, and sends no Referer."""

    def redirected(self, request: Request, response: Response) -> None:
        raise NotImplementedError

    def handle_referer(self, request: Request, response: Response) -> None:
        self.redirected(request, response)

    def _spider_opened(self) -> None:
        """Scrapy would warn that its Referer middleware is off."""
