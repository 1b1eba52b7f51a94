"""Measures a cluster: one worker against a local crawl, and the most that one supervisor records from stand-ins."""

import argparse
import contextlib
import mimetypes
import random
import statistics
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

from scripts.broker import open_broker
from scripts.command import Command, wait_for
from scripts.faults.site import open_site
from scripts.loopback import Answer, open_web, own_address

LEAST_SHARE = 0.9
LEAST_RATE = 1000
_HOSTS = 1000


@contextlib.contextmanager
def _open_command() -> Iterator[Command]:
    with tempfile.TemporaryDirectory(prefix="crawler-rate-") as folder, Command(Path(folder)) as command:
        yield command


def _crawl(command: Command, urls: list[str], *options: str) -> tuple[float, float]:
    """Pages a second from the first tenth's end to the last file, and the supervisor's CPU seconds for each page."""
    command.write_list(urls)
    supervisor = command.spawn("start", "urls.txt", *options)
    wait_for(lambda: supervisor.status() == "zombie", seconds=60 + len(urls))
    seconds = sum(supervisor.cpu_times()[:2])
    if supervisor.wait():
        raise RuntimeError(f"the crawl failed: {command.log}")
    # A file's time of modification is set to its page's, whereas this one says when it was written.
    times = sorted(path.stat().st_ctime for path in (command.folder / "out").rglob("*.md"))
    if len(times) != len(urls):
        raise RuntimeError(f"there are {len(times)} files for {len(urls)} pages")
    times = times[len(times) // 10 :]
    return (len(times) - 1) / (times[-1] - times[0]), seconds / len(urls)


@contextlib.contextmanager
def _open_pages(pages: int, manual: Path | None) -> Iterator[list[str]]:
    if manual is None:
        with open_site(pages) as site:
            yield site.urls
        return
    files = {f"/{path.relative_to(manual)}": path for path in sorted(manual.rglob("*")) if path.is_file()}
    kinds = {name: mimetypes.guess_type(name)[0] or "text/plain" for name in files}
    kept = {"Cache-Control": "max-age=3600"}
    with open_web({name: Answer(files[name].read_bytes(), type=kinds[name], headers=kept) for name in files}) as web:
        names = [name for name in files if kinds[name] == "text/html"]
        yield [web.url(name) for name in random.Random(1).sample(names, min(pages, len(names)))]


def rendered_rate(pages: int, manual: Path | None, *, through_worker: bool) -> float:
    with _open_command() as command, _open_pages(pages, manual) as urls, open_broker(command.folder) as broker:
        if not through_worker:
            return _crawl(command, urls, "--delay", "0")[0]
        worker = command.spawn("worker", broker.url)
        rate, _ = _crawl(command, urls, "--delay", "0", "--cluster", broker.url)
        worker.terminate()
        worker.wait()
        return rate


def ceiling(pages: int, *, stand_ins: int, tabs: int, profile: Path | None) -> tuple[float, float]:
    with _open_command() as command, open_broker(command.folder) as broker, Command(command.folder) as workers:
        workers.program = [sys.executable, "-m", "scripts.stand_in"]
        workers.environment["PYTHONPATH"] = str(Path(__file__).parents[1])
        for _ in range(stand_ins):
            workers.spawn(broker.url, str(tabs))
        if profile:
            command.program[1:2] = ["-m", "cProfile", "-o", str(profile.resolve())]
        urls = [f"http://{own_address(number % _HOSTS)}/page/{number}" for number in range(pages)]
        return _crawl(command, urls, "--cluster", broker.url)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.ArgumentDefaultsHelpFormatter)
    parser.add_argument("--only", choices=["worker", "ceiling"])
    parser.add_argument("--rounds", type=int, default=3, help="of which the median counts")
    parser.add_argument("--pages", type=int, default=600, help="rendered in each run")
    parser.add_argument("--manual", type=Path, help="a folder of HTML to render, in place of tiny made-up pages")
    parser.add_argument("--stand-in-pages", type=int, default=20_000)
    parser.add_argument("--stand-ins", type=int, default=2)
    parser.add_argument("--tabs", type=int, default=200, help="of each stand-in")
    parser.add_argument("--profile", type=Path, help="where to save cProfile's account of the supervisor")
    asked = parser.parse_args()
    met = True
    if asked.only != "ceiling":
        pairs = [
            [rendered_rate(asked.pages, asked.manual, through_worker=through) for through in (False, True)]
            for _ in range(asked.rounds)
        ]
        local, worker = map(statistics.median, zip(*pairs, strict=True))
        print(f"Local: {local:.1f} pages a second. One worker: {worker:.1f}, or {worker / local:.0%}.")
        met = worker >= LEAST_SHARE * local
    if asked.only != "worker":
        runs = [
            ceiling(asked.stand_in_pages, stand_ins=asked.stand_ins, tabs=asked.tabs, profile=asked.profile)
            for _ in range(asked.rounds)
        ]
        rate, seconds = map(statistics.median, zip(*runs, strict=True))
        print(f"Stand-ins: {rate:,.0f} pages a second, and {1000 * seconds:.2f} ms of the supervisor's CPU for each.")
        met = met and rate >= LEAST_RATE
    return int(not met)


if __name__ == "__main__":
    sys.exit(main())
