"""Which links a job follows."""

from msgspec import Struct


class Following(Struct, frozen=True, kw_only=True, omit_defaults=True):
    depth: int = 0
    prefix: tuple[str, ...] = ()
    include: tuple[str, ...] = ()
    exclude: tuple[str, ...] = ()
    hosts: tuple[str, ...] = ()
    max_pages: int | None = None
