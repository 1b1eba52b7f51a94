"""What the supervisor and its children say to each other."""

from typing import Any, Literal

from msgspec import Struct

from crawler.model.failure import Cause, Failure
from crawler.model.page import Snapshot
from crawler.model.visit import Request

DISTURBED = Failure(Cause.CRASH, "the page before this one would not give up the tab")


class Load(Struct, frozen=True, tag=True):
    id: int
    request: Request
    proxy: str | None = None
    expects_public: bool = False
    holds_navigations: bool = False  # ask before a page's own navigation leaves, and not when it is answered


class Warm(Struct, frozen=True, tag=True):
    """Loads like this one are coming."""

    load: Load
    tabs: int


class Cancel(Struct, frozen=True, tag=True):
    id: int


class Follow(Struct, frozen=True, tag=True):
    id: int
    url: str
    refusal: Failure | None


class Beat(Struct, frozen=True, tag=True):
    """The driver and every browser have just answered."""


class Stage(Struct, frozen=True, tag=True):
    id: int
    stage: Literal["loading", "asked", "ending"]


class MayFollow(Struct, frozen=True, tag=True):
    id: int
    url: str


class Loaded(Struct, kw_only=True, tag=True):
    """With a failure, the snapshot is whatever there was: it may have no body."""

    id: int = 0
    snapshot: Snapshot | None = None
    failure: Failure | None = None
    failed_url: str | None = None  # of the connection that failed
    began: bool = True  # false if there was no tab to try it on
    unfit: str | None = None  # why no page can be loaded on this machine
    seconds: float = 0.0  # of its time-out that it used
    unsettled: bool = False
    cut: bool = False
    attachments: dict[str, bytes] = {}
    values: dict[str, Any] = {}  # that actions read
    cookies: list[dict[str, Any]] | None = None  # of a login, as they now stand
    storage: list[dict[str, str]] | None = None


class Read(Struct, frozen=True):
    request: Request
    snapshot: Snapshot
    failure: Failure | None
    values: dict[str, Any] = {}  # that actions read


ToBrowser = Load | Warm | Cancel | Follow
FromBrowser = Beat | Stage | MayFollow | Loaded
