"""The Python API. Its public names are those of `crawler` itself."""

from crawler.api.crawling import Crawl, crawl
from crawler.api.page import aget, get
from crawler.api.reading import changes, records, status
from crawler.api.values import Change, Record, Status
from crawler.model.errors import BadInput, CannotGoOn, CrawlerError

__all__ = [
    "BadInput", "CannotGoOn", "Change", "Crawl", "CrawlerError", "Record", "Status",
    "aget", "changes", "crawl", "get", "records", "status",
]  # fmt: skip
