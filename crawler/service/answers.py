"""The forms that an answer takes: JSON, a stream, or a refusal."""

from collections.abc import Awaitable, Callable, Mapping
from typing import Any

import orjson
import trio
from fastapi import Request
from fastapi.exceptions import RequestValidationError
from starlette.exceptions import HTTPException
from starlette.responses import Response
from starlette.types import Receive, Scope, Send

from crawler.model.errors import BadInput, CannotGoOn, CrawlerError
from crawler.operations.refusals import Busy, Conflict, Missing

Write = Callable[[bytes], Awaitable[None]]

_STATUSES = {Missing: 404, Conflict: 409, Busy: 429, BadInput: 400, CannotGoOn: 503}


class Json(Response):
    """Returned as it is, which spares FastAPI's own slow walk through the value."""

    media_type = "application/json"

    def render(self, content: Any) -> bytes:
        return orjson.dumps(content)


class Stream(Response):
    """`produce` is cancelled when the client goes. Being no generator, it may hold cancel scopes as it writes."""

    def __init__(self, produce: Callable[[Write], Awaitable[None]], headers: Mapping[str, str]) -> None:
        self.status_code = 200
        self.background = None
        self.init_headers(headers)
        self._produce = produce

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def write(piece: bytes) -> None:
            await send({"type": "http.response.body", "body": piece, "more_body": True})

        async def stop_when_gone() -> None:
            while (await receive())["type"] != "http.disconnect":
                pass
            nursery.cancel_scope.cancel()

        await send({"type": "http.response.start", "status": self.status_code, "headers": self.raw_headers})
        async with trio.open_nursery() as nursery:
            nursery.start_soon(stop_when_gone)
            await self._produce(write)
            await send({"type": "http.response.body"})
            nursery.cancel_scope.cancel()


def refusal(status: int, detail: str, headers: Mapping[str, str] | None = None) -> Response:
    return Json({"detail": detail.encode(errors="backslashreplace").decode()}, status, headers)


async def refuse(request: Request, error: Exception) -> Response:
    if isinstance(error, RequestValidationError):
        first = error.errors()[0]
        return refusal(400, f"{first['loc'][-1]}: {first['msg']}.")
    if isinstance(error, HTTPException):
        causes = {404: "There is nothing at this path. See /docs.", 405: f"This path does not take {request.method}."}
        return refusal(error.status_code, causes.get(error.status_code, error.detail), error.headers)
    assert isinstance(error, CrawlerError)
    status = next(status for kind, status in _STATUSES.items() if isinstance(error, kind))
    return refusal(status, str(error), {"retry-after": "1"} if isinstance(error, Busy) else None)
