"""The broker's address, and keeping its password out of all that is shown or stored."""

import os
from dataclasses import dataclass, field
from urllib.parse import parse_qsl, unquote, urlsplit

from crawler.model.errors import BadInput

PASSWORD_VARIABLE = "CRAWLER_CLUSTER_PASSWORD"

_TLS_FILES = ("ssl_ca_certs", "ssl_certfile", "ssl_keyfile")


@dataclass(frozen=True, kw_only=True)
class Address:
    host: str
    port: int
    database: int
    user: str | None
    password: str | None = field(repr=False)
    tls: dict[str, str] | None  # the files that it names, by option
    public: str


def parse_address(url: str) -> Address:
    """No message quotes `url`: where it is malformed, there is no telling which part of it is the password."""
    scheme, _, rest = url.strip().partition("://")
    if (scheme := scheme.lower()) not in ("redis", "rediss"):
        raise _bad("it does not begin with redis:// or rediss://")
    # Split by hand, so that a password works as it was typed, with a / or a # in it.
    credentials, _, place = rest.rpartition("@")
    user, has_password, password = credentials.partition(":")
    if user and not has_password:
        raise _bad("what stands before the @ could be a user or a password. Put a colon before a password")
    try:
        parts = urlsplit(f"//{place}")
        host, port = parts.hostname or "", 6379 if parts.port is None else parts.port
        host.encode("idna")
    except ValueError:
        raise _bad("its host or its port is malformed") from None
    if not host or not port or parts.fragment or not place.isprintable() or " " in host:
        raise _bad("its host or its port is malformed")
    database = parts.path.strip("/") or "0"
    if not (database.isascii() and database.isdigit() and len(database) < 10):
        raise _bad("only the number of a database may follow the port")
    files = dict(parse_qsl(parts.query, keep_blank_values=True))
    if files.keys() - _TLS_FILES or (files and scheme == "redis"):
        raise _bad(f"the only options are {', '.join(_TLS_FILES)}, and they need rediss://")
    if "ssl_keyfile" in files and "ssl_certfile" not in files:
        raise _bad("ssl_keyfile needs ssl_certfile beside it")
    return Address(
        host=host,
        port=port,
        database=int(database),
        user=unquote(user) or None,
        password=unquote(password) or os.environ.get(PASSWORD_VARIABLE) or None,
        tls=files if scheme == "rediss" else None,
        public=f"{scheme}://{user}:@{place}" if user else f"{scheme}://{place}",
    )


def check_address(url: str) -> None:
    parse_address(url)


def public_address(url: str) -> str:
    """`url` less its password, which then has to come from the environment."""
    return parse_address(url).public


def _bad(cause: str) -> BadInput:
    return BadInput(
        f"The cluster's address is unusable: {cause}. Write it like redis://HOST:6379 or rediss://:PASSWORD@HOST:6380/0."
    )
