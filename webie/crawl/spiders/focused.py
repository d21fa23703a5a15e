"""`scrapy crawl focused -a url=URL -a ontology=FILE`."""

from dataclasses import replace

from webie.crawl.coordinator import CrawlCoordinator
from webie.crawl.options import Options
from webie.crawl.spiders.site import SiteSpider
from webie.errors import InputError
from webie.store import Store


class FocusedSpider(SiteSpider):
    """Fetches the most relevant links first, and keeps only relevant pages."""

    name = "focused"
    takes = ("url", "file", "ontology", "threshold", "max_pages", "full", "no_templates")

    async def work(self) -> None:
        from webie.ontology.load import as_ontology  # other spiders need none of this

        self._options = options = self._options or self._read_options()
        if not options.ontology:
            raise InputError("Name the subject: scrapy crawl focused -a url=URL -a ontology=FILE.")
        if options.since or options.kind:
            raise InputError("A focused crawl takes pages of any age and kind. Leave out --since and --kind.")
        as_ontology(options.ontology)
        await super().work()

    def make_session(self, store: Store) -> CrawlCoordinator:
        from webie.crawl.focused.session import FocusedSession

        return FocusedSession(self.crawler, store)

    def _read_options(self) -> Options:
        written = self._arguments.get("threshold")
        try:
            threshold = None if written is None else float(written)
        except ValueError:
            threshold = -1
        if threshold is not None and not 0 <= threshold <= 1:
            raise InputError(f"-a threshold={written} is not a number from 0 to 1.")
        return replace(super()._read_options(), ontology=self._arguments.get("ontology"), threshold=threshold)
