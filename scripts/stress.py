"""The stress test: kills and freezes each of the crawler's processes at seeded moments, and counts what is lost."""

import argparse
import shutil
import signal
import sys
import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path

from scripts.faults import cluster, crawl, service, siege, waits
from scripts.faults.report import Row, by_fault, by_tabs

SCENARIOS: dict[str, Callable[..., Row]] = {
    "crawl": partial(siege.run, crawl.open_work),
    "waits": partial(siege.run, waits.open_work),
    "service": service.run,
}


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.ArgumentDefaultsHelpFormatter)
    parser.add_argument("--faults", type=int, default=56, help="in all, shared among the numbers of tabs")
    parser.add_argument("--seed", type=int, default=1, help="decides the faults, their order and their moments")
    parser.add_argument("--tabs", type=int, nargs="+", default=[1, 3, 6, 10], help="a row for each")
    parser.add_argument(
        "--scenario", choices=[*SCENARIOS, "cluster"], default="crawl", help="what the crawler is doing meanwhile"
    )
    asked = parser.parse_args()
    if asked.faults < 0 or min(asked.tabs) < 1:
        parser.error("--faults must be 0 or more, and --tabs 1 or more")
    if asked.scenario == "cluster":
        return cluster.launch(faults=asked.faults, seed=asked.seed)
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # so that no frozen process is left behind
    folder = Path(tempfile.mkdtemp(prefix="crawler-stress-"))
    scenario, rows = SCENARIOS[asked.scenario], []
    try:
        for place, tabs in enumerate(asked.tabs):
            share = len(range(place, asked.faults, len(asked.tabs)))
            rows.append(scenario(folder / f"row-{place}", tabs=tabs, faults=share, seed=asked.seed))
    except KeyboardInterrupt:
        shutil.rmtree(folder, ignore_errors=True)
        return 128 + signal.SIGINT
    print(by_tabs(rows), by_fault(rows), sep="\n\n")
    if troubles := [f"{row.tabs} tabs: {trouble}" for row in rows for trouble in row.troubles]:
        print("", *troubles, f"The stores and logs are in {folder}", sep="\n", file=sys.stderr)
        return 1
    shutil.rmtree(folder)
    return 0


if __name__ == "__main__":
    sys.exit(main())
