"""A reader's process: snapshots in, results out.

Extraction holds the GIL, and runs native code on hostile input. Here it can neither stall the supervisor nor crash it.
"""

import contextlib
import gc
import socket
import sys

from crawler.children.framing import Unpacker, pack
from crawler.children.messages import Read
from crawler.children.orphan import die, die_with_parent
from crawler.extract import extract, wall
from crawler.model.failure import Failure
from crawler.model.visit import Result


def read(message: Read) -> Result:
    request, snapshot = message.request, message.snapshot
    content = wall(snapshot) or message.failure or extract(snapshot, request.profile)
    if isinstance(content, Failure):
        return Result(failure=content)
    return Result(content=content)


def serve(channel: socket.socket) -> None:
    unpacker: Unpacker[Read] = Unpacker(Read)
    gc.freeze()
    with contextlib.suppress(ConnectionError):
        while data := channel.recv(2**20):
            for message in unpacker.feed(data):
                channel.sendall(pack(read(message)))


if __name__ == "__main__":
    die_with_parent()
    serve(socket.socket(fileno=int(sys.argv[1])))
    die()
