"""What people are told of, and where."""

from typing import Any, Literal

from msgspec import Struct

Kind = Literal["changed", "alert", "added", "removed", "broken", "approval", "step"]


class Notice(Struct, frozen=True, kw_only=True, omit_defaults=True):
    kind: Kind
    url: str  # with no password
    summary: str  # one line of plain text
    detail: str = ""  # plain text, such as a diff
    data: dict[str, Any] = {}  # for programs


class Target(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True, omit_defaults=True):
    webhook: str | None = None
