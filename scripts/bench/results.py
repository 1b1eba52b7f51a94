"""What a run yields, the file that collects runs, and their medians."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from statistics import median

import msgspec

from crawler.model.errors import BadInput

US = "crawler"
ENTRANTS = (US, "crawl4ai", "crawlee", "scrapy-playwright")


@dataclass(frozen=True, order=True)
class Heat:
    """Runs are compared only within one heat. Start-up is included, so the number of pages matters."""

    workload: str
    package: str  # of the manual, or empty
    pages: int
    tabs: int


@dataclass(frozen=True, kw_only=True)
class Run:
    heat: Heat
    entrant: str
    version: str
    machine: str
    seed: int
    complete: int
    seconds: float
    cpu_seconds: float
    peak_mib: float
    server_cpu_seconds: float


@dataclass(frozen=True)
class Score:
    rate: float
    cpu_ms: float | None  # for each complete page, if any run had one
    peak_mib: float
    least_complete: int
    rounds: int
    slowest: float
    fastest: float


def incomplete(marks: Mapping[str, str], markdown: Mapping[str, str]) -> list[str]:
    """The URLs whose own Markdown lacks their mark, however its lines are wrapped."""
    return [url for url, mark in marks.items() if mark not in " ".join(markdown.get(url, "").split())]


def append(file: Path, run: Run) -> None:
    file.parent.mkdir(parents=True, exist_ok=True)
    with file.open("ab") as results:
        results.write(msgspec.json.encode(run) + b"\n")


def load(file: Path) -> list[Run]:
    try:
        runs = msgspec.json.Decoder(Run).decode_lines(file.read_bytes())
    except (OSError, msgspec.DecodeError) as error:
        raise BadInput(f"{file} cannot be read: {error}. Run the benchmark, or name a file with --results.") from None
    if not runs:
        raise BadInput(f"{file} has no runs. Run the benchmark first.")
    return runs


def scores(runs: Iterable[Run]) -> dict[Heat, dict[str, Score]]:
    grouped = defaultdict[Heat, dict[str, list[Run]]](dict)
    for run in sorted(runs, key=lambda run: ENTRANTS.index(run.entrant)):
        grouped[run.heat].setdefault(run.entrant, []).append(run)
    return {heat: {name: _score(own) for name, own in grouped[heat].items()} for heat in sorted(grouped)}


def lead(heat: Mapping[str, Score]) -> float | None:
    """Our rate over the fastest peer's, if both sides completed something."""
    best = max((score.rate for name, score in heat.items() if name != US), default=0)
    return heat[US].rate / best if best and US in heat else None


def _score(runs: list[Run]) -> Score:
    rates = [run.complete / run.seconds for run in runs]
    cpu = [1000 * run.cpu_seconds / run.complete for run in runs if run.complete]
    return Score(
        rate=median(rates),
        cpu_ms=median(cpu) if cpu else None,
        peak_mib=median(run.peak_mib for run in runs),
        least_complete=min(run.complete for run in runs),
        rounds=len(runs),
        slowest=min(rates),
        fastest=max(rates),
    )
