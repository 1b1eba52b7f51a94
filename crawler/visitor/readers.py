"""The readers' processes: started when there is a queue, and replaced when they die."""

import os

import psutil
import trio

from crawler.children.messages import Read
from crawler.children.spawn import READER
from crawler.model.failure import Cause, Failure
from crawler.model.visit import Result
from crawler.visitor.channel import Channel
from crawler.visitor.health import is_frozen

LONGEST_READ = 120.0
_LOOK_SECONDS = 0.5


class Readers:
    def __init__(self) -> None:
        # A page takes several times longer to load than to read, so most cores are left to the browser.
        self._room = trio.Semaphore(max((os.cpu_count() or 1) // 3, 1))
        self._idle: list[Channel[Result]] = []

    def warm(self) -> None:
        if not self._idle:
            self._idle.append(Channel(READER, Result))

    async def read(self, message: Read) -> Result:
        """A reader may have died idle, so the snapshot gets a second one before its page is blamed."""
        async with self._room:
            with trio.move_on_after(LONGEST_READ):
                return (
                    await self._read_on(self._idle.pop() if self._idle else Channel(READER, Result), message)
                    or await self._read_on(Channel(READER, Result), message)
                    or Result(failure=Failure(Cause.CRASH, "the reader crashed"))
                )
        return Result(failure=Failure(Cause.UNREADABLE, f"the page took over {LONGEST_READ:g} s to turn into Markdown"))

    async def _read_on(self, reader: Channel[Result], message: Read) -> Result | None:
        results = None
        try:
            async with trio.open_nursery() as nursery:
                nursery.start_soon(_kill_if_frozen, reader.pid)
                await reader.send(message)
                results = await reader.receive()
                nursery.cancel_scope.cancel()
        finally:
            if results:
                self._idle.append(reader)
            else:
                await reader.kill()
        return results[0] if results else None

    async def close(self) -> None:
        while self._idle:
            await self._idle.pop().kill()


async def _kill_if_frozen(pid: int) -> None:
    while True:
        await trio.sleep(_LOOK_SECONDS)
        if is_frozen(process := psutil.Process(pid)):
            process.kill()
