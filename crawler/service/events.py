"""The routes that follow the service live."""

from typing import Annotated

import orjson
import trio
from fastapi import APIRouter, Header, Response

from crawler.operations.feed import Event, Feed
from crawler.service.answers import Json, Stream, Write
from crawler.service.asking import TheBoard

router = APIRouter(prefix="/api", tags=["Live"])

_GAP_SECONDS = 0.25
_QUIET_SECONDS = 10


@router.get("/pool")
async def read_pool(board: TheBoard) -> Response:
    """What the tabs are loading, and the hosts that are being waited for."""
    return Json(board.pool())


@router.get("/events", response_class=Response)
async def follow_events(
    board: TheBoard, job: str | None = None, last_event_id: Annotated[str | None, Header()] = None
) -> Response:
    """Server-sent events: `job`, `removed`, `change` and `pool`. With Last-Event-ID, no change is missed or doubled."""
    feed = Feed(board, job=board.service.job(job).name if job else None, place=last_event_id)

    async def produce(write: Write) -> None:
        pool = None
        while True:
            moved = board.supervisor.moved  # taken first, so that what happens during the read is not slept through
            events = await board.service.read(feed.news)
            if pool != (latest := board.pool()):
                events.append(Event("pool", latest, feed.place))
                pool = latest
            await write(b"".join(map(_spelled, events)) or b":\n\n")
            await trio.sleep(_GAP_SECONDS)
            if not (feed.is_behind or board.is_busy or pool["loading"]):
                with trio.move_on_after(_QUIET_SECONDS):
                    await moved.wait()

    return Stream(produce, {"content-type": "text/event-stream", "x-accel-buffering": "no"})


def _spelled(event: Event) -> bytes:
    place = f"id: {event.place}\n" if event.place else ""
    return f"{place}event: {event.kind}\ndata: ".encode() + orjson.dumps(event.data) + b"\n\n"
