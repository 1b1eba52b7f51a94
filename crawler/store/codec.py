"""How keys and values are spelled in the store. docs/store.md lists the tables."""

import hashlib
import struct
import sys
from typing import TypeVar

import msgspec
import orjson

from crawler.model.job import Item, Job

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

T = TypeVar("T")

UNDECODABLE = (orjson.JSONDecodeError, msgspec.ValidationError, zstd.ZstdError, struct.error, UnicodeDecodeError)

NUMBER = struct.Struct(">I")
PAIR = struct.Struct(">II")
# Job, lane, rank, position. The rank counts setbacks, which puts a page that has had one behind those that have not.
TODO_KEY = struct.Struct(">IIBI")
# Job and due time in milliseconds. The item's to-do key follows.
ALARM_KEY = struct.Struct(">IQ")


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


def todo_key(item: Item) -> bytes:
    return TODO_KEY.pack(item.job, item.lane, min(item.attempts + item.strikes, 255), item.position)


def todo_value(item: Item) -> bytes:
    return orjson.dumps((item.url, item.attempts, item.strikes))


def alarm_key(item: Item, due: float) -> bytes:
    return ALARM_KEY.pack(item.job, int(due * 1000) + 1) + todo_key(item)  # rounded up, so never early


def alarm_due(key: bytes) -> float:
    due: int = ALARM_KEY.unpack_from(key)[1]
    return due / 1000


def read_item(job: Job, key: bytes, value: bytes) -> Item:
    """The item in a row of the to-do table or of the alarms."""
    _, lane, _, position = TODO_KEY.unpack(key[-TODO_KEY.size :])
    url, attempts, strikes = decode(value, tuple[str, int, int])
    return Item(job=job.id, cycle=job.cycle, lane=lane, position=position, url=url, attempts=attempts, strikes=strikes)
