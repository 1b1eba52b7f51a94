"""A snapshot in, Markdown and metadata out. Pure functions."""

import turbohtml

from crawler.extract.fields.problems import field_problem
from crawler.extract.files import read_file
from crawler.extract.reading import read_page
from crawler.extract.walls import wall
from crawler.model.failure import Cause, Failure
from crawler.model.page import HTML_TYPES, Content, Snapshot
from crawler.model.profile import Profile

__all__ = ["extract", "field_problem", "selector_problem", "wall"]


def extract(snapshot: Snapshot, profile: Profile) -> Content | Failure:
    """The content of a page, or the reason that it has none."""
    content = read_page(snapshot, profile) if snapshot.media_type in HTML_TYPES else read_file(snapshot)
    if isinstance(content, Content) and not content.markdown:
        return Failure(Cause.NO_CONTENT, "the page has no text and no picture")
    return content


def selector_problem(selector: str) -> str | None:
    """Why this CSS selector cannot be used, or None if it can."""
    try:
        turbohtml.parse("<p>").select(selector)
    except (ValueError, RecursionError) as error:
        return str(error)
    return None
