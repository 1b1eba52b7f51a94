"""The seam between the engine and whatever loads pages for it."""

from typing import Protocol

from msgspec import Struct

from crawler.model.failure import Failure
from crawler.model.page import Content
from crawler.model.profile import Profile


class Request(Struct, frozen=True, kw_only=True):
    url: str
    profile: Profile = Profile()  # with this host's overrides applied
    timeout: float = 30.0
    session: str = ""  # visits share an HTTP cache only within one session


class Result(Struct, frozen=True, kw_only=True):
    """Holds either `content` or `failure`."""

    final_url: str | None = None
    status: int | None = None
    content: Content | None = None
    failure: Failure | None = None
    unsettled: bool = False  # the page was still at work when it was taken
    attachments: dict[str, bytes] = {}  # by file suffix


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

    async def ask(self, url: str, profile: Profile) -> bytes | Failure:
        """Fetch the start of `url` with no tab: a robots.txt, or a page that shows whether a host is up."""
