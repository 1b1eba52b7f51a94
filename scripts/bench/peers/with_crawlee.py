"""Crawls with Crawlee: fixed concurrency, one browser, a queue in memory, no fingerprints and no sessions."""
# mypy: disable-error-code="import-not-found"

import asyncio

from crawlee import ConcurrencySettings
from crawlee.browsers import BrowserPool, PlaywrightBrowserPlugin
from crawlee.crawlers import PlaywrightCrawler, PlaywrightCrawlingContext, PlaywrightPreNavCrawlingContext
from crawlee.storage_clients import MemoryStorageClient
from html_to_markdown import convert

from scripts.bench.peers.order import SWITCHES, Order, deliver, read_order


async def crawl(order: Order) -> None:
    async def block_assets(context: PlaywrightPreNavCrawlingContext) -> None:
        await context.block_requests()

    async def read(context: PlaywrightCrawlingContext) -> None:
        if order.ready:
            await context.page.locator(order.ready).first.wait_for(state="attached")
        deliver(context.request.url, convert(await context.page.content()).content)

    launch = {"executable_path": order.browser, "args": SWITCHES, "chromium_sandbox": False}
    plugin = PlaywrightBrowserPlugin(
        browser_launch_options=launch, fingerprint_generator=None, max_open_pages_per_browser=2 * order.tabs + 20
    )
    crawler = PlaywrightCrawler(
        request_handler=read,
        browser_pool=BrowserPool([plugin], retire_browser_after_page_count=10 * len(order.urls)),
        concurrency_settings=ConcurrencySettings(
            min_concurrency=order.tabs, desired_concurrency=order.tabs, max_concurrency=order.tabs
        ),
        storage_client=MemoryStorageClient(),
        goto_options={"wait_until": "domcontentloaded"},
        use_session_pool=False,
        retry_on_blocked=False,
    )
    crawler.pre_navigation_hook(block_assets)
    await crawler.run(order.urls)


if __name__ == "__main__":
    asyncio.run(crawl(read_order()))
