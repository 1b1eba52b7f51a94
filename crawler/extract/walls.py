"""Recognises the challenge and block pages that stand in for a page."""

import re
from typing import NamedTuple

from crawler.extract.decoding import parse_html
from crawler.extract.looks import line_of
from crawler.model.failure import Cause, Failure
from crawler.model.page import HTML_TYPES, Snapshot

MAX_MARKUP = 400_000
# A wall says little. A page that says more is a page, even if it quotes a wall or carries a vendor's script.
MAX_TEXT = 1500
MAX_PLEA = 500


class Vendor(NamedTuple):
    name: str
    hints: tuple[str, ...]  # one is in the markup, in lower case. Pages without any are never parsed
    selector: str  # what only its wall has


VENDORS = (
    Vendor(
        "Cloudflare",
        ("challenge-", "cf-error-details", "cf-browser-verification"),
        "#challenge-form, #challenge-running, #challenge-stage, #challenge-error-text, .cf-browser-verification, "
        "script[src*='/challenge-platform/'][src*='/orchestrate/'], #cf-error-details [data-translate^=block]",
    ),
    Vendor("DataDome", ("captcha-delivery",), ":is(script, iframe)[src*='captcha-delivery.com']"),
    Vendor("HUMAN", ("px-captcha",), "#px-captcha, #px-captcha-wrapper"),
    Vendor("Imperva", ("_incapsula_resource",), "iframe[src*=_Incapsula_Resource]"),
    Vendor("Akamai", ("sec-if-cpt", "sec-cpt-if"), "#sec-if-cpt-container, #sec-cpt-if"),
    Vendor(
        "AWS WAF", ("awswaf",), "html:has(script[src*=awswaf]) body > :is(#challenge-container, #captcha-container)"
    ),
    Vendor("Anubis", ("anubis_challenge",), "script#anubis_challenge"),
    Vendor("DDoS-Guard", ("ddos-guard",), "script[src*='ddos-guard/js-challenge'], #ddg-captcha"),
    Vendor("Amazon", ("validatecaptcha",), "form[action*='/errors/validateCaptcha']"),
    Vendor("Google", ("captcha-form",), "form#captcha-form[action=index]"),
)
HEADERS = (
    ("cf-mitigated", "challenge", "Cloudflare"),
    ("x-amzn-waf-action", "challenge", "AWS WAF"),
    ("x-amzn-waf-action", "captcha", "AWS WAF"),
    ("x-vercel-mitigated", "challenge", "Vercel"),
)
# Titles that say nothing but that the visitor is being checked or turned away, each with words that bear it out.
TITLE = re.compile(
    r"(just a moment|one moment,? please|attention required|access denied|access to this page has been denied|"
    r"pardon our interruption|are you (a )?(human|robot)|(human|bot|security) (verification|check(point)?)|"
    r"robot (check|or human)|verify(ing)? (that )?you are (a )?human|checking your browser|request rejected|"
    r"vercel security checkpoint|client challenge|captcha|sucuri website firewall|(you have been |request )?blocked)"
    r"[\s.!?…]*([|–—-].{0,40})?"
)
TITLE_TAG = re.compile(r"<title[^<>]{0,200}>([^<]{1,200})<")
GROUNDS = re.compile(
    r"you(r browser| are (a |not a )?(human|robot|bot)|'re (a |not a )?(human|robot|bot)| were a bot)"
    r"|been blocked|enable (javascript|js|cookies)|captcha|ray id|reference #|(support|incident) id|automated|firewall"
    r"|request is being verified|press (&|and) hold"
)
PLEA_HINTS = ("you are human", "you are a human", "not a robot", "your browser before", "unusual traffic")
PLEA = re.compile(
    r"(verify(ing)?|confirm|prove) (that )?you(’re|'re| are) (a human|human|not a robot)|"
    r"checking your browser before|detected unusual traffic from your"
)
OWN_CONTENT = "article, pre, blockquote, textarea, input:is([type=email], [type=password], [type=text], :not([type]))"


def wall(snapshot: Snapshot) -> Failure | None:
    """The failure to report if this is a challenge or a block page, and not the page that was asked for."""
    declared = (vendor for header, value, vendor in HEADERS if snapshot.headers.get(header) == value)
    if keeper := next(declared, None) or _keeper(snapshot):
        return Failure(Cause.BOT_WALL, f"{keeper} put a bot check or a block page in place of the page")
    return None


def _keeper(snapshot: Snapshot) -> str | None:
    body = snapshot.body
    if snapshot.media_type not in HTML_TYPES or len(body) > MAX_MARKUP or _has_many_paragraphs(body):
        return None
    # The hints are ASCII, so they are looked for without decoding.
    markup = (body if isinstance(body, bytes) else body.encode(errors="replace")).lower().decode("latin-1")
    suspects = [vendor for vendor in VENDORS if any(hint in markup for hint in vendor.hints)]
    title = TITLE_TAG.search(markup)
    if not (suspects or (title and TITLE.match(title[1].strip())) or any(hint in markup for hint in PLEA_HINTS)):
        return None
    document = parse_html(body, snapshot.charset)
    vendor = next((vendor.name for vendor in suspects if document.select_one(vendor.selector)), None)
    heading = document.select_one("title")
    titled = heading is not None and TITLE.fullmatch(line_of(heading).lower())
    text = line_of(document.remove("head, script, style, noscript, template, svg")).lower()
    if len(text) > MAX_TEXT:
        return None
    if document.select_one(OWN_CONTENT):
        return vendor if titled or len(text) < MAX_PLEA else None
    if vendor or (titled and GROUNDS.search(text)) or (len(text) < MAX_PLEA and PLEA.search(text)):
        return vendor or "the site"
    return None


def _has_many_paragraphs(body: str | bytes) -> bool:
    return (body.count("</p>") if isinstance(body, str) else body.count(b"</p>")) > 20
