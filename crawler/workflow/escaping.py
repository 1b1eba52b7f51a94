"""Joining a template's parts into a URL or a selector, in such a way that a value stays text."""

import re
from collections.abc import Sequence
from typing import Any, NamedTuple
from urllib.parse import quote

from ada_url import URL

from crawler.workflow.values import ExpressionError, as_text

LONGEST_VALUE = 65_536


class Filled(NamedTuple):
    value: Any
    source: str  # the template, for messages

    @property
    def text(self) -> str:
        text = as_text(self.value)
        if len(text) > LONGEST_VALUE:
            raise self.refused(f"is over {LONGEST_VALUE:,} characters long. Cut it with [:200]")
        return text.encode(errors="replace").decode()

    def refused(self, cause: str) -> ExpressionError:
        return ExpressionError(f"a value in {self.source[:100]!r} {cause}.")


Part = str | Filled  # the profile's own text, or a value

_HOLE = "\0"  # stands for a value while the text around it is looked at
_CSS_STRING = re.compile(r"""\\.|"(?:[^"\\]|\\.)*+"|'(?:[^'\\]|\\.)*+'""", re.S)
_XPATH_PIECE = re.compile(r""""[^"]*+"|'[^']*+'|\0""")


def is_link(value: Any) -> bool:
    if not (isinstance(value, str) and re.match(r"(?ai)\s*+https?://", value)):
        return False
    return value.encode(errors="replace").decode() == value and URL.can_parse(value)


def url(parts: Sequence[Part]) -> str:
    """A value at the very start is the base. All others are percent-encoded."""
    base, rest = (parts[0], parts[1:]) if isinstance(parts[0], Filled) else (None, parts)
    text = "".join(part if isinstance(part, str) else quote(part.text, safe="") for part in rest)
    if values := [part for part in rest if isinstance(part, Filled)]:
        _check_segments(text, _outline(rest), values[0])
    if base is not None:
        if not is_link(base.text):
            raise base.refused('starts the URL, and is not an http or https URL. Read links with type = "url"')
        text = _extended(URL(base.text), text)
    if not is_link(text):
        raise ExpressionError('the url is not an http or https URL. Start it with "https://" or with "{{ url }}".')
    return URL(text).href


def _check_segments(text: str, outline: str, value: Filled) -> None:
    if re.match(r"[^/]*//[^/?#]*[^/?#.:\0-]\0+(?:[/?#]|$)", outline):
        raise value.refused("would become part of the host's name. Put a / before it")
    made, planned = (re.split(r"[/\\]", re.split(r"[?#]", one)[0]) for one in (text, outline))
    for segment, plan in zip(made, planned, strict=True):
        # A browser resolves dots even when they are percent-encoded, so there is no safe way to write them.
        if _HOLE in plan and segment.strip().lower().replace("%2e", ".") in ("", ".", ".."):
            raise value.refused('is empty, "." or "..", which would lead to another path. Guard the step with if')


def _extended(base: URL, more: str) -> str:
    """A path goes on the end of the base's path, and a query after its query."""
    if not more:
        return base.href
    more, _, fragment = more.partition("#")
    path, _, query = ("", "", more[1:]) if more.startswith("&") else more.partition("?")
    own_query = base.search.removeprefix("?")
    base.hash = ""
    if own_query and path and not path.startswith("/"):
        stem, own_query = base.href, ""  # as in "{{ search }}{{ term }}", where the base ends with ?q=
    else:
        stem = base.href.partition("?")[0]
    stem = (stem.removesuffix("/") if path.startswith("/") else stem) + path
    query = "&".join(filter(None, (own_query, query)))
    return stem + (f"{'&' if '?' in stem else '?'}{query}" if query else "") + (f"#{fragment}" if fragment else "")


def css(parts: Sequence[Part]) -> str:
    """Hex escapes mean the same in a name and between either kind of quotes."""
    made = ""
    for part in parts:
        if isinstance(part, str):
            made += part
            continue
        text, bare = part.text, _CSS_STRING.sub("_", made)
        quoted = bool(re.search("[\"']", bare))
        if bare.endswith("\\"):
            raise part.refused("follows a backslash, which would undo its escaping. Take the backslash out")
        if not quoted and re.search(r"(?i):nth-[a-z-]+\([-+\dn\s]*$", bare):
            if not re.fullmatch("[0-9]+", text):
                raise part.refused("counts elements, and is not a whole number. Guard the step with if")
            made += text
        elif not quoted and not text:
            raise part.refused("is empty, so the selector would match something else. Guard the step with if")
        else:
            made += re.sub(r"^[0-9-]|[^\w-]", lambda odd: f"\\{ord(odd[0]):06x} ", text)
    return made


def xpath(parts: Sequence[Part]) -> str:
    """XPath has no escapes, so a quoted text that holds a value is written anew as a whole."""
    values = iter([part for part in parts if isinstance(part, Filled)])

    def written(piece: re.Match[str]) -> str:
        if piece[0] == _HOLE:
            part = next(values)
            return part.text if type(part.value) in (int, float) else _xpath_text(part.text)
        return _xpath_text(re.sub(_HOLE, lambda _: next(values).text, piece[0][1:-1]))

    return _XPATH_PIECE.sub(written, _outline(parts))


def _xpath_text(text: str) -> str:
    if "'" not in text:
        return f"'{text}'"
    return f'"{text}"' if '"' not in text else "concat('" + text.replace("'", "', \"'\", '") + "')"


def _outline(parts: Sequence[Part]) -> str:
    return "".join(part.replace(_HOLE, "\ufffd") if isinstance(part, str) else _HOLE for part in parts)
