"""How quickly the service answers: a status during a full-speed crawl, and what a render adds to a page's own time."""

import argparse
import multiprocessing
import statistics
import sys
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import trio

from crawler.model.profile import Profile
from crawler.model.visit import Progress, Request
from crawler.net.client import open_client
from crawler.visitor.local import open_visitor
from scripts.command import Command, wait_for
from scripts.faults.site import open_site
from scripts.served import Served

_STATUS_TARGET_MS = 50
_RENDER_TARGET_MS = 30
_WARM_UP = 5
_STATUS_GAP = 0.02
_ROUNDS = 3


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.ArgumentDefaultsHelpFormatter)
    parser.add_argument("--statuses", type=int, default=1000, help="to ask for during the crawl")
    parser.add_argument("--renders", type=int, default=30, help=f"in each of {_ROUNDS} rounds")
    parser.add_argument("--pages", type=int, default=100_000, help="in the job that is being crawled")
    asked = parser.parse_args()
    if min(asked.statuses, asked.renders) < 2 or asked.pages < asked.renders + _WARM_UP:
        parser.error("--statuses and --renders must be 2 or more, and --pages above --renders")
    with (
        tempfile.TemporaryDirectory() as folder,
        open_site(asked.pages) as site,
        Command(Path(folder)) as command,
        Served(command, "--allow-private") as served,
        # The site's threads must share a GIL with neither side.
        ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as apart,
    ):
        urls, own, rendered = site.urls[: asked.renders + _WARM_UP], [], []
        for _ in range(_ROUNDS):  # in turns, so that a machine which slows down slows both
            own += apart.submit(trio.run, _visits, urls).result()[_WARM_UP:]
            rendered += [_timed(lambda url=url: _render(served, url)) for url in urls][_WARM_UP:]  # type: ignore[misc]
        served.post("/api/jobs", name="crawl", urls=site.urls, delay=0)
        wait_for(lambda: served.get("/api/jobs/crawl")["ok"])
        statuses = []
        for _ in range(asked.statuses):
            statuses.append(_timed(lambda: served.get("/api/jobs/crawl")))
            time.sleep(_STATUS_GAP)
        crawl = served.get("/api/jobs/crawl")
    if crawl["state"] != "running":
        parser.error("the crawl ended before the last status. Give more --pages")
    p99, added = statistics.quantiles(statuses, n=100)[98], statistics.median(rendered) - statistics.median(own)
    print(f"Status, at {crawl['rate']:.1f} pages a second: median {statistics.median(statuses):.1f} ms, ", end="")
    print(f"p99 {p99:.1f} ms (target: under {_STATUS_TARGET_MS})")
    print(f"Render: median {statistics.median(rendered):.1f} ms against {statistics.median(own):.1f} ms, ", end="")
    print(f"so it adds {added:.1f} ms (target: under {_RENDER_TARGET_MS})")
    return int(p99 >= _STATUS_TARGET_MS or added >= _RENDER_TARGET_MS)


async def _visits(urls: list[str]) -> list[float]:
    """Each page's own time: loaded and read on a warm tab, with no service, store or robots.txt."""
    times = []
    async with open_client() as client, open_visitor(client) as visitor:
        for url in urls:
            began = time.perf_counter()
            result = await visitor.visit(Request(url=url, listed=url, profile=Profile()), Progress())
            times.append((time.perf_counter() - began) * 1000)
            if result.failure:
                raise RuntimeError(f"{url}: {result.failure.message}")
    return times


def _render(served: Served, url: str) -> None:
    if (record := served.post("/api/render", url=url))["outcome"] != "ok":
        raise RuntimeError(f"{url}: {record['error']}")


def _timed(call: Callable[[], object]) -> float:
    began = time.perf_counter()
    call()
    return (time.perf_counter() - began) * 1000


if __name__ == "__main__":
    sys.exit(main())
