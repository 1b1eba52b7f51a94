"""What people are told of, and where."""

import base64
import os
from typing import Any, Literal, get_args

from msgspec import Struct

Kind = Literal["changed", "alert", "added", "removed", "broken", "approval", "step"]
KINDS: tuple[Kind, ...] = get_args(Kind)
PRESSING: tuple[Kind, ...] = ("alert", "approval", "step")
FROM_ENVIRONMENT = "env:"
NEEDS_APPRISE = "mail and chat need apprise, which is not installed. Install crawler with its notify extra"


class Notice(Struct, frozen=True, kw_only=True, omit_defaults=True):
    kind: Kind
    url: str  # with no password
    summary: str  # one line of plain text
    detail: str = ""  # plain text, such as a diff
    data: dict[str, Any] = {}  # for programs


class Target(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True, omit_defaults=True):
    """One of `webhook` and `apprise` is set. Either is a secret, as most hold a token."""

    webhook: str | None = None
    apprise: str | None = None
    secret: str | None = None
    kinds: tuple[Kind, ...] = KINDS

    @property
    def address(self) -> str:
        return self.webhook or self.apprise or ""


def revealed(setting: str) -> str:
    """The value of one of a target's keys. The ValueError says that its variable is not set."""
    if not (setting := setting.strip()).startswith(FROM_ENVIRONMENT):
        return setting
    name = setting.removeprefix(FROM_ENVIRONMENT).strip()
    if not (name.isascii() and name.isidentifier()):
        raise ValueError("what follows env: is not the name of a variable. Write it like env:HOOK_SECRET")
    if not (value := os.environ.get(name, "").strip()):
        raise ValueError(f"the environment variable {name} is not set. Set it where crawler runs")
    return value


def webhook_url(setting: str) -> str:
    """Raises ValueError."""
    from ada_url import URL  # every profile imports this module

    text = revealed(setting)
    if not URL.can_parse(text) or URL(text).protocol not in ("http:", "https:"):
        raise ValueError("this is not an http or https URL. Write it like https://example.com/hook")
    return URL(text).href


def signing_key(setting: str) -> bytes:
    """A secret is base64 after whsec_, as Standard Webhooks has it, or else stands for itself. Raises ValueError."""
    secret = revealed(setting)
    key = secret.encode(errors="surrogateescape")
    if secret.startswith("whsec_"):
        try:
            key = base64.b64decode(key[6:].rstrip(b"=") + b"=" * (-len(key[6:].rstrip(b"=")) % 4), validate=True)
        except ValueError:
            raise ValueError("what follows whsec_ is not base64. Copy the secret again") from None
    if not key:
        raise ValueError("the secret is empty. Fill it in, or take it out")
    return key


class Message(Struct, frozen=True, kw_only=True):
    """What a target is sent in one go: a notice, or a digest of many. Every attempt sends the same."""

    id: str
    at: float
    cycle: int
    notices: list[Notice]  # the first of them, if there are many
    counts: dict[Kind, int]  # of them all

    @property
    def count(self) -> int:
        return sum(self.counts.values())


class Undelivered(Struct, frozen=True):
    """Why an attempt failed, in words that hold no secret."""

    error: str
    retry_after: str | None = None  # the header, as the server wrote it
    # "message" if another message might be taken, and "rules" if this crawler may never send there.
    blame: Literal["target", "message", "rules"] = "target"
