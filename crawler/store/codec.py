"""How keys and values are spelled in the store. docs/store.md lists the tables."""

import hashlib
import struct
import sys
from typing import TypeVar

import msgspec
import orjson

from crawler.model.job import NEVER, Item, Job

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

T = TypeVar("T")

UNDECODABLE = (orjson.JSONDecodeError, msgspec.DecodeError, zstd.ZstdError, struct.error, UnicodeDecodeError)

NUMBER = struct.Struct(">I")
PAIR = struct.Struct(">II")
# Job, lane, rank, position, run. The rank counts setbacks, so a page that has had one goes behind the others.
TODO_KEY = struct.Struct(">IIBII")
# Job and due time in milliseconds. The item's to-do key follows.
ALARM_KEY = struct.Struct(">IQ")
UNFINISHED = b"!"  # the suffix of the body that holds a failed workflow's outputs


def encode(value: object) -> bytes:
    return orjson.dumps(value, default=msgspec.to_builtins)


def decode(data: bytes, kind: type[T]) -> T:
    return msgspec.convert(orjson.loads(data), kind)


def compress(data: bytes) -> bytes:
    return zstd.compress(data, options={zstd.CompressionParameter.checksum_flag: 1})


def decompress(data: bytes) -> bytes:
    return zstd.decompress(data)


def digest(text: str) -> bytes:
    """A fixed-size stand-in for `text`, since an LMDB key holds 511 bytes at most."""
    return hashlib.blake2b(text.encode(errors="surrogatepass"), digest_size=16).digest()


def job_prefix(job: Job) -> bytes:
    return NUMBER.pack(job.id)


def url_key(job: Job, url: str) -> bytes:
    return job_prefix(job) + digest(url)


def wait_key(job_id: int, key: str) -> bytes:
    return NUMBER.pack(job_id) + digest(key)


class _Row(msgspec.Struct, array_like=True, omit_defaults=True):
    """What an item holds beyond its key. Defaults at the end are left out."""

    url: str
    attempts: int = 0
    strikes: int = 0
    turn: int = 0
    owner: str | None = None
    wait: str | None = None
    refused: bool = False
    looked: bool = False
    level: int = 0


def todo_key(item: Item) -> bytes:
    return TODO_KEY.pack(item.job, item.lane, min(item.attempts + item.strikes, 255), item.position, item.run)


def todo_value(item: Item) -> bytes:
    return msgspec.json.encode(_Row(*(getattr(item, name) for name in _Row.__struct_fields__)))


def fresh_row(job: Job, lane: int, position: int, url: str) -> tuple[bytes, bytes]:
    return TODO_KEY.pack(job.id, lane, 0, position, 0), msgspec.json.encode(_Row(url))


def alarm_prefix(job_id: int, due: float) -> bytes:
    """The time is rounded up, so that no alarm is early. One that was read from a key gives that key again."""
    milliseconds = round(min(max(due, 0), NEVER) * 1000)
    return ALARM_KEY.pack(job_id, milliseconds + (milliseconds / 1000 < due < NEVER))


def alarm_key(item: Item, due: float) -> bytes:
    return alarm_prefix(item.job, due) + todo_key(item)


def alarm_due(key: bytes) -> float:
    due: int = ALARM_KEY.unpack_from(key)[1]
    return due / 1000


def read_item(job: Job, key: bytes, value: bytes) -> Item:
    """The item in a row of the to-do table or of the alarms."""
    _, lane, _, position, run = TODO_KEY.unpack(key[-TODO_KEY.size :])
    row = msgspec.structs.asdict(decode(value, _Row))
    return Item(job=job.id, cycle=job.cycle, lane=lane, position=position, run=run, **row)
