"""Removes what no reader could reach and what lies over the page, and keeps what a click would unfold."""

import re
from functools import cached_property
from itertools import islice

from turbohtml import Element, Node, Text

from crawler.extract.looks import LOOK, first_element, holders_of, line_of, looking, name_of, outermost

# The browser leaves no marks inside a folded part, and a plain fetch has none at all, so the markup is read too.
NOT_LAID_OUT = f"{looking('none')}, [hidden], dialog:not([open]), [style*='display:none'], [style*='display: none']"
HIDDEN = f"{NOT_LAID_OUT}, {looking('invisible')}, [style*='visibility:hidden'], [style*='visibility: hidden']"
FOR_SCREEN_READERS = f"{looking('clipped')}, .sr-only, .visually-hidden, .visuallyhidden, .screen-reader-text"
DIALOGS = "dialog, [role=dialog], [role=alertdialog], [aria-modal=true]"
POP_UPS = f"{DIALOGS}, [role=menu], [role=listbox], [role=tooltip], [role=alert], [popover]"
PAGE_ITSELF = "main, [role=main], h1"
TOGGLES = "button, summary, [aria-expanded], [role=button], [role=tab], [onclick], [data-toggle], [data-bs-toggle]"
CONTROLS = ("aria-controls", "data-target", "data-bs-target", "data-tab", "onclick")
FOLD_NAME = re.compile(
    r"(?<![a-z])(tabs?|panes?|more|faqs?|answer|folded|rest|slide)(?![a-z])|"
    r"tab(bed|panel|content|pane|item)|accordi|collaps|expand|spoiler|toggle|readmore|disclosure|truncat|full-?text"
)
POP_UP_NAME = re.compile(r"modal|pop-?(up|over)|tooltip|drop-?down|menu|dialog|drawer|lightbox|overlay|error|success")
REVEAL_NAME = re.compile(r"(?<![a-z])(wow|aos|sr)(?![a-z])|animat|reveal|fade|elementor-invisible")
CHOSEN_NAME = re.compile(r"active|current|selected")
# Matching without regard to case is several times slower, so the words lack their first letters.
CONSENT_NAMED = (
    ":is(div, section, aside, form, dialog, p):is([id*=ookie], [class*=ookie], [id*=onsent], [class*=onsent], "
    "[id*=gdpr], [class*=gdpr], [id^=onetrust], [id^=didomi], [id^=qc-cmp], [id^=cmpbox])"
)
CONSENT_NAME = re.compile(
    r"(cookie|consent|gdpr)s?[-_]*(banner|bar|notice|notif|consent|law|modal|pop|dialog|overlay|wall|box|message|"
    r"manager|wrapper|container|alert)|onetrust|cookiebot|didomi|qc-cmp|cmpbox"
)
CONSENT_TEXT = re.compile(r"cookie|consent|\d partners|einwilligung|privacy (choices|preferences|settings)", re.I)
PERMALINK_SIGNS = frozenset({"¶", "#", "§", "🔗", "◆", "⚓", ""})
PERMALINKS = "a.headerlink, a.hash-link, a.header-anchor, a.anchor, a.anchorjs-link, a.permalink, .permalink > a"
COPY_BUTTONS = (
    "clipboard-copy, .copybutton, .copybtn, .copy-button, .copy-btn, .md-clipboard, pre button, "
    "button:is([class*=copy i], [aria-label^=copy i], [title^=copy i]), .mw-editsection"
)
FEW_CHARACTERS = 200


def remove_unreachable(body: Element) -> None:
    body.remove(COPY_BUTTONS)
    for element in body.select(FOR_SCREEN_READERS):
        # Outside its frame or at no size, a page's main part is waiting to slide in.
        if not element.select_one("main, [role=main]"):
            _hide(element, [])
    folds = _Folds(body)
    for element in [element for element in body.select(HIDDEN) if not folds.open_to(element)]:
        shown = element.select(looking("visible")) if "invisible" in (element.attr(LOOK) or "") else []
        _hide(element, list(outermost(shown)))
    for link in body.select(f"{PERMALINKS}, :is(h1, h2, h3, h4, h5, h6, dt, caption) a[href*='#']"):
        if link.text.strip(" \n\t\u200b\xa0") in PERMALINK_SIGNS and not link.select_one("img"):
            link.extract()
        elif _links_to_itself(link):
            link.tag = "span"
    for element in body.select(CONSENT_NAMED):
        # A manual's section on cookies has such an id too, but nothing to click on to agree.
        asks = CONSENT_NAME.search(name_of(element).lower()) and not element.select_one(f"{PAGE_ITSELF}, pre")
        if asks and (
            element.select_one("button, input, [role=button], [class*=btn]") or not element.select_one("h2, h3")
        ):
            element.extract()


def _hide(element: Element, shown: list[Element]) -> None:
    """Leave only its `shown` parts. A cell that is unseen but laid out stays, or its neighbours would change column."""
    if element.tag in ("td", "th") and not element.matches(NOT_LAID_OUT):
        element.clear()
        element.extend(shown)
    elif shown:
        element.replace_with(*shown)
    else:
        element.extract()


def _links_to_itself(link: Element) -> bool:
    places = {place.attr("id") for place in islice(link.ancestors, 2) if isinstance(place, Element)}
    return link.has_class("toc-backref") or (link.attr("href") or "").partition("#")[2] in {link.attr("id"), *places}


def remove_overlays(body: Element) -> None:
    """Remove dialogs and whatever floats over the page, unless it is the page."""
    overlays = {overlay: line_of(overlay) for overlay in outermost(body.select(f"{DIALOGS}, {looking('fixed')}"))}
    if not overlays:
        return
    enough = 2 * max(map(len, overlays.values())) + FEW_CHARACTERS  # words, past which no answer below changes
    total = len(" ".join(body.text.split(maxsplit=enough)))
    for overlay, text in overlays.items():
        if overlay.select_one("main, [role=main], article"):
            continue
        asks_consent = CONSENT_TEXT.search(text) and overlay.select_one("button, a, [role=button]")
        if asks_consent and overlay.select_one("h1") is None:
            overlay.extract()
        elif overlay.matches(DIALOGS):
            if total - len(text) > min(FEW_CHARACTERS, len(text) / 4):
                overlay.extract()
        elif len(text) < total / 2 and not overlay.select_one("h1"):
            overlay.extract()


def remove_buttons(body: Element) -> None:
    """Remove the buttons that only do something. Those that title a section or sit in a sentence stay."""
    for button in body.select("button:not([aria-expanded], [aria-controls], [role=tab], [class*=accordion])"):
        if len(line_of(button)) < 30 and not button.closest("h1, h2, h3, h4, h5, h6, dt, th, p"):
            picture = button.select_one("img")
            button.replace_with(picture) if picture else button.extract()


class _Folds:
    """Tells the hidden parts that a reader can open from those that are not meant for one."""

    def __init__(self, body: Element) -> None:
        self._body = body

    def open_to(self, element: Element) -> bool:
        if element.matches("[role=tabpanel], [hidden=until-found]"):
            return True
        if element.matches(POP_UPS) or not (element.text.strip() or element.select_one("img")):
            return False
        if element in self._veils:
            return True
        name = name_of(element).lower()
        if POP_UP_NAME.search(name):
            return False
        if "invisible" in (element.attr(LOOK) or "") and (REVEAL_NAME.search(name) or "data-aos" in element.attrs):
            return True
        if FOLD_NAME.search(name) or ("id" in element.attrs and element.attr("id") in self._controlled):
            return True
        if isinstance(parent := element.parent, Element) and (
            FOLD_NAME.search(name_of(parent).lower()) or (parent.tag == "details" and "open" not in parent.attrs)
        ):
            return True
        return _has_handle(element)

    @cached_property
    def _controlled(self) -> set[str]:
        """The ids that some control or link of the page points at."""
        ids = {(link.attr("href") or "").partition("#")[2] for link in self._body.select("a[href*='#']")}
        for control in self._body.select(", ".join(f"[{name}]" for name in CONTROLS)):
            for name in CONTROLS:
                ids.update(re.findall(r"[\w:-]+", control.attr(name) or ""))
        return ids - {""}

    @cached_property
    def _veils(self) -> set[Node]:
        """What hides the page as a whole, as some sites do until a script that we may have blocked has run."""
        marks = self._body.select("h1") or self._body.select(PAGE_ITSELF)
        if not marks or not all(mark.closest(HIDDEN) for mark in marks):
            return set()
        around = {*holders_of(marks), *marks}
        hidden = list(outermost(self._body.select(HIDDEN)))
        shown = len(line_of(self._body)) - sum(len(line_of(part)) for part in hidden)
        veils = [part for part in hidden if part in around and len(line_of(part)) > shown / 2]
        return around.intersection(inner for veil in veils for inner in veil.iter_elements(include_self=True))


def _has_handle(element: Element) -> bool:
    """Whether a neighbour of this hidden element looks like the way to it."""
    before, after = first_element(element.previous_siblings), first_element(element.next_siblings)
    if before is not None and (before.tag in ("dt", "label") or before.matches(TOGGLES) or _ends_in_toggle(before)):
        return True
    if after is not None and (after.matches(TOGGLES) or (after.tag == "a" and FOLD_NAME.search(after.text.lower()))):
        return True
    # The rest of a sentence, with its "read more" after the paragraph.
    if element.tag == "span" and isinstance(element.previous_sibling, Text) and element.parent is not None:
        following = first_element(element.parent.next_siblings)
        if after is None and following is not None and following.matches(TOGGLES):
            return True
    # One of a set, of which another is the chosen one.
    classes = set((element.attr("class") or "").split())
    return any(
        neighbour is not None
        and neighbour.tag == element.tag
        and classes & set((neighbour.attr("class") or "").split())
        and (CHOSEN_NAME.search(name_of(neighbour)) or (neighbour.matches(HIDDEN) and _in_chosen_set(element)))
        for neighbour in (before, after)
    )


def _ends_in_toggle(element: Element) -> bool:
    return len(element.text) < FEW_CHARACTERS and element.select_one(TOGGLES) is not None


def _in_chosen_set(element: Element) -> bool:
    first = next(element.parent.iter_elements(), None) if element.parent is not None else None
    return first is not None and bool(CHOSEN_NAME.search(name_of(first)))
