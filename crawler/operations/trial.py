"""A page that is known to be harmless, served on loopback, by which a browser is tried."""

import contextlib
from collections.abc import AsyncIterator

import trio

from crawler.model.failure import Failure
from crawler.model.profile import Profile
from crawler.model.visit import Progress, Request, Visitor

DRAWN = "42"  # is in the page once its script has run
_ANSWER = (
    b"HTTP/1.1 200 OK\r\nContent-Type: text/html\r\nConnection: close\r\n\r\n"
    b"<p id=p></p><script>p.textContent = `This line was drawn by a script, which made ${6 * 7} of it.`</script>"
)


@contextlib.asynccontextmanager
async def open_trial_page() -> AsyncIterator[str]:
    """Gives its URL."""

    async def answer(stream: trio.SocketStream) -> None:
        with contextlib.suppress(trio.BrokenResourceError):  # the browser has crashed
            await stream.receive_some()
            await stream.send_all(_ANSWER)

    (listener,) = await trio.open_tcp_listeners(0, host="127.0.0.1")
    async with listener, trio.open_nursery() as nursery:
        nursery.start_soon(trio.serve_listeners, answer, [listener])
        yield f"http://127.0.0.1:{listener.socket.getsockname()[1]}/"
        nursery.cancel_scope.cancel()


async def load_trial_page(visitor: Visitor, like: Profile) -> Failure | None:
    """A job that needs no browser is not judged by one."""
    async with open_trial_page() as url:
        result = await visitor.visit(Request(url=url, listed=url, profile=Profile(render=like.render)), Progress())
    return result.failure
