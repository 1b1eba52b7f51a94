"""When a job's cycles begin."""

from msgspec import Struct


class Schedule(Struct, frozen=True, omit_defaults=True):
    every: str  # a duration or a cron expression
    zone: str | None = None

    def next_after(self, began_at: float, now: float) -> float:
        raise NotImplementedError


def parse_schedule(every: str, zone: str | None) -> Schedule | None:
    """None for "never"."""
    raise NotImplementedError
