"""One attempt at one page, on a tab, within its time-out."""

import asyncio
import time
from collections.abc import Callable
from typing import Any

from msgspec.structs import replace
from playwright.async_api import Error

from crawler.browser.actions import ActionFailed, perform
from crawler.browser.document import Document, PageScriptError, Replaced
from crawler.browser.gate import Gate, MayFollow, patterns
from crawler.browser.net_errors import failure_of
from crawler.browser.readiness import Level
from crawler.browser.settling import Copy, Settler
from crawler.browser.tab import Mess, Tab
from crawler.browser.traffic import Event, Traffic
from crawler.children.messages import DISTURBED, Load, Loaded
from crawler.logins.lapse import before_acting, lapse
from crawler.model.failure import Cause, Failure
from crawler.model.page import MAX_BODY_BYTES, TOO_LARGE, Snapshot
from crawler.net.responses import refusal_of

CRASHED = Failure(Cause.CRASH, "the browser crashed")
_TALLEST_SCREENSHOT = 16384
_HANDOVER_SECONDS = 2.0
_HANDOVER_CHECKS = 4
_LOGIN_LOOK_SECONDS = 0.2


class Attempt:
    def __init__(
        self, tab: Tab, load: Load, *, asked: Callable[[], None], ending: Callable[[], None], may_follow: MayFollow
    ) -> None:
        self.mess = Mess.WRECK  # until it is known to be less
        self.traffic = Traffic(tab.frame, asked)
        self._tab = tab
        self._load = load
        self._ending = ending
        self._request = load.request
        self._gate = Gate(tab.session, tab.frame, load, may_follow)
        self._last_page_is_there = bool(tab.url)
        self._values: dict[str, object] = {}

    async def run(self) -> Loaded:
        began = time.monotonic()
        loaded = await self._run()
        loaded.seconds = time.monotonic() - began
        return loaded

    async def _run(self) -> Loaded:
        """One deadline covers it all, since most calls into a spinning page ignore their own."""
        deadline = time.monotonic() + self._request.timeout
        work = asyncio.create_task(self._work())
        try:
            if await self._is_held_up(work, deadline):
                return Loaded(failure=DISTURBED)
            await self._wait(work, deadline - time.monotonic())
            if not work.done():
                return self._failed(CRASHED if self._tab.lost.done() else self._timed_out())
            return work.result()
        except (Error, Replaced):
            return self._failed(CRASHED)
        except PageScriptError as error:
            return self._failed(Failure(Cause.UNREADABLE, f"the page could not be read: {error}"))
        except ActionFailed as error:
            return self._failed(Failure(Cause.ACTION, str(error)))
        finally:
            work.cancel()
            self._tab.end_visit()

    async def _wait(self, work: asyncio.Task[Loaded], seconds: float) -> bool:
        """Whether the work, or the tab, has come to an end."""
        ends: list[asyncio.Future[Any]] = [work, self._tab.lost]
        done, _ = await asyncio.wait(ends, timeout=seconds, return_when=asyncio.FIRST_COMPLETED)
        return bool(done)

    async def _is_held_up(self, work: asyncio.Task[Loaded], deadline: float) -> bool:
        """Whether the last page keeps this one off the tab. It can start to spin after it has been taken."""
        step, stalls = min(_HANDOVER_SECONDS, self._request.timeout / 2) / _HANDOVER_CHECKS, 0
        while self._last_page_is_there and time.monotonic() + step < deadline and not await self._wait(work, step):
            waits_for_host = self.traffic.origins and self._gate.head is None
            stalls = stalls + 1 if self._last_page_is_there and not waits_for_host else 0
            if stalls == _HANDOVER_CHECKS:
                return True
            if stalls and self._gate.head:  # the host may only be slow to start on the body
                self._tab.in_background(self._probe())
        return False

    async def _probe(self) -> None:
        await self._tab.session.send("Page.getFrameTree")
        self._last_page_is_there = False

    def _hear(self, method: str, event: Event) -> None:
        if method == "Fetch.requestPaused":
            self._tab.in_background(self._gate.decide(event))
        else:
            if method == "Network.dataReceived" and self._gate.head:
                self._last_page_is_there = False  # only a renderer that is free to work sends this
            self.traffic.hear(method, event)

    async def _work(self) -> Loaded:
        tab, request = self._tab, self._request
        # The end of the time is kept for copying a page that has not settled.
        deadline = time.monotonic() + request.timeout - min(0.2 * request.timeout, 3.0)
        await tab.prepare(request.url, patterns(self._load), request.session)
        tab.listener = self._hear
        reply = await tab.session.send("Page.navigate", {"url": request.url})
        if code := reply.get("errorText"):
            if code == "net::ERR_ABORTED" and not (self._gate.turned_away or reply.get("isDownload")):
                return (
                    Loaded(failure=DISTURBED) if tab.url else self._failed(CRASHED)
                )  # by something other than the page or us
            self.mess = Mess.RESTLESS
            loaded = self._not_shown() or self._net_error(*(self.traffic.error or (request.url, code)))
            return await self._signed_out(loaded) or loaded
        tab.url = request.url
        settler = Settler(tab, self.traffic, self._gate, request.profile, deadline)
        ending = None if request.profile.save else self._ending
        if request.actions:
            copy, lapsed = await self._arrive(settler, deadline)
            copy = copy if lapsed else await self._act(settler, copy, deadline)
        else:
            copy, lapsed = await settler.settle_page(ending=ending), None
        loaded = lapsed or self._outcome(copy)
        if loaded.snapshot and not loaded.failure:
            loaded.attachments = await self._attachments(loaded.snapshot)
        await self._leave(copy, loaded)
        return loaded

    async def _arrive(self, settler: Settler, deadline: float) -> tuple[Copy, Loaded | None]:
        """The page as the first action would find it, and the lapse if that is a sign-in page."""
        rule, patience = self._request.profile.login, (time.monotonic() + deadline) / 2
        while True:
            copy = await settler.settle_page(last=False)
            lapsed = await self._signed_out(self._outcome(copy))
            # A page that is still being drawn may yet show the mark of a login, or a form to sign in.
            in_doubt = (copy.unsettled or copy.empty) if lapsed else (rule and not rule.signed_in and copy.empty)
            if not (in_doubt and copy.sight.scripted) or time.monotonic() > patience:
                return copy, lapsed
            await asyncio.sleep(_LOGIN_LOOK_SECONDS)

    async def _signed_out(self, loaded: Loaded) -> Loaded | None:
        """The reader's verdict on the login, which would come too late to keep actions from a sign-in form."""
        if not (self._request.actions and self._request.profile.login):
            return None
        failure = loaded.failure
        if loaded.snapshot:
            failure = await asyncio.to_thread(self._lapse, loaded.snapshot, failure)
        return self._failed(before_acting(failure)) if failure and failure.cause is Cause.LOGIN else None

    def _lapse(self, snapshot: Snapshot, failure: Failure | None) -> Failure | None:
        from crawler.extract import wall  # slow to import, and few crawls need it in this process
        from crawler.extract.fields.source import Source

        return lapse(self._request, snapshot, failure, None if wall(snapshot) else Source(snapshot))

    async def _act(self, settler: Settler, copy: Copy, deadline: float) -> Copy:
        request = self._request
        for number, action in enumerate(request.actions, 1):
            if self._gate.head is None or self._gate.head.status >= 400 or self.traffic.error:
                break
            self._gate.turned_away = None
            self._values |= await perform(self._tab.page, action, number, deadline)
            copy = await settler.settle_page(last=number == len(request.actions), stirred=True)
            if isinstance(refusal := self._gate.turned_away, Failure):
                if refusal.cause is not Cause.NO_CONTENT:
                    break
                self._gate.turned_away = None  # a form may be answered with 204, to keep the page where it is
        return copy

    def _outcome(self, copy: Copy) -> Loaded:
        head, sight = self._gate.head, copy.sight
        if (sight.level < Level.FULL or self._request.actions) and (instead := self._not_shown()):
            return instead
        if sight.url.startswith("chrome-error:") and head and head.status < 400:
            return self._net_error(*(self.traffic.error or (head.url, "net::ERR_FAILED")))
        if head is None or not sight.url.startswith(("http", "chrome-error:")):
            return self._failed(Failure(Cause.REDIRECT, "the page went to an address that is not http or https"))
        if self._tab.direct and not self._load.expects_public and self.traffic.public.get(self._tab.frame):
            return self._failed(Failure(Cause.PRIVATE, "the host's name gave a private address and then a public one"))
        if len(copy.html) + sum(len(frame.html) for frame in copy.frames.values()) > 2 * MAX_BODY_BYTES:
            return self._failed(TOO_LARGE)
        url = sight.url if sight.url.startswith("http") else head.url
        snapshot = replace(head, url=url, media_type="text/html", body=copy.html, frames=copy.frames)
        failure = refusal_of(head) or (Failure(Cause.NO_CONTENT, copy.empty) if copy.empty else None)
        return Loaded(snapshot=snapshot, failure=failure, unsettled=copy.unsettled, cut=copy.cut, values=self._values)

    def _not_shown(self) -> Loaded | None:
        """The file or the refusal that the page led to, if it did."""
        match self._gate.turned_away:
            case Snapshot() as snapshot:
                return Loaded(snapshot=snapshot, values=self._values)
            case Failure() as failure:
                return Loaded(snapshot=self._gate.turned_from, failure=failure)
        return None

    def _net_error(self, url: str, code: str) -> Loaded:
        head = self._gate.head
        if head and (refusal := refusal_of(head)):  # an error with no body, which the browser will not show
            return Loaded(snapshot=head, failure=refusal)
        return Loaded(failure=failure_of(code), failed_url=url)

    def _failed(self, failure: Failure) -> Loaded:
        return Loaded(snapshot=self._gate.head, failure=failure)

    def _timed_out(self) -> Failure:
        seconds = f"{self._request.timeout:g} s"
        if self._gate.head or self._gate.reading:
            return Failure(Cause.TIMEOUT, f"the page did not finish loading, or kept the browser busy, for {seconds}")
        return Failure(Cause.NO_ANSWER, f"the host did not answer in {seconds}")

    async def _attachments(self, snapshot: Snapshot) -> dict[str, bytes]:
        wanted, saved = self._request.profile.save, {}
        if isinstance(snapshot.body, bytes):
            return {".pdf": snapshot.body} if "pdf" in wanted and snapshot.media_type == "application/pdf" else {}
        if "html" in wanted:  # the mark outranks any charset that the page declares
            saved[".html"] = snapshot.body.encode("utf-8-sig")
        if "screenshot" in wanted:
            width = self._request.profile.viewport.width
            saved[".png"] = await self._tab.page.screenshot(
                full_page=True, clip={"x": 0, "y": 0, "width": width, "height": _TALLEST_SCREENSHOT}, timeout=0
            )
        if "pdf" in wanted:
            saved[".pdf"] = await self._tab.page.pdf(print_background=True)
        return saved

    async def _leave(self, copy: Copy, loaded: Loaded) -> None:
        sight, traffic = copy.sight, self.traffic
        self._tab.url = sight.url
        document: Document = copy.document
        try:
            if self._request.login and sight.url.startswith("http"):
                loaded.storage = await document.call("storage")
            if sight.lingers or not traffic.idle:
                self._tab.has_cookies = True
                await document.call("retire", bool(self._request.login))
        except (Error, Replaced, PageScriptError):
            self.mess = Mess.LASTING  # it has moved on since it was copied
            return
        several = len(traffic.origins) > 1 or self._gate.documents > 1
        at_work = sight.restless or sight.nested or not traffic.idle or copy.unsettled
        if sight.stored or (several and self._request.login):  # the tab hears nothing from a frame that is kept apart
            self.mess = Mess.LASTING
        elif several or at_work or not sight.url.startswith("http"):
            self.mess = Mess.RESTLESS
        else:
            self.mess = Mess.NONE
