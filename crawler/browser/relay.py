"""Protocol sessions with tabs that Playwright is not attached to, carried through its session with the browser."""

import asyncio
import inspect
import itertools
import json
from collections.abc import Callable
from typing import Any, Protocol

from playwright.async_api import CDPSession, Error

Message = dict[str, Any]


class Session(Protocol):
    async def send(self, method: str, params: Message | None = None) -> Message: ...


class Relayed:
    def __init__(self, root: CDPSession, session_id: str) -> None:
        self.on_event: Callable[[Message], None] = lambda message: None
        self.on_loss: Callable[[], None] = lambda: None
        self._root = root
        self._id = session_id
        self._numbers = itertools.count(1)
        self._replies: dict[int, asyncio.Future[Message]] = {}
        self._lost = False

    async def send(self, method: str, params: Message | None = None) -> Message:
        if self._lost:
            raise Error(f"{method}: the tab has gone")
        number = next(self._numbers)
        self._replies[number] = asyncio.get_running_loop().create_future()
        message = json.dumps({"id": number, "method": method, "params": params or {}})
        try:
            await self._root.send("Target.sendMessageToTarget", {"sessionId": self._id, "message": message})
            reply = await self._replies[number]
        finally:
            del self._replies[number]
        if "error" in reply:
            raise Error(f"{method}: {reply['error']['message']}")
        result: Message = reply["result"]
        return result

    def hear(self, text: str) -> None:
        message = json.loads(text)  # a page's text can hold lone surrogates, which orjson refuses
        if "id" in message:
            if (reply := self._replies.get(message["id"])) and not reply.done():
                reply.set_result(message)
        elif message["method"] == "Inspector.targetCrashed":
            self.lose()
        else:
            self.on_event(message)

    def lose(self) -> None:
        self._lost = True
        self.on_loss()
        for reply in self._replies.values():
            if not reply.done():
                reply.set_result({"error": {"message": "the tab has gone"}})


class Relay:
    """Playwright cannot address a flat session that it did not open, so these are of the nested kind."""

    def __init__(self, root: CDPSession) -> None:
        self.root = root
        self._sessions: dict[str, Relayed] = {}

        def received(event: Message) -> None:
            if session := self._sessions.get(event["sessionId"]):
                session.hear(event["message"])

        # Playwright asks for a listener's signature at every event, and working it out is a tenth of this process.
        vars(received)["__signature__"] = inspect.signature(received)
        root.on("Target.receivedMessageFromTarget", received)
        root.on("Target.detachedFromTarget", self._detached)

    async def attach(self, target: str) -> Relayed:
        session_id = (await self.root.send("Target.attachToTarget", {"targetId": target}))["sessionId"]
        session = self._sessions[session_id] = Relayed(self.root, session_id)
        return session

    def _detached(self, event: Message) -> None:
        if session := self._sessions.pop(event["sessionId"], None):
            session.lose()
