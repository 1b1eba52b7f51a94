"""Talking to a child process from trio."""

import contextlib
from typing import Any, Generic, TypeVar

import trio

from crawler.children.framing import Unpacker, pack
from crawler.children.spawn import spawn

T = TypeVar("T")

_GONE = (trio.BrokenResourceError, trio.ClosedResourceError)


class Channel(Generic[T]):
    """A child that has died shows as the end of its messages. Sending to it is not an error."""

    def __init__(self, module: str, incoming: Any) -> None:
        self._child = spawn(module)
        self.pid = self._child.process.pid
        self._stream = trio.SocketStream(trio.socket.from_stdlib_socket(self._child.channel))
        self._unpacker: Unpacker[T] = Unpacker(incoming)
        self._sending = trio.StrictFIFOLock()

    async def send(self, message: object) -> None:
        async with self._sending:
            with contextlib.suppress(*_GONE):
                await self._stream.send_all(pack(message))

    async def receive(self) -> list[T] | None:
        """The next messages, or None if there will be no more."""
        with contextlib.suppress(*_GONE):
            while data := await self._stream.receive_some(2**20):
                if messages := list(self._unpacker.feed(data)):
                    return messages
        return None

    async def kill(self) -> None:
        with trio.CancelScope(shield=True):
            await self._stream.aclose()
            await trio.to_thread.run_sync(self._child.kill)
