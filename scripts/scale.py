"""Measures how the commands grow with a job: import, `status`, `resume`, and a long run's rate and memory."""

import argparse
import contextlib
import statistics
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

import psutil

from scripts.command import Command, family, wait_for
from scripts.loopback import Visit, Web, open_web

_ALWAYS_THERE = 100  # pages on the first host, so that `resume` has one to ask for
_TEXT = "<p>The tide turned an hour before dawn, and the keeper wrote its height in the book as on any other day.</p>"


def _page(visit: Visit) -> str:
    return f"<title>{visit.path}</title><main><h1>{visit.path}</h1>{_TEXT * 20}</main>"


@contextlib.contextmanager
def _scratch() -> Iterator[tuple[Web, Command]]:
    with tempfile.TemporaryDirectory() as folder, open_web({"/page/*": _page}) as web, Command(Path(folder)) as crawler:
        yield web, crawler


def _seconds(crawler: Command, *arguments: str) -> float:
    times = []
    for _ in range(5):
        began = time.monotonic()
        crawler.output(*arguments)
        times.append(time.monotonic() - began)
    return statistics.median(times)


def _first_page(web: Web, crawler: Command, *arguments: str) -> tuple[float, float]:
    """The seconds until the first page is asked for, and the supervisor's MiB three seconds later."""
    web.log.clear()
    began, run = time.monotonic(), crawler.spawn(*arguments)
    asked_at = wait_for(lambda: web.visits("/page/"))[0].at
    time.sleep(3)
    memory = run.memory_info().rss / 2**20
    run.terminate()
    run.wait()
    return asked_at - began, memory


def list_row(urls: int, hosts: int) -> str:
    """Only the first host listens. The others are loopback addresses that refuse the connection."""
    with _scratch() as (web, crawler):
        first, port = web.url("").rsplit(":", 1)
        names = [first, *(f"http://127.{1 + n // 62500}.{n // 250 % 250}.{n % 250 + 1}" for n in range(hosts - 1))]
        crawler.write_list(f"{names[n % hosts if n >= _ALWAYS_THERE else 0]}:{port}/page/{n}" for n in range(urls))
        start, start_memory = _first_page(web, crawler, "start", "urls.txt")
        resume, memory = _first_page(web, crawler, "resume")
        status, usage = _seconds(crawler, "status"), _seconds(crawler, "--help")
    seconds = " | ".join(f"{value:.2f} s" for value in (start, resume, status, usage))
    return f"| {urls:,} | {hosts:,} | {seconds} | {start_memory:.0f} MiB | {memory:.0f} MiB |"


def _tree_memory(run: psutil.Process) -> float:
    total = 0
    for process in family(run):
        with contextlib.suppress(psutil.Error):
            memory = process.memory_full_info()
            total += getattr(memory, "pss", memory.rss)
    return total / 2**20


def run_row(pages: int) -> str:
    with _scratch() as (web, crawler):
        crawler.write_list(web.url(f"/page/{n}", n % 4) for n in range(pages))
        run, peak = crawler.spawn("start", "urls.txt", "--delay", "0"), 0.0
        while run.poll() is None:
            peak = max(peak, _tree_memory(run))
            time.sleep(2)
        times, ok = [visit.at for visit in web.visits("/page/")], crawler.json("status", "urls")["ok"]
    tenth = len(times) // 10
    first, last = tenth / (times[tenth] - times[0]), tenth / (times[-1] - times[-1 - tenth])
    return f"| {pages:,} | {ok:,} | {first:.0f} | {last:.0f} | {peak:.0f} MiB |"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", choices=["lists", "runs"])
    parser.add_argument("--pages", type=int, nargs="+", default=[2000, 20_000], help="for each of the runs")
    asked = parser.parse_args()
    if asked.part == "lists":
        print("| URLs | Hosts | `start` | `resume` | `status` | `--help` | Memory in `start` | In `resume` |")
        print("| --- " * 8 + "|")
        for urls, hosts in ((1000, 1), (1000, 100), (10**6, 1), (10**6, 10**5)):
            print(list_row(urls, hosts), flush=True)
    else:
        print("| Pages | ok | Pages a second, first tenth | Last tenth | Peak memory |")
        print("| --- " * 5 + "|")
        for pages in asked.pages:
            print(run_row(pages), flush=True)


if __name__ == "__main__":
    main()
