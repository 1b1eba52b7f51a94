"""For scripts/setup: prints the browser that the crawler would use, or nothing if there is none."""

import asyncio
import os
import sys
import tempfile

from crawler.browser.installed import installed_browser
from crawler.model.errors import CannotGoOn


async def downloaded_browser() -> str:
    """Playwright does not tell where its headless shell is, so the only way to find it is to start it."""
    from playwright.async_api import Error, async_playwright

    async with async_playwright() as playwright:
        try:
            await (await playwright.chromium.launch()).close()
        except Error:
            return ""
    return "Playwright's Chromium"


if __name__ == "__main__":
    try:
        with tempfile.TemporaryDirectory() as folder:
            os.environ["TMPDIR"] = folder  # a failed start leaves its profile behind
            print(installed_browser() or asyncio.run(downloaded_browser()))
    except CannotGoOn as error:
        sys.exit(str(error))
