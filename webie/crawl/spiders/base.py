"""What all of webie's spiders share."""

from scrapy import Spider
from scrapy.settings import BaseSettings

from webie.crawl.addon import Addon


class AddonSpider(Spider):
    """A spider that runs with webie's add-on, whatever the project's ADDONS are."""

    @classmethod
    def update_settings(cls, settings: BaseSettings) -> None:
        super().update_settings(settings)
        settings.setdefault_in_component_priority_dict("ADDONS", Addon, 0)
        # A runner copies its own settings over a crawler's again, unless those have a higher priority.
        settings.set("ADDONS", settings.getdict("ADDONS"), (settings.getpriority("ADDONS") or 0) + 1)
