"""Chromium's network error codes, in our words. They are listed in its net/base/net_error_list.h."""

from crawler.model.failure import Cause, Failure

_KNOWN = {
    "NAME_NOT_RESOLVED": (Cause.UNREACHABLE, "the host's name was not found"),
    "NAME_RESOLUTION_FAILED": (Cause.UNREACHABLE, "the host's name could not be looked up"),
    "INTERNET_DISCONNECTED": (Cause.UNREACHABLE, "the network is down"),
    "ADDRESS_UNREACHABLE": (Cause.UNREACHABLE, "the host could not be reached"),
    "CONNECTION_REFUSED": (Cause.UNREACHABLE, "the host refused the connection"),
    "CONNECTION_FAILED": (Cause.UNREACHABLE, "the host could not be reached"),
    "CONNECTION_TIMED_OUT": (Cause.NO_ANSWER, "the host did not answer"),
    "TIMED_OUT": (Cause.NO_ANSWER, "the host did not answer"),
    "TOO_MANY_REDIRECTS": (Cause.REDIRECT, "too many redirects"),
    "UNSAFE_PORT": (Cause.LOAD, "browsers refuse this port, which belongs to another protocol"),
    "INVALID_AUTH_CREDENTIALS": (Cause.HTTP, "the host wants a user name and password"),
    "ABORTED": (Cause.FILE_TYPE, "this is a download, not a page"),
}
_FAMILIES = (
    (("PROXY", "TUNNEL", "SOCKS"), Cause.UNREACHABLE, "the proxy could not make the connection"),
    (("CERT", "SSL"), Cause.CERTIFICATE, "the secure connection could not be made"),
    (("REDIRECT", "URL_SCHEME"), Cause.REDIRECT, "the page redirects to an address that cannot be followed"),
    (
        ("CONNECTION", "EMPTY_RESPONSE", "NETWORK", "HTTP2", "QUIC", "SOCKET", "CONTENT_LENGTH", "CHUNKED"),
        Cause.CONNECTION,
        "the connection was lost",
    ),
)


def failure_of(code: str) -> Failure:
    name = code.removeprefix("net::ERR_")
    related = ((cause, text) for words, cause, text in _FAMILIES if any(word in name for word in words))
    cause, text = _KNOWN.get(name) or next(related, (Cause.LOAD, "the browser could not load the page"))
    return Failure(cause, f"{text} ({code})")
