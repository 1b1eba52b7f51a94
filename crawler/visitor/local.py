"""The visitor that does the work on this machine."""

import contextlib
from collections.abc import AsyncIterator

import trio
from msgspec.structs import replace

from crawler.children.folder import sweep
from crawler.children.messages import DISTURBED, Load, Loaded, Read
from crawler.logins.state import refreshed
from crawler.model.failure import Cause, Failure
from crawler.model.page import HTML_TYPES, MAX_BODY_BYTES, TOO_LARGE
from crawler.model.url import hostname_of
from crawler.model.visit import Progress, Request, Result
from crawler.net.client import Client
from crawler.net.credentials import cookies_of, jar_of, with_password_as_header
from crawler.net.responses import refusal_of
from crawler.net.routes import Route
from crawler.visitor.browser import Browser
from crawler.visitor.readers import Readers
from crawler.visitor.redirects import Redirects

_MOVED = Failure(Cause.REDIRECT, "the page has moved to a public host")
_LEAST_SECONDS = 1.0


class LocalVisitor:
    def __init__(self, nursery: trio.Nursery, client: Client) -> None:
        self._client = client
        self._routes = client.routes
        self._browser = Browser(nursery)
        self._redirects = Redirects(client)
        self.readers = Readers()

    async def warm(self, request: Request, tabs: int) -> None:
        """Get ready for visits like this one."""
        self.readers.warm()
        if request.profile.render:
            request = with_password_as_header(request)
            await self._browser.warm(self._load_for(request, await self._route(request)), tabs)

    async def ask(self, request: Request) -> bytes | Failure:
        request = await self._prepared(request)
        return await self._redirects.ask(request.url, request)

    async def load(self, request: Request, progress: Progress) -> Loaded:
        """The page as it was loaded, before anything is read from it."""
        return await (self._render if request.profile.render else self._fetch)(await self._prepared(request), progress)

    async def visit(self, request: Request, progress: Progress) -> Result:
        loaded = await self.load(request, progress)
        progress.loaded()
        snapshot, result = loaded.snapshot, Result(failure=loaded.failure)
        if snapshot and (snapshot.body or not loaded.failure or request.profile.login):
            result = await self.readers.read(Read(request, snapshot, loaded.failure, loaded.values))
        if request.login and not (result.failure and result.failure.cause is Cause.LOGIN):
            url = snapshot.url if snapshot else None
            state = refreshed(request.login.state, cookies=loaded.cookies, storage=loaded.storage, url=url)
            result = replace(result, login_state=state)
        if result.content:
            content = replace(result.content, cut=result.content.cut or loaded.cut)
            result = replace(result, content=content, unsettled=loaded.unsettled, attachments=loaded.attachments)
        return replace(result, final_url=snapshot and snapshot.url, status=snapshot and snapshot.status)

    async def _prepared(self, request: Request) -> Request:
        for origin in request.led_by:
            if request.allow_private and not await self._routes.is_private(origin):
                request = replace(request, allow_private=False)
        return with_password_as_header(request)

    async def _route(self, request: Request) -> Route:
        return await self._routes.route(request.url, proxy=request.profile.proxy, trusted=request.trusted)

    async def _render(self, request: Request, progress: Progress) -> Loaded:
        route = await self._route(request)
        moved_to = ""

        async def may_follow(url: str) -> Failure | None:
            nonlocal moved_to
            if refusal := await self._routes.refusal(url, route) or await self._redirects.refusal(url, request):
                return refusal
            if route.public_only or await self._routes.is_private(url):
                return None
            moved_to = url
            return _MOVED

        if refusal := await self._routes.refusal(request.url, route):
            return Loaded(failure=refusal)
        loaded = await self._browser.load(self._load_for(request, route), progress, may_follow)
        if loaded.failure == DISTURBED and not request.once:  # that tab is thrown away
            request = _less_time(request, loaded.seconds)
            loaded = await self._browser.load(self._load_for(request, route), progress, may_follow)
        if loaded.failure == _MOVED:  # a public page must not run on a tab that can reach private addresses
            moved = replace(_less_time(request, loaded.seconds), url=moved_to, allow_private=False)
            return await self._render(moved, progress)
        if loaded.failure and loaded.failed_url:
            loaded.failure = self._routes.explain(loaded.failure, loaded.failed_url, route)
        return loaded

    async def _fetch(self, request: Request, progress: Progress) -> Loaded:
        progress.loading()
        jar = jar_of(request.login.state.get("cookies", []) if request.login else [])
        answer = await self._client.fetch(
            request.url,
            trusted=request.trusted,
            listed=request.listed,
            cookies=jar,
            profile=request.profile,
            timeout=request.timeout,
            wants_body=lambda head: head.media_type in HTML_TYPES or not refusal_of(head),
            may_follow=lambda url: self._redirects.refusal(url, request),
            asked=progress.asked,
        )
        if isinstance(answer, Failure):
            return Loaded(failure=answer)
        if len(answer.body) > MAX_BODY_BYTES:
            return Loaded(snapshot=answer.with_body(b""), failure=TOO_LARGE)
        saves_html = "html" in request.profile.save and answer.media_type in HTML_TYPES
        attachments = {".html": answer.body} if saves_html and isinstance(answer.body, bytes) else {}
        cookies = cookies_of(jar, hostname_of(request.url)) if request.login else None
        return Loaded(snapshot=answer, failure=refusal_of(answer), attachments=attachments, cookies=cookies)

    def _load_for(self, request: Request, route: Route) -> Load:
        return Load(0, request, route.proxy, route.public_only, holds_navigations=self._redirects.may_refuse(request))


def _less_time(request: Request, used: float) -> Request:
    return replace(request, timeout=max(round(request.timeout - used, 1), min(_LEAST_SECONDS, request.timeout)))


@contextlib.asynccontextmanager
async def open_visitor(client: Client) -> AsyncIterator[LocalVisitor]:
    async with trio.open_nursery() as nursery:
        nursery.start_soon(trio.to_thread.run_sync, sweep)
        visitor = LocalVisitor(nursery, client)
        try:
            yield visitor
        finally:
            nursery.cancel_scope.cancel()
            await visitor.readers.close()
