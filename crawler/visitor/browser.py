"""The supervisor's end of the browser's process: up only while there is work, and replaced when it dies or hangs."""

import itertools
import math
from collections.abc import Awaitable, Callable

import structlog
import trio
from msgspec.structs import replace

from crawler.children import messages as say
from crawler.children.spawn import BROWSER
from crawler.model.errors import CannotGoOn
from crawler.model.failure import Cause, Failure
from crawler.model.visit import Progress
from crawler.visitor.channel import Channel
from crawler.visitor.health import check_family

log = structlog.get_logger()

IDLE_SECONDS = 5.0
PAGES_PER_PROCESS = 5000  # the driver's memory only grows
_TICK_SECONDS = 0.25
# Ticks are counted and the clock is not read, so that a laptop's sleep does not look like a hang.
_SILENT_TICKS = 24
_FIRST_SILENT_TICKS = 240
_FALSE_STARTS = 8

_Mail = say.Stage | say.MayFollow | say.Loaded


class _Process:
    def __init__(self, nursery: trio.Nursery) -> None:
        self.channel: Channel[say.FromBrowser] = Channel(BROWSER, say.FromBrowser)
        self.mail: dict[int, trio.MemorySendChannel[_Mail]] = {}
        self.pages = 0
        self.alive = True
        self._patience = _FIRST_SILENT_TICKS
        self._done_at = trio.current_time()  # with its last page
        nursery.start_soon(self._live)

    async def _live(self) -> None:
        try:
            async with trio.open_nursery() as nursery:
                nursery.start_soon(self._watch, nursery.cancel_scope)
                while messages := await self.channel.receive():
                    for message in messages:
                        self._deliver(message)
                nursery.cancel_scope.cancel()
        finally:
            self.alive = False
            for box in self.mail.values():
                box.close()
            await self.channel.kill()

    def _deliver(self, message: say.FromBrowser) -> None:
        if isinstance(message, say.Beat):
            self._patience = _SILENT_TICKS
        elif box := self.mail.get(message.id):
            box.send_nowait(message)

    def finished(self, load: int) -> None:
        del self.mail[load]
        self._done_at = trio.current_time()
        self.pages += 1

    async def _watch(self, life: trio.CancelScope) -> None:
        oldest = None
        for tick in itertools.count():
            await trio.sleep(_TICK_SECONDS)
            self._patience -= 1
            if not self.mail and (
                self.pages >= PAGES_PER_PROCESS or trio.current_time() > self._done_at + IDLE_SECONDS
            ):
                break
            if tick % 2:
                continue
            # Looking through the processes is costly, so it is done only while some page is taking its time.
            lagging, oldest = oldest in self.mail, min(self.mail, default=None)
            if self._patience <= 0 or (lagging and not await trio.to_thread.run_sync(check_family, self.channel.pid)):
                log.warning("the browser has frozen, and is being replaced")
                break
        self.alive = False
        life.cancel()


class Browser:
    def __init__(self, nursery: trio.Nursery) -> None:
        self._nursery = nursery
        self._process: _Process | None = None
        self._ids = itertools.count(1)
        self._false_starts: list[_Process] = []

    def _current(self) -> _Process:
        if self._process is None or not self._process.alive or self._process.pages >= PAGES_PER_PROCESS:
            self._process = _Process(self._nursery)
        return self._process

    async def warm(self, load: say.Load, tabs: int) -> None:
        await self._current().channel.send(say.Warm(load, tabs))

    async def load(
        self, load: say.Load, progress: Progress, may_follow: Callable[[str], Awaitable[Failure | None]]
    ) -> say.Loaded:
        """A browser that dies before the page is on a tab costs the page nothing: it gets the next browser."""
        while True:
            process = self._current()
            loaded = await self._load_on(process, replace(load, id=next(self._ids)), progress, may_follow)
            if loaded.unfit:
                raise CannotGoOn(loaded.unfit)
            if loaded.began:
                self._false_starts.clear()
                return loaded
            process.alive = False
            if process not in self._false_starts:
                self._false_starts.append(process)
            if len(self._false_starts) >= _FALSE_STARTS:
                cause = loaded.failure.message if loaded.failure else ""
                self._false_starts.clear()
                raise CannotGoOn(f"The browser does not start: {cause}. `crawler doctor` may tell more.")

    async def _load_on(
        self,
        process: _Process,
        load: say.Load,
        progress: Progress,
        may_follow: Callable[[str], Awaitable[Failure | None]],
    ) -> say.Loaded:
        async def answer(url: str) -> None:
            await process.channel.send(say.Follow(load.id, url, await may_follow(url)))

        process.mail[load.id], box = trio.open_memory_channel[_Mail](math.inf)
        loaded = say.Loaded(failure=Failure(Cause.CRASH, "the browser crashed"), began=False)
        try:
            async with trio.open_nursery() as nursery:
                with trio.move_on_after(_SILENT_TICKS * _TICK_SECONDS * 2, shield=True):  # never half a message
                    await process.channel.send(load)
                async for message in box:
                    match message:
                        case say.Stage(stage="loading"):
                            loaded.began = True
                            progress.loading()
                        case say.Stage(stage="asked"):
                            progress.asked()
                        case say.Stage(stage="ending"):
                            progress.loaded()
                        case say.MayFollow():
                            nursery.start_soon(answer, message.url)
                        case say.Loaded():
                            loaded = replace(message, began=loaded.began)
                            break
                nursery.cancel_scope.cancel()
        except trio.Cancelled:
            with trio.move_on_after(_TICK_SECONDS, shield=True):
                await process.channel.send(say.Cancel(load.id))
            raise
        finally:
            process.finished(load.id)
        return loaded
