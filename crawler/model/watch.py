"""What counts as a change, and what is worth an alert."""

from msgspec import Struct


class WatchRules(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True, omit_defaults=True):
    ignore: tuple[str, ...] = ()
