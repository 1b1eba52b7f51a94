"""A real store and supervisor, with a made-up web on a virtual clock. Every engine test builds its world here."""

import contextlib
import shutil
from collections import namedtuple
from itertools import pairwise

import trio
import trio.testing

from crawler.engine.supervisor import Supervisor
from crawler.model.checkpoint import Answer
from crawler.model.failure import Cause, Failure
from crawler.model.job import Settings
from crawler.model.page import Content
from crawler.model.url import host_of
from crawler.model.visit import Result
from crawler.profiles import load_profile
from crawler.store import records, waits
from crawler.store.audit import audit
from crawler.store.cycles import import_list
from crawler.store.flight import open_flight_log
from crawler.store.jobs import all_jobs, need_job
from crawler.store.tables import open_store

EPOCH = 1_800_000_000.0
LONGEST_RUN = 5000
REFUSED = Failure(Cause.UNREACHABLE, "the host refused the connection")
SILENT = Failure(Cause.NO_ANSWER, "the host did not answer")
ERROR_500 = Failure(Cause.SERVER, "HTTP 500")
ERROR_404 = Failure(Cause.HTTP, "HTTP 404")
CRASH = Failure(Cause.CRASH, "the browser crashed")

Hit = namedtuple("Hit", "at url session")
Published = namedtuple("Published", "at cursor url")


def pages(host, count):
    return [f"https://{host}/{number}" for number in range(count)]


def gaps(times):
    return [round(later - earlier, 3) for earlier, later in pairwise(times)]


class Web:
    """The fake visitor. Tests replace `trouble` and `seconds`, which see pages and robots.txt alike."""

    def __init__(self):
        self.trouble = lambda url: None
        self.seconds = lambda url: 0.1
        self.result = lambda request: Result(status=200, content=Content(markdown=request.url))
        self.robots = {}  # by host
        self.visits = []
        self.asks = []
        self.loading = []
        self.most_loading = 0

    def times(self, part=""):
        return [hit.at for hit in self.visits if part in hit.url]

    async def visit(self, request, progress):
        progress.loading()
        self.visits.append(Hit(trio.current_time(), request.url, request.session))
        progress.asked()
        self.loading.append(request.url)
        self.most_loading = max(self.most_loading, len(self.loading))
        try:
            await trio.sleep(self.seconds(request.url))
            failure = self.trouble(request.url)
        finally:
            self.loading.remove(request.url)
        progress.loaded()
        await trio.sleep(0.01)
        return Result(failure=failure) if failure else self.result(request)

    async def ask(self, request):
        self.asks.append(Hit(trio.current_time(), request.url, request.session))
        await trio.sleep(self.seconds(request.url))
        if failure := self.trouble(request.url):
            return failure
        return self.robots.get(host_of(request.url), ERROR_404) if request.url.endswith("/robots.txt") else b"page"


class World:
    def __init__(self, folder):
        self.web = Web()
        self.published = []
        self.supervisor = None
        self.hooks = {}  # more of the supervisor's arguments
        self.lasts = False
        self._folder = folder
        self._stack = contextlib.ExitStack()
        self._lives = 0
        self._clock = trio.testing.MockClock(autojump_threshold=0)
        self.store = self._stack.enter_context(open_store(folder / "0", "create"))

    def close(self):
        self._stack.close()

    def now(self):
        return EPOCH + self.time

    @property
    def time(self):
        return self._clock.current_time()

    def add(self, urls, name="job", **settings):
        settings = Settings(out=str(self._folder / "out"), **{"delay": 0.0} | settings)
        return import_list(self.store, name=name, source=name, urls=urls, settings=settings, now=self.now())

    def profile(self, text):
        (path := self._folder / "profile.toml").write_text(text)
        return load_profile(str(path))[1]

    def skip(self, seconds):
        """Time passes with no supervisor up."""
        self._clock.jump(seconds)

    def records(self, name="job"):
        return [record.public() for record in records.records(self.store, self.job(name))]

    def waits(self, name="job"):
        return list(waits.waits(self.store, self.job(name)))

    def answer(self, wait, *, approved=True, note=None):
        return waits.answer(self.store, [wait.key], Answer(approved, note), self.now())[wait.key]

    def job(self, name="job"):
        return need_job(self.store, name)

    def entries(self, name="job"):
        return {entry.url: entry for entry in records.entries(self.store, self.job(name))}

    def not_ok(self, name="job"):
        return {url: entry.cause for url, entry in self.entries(name).items() if entry.outcome != "ok"}

    def run(self, *, stop_after=None, meanwhile=None):
        """Run to the end, or stop as Ctrl-C does. Returns the virtual seconds that it took."""

        async def main():
            with trio.fail_after(LONGEST_RUN) if stop_after is None else trio.move_on_after(stop_after):
                async with trio.open_nursery() as nursery:
                    if meanwhile:
                        nursery.start_soon(meanwhile)
                    await self._supervise()

        began = self.time
        trio.run(main, clock=self._clock)
        self._audit()
        return self.time - began

    def run_until_killed(self, when):
        """Once `when()` holds, carry on from the files as they are at that instant. Returns whether it came to that."""
        self._lives += 1
        remains = self._folder / str(self._lives)

        async def kill(scope):
            while not when():
                await trio.sleep(0.037)
            remains.mkdir()
            self.store.copy_to(remains)
            shutil.copy(self.store.path / "flight", remains)
            scope.cancel()

        async def main():
            with trio.fail_after(LONGEST_RUN):
                async with trio.open_nursery() as nursery:
                    nursery.start_soon(kill, nursery.cancel_scope)
                    await self._supervise()
                    nursery.cancel_scope.cancel()

        trio.run(main, clock=self._clock)
        if remains.exists():
            self._stack.close()
            self.store = self._stack.enter_context(open_store(remains, "write"))
        self._audit()
        return remains.exists()

    async def _supervise(self):
        async def publish(job, record):
            self.published.append(Published(trio.current_time(), job.cursor, record.entry.url))

        with open_flight_log(self.store.path) as flight_log:
            self.supervisor = Supervisor(
                self.store, None if self.lasts else all_jobs(self.store), visitor=self.web, flight_log=flight_log,
                publish=publish, now=self.now, **self.hooks,
            )  # fmt: skip
            await self.supervisor.run()

    def _audit(self):
        assert [fault for job in all_jobs(self.store) for fault in audit(self.store, job)] == []
