"""Which addresses are public. Anything else is this machine or a network around it."""

import functools
import ipaddress
import socket
from collections.abc import Callable

_NAT64 = ipaddress.IPv6Network("64:ff9b::/96")
_GLOBAL_UNICAST = ipaddress.IPv6Network("2000::/3")
_PROTOCOL_ASSIGNMENTS = ipaddress.IPv4Network("192.0.0.0/24")  # older Pythons count most of it as global


@functools.lru_cache(1024)
def is_public(address: str) -> bool:
    parsed = ipaddress.ip_address(address)
    if isinstance(parsed, ipaddress.IPv4Address):
        return parsed.is_global and not parsed.is_multicast and parsed not in _PROTOCOL_ASSIGNMENTS
    if (
        inner := parsed.ipv4_mapped
        or parsed.sixtofour
        or (parsed in _NAT64 and ipaddress.IPv4Address(parsed.packed[12:]))
    ):
        return is_public(str(inner))
    return parsed in _GLOBAL_UNICAST and parsed.is_global


def known_without_lookup(hostname: str, public: Callable[[str], bool] = is_public) -> bool | None:
    """Whether `hostname` is private, or None if it takes a lookup to tell."""
    if f".{hostname.rstrip('.')}".endswith(".localhost"):  # browsers send these to loopback, whatever DNS says
        return True
    try:
        return not public(str(ipaddress.ip_address(hostname)))
    except ValueError:
        return None


def is_private_host(hostname: str, public: Callable[[str], bool] = is_public) -> bool:
    """True if it has no public address. A name that is not found is left to fail where it is connected to."""
    if (known := known_without_lookup(hostname, public)) is not None:
        return known
    try:
        found = socket.getaddrinfo(hostname, None, type=socket.SOCK_STREAM)
    except (OSError, UnicodeError):
        return False
    return not any(public(str(address[0])) for *_, address in found)
