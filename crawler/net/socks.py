"""Both ends of a SOCKS5 handshake (RFC 1928), for CONNECT alone."""

import ipaddress

import trio

GRANTED = b"\5\0\0\1" + bytes(6)
REFUSED = b"\5\2\0\1" + bytes(6)


async def read_request(client: trio.abc.Stream) -> tuple[str, int]:
    """Where the client wants to go. Raises EOFError if it speaks anything else."""
    version, methods = await _exactly(client, 2)
    if version != 5:
        raise EOFError
    await _exactly(client, methods)
    await client.send_all(b"\5\0")
    command, hostname, port = await _read_address(client)
    if command != 1:
        raise EOFError
    return hostname, port


async def ask(proxy: trio.abc.Stream, hostname: str, port: int, *, user: bytes, password: bytes) -> bool:
    """Whether the proxy has made the connection. It looks the name up itself."""
    await proxy.send_all(b"\5\2\0\2" if user else b"\5\1\0")
    _, method = await _exactly(proxy, 2)
    if method == 2:  # RFC 1929
        await proxy.send_all(b"\1" + _counted(user) + _counted(password))
        _, method = await _exactly(proxy, 2)
    if method != 0:
        return False
    await proxy.send_all(b"\5\1\0\3" + _counted(hostname.encode()) + port.to_bytes(2))
    return (await _read_address(proxy))[0] == 0


def _counted(text: bytes) -> bytes:
    return bytes([len(text[:255])]) + text[:255]


async def _read_address(stream: trio.abc.Stream) -> tuple[int, str, int]:
    _, code, _, kind = await _exactly(stream, 4)
    if kind == 3:
        hostname = (await _exactly(stream, (await _exactly(stream, 1))[0])).decode("ascii", "replace").strip("[]")
    else:
        hostname = str(ipaddress.ip_address(await _exactly(stream, 4 if kind == 1 else 16)))
    return code, hostname, int.from_bytes(await _exactly(stream, 2))


async def _exactly(stream: trio.abc.Stream, size: int) -> bytes:
    data = b""
    while len(data) < size:
        if not (more := await stream.receive_some(size - len(data))):
            raise EOFError
        data += more
    return data
