"""A program: for N = 0, 1, 2..., run a supervisor in a process that is killed at its Nth point, in a store of its own.

The points are before and after each write transaction, each write inside one, each write of the flight log, and each
publication. Forking saves an interpreter's start for each of them.
"""

import contextlib
import itertools
import os
import signal
import sys
from pathlib import Path

import trio

from crawler.engine.supervisor import Supervisor
from crawler.model.job import Settings
from crawler.model.page import Content
from crawler.model.visit import Result
from crawler.store.cycles import import_list
from crawler.store.flight import FlightLog, open_flight_log
from crawler.store.jobs import all_jobs
from crawler.store.tables import Store, Transaction, open_store

URLS = [f"https://a.test/{number}" for number in range(10)]


def crawl(folder, point=lambda name: None):
    def note(name, url):
        with (folder / name).open("a") as file:
            print(url, file=file)

    class Visitor:
        async def visit(self, request, progress):
            progress.loading()
            note("fetched", request.url)
            return Result(content=Content(markdown=request.url))

    async def publish(job, record):
        point("before publish")
        note("published", record.entry.url)
        point("after publish")

    with open_store(folder, "create") as store, open_flight_log(folder) as log:
        if not all_jobs(store):
            settings = Settings(out="out", tabs=1, delay=0, ignore_robots=True)
            import_list(store, name="job", source="list", urls=URLS, settings=settings, now=0)
        trio.run(Supervisor(store, all_jobs(store), visitor=Visitor(), flight_log=log, publish=publish).run)


def crawl_and_die(folder, at):
    passed = itertools.count()

    def point(name):
        if next(passed) == at:
            (folder / "died").write_text(name)
            os.kill(os.getpid(), signal.SIGKILL)

    def watch(owner, name):
        method = getattr(owner, name)
        setattr(owner, name, lambda *arguments: (method(*arguments), point(name))[0])

    @contextlib.contextmanager
    def write(store, begin=Store.write):
        point("before commit")
        with begin(store) as txn:
            yield txn
        point("after commit")

    Store.write = write
    for name in ("put", "put_all", "delete", "clear"):
        watch(Transaction, name)
    watch(FlightLog, "add")
    watch(FlightLog, "replace")
    crawl(folder, point)


if __name__ == "__main__":
    for at in range(1000):
        if not (child := os.fork()):
            crawl_and_die(Path(sys.argv[1]) / str(at), at)
            os._exit(0)
        if (status := os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])) != -signal.SIGKILL:
            sys.exit(status)
