"""Crawls with scrapy-playwright: each tab's page is handed on to its next request, and assets are aborted."""
# mypy: disable-error-code="import-not-found"

from collections.abc import AsyncIterator, Iterator
from typing import Any

from html_to_markdown import convert
from scrapy import Request, Spider
from scrapy.crawler import AsyncCrawlerProcess
from scrapy_playwright.page import PageMethod

from scripts.bench.peers.order import SWITCHES, Order, deliver, read_order

ASSETS = {"font", "image", "media", "stylesheet"}


class Tabs(Spider):  # type: ignore[misc]
    name = "tabs"

    def __init__(self, order: Order) -> None:
        super().__init__()
        self.order = order
        self.waiting = order.urls[::-1]

    async def start(self) -> AsyncIterator[Request]:
        for _ in range(self.order.tabs):
            for request in self.next_request(None):
                yield request

    def next_request(self, page: Any) -> Iterator[Request]:
        if not self.waiting:
            return
        meta = {
            "playwright": True,
            "playwright_page": page,
            "playwright_include_page": True,
            "playwright_page_goto_kwargs": {"wait_until": "domcontentloaded"},
        }
        if self.order.ready:
            meta["playwright_page_methods"] = [PageMethod("wait_for_selector", self.order.ready, state="attached")]
        yield Request(self.waiting.pop(), meta=meta, errback=self.carry_on, dont_filter=True)

    def parse(self, response: Any) -> Iterator[Request]:
        yield from self.next_request(response.meta["playwright_page"])
        deliver(response.request.url, convert(response.text).content)

    def carry_on(self, failure: Any) -> Iterator[Request]:
        self.logger.error(repr(failure))
        yield from self.next_request(failure.request.meta.get("playwright_page"))


def crawl(order: Order) -> None:
    process = AsyncCrawlerProcess(
        {
            "DOWNLOAD_HANDLERS": {"http": "scrapy_playwright.handler.ScrapyPlaywrightDownloadHandler"},
            "CONCURRENT_REQUESTS": order.tabs,
            "CONCURRENT_REQUESTS_PER_DOMAIN": order.tabs,
            "DOWNLOAD_DELAY": 0,
            "COOKIES_ENABLED": False,  # the browser keeps its own, and Scrapy's may download the public suffix list
            "TELNETCONSOLE_ENABLED": False,
            "LOG_LEVEL": "WARNING",
            "PLAYWRIGHT_LAUNCH_OPTIONS": {"executable_path": order.browser, "args": SWITCHES},
            "PLAYWRIGHT_PROCESS_REQUEST_HEADERS": None,
            "PLAYWRIGHT_ABORT_REQUEST": lambda request: request.resource_type in ASSETS,
        }
    )
    process.crawl(Tabs, order)
    process.start()


if __name__ == "__main__":
    crawl(read_order())
