"""The tools that an assistant is given. Their docstrings are what it reads."""

from typing import Annotated, Any

import trio
from pydantic import Field

from crawler.model.errors import BadInput
from crawler.model.job import Job
from crawler.operations import control, orders
from crawler.operations.changes import page_of_changes
from crawler.operations.paging import page_of_records
from crawler.operations.records import latest_record
from crawler.operations.status import status_of
from crawler.profiles import built_in_profiles
from crawler.service.mcp_keeper import Keeper
from crawler.service.mcp_text import answer, as_json, bounded, piece, summary

_PAGES_KEPT = 8
_UNUSABLE_SHOWN = 20
_SHOWN = (
    "job", "state", "cycle", "total", "ok", "failed", "skipped", "pending", "waiting", "badge", "last_cycle_at",
    "next_cycle_at", "profile",
)  # fmt: skip
_PROFILES = " ".join(f"{name}: {description}" for name, description in built_in_profiles().items())

BuiltIn = Annotated[str, Field(description=f"How pages are read. {_PROFILES}")]
Offset = Annotated[int, Field(ge=0, description="0, or the next_offset of the piece before.")]
Length = Annotated[int, Field(ge=100, le=200_000, description="The most characters in the piece.")]
After = Annotated[int, Field(ge=0, le=2**53, description="0, or the `next` of the answer before.")]
Limit = Annotated[int, Field(ge=1, le=200)]


class Tools:
    def __init__(self, keeper: Keeper) -> None:
        self._keeper = keeper
        self._service = keeper.service
        self._pages: dict[tuple[str, str], dict[str, Any]] = {}  # so that all pieces are of one visit

    async def read_page(
        self, url: str, profile: BuiltIn = "article", offset: Offset = 0, length: Length = 20_000
    ) -> str:
        """Load one page or PDF in a real browser, and get its main content as Markdown.

        A long page comes in pieces: while next_offset is not null, call again with it as offset.
        """
        key = url, profile
        if not offset or (record := self._pages.get(key)) is None:
            record = (await self._keeper.render(orders.PageOrder(url=url, profile=profile))).public()
        if record["outcome"] != "ok":
            raise BadInput(f"The page could not be read.\n{piece(record, offset=0, length=length)}")
        self._pages.pop(key, None)
        self._pages = dict([*self._pages.items(), (key, record)][-_PAGES_KEPT:])
        return piece(record, offset=offset, length=length)

    async def start_job(
        self,
        urls: Annotated[list[str], Field(description="Pages and sitemaps.")],
        name: Annotated[str | None, Field(description="By default, one is made up.")] = None,
        profile: BuiltIn = "article",
        depth: Annotated[int | None, Field(description="Follow links this many steps, on the listed hosts.")] = None,
        max_pages: Annotated[int | None, Field(description="Stop following links at this many pages.")] = None,
        prefix: Annotated[list[str] | None, Field(description="Follow only links whose path begins so.")] = None,
        every: Annotated[str | None, Field(description="Watch for changes this often, like 6h.")] = None,
    ) -> str:
        """Crawl many pages in the background. The job survives a restart. Follow it with job_status.

        The same call again gives the same job, and fetches nothing. For a fresh copy, give another name.
        """
        order = orders.Order(
            urls=urls, name=name, profile=profile, depth=depth, max_pages=max_pages, prefix=prefix, every=every
        )
        job, created, unusable = await orders.place(self._service, order)
        self._keeper.look_after(job)
        facts = self._status(job) | {"created": created}
        return answer(facts, as_json({"unusable": unusable[:_UNUSABLE_SHOWN]})) if unusable else as_json(facts)

    async def job_status(
        self,
        job: str,
        wait_seconds: Annotated[float, Field(ge=0, le=50, description="Wait this long for it to finish.")] = 0,
    ) -> str:
        """How a job stands. Its cycle is done when pending and waiting are 0. badge counts its new changes."""
        found = self._service.job(job)
        if wait_seconds and found.pending and not found.paused:
            self._keeper.look_after(found)
            with trio.move_on_after(wait_seconds):
                async with self._keeper.at_work():
                    while (found := self._service.job(job)).pending and not found.paused:
                        await self._service.moved()
        return as_json(self._status(self._service.job(job)))

    async def list_jobs(self) -> str:
        """Every job of the store, and how it stands."""
        return as_json(
            {"jobs": await self._service.read(lambda _: [self._status(job) for job in self._service.jobs()])}
        )

    async def pause_job(self, job: str) -> str:
        """Stop a job and its schedule, keeping its records. Only the user can resume it, with `crawler resume`."""
        return as_json(self._status(await control.set_paused(self._service, self._service.job(job), paused=True)))

    async def list_records(self, job: str, after: After = 0, limit: Limit = 50) -> str:
        """A job's pages in list order, with each one's outcome, title and fields. read_record gives the text."""
        found = self._service.job(job)
        page = await self._service.read(
            lambda store: page_of_records(store, found, after=str(after), limit=limit, full=True)
        )
        rows = [summary(record) for record in page["items"]]
        return answer({"total": found.total, "next": page["next"] and int(page["next"])}, as_json(rows))

    async def read_record(self, job: str, url: str, offset: Offset = 0, length: Length = 20_000) -> str:
        """The stored Markdown of one of a job's pages, in pieces like read_page. It fetches nothing."""
        found = self._service.job(job)
        record = await self._service.read(lambda store: latest_record(store, [found], url))
        return piece(record.public(), offset=offset, length=length)

    async def list_changes(self, job: str, after: After = 0, limit: Limit = 20) -> str:
        """What has changed from cycle to cycle, that the user has not acknowledged, oldest first, with diffs."""
        found = self._service.job(job)
        page = await self._service.read(lambda store: page_of_changes(store, found, after=after, limit=limit))
        changes = [bounded(change) for change in page.pop("changes")]
        return answer(page, as_json(changes))

    def _status(self, job: Job) -> dict[str, Any]:
        status = status_of(self._service.store, job)
        facts = {key: status[key] for key in _SHOWN}
        if status["state"] == "interrupted":  # which is also how a job looks until a supervisor has seen it
            facts["note"] = (
                "A crawl in a terminal holds the store. This job runs when that ends."
                if self._keeper.crawl_in_the_way()
                else str(self._keeper.failure or "It is about to run. Call job_status with wait_seconds.")
            )
        elif job.waiting:
            facts["note"] = "Pages wait for a timer or an approval. Only the user can answer one: see `crawler waits`."
        return facts
