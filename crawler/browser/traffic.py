"""The requests of one visit, as the browser's network log tells of them."""

import asyncio
import re
import time
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from crawler.browser.readiness import Outstanding
from crawler.model.url import brief
from crawler.net.addresses import is_public

Event = dict[str, Any]

_CAN_CHANGE_TEXT = frozenset({"Document", "Fetch", "XHR", "Script", "Stylesheet", "EventSource"})
_CACHE_BUSTER = re.compile(r"\d{7,}")
_NUMBER = re.compile(r"\d+")
_MOST_NUMBERED = 8  # requests in a row that differ only in a number, before they count as a poll
_POLLING_GAP = 6.0
_BY_US = ("net::ERR_ABORTED", "net::ERR_BLOCKED_BY_CLIENT")


@dataclass(slots=True)
class _Request:
    url: str
    kind: str
    frame: str
    loader: str
    likeness: int  # the same for each round of a poll
    began: float
    repeat: bool
    lasting: bool


def _series(url: str) -> int:
    path, _, query = url.partition("?")
    return hash(f"{path}?{_NUMBER.sub('', query)}")


class Traffic:
    def __init__(self, main_frame: str, asked: Callable[[], None]) -> None:
        self.changed = asyncio.Event()
        self.origins: set[str] = set()  # of documents, which are what can store things
        self.public: dict[str, bool] = {}  # by frame, whether its document came from a public address
        self.error: tuple[str, str] | None = None  # the URL and code of the main frame's last failed navigation
        self.document_bytes = 0
        self._main_frame = main_frame
        self._asked = asked
        self._loaders: dict[str, str] = {}
        self._pending: dict[str, _Request] = {}
        self._finished: Counter[int] = Counter()
        self._polled_at: dict[str, float] = {}
        self._failed: dict[str, tuple[str, bool]] = {}

    @property
    def idle(self) -> bool:
        return not self._pending

    def outstanding(self, frame: str, ignored: frozenset[str] = frozenset()) -> Outstanding:
        now = time.monotonic()
        own = [request for request in self._pending.values() if request.frame == frame and request.url not in ignored]
        others = [request for request in own if request.kind != "Document"]
        failed, passing = self._failed.get(frame, (None, False))
        return Outstanding(
            fresh=min((now - request.began for request in others if not request.lasting), default=None),
            repeat=min((now - request.began for request in others if request.repeat), default=None),
            lasting=any(request.lasting for request in others) or now < self._polled_at.get(frame, 0),
            document=len(own) > len(others),
            failed=failed,
            passing=passing,
        )

    def hear(self, method: str, event: Event) -> None:
        if method == "Network.requestWillBeSent":
            self._began(event)
        elif request := self._pending.get(event.get("requestId", "")):
            if method == "Network.responseReceived":
                self._answered(request, event["response"])
            elif method == "Network.dataReceived":
                if request.kind == "Document":
                    self.document_bytes += event["dataLength"]
            elif method == "Network.requestWillBeSentExtraInfo":
                self._asked()
            elif method in ("Network.loadingFinished", "Network.loadingFailed"):
                self._ended(event["requestId"], request, None if event.get("blockedReason") else event.get("errorText"))

    def _began(self, event: Event) -> None:
        kind, frame, loader = event.get("type", ""), event.get("frameId", ""), event["loaderId"]
        url = event["request"]["url"]
        # A worker's script has no loader, and its end is told only to the worker.
        if kind not in _CAN_CHANGE_TEXT or not loader or not url.startswith("http"):
            return
        if kind == "Document":
            self.origins.add("/".join(url.split("/", 3)[:3]))
        elif not self._loaders:
            return  # the last page's
        likeness = hash((_CACHE_BUSTER.sub("", url), _CACHE_BUSTER.sub("", event["request"].get("postData", ""))))
        repeat = kind in ("Fetch", "XHR") and (
            self._finished[likeness] >= 2 or self._finished[_series(url)] >= _MOST_NUMBERED
        )
        if repeat:
            self._polled_at[frame] = time.monotonic() + _POLLING_GAP
        lasting = repeat or kind == "EventSource"
        request = _Request(url, kind, frame, loader, likeness, time.monotonic(), repeat, lasting)
        self._pending[event["requestId"]] = request

    def _answered(self, request: _Request, response: Event) -> None:
        if request.kind == "Document":
            self._replace_document(request, response)
        elif response["mimeType"] == "text/event-stream":
            request.lasting = True
        elif (status := response["status"]) >= 400:
            self._note_failure(request, f"HTTP {status}", passing=status >= 500 or status == 429)
        elif self._finished[request.likeness]:
            self._failed.pop(request.frame, None)  # the page has tried again

    def _replace_document(self, request: _Request, response: Event) -> None:
        whole_page = request.frame == self._main_frame
        if whole_page:
            self.error, self.document_bytes = None, 0
        self._loaders[request.frame] = request.loader
        self._failed.pop(request.frame, None)
        self._polled_at.pop(request.frame, None)
        self._finished.clear()
        self._pending = {
            key: other
            for key, other in self._pending.items()
            if other.loader == request.loader or not (whole_page or other.frame == request.frame)
        }
        if address := response.get("remoteIPAddress"):
            self.public[request.frame] = is_public(address.strip("[]"))

    def _ended(self, key: str, request: _Request, error: str | None) -> None:
        del self._pending[key]
        self._finished.update((request.likeness, _series(request.url)))
        if error and not error.startswith(_BY_US):
            if request.kind == "Document" and request.frame == self._main_frame:
                self.error = request.url, error
            else:
                self._note_failure(request, error, passing=error != "net::ERR_FAILED")
        self.changed.set()

    def _note_failure(self, request: _Request, cause: str, *, passing: bool) -> None:
        if request.kind in ("Fetch", "XHR", "Script"):
            own = any(request.url.startswith(f"{origin}/") for origin in self.origins)
            self._failed[request.frame] = f"{brief(request.url)} gave {cause}", passing and own
