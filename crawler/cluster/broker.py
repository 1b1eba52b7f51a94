"""One process's line to the broker: its inbox, its outgoing letters, and connecting again.

Nothing here is reliable. A letter is lost if either end is cut off, and `Renew` finds that out.
"""

import contextlib
import os
import re
import secrets
import socket
import ssl
from collections.abc import AsyncIterator, Awaitable, Callable
from typing import Any, NamedTuple, TypeVar

import structlog
import trio
from coredis.connection import TCPConnection, TCPLocation
from coredis.exceptions import (
    AuthenticationError,
    RedisError,
    ResponseError,
    StreamDuplicateConsumerGroupError,
)

from crawler.cluster.address import PASSWORD_VARIABLE, Address
from crawler.cluster.messages import VERSION, Letter, Message, Refused, from_fields, letters, to_fields
from crawler.model.errors import BadInput, CannotGoOn

log = structlog.get_logger()

T = TypeVar("T")
Command = tuple[Any, ...]

VISITS = f"crawler:{VERSION}:visits"  # the offers that need a tab
ASKS = f"crawler:{VERSION}:asks"  # and those that need none
GROUP = "crawler"

BEAT_SECONDS = 1.0
LEASE_BEATS = 5  # a request leaves for its host within this long of its worker's last word that was answered, or never
LOST_BEATS = 8  # a worker that is silent for this long is given up on
KEY_BEATS = 15  # a stream outlives its last reader by this long
_SEND_BEATS = 120  # nothing comes back while a large result goes up


def beats(count: float) -> float:
    return count * BEAT_SECONDS


def milliseconds(count: float) -> int:
    return round(1000 * beats(count))


def inbox_of(name: str) -> str:
    return f"crawler:{VERSION}:inbox:{name}"


class _Batched(NamedTuple):
    """What coredis reads of each command in a batch."""

    name: bytes
    serialized_arguments: Command
    decode: bool = False


class Connection:
    """coredis's client would send a command again by itself, and hide from us that the broker had gone."""

    def __init__(self, connection: TCPConnection) -> None:
        self._connection = connection

    async def call(self, *command: Any) -> Any:
        return await self._connection.create_request(command[0].encode(), *command[1:])

    async def call_all(self, commands: list[Command]) -> list[Any]:
        """In one round trip. Single requests would each cost coredis a turn of the event loop."""
        batch: list[Any] = [_Batched(command[0].encode(), command[1:]) for command in commands]
        replies = await self._connection.create_request_batch(batch)
        for reply in replies:
            if isinstance(reply, BaseException):
                raise reply
        return replies

    async def take(self, stream: str, consumer: str, count: int, *options: str) -> list[tuple[bytes, list[bytes]]]:
        """New entries, or none after a beat."""
        found = await self.call(
            "XREADGROUP", "GROUP", GROUP, consumer, "COUNT", count, "BLOCK", milliseconds(1), *options,
            "STREAMS", stream, ">",
        )  # fmt: skip
        return list(found[stream.encode()]) if found else []


Task = Callable[[Connection], Awaitable[None]]


class Line:
    def __init__(self, address: Address, receive: Callable[[Letter], None]) -> None:
        host = re.sub(r"[^\w.-]", "", socket.gethostname(), flags=re.ASCII)[:64]
        self.name = f"{host}-{os.getpid()}-{secrets.token_hex(4)}"
        self.up = False
        self._inbox = inbox_of(self.name)
        self._address = address
        self._tls = _tls_context(address)
        self._receive = receive
        self._mail: dict[str, list[Message]] = {}
        self._commands: list[tuple[Command, Callable[[Any], None] | None]] = []
        self._to_send = trio.Event()
        self._has_worked = False
        self._complaint = ""

    def post(self, to: str, message: Message) -> None:
        if self.up:
            self._mail.setdefault(to, []).append(message)
            self._to_send.set()

    def order(self, *command: Any, on_reply: Callable[[Any], None] | None = None) -> None:
        if self.up:
            self._commands.append((command, on_reply))
            self._to_send.set()

    def read(self, fields: list[bytes], kind: type[T]) -> T | None:
        try:
            return from_fields(fields, kind)
        except Refused as refusal:
            self._complain("a message in the broker was refused", str(refusal))
            return None

    async def run(self, *tasks: Task, changed: Callable[[], None] = lambda: None) -> None:
        """Keep connected, and each task going on a connection of its own. `changed` is told when `up` changes."""
        while True:
            try:
                async with self._connect() as connection, trio.open_nursery() as nursery:
                    await connection.call("DEL", self._inbox)  # it may hold letters that we read, and had yet to delete
                    for stream in (VISITS, ASKS, self._inbox):
                        with contextlib.suppress(StreamDuplicateConsumerGroupError):
                            await connection.call_all(
                                [("XGROUP", "CREATE", stream, GROUP, 0, "MKSTREAM"), _kept(stream)]
                            )
                    log.info("connected to the broker", broker=self._address.public)
                    self.up, self._has_worked, self._complaint = True, True, ""
                    changed()
                    nursery.start_soon(self._run_task, self._send, _SEND_BEATS)
                    for task in tasks:
                        nursery.start_soon(self._run_task, task, LEASE_BEATS)
                    await self._read_inbox(connection)
            except* (RedisError, OSError) as group:
                self._explain(group)
            finally:
                self.up, self._mail, self._commands = False, {}, []
            changed()
            await trio.sleep(beats(0.5))

    async def leave(self, *commands: Command) -> None:
        """Tidy up if the broker is there. What is left otherwise expires."""
        with trio.move_on_after(beats(1), shield=True):
            try:
                async with self._connect() as connection:
                    await connection.call_all([("DEL", self._inbox), *commands])
            except* (RedisError, OSError):
                pass

    @contextlib.asynccontextmanager
    async def _connect(self, patience: float = LEASE_BEATS) -> AsyncIterator[Connection]:
        address = self._address
        connection = TCPConnection(
            TCPLocation(address.host, address.port),
            username=address.user,
            password=address.password,
            db=address.database,
            ssl_context=self._tls,
            connect_timeout=beats(LEASE_BEATS),
            max_idle_time=beats(patience),  # type: ignore[arg-type]
        )
        async with trio.open_nursery() as nursery:
            await nursery.start(connection.run)
            yield Connection(connection)
            nursery.cancel_scope.cancel()

    async def _run_task(self, task: Task, patience: float) -> None:
        async with self._connect(patience) as connection:
            await task(connection)

    async def _read_inbox(self, connection: Connection) -> None:
        renew_at = 0.0
        while True:
            if trio.current_time() >= renew_at:
                renew_at = trio.current_time() + beats(1)
                await connection.call_all([_kept(stream) for stream in (VISITS, ASKS, self._inbox)])
            if entries := await connection.take(self._inbox, self.name, 256, "NOACK"):
                self.order("XDEL", self._inbox, *(entry for entry, _ in entries))  # at once: letters hold logins
            for _, fields in entries:
                if letter := self.read(fields, Letter):
                    self._receive(letter)

    async def _send(self, connection: Connection) -> None:
        while True:
            mail, self._mail, orders, self._commands = self._mail, {}, self._commands, []
            self._to_send = trio.Event()
            # An inbox is made by its owner alone, so no letter to the dead can stay behind.
            commands: list[Command] = [
                ("XADD", inbox_of(to), "NOMKSTREAM", "*", *to_fields(letter))
                for to, messages in mail.items()
                for letter in letters(self.name, trio.current_time(), messages)
            ]
            replies = await connection.call_all([command for command, _ in orders] + commands or [("PING",)])
            for (_, on_reply), reply in zip(orders, replies, strict=False):
                if on_reply:
                    on_reply(reply)
            with trio.move_on_after(beats(LEASE_BEATS)):
                await self._to_send.wait()

    def _explain(self, error: BaseException) -> None:
        """Trouble that waiting will not cure ends the run, unless these settings have worked before."""
        while cause := error.exceptions[0] if isinstance(error, BaseExceptionGroup) else error.__cause__:
            error = cause
        text = "it does not answer" if isinstance(error, TimeoutError) else str(error) or "the connection was closed"
        if isinstance(error, AuthenticationError):
            text = f"the password is wrong or missing. Give it in the address or in {PASSWORD_VARIABLE}"
        elif isinstance(error, ssl.SSLCertVerificationError):
            text = f"its certificate is not trusted ({error.verify_message}). Name its authority in ?ssl_ca_certs=FILE"
        elif password := self._address.password:  # a server that does not know a command quotes its arguments
            text = text.partition(", with args")[0].replace(password, "***")
        lasting = ResponseError | ssl.SSLCertVerificationError
        if isinstance(error, lasting) and not self._has_worked:
            raise CannotGoOn(f"{self._address.public}: the broker cannot be used: {text.rstrip('.')}.") from None
        self._complain("waiting for the broker", text)

    def _complain(self, event: str, error: str) -> None:
        if error != self._complaint:
            self._complaint = error
            log.warning(event, broker=self._address.public, error=error)


def _kept(stream: str) -> Command:
    return "PEXPIRE", stream, milliseconds(KEY_BEATS)


def _tls_context(address: Address) -> ssl.SSLContext | None:
    if (files := address.tls) is None:
        return None
    try:
        context = ssl.create_default_context(cafile=files.get("ssl_ca_certs"))
        if "ssl_certfile" in files:
            context.load_cert_chain(files["ssl_certfile"], files.get("ssl_keyfile"), password="")
    except OSError as error:
        raise BadInput(
            f"{address.public}: a file that it names is unusable: {error.strerror}. Give PEM files."
        ) from None
    return context
