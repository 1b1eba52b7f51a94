"""Crawls with Crawl4AI: one session for each tab, so that pages are reused, and none of its pauses."""
# mypy: disable-error-code="import-not-found"

import asyncio
import os
from pathlib import Path
from typing import Any
from unittest.mock import patch

from playwright.async_api import Browser, BrowserType

from scripts.bench.peers.order import SWITCHES, Order, deliver, read_order


async def crawl(order: Order) -> None:
    # Both are read on import. The second keeps a price list from being downloaded.
    os.environ["CRAWL4_AI_BASE_DIRECTORY"] = str(Path.cwd())
    os.environ["LITELLM_LOCAL_MODEL_COST_MAP"] = "True"
    from crawl4ai import AsyncWebCrawler, BrowserConfig, CacheMode, CrawlerRunConfig

    waiting = order.urls[::-1]
    launch = BrowserType.launch

    async def launch_shared_browser(self: BrowserType, **options: Any) -> Browser:
        return await launch(self, executable_path=order.browser, **options)

    async def work(session: str) -> None:
        settings = CrawlerRunConfig(
            session_id=session,
            cache_mode=CacheMode.BYPASS,
            wait_until="domcontentloaded",
            wait_for=f"css:{order.ready}" if order.ready else None,
            delay_before_return_html=0,
            verbose=False,
        )
        while waiting:
            url = waiting.pop()
            result = await crawler.arun(url, config=settings)
            deliver(url, str(result.markdown or ""))

    browser = BrowserConfig(light_mode=True, extra_args=SWITCHES, verbose=False)
    with patch.object(BrowserType, "launch", launch_shared_browser):  # it cannot be told a browser's path
        async with AsyncWebCrawler(config=browser) as crawler, asyncio.TaskGroup() as tabs:
            for tab in range(order.tabs):
                tabs.create_task(work(str(tab)))


if __name__ == "__main__":
    asyncio.run(crawl(read_order()))
