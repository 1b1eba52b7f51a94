"""One tab, and making it fit for the next page."""

import asyncio
import contextlib
from collections.abc import Awaitable, Callable, Coroutine
from enum import IntEnum
from typing import Any

from playwright.async_api import Error, Page

from crawler.browser.drawing import EASEL
from crawler.browser.relay import Session
from crawler.browser.traffic import Event

_FRAME_SECONDS = 1 / 60
_MOST_SESSIONS = 100


class Mess(IntEnum):
    """What a page has left behind, and so what it takes to be rid of it."""

    NONE = 0
    RESTLESS = 1  # it could still act, so it is unloaded before the next one is asked for
    LASTING = 2  # it takes a new page
    WRECK = 3  # it takes a new context


class Tab:
    def __init__(
        self,
        session: Session,
        close: Callable[[], Awaitable[object]],
        sessions: list[str],
        *,
        page: Page | None = None,
        drawn: bool,
        direct: bool,
    ) -> None:
        self.session = session
        self.close = close
        self.frame = ""
        self.direct = direct  # no proxy stands between it and the hosts
        self.drawing = drawn
        self.url = ""  # of the document that it holds
        self.pages = 0
        self.has_cookies = False  # as far as can be seen. A page that hides its doings leaves a mess in any case
        self.session_stores: set[str] = set()  # the origins that have something in this tab's sessionStorage
        self.listener: Callable[[str, Event], None] | None = None
        self.lost = asyncio.get_running_loop().create_future()
        self._page = page
        self._drawn = drawn
        self._held: list[dict[str, str]] = []
        self._sessions = sessions  # that have used its context's cache, which outlives the tab
        self._tasks: set[asyncio.Task[None]] = set()

    @property
    def page(self) -> Page:
        assert self._page, "a bare tab has no page"
        return self._page

    async def begin(self) -> None:
        # Bodies are not kept for us to ask for later, as they would be by default.
        limits = {"maxTotalBufferSize": 1, "maxResourceBufferSize": 1, "maxPostDataSize": 4096}
        replies = await asyncio.gather(
            self.session.send("Page.getFrameTree"),
            self.session.send("Network.enable", limits),
            self.session.send("DOMStorage.enable"),
        )
        self.frame = replies[0]["frameTree"]["frame"]["id"]

    def lose(self) -> None:
        if not self.lost.done():
            self.lost.set_result(None)

    def hear(self, message: Event) -> None:
        method, event = message["method"], message["params"]
        self._note_leavings(method, event)
        if method == "Page.javascriptDialogOpening":
            leaves = event["type"] == "beforeunload"
            self.in_background(self.session.send("Page.handleJavaScriptDialog", {"accept": leaves}))
        elif self.listener:
            self.listener(method, event)
        elif method == "Fetch.requestPaused":  # the last page is still at it
            refusal = {"requestId": event["requestId"], "errorReason": "Aborted"}
            self.in_background(self.session.send("Fetch.failRequest", refusal))

    def _note_leavings(self, method: str, event: Event) -> None:
        match method:
            case "Network.responseReceivedExtraInfo":
                self.has_cookies |= "set-cookie" in map(str.lower, event["headers"])
            case "Network.requestWillBeSentExtraInfo":
                self.has_cookies |= bool(event["associatedCookies"])
            case "DOMStorage.domStorageItemAdded" if not event["storageId"]["isLocalStorage"]:
                self.session_stores.add(event["storageId"]["storageKey"])
            case "DOMStorage.domStorageItemsCleared" if not event["storageId"]["isLocalStorage"]:
                self.session_stores.discard(event["storageId"]["storageKey"])

    def in_background(self, work: Coroutine[Any, Any, object]) -> None:
        """For work that loses its point when the page goes away."""

        async def quietly() -> None:
            with contextlib.suppress(Error):
                await work

        task = asyncio.create_task(quietly())
        self._tasks.add(task)
        task.add_done_callback(self._tasks.discard)

    async def prepare(self, url: str, held: list[dict[str, str]], session: str) -> None:
        if held != self._held:
            await self.session.send("Fetch.enable", {"patterns": held})
            self._held = held
        if session not in self._sessions:
            if self._sessions:
                await self.session.send("Network.clearBrowserCache")
            self._sessions[:] = [*self._sessions[-_MOST_SESSIONS:], session]
        if self.url.partition("#")[0] == url.partition("#")[0] or ("#" in url and self.url):
            await self.unload()  # or it could be a move within the document that is there
        self.pages += 1

    async def unload(self) -> None:
        await self.session.send("Page.navigate", {"url": "about:blank"})
        await self.session.send("Runtime.evaluate", {"expression": "window.name = ''"})  # shows that it answers
        self.url = ""

    def draw(self) -> None:
        """Draw frames until the visit ends. Most pages need none, and drawing is much of what a page costs."""
        if not self.drawing:
            self.drawing = True
            self.in_background(self._draw())

    async def _draw(self) -> None:
        while self.drawing:
            await EASEL.draw(self.session, self.close)
            await asyncio.sleep(_FRAME_SECONDS)

    def end_visit(self) -> None:
        self.listener, self.drawing = None, self._drawn

    async def session_of(self, frame: str, parent: Session) -> Session:
        """Where sites are kept apart, another site's frame is a target of its own."""
        if self._page is None:
            return parent
        targets = (await parent.send("Target.getTargets", {"filter": [{"type": "iframe"}]}))["targetInfos"]
        if any(target["targetId"] == frame for target in targets):
            for candidate in self.page.frames[1:]:
                with contextlib.suppress(Error):
                    session = await self.page.context.new_cdp_session(candidate)
                    if (await session.send("Page.getFrameTree"))["frameTree"]["frame"]["id"] == frame:
                        return session
                    await session.detach()
        return parent
