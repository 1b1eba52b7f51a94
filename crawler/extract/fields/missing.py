"""How each part of reading a field says that it has no sure value."""

from collections.abc import Iterable
from typing import TypeVar

T = TypeVar("T")

_SHOWN = 60


class Missing(Exception):
    """The message is the reason that the record gives."""


def quoted(text: str) -> str:
    line = " ".join(text[: 4 * _SHOWN].split())
    return f'"{line[:_SHOWN]}…"' if len(line) > _SHOWN else f'"{line}"'


def the_only(values: Iterable[T], kind: str, text: str) -> T:
    """The one value that `text` holds, however often it is repeated."""
    found = list(values)
    if not found:
        raise Missing(f"{quoted(text)} holds no {kind}")
    if any(value != found[0] for value in found):
        raise Missing(f"{quoted(text)} holds more than one {kind}. Narrow it with a selector or a pattern")
    return found[0]
