"""`scrapy crawl focused -a url=URL -a ontology=FILE`."""

from dataclasses import replace

from webie.crawl.options import Options
from webie.crawl.spiders.site import SiteSpider
from webie.errors import InputError


class FocusedSpider(SiteSpider):
    """Fetches the most relevant links first, and keeps only relevant pages."""

    name = "focused"
    takes = ("url", "file", "ontology", "threshold", "max_pages", "full", "no_templates")

    def prepare(self) -> None:
        # Other spiders need none of this.
        from webie.crawl.focused.visit import FocusedVisit
        from webie.ontology.load import as_ontology

        self._options = options = self._options or self._read_options()
        if not options.ontology:
            raise InputError("Name the subject: scrapy crawl focused -a url=URL -a ontology=FILE.")
        if options.since or options.kind:
            raise InputError("A focused crawl takes pages of any age and kind. Leave out --since and --kind.")
        as_ontology(options.ontology)
        self.visit_class = FocusedVisit
        super().prepare()

    def _read_options(self) -> Options:
        written = self._arguments.get("threshold")
        try:
            threshold = None if written is None else float(written)
        except ValueError:
            threshold = -1
        if threshold is not None and not 0 <= threshold <= 1:
            raise InputError(f"-a threshold={written} is not a number from 0 to 1.")
        return replace(super()._read_options(), ontology=self._arguments.get("ontology"), threshold=threshold)
