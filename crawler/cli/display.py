"""Progress as a live display on a terminal."""

import time
from collections import defaultdict
from collections.abc import Iterator, Mapping
from datetime import timedelta

import trio
from rich.console import Console, Group, RenderableType
from rich.live import Live
from rich.progress_bar import ProgressBar
from rich.table import Table
from rich.text import Text

from crawler.cli.terminal import counted, harmless
from crawler.engine.supervisor import Supervisor
from crawler.model.job import Job
from crawler.model.pace import Pace
from crawler.model.schedule import next_cycle_at
from crawler.model.url import without_password

_BUSY_SECONDS = 0.25
_IDLE_SECONDS = 1.0
_HOSTS_SHOWN = 3
_COLOURS = {"ok": "green", "failed": "red", "skipped": "yellow", "waiting": "cyan", "badge": "magenta"}


async def display_progress(jobs: Mapping[int, Job], supervisor: Supervisor | None) -> None:
    """With no `supervisor`, another process is doing the work, and its tabs cannot be seen."""
    paces: defaultdict[int, Pace] = defaultdict(Pace)
    with Live(console=Console(stderr=True), auto_refresh=False, transient=True, redirect_stdout=False) as live:
        while True:
            rows: list[RenderableType] = []
            for job in jobs.values():
                paces[job.id].note(job, trio.current_time())
                rows += _job_rows(job, paces[job.id].rate)
            live.update(Group(*rows, *(_tab_rows(supervisor, time.time()) if supervisor else ())), refresh=True)
            await trio.sleep(_BUSY_SECONDS if any(job.pending for job in jobs.values()) else _IDLE_SECONDS)


def _job_rows(job: Job, rate: float) -> list[RenderableType]:
    bar = Table.grid(padding=(0, 1))
    bar.add_row(Text(job.name, "bold"), ProgressBar(job.total, job.settled, width=30), f"{job.settled:,}/{job.total:,}")
    facts = [Text(f"{count:,} {name}", colour) for name, colour in _COLOURS.items() if (count := getattr(job, name))]
    if rate and job.pending:
        facts += [Text(f"{rate:.1f} pages/s"), Text(f"{timedelta(seconds=round(job.pending / rate))} left")]
    if due := next_cycle_at(job):
        facts.append(Text(f"next cycle at {time.strftime('%Y-%m-%d %H:%M:%S %Z', time.localtime(due))}", "cyan"))
    return [bar, Text("  ") + Text("  ").join(facts)] if facts else [bar]


def _tab_rows(supervisor: Supervisor, now: float) -> Iterator[Text]:
    if not any(job.pending for job in supervisor.jobs.values()):
        return
    loading = [stages for item, stages in supervisor.visits.items() if item in supervisor.frontier.loading]
    doing = [f"{now - stages.began_at:4.1f} s  {without_password(stages.load.item.url)}" for stages in loading]
    if supervisor.workers is None:
        for number, text in enumerate(doing + ["free"] * (supervisor.tabs - len(doing)), 1):
            yield _line(f"  tab {number}  {text}", "dim")
    elif supervisor.workers:
        yield _line(
            f"  {counted(len(supervisor.workers), 'worker')}, {len(doing)} of {supervisor.tabs} tabs busy", "dim"
        )
    else:
        yield _line("  waiting for a worker", "yellow")
    for host in supervisor.frontier.held_hosts(now)[:_HOSTS_SHOWN]:
        why = host.outage.failure.message if host.outage else f"it asks for {host.state.hold_until - now:.0f} s more"
        yield _line(f"  waiting for {host.name}: {why}", "yellow")


def _line(text: str, style: str) -> Text:
    return Text(harmless(text), style, no_wrap=True, overflow="ellipsis")
