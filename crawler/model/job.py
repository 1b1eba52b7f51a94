"""A job, and the items that it has still to settle."""

from msgspec import Struct

from crawler.model.profile import Profile


class Settings(Struct, frozen=True, kw_only=True):
    out: str  # the job's own folder, as an absolute path
    tabs: int = 3
    delay: float = 0.25
    timeout: float = 30.0
    ignore_robots: bool = False
    profile_name: str = "article"
    profile: Profile = Profile()


class Job(Struct, kw_only=True):
    id: int
    name: str
    source: str
    settings: Settings
    digest: str = ""  # of the list as last imported
    paused: bool = False
    cycle: int = 1
    cursor: int = 0
    last_cycle_at: float | None = None
    total: int = 0
    ok: int = 0
    failed: int = 0
    skipped: int = 0
    pending: int = 0
    waiting: int = 0
    badge: int = 0

    @property
    def finished(self) -> bool:
        return not self.pending and not self.waiting

    @property
    def settled(self) -> int:
        return self.ok + self.failed + self.skipped

    def count(self, outcome: str, change: int) -> None:
        setattr(self, outcome, getattr(self, outcome) + change)

    def move_cursor(self, now: float) -> None:
        """Bring the cursor into line with the counts, wrapping it if they have just ended the cycle."""
        self.cursor = 0 if self.finished else self.settled
        if self.finished:
            self.last_cycle_at = now


class Item(Struct, frozen=True, kw_only=True):
    job: int
    cycle: int
    lane: int  # the same for all of a job's items on one host
    position: int  # in the list
    url: str
    attempts: int = 0  # that failed
    strikes: int = 0  # crashes that it was present at


class HostState(Struct):
    """What manners must remember of a host across a restart."""

    started_at: float = 0.0  # when its last page was asked for
    hold_until: float = 0.0  # Retry-After
    witness: str | None = None  # a page that it served well, to tell an outage from a bad page
