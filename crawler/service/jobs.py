"""The routes that make and steer jobs."""

from typing import Annotated

from fastapi import APIRouter, Query, Request, Response
from msgspec import Meta, Struct

from crawler.model.failure import cause_to_retry
from crawler.operations import control, orders
from crawler.operations.changes import acknowledge
from crawler.operations.lists import uploaded_list
from crawler.operations.orders import Order, PageOrder, Urls
from crawler.profiles import built_in_profiles
from crawler.service.answers import Json
from crawler.service.asking import LIST_BYTES, TheBoard, TheJob, body_of, bytes_of, takes

router = APIRouter(prefix="/api", tags=["Jobs"])

_FILE = {"requestBody": {"content": {"application/octet-stream": {"schema": {"type": "string", "format": "binary"}}}}}


class More(Struct, forbid_unknown_fields=True):
    urls: Urls


class Retry(Struct, forbid_unknown_fields=True):
    cause: Annotated[str, Meta(description="A cause, as `/failures` gives it. By default, all.")] | None = None


class Acknowledgement(Struct, forbid_unknown_fields=True):
    up_to: Annotated[int, Meta(ge=0, description="The id of the last change seen. By default, all.")] | None = None


@router.get("/jobs")
async def list_jobs(board: TheBoard) -> Response:
    """The status of every job, oldest first."""
    return Json(await board.service.read(lambda _: [board.status(job) for job in board.service.jobs()]))


@router.post(
    "/jobs",
    status_code=201,
    openapi_extra=takes(Order),
    responses={200: {"description": "The same order again."}, 409: {"description": "The name is another job's."}},
)
async def create_job(request: Request, board: TheBoard) -> Response:
    """Make a job. It is on disk before the answer, and the same order again changes nothing."""
    job, created, unusable = await orders.place(board.service, await body_of(request, Order, LIST_BYTES))
    return Json(board.status(job) | {"unusable": unusable}, 201 if created else 200)


@router.get("/jobs/{name}")
async def job_status(job: TheJob, board: TheBoard) -> Response:
    """What `crawler status --json` gives, with `rate` in pages a second and `seconds_left`."""
    return Json(board.status(job))


@router.delete("/jobs/{name}", status_code=204)
async def remove_job(job: TheJob, board: TheBoard, files: bool = False) -> Response:
    """Delete the job, and with `files` the files that it wrote."""
    await control.remove(board.service, job, files=files)
    return Response(status_code=204)


@router.post("/jobs/{name}/urls", openapi_extra=takes(More))
async def extend_job(request: Request, job: TheJob, board: TheBoard) -> Response:
    """Add the URLs that are not listed yet to the present cycle."""
    job, unusable = await orders.extend(board.service, job, (await body_of(request, More, LIST_BYTES)).urls)
    return Json(board.status(job) | {"unusable": unusable})


@router.post("/jobs/{name}/pause")
async def pause_job(job: TheJob, board: TheBoard) -> Response:
    """Start no more of its pages. Those that are loading are still recorded."""
    return Json(board.status(await control.set_paused(board.service, job, paused=True)))


@router.post("/jobs/{name}/resume")
async def resume_job(job: TheJob, board: TheBoard) -> Response:
    """Carry on after a pause."""
    return Json(board.status(await control.set_paused(board.service, job, paused=False)))


@router.post("/jobs/{name}/retry", openapi_extra=takes(Retry))
async def retry_job(request: Request, job: TheJob, board: TheBoard) -> Response:
    """Try this cycle's failed pages again, or only those of one cause."""
    cause = cause_to_retry((await body_of(request, Retry)).cause)
    return Json(board.status(await control.retry(board.service, job, cause)))


@router.post("/jobs/{name}/run", responses={409: {"description": "The present cycle has not finished."}})
async def run_job(job: TheJob, board: TheBoard) -> Response:
    """Begin the next cycle now."""
    return Json(board.status(await control.run_now(board.service, job)))


@router.post("/jobs/{name}/ack", openapi_extra=takes(Acknowledgement))
async def acknowledge_changes(request: Request, job: TheJob, board: TheBoard) -> Response:
    """Take changes off the badge."""
    service, up_to = board.service, (await body_of(request, Acknowledgement)).up_to
    await service.write(lambda: acknowledge(service.store, job, up_to=up_to))
    return Json(board.status(service.job(job.name)))


@router.post("/render", openapi_extra=takes(PageOrder), responses={429: {"description": "Too many at once."}})
async def render_page(request: Request, board: TheBoard) -> Response:
    """Load one page and answer with its record. A page that fails gives a record too."""
    return Json((await orders.render(board.service, await body_of(request, PageOrder))).public())


@router.post("/lists", openapi_extra=_FILE)
async def read_list(
    request: Request, board: TheBoard, filename: Annotated[str, Query(max_length=1000)] = ""
) -> Response:
    """The URLs in a file of any list format. It makes no job."""
    service, data = board.service, bytes(await bytes_of(request, LIST_BYTES))
    found = await service.parse(lambda: uploaded_list(data, filename, allow_private=service.allow_private))
    unusable = orders.described(found.unusable)
    return Json({"name": found.name, "urls": found.urls, "unusable": unusable, "repeats": found.repeats})


@router.get("/profiles")
async def list_profiles(board: TheBoard) -> Response:
    """The built-in profiles."""
    profiles = await board.service.parse(built_in_profiles)
    return Json([{"name": name, "description": description} for name, description in profiles.items()])
