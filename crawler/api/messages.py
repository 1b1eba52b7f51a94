"""What passes between a program and its runner."""

from typing import Any

from msgspec import Struct

from crawler.model.job import Job
from crawler.operations.submit import Options

STOP = b"."  # after the request. An end of input without it means that the program has died


class CrawlRequest(Struct, frozen=True, kw_only=True, tag=True):
    urls: list[str] | str  # the entries of a list, or what `crawler start` would take as one argument
    job: str | None
    profile: str | None
    options: Options
    out: bytes | None
    store: bytes


class PageRequest(Struct, frozen=True, kw_only=True, tag=True):
    url: str
    profile: str
    timeout: float
    store: bytes  # only read, and only for a login that the profile names


class Begun(Struct, frozen=True, tag=True):
    job: Job
    unusable: list[str]
    is_served: bool


class Page(Struct, frozen=True, tag=True):
    record: dict[str, Any]


class Logged(Struct, frozen=True, tag=True):
    level: int
    text: str


class Refused(Struct, frozen=True, tag=True):
    message: str
    is_bad_input: bool


Request = CrawlRequest | PageRequest
Report = Begun | Page | Logged | Refused
