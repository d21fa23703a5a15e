"""A focused run from its start page to its report."""

from dataclasses import replace
from functools import partial
from importlib.resources import files
from xml.sax.saxutils import escape

from webie.crawl.coordinator import CrawlCoordinator
from webie.crawl.focused.parsing import FocusedParser
from webie.crawl.focused.queue import PATIENCE, FocusedFrontier
from webie.crawl.options import Options
from webie.crawl.parsing import link_to
from webie.crawl.requests import FetchFailure, RequestFactory, html_of, needs_browser
from webie.crawl.targets import Target
from webie.errors import CrawlError
from webie.ontology.load import as_ontology
from webie.ontology.relevance import RELEVANT
from webie.store.crawl.commit import make_starts_due
from webie.store.crawl.frontier import close_source, make_unread_due, open_source
from webie.store.crawl.health import RunReport
from webie.templates import Library, Site, Template
from webie.text.urls import host_of

MAX_PAGES = 10_000  # a run, unless the user says otherwise


class FocusedSession(CrawlCoordinator):
    async def _run(
        self, target: Target, requests: RequestFactory, library: Library, options: Options, report: RunReport
    ) -> None:
        known = library.site_for_url(start := target.starts[0])
        if known:
            requests.use(known.template)
        first = await requests.fetch(start, needs_browser(known, start))
        if isinstance(first, FetchFailure):
            report.ok, report.cause, report.detail = False, first.cause, f"{start}: {first.detail}"
            return
        assert options.ontology
        ontology, site = as_ontology(options.ontology), _any_site(first.url)
        if (route := site.route(first.url)) is None:
            raise CrawlError(f"{start} leads to {first.url}, which is a sign-in page or holds no text.")
        threshold = RELEVANT if options.threshold is None else options.threshold
        # Each subject has a memory of its own: a page that one passed over may be wanted for another.
        name = "\n".join(["focused", host_of(first.url), ontology.iri or ontology.name, str(threshold)])
        about = {
            "site": report.site,
            "start_url": f"focused {start}",
            "template": site.template.name,
            "base": site.base,
        }
        opening = partial(open_source, name=name, about=about, since=None, full=options.full, reread=None)
        source = await self.committer.write(opening)
        own = library.site_for_page(html_of(first))
        reader = FocusedParser(
            site, own if own and own.template.rules else None, ontology, threshold, options.shipped_templates
        )
        limited = replace(options, max_pages=options.max_pages or MAX_PAGES)
        run = FocusedFrontier(self, source, reader, requests, report, limited)
        run.spend(1)
        link = link_to(first.url, route)
        run.prefetched[link.page_key] = first
        run.enqueue(await self.committer.write(lambda connection: make_starts_due(connection, source, [link])))
        self._runs[source] = (run, target.owner)
        try:
            await run.drain()
            if options.full and report.is_complete:
                await self.committer.write(lambda connection: make_unread_due(connection, source))
                await run.drain()
        finally:
            del self._runs[source]
        if report.is_complete:
            report.gone = await self.committer.write(lambda connection: close_source(connection, source))
        _conclude(run, reader)


def _any_site(url: str) -> Site:
    rules = files(__package__).joinpath("any_site.xml").read_text(encoding="utf-8")
    return Template("focused", url_xml=rules.replace("$host", escape(host_of(url)))).site(url)


def _conclude(run: FocusedFrontier, reader: FocusedParser) -> None:
    report = run.report
    if miss := run.ended_by:
        report.ok, report.cause, report.detail = False, miss.cause, f"{miss.detail}; the rest stays due"
        return
    if run.status.is_refused or not report.pages:
        run.status.conclude(has_posts=False, has_fitted=False)
        return
    remarks = [f"{reader.kept:,} of {report.pages:,} pages were relevant"]
    if not reader.kept and run.source.is_new:
        report.ok, report.cause = False, "no-content"
        remarks.append(f"the best had a relevance of {reader.best:.2f}, under the threshold of {reader.threshold:g}")
    if reader.unread:
        remarks.append(f"{len(reader.unread):,} could not be read, such as {reader.unread[0]}")
    if report.failed:
        remarks.append(f"{report.failed:,} failed and stay due")
    if not report.is_complete:
        why = f"{PATIENCE} pages in a row brought nothing new" if run.is_dry else "the limit of pages was reached"
        remarks.append(f"{why}, and the same command goes on from here")
    report.detail = "; ".join(remarks)
