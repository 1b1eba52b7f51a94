"""What routes take from a request: the service, the job that it names, and its body, within bounds."""

import codecs
from typing import Annotated, Any, TypeVar

import msgspec
import trio
from fastapi import Depends, Query, Request
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect

from crawler.lists.values import shown
from crawler.model.errors import BadInput
from crawler.model.job import Job
from crawler.operations.board import Board
from crawler.operations.changes import LARGEST_PAGE

T = TypeVar("T")

LIST_BYTES = 256 * 2**20
BODY_BYTES = 4 * 2**20
_SILENT_SECONDS = 30


async def _board(request: Request) -> Board:
    board: Board = request.app.state.board
    return board


TheBoard = Annotated[Board, Depends(_board)]


async def _job(name: str, board: TheBoard) -> Job:
    return board.service.job(name)


TheJob = Annotated[Job, Depends(_job)]
Limit = Annotated[int, Query(ge=1, le=LARGEST_PAGE)]
After = Annotated[str | None, Query(description="The `next` of the page before.")]


async def bytes_of(request: Request, most: int) -> bytearray:
    too_large = HTTPException(413, f"The body is larger than {most >> 20} MiB, the most for this route.")
    if (length := request.headers.get("content-length", "")).isdecimal() and float(length) > most:
        raise too_large
    if request.headers.get("content-encoding", "identity").lower() != "identity":
        raise HTTPException(415, "The body has a Content-Encoding. Send it uncompressed.")
    body = bytearray()
    try:
        with trio.fail_after(_SILENT_SECONDS) as silence:
            async for piece in request.stream():
                silence.relative_deadline = _SILENT_SECONDS
                body += piece
                if len(body) > most:
                    break
    except (trio.TooSlowError, ClientDisconnect):
        raise HTTPException(408, "The body stopped before its end.") from None
    if len(body) > most:
        raise too_large
    return body


async def body_of(request: Request, kind: type[T], most: int = BODY_BYTES) -> T:
    """No body takes an unknown key or an untyped value, so nothing can be nested more deeply than its type."""
    data = await bytes_of(request, most)
    if data.startswith(codecs.BOM_UTF8):
        del data[: len(codecs.BOM_UTF8)]
    try:
        return msgspec.json.decode(data or b"{}", type=kind)
    except msgspec.ValidationError as error:
        raise BadInput(f"The body does not fit: {shown(str(error))}.") from None
    except (msgspec.DecodeError, UnicodeDecodeError) as error:
        raise BadInput(f"The body is not JSON in UTF-8: {shown(str(error))}.") from None


def takes(kind: type) -> dict[str, Any]:
    """The OpenAPI of a route that calls `body_of`."""
    (schema,) = msgspec.json.schema_components([kind])[1].values()
    return {
        "requestBody": {"required": bool(schema.get("required")), "content": {"application/json": {"schema": schema}}}
    }
