"""Puts a page together as its reader meets it: one tree, with shadow roots flattened and frames in their places."""

import re
from collections import defaultdict

from turbohtml import Document, Element, Node

from crawler.extract.addresses import Addresses, resolve_links, resolve_pictures
from crawler.extract.decoding import parse_html
from crawler.extract.looks import FRAMED, name_of
from crawler.model.page import FRAME_ATTRIBUTE, Frame, Snapshot

MAX_FRAME_DEPTH = 16
MIN_FRAME_PIXELS = 60
WIDGET_NAME = re.compile(
    r"(?<![a-z])(ads?|advert\w*|sponsored|aswift|adsbygoogle|dfp|gpt-ad|safeframe|(re|h)?captcha|turnstile|consent|"
    r"sp_message|chat|livechat|intercom|share|like|follow|newsletter|subscribe|player)(?![a-z])"
)
WIDGET_ADDRESS = re.compile(
    r"//[^/]*(doubleclick|googlesyndication|adnxs|adsystem|criteo|taboola|outbrain|disqus|hcaptcha)\.|//ads?\.|"
    r"/(ads?|adframe|recaptcha|plugins/(like|share|page)\w*)[/.?]|youtube(-nocookie)?\.com/embed/|//player\.|/maps/embed"
)


class Assembly:
    """The whole of an HTML snapshot as one tree, with nothing pruned and every `a` link absolute.

    A frame's element becomes a `div` that holds the frame's body, and carries FRAMED.
    """

    def __init__(self, snapshot: Snapshot) -> None:
        self.cut = False
        self._frames = dict(snapshot.frames)  # each is used once, so frames that name each other end
        self.document = _flat_document(snapshot.body, snapshot.charset)
        self.addresses = Addresses(self.document, snapshot.url)
        self._complete(self.document, self.addresses, 0)

    def _complete(self, document: Document, addresses: Addresses, depth: int) -> None:
        resolve_links(document, addresses)
        for holder in list(document.iter_elements(("iframe", "frame", "object"))) if self._frames else ():
            if not (frame := self._frames.pop(holder.attr(FRAME_ATTRIBUTE) or "", None)):
                continue
            if depth == MAX_FRAME_DEPTH:
                self.cut = True
                continue
            inner = _flat_document(frame.html, None)
            # A frame written by its parent, through srcdoc or a script, has no address of its own.
            url = frame.url if frame.url.startswith("http") else addresses.base
            self._complete(inner, own := Addresses(inner, url), depth + 1)
            body = body_of(inner)
            resolve_pictures(body, own)  # now, while it is known what they are relative to
            pictures_only = holder.tag == "iframe" and not body.to_text().strip() and len(body.select("img")) < 2
            holder.attrs[FRAMED] = "widget" if pictures_only or _is_widget(holder, frame) else "content"
            body.tag = holder.tag = "div"
            holder.clear()
            holder.append(body)


def body_of(document: Document) -> Element:
    return next(document.iter_elements(("body", "frameset")), None) or Element("body")


def _flat_document(markup: str | bytes, charset: str | None) -> Document:
    document = parse_html(markup, charset)
    # Last first, so that a host inside a shadow tree is flat by the time that tree's own slots are filled.
    # The slots that it passes on are then among its children, where the outer tree finds them.
    for template in reversed(document.select("template[shadowrootmode]")):
        host = template.parent
        if not isinstance(host, Element):
            continue
        template.extract()
        offered: defaultdict[str, list[Node]] = defaultdict(list)
        for child in list(host.children):
            offered[child.attr("slot") or "" if isinstance(child, Element) else ""].append(child.extract())
        host.extend([node for content in template.children for node in content.children])
        for slot in host.select("slot"):
            if assigned := offered.pop(slot.attr("name") or "", None):
                slot.clear()
                slot.extend(assigned)
            slot.tag = "span"
    return document


def _is_widget(holder: Element, frame: Frame) -> bool:
    sizes = [holder.attr(side) or "" for side in ("width", "height")]
    if any(size.isdecimal() and len(size) < 3 and int(size) < MIN_FRAME_PIXELS for size in sizes):
        return True
    # A title is prose, in which "like" or "share" mean nothing, so only one that is little else counts.
    title = holder.attr("title") or holder.attr("aria-label") or ""
    names = f"{name_of(holder)} {holder.attr('name') or ''} {title if len(title.split()) <= 4 else ''}"
    return bool(WIDGET_NAME.search(names.lower()) or WIDGET_ADDRESS.search(frame.url[:500]))
