"""Drawing frames on demand, one tab at a time.

Chromium does not tell apart the frames that different tabs ask for, and the whole browser dies if two overlap.
"""

import asyncio
import contextlib
from collections.abc import Awaitable, Callable

from playwright.async_api import Error

from crawler.browser.relay import Session

_LONGEST_FRAME_SECONDS = 2.0


class Easel:
    def __init__(self) -> None:
        self._turn = asyncio.Lock()
        self._waiting = 0

    async def draw(self, session: Session, close: Callable[[], Awaitable[object]]) -> None:
        """A page that spins in the middle of a frame is closed, but only once it holds up another."""
        self._waiting += 1
        async with self._turn:
            self._waiting -= 1
            frame = asyncio.create_task(session.send("HeadlessExperimental.beginFrame", {"noDisplayUpdates": True}))
            with contextlib.suppress(Error):  # one that falls in a navigation is lost
                while not (await asyncio.wait([frame], timeout=_LONGEST_FRAME_SECONDS))[0]:
                    if self._waiting:
                        await close()
                await frame


EASEL = Easel()
