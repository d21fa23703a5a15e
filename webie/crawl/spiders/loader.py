"""`scrapy crawl NAME` for the name of a site's template."""

from scrapy import Spider
from scrapy.exceptions import UsageError
from scrapy.spiderloader import SpiderLoader

from webie.crawl.spiders.site import SiteSpider
from webie.crawl.targets import target_of
from webie.errors import WebieError
from webie.templates import load_library


class SiteSpiderLoader(SpiderLoader):
    """Takes a name that no spider has for a site's."""

    def load(self, spider_name: str) -> type[Spider]:
        if spider_name in self.list():
            return super().load(spider_name)
        try:
            target_of(spider_name, load_library())
        except WebieError as error:
            raise UsageError(f"{error} The spiders are {', '.join(sorted(self.list()))}.", print_help=False) from None
        return type("NamedSiteSpider", (SiteSpider,), {"default_site": spider_name})
