"""The routes that list waits and answer approvals."""

from typing import Annotated, Literal

from fastapi import APIRouter, Request, Response
from msgspec import Meta, Struct

from crawler.model.job import Job
from crawler.operations.paging import page_of_waits
from crawler.operations.refusals import Conflict, Missing
from crawler.operations.service import Service
from crawler.operations.waits import LONGEST_NOTE, REPLIES, answer, approval_keys
from crawler.service.answers import Json
from crawler.service.asking import After, Limit, TheBoard, TheJob, body_of, takes

router = APIRouter(prefix="/api", tags=["Waits"])


class Note(Struct, forbid_unknown_fields=True):
    note: Annotated[str, Meta(max_length=LONGEST_NOTE, description="Kept with the answer.")] | None = None


@router.get("/waits")
async def list_waits(
    board: TheBoard,
    job: str | None = None,
    kind: Literal["timer", "approval"] | None = None,
    after: After = None,
    limit: Limit = 100,
) -> Response:
    """The approvals and timers that jobs are waiting for."""
    service = board.service
    jobs = [service.job(job)] if job else await service.read(lambda _: service.jobs())
    return Json(await service.read(lambda store: page_of_waits(store, jobs, after=after, limit=limit, kind=kind)))


@router.post("/waits/{key}/approve", openapi_extra=takes(Note))
async def approve(request: Request, key: str, board: TheBoard) -> Response:
    """Say yes. `reply` is `taken`, or else what had already come of the approval."""
    return await _answer_one(request, board.service, key, approved=True)


@router.post("/waits/{key}/reject", openapi_extra=takes(Note))
async def reject(request: Request, key: str, board: TheBoard) -> Response:
    """Say no. `reply` is `taken`, or else what had already come of the approval."""
    return await _answer_one(request, board.service, key, approved=False)


@router.post("/jobs/{name}/approve", openapi_extra=takes(Note))
async def approve_all(request: Request, job: TheJob, board: TheBoard) -> Response:
    """Say yes to all of the job's approvals."""
    return await _answer_all(request, board.service, job, approved=True)


@router.post("/jobs/{name}/reject", openapi_extra=takes(Note))
async def reject_all(request: Request, job: TheJob, board: TheBoard) -> Response:
    """Say no to all of the job's approvals."""
    return await _answer_all(request, board.service, job, approved=False)


async def _answer_one(request: Request, service: Service, key: str, *, approved: bool) -> Response:
    note = (await body_of(request, Note)).note
    (reply,) = (await service.write(lambda: answer(service.store, [key], approved=approved, note=note))).values()
    if reply == "taken":
        return Json({"reply": reply, "message": "Approved." if approved else "Rejected."})
    message = f"{REPLIES[reply][0].upper()}{REPLIES[reply][1:]}."
    if reply in ("unknown", "timer"):
        raise Missing(message) if reply == "unknown" else Conflict(message)
    return Json({"reply": reply, "message": message})


async def _answer_all(request: Request, service: Service, job: Job, *, approved: bool) -> Response:
    store, note = service.store, (await body_of(request, Note)).note
    replies = await service.write(lambda: answer(store, approval_keys(store, job), approved=approved, note=note))
    return Json({"answered": list(replies.values()).count("taken")})
