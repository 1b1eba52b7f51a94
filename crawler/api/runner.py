"""The runner: the process that does one request for a program.

A thread would share the program's GIL, logging and signals, and would have to share its open store for writing.
"""

import contextlib
import logging
import os
import threading
from collections.abc import Awaitable, Callable, Iterator
from pathlib import Path
from typing import Any, NoReturn

import msgspec
import structlog
import trio
from structlog.typing import EventDict

from crawler.api.messages import Begun, CrawlRequest, Logged, Page, PageRequest, Refused, Report, Request
from crawler.children.framing import Unpacker, pack
from crawler.children.spawn import dismiss_early
from crawler.engine.supervisor import Supervisor
from crawler.lists import UrlList, parse_url
from crawler.lists.address import NotAUrl, to_url
from crawler.lists.arguments import file_named, safe_name
from crawler.model.errors import BadInput, CrawlerError
from crawler.model.job import Job
from crawler.model.profile import Profile
from crawler.model.url import hostname_of
from crawler.operations.crawl import open_crawl
from crawler.operations.handover import follow, supervision
from crawler.operations.lists import gather_list, sent_list
from crawler.operations.one_page import get_page
from crawler.operations.orders import described
from crawler.operations.submit import submit
from crawler.profiles import load_profile
from crawler.store import codec
from crawler.store.lock import Lock
from crawler.store.tables import Store, make_folder, open_store

log = structlog.get_logger()


class _Program:
    """The other end of the pipes."""

    def __init__(self, requests: int, reports: int) -> None:
        self._requests = requests
        self._reports = os.fdopen(reports, "wb", closefd=False)
        self._stop: Callable[[], object] | None = None

    def request(self) -> Request:
        unpacker: Unpacker[Request] = Unpacker(Request)
        size = int.from_bytes(data := self._read(4))
        request = next(unpacker.feed(data + self._read(size)))
        threading.Thread(target=self._watch, daemon=True).start()
        return request

    def _read(self, size: int) -> bytes:
        data = bytearray()
        while len(data) < size:
            data += os.read(self._requests, min(size - len(data), 2**20)) or _die()
        return bytes(data)

    def _watch(self) -> None:
        self._read(1)
        (self._stop or _die)()  # before there is work, there is nothing to commit
        self._read(1)

    def report(self, report: Report) -> None:
        try:
            self._reports.write(pack(report))
            self._reports.flush()
        except BrokenPipeError:
            _die()

    def log(self, _: Any, method: str, event: EventDict) -> NoReturn:
        facts = "".join(f" {key}={value!r}" for key, value in event.items() if key != "event")
        self.report(Logged(logging.getLevelNamesMapping()[method.upper()], f"{event['event']}{facts}"))
        raise structlog.DropEvent

    def work(self, work: Callable[[], Awaitable[None]]) -> None:
        """Until it is done, or the program says to stop."""

        async def stoppable() -> None:
            token = trio.lowlevel.current_trio_token()
            with trio.CancelScope() as scope:
                self._stop = lambda: token.run_sync_soon(scope.cancel)
                try:
                    await work()
                finally:
                    self._stop = lambda: None

        trio.run(stoppable)


def _die() -> NoReturn:
    """At once, so that a program which was killed and started again finds the store free."""
    os._exit(0)


def run(requests: int, reports: int) -> None:
    program = _Program(requests, reports)
    structlog.configure(processors=[program.log], wrapper_class=structlog.make_filtering_bound_logger(logging.INFO))
    try:
        request = program.request()
        _get(program, request) if isinstance(request, PageRequest) else _crawl(program, request)
    except* CrawlerError as group:
        error = CrawlerError.first_of(group)
        program.report(Refused(str(error).encode(errors="backslashreplace").decode(), isinstance(error, BadInput)))


def _get(program: _Program, request: PageRequest) -> None:
    url, (_, profile) = parse_url(request.url), load_profile(request.profile)
    path = Path(os.fsdecode(request.store))

    async def get() -> None:
        program.report(Page((await get_page(url, profile, timeout=request.timeout, store=path)).public()))

    program.work(get)


def _crawl(program: _Program, request: CrawlRequest) -> None:
    chosen = None if request.profile is None else load_profile(request.profile)
    urls = _list_of(request, chosen[1] if chosen else Profile())
    path, out = Path(os.fsdecode(request.store)), Path(os.fsdecode(request.out)) if request.out else None
    make_folder(path)
    with supervision(path) as lock, open_store(path, "create") as store:
        submitted = submit(store, urls, request.options, name=request.job, profile=chosen, out=out)
        job = submitted.job
        if urls.unusable:
            log.warning("the list has unusable entries", count=len(urls.unusable), first=str(urls.unusable[0]))
        if submitted.kept_profile:
            log.warning("the job finishes its cycle with the profile that it began with", job=job.name)
        program.report(Begun(job, described(urls.unusable), is_served=lock is None))
        del urls  # a million of them would stay in memory for the whole run
        if isinstance(request.urls, list):
            request.urls.clear()
        if lock is None:
            dismiss_early()
        program.work(lambda: _supervise(store, lock, job) if lock else follow(store, {job.id: job}))


def _list_of(request: CrawlRequest, profile: Profile) -> UrlList:
    """A list with no file is named for what it holds, in any order, and for what decides its records."""
    given = request.urls
    if isinstance(given, str):
        if "\n" in given.strip() or not given.strip():
            given = [line for line in given.splitlines() if line.strip()]
        elif file_named(given) is None:
            given = [given]
        else:
            return gather_list([given], profile)
    found, options = sent_list(given, profile, allow_private=True), request.options
    entries = sorted(set(given))
    scope = options.depth or 0, options.max_pages, options.prefix, options.include, options.exclude, options.hosts
    digest = codec.digest("\n".join([repr((request.profile or "article", scope)), *entries])).hex()[:12]
    host = safe_name(next(_hosts(entries))).encode()[:80].decode(errors="ignore")
    return msgspec.structs.replace(found, name=f"{host}-{digest}", source=f"the list {digest}")


def _hosts(entries: list[str]) -> Iterator[str]:
    for entry in entries:
        with contextlib.suppress(NotAUrl):
            yield hostname_of(to_url(entry))


async def _supervise(store: Store, lock: Lock, job: Job) -> None:
    async with open_crawl(store, lock, [job]) as supervisor, trio.open_nursery() as nursery:
        if job.settings.schedule:
            nursery.start_soon(_stop_after_cycle, supervisor, job, nursery.cancel_scope)
        await supervisor.run()
        nursery.cancel_scope.cancel()


async def _stop_after_cycle(supervisor: Supervisor, job: Job, scope: trio.CancelScope) -> None:
    while (now := supervisor.jobs.get(job.id)) and not now.finished and now.cycle == job.cycle:
        await supervisor.moved.wait()
    scope.cancel()
