"""The seam between the engine and whatever loads pages for it."""

from typing import Any, Literal, Protocol

from msgspec import Struct

from crawler.model.failure import Failure
from crawler.model.fields import Field
from crawler.model.page import Content
from crawler.model.profile import Profile
from crawler.model.scope import Scope


class Action(Struct, frozen=True, kw_only=True):
    kind: Literal["click", "fill", "select", "press", "scroll", "wait_for", "evaluate"]
    selector: str = ""
    value: str = ""
    script: str = ""
    name: str = ""  # of the field that takes the script's result


class Login(Struct, frozen=True):
    owner: str  # visits share cookies only if this and the time are the same
    signed_in_at: float
    state: dict[str, Any]  # as Playwright saves it


class Lead(Struct, frozen=True):
    """How links have led to a page. Its parts are those of a `Request`."""

    listed: str
    led_by: tuple[str, ...] = ()
    scope: Scope | None = None


class Request(Struct, frozen=True, kw_only=True):
    url: str
    listed: str  # the URL that a user named, which this visit is on behalf of
    allow_private: bool = True  # whether `listed` may be a private address
    obey_robots: bool = False  # where it redirects. The engine has checked `url` itself
    led_by: tuple[str, ...] = ()  # origins whose links led here. If one is public, no private address is open
    scope: Scope | None = None  # where it may redirect, if a link led here
    actions: tuple[Action, ...] = ()
    fields: dict[str, Field] = {}
    login: Login | None = None
    profile: Profile = Profile()  # with this host's overrides applied
    timeout: float = 30.0
    session: str = ""  # visits share an HTTP cache only within one session
    once: bool = False  # it is not safe to repeat
    ticket: str = ""  # by which the visitor is told that the outcome has been committed

    @property
    def trusted(self) -> str | None:
        return self.listed if self.allow_private else None

    def asking(self, url: str) -> "Request":
        """A bare request for `url`, under the same address rules."""
        return Request(
            url=url, listed=self.listed, allow_private=self.allow_private, led_by=self.led_by, profile=self.profile
        )


class Result(Struct, frozen=True, kw_only=True):
    """Holds either `content` or `failure`."""

    final_url: str | None = None
    status: int | None = None
    content: Content | None = None
    failure: Failure | None = None
    unsettled: bool = False  # the page was still at work when it was taken
    attachments: dict[str, bytes] = {}  # by file suffix
    login_state: dict[str, Any] | None = None  # as Playwright saves it, if the visit changed it


class Progress:
    """How a visitor tells of the stages of one visit. It may leave out the later ones."""

    def loading(self) -> None:
        """The page is about to be loaded, so a crash from here on may be its doing."""

    def asked(self) -> None:
        """The request has left for the host."""

    def loaded(self) -> None:
        """The tab is free again, though the result is not ready yet."""


class Visitor(Protocol):
    async def visit(self, request: Request, progress: Progress) -> Result: ...

    async def ask(self, request: Request) -> bytes | Failure:
        """Fetch the start of a URL with no tab: a robots.txt, or a page that shows whether a host is up."""
