"""Checking what a program has passed, which no type checker need have seen."""

import os
from collections.abc import Iterable
from pathlib import Path
from typing import TypeVar

import msgspec

from crawler.api.stores import PathLike
from crawler.api.wording import rewording
from crawler.model.errors import BadInput
from crawler.operations.submit import Options

T = TypeVar("T")

Urls = Iterable[str] | PathLike
Patterns = Iterable[str] | str | None


def checked(kind: type[T], /, **values: object) -> T:
    try:
        with rewording():
            return msgspec.convert(values, kind)
    except msgspec.ValidationError as error:
        cause, _, name = str(error).partition(" - at `$.")
        raise BadInput(f"{name.rstrip('`')}: {cause}.") from None


def options_of(**values: object) -> Options:
    return checked(Options, **values)


def patterns(given: Patterns) -> list[str] | None:
    return None if given is None else [given] if isinstance(given, str) else list(given)


def entries(urls: Urls) -> list[str] | str:
    """An entry that is no text, such as the None or NaN of an empty cell, becomes an unusable one."""
    if isinstance(urls, os.PathLike):
        return str(Path(urls).expanduser().absolute())
    if isinstance(urls, str):
        return urls
    if isinstance(urls, bytes) or not isinstance(urls, Iterable):
        raise BadInput(f"urls: this is {type(urls).__name__}. Give a list of URLs, one URL, or the path of a file.")
    return [_entry(url) for url in urls]


def _entry(url: object) -> str:
    if isinstance(url, os.PathLike):
        raise BadInput(f"urls: {url} is a path inside a list. Pass the path of one file by itself.")
    return str(url)
