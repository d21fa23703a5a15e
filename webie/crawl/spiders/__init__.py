"""The spiders that `scrapy crawl` runs."""

from webie.crawl.spiders.site import BlogSpider, ForumSpider, NewsSpider, SiteSpider

__all__ = ["BlogSpider", "ForumSpider", "NewsSpider", "SiteSpider"]
