"""The routes that stream exports, to a caller with the token or to a browser with a ticket."""

import secrets
from collections.abc import Iterator
from typing import NamedTuple
from urllib.parse import quote

import trio
from fastapi import APIRouter, Request, Response
from msgspec import Struct

from crawler.export.formats import Format, export
from crawler.model.job import Job
from crawler.operations.refusals import Missing
from crawler.operations.service import Service
from crawler.service.answers import Json, Stream, Write
from crawler.service.asking import TheBoard, TheJob, body_of, takes

router = APIRouter(tags=["Results"])

_TYPES = {
    "jsonl": "application/x-ndjson",
    "csv": "text/csv; charset=utf-8",
    "md": "text/markdown; charset=utf-8",
    "zip": "application/zip",
}
_BATCH_BYTES = 2**18
_TICKET_SECONDS = 60
_MOST_TICKETS = 1000


class Download(Struct, forbid_unknown_fields=True):
    format: Format = "jsonl"


class Ticket(NamedTuple):
    job: str
    format: Format
    until: float


@router.get("/api/jobs/{name}/export", response_class=Response)
async def export_job(job: TheJob, board: TheBoard, format: Format = "jsonl") -> Response:
    """Stream what `crawler export` writes."""
    return _streamed(board.service, job, format)


@router.post("/api/jobs/{name}/download", openapi_extra=takes(Download))
async def offer_download(request: Request, job: TheJob) -> Response:
    """A URL of the export that needs no token. It works once, within a minute."""
    asked = await body_of(request, Download)
    tickets: dict[str, Ticket] = request.app.state.tickets
    if len(tickets) >= _MOST_TICKETS:
        del tickets[next(iter(tickets))]
    tickets[key := secrets.token_urlsafe(32)] = Ticket(job.name, asked.format, trio.current_time() + _TICKET_SECONDS)
    return Json({"url": f"/downloads/{key}"})


@router.get("/downloads/{key}", include_in_schema=False)
async def download(request: Request, key: str, board: TheBoard) -> Response:
    ticket: Ticket | None = request.app.state.tickets.pop(key, None)
    if ticket is None or ticket.until < trio.current_time():
        raise Missing("This link has been used, or is more than a minute old. Ask for the download again.")
    return _streamed(board.service, board.service.job(ticket.job), ticket.format)


def _streamed(service: Service, job: Job, format: Format) -> Response:
    async def produce(write: Write) -> None:
        pieces = await service.read(lambda store: export(store, job, format))
        while batch := await service.read(lambda _: _batch(pieces)):
            await write(batch)
        if service.job(job.name).id != job.id:  # raising breaks the stream off, so that it is not taken for whole
            raise Missing(f'The job "{job.name}" was removed during its export.')

    disposition = f"attachment; filename*=UTF-8''{quote(job.name)}.{format}"
    return Stream(produce, {"content-type": _TYPES[format], "content-disposition": disposition})


def _batch(pieces: Iterator[bytes]) -> bytes:
    batch = bytearray()
    while len(batch) < _BATCH_BYTES and (piece := next(pieces, None)) is not None:
        batch += piece
    return bytes(batch)
