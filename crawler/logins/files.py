"""Reads a login from a file: Playwright's storage state, cookies.txt, or a cookie extension's JSON.

Any part of such a file may be a secret, so a message gives a place in it and never its text.
"""

import contextlib
import re
from datetime import UTC, datetime
from typing import Any

import orjson

from crawler.logins.state import Cookie, State, key_of
from crawler.model.saved_text import UNDECODED
from crawler.model.url import hostname_of, origin_of

MAX_BYTES = 32 * 2**20
MAX_COOKIES = 10_000

_COOKIE_BYTES = 4096  # of a name and its value, as browsers have it
_LAST_SECOND = 253_402_300_799  # of the year 9999
_SECONDS_FROM_1601 = 11_644_473_600
_HTTP_ONLY = "#httponly_"
_LINE = re.compile(r"(?i)(\S+)\s+(true|false)\s+(\S+)\s+(true|false)(?:\t(?=\t)|\s+(-?[\d.]+(?:e\+?\d+)?)(?=\s))(.+)")
_SAME_SITE = {"strict": "Strict", "none": "None", "no_restriction": "None"}
_AGAIN = "Export it again."
_KINDS = "Give a Playwright storage state, a cookies.txt, or a cookie extension's JSON export."


class Unusable(Exception):
    """The message follows the file's name and a colon."""


def read_state(text: str, now: float) -> State:
    """Less the cookies that have expired."""
    text = text.rstrip("\0")
    cookies, origins = _from_json(text) if text.lstrip().startswith(("{", "[")) else (_from_lines(text), [])
    if len(cookies) > MAX_COOKIES:
        raise Unusable(f"it holds over {MAX_COOKIES:,} cookies. Export those of the one site.")
    live = [cookie for cookie in cookies if cookie["expires"] == -1 or cookie["expires"] > now]
    if not live and not origins:
        cause = "all of its cookies have expired" if cookies else "it holds no cookies"
        raise Unusable(f"{cause}. Sign in, and export it again.")
    if UNDECODED in repr((live, origins)):
        raise Unusable("it is not UTF-8, so the letters outside ASCII in its values are uncertain. Save it as UTF-8.")
    return {"cookies": list({key_of(cookie): cookie for cookie in live}.values()), "origins": origins}


def _from_lines(text: str) -> list[Cookie]:
    cookies = []
    for number, written in enumerate(text.split("\n"), 1):
        line = written.strip().lstrip("\ufeff")
        if http_only := line.lower().startswith(_HTTP_ONLY):
            line = line[len(_HTTP_ONLY) :]
        if not line or line.startswith("#"):
            continue
        if not (found := _LINE.fullmatch(line)):
            if re.match(r"(?i)(cookie:\s*)?[^\s=]+=", line):
                raise Unusable(f"line {number} is a Cookie header, which does not say what site it is for. {_KINDS}")
            columns = "domain, TRUE or FALSE, path, TRUE or FALSE, expiry, name and value"
            raise Unusable(f"line {number} is not a cookie's {columns}. {_KINDS}")
        domain, wide, path, secure, expires, rest = found.groups()
        # Tabs come first, since a name can be empty or hold a space.
        tabbed = re.fullmatch(r"\t([^\t]*)\t([^\t]*)", rest)
        name, value = tabbed.groups() if tabbed else [*rest.split(None, 1), ""][:2]
        given = {"name": name, "value": value.strip(), "domain": domain, "path": path, "expires": expires}
        wide = wide.upper() == "TRUE" or domain.startswith(".")
        cookies.append(
            _cookie(given | {"hostOnly": not wide, "secure": secure, "httpOnly": http_only}, f"line {number}")
        )
    return cookies


def _from_json(text: str) -> tuple[list[Cookie], list[dict[str, Any]]]:
    try:
        data = orjson.loads(text.strip())
    except orjson.JSONDecodeError as error:
        line = error.lineno + text[: len(text) - len(text.lstrip())].count("\n")
        raise Unusable(f"line {line}, column {error.colno} is not valid JSON. {_AGAIN}") from None
    if isinstance(data, list):
        data = {"cookies": data}
    cookies, origins = data.get("cookies") or [], data.get("origins") or []
    if not data.keys() & {"cookies", "origins"} or not isinstance(cookies, list) or not isinstance(origins, list):
        raise Unusable(f'it is JSON, but has no list of "cookies". {_KINDS}')
    return (
        [_cookie(cookie, f"cookie {number}") for number, cookie in enumerate(cookies, 1)],
        [_origin(origin, f"origin {number}") for number, origin in enumerate(origins, 1)],
    )


def _cookie(written: object, place: str) -> Cookie:
    """One cookie that a browser would not take makes it refuse them all, so each is checked here."""
    given = {key.lower(): value for key, value in written.items()} if isinstance(written, dict) else {}
    name, value, path = given.get("name"), given.get("value"), given.get("path") or "/"
    if not isinstance(name, str) or not isinstance(value, str) or not (name or value):
        raise Unusable(f"{place} lacks a name or a value as text. {_AGAIN}")
    name, value = name.strip(" "), value.strip(" ")
    if "=" in name or re.search(r"[;\x00-\x1f\x7f]", f"{name}{value}{path}"):
        raise Unusable(f"{place} holds a semicolon, a tab or another character that no cookie can. {_AGAIN}")
    if len((name + value).encode()) > _COOKIE_BYTES:
        raise Unusable(f"{place} is longer than the {_COOKIE_BYTES:,} bytes that a cookie can be. {_AGAIN}")
    if not isinstance(path, str) or not path.startswith("/"):
        raise Unusable(f"{place} has a path that does not start with /. {_AGAIN}")
    secure = _is_true(given.get("secure")) or name.lower().startswith(("__secure-", "__host-", "__http-"))
    same_site = _SAME_SITE.get(str(given.get("samesite") or "").lower(), "Lax")
    expires = next(filter(None, map(given.get, ("expires", "expirationdate", "expiry"))), None)
    own_host = name.lower().startswith("__host-")
    cookie = {
        "name": name,
        "value": value,
        "domain": _domain(given, place, own_host=own_host),
        "path": "/" if own_host else path,
        "expires": -1 if _is_true(given.get("session")) else _expiry(expires, place),
        "httpOnly": _is_true(given.get("httponly")) or name.lower().startswith(("__http-", "__host-http-")),
        "secure": secure,
        "sameSite": "Lax" if same_site == "None" and not secure else same_site,  # or the browser would drop it
    }
    partition = given.get("partitionkey")
    partition = partition.get("topLevelSite") if isinstance(partition, dict) else partition
    return cookie | {"partitionKey": partition} if partition and isinstance(partition, str) and secure else cookie


def _is_true(value: object) -> bool:
    return str(value).lower() in ("true", "1")


def _domain(given: dict[str, Any], place: str, *, own_host: bool) -> str:
    """With a leading dot if the cookie goes to subdomains too."""
    written = str(given.get("domain") or given.get("url") or given.get("host") or "").strip()
    host = ""
    with contextlib.suppress(ValueError):
        bare = f"[{written}]" if written.count(":") > 1 and not re.search(r"[\[/]", written) else written.lstrip(".")
        host = hostname_of(bare if "://" in bare else f"http://{bare}")
    if not re.fullmatch(r"[\w.:-]+", host):
        raise Unusable(f"{place} does not name the site that it is for. {_AGAIN}")
    if ":" in host:
        return f"[{host}]"
    wide = written.startswith(".") if given.get("hostonly") is None else not _is_true(given["hostonly"])
    return f".{host}" if wide and not own_host and "." in host and not host[-1].isdecimal() else host


def _expiry(written: object, place: str) -> float:
    """In seconds since 1970, or -1 for a cookie that ends with the browser."""
    try:
        if isinstance(written, str) and re.match(r"\d{4}-", written):
            moment = datetime.fromisoformat(written)
            return min(moment.replace(tzinfo=moment.tzinfo or UTC).timestamp(), _LAST_SECOND)
        seconds = float(str(written or 0))
    except ValueError:
        raise Unusable(f"{place} has an expiry that is not a time. {_AGAIN}") from None
    if not seconds > 0:
        return -1
    if 1e16 < seconds < 1e17:  # microseconds since 1601, straight from Chromium's database
        return seconds / 1e6 - _SECONDS_FROM_1601
    return min(seconds / 1000 if seconds > 1e12 else seconds, _LAST_SECOND)


def _origin(written: Any, place: str) -> dict[str, Any]:
    with contextlib.suppress(TypeError, KeyError, ValueError, AttributeError):
        storage = [{"name": entry["name"], "value": entry["value"]} for entry in written.get("localStorage") or []]
        origin, databases = origin_of(written["origin"]), written.get("indexedDB") or []
        texts = all(isinstance(part, str) for entry in storage for part in entry.values())
        if texts and origin.startswith("http") and all(isinstance(database["stores"], list) for database in databases):
            return {"origin": origin, "localStorage": storage} | ({"indexedDB": databases} if databases else {})
    raise Unusable(f'{place} is not an "origin" with its "localStorage" of names and values. {_AGAIN}')
