"""A reader's process: snapshots in, results out.

Extraction holds the GIL, and runs native code on hostile input. Here it can neither stall the supervisor nor crash it.
"""

import contextlib
import gc
import os
import socket
import sys

from msgspec.structs import replace

from crawler.children.framing import Unpacker, pack
from crawler.children.messages import Read
from crawler.children.orphan import die, die_with_parent, yield_to_others
from crawler.extract import extract, wall
from crawler.extract.fields.reading import read_fields
from crawler.extract.fields.source import Source
from crawler.logins.lapse import lapse
from crawler.model.failure import Cause, Failure
from crawler.model.visit import Result


def read(message: Read) -> Result:
    request, snapshot = message.request, message.snapshot
    source, blocked = Source(snapshot), wall(snapshot)
    if failure := lapse(request, snapshot, message.failure, None if blocked else source) or blocked:
        return Result(failure=failure)
    content = message.failure or extract(snapshot, request.profile)
    if isinstance(content, Failure) and (content.cause is not Cause.NO_CONTENT or not snapshot.body):
        return Result(failure=content)
    fields, missing = read_fields(request.fields, source)
    fields |= message.values
    missing = {path: reason for path, reason in missing.items() if path not in message.values}
    missing |= {name: "the script returned nothing" for name, value in message.values.items() if value is None}
    if isinstance(content, Failure):
        # A blank page answers "false" to every question of whether something exists.
        if all(value is None or value is False for value in fields.values()):
            return Result(failure=content)
        content = source.metadata
    return Result(content=replace(content, fields=fields, missing=missing))


def serve(channel: socket.socket) -> None:
    unpacker: Unpacker[Read] = Unpacker(Read)
    gc.freeze()
    with contextlib.suppress(ConnectionError):
        while data := channel.recv(2**20):
            for message in unpacker.feed(data):
                channel.sendall(pack(read(message)))


if __name__ == "__main__":
    os.nice(5)  # a tab that is kept waiting holds up the crawl, and a snapshot does not
    yield_to_others()
    die_with_parent()
    serve(socket.socket(fileno=int(sys.argv[1])))
    die()
