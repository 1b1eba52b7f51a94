"""When a job's cycles begin."""

import math
import unicodedata
from datetime import UTC, datetime
from typing import TYPE_CHECKING
from zoneinfo import ZoneInfo, available_timezones

from msgspec import Struct

from crawler.model.duration import parse_duration
from crawler.model.errors import BadInput

if TYPE_CHECKING:
    from crawler.model.job import Job

SHORTEST_SECONDS = 1

_LONGEST_TEXT = 1000
_EXAMPLES = 'Give a duration like 6h, a cron expression like "0 7 * * mon-fri", or never.'
_NAMED = {
    "hourly": "0 * * * *",
    "daily": "0 0 * * *",
    "midnight": "0 0 * * *",
    "weekly": "0 0 * * 0",
    "monthly": "0 0 1 * *",
    "yearly": "0 0 1 1 *",
    "annually": "0 0 1 1 *",
}


class Schedule(Struct, frozen=True, omit_defaults=True):
    every: str  # a duration or a cron expression
    zone: str | None = None  # of a cron expression. None is UTC, so that every machine agrees

    def next_after(self, began_at: float) -> float:
        """When the next cycle is due. It may be long past: however many were missed, that makes one cycle."""
        if not _is_cron(self.every):
            return began_at + parse_duration(self.every)
        from cronsim import CronSim

        times = CronSim(self.every, datetime.fromtimestamp(began_at, ZoneInfo(self.zone) if self.zone else UTC))
        # From within an hour that the clocks repeat, cronsim can answer with a time in its first passing.
        return next((due for time in times if (due := time.timestamp()) > began_at), math.inf)

    def beat(self, began_at: float, now: float) -> float:
        """What a cycle that begins `now` counts as its beginning, so that being late does not shift later ones."""
        if _is_cron(self.every):
            return now
        period = parse_duration(self.every)
        return began_at + period * max((now - began_at) // period, 1)


def next_cycle_at(job: "Job") -> float | None:
    """None unless the job is between two cycles. It follows from the stored job alone, and so outlives a kill."""
    schedule = job.settings.schedule
    return schedule.next_after(job.began_at) if schedule and job.finished and not job.paused else None


def parse_schedule(every: str, zone: str | None) -> Schedule | None:
    """None for "never"."""
    text = " ".join(unicodedata.normalize("NFKC", every).strip().strip("\"'“”").split())
    text = _NAMED.get(text.lower().removeprefix("@"), text)
    if len(text) > _LONGEST_TEXT:
        raise _refusal(text, f"is longer than {_LONGEST_TEXT:,} characters. {_EXAMPLES}")
    if _is_cron(text):
        return _cron(text, zone)
    schedule = None if text.lower() == "never" else _interval(text)
    if zone is not None:
        raise BadInput(f"zone: only a cron expression has a time zone, and {text!r} is not one. Leave the zone out.")
    return schedule


def _is_cron(text: str) -> bool:
    """No duration has a star, nor two bare numbers at its start."""
    return "*" in text or (" " in text and not any(letter.isalpha() for letter in "".join(text.split()[:2])))


def _interval(text: str) -> Schedule:
    try:
        seconds = parse_duration(text)
    except ValueError as error:
        raise _refusal(text, f'{error} A cron expression, like "0 7 * * mon-fri", will do too.') from None
    if seconds < SHORTEST_SECONDS:
        raise _refusal(text, f"is less than {SHORTEST_SECONDS} s. {_EXAMPLES}")
    return Schedule(text)


def _cron(text: str, zone: str | None) -> Schedule:
    from cronsim import CronSimError

    schedule = Schedule(text, None if zone is None else _zone(zone))
    try:
        due = schedule.next_after(datetime.now(UTC).timestamp())
    except CronSimError as error:
        fields = "Its fields are minute, hour, day of the month, month and day of the week"
        raise _refusal(text, f'cannot be used ({str(error).lower()}). {fields}, like "0 7 * * mon-fri".') from None
    if due == math.inf:
        raise _refusal(text, "names a day that never comes. Check its day of the month, month and day of the week.")
    return schedule


def _zone(name: str) -> str:
    known = {zone.lower(): zone for zone in available_timezones() - {"localtime"}}
    if found := known.get(wanted := "_".join(name.lower().split())):
        return found
    city = wanted.rpartition("/")[2]
    example = min((zone for key, zone in known.items() if key.endswith(f"/{city}")), default="Europe/Berlin")
    raise BadInput(f"zone: {name[:100]!r} is not a time zone. Give an IANA name, like {example}.")


def _refusal(text: str, cause: str) -> BadInput:
    return BadInput(f"every: {text[:100]!r} {cause}")
