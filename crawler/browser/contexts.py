"""Browser contexts, and opening tabs in them.

Playwright follows every request and script context of its own pages, and builds a script world in each document.
Actions, logins and screenshots need that. A plain visit does not, and so gets a bare tab, which Playwright only relays
messages for.
"""

import asyncio
import functools
from typing import Any, Self, cast

from msgspec import Struct
from playwright.async_api import Browser, BrowserContext

from crawler import PRODUCT
from crawler.browser.document import page_script
from crawler.browser.launch import Build, draws_on_demand
from crawler.browser.relay import Relay
from crawler.browser.tab import Tab
from crawler.children.messages import Load
from crawler.model.profile import Viewport

_NO_BYPASS = "<-loopback>"  # Chromium would go round any proxy for loopback and link-local addresses


class Kind(Struct, frozen=True):
    """What is fixed when a context is made. Visits that differ in it cannot share a tab."""

    build: Build
    proxy: str | None
    viewport: Viewport
    locale: str
    user_agent: str | None
    headers: tuple[tuple[str, str], ...]  # what they fetched is in its cache
    login: tuple[str, float] | None
    beacons: bool

    @classmethod
    def of(cls, load: Load) -> Self:
        profile, login = load.request.profile, load.request.login
        return cls(
            Build.of(load.request), load.proxy, profile.viewport, profile.locale, profile.user_agent,
            tuple(profile.headers.items()), (login.owner, login.signed_in_at) if login else None,
            beacons="trackers" not in profile.block or bool(load.request.actions),  # an action may be meant to send one
        )  # fmt: skip

    @property
    def first_script(self) -> str:
        wanted = {
            "activity.js": True,
            "confine.js": True,
            "beacons.js": not self.beacons,
            "pictures.js": not self.build.pictures,
        }
        return "".join(page_script(name) for name in wanted if wanted[name])


class Running(Struct, frozen=True):
    browser: Browser
    relay: Relay
    user_agent: str

    def user_agent_for(self, kind: Kind) -> str:
        return kind.user_agent or f"{self.user_agent} {PRODUCT}"


class FullContext:
    def __init__(self, kind: Kind, context: BrowserContext) -> None:
        self._kind = kind
        self._context = context
        self._sessions: list[str] = []

    @classmethod
    async def open(cls, running: Running, kind: Kind, load: Load) -> Self:
        context = await running.browser.new_context(
            viewport={"width": kind.viewport.width, "height": kind.viewport.height},
            locale=kind.locale,
            user_agent=running.user_agent_for(kind),
            proxy={"server": kind.proxy, "bypass": _NO_BYPASS} if kind.proxy else None,
            storage_state=cast(Any, load.request.login.state) if load.request.login else None,
            accept_downloads=False,
        )
        await context.add_init_script(kind.first_script)
        return cls(kind, context)

    async def new_tab(self) -> Tab:
        page = await self._context.new_page()
        page.on("popup", lambda popup: popup.close())
        session = await self._context.new_cdp_session(page)
        tab = Tab(session, page.close, self._sessions, page=page, drawn=True, direct=self._kind.proxy is None)
        session.on("event", tab.hear)
        page.on("crash", lambda _: tab.lose())
        page.on("close", lambda _: tab.lose())
        await tab.begin()
        return tab

    async def close(self) -> None:
        await self._context.close()


class BareContext:
    def __init__(self, running: Running, kind: Kind, context_id: str) -> None:
        self._running = running
        self._root = running.relay.root
        self._kind = kind
        self._named = {"browserContextId": context_id}
        self._sessions: list[str] = []

    @classmethod
    async def open(cls, running: Running, kind: Kind) -> Self:
        proxy = {"proxyServer": kind.proxy, "proxyBypassList": _NO_BYPASS} if kind.proxy else {}
        named = await running.relay.root.send("Target.createBrowserContext", proxy)
        await running.relay.root.send("Browser.setDownloadBehavior", named | {"behavior": "deny"})
        return cls(running, kind, named["browserContextId"])

    async def new_tab(self) -> Tab:
        kind, viewport = self._kind, self._kind.viewport
        target = await self._root.send("Target.createTarget", self._named | {"url": "about:blank"})
        session = await self._running.relay.attach(target["targetId"])
        close = functools.partial(self._root.send, "Target.closeTarget", target)
        tab = Tab(session, close, self._sessions, drawn=not draws_on_demand(kind.build), direct=kind.proxy is None)
        session.on_event, session.on_loss = tab.hear, tab.lose
        size = {"width": viewport.width, "height": viewport.height}
        screen = {"screenWidth": viewport.width, "screenHeight": viewport.height}
        agent = {"userAgent": self._running.user_agent_for(kind), "acceptLanguage": kind.locale}
        await asyncio.gather(
            session.send("Page.enable"),
            session.send("Page.addScriptToEvaluateOnNewDocument", {"source": kind.first_script}),
            session.send(
                "Emulation.setDeviceMetricsOverride", size | screen | {"deviceScaleFactor": 1, "mobile": False}
            ),
            session.send("Emulation.setUserAgentOverride", agent),
            session.send("Emulation.setLocaleOverride", {"locale": kind.locale}),
            session.send("Emulation.setFocusEmulationEnabled", {"enabled": True}),
            tab.begin(),
        )
        return tab

    async def close(self) -> None:
        await self._root.send("Target.disposeBrowserContext", self._named)


Context = FullContext | BareContext


async def open_context(running: Running, kind: Kind, load: Load) -> Context:
    return await (FullContext.open(running, kind, load) if kind.build.drawn else BareContext.open(running, kind))
