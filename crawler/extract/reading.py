"""Takes an HTML snapshot through every pass, from the assembled tree to Markdown."""

from msgspec.structs import replace
from turbohtml import Document, Element

from crawler.extract.addresses import WEB_SCHEMES, Addresses, resolve_links, resolve_pictures
from crawler.extract.assembly import Assembly, body_of
from crawler.extract.choice import keep_main_content
from crawler.extract.code import write_listings
from crawler.extract.decoding import parse_html
from crawler.extract.flow import follow_layout
from crawler.extract.formulas import write_formulas
from crawler.extract.looks import FRAMED, LOOK, outermost
from crawler.extract.markdown import to_markdown
from crawler.extract.metadata import describe
from crawler.extract.model import Model
from crawler.extract.reach import remove_buttons, remove_overlays, remove_unreachable
from crawler.extract.region import is_manual, is_plain, keep_main_region
from crawler.extract.role_tables import write_role_tables
from crawler.extract.stand_ins import MIN_FALLBACK, place_streamed_parts, says_much_more, scriptless_version
from crawler.extract.tables import unwrap_layout_tables
from crawler.model.failure import Cause, Failure
from crawler.model.page import Content, Snapshot
from crawler.model.profile import Profile

NEVER_READ = (
    *("script", "style", "template", "link", "meta", "title", "noembed", "noframes", "iframe", "frame", "embed"),
    *("canvas", "audio", "video", "svg", "map", "select", "datalist", "textarea", "rp", "progress", "meter"),
)


def read_page(snapshot: Snapshot, profile: Profile, model: Model | None = None) -> Content | Failure:
    """The content of an HTML page. `model` stands in for the trained one while that is being validated."""
    assembly = Assembly(snapshot)
    document = assembly.document
    content = describe(document, assembly.addresses, snapshot.headers)
    links = dict.fromkeys([link.attr("href") or "" for link in document.iter_elements(("a", "area"))])
    manual = profile.content == "docs" or (profile.content == "main" and is_manual(document))
    body = _selected(document, profile)
    if body is None:
        return Failure(Cause.NO_CONTENT, f"nothing on the page matches keep = {', '.join(profile.keep)}")
    choosing = not profile.keep and profile.content != "all"
    body = readable(body, assembly.addresses, rendered=isinstance(snapshot.body, str), overlays=not profile.keep)
    if choosing and (manual or is_plain(body)):
        body, choosing = keep_main_region(body), False
    tidy(body)
    if choosing and not keep_main_content(body, content, model):
        body = keep_main_region(body)
    resolve_pictures(body, assembly.addresses)
    web_links = [link for link in links if link.startswith(WEB_SCHEMES)]
    return replace(content, markdown=to_markdown(body), links=web_links, cut=assembly.cut)


def _selected(document: Document, profile: Profile) -> Element | None:
    """The body as the profile's selectors leave it. All of them are matched before anything is changed."""
    body = body_of(document)
    body.tag = "body"
    dropped = [element for selector in profile.drop for element in document.select(selector)]
    kept = list(outermost(document.select(", ".join(profile.keep)))) if profile.keep else [body]
    for element in dropped:
        if element.tag == "html":
            body.clear()
        element.clear()
        element.extract()
    if not kept:
        return None
    if kept[0].tag in ("html", "body"):
        return body
    for element in kept:
        # What was asked for by name is wanted even if it is hidden.
        for name in (LOOK, "hidden", "style"):
            element.attrs.pop(name, None)
    return Element("body", None, [Element("div", None, [element]) for element in kept if element.parent is not None])


def readable(body: Element, addresses: Addresses, *, rendered: bool, overlays: bool = True) -> Element:
    """The body less all that is not there to be read."""
    fallback = scriptless_version(body) if rendered else ""
    place_streamed_parts(body)
    write_formulas(body)
    for element in list(body.iter_elements(NEVER_READ)):
        element.extract()
    body.remove(f"[{FRAMED}=widget], input:not([type=checkbox])")
    remove_unreachable(body)
    if overlays:
        remove_overlays(body)
    if overlays and len(fallback) > MIN_FALLBACK:
        document = parse_html(fallback, None)
        resolve_links(document, addresses)
        if says_much_more(other := readable(body_of(document).remove("noscript"), addresses, rendered=False), body):
            return other
    return body


def tidy(body: Element) -> None:
    """Give listings, lines and tables the tags that say what they are."""
    write_listings(body)
    write_role_tables(body)
    follow_layout(body)
    unwrap_layout_tables(body)
    remove_buttons(body)
