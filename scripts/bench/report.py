"""Markdown tables and the chart, from runs."""

from collections import Counter
from pathlib import Path

import jinja2

from scripts.bench.results import US, Heat, Run, Score, lead, scores
from scripts.bench.workloads import TITLES

_COLUMNS = "Tabs | Entrant | Pages a second | Range | CPU ms a page | Peak MiB | Complete | Rounds | Lead"


def tables(runs: list[Run]) -> str:
    versions = ", ".join(sorted({f"{run.entrant} {run.version}" for run in runs}))
    share = sum(run.server_cpu_seconds for run in runs) / sum(run.seconds for run in runs)
    lines = [
        f"Measured on {'; '.join(sorted({run.machine for run in runs}))}, with {versions}.",
        f"The server used {share:.1%} of one core.",
    ]
    for heat, entrants in _in_order(runs):
        if (heading := f"### {_title(heat)}, {heat.pages} pages") not in lines:
            lines += ["", heading, "", f"| {_COLUMNS} |", "| ---: | --- |" + " ---: |" * 7]
        for name, score in entrants.items():
            ahead = lead(entrants) if name == US else None
            cells = (
                heat.tabs, name, f"{score.rate:.1f}", f"{score.slowest:.1f}–{score.fastest:.1f}",
                "" if score.cpu_ms is None else f"{score.cpu_ms:.0f}", f"{score.peak_mib:.0f}",
                f"{score.least_complete}/{heat.pages}", score.rounds, "" if ahead is None else f"{ahead:.2f}×",
            )  # fmt: skip
            lines.append(f"| {' | '.join(map(str, cells))} |")
    return "\n".join(lines)


def chart(runs: list[Run]) -> str:
    """One panel for each workload, at the number of tabs that was run most. A tie goes to the nearest to 3."""
    counts = Counter(run.heat.tabs for run in runs)
    tabs = max(counts, key=lambda tabs: (counts[tabs], -abs(tabs - 3)))
    # Of two heats of one workload, the one with more pages comes later and stays.
    heats = {_title(heat): (heat.pages, entrants) for heat, entrants in _in_order(runs) if heat.tabs == tabs}
    everyone = [entrants for _, entrants in heats.values()]
    template: jinja2.Template = jinja2.Template(
        Path(__file__).with_name("chart.svg.j2").read_text(), autoescape=True, trim_blocks=True, lstrip_blocks=True
    )
    top = max(score.rate for entrants in everyone for score in entrants.values()) or 1
    return template.render(heats=heats, tabs=tabs, top=top, rows=max(map(len, everyone)), us=US) + "\n"


def _in_order(runs: list[Run]) -> list[tuple[Heat, dict[str, Score]]]:
    return sorted(scores(runs).items(), key=lambda item: list(TITLES).index(item[0].workload))


def _title(heat: Heat) -> str:
    return TITLES[heat.workload] + (f" ({heat.package})" if heat.package else "")
