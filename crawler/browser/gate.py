"""The requests of one visit that are held for a decision: documents, and whatever the profile blocks."""

import base64
import functools
from collections.abc import Awaitable, Callable
from importlib.resources import files
from typing import Any

from ada_url import join_url

from crawler.browser.relay import Session
from crawler.browser.traffic import Event
from crawler.children.messages import Load
from crawler.model.failure import Cause, Failure
from crawler.model.page import MAX_BODY_BYTES, TOO_LARGE, Snapshot
from crawler.model.url import hostname_of, origin_of, without_fragment
from crawler.net.credentials import without_user
from crawler.net.responses import NOT_HTTP, REDIRECTS, head_of, is_page, refusal_of

MayFollow = Callable[[str], Awaitable[Failure | None]]

MOST_DOCUMENTS = 20  # one after another, with no action between them
_GOES_ROUND = Failure(Cause.REDIRECT, "the page keeps on redirecting or reloading")


@functools.cache
def trackers() -> frozenset[str]:
    lines = files(__package__).joinpath("trackers.txt").read_text().splitlines()
    return frozenset(name for line in lines for name in line.partition("#")[0].split())


def _tracker_of(url: str) -> str | None:
    labels = hostname_of(url).split(".")
    return next((name for start in range(len(labels)) if (name := ".".join(labels[start:])) in trackers()), None)


def patterns(load: Load) -> list[dict[str, str]]:
    """What to hold. Each request that is held costs a round trip, so it is as little as will do."""
    profile = load.request.profile
    # The answer to a document is held before the browser acts on it, so no redirect has been followed yet.
    held = [{"resourceType": "Document", "requestStage": "Response"}]
    if profile.headers:
        return [*held, {"urlPattern": "*"}]
    if load.request.scope or load.holds_navigations:
        held.append({"resourceType": "Document"})
    if "media" in profile.block:
        held.append({"resourceType": "Media"})
    if "trackers" in profile.block:
        held += [{"urlPattern": f"*{name}/*"} for name in sorted(trackers())]
    return held


class Gate:
    def __init__(self, session: Session, main_frame: str, load: Load, may_follow: MayFollow) -> None:
        self.head: Snapshot | None = None  # of the main frame's document, with no body
        self.turned_away: Snapshot | Failure | None = None  # where the main frame was last stopped from going
        self.turned_from: Snapshot | None = None  # and the answer that it was stopped at
        self.documents = 0
        self.reading = False
        self.frame_statuses: dict[str, int] = {}
        self._session = session
        self._main_frame = main_frame
        self._load = load
        self._may_follow = may_follow
        self._allowed: set[str] = set()

    async def decide(self, event: Event) -> None:
        reply: dict[str, Any] = {"requestId": event["requestId"]}
        url = event["request"]["url"]
        whole_page = event["resourceType"] == "Document" and event["frameId"] == self._main_frame
        if whole_page and not self._allowed:
            self._allowed.add(url)
        if "responseErrorReason" in event:
            passes = True
        elif "responseStatusCode" not in event:
            passes = await self._may_go(url) if whole_page else self._may_load(url, event["resourceType"])
            reply |= self._own_headers(event) if passes else {}
        elif whole_page:
            passes = await self._may_go(url) and await self._may_show(event)
        else:
            self.frame_statuses[event["frameId"]] = event["responseStatusCode"]
            passes = True
        if passes:
            await self._session.send("Fetch.continueRequest", reply)
        else:  # an aborted navigation leaves the page as it was, with no error page
            reason = "Aborted" if event["resourceType"] == "Document" else "BlockedByClient"
            await self._session.send("Fetch.failRequest", reply | {"errorReason": reason})

    async def _may_go(self, url: str) -> bool:
        if (url := without_fragment(url)) not in self._allowed:
            if refusal := await self._may_follow(url):
                self.turned_away = refusal
                return False
            self._allowed.add(url)
        return True

    def _may_load(self, url: str, kind: str) -> bool:
        request = self._load.request
        if kind == "Media" and "media" in request.profile.block:
            return False
        return "trackers" not in request.profile.block or _tracker_of(url) in (None, _tracker_of(request.url))

    def _own_headers(self, event: Event) -> dict[str, Any]:
        """The profile's headers can hold a token, so they go to the listed origin alone."""
        request = self._load.request
        if not request.profile.headers or origin_of(event["request"]["url"]) != origin_of(request.listed):
            return {}
        both = [*event["request"]["headers"].items(), *request.profile.headers.items()]
        return {"headers": list({name.lower(): {"name": name, "value": value} for name, value in both}.values())}

    async def _may_show(self, event: Event) -> bool:
        headers = [(header["name"], header["value"]) for header in event.get("responseHeaders", [])]
        head = head_of(without_user(event["request"]["url"]), event["responseStatusCode"], headers)
        if head.status in REDIRECTS and "location" in head.headers:
            try:
                target = join_url(head.url, head.headers["location"])
            except ValueError:
                self.turned_away = Failure(Cause.REDIRECT, "the page redirects to something that is no URL")
                return False
            if not target.startswith(("http://", "https://")):
                self.turned_away = NOT_HTTP
                return False
            return await self._may_go(target)
        if self.documents >= MOST_DOCUMENTS * (1 + len(self._load.request.actions)):
            self.turned_away = _GOES_ROUND
            return False
        if is_page(head):
            self.head, self.turned_away = head, None
            self.documents += 1
            return True
        self.turned_from = head
        self.turned_away = refusal_of(head) or await self._read(head, event["requestId"])
        return False

    async def _read(self, head: Snapshot, request: str) -> Snapshot | Failure:
        """The browser would download such a file, or dress it in a viewer. We want it as it was sent."""
        self.reading = True
        stream = (await self._session.send("Fetch.takeResponseBodyAsStream", {"requestId": request}))["stream"]
        body = bytearray()
        while len(body) <= MAX_BODY_BYTES:
            part = await self._session.send("IO.read", {"handle": stream, "size": 2**20})
            body += base64.b64decode(part["data"]) if part.get("base64Encoded") else part["data"].encode()
            if part["eof"]:
                break
        await self._session.send("IO.close", {"handle": stream})
        self.reading = False
        return TOO_LARGE if len(body) > MAX_BODY_BYTES else head.with_body(bytes(body))
