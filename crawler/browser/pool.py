"""The browsers, contexts and tabs of one process. There are never more tabs than visits asked for at once."""

import asyncio
import contextlib
import functools
from collections.abc import AsyncIterator, Callable
from dataclasses import dataclass, field

from playwright.async_api import Error, Playwright

from crawler.browser.contexts import BareContext, Context, Kind, Running, open_context
from crawler.browser.launch import Build, launch
from crawler.browser.relay import Relay
from crawler.browser.tab import Mess, Tab
from crawler.children.messages import Load
from crawler.model.url import origin_of

PAGES_PER_RENDERER = 250  # a renderer's memory only grows
_CLEANING_SECONDS = 1.0
_CLOSING_SECONDS = 10.0


@dataclass
class Seat:
    """A place for one tab. Each has a context of its own, so that it can clear cookies; a login's seats share one."""

    kind: Kind
    context: asyncio.Task[Context] | None = None
    tab: Tab | None = None
    mess: Mess = Mess.WRECK
    site: str = ""
    origins: set[str] = field(default_factory=set)
    cleaning: asyncio.Task[None] | None = None


class Pool:
    def __init__(self, playwright: Playwright, stuck: Callable[[], None]) -> None:
        self._playwright = playwright
        self._stuck = stuck
        self._browsers: dict[Build, asyncio.Task[Running]] = {}
        self._seats: list[Seat] = []
        self._idle: list[Seat] = []

    async def ping(self) -> None:
        """Returns once every browser has answered. Nothing else tells a bare tab that the driver has died."""
        for task in list(self._browsers.values()):
            if task.done() and not task.exception():
                try:
                    await task.result().relay.root.send("Browser.getVersion")
                except Error:
                    if task in self._browsers.values():  # else we have closed it ourselves
                        self._stuck()

    def warm(self, load: Load, tabs: int) -> None:
        while len(self._seats) < tabs:
            seat = Seat(Kind.of(load))
            seat.cleaning = asyncio.create_task(self._furnish_early(seat, load))
            self._seats.append(seat)
            self._idle.insert(0, seat)

    async def _furnish_early(self, seat: Seat, load: Load) -> None:
        await asyncio.gather(self._furnish(seat, load), return_exceptions=True)  # the visit will meet it again

    @contextlib.asynccontextmanager
    async def seat(self, load: Load) -> AsyncIterator[tuple[Seat, Callable[[], None]]]:
        """A seat with a clean tab. Say on it what mess was left.

        The function lets the next visit queue for this seat, so that its way here overlaps the end of this one.
        """
        kind = Kind.of(load)
        if seat := max(reversed(self._idle), key=lambda seat: _fitness(seat, kind, load), default=None):
            self._idle = [other for other in self._idle if other is not seat]
        else:
            self._seats.append(seat := Seat(kind))
        left = asyncio.Event()

        @functools.cache
        def offer() -> None:
            seat.cleaning = asyncio.create_task(self._clean_after(seat, seat.cleaning, left))
            self._idle.append(seat)

        try:
            if seat.cleaning:
                await asyncio.shield(seat.cleaning)
            if seat.kind != kind or (seat.tab and seat.tab.lost.done()):
                await self._empty(seat)
                seat.kind = kind
                await self._close_unused()
            if seat.tab and seat.tab.has_cookies and kind.login is None:  # a beacon was answered after the clearing
                await self._clean(seat)
            seat.mess, seat.site = Mess.WRECK, origin_of(load.request.url)
            await self._furnish(seat, load)
            yield seat, offer
        finally:
            offer()
            left.set()

    async def _furnish(self, seat: Seat, load: Load) -> None:
        kind = seat.kind
        if seat.context is None:
            shared = (other.context for other in self._seats if kind.login and other.kind == kind and _usable(other))
            seat.context = next(shared, None) or asyncio.create_task(self._new_context(kind, load))
        if seat.tab is None:
            seat.tab = await (await asyncio.shield(seat.context)).new_tab()

    async def _new_context(self, kind: Kind, load: Load) -> Context:
        return await open_context(await self._browser(kind.build), kind, load)

    async def _browser(self, build: Build) -> Running:
        task = self._browsers.get(build)
        if task is None or (task.done() and (task.exception() or not task.result().browser.is_connected())):
            task = self._browsers[build] = asyncio.create_task(self._launch(build))
        return await asyncio.shield(task)

    async def _launch(self, build: Build) -> Running:
        browser, launching = await launch(self._playwright, build), asyncio.current_task()
        # Calls that were under way when a browser died may never return, so it is not started again in this process.
        browser.on("disconnected", lambda _: self._stuck() if self._browsers.get(build) is launching else None)
        session = await browser.new_browser_cdp_session()
        return Running(browser, Relay(session), (await session.send("Browser.getVersion"))["userAgent"])

    async def _close_unused(self) -> None:
        for build in set(self._browsers) - {seat.kind.build for seat in self._seats}:
            if task := self._browsers.pop(build, None):
                with contextlib.suppress(Exception):
                    await (await task).browser.close()

    async def _clean_after(self, seat: Seat, earlier: asyncio.Task[None] | None, left: asyncio.Event) -> None:
        await left.wait()
        if earlier:
            await earlier
        await self._clean(seat)

    async def _clean(self, seat: Seat) -> None:
        try:
            if seat.tab and seat.mess < Mess.WRECK:
                async with asyncio.timeout(_CLEANING_SECONDS):
                    await self._tidy(seat, seat.tab)
                return
        except (Error, TimeoutError):
            pass
        await self._empty(seat)

    async def _tidy(self, seat: Seat, tab: Tab) -> None:
        if tab.session_stores:  # the page has gone on writing, and would until its tab had closed
            seat.mess = max(seat.mess, Mess.RESTLESS)
        worn = seat.mess is Mess.LASTING or tab.pages >= PAGES_PER_RENDERER
        if worn or seat.mess is Mess.RESTLESS:
            await tab.unload()
        worn |= bool(tab.session_stores)  # only a document of each origin could clear those
        if seat.kind.login is None and (tab.has_cookies or seat.mess is not Mess.NONE):
            tab.has_cookies = False
            clearing = [tab.session.send("Network.clearBrowserCookies")]
            for origin in seat.origins if seat.mess is not Mess.NONE else ():
                clearing.append(
                    tab.session.send("Storage.clearDataForOrigin", {"origin": origin, "storageTypes": "all"})
                )
            await asyncio.gather(*clearing)
        if worn:  # the context stays, and its cache with it
            seat.tab = None
            context = seat.context and seat.context.result()
            if isinstance(context, BareContext) and tab.pages < PAGES_PER_RENDERER:
                # A tab that opens beside the old one keeps its renderer, where only one of them may set the locale.
                await tab.session.send("Emulation.setLocaleOverride")
                seat.tab = await context.new_tab()
                seat.tab.pages = tab.pages
            await tab.close()

    async def _empty(self, seat: Seat) -> None:
        if seat.context:  # a cancelled visit can leave it still opening, and nothing else would close it
            await asyncio.wait([seat.context])
        context, tab, seat.context, seat.tab = seat.context, seat.tab, None, None
        try:
            async with asyncio.timeout(_CLOSING_SECONDS):
                if any(other.context is context for other in self._seats):
                    await (tab.close() if tab else asyncio.sleep(0))
                elif context and context.done() and not context.exception():
                    await context.result().close()
        except Error:
            pass  # its browser has gone
        except TimeoutError:
            self._stuck()


def _fitness(seat: Seat, kind: Kind, load: Load) -> tuple[bool, bool]:
    """A tab that was last on the same site has its scripts compiled, its files cached and its connections open."""
    return seat.kind == kind, seat.site == origin_of(load.request.url)


def _usable(seat: Seat) -> bool:
    return seat.context is not None and not (seat.context.done() and seat.context.exception())
