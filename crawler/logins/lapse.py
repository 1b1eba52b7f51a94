"""Tells a sign-in page from the page that was asked for."""

import re
from collections.abc import Callable
from fnmatch import fnmatchcase
from typing import Protocol
from urllib.parse import unquote, urlsplit

from crawler.model.failure import Cause, Failure
from crawler.model.login import LoginRule
from crawler.model.page import HTML_TYPES, Snapshot
from crawler.model.url import brief
from crawler.model.visit import Request

_SIGN_IN = re.compile(r"(?i)(?:^|/)(?:wp-|service)?(?:log[-_]?[io]n|sign[-_]?[io]n|sso|authorize)(?:\.\w+)?(?:[/;?]|$)")
_PASSWORD = "input[type=password i]"
_WAY_IN = f"{_PASSWORD}, a:is([href*=login i], [href*=signin i], [href*=sign-in i], [href*=sign_in i])"
_CHANGES_PASSWORD = f"{_PASSWORD}[autocomplete=new-password]"
_NOT_ACTED = ", so no action was taken"


class Page(Protocol):
    def count(self, selector: str, *, shown: bool = False) -> int: ...


def lapse_at(request: Request, url: str) -> Failure | None:
    """The failure for a visit that was sent on to `url`, if that is a sign-in page."""
    rule = request.profile.login
    if rule is None:
        return None
    is_sign_in = _is_usual_sign_in if rule.sign_in_url is None else _matcher(rule.sign_in_url)
    # A listed article about logging in is no lapse.
    return _lapsed(rule, f"the page leads to {brief(url)}") if is_sign_in(url) and not is_sign_in(request.url) else None


def lapse(request: Request, snapshot: Snapshot, failure: Failure | None, page: Page | None) -> Failure | None:
    """`page` is None if its markup says nothing of the login, as a bot check's does not."""
    rule, status = request.profile.login, snapshot.status
    if rule is None:
        return None
    if failure and failure.cause is Cause.LOGIN:
        return failure
    if status == 401:
        return _lapsed(rule, "HTTP 401 Unauthorized")
    # A site's error pages lack the marks of a login too.
    if status != 403 and (status >= 300 or (failure and failure.cause not in (Cause.NO_CONTENT, Cause.ACTION))):
        return None
    if page is None or snapshot.media_type not in HTML_TYPES or not snapshot.body:
        return lapse_at(request, snapshot.url)
    signed_in = rule.signed_in is not None and page.count(rule.signed_in) > 0
    if (rule.sign_in_url is not None or not signed_in) and (moved := lapse_at(request, snapshot.url)):
        return moved
    if rule.signed_out is not None and page.count(rule.signed_out, shown=True):
        return _lapsed(rule, f"the page shows {rule.signed_out}")
    # A bare 403 may refuse this one page to someone who is signed in, and must not hold up all the others.
    if rule.signed_in is not None and not signed_in and (status != 403 or page.count(_WAY_IN)):
        return _lapsed(rule, f"nothing on the page matches {rule.signed_in}")
    unmarked = rule.signed_in is None and rule.signed_out is None
    if unmarked and page.count(_PASSWORD, shown=True) == 1 and not page.count(_CHANGES_PASSWORD):
        return _lapsed(rule, "the page asks for a password")
    return None


def before_acting(lapsed: Failure) -> Failure:
    return Failure(Cause.LOGIN, lapsed.message + _NOT_ACTED)


def came_before_acting(failure: Failure) -> bool:
    """Whether a lapse kept a visit from all of its actions, which makes any visit safe to repeat."""
    return failure.cause is Cause.LOGIN and failure.message.endswith(_NOT_ACTED)


def _is_usual_sign_in(url: str) -> bool:
    parts = urlsplit(url)
    routed = parts.fragment if parts.fragment.startswith(("/", "!/")) else ""
    return bool(_SIGN_IN.search(parts.path) or _SIGN_IN.search(routed))


def _matcher(pattern: str) -> Callable[[str], bool]:
    glob = "*" + re.sub(r"[\[?]", r"[\g<0>]", unquote(pattern).lower()) + "*"
    # A query often names the page to come back to, so it counts only if the pattern is about one.
    query = "" if re.search("[?=]", pattern) else r"\?[^#]*"
    return lambda url: fnmatchcase(unquote(re.sub(query, "", url)).lower(), glob)


def _lapsed(rule: LoginRule, sign: str) -> Failure:
    return Failure(Cause.LOGIN, f'the login "{rule.name}" has lapsed: {sign}')
