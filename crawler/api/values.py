"""What a program is handed: plain frozen dataclasses, with the keys of the command line's JSON."""

import dataclasses
from dataclasses import dataclass, field
from typing import Any, Literal, Self

import msgspec


@dataclass(frozen=True, slots=True)
class _Value:
    @classmethod
    def from_dict(cls, values: dict[str, Any]) -> Self:
        return msgspec.convert(msgspec.to_builtins(values), cls)

    def to_dict(self) -> dict[str, Any]:
        """JSON values only."""
        return dataclasses.asdict(self)


@dataclass(frozen=True, slots=True)
class Record(_Value):
    """One page. A page that failed is a record too, with its `cause` and `error`."""

    url: str
    final_url: str | None = field(repr=False)
    outcome: Literal["ok", "failed", "skipped"]
    status: int | None
    cause: str | None = field(repr=False)
    error: str | None
    fetched_at: str = field(repr=False)
    unsettled: bool = field(repr=False)
    title: str
    markdown: str = field(repr=False)
    description: str | None = field(repr=False)
    author: str | None = field(repr=False)
    date: str | None = field(repr=False)
    language: str | None = field(repr=False)
    canonical: str | None = field(repr=False)
    json_ld: list[Any] = field(repr=False)
    links: list[str] = field(repr=False)
    cut: bool = field(repr=False)
    fields: dict[str, Any] = field(repr=False)
    missing: dict[str, str] = field(repr=False)
    steps: dict[str, Any] = field(repr=False)
    variables: dict[str, Any] = field(repr=False)

    @property
    def ok(self) -> bool:
        return self.outcome == "ok"


@dataclass(frozen=True, slots=True)
class Status(_Value):
    """How a job stood when it was asked."""

    job: str
    state: Literal["running", "paused", "interrupted", "waiting", "finished"]
    cycle: int
    cursor: int
    total: int
    ok: int
    failed: int
    skipped: int
    pending: int
    waiting: int
    badge: int
    last_cycle_at: str | None
    next_cycle_at: str | None
    profile: str
    out: str


@dataclass(frozen=True, slots=True)
class Change(_Value):
    """How one page differs from the cycle before."""

    id: int
    job: str
    url: str
    kind: Literal["changed", "alert", "added", "removed", "broken"]
    summary: str
    cycle: int
    at: str
    title: str
    alerts: list[str]
    old: dict[str, Any]
    new: dict[str, Any]
    diff: list[dict[str, Any]] = field(repr=False)
    left_out: int = field(repr=False)
    acknowledged: bool
