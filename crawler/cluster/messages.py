"""What supervisors and workers say to each other, and its form on the wire.

A visit is offered to all workers, claimed by one, and granted to that one. Only a grant holds the request, so the
supervisor always knows which visits may have begun, whatever the broker has lost.
"""

import sys
from collections.abc import Iterator
from typing import TypeVar

import msgspec
from msgspec import Raw, Struct

from crawler.model.failure import Cause, Failure

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

T = TypeVar("T")

VERSION = 1
MOST_BYTES = 128 * 2**20  # of one request or result, as JSON
TOO_LARGE = Failure(Cause.TOO_LARGE, f"the visit takes more than the {MOST_BYTES >> 20} MiB that a cluster carries")
UNREADABLE = Failure(Cause.UNREADABLE, "a worker and the supervisor misunderstood each other: run one version on both")
ANSWER = "answer"  # the attachment that holds what an ask has fetched

_LETTER_BYTES = 2**20  # past this, further messages go in the next letter
_PLAIN_BYTES = 2**14  # past this, a letter is compressed


class Offer(Struct):
    supervisor: str
    visit: int


class Claim(Struct, tag=True):
    visit: int


class Grant(Struct, tag=True):
    visit: int
    heard: float  # the last `Letter.at` of this worker that the supervisor has read. Its lease runs from then
    request: Raw


class Decline(Struct, tag=True):
    visit: int


class Renew(Struct, tag=True):
    """Extends the lease on `visits`, and ends every other visit that this supervisor has granted this worker."""

    visits: list[int]
    heard: float


class Alive(Struct, tag=True):
    pass


class Asked(Struct, tag=True):
    visit: int


class Loaded(Struct, tag=True):
    visit: int


class Done(Struct, tag=True):
    visit: int
    result: Raw


class Unbegun(Struct, tag=True):
    """The worker has not begun this visit, and never will."""

    visit: int


Message = Claim | Grant | Decline | Renew | Alive | Asked | Loaded | Done | Unbegun


class Letter(Struct):
    sender: str
    at: float  # on the sender's clock. Nobody else compares it with their own
    messages: list[Message]


class Refused(Exception):
    """What was read is not ours. The text never quotes it, since it may hold a secret."""


def letters(sender: str, at: float, messages: list[Message]) -> Iterator[Letter]:
    batch: list[Message] = []
    size = 0
    for message in messages:
        batch.append(message)
        size += len(message.result if type(message) is Done else message.request if type(message) is Grant else b"")
        if size > _LETTER_BYTES:
            yield Letter(sender, at, batch)
            batch, size = [], 0
    if batch:
        yield Letter(sender, at, batch)


def enclose(value: object) -> Raw | None:
    """None if it is too large. It is decoded apart from its letter, so a fault in it costs only its own visit."""
    body = msgspec.json.encode(value)
    return Raw(body) if len(body) <= MOST_BYTES else None


def decode(body: bytes | Raw, kind: type[T]) -> T:
    try:
        return msgspec.json.decode(body, type=kind)
    except (msgspec.DecodeError, UnicodeDecodeError, RecursionError):
        raise Refused("it is malformed") from None


def to_fields(value: Offer | Letter) -> tuple[bytes, ...]:
    body = msgspec.json.encode(value)
    form, body = (b"json", body) if len(body) <= _PLAIN_BYTES else (b"zstd", zstd.compress(body, level=1))
    return b"version", b"%d" % VERSION, form, body


def from_fields(fields: list[bytes], kind: type[T]) -> T:
    if len(fields) != 4 or fields[:2] != [b"version", b"%d" % VERSION]:
        raise Refused(f"it is not of version {VERSION}")
    form, body = fields[2:]
    most = MOST_BYTES + 2 * _LETTER_BYTES
    if form == b"zstd":
        try:
            body = zstd.ZstdDecompressor().decompress(body, most + 1)
        except zstd.ZstdError:
            raise Refused("it is malformed") from None
    if len(body) > most:
        raise Refused("it is too large")
    return decode(body, kind)
