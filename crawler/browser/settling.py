"""Waiting for a document and its frames to settle, and copying them."""

import asyncio
import contextlib
import time
from collections.abc import Callable
from dataclasses import dataclass, field

from playwright.async_api import Error

from crawler.browser.document import Document, PageScriptError, Replaced
from crawler.browser.gate import Gate
from crawler.browser.readiness import Level, Sight, Verdict, as_aside, judge, waits_for_requests, why_empty
from crawler.browser.tab import Tab
from crawler.browser.traffic import Traffic
from crawler.model.page import HTML_TYPES, MAX_BODY_BYTES, Frame
from crawler.model.profile import Profile

MOST_FRAMES = 30
DEEPEST_FRAME = 4
_LOOK_SECONDS = 0.5
_FRAME_SECONDS = 5.0  # for a frame beside other content
_ERROR_PAGE_SECONDS = 1.0
_GATE_SECONDS = 6.0  # for an error page with little to read and a timer running
_BEFORE_ACTION_SECONDS = 3.0  # an action goes on to wait for its own element


@dataclass
class Copy:
    document: Document
    sight: Sight
    html: str
    empty: str | None = None  # why it counts as having no content
    unsettled: bool = False
    cut: bool = False
    frames: dict[str, Frame] = field(default_factory=dict)


class Settler:
    def __init__(self, tab: Tab, traffic: Traffic, gate: Gate, profile: Profile, deadline: float) -> None:
        self._tab = tab
        self._traffic = traffic
        self._gate = gate
        self._profile = profile
        self._deadline = deadline
        self._ending: Callable[[], None] | None = None
        self._frames_left = MOST_FRAMES
        self._has_plenty = False  # the page itself, whatever its frames hold

    async def settle_page(
        self, *, last: bool = True, stirred: bool = False, ending: Callable[[], None] | None = None
    ) -> Copy:
        """Unless it is the `last` time, actions follow: the page need have no content yet, and is not scrolled.

        `ending` is called when, by all signs, only the copying is left.
        """
        self._frames_left, self._ending = MOST_FRAMES, ending
        document = Document(self._tab.session, self._tab.frame)
        if stirred:
            with contextlib.suppress(Error, Replaced):
                await document.call("stir")
        deadline = self._deadline if last else min(self._deadline, time.monotonic() + _BEFORE_ACTION_SECONDS)
        return await self._settle(document, "0", deadline, self._profile.wait_for if last else None, scroll=last)

    async def _settle(self, document: Document, key: str, deadline: float, wait_for: str | None, scroll: bool) -> Copy:
        """Follows the frame from one document to the next, for as long as it keeps replacing them."""
        while True:
            try:
                return await self._watch(document, key, deadline, wait_for, scroll)
            except (Error, Replaced):
                if key != "0" and time.monotonic() > deadline:
                    raise
                await document.session.send("Page.getFrameTree")  # raises if it is the tab that has gone
                await asyncio.sleep(0.005)
                document = Document(document.session, document.frame)

    async def _watch(self, document: Document, key: str, deadline: float, wait_for: str | None, scroll: bool) -> Copy:
        whole_page, began = key == "0", time.monotonic()
        content_since, busy, force, searched = None, False, False, False
        grace, aside = _ERROR_PAGE_SECONDS, self._has_plenty and not whole_page
        while True:
            head = self._gate.head if whole_page else None
            # An error page is given a moment, since a gate may be about to reload it.
            end = min(deadline, began + grace) if head and head.status >= 400 else deadline
            self._traffic.changed.clear()
            sight = await document.look(
                wait=0 if force or busy else 1000 * max(min(_LOOK_SECONDS, end - time.monotonic()), 0),
                waitFor=wait_for, refresh=head and head.headers.get("refresh"), busy=busy, force=force, key=key,
                drawing=self._tab.drawing, screens=self._profile.scroll if scroll else 0, aside=aside,
            )  # fmt: skip
            judged = as_aside(sight) if aside else sight
            ignored = sight.blind if judged.level is Level.FULL and not sight.placeholder else frozenset()
            now, requests = time.monotonic(), self._traffic.outstanding(document.frame, ignored)
            grace = _GATE_SECONDS if sight.level < Level.FULL and (sight.timers or sight.leaving) else grace
            if sight.wants_frames:
                self._tab.draw()
            content_since = (content_since or now) if sight.level >= Level.THIN else None
            turned_away = whole_page and self._gate.turned_away is not None and sight.level < Level.FULL
            too_large = self._traffic.document_bytes > MAX_BODY_BYTES
            out_of_time = now >= end or turned_away or too_large
            verdict = judge(judged, requests, settling=now - (content_since or now), out_of_time=out_of_time)
            if sight.level is Level.BLANK and judged is not sight and verdict is not Verdict.WAIT:
                verdict = Verdict.EMPTY
            stuck = sight.level is Level.BLANK and now - began > 2 * _LOOK_SECONDS
            if sight.unseen and not (out_of_time or force) and (verdict is not Verdict.WAIT or stuck):
                await document.call("scroll", self._profile.scroll, 1000 * 0.8 * (end - now), self._tab.drawing)
                content_since, busy = None, False
                continue
            if sight.level is Level.BLANK and sight.parsed and not searched:
                searched = True
                if await document.adopt_declared_roots(await document.html()):
                    continue
            framed = (
                sight.level < Level.THIN and bool(document.frame_nodes) and not (sight.placeholder or sight.awaited)
            )
            if verdict is Verdict.WAIT and not framed:
                busy, force = waits_for_requests(judged, requests), False
                if busy:
                    with contextlib.suppress(TimeoutError):
                        await asyncio.wait_for(self._traffic.changed.wait(), 0.2)
                    busy = waits_for_requests(judged, self._traffic.outstanding(document.frame, ignored))
                continue
            if not sight.taken:
                force = True
                continue
            if self._ending and whole_page and sight.level is Level.FULL and not document.frame_nodes:
                self._ending()
            copy = Copy(document, sight, await document.html(), cut=sight.cut or sight.unseen or too_large)
            if await document.adopt_declared_roots(copy.html):
                continue
            copy.unsettled = verdict is Verdict.TAKE_UNSETTLED
            if whole_page:
                self._has_plenty = sight.level is Level.FULL
            await self._add_frames(copy, key, end if framed else min(end, time.monotonic() + _FRAME_SECONDS))
            if framed and not copy.frames and verdict is Verdict.WAIT:
                await asyncio.sleep(0.2)
                self._frames_left, force = MOST_FRAMES, False
                continue
            if verdict is Verdict.EMPTY and not (framed and copy.frames):
                copy.empty = why_empty(sight, requests, wait_for)
            return copy

    async def _add_frames(self, copy: Copy, key: str, deadline: float) -> None:
        nodes = copy.document.frame_nodes[: self._frames_left if key.count(".") < DEEPEST_FRAME else 0]
        self._frames_left -= len(nodes)
        copy.cut |= len(nodes) < len(copy.document.frame_nodes)
        await asyncio.gather(*(self._add_frame(copy, f"{key}.{n}", node, deadline) for n, node in enumerate(nodes)))

    async def _add_frame(self, parent: Copy, key: str, node: int, deadline: float) -> None:
        try:
            async with asyncio.timeout(max(deadline - time.monotonic(), 0) + 0.5):
                if (frame := await parent.document.frame_of(node)) is None:
                    return
                document = Document(await self._tab.session_of(frame, parent.document.session), frame)
                copy = await self._settle(document, key, deadline, None, scroll=True)
        except TimeoutError:
            parent.unsettled = True
            return
        except (Error, Replaced, PageScriptError):
            return  # it has been taken out of the page
        public = self._traffic.public
        pulled_in = public.get(parent.document.frame) and not public.setdefault(frame, True) and self._tab.direct
        shown = copy.sight.url.startswith(("http", "about:", "data:", "blob:")) and not pulled_in
        readable = copy.sight.media_type in (*HTML_TYPES, "text/plain")
        if copy.empty:
            parent.unsettled |= copy.sight.placeholder or self._traffic.outstanding(frame).document
        elif shown and readable and self._gate.frame_statuses.get(frame, 200) < 400:
            url = copy.sight.url if copy.sight.url.startswith("http") else parent.sight.url
            parent.frames |= {key: Frame(url, copy.html)} | copy.frames
            parent.unsettled |= copy.unsettled
            parent.cut |= copy.cut
