"""A reader's process: snapshots in, results out.

Extraction holds the GIL, and runs native code on hostile input. Here it can neither stall the supervisor nor crash it.
"""

import contextlib
import gc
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
from crawler.model.page import Content, Masked
from crawler.model.visit import Result
from crawler.watch.ignoring import without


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
    content = replace(content, fields=fields, missing=missing)
    return Result(content=replace(content, masked=_masked(message, content, source)))


def _masked(message: Read, content: Content, source: Source) -> Masked | None:
    """A user's pattern can run for ever on a page's text. It runs here because this process has a deadline.

    This takes the ignored elements out of `source`.
    """
    request, rules = message.request, message.request.profile.watch
    if not (rules.ignore or rules.ignore_patterns):
        return None
    markdown, fields = content.markdown, content.fields
    if rules.ignore and source.is_html and (ignored := source.document.select(", ".join(rules.ignore))):
        if fields:
            for element in ignored:
                element.clear()
            read_again = read_fields(request.fields, source)[0] | message.values
            # A field that is ignored whole has not gone missing.
            fields = {
                name: "" if read_again[name] is None and value else read_again[name] for name, value in fields.items()
            }
        else:
            rest = extract(message.snapshot, replace(request.profile, drop=request.profile.drop + rules.ignore))
            markdown = rest.markdown if isinstance(rest, Content) else ""
    if fields:
        fields = {name: without(rules.ignore_patterns, value) for name, value in fields.items()}
        pairs = {name: (value, fields[name]) for name, value in content.fields.items() if value != fields[name]}
        return Masked(fields=pairs) if pairs else None
    markdown = without(rules.ignore_patterns, markdown)
    return None if markdown == content.markdown else Masked(markdown=markdown)


def serve(channel: socket.socket) -> None:
    unpacker: Unpacker[Read] = Unpacker(Read)
    gc.freeze()
    with contextlib.suppress(ConnectionError):
        while data := channel.recv(2**20):
            for message in unpacker.feed(data):
                channel.sendall(pack(read(message)))


if __name__ == "__main__":
    yield_to_others()
    die_with_parent()
    serve(socket.socket(fileno=int(sys.argv[1])))
    die()
