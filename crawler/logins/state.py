"""A login's browser state, in the form that Playwright saves, and how a visit refreshes it."""

from typing import Any

from crawler.model.url import hostname_of, origin_of

State = dict[str, Any]  # "cookies", and "origins" with their "localStorage"
Cookie = dict[str, Any]

SAME_SITE = ("Strict", "Lax", "None")


def key_of(cookie: Cookie) -> tuple[str, str, str, str]:
    """A cookie takes the place of one with the same key."""
    return cookie["domain"], cookie.get("path", "/"), cookie["name"], str(cookie.get("partitionKey") or "")


def sites_of(state: State) -> list[str]:
    domains = {cookie["domain"].lstrip(".") for cookie in state.get("cookies", [])}
    return sorted(domains | {hostname_of(origin["origin"]) for origin in state.get("origins", [])})


def refreshed(
    state: State, *, cookies: list[Cookie] | None, storage: list[dict[str, str]] | None, url: str | None
) -> State | None:
    """`state` after a visit, or None if it is the same.

    `cookies` are all that there now are, and `storage` is that of `url`. Either is None if the visit did not see it.
    """
    after = dict(state)
    if cookies is not None:
        before = {key_of(cookie): cookie for cookie in state.get("cookies", [])}
        now = {key_of(cookie): cookie for cookie in cookies}
        if _gist(now) != _gist(before):
            # A server can write anything as SameSite, and a browser then refuses the whole state.
            after["cookies"] = [
                cookie if cookie.get("sameSite") in SAME_SITE else cookie | {"sameSite": "Lax"} for cookie in cookies
            ]
    if storage is not None and url is not None:
        origins = {origin["origin"]: origin for origin in state.get("origins", [])}
        own = origins.get(name := origin_of(url), {"origin": name})
        if _entries(storage) != _entries(own.get("localStorage", [])):
            after["origins"] = list((origins | {name: own | {"localStorage": storage}}).values())
    return None if after == state else after


def _gist(cookies: dict[tuple[str, str, str, str], Cookie]) -> object:
    """Less what differs only by which client held them."""
    return {key: (cookie["value"], int(cookie.get("expires", -1))) for key, cookie in cookies.items()}


def _entries(storage: list[dict[str, str]]) -> dict[str, str]:
    return {entry["name"]: entry["value"] for entry in storage}
