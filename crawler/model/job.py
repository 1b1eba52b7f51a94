"""A job, and the items that it has still to settle."""

from typing import Literal

from msgspec import Struct

from crawler.model.profile import Profile
from crawler.model.schedule import Schedule
from crawler.model.scope import Following

STEP_LANE = 0  # of the work that needs no host
NEVER = 2.0**38  # the due time of what waits for a person alone
DEFAULT_TABS = 3


class Settings(Struct, frozen=True, kw_only=True):
    out: str  # the job's own folder, as an absolute path. With none, it writes no files
    tabs: int | None = None  # the most that it uses. With None it takes whatever the pool has
    delay: float = 0.25
    timeout: float = 30.0
    ignore_robots: bool = False
    allow_private: bool = True  # whether a listed URL may be a private address
    profile_name: str = "article"
    profile: Profile = Profile()
    schedule: Schedule | None = None
    following: Following = Following()
    cluster: str | None = None  # the broker's address, less its password
    retries: bool = True  # without them, only a crash gives a page a second attempt
    hidden: bool = False  # it is for the one caller that made it, and is listed nowhere


class Job(Struct, kw_only=True):
    id: int
    name: str
    source: str
    settings: Settings
    origins: tuple[str, ...] = ()  # the files and sitemaps to read again for each cycle, if the list is only those
    mapped: bool = False  # the list is a site's own account of its pages, so its gains and losses are changes
    digest: str = ""  # of the list as last imported
    paused: bool = False
    layout: int = 0  # counts the changes to its queue or settings after which a frontier must begin again
    lanes: int = 0
    cycle: int = 1
    cursor: int = 0
    began_at: float = 0.0  # this cycle
    last_cycle_at: float | None = None
    listed: int = 0
    total: int = 0  # with the pages found by following links
    level: int = 0  # how many links from the list the cycle has got
    joining: int = 0  # a level that is partly queued. Nothing of the job is handed out until all of it is
    walk: int = 0  # counts the times that its pages have been found again from the list
    cut: int | None = None  # the level at which the page cap turned a link away
    last_cut: int | None = None  # the same, in the cycle before
    trapped: int = 0  # links that the bounds on calendars and endless pages turned away
    quiet: bool = False  # a user has changed the list or the scope in this cycle, so found pages are no news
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


class Item(Struct, frozen=True, kw_only=True, omit_defaults=True):
    """An item as it is queued: for its one visit, or for the next turn of one run of its workflow."""

    job: int
    cycle: int
    lane: int  # the same for all of a job's items on one host
    position: int  # in the list
    url: str
    attempts: int = 0  # that failed
    strikes: int = 0  # crashes that it was present at
    run: int = 0  # 0 is the item's own workflow, and the rest are its sub-workflows
    turn: int = 0  # how many checkpoints the run has had
    owner: str | None = None  # the item's URL, where `url` is a step's
    wait: str | None = None  # the key of what it waits for
    refused: bool = False  # a person has said not to wait for its login
    looked: bool = False  # it has shown a change once, and this is the second look
    level: int = 0  # how many links from the list it was found

    @property
    def listed(self) -> str:
        return self.owner or self.url

    @property
    def ticket(self) -> str:
        """Tells it from every other item that is out at the same time."""
        return f"{self.job}.{self.cycle}.{self.position}.{self.run}.{self.turn}.{self.attempts}.{self.strikes}"


class Wait(Struct, frozen=True, omit_defaults=True):
    item: Item
    kind: Literal["timer", "approval"]
    due: float | None = None
    ask: str | None = None
    step: str | None = None
    login: str | None = None  # that has lapsed. All of the item's lane waits with it

    @property
    def key(self) -> str:
        assert self.item.wait
        return self.item.wait


class HostState(Struct):
    """What manners must remember of a host across a restart."""

    started_at: float = 0.0  # when its last page was asked for
    hold_until: float = 0.0  # Retry-After
    witness: str | None = None  # a page that it served well, to tell an outage from a bad page
