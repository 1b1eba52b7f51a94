"""What the frontier can decide to do."""

from dataclasses import dataclass

from crawler.engine.host import Host
from crawler.engine.lanes import Lane
from crawler.model.failure import Failure
from crawler.model.job import Item
from crawler.model.profile import Profile
from crawler.model.visit import Request


@dataclass
class Load:
    """Visit `item` on a tab."""

    item: Item
    host: Host
    profile: Profile


@dataclass
class Refuse:
    """Settle `item` with no visit."""

    item: Item
    failure: Failure


@dataclass
class Ask:
    """Fetch with no tab: the robots.txt of `robots_for`, or else a witness, for `lane`'s host or for the network."""

    request: Request
    lane: Lane | None = None
    robots_for: str | None = None


@dataclass
class Step:
    """Move `item`'s workflow on, which needs no host."""

    item: Item


Action = Load | Refuse | Ask | Step
