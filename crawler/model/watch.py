"""What counts as a change, what is worth an alert, and how changes and history are kept."""

from typing import Annotated, Any, Literal

from msgspec import Meta, Struct

ChangeKind = Literal["changed", "alert", "added", "removed", "broken"]
Piece = tuple[Literal["=", "-", "+"], str]


class Alert(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True, omit_defaults=True):
    when: str  # an expression over old, new, added, removed and url
    say: str | None = None  # a template over the same names


class WatchRules(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True, omit_defaults=True):
    ignore: tuple[str, ...] = ()  # selectors
    ignore_patterns: tuple[str, ...] = ()
    ignore_fields: tuple[str, ...] = ()  # a column of rows is written like volumes.rank
    optional: tuple[str, ...] = ()  # fields whose absence is a value, and not a fault
    second_look: str | None = None  # how long after a change is first seen, such as "30s"
    broken_after: Annotated[int, Meta(ge=1, le=1000)] = 3  # bad cycles in a row
    alerts: tuple[Alert, ...] = ()


class Hunk(Struct, frozen=True, omit_defaults=True):
    """One place in a diff."""

    where: str  # a field's name, or the line above
    pieces: list[Piece]


class Change(Struct, frozen=True, kw_only=True, omit_defaults=True):
    kind: ChangeKind
    summary: str  # one line
    id: int = 0  # rises by one within a job
    url: str = ""  # with no password
    cycle: int = 0
    at: float = 0.0
    title: str = ""
    alerts: list[str] = []  # what each one that fired says
    old: dict[str, Any] = {}  # the fields that changed, less any that are too large
    new: dict[str, Any] = {}
    diff: list[Hunk] = []
    left_out: int = 0  # hunks past the limit


class Version(Struct, frozen=True, kw_only=True, omit_defaults=True):
    """What an item held from one change to the next."""

    cycle: int
    at: float
    summary: str
    change: int | None = None  # the one that led to it. A baseline has none
    fields: dict[str, Any] = {}
    text: str | None = None  # where there are no fields


class Cycle(Struct, frozen=True, kw_only=True):
    """One that has ended."""

    cycle: int
    began_at: float
    ended_at: float
    total: int
    ok: int
    failed: int
    skipped: int
    changes: int
    baseline: bool
