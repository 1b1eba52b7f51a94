"""What counts as a change, and what is worth an alert."""

from typing import Annotated

from msgspec import Meta, Struct


class Alert(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True, omit_defaults=True):
    when: str  # an expression over old, new, added, removed and url
    say: str | None = None  # a template over the same names


class WatchRules(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True, omit_defaults=True):
    ignore: tuple[str, ...] = ()  # selectors
    ignore_patterns: tuple[str, ...] = ()
    ignore_fields: tuple[str, ...] = ()
    second_look: str | None = None  # how long after a change is first seen, such as "30s"
    broken_after: Annotated[int, Meta(ge=1, le=1000)] = 3  # bad cycles in a row
    alerts: tuple[Alert, ...] = ()
