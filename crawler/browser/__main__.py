"""The browser's process: takes loads from the supervisor, and dies with it.

Playwright speaks only asyncio, and killing this process is the one sure cure for a frozen browser or driver.
"""

import asyncio
import contextlib
import functools
import gc
import os
import socket
import sys
import traceback

from playwright.async_api import Error, Playwright, async_playwright

from crawler.browser.attempt import CRASHED, Attempt
from crawler.browser.launch import DidNotStart
from crawler.browser.pool import Pool
from crawler.children import messages as say
from crawler.children.framing import Unpacker, pack
from crawler.children.orphan import die, die_with_parent, yield_to_others
from crawler.model.errors import CannotGoOn
from crawler.model.failure import Cause, Failure

BEAT_SECONDS = 0.25
_ANSWER_SECONDS = 3.0
_SEATING_SECONDS = 75.0  # more than a launch is allowed


class Server:
    def __init__(self, playwright: Playwright, writer: asyncio.StreamWriter, tasks: asyncio.TaskGroup) -> None:
        self._pool = Pool(playwright, stuck=die)
        self._writer = writer
        self._tasks = tasks
        self._loads: dict[int, asyncio.Task[None]] = {}
        self._answers: dict[tuple[int, str], asyncio.Future[Failure | None]] = {}

    def _send(self, message: say.FromBrowser) -> None:
        self._writer.write(pack(message))

    def hear(self, message: say.ToBrowser) -> None:
        match message:
            case say.Warm():
                self._pool.warm(message.load, message.tabs)
            case say.Load():
                self._loads[message.id] = self._tasks.create_task(self._load(message))
            case say.Cancel() if message.id in self._loads:
                self._loads.pop(message.id).cancel()
            case say.Follow() if (message.id, message.url) in self._answers:
                self._answers.pop((message.id, message.url)).set_result(message.refusal)

    async def beat(self) -> None:
        while True:
            await asyncio.sleep(BEAT_SECONDS)
            await self._pool.ping()
            self._send(say.Beat())

    async def _load(self, load: say.Load) -> None:
        # A call can be lost while the driver and the browser go on answering others, which no beat would show.
        last_resort = asyncio.get_running_loop().call_later(_SEATING_SECONDS + load.request.timeout, die)
        try:
            loaded = await self._attempt(load)
        except CannotGoOn as error:
            loaded = say.Loaded(unfit=str(error))
        except (DidNotStart, Error) as error:
            loaded = say.Loaded(failure=Failure(Cause.CRASH, str(error).partition("\n")[0]), began=False)
        finally:
            last_resort.cancel()
        if self._loads.pop(load.id, None):
            loaded.id = load.id
            self._send(loaded)
        if not loaded.began:
            die()  # the driver may be what has gone

    async def _attempt(self, load: say.Load) -> say.Loaded:
        async with self._pool.seat(load) as (seat, offer):
            assert seat.tab

            def ending() -> None:
                offer()
                self._send(say.Stage(load.id, "ending"))

            self._send(say.Stage(load.id, "loading"))
            asked = functools.cache(lambda: self._send(say.Stage(load.id, "asked")))
            may_follow = functools.partial(self._may_follow, load.id)
            attempt = Attempt(seat.tab, load, asked=asked, ending=ending, may_follow=may_follow)
            loaded = await attempt.run()
            seat.mess, seat.origins = attempt.mess, attempt.traffic.origins
            try:
                if loaded.failure and loaded.failure.cause in (Cause.TIMEOUT, Cause.NO_ANSWER):
                    await asyncio.wait_for(self._pool.ping(), _ANSWER_SECONDS)  # or the page is not to blame
                elif load.request.login and loaded.failure is not CRASHED:
                    loaded.cookies = [dict(cookie) for cookie in await seat.tab.page.context.cookies()]
            except TimeoutError:
                die()
            return loaded

    async def _may_follow(self, load: int, url: str) -> Failure | None:
        if (load, url) not in self._answers:
            self._answers[load, url] = asyncio.get_running_loop().create_future()
            self._send(say.MayFollow(load, url))
        return await asyncio.shield(self._answers[load, url])


async def serve(channel: socket.socket) -> None:
    reader, writer = await asyncio.open_connection(sock=channel, limit=2**20)
    os.environ["NODE_OPTIONS"] = "--max-semi-space-size=2"  # the driver needs little room to pass messages on
    os.environ["MALLOC_ARENA_MAX"] = "1"
    playwright = await async_playwright().start()
    gc.freeze()
    async with asyncio.TaskGroup() as tasks:
        server = Server(playwright, writer, tasks)
        tasks.create_task(server.beat())
        unpacker: Unpacker[say.ToBrowser] = Unpacker(say.ToBrowser)
        with contextlib.suppress(ConnectionError):
            while data := await reader.read(2**20):
                for message in unpacker.feed(data):
                    server.hear(message)
        die()


def _tells_of_a_death(error: BaseException) -> bool:
    """Playwright raises a bare Exception when its driver has gone."""
    return isinstance(error, ConnectionError | Error) or type(error) is Exception


async def main(channel: socket.socket) -> None:
    """Dies inside the loop, since winding it down waits for tasks that may never end."""
    try:
        await serve(channel)
    except* Exception as group:  # noqa: BLE001
        if bugs := group.split(_tells_of_a_death)[1]:
            traceback.print_exception(bugs)
    die()


if __name__ == "__main__":
    yield_to_others()
    die_with_parent()
    asyncio.run(main(socket.socket(fileno=int(sys.argv[1]))))
