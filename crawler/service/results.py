"""The routes that read a job's records, failures and changes."""

from typing import Annotated

from fastapi import APIRouter, Query, Response

from crawler.lists.values import shown
from crawler.model.url import without_password
from crawler.operations.changes import history_of, page_of_changes
from crawler.operations.paging import Standing, page_of_records, whole_record
from crawler.operations.records import record_in
from crawler.operations.refusals import Missing
from crawler.operations.status import troubles
from crawler.service.answers import Json
from crawler.service.asking import After, Limit, TheBoard, TheJob

router = APIRouter(prefix="/api/jobs/{name}", tags=["Results"])

# Anything else, and above all a page's HTML, is bytes to be saved: shown from here, it would run as one of our pages.
_PICTURES = {".png": "image/png"}


@router.get("/records")
async def list_records(
    job: TheJob,
    board: TheBoard,
    after: After = None,
    limit: Limit = 100,
    outcome: Standing | None = None,
    cause: str | None = None,
    q: Annotated[str, Query(description="Text that the URL holds, in any case.")] = "",
    full: Annotated[bool, Query(description="Give whole records, with their Markdown.")] = False,
) -> Response:
    """The job's items in list order. A page can be short, or empty, while `next` is set."""
    return await board.service.read(
        lambda store: Json(
            page_of_records(store, job, after=after, limit=limit, outcome=outcome, cause=cause, holding=q, full=full)
        )
    )


@router.get("/record")
async def read_record(job: TheJob, board: TheBoard, url: str) -> Response:
    """The latest record of one URL."""
    return Json(whole_record(await board.service.read(lambda store: record_in(store, job, url))))


@router.get("/attachment", response_class=Response)
async def read_attachment(job: TheJob, board: TheBoard, url: str, suffix: str = ".png") -> Response:
    """The screenshot, PDF or HTML that was saved with a URL's last good record."""
    record = await board.service.read(lambda store: record_in(store, job, url, whole=True))
    if suffix not in record.attachments:
        raise Missing(f'The record has no "{shown(suffix)}" attachment. The profile\'s `save` says which are kept.')
    headers = {"content-disposition": f'attachment; filename="page{suffix}"'}
    return Response(record.attachments[suffix], 200, headers, _PICTURES.get(suffix, "application/octet-stream"))


@router.get("/failures")
async def list_failures(job: TheJob, board: TheBoard) -> Response:
    """This cycle's failed and skipped pages by cause, the commonest first."""
    found = [(one.count, one.example) for one in await board.service.read(lambda store: troubles(store, job))]
    return Json(
        [
            {
                "outcome": entry.outcome,
                "cause": entry.cause,
                "count": count,
                "example": {"url": without_password(entry.url), "error": entry.error},
            }
            for count, entry in found
        ]
    )


@router.get("/changes")
async def list_changes(
    job: TheJob,
    board: TheBoard,
    after: Annotated[int, Query(ge=0, description="The `next` of the page before.")] = 0,
    limit: Limit = 100,
    everything: Annotated[bool, Query(alias="all", description="Give acknowledged changes too.")] = False,
) -> Response:
    """The changes that nobody has acknowledged, oldest first."""
    page = await board.service.read(
        lambda store: page_of_changes(store, job, after=after, limit=limit, everything=everything)
    )
    return Json({"items": page.pop("changes"), **page})


@router.get("/history")
async def read_history(job: TheJob, board: TheBoard, url: str) -> Response:
    """A URL's values over time, oldest first."""
    return Json(await board.service.read(lambda store: history_of(store, [job], url)))
