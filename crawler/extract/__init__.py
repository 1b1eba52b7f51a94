"""A snapshot in, Markdown and metadata out. Pure functions."""

import turbohtml

from crawler.model.failure import Cause, Failure
from crawler.model.page import HTML_TYPES, Content, Snapshot
from crawler.model.profile import Profile

__all__ = ["extract", "selector_problem", "wall"]


def extract(snapshot: Snapshot, profile: Profile) -> Content | Failure:
    """The content of a page, or the reason that it has none."""
    document = turbohtml.parse(snapshot.body)
    if snapshot.media_type not in HTML_TYPES:
        return Content(markdown=document.text)
    document.resolve_links(document.base_url(snapshot.url))
    title = document.select_one("title")
    links = [link.attr("href") or "" for link in document.select("a[href^=http]")]
    document.remove("nav, [role=dialog], [data-crawler-look~=none]")
    if not (markdown := document.to_markdown()):
        return Failure(Cause.NO_CONTENT, "the page has no text and no picture")
    return Content(title=title.text if title else "", markdown=markdown, links=list(dict.fromkeys(links)))


def wall(snapshot: Snapshot) -> Failure | None:
    """The failure to report if this is a challenge or a block page, and not the page that was asked for."""
    if snapshot.headers.get("cf-mitigated") == "challenge":
        return Failure(Cause.BOT_WALL, "Cloudflare put a bot check in place of the page")
    return None


def selector_problem(selector: str) -> str | None:
    """Why this CSS selector cannot be used, or None if it can."""
    try:
        turbohtml.parse("<p>").select(selector)
    except (ValueError, RecursionError) as error:
        return str(error)
    return None
