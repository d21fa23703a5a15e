"""`scrapy crawl NAME` for the name of a site's template."""

from scrapy import Spider
from scrapy.exceptions import UsageError
from scrapy.settings import BaseSettings
from scrapy.spiderloader import SpiderLoader

from webie.crawl.settings import SPIDER_MODULES
from webie.crawl.spiders.site import SiteSpider
from webie.crawl.targets import target_of
from webie.errors import WebieError
from webie.templates import load_library


class SiteSpiderLoader(SpiderLoader):
    """Finds webie's spiders whatever SPIDER_MODULES lists, and takes a name that no spider has for a site's."""

    def __init__(self, settings: BaseSettings) -> None:
        modules = dict.fromkeys([*SPIDER_MODULES, *settings.getlist("SPIDER_MODULES")])
        super().__init__(BaseSettings({**settings, "SPIDER_MODULES": list(modules)}))

    def load(self, spider_name: str) -> type[Spider]:
        if spider_name in self.list():
            return super().load(spider_name)
        try:
            target_of(spider_name, load_library())
        except WebieError as error:
            raise UsageError(f"{error} The spiders are {', '.join(sorted(self.list()))}.", print_help=False) from None
        return type("NamedSiteSpider", (SiteSpider,), {"default_site": spider_name})
