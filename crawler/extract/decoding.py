"""Hands bodies to the parser and the decoders, so that only valid Unicode comes back."""

import re

import turbohtml
from turbohtml import Document
from turbohtml.detect import detect

SURROGATE = re.compile("[\ud800-\udfff]")


def parse_html(markup: str | bytes, charset: str | None) -> Document:
    """The tree of one document. Text came from a browser that ran scripts, so its `noscript` holds no elements."""
    return turbohtml.parse(
        valid(markup) if isinstance(markup, str) else markup,
        encoding=_declared(charset) if isinstance(markup, bytes) else None,
        positions=False,
        scripting=isinstance(markup, str),
        allow_declarative_shadow_roots=False,
    )


def text_of(body: str | bytes, charset: str | None) -> str:
    if isinstance(body, str):
        return valid(body)
    codec = f"whatwg-{declared}" if (declared := _declared(charset)) else detect(body).codec
    return body.decode(codec or "utf-8").removeprefix("\ufeff")


def valid(text: str) -> str:
    """`text` with U+FFFD for each lone surrogate, which no JSON encoder or UTF-8 file would take."""
    try:
        text.encode()  # many times faster than a search
    except UnicodeEncodeError:
        return SURROGATE.sub("\ufffd", text)
    return text


def _declared(charset: str | None) -> str | None:
    """The encoding that a header names. As in a browser, a name outside the Encoding Standard declares nothing."""
    try:
        return turbohtml.parse(b"", encoding=charset).encoding if charset else None
    except (LookupError, ValueError):
        return None
