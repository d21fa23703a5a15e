"""A focused visit, from its start page to its report."""

from dataclasses import replace
from importlib.resources import files
from xml.sax.saxutils import escape

from webie.crawl.failures import FetchFailure
from webie.crawl.focused.parsing import FocusedParser
from webie.crawl.focused.queue import PATIENCE, FocusedFrontier
from webie.crawl.items import PageItem
from webie.crawl.parsing import link_to
from webie.crawl.requests import html_of, needs_browser, spooled
from webie.crawl.visit import SiteVisit
from webie.errors import CrawlError
from webie.ontology.load import as_ontology
from webie.ontology.relevance import RELEVANT
from webie.templates import Site, Template
from webie.text.urls import host_of

MAX_PAGES = 10_000  # a visit, unless the user says otherwise


class FocusedVisit(SiteVisit):
    """Follows any link of the host, by what an ontology says of it."""

    frontier_class = FocusedFrontier
    parser: FocusedParser
    frontier: FocusedFrontier

    async def open(self) -> bool:
        options, start = self.options, self.report.start_url
        if known := self.library.site_for_url(start):
            self.requests.use(known.template)
        first = await self.requests.fetch(start, needs_browser(known, start))
        if isinstance(first, FetchFailure):
            self.report.fail(first.cause, f"{start}: {first.detail}")
            return False
        assert options.ontology
        ontology, site = as_ontology(options.ontology), _any_site(first.url)
        if (route := site.route(first.url)) is None:
            raise CrawlError(f"{start} leads to {first.url}, which is a sign-in page or holds no text.")
        threshold = RELEVANT if options.threshold is None else options.threshold
        own = self.library.site_for_page(html_of(first))
        parser = FocusedParser(
            site, own if own and own.template.rules else None, ontology, threshold, options.shipped_templates
        )
        # Each subject has a frontier of its own: a page that one passed over may be wanted for another.
        name = "\n".join(["focused", host_of(first.url), ontology.iri or ontology.name, str(threshold)])
        self.options = replace(options, max_pages=options.max_pages or MAX_PAGES)
        fetched = {first.url: spooled(first)}
        await self.open_frontier(parser, name, f"focused {start}", [link_to(first.url, route)], fetched)
        return True

    async def read(self, item: PageItem) -> None:
        """A linked file is a page of its own here, so none is fetched as a part."""
        self.parser.read(item)

    async def conclude(self) -> None:
        report, parser, frontier = self.report, self.parser, self.frontier
        if frontier.status.is_refused or not report.pages:
            frontier.status.conclude([], has_posts=False, has_fitted=False)
            return
        remarks = [f"{parser.kept:,} of {report.pages:,} pages were relevant"]
        if not parser.kept and frontier.source.is_new:
            report.ok, report.cause = False, "no-content"
            best, least = parser.best, parser.threshold
            remarks.append(f"the best had a relevance of {best:.2f}, under the threshold of {least:g}")
        if parser.unread:
            remarks.append(f"{len(parser.unread):,} could not be read, such as {parser.unread[0]}")
        if report.failed:
            remarks.append(f"{report.failed:,} failed and stay due")
        if not report.is_complete:
            dry = f"{PATIENCE} pages in a row brought nothing new"
            why = dry if frontier.is_dry else "the limit of pages was reached"
            remarks.append(f"{why}, and the same command goes on from here")
        report.detail = "; ".join(remarks)


def _any_site(url: str) -> Site:
    rules = files(__package__).joinpath("any_site.xml").read_text(encoding="utf-8")
    return Template("focused", url_xml=rules.replace("$host", escape(host_of(url)))).site(url)
