"""The pages whose URL rule names the table or the record extractor."""

from webie.auto.classify import obstacle
from webie.config import default_zone
from webie.crawl.items import PageItem
from webie.notice import load_catalogue, read_record
from webie.page import Html
from webie.store.records import StoredRecord
from webie.table import Query, read_tables
from webie.text.urls import host_of


def read_findings(item: PageItem, html: Html, site: str) -> None:
    route = item.route
    page = f"{host_of(item.url)} {route.identity}"
    if route.extractor == "tables":
        query = Query.parse(route.keywords or "", scope=route.scope or "table")
        item.records = [
            StoredRecord(
                site, item.url, f"{page} {table.number}", "table", None, table.caption or None, table.to_dict()
            )
            for table in read_tables(html, query)
        ]
    elif (record := read_record(html, load_catalogue(), now=item.fetched_at, zone=default_zone())).domain:
        item.records = [StoredRecord(site, item.url, page, "notice", record.domain, record.title, record.to_dict())]
    item.obstacle = None if item.records else obstacle(html)
    item.is_postless = True
