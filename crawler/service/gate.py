"""What every request passes before it is routed: the checks of its Host, Origin and token."""

import hmac
import ipaddress
import re
from collections.abc import Collection

from starlette.datastructures import Headers
from starlette.responses import Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from crawler.service.answers import refusal

POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' blob:; connect-src 'self'; "
    "base-uri 'none'; form-action 'none'; frame-ancestors 'none'"
)
HEADER_BYTES = 128 * 1024  # with the request line, whose query may hold the longest URL that a list can

_HEADERS = [
    (b"content-security-policy", POLICY.encode()),
    (b"x-content-type-options", b"nosniff"),
    (b"referrer-policy", b"no-referrer"),
    (b"cross-origin-resource-policy", b"same-origin"),
    (b"cross-origin-opener-policy", b"same-origin"),
    (b"cache-control", b"no-store"),
]
_OPEN = re.compile(r"/|/docs|/healthz|/favicon\.ico|/(?:static|downloads)/.*")
_HOST = re.compile(r"(?:\[([0-9a-f:.]+)\]|([a-z0-9._-]+?)\.?)(?::[0-9]{1,5})?")


class Gate:
    def __init__(self, app: ASGIApp, *, token: str, names: Collection[str], loopback_only: bool) -> None:
        self._app = app
        self._token = token.encode()
        self._names = {"localhost", *(name.lower().removesuffix(".") for name in names)}
        self._loopback_only = loopback_only

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                message["headers"] = [*message.get("headers", ()), *_HEADERS]
            await send(message)

        if scope["type"] == "http":
            await (self._refusal(scope) or self._app)(scope, receive, send_with_headers)
        else:
            await send({"type": "websocket.close"})

    def _refusal(self, scope: Scope) -> Response | None:
        size = len(scope["raw_path"]) + len(scope["query_string"]) + sum(len(a) + len(b) for a, b in scope["headers"])
        if size > HEADER_BYTES:
            return refusal(431, f"The URL and headers are larger than {HEADER_BYTES >> 10} KiB.")
        headers = Headers(scope=scope)
        host = headers.get("host", "").lower()
        if not self._is_ours(host):
            return refusal(403, "The Host header names another server. If the name is ours, serve with --name NAME.")
        if (origin := headers.get("origin")) is not None and origin.lower() not in (
            f"http://{host}",
            f"https://{host}",
        ):
            return refusal(403, "The Origin header names another site, whose pages may not call this service.")
        if _OPEN.fullmatch(scope["path"]):
            return None
        scheme, _, token = headers.get("authorization", "").partition(" ")
        if scheme.lower() == "bearer" and hmac.compare_digest(token.strip().encode("latin-1"), self._token):
            return None
        cause = "The token is wrong." if token else "The token is missing."
        return refusal(401, f"{cause} Send it as Authorization: Bearer TOKEN.", {"www-authenticate": "Bearer"})

    def _is_ours(self, host: str) -> bool:
        """A page can point a name of its own at this machine, but it cannot do so with an address."""
        if not (match := _HOST.fullmatch(host)):
            return False
        if (name := match[1] or match[2]) in self._names:
            return True
        try:
            return ipaddress.ip_address(name).is_loopback or not self._loopback_only
        except ValueError:
            return False
