"""One frame's document, as seen through our page scripts."""

import functools
import re
from collections.abc import Iterator
from importlib.resources import files
from typing import Any

import msgspec
import orjson

from crawler.browser.readiness import Sight
from crawler.browser.relay import Session

_SCRIPTS = ("marks.js", "content.js", "scroll.js", "look.js")


class Replaced(Exception):
    """The frame has gone on to another document."""


@functools.cache
def page_script(name: str) -> str:
    """The script less its comments and indentation, since it is sent again for every page."""
    return re.sub(r"(?m)^\s*(//.*\n\s*)*", "", files(__package__).joinpath(name).read_text(encoding="utf-8"))


def well_formed(text: str) -> str:
    """A page's text can hold lone surrogates, which UTF-8 cannot."""
    try:
        text.encode()
    except UnicodeEncodeError:
        return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
    return text


class Document:
    def __init__(self, session: Session, frame: str) -> None:
        self.session = session
        self.frame = frame
        self.adopted = False
        self.frame_nodes: list[int] = []  # the elements of its frames, as of the last look that took it
        self._world: int | None = None
        self._node = 0

    async def look(self, **options: object) -> Sight:
        result = await self._run(
            f"look({orjson.dumps(options).decode()})", serializationOptions={"serialization": "deep", "maxDepth": 1}
        )
        sight, *nodes = (member["value"] for member in result["deepSerializedValue"]["value"])
        self._node, *self.frame_nodes = (node["backendNodeId"] for node in nodes)
        return msgspec.json.decode(sight, type=Sight)

    async def call(self, method: str, *arguments: object) -> Any:
        result = await self._run(f"{method}(...{orjson.dumps(arguments).decode()})", returnByValue=True)
        return result.get("value")

    async def html(self) -> str:
        reply = await self.session.send("DOM.getOuterHTML", {"backendNodeId": self._node, "includeShadowDOM": True})
        return well_formed(reply["outerHTML"])

    async def frame_of(self, node: int) -> str | None:
        frame: str | None = (await self.session.send("DOM.describeNode", {"backendNodeId": node}))["node"].get(
            "frameId"
        )
        return frame

    async def adopt_declared_roots(self, html: str) -> bool:
        """Show our scripts the shadow roots that came with the HTML. Says whether there were any new to them."""
        if self.adopted or "<template shadowrootmode=" not in html:
            return False
        self.adopted = True
        roots = []
        if '<template shadowrootmode="closed"' in html:  # no script can find these
            tree = await self.session.send(
                "DOM.describeNode", {"backendNodeId": self._node, "depth": -1, "pierce": True}
            )
            for node in _closed_roots(tree["node"]):
                root = await self.session.send(
                    "DOM.resolveNode", {"backendNodeId": node, "executionContextId": self._world}
                )
                roots.append({"objectId": root["object"]["objectId"]})
        call = {"functionDeclaration": "(...roots) => crawler.adopt(...roots)", "arguments": roots}
        await self.session.send("Runtime.callFunctionOn", call | {"executionContextId": self._world})
        return True

    async def _run(self, call: str, **options: object) -> dict[str, Any]:
        source = f"crawler.{call}"
        if self._world is None:
            world = await self.session.send("Page.createIsolatedWorld", {"frameId": self.frame, "worldName": "crawler"})
            self._world = world["executionContextId"]
            # An element's id can shadow a global, but never one that is the window's own.
            scripts = "\n".join(map(page_script, _SCRIPTS))
            source = f"if (!Object.hasOwn(window, 'crawler')) window.crawler = (() => {{{scripts}}})();\n{source}"
        reply = await self.session.send(
            "Runtime.evaluate", {"expression": source, "contextId": self._world, "awaitPromise": True, **options}
        )
        if details := reply.get("exceptionDetails"):
            description = details.get("exception", {}).get("description", details["text"])
            if description.startswith("ReferenceError: crawler"):
                raise Replaced
            raise PageScriptError(description.partition("\n")[0])
        result: dict[str, Any] = reply["result"]
        return result


class PageScriptError(Exception):
    """The page is one that our scripts cannot read."""


def _closed_roots(top: dict[str, Any]) -> Iterator[int]:
    waiting = [top]
    while waiting:
        node = waiting.pop()
        if node.get("shadowRootType") == "closed":
            yield node["backendNodeId"]
        waiting += node.get("children", []) + node.get("shadowRoots", [])
