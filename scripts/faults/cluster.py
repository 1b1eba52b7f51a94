"""The stress test of a cluster: harms workers, the network, the broker and the supervisor, several at a time.

It runs in user, network and process namespaces of its own, so it touches no real network and leaves no process behind.
"""

import argparse
import contextlib
import itertools
import os
import random
import shutil
import subprocess
import sys
import tempfile
import time
from collections import Counter
from concurrent.futures import Future, ThreadPoolExecutor
from pathlib import Path

import psutil

from crawler.cluster.broker import LEASE_BEATS, LOST_BEATS, beats
from scripts.broker import Broker, open_broker
from scripts.command import Command, family, kill, wait_for
from scripts.faults.cluster_machines import BROKER_HOST, SITE_HOST, Machine, lay_networks
from scripts.faults.site import Site
from scripts.faults.verdict import judge
from scripts.loopback import Answer, Visit, open_web

WORKERS, TABS, HOSTS = 4, 2, 6
DELAY = 1.0
LEAST_GAP = 0.8 * DELAY  # the site notes a request when its thread gets to run, which on a busy machine is late
PAGES_PER_FAULT = 3
_ANSWER_SECONDS = 0.5  # so that most faults find a page in flight
_LANDING_SECONDS = 5.0
_STALL_SECONDS = 180

# How often each comes up in a round of 20.
FAULTS = {
    "kill a worker": 3,
    "kill a worker and its browser": 2,
    "drain a worker": 2,
    "freeze a worker": 3,
    "freeze a worker and its browser": 2,
    "cut a worker off from the broker": 3,
    "cut a worker off from everything": 2,
    "restart the broker empty": 2,
    "kill the supervisor": 1,
}


class Fleet:
    def __init__(self, command: Command, broker: Broker) -> None:
        self.complaints: list[str] = []
        self.returns: list[float] = []  # when a whole machine came back, with whatever its browser had in the air
        self._command = command
        self._broker = broker
        arguments = ["worker", broker.url, "--tabs", str(TABS)]
        self.machines = [Machine(number, command.folder / f"worker-{number}", arguments) for number in range(WORKERS)]
        self.supervisor = command.spawn("start", "urls.txt", "--delay", str(DELAY), "--cluster", broker.url)

    def harm_centre(self, fault: str, seconds: float) -> None:
        if fault == "restart the broker empty":
            self._broker.stop()
            time.sleep(seconds / 2)
            self._broker.start()
        else:
            self.supervisor.kill()
            self.supervisor.wait()
            self.supervisor = self._command.spawn("resume")

    def harm(self, machine: Machine, fault: str, seconds: float) -> None:
        if machine.worker.poll() is not None:
            self.complaints.append(f"a worker exited by itself, with {machine.worker.returncode}")
            return machine.start()
        whole = fault.endswith(("browser", "everything"))
        targets: list[psutil.Process] = family(machine.worker) if whole else [machine.worker]
        match fault.split()[0]:
            case "kill":
                kill(targets)
                machine.worker.wait()
                return machine.start()
            case "drain":
                machine.worker.terminate()
                if machine.worker.wait(_STALL_SECONDS) not in (0, 143, -15):  # the others if it was still starting
                    self.complaints.append(f"a drained worker exited with {machine.worker.returncode}")
                return machine.start()
            case "freeze":
                _signal(targets, "suspend")
                time.sleep(seconds)
                self.returns += [time.monotonic()] * whole
                _signal(targets, "resume")
            case "cut":
                cables = ["broker", "site"] if whole else ["broker"]
                machine.plug(*cables, plugged=False)
                time.sleep(seconds)
                self.returns += [time.monotonic()] * whole
                machine.plug(*cables, plugged=True)
        return None


def _signal(processes: list[psutil.Process], action: str) -> None:
    for process in processes:
        with contextlib.suppress(psutil.Error):
            getattr(process, action)()


def besiege(fleet: Fleet, site: Site, *, faults: int, seed: int) -> Counter[str]:
    """Faults keep step with the pages, so that each meets a crawl at work, on a machine of any speed."""
    draws, done = random.Random(seed), Counter[str]()
    deck = list(Counter(FAULTS).elements())
    plan = itertools.chain.from_iterable(draws.sample(deck, len(deck)) for _ in itertools.count())
    harmed: dict[Machine, Future[None]] = {}

    def sound() -> list[Machine]:
        for machine in [machine for machine, harm in harmed.items() if harm.done()]:
            harmed.pop(machine).result()
        return [machine for machine in fleet.machines if machine not in harmed]

    def is_due(number: int) -> bool:
        reached = len({visit.path for visit in site.asked}) > number * PAGES_PER_FAULT
        return (reached and len(sound()) > 1) or fleet.supervisor.poll() is not None

    with ThreadPoolExecutor(WORKERS) as threads:
        for number, fault in enumerate(itertools.islice(plan, faults)):
            # Half end before the worker is given up on, and half after.
            seconds = draws.uniform(0.2, beats(LEASE_BEATS + 1)) if draws.random() < 0.5 else beats(LOST_BEATS + 2)
            moment, choice = draws.uniform(0, 0.3), draws.random()
            wait_for(lambda: is_due(number), _STALL_SECONDS)  # noqa: B023
            if fleet.supervisor.poll() is not None:
                break
            time.sleep(moment)
            if "worker" in fault:
                machine = (machines := sound())[int(choice * len(machines))]
                harmed[machine] = threads.submit(fleet.harm, machine, fault, seconds)
            else:
                fleet.harm_centre(fault, seconds)
            done[fault] += 1
            print(f"{number + 1}: {fault}", file=sys.stderr)
    sound()
    return done


def bunched(asked: list[Visit], returns: list[float]) -> tuple[list[str], int, float]:
    """The gaps that are too short; how many more come from requests in the air; and the least gap among the rest.

    A request that a browser or a kernel holds when its whole machine stops is beyond recall. It is known by landing
    just as the machine comes back, for a page that was given to another worker meanwhile.
    """
    times = Counter(visit.path for visit in asked)

    def was_in_air(visit: Visit) -> bool:
        return times[visit.path] > 1 and any(0 <= visit.at - back < _LANDING_SECONDS for back in returns)

    short, in_air, least = [], 0, float("inf")
    last: dict[str, Visit] = {}
    for visit in sorted(asked, key=lambda visit: visit.at):
        if before := last.get(visit.host):
            gap = visit.at - before.at
            if gap < LEAST_GAP and (was_in_air(visit) or was_in_air(before)):
                in_air += 1
            else:
                least = min(least, gap)
                short += [f"{visit.path} came {gap:.2f} s after {before.path}"] * (gap < LEAST_GAP)
        last[visit.host] = visit
    return short, in_air, least


def run(folder: Path, *, faults: int, seed: int) -> list[str]:
    lay_networks()
    with (
        open_web(address=lambda _: SITE_HOST) as web,
        open_broker(folder, "--protected-mode", "no", host=BROKER_HOST) as broker,
        Command(folder) as command,
    ):
        site = Site(web, 0)
        site.urls = [web.url(f"/page/{number}", number % HOSTS) for number in range(faults * PAGES_PER_FAULT * 2 + 20)]
        web.pages["/page/*"] = lambda visit: Answer(site.page(visit).body, delay=_ANSWER_SECONDS)
        command.write_list(site.urls)
        fleet = Fleet(command, broker)
        done = besiege(fleet, site, faults=faults, seed=seed)
        status = fleet.supervisor.wait(_STALL_SECONDS + len(site.urls) * DELAY)
        verdict = judge(command, site)
    short, in_air, least = bunched(site.asked, fleet.returns)
    counts = {
        **{fault.capitalize(): done[fault] for fault in FAULTS},
        "Pages": len(site.urls), "Lost": len(verdict.lost), "Doubled": len(verdict.doubled),
        "Fetched again": site.fetched_again, f"Gaps under {LEAST_GAP:g} s": len(short),
        "Such gaps from a request in the air": in_air, "Least other gap": f"{least:.2f} s",
    }  # fmt: skip
    print("\n".join(f"{name:40}{count:>8}" for name, count in counts.items()))
    logs = [command.log, *(machine.command.log for machine in fleet.machines)]
    return [
        *(f"lost {url}" for url in verdict.lost), *(f"doubled {url}" for url in verdict.doubled), *verdict.complaints,
        *short, *fleet.complaints, *[f"the supervisor exited with {status}"] * bool(status),
        *[f"the crawl ended after {done.total()} faults"] * (done.total() < faults),
        *("a log holds a traceback" for log in logs if "Traceback" in log),
    ]  # fmt: skip


def launch(*, faults: int, seed: int) -> int:
    """Returns the exit status. As process 1 of its namespace, the test takes all others with it when it ends."""
    apart = ["unshare", "--user", "--map-root-user", "--net", "--pid", "--fork", "--mount-proc", "--kill-child"]
    again = [sys.executable, "-m", "scripts.faults.cluster", "--faults", str(faults), "--seed", str(seed)]
    return subprocess.run([*apart, *again], cwd=Path(__file__).parents[2], check=False).returncode


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.ArgumentDefaultsHelpFormatter)
    parser.add_argument("--faults", type=int, default=40)
    parser.add_argument("--seed", type=int, default=1, help="decides the faults, their order and their lengths")
    asked = parser.parse_args()
    if os.getpid() != 1:
        return launch(faults=asked.faults, seed=asked.seed)
    folder = Path(tempfile.mkdtemp(prefix="crawler-cluster-"))
    (folder / "tmp").mkdir()
    os.environ["TMPDIR"] = str(folder / "tmp")  # what is swept there goes by process ids, and ours are not the host's
    if troubles := run(folder, faults=asked.faults, seed=asked.seed):
        print("", *troubles, f"The store and the logs are in {folder}", sep="\n", file=sys.stderr)
        return 1
    shutil.rmtree(folder, ignore_errors=True)
    return 0


if __name__ == "__main__":
    sys.exit(main())
