"""Talking to a child process from trio."""

from typing import Any, Generic, TypeVar

import trio

from crawler.children.framing import Unpacker, pack
from crawler.children.spawn import spawn

T = TypeVar("T")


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
            try:
                await self._stream.send_all(pack(message))
            except (trio.BrokenResourceError, trio.ClosedResourceError):
                pass

    async def receive(self) -> list[T] | None:
        """The next messages, or None if there will be no more."""
        try:
            while data := await self._stream.receive_some(2**20):
                if messages := list(self._unpacker.feed(data)):
                    return messages
        except (trio.BrokenResourceError, trio.ClosedResourceError):
            pass
        return None

    async def kill(self) -> None:
        with trio.CancelScope(shield=True):
            await self._stream.aclose()
            await trio.to_thread.run_sync(self._child.kill)
