"""A profile: how pages are loaded, and what is taken from them."""

import enum
from typing import Annotated, Any, Literal, Self

import msgspec
from msgspec import Meta, Struct

from crawler.model.fields import Field
from crawler.model.login import LoginRule
from crawler.model.notice import Target
from crawler.model.steps import Step, opens_with_visit
from crawler.model.watch import WatchRules

Settings = dict[str, Any]  # some of a profile's keys, as plain data


class Meaning(enum.Enum):
    """What a string stands for. Wherever a type carries one, loading a profile checks the string as such."""

    SELECTOR = enum.auto()
    BROWSER_SELECTOR = enum.auto()  # matched by Chromium, which is stricter than our own parser
    LOCALE = enum.auto()
    HEADER_NAME = enum.auto()
    HEADER_VALUE = enum.auto()
    PROXY = enum.auto()
    HOST = enum.auto()


Blockable = Literal["pictures", "media", "fonts", "trackers"]
Attachment = Literal["html", "screenshot", "pdf"]
Pixels = Annotated[int, Meta(ge=200, le=8000)]
Selector = Annotated[str, Meta(extra={"means": Meaning.SELECTOR})]
BrowserSelector = Annotated[str, Meta(extra={"means": Meaning.BROWSER_SELECTOR})]
Locale = Annotated[str, Meta(extra={"means": Meaning.LOCALE})]
HeaderName = Annotated[str, Meta(extra={"means": Meaning.HEADER_NAME})]
HeaderValue = Annotated[str, Meta(extra={"means": Meaning.HEADER_VALUE})]
Proxy = Annotated[str, Meta(extra={"means": Meaning.PROXY})]
Host = Annotated[str, Meta(extra={"means": Meaning.HOST})]


class Viewport(Struct, frozen=True, forbid_unknown_fields=True):
    width: Pixels = 1280
    height: Pixels = 900


class Profile(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    description: str = ""
    # "main" picks the main content, "docs" keeps all of the main region, and "all" keeps all that can be seen.
    content: Literal["main", "docs", "all"] = "main"
    keep: tuple[Selector, ...] = ()  # what they match is the content, in place of our choice
    drop: tuple[Selector, ...] = ()
    wait_for: BrowserSelector | None = None
    scroll: Annotated[int, Meta(ge=0, le=10_000)] = 10  # screens to follow a list that keeps growing
    render: bool = True
    viewport: Viewport = Viewport()
    locale: Locale = "en-US"
    user_agent: HeaderValue | None = None
    headers: dict[HeaderName, HeaderValue] = {}
    proxy: Proxy | None = None
    block: tuple[Blockable, ...] = ("pictures", "media", "fonts", "trackers")
    save: tuple[Attachment, ...] = ()
    fields: dict[str, Field] = {}
    login: LoginRule | None = None
    steps: tuple[Step, ...] = ()  # none means one visit
    watch: WatchRules = WatchRules()
    notify: tuple[Target, ...] = ()
    hosts: dict[Host, Settings] = {}

    @property
    def opens_with_visit(self) -> bool:
        """Whether every item begins with a visit of its own URL that is safe to repeat, and so needs no checkpoint."""
        return opens_with_visit(self.steps)

    @property
    def logins(self) -> list[LoginRule]:
        return [rule for profile in (self, *map(self.for_host, self.hosts)) if (rule := profile.login)]

    def with_settings(self, settings: Settings) -> Self:
        """This profile with `settings` laid over it. An empty header takes back an inherited one."""
        both = merged(msgspec.to_builtins(self), settings)
        both["headers"] = {name: value for name, value in both["headers"].items() if value}
        return msgspec.convert(both, type(self))

    def for_host(self, hostname: str) -> Self:
        """This profile with the overrides for `hostname` and its parent domains, the most exact last."""
        if not self.hosts:
            return self
        profile = msgspec.structs.replace(self, hosts={})
        labels = hostname.removesuffix(".").split(".")
        for start in reversed(range(len(labels))):
            if overrides := self.hosts.get(".".join(labels[start:])):
                profile = profile.with_settings(overrides)
        return profile


def merged(under: Settings, over: Settings) -> Settings:
    """Tables merge key by key. Every other value, a list or a field included, replaces the one under it."""
    both = dict(under)
    for key, value in over.items():
        if not (isinstance(value, dict) and isinstance(both.get(key), dict)):
            both[key] = value
        else:
            both[key] = both[key] | value if key == "fields" else merged(both[key], value)
    return both
