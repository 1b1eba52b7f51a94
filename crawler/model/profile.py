"""A profile: how pages are loaded, and what is taken from them."""

from typing import Annotated, Any, Literal, Self

import msgspec
from msgspec import Meta, Struct

Blockable = Literal["pictures", "media", "fonts", "trackers"]
Attachment = Literal["html", "screenshot", "pdf"]
Pixels = Annotated[int, Meta(ge=200, le=8000)]


class Viewport(Struct, frozen=True, forbid_unknown_fields=True):
    width: Pixels = 1280
    height: Pixels = 900


class Profile(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    description: str = ""
    # "main" picks the main content, "docs" keeps all of the main region, and "all" keeps all that can be seen.
    content: Literal["main", "docs", "all"] = "main"
    keep: tuple[str, ...] = ()  # CSS selectors. What they match is the content, in place of our choice
    drop: tuple[str, ...] = ()
    wait_for: str | None = None
    scroll: Annotated[int, Meta(ge=0, le=10_000)] = 10  # screens to follow a list that keeps growing
    render: bool = True
    viewport: Viewport = Viewport()
    locale: str = "en-US"
    user_agent: str | None = None
    headers: dict[str, str] = {}
    proxy: str | None = None
    block: tuple[Blockable, ...] = ("pictures", "media", "fonts", "trackers")
    save: tuple[Attachment, ...] = ()
    hosts: dict[str, dict[str, Any]] = {}

    def for_host(self, hostname: str) -> Self:
        """This profile with the overrides for `hostname` and its parent domains, the most exact last."""
        if not self.hosts:
            return self
        settings = msgspec.to_builtins(self) | {"hosts": {}}
        for name in sorted(self.hosts, key=len):
            if hostname == name or hostname.endswith(f".{name}"):
                settings |= self.hosts[name]
        return msgspec.convert(settings, type(self))
