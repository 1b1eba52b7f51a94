"""What a visit signs in with over plain HTTP: the password in its URL, and a login's cookies."""

import base64
from collections.abc import Iterable
from http.cookiejar import Cookie, CookieJar, DefaultCookiePolicy
from typing import Any
from urllib.parse import unquote_to_bytes

from ada_url import URL
from msgspec.structs import replace

from crawler.model.url import origin_of
from crawler.model.visit import Request

_LAST_SECOND = 253_402_300_799  # of the year 9999. For one later expiry, Playwright refuses all of a login's cookies


def without_user(url: str) -> str:
    if "@" not in url:
        return url
    parsed = URL(url)
    parsed.username = parsed.password = ""
    return parsed.href


def with_password_as_header(request: Request) -> Request:
    """Left in the URL, it would be in every link that is resolved against it, break the page's own `fetch` calls,
    and be remembered by the tab for the pages that follow."""
    if "@" not in request.url + request.listed or origin_of(request.url) != origin_of(request.listed):
        return request
    for url in map(URL, (request.url, request.listed)):
        if url.username or url.password:
            token = base64.b64encode(unquote_to_bytes(f"{url.username}:{url.password}")).decode()
            headers = {name: text for name, text in request.profile.headers.items() if name.lower() != "authorization"}
            profile = replace(request.profile, headers=headers | {"Authorization": f"Basic {token}"})
            return replace(request, url=without_user(request.url), listed=without_user(request.listed), profile=profile)
    return request


def jar_of(cookies: Iterable[dict[str, Any]]) -> CookieJar:
    """From cookies as Playwright saves them."""
    jar = CookieJar(DefaultCookiePolicy(strict_ns_domain=DefaultCookiePolicy.DomainStrictNonDomain))
    for cookie in cookies:
        domain, expires = cookie["domain"], cookie.get("expires", -1)
        wide = domain.startswith(".")
        rest = {"HttpOnly": ""} if cookie.get("httpOnly") else {}
        jar.set_cookie(
            Cookie(
                version=0, name=cookie["name"], value=cookie["value"], port=None, port_specified=False,
                domain=domain if "." in domain else f"{domain}.local",  # the jar's name for a host with no dot
                domain_specified=wide, domain_initial_dot=wide, path=cookie.get("path", "/"), path_specified=True,
                secure=cookie.get("secure", False), expires=None if expires < 0 else int(expires), discard=False,
                comment=None, comment_url=None, rest=rest | {"SameSite": cookie.get("sameSite", "Lax")},
            )
        )  # fmt: skip
    return jar


def cookies_of(jar: CookieJar, hostname: str) -> list[dict[str, Any]]:
    """As Playwright saves them. `hostname` is the one that was visited."""
    host = f"[{hostname}]" if ":" in hostname else hostname
    return [
        {
            "name": cookie.name,
            "value": cookie.value or "",
            "domain": host if cookie.domain == f"{host}.local" else cookie.domain,
            "path": cookie.path,
            "expires": min(cookie.expires or -1, _LAST_SECOND),
            "httpOnly": cookie.has_nonstandard_attr("HttpOnly") or cookie.has_nonstandard_attr("httponly"),
            "secure": cookie.secure,
            "sameSite": next(filter(None, map(cookie.get_nonstandard_attr, ("SameSite", "samesite"))), "Lax").title(),
        }
        for cookie in jar
    ]
