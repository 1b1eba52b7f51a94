"""What a scenario found, and the tables that show it."""

import statistics
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field


@dataclass
class Row:
    tabs: int
    rate: float = 0.0  # pages a second, with no faults
    memory: int = 0
    pages: int = 0
    faults: list[str] = field(default_factory=list)
    resumed: int = 0
    recoveries: list[tuple[str, float]] = field(default_factory=list)  # each fault's name, and its seconds
    lost: list[str] = field(default_factory=list)
    doubled: list[str] = field(default_factory=list)
    fetched_again: int = 0
    complaints: list[str] = field(default_factory=list)

    @property
    def troubles(self) -> list[str]:
        return [*(f"lost {url}" for url in self.lost), *(f"doubled {url}" for url in self.doubled), *self.complaints]


def by_tabs(rows: Iterable[Row]) -> str:
    heads = ["Tabs", "Pages a second", "Peak memory", "Resumes that succeeded", "Slowest recovery", "Pages"]
    lines = [
        [
            row.tabs, f"{row.rate:.1f}", f"{row.memory / 2**20:,.0f} MiB", f"{row.resumed} of {len(row.faults)}",
            _seconds(max((seconds for _, seconds in row.recoveries), default=None)), f"{row.pages:,}",
            len(row.lost), len(row.doubled), f"{row.fetched_again:,}",
        ]
        for row in rows
    ]  # fmt: skip
    return _table([*heads, "Lost", "Doubled", "Fetched again"], lines)


def by_fault(rows: Sequence[Row]) -> str:
    times: defaultdict[str, list[float]] = defaultdict(list)
    for name, seconds in (recovery for row in rows for recovery in row.recoveries):
        times[name].append(seconds)
    faults = [name for row in rows for name in row.faults]
    lines = [
        [
            name, faults.count(name), _seconds(statistics.median(times[name]) if times[name] else None),
            _seconds(max(times[name], default=None)),
        ]
        for name in sorted(set(faults))
    ]  # fmt: skip
    return _table(["Fault", "Times", "Median recovery", "Slowest recovery"], lines)


def _seconds(seconds: float | None) -> str:
    return "" if seconds is None else f"{seconds:.2f} s"


def _table(heads: list[str], lines: Sequence[Sequence[object]]) -> str:
    """Markdown that also lines up in a terminal."""
    cells = [heads, *([str(cell) for cell in line] for line in lines)]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    cells.insert(1, ["-" * width for width in widths])
    return "\n".join(f"| {' | '.join(map(str.ljust, line, widths))} |" for line in cells)
