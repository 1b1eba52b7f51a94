"""Times the crawler beside its peers, or reports on the runs so far. docs/benchmark.md gives the method."""

import argparse
import os
import platform
import shutil
import sys
import tempfile
import time
from itertools import product
from pathlib import Path

import psutil

from crawler.model.errors import BadInput, CannotGoOn
from scripts.bench import report, results, workloads
from scripts.bench.entrants import HOME, ROOT, Entrant, enter, set_up
from scripts.bench.results import ENTRANTS, US, Heat, Run
from scripts.bench.server import listening, serving


def count(text: str) -> int:
    if int(text) < 1:
        raise argparse.ArgumentTypeError("must be 1 or more")
    return int(text)


def existing_environment(text: str) -> tuple[str, Path]:
    name, _, folder = text.partition("=")
    if name not in ENTRANTS[1:] or not folder:
        raise argparse.ArgumentTypeError(f"must be PEER=FOLDER, where PEER is one of {', '.join(ENTRANTS[1:])}")
    return name, Path(folder).expanduser()


def read_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="python -m scripts.bench", description=__doc__)
    add = parser.add_argument
    add("--workloads", nargs="+", choices=workloads.TITLES, default=[*workloads.TITLES])
    add("--entrants", nargs="+", choices=ENTRANTS, default=ENTRANTS)
    add("--tabs", nargs="+", type=count, default=[1, 3, 6, 10])
    add("--pages", type=count, default=200, help="in each run (%(default)s)")
    add("--rounds", type=count, default=3, help="(%(default)s)")
    add("--seed", type=int, default=1, help="chooses the pages (%(default)s)")
    add("--manual", default="python3.11-doc", metavar="PACKAGE", help="a Debian package of HTML (%(default)s)")
    add("--minutes", type=float, default=float("inf"), help="begin no heat that is unlikely to end within this time")
    add("--use", nargs="+", action="extend", type=existing_environment, default=[], metavar="PEER=FOLDER",
        help="virtual environments to use instead of installing")  # fmt: skip
    add("--results", type=Path, default=HOME / "results.jsonl", help="runs are added to this file")
    add("--report", action="store_true", help="run nothing: print the tables and draw the chart")
    add("--chart", type=Path, default=ROOT / "docs/benchmark.svg", help="where --report draws")
    return parser.parse_args()


def say(message: str) -> None:
    print(message, file=sys.stderr)


def guess_seconds(heat: Heat, entrants: list[Entrant]) -> float:
    """A rough figure for two cores."""
    weight = (1.5 if heat.workload == "heavy" else 1) * (1.5 if heat.tabs == 1 else 1)
    return sum(2.5 + heat.pages * weight * (0.08 if entrant.name == US else 0.2) for entrant in entrants)


def run_once(entrant: Entrant, heat: Heat, workload: workloads.Workload, *, server: psutil.Process, seed: int) -> Run:
    folder = Path(tempfile.mkdtemp(prefix="bench-"))
    before = sum(server.cpu_times()[:2])
    cost, markdown = entrant.crawl(workload, tabs=heat.tabs, folder=folder)
    missing = results.incomplete(workload.marks, markdown)
    complete = heat.pages - len(missing)
    say(f"  {entrant.name:18} {complete}/{heat.pages} complete in {cost.seconds:.1f} s, {cost.peak_mib:.0f} MiB")
    if missing:
        say(f"    {missing[0]} lacks {workload.marks[missing[0]]!r}")
    if missing or cost.status:
        say(f"    it exited with {cost.status}; its log and output are kept in {folder}")
    else:
        shutil.rmtree(folder)
    memory = psutil.virtual_memory().total / 2**30
    return Run(
        heat=heat, entrant=entrant.name, version=entrant.version, seed=seed, complete=complete,
        machine=f"{len(os.sched_getaffinity(0))} {platform.machine()} cores and {memory:.0f} GiB",
        seconds=cost.seconds, cpu_seconds=cost.cpu_seconds, peak_mib=cost.peak_mib,
        server_cpu_seconds=sum(server.cpu_times()[:2]) - before,
    )  # fmt: skip


def race(options: argparse.Namespace) -> None:
    if platform.system() != "Linux":
        raise CannotGoOn("The benchmark reads Linux's process accounts. Run it on Linux, or in a container.")
    if "manual" in options.workloads:
        set_up("manual", options.manual)
    entrants = [enter(name, existing=dict(options.use).get(name)) for name in options.entrants]
    heats = [
        Heat(name, options.manual if name == "manual" else "", options.pages, tabs)
        for tabs, name in product(options.tabs, options.workloads)
    ]
    guess = {heat: guess_seconds(heat, entrants) for heat in heats}
    minutes = min(options.rounds * sum(guess.values()) / 60, options.minutes)
    say(f"{options.rounds * len(heats) * len(entrants)} runs, roughly {minutes:.1f} minutes on two cores")
    deadline = time.monotonic() + 60 * options.minutes
    with listening(workloads.HOSTS) as listeners:
        origins, size = [*listeners], {"pages": options.pages, "seed": options.seed}
        sites = {
            name: workloads.manual(options.manual, origins[0], **size)
            if name == "manual"
            else workloads.generated(name, origins, **size)
            for name in options.workloads
        }
        for turn, heat in product(range(options.rounds), heats):
            if (began := time.monotonic()) + guess[heat] > deadline:
                say("Stopped, to keep within --minutes.")
                return
            say(f"round {turn + 1}: {heat.workload}, tabs: {heat.tabs}")
            workload, first = sites[heat.workload], turn % len(entrants)
            with serving(workload.site, [*listeners.values()]) as server:
                for entrant in entrants[first:] + entrants[:first]:
                    run = run_once(entrant, heat, workload, server=psutil.Process(server), seed=options.seed)
                    results.append(options.results, run)
            guess[heat] = time.monotonic() - began


def main() -> None:
    options = read_options()
    if not options.report:
        race(options)
    runs = results.load(options.results)
    print(report.tables(runs))
    if options.report:
        options.chart.write_text(report.chart(runs))
        say(f"Drew {options.chart}")


if __name__ == "__main__":
    try:
        main()
    except (BadInput, CannotGoOn) as error:
        sys.exit(f"bench: {error}")
    except KeyboardInterrupt:
        sys.exit("bench: stopped. The finished runs are kept.")
