"""A browser window in which a person signs in."""

import asyncio
import contextlib
import os
import sys
from collections.abc import Callable
from typing import Any

from playwright.async_api import BrowserContext, Error, async_playwright

from crawler.browser.launch import DidNotStart, launch
from crawler.logins.state import State, refreshed
from crawler.model.errors import CannotGoOn
from crawler.model.url import brief

_LOOK_SECONDS = 0.25
_ANSWER_SECONDS = 2.0
_SAVE_SECONDS = 20.0
_STORAGE = "Object.entries(localStorage).map(([name, value]) => ({ name, value }))"
_ON_A_SERVER = "Sign in on a desktop, export the cookies, and bring them here with: crawler login NAME --from FILE"


def sign_in(url: str, *, opened: Callable[[], None], finished: Callable[[], bool]) -> State:
    """The browser's state once `finished` says so, or its window is closed."""
    if sys.platform == "linux" and not (os.environ.get("DISPLAY") or os.environ.get("WAYLAND_DISPLAY")):
        raise CannotGoOn(f"There is no display to open a window on. {_ON_A_SERVER}")
    return asyncio.run(_sign_in(url, opened, finished))


async def _sign_in(url: str, opened: Callable[[], None], finished: Callable[[], bool]) -> State:
    async with async_playwright() as playwright:
        try:
            browser = await launch(playwright, None)
        except DidNotStart as error:
            raise CannotGoOn(f"No window could be opened ({error}). Check DISPLAY. {_ON_A_SERVER}") from error
        state: State = {"cookies": [], "origins": []}
        with contextlib.suppress(Error, TimeoutError):  # the person quit the browser, or a page is stuck
            context = await browser.new_context(no_viewport=True)
            await _open(context, url)
            opened()
            while context.pages and not finished():
                state = await _look(context, state)
                await asyncio.sleep(_LOOK_SECONDS)
            state = await _look(context, state)
            state = dict(await asyncio.wait_for(context.storage_state(indexed_db=True), _SAVE_SECONDS))
        await browser.close()
        return state


async def _open(context: BrowserContext, url: str) -> None:
    page = await context.new_page()
    # Without a listener Playwright dismisses each dialog before the person sees it.
    context.on("dialog", lambda _: None)
    try:
        await page.goto(url, wait_until="commit", timeout=0)
    except Error as error:
        if page.is_closed():
            raise
        cause = next((word for word in error.message.split() if word.startswith("net::")), "it is not a page")
        if "ERR_CERT" not in cause:  # the window then lets the person decide
            raise CannotGoOn(f"{brief(url)}: cannot be opened ({cause}). Check the address.") from error


async def _look(context: BrowserContext, state: State) -> State:
    """A copy to fall back on, since a browser that has quit cannot be asked. `storage_state` would flash up tabs."""
    cookies: list[Any] = await context.cookies()
    state = state | {"cookies": cookies}
    for page in context.pages:
        with contextlib.suppress(Error, TimeoutError):
            url, storage = await asyncio.wait_for(page.evaluate(f"[location.href, {_STORAGE}]"), _ANSWER_SECONDS)
            if url.startswith("http"):
                state = refreshed(state, cookies=None, storage=storage, url=url) or state
    return state
