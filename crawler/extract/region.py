"""Finds the main region of a page by its markup alone, for manuals and for pages that leave no doubt."""

import re

from turbohtml import Document, Element

from crawler.extract.looks import FRAMED, HEADINGS, holders_of, outermost

GENERATOR = re.compile(
    r"sphinx|docutils|mkdocs|zensical|docusaurus|rustdoc|javadoc|doxygen|docbook|asciidoc|makeinfo|texi2|gtk-doc|"
    r"gi-docgen|mdbook|vitepress|vuepress|starlight|antora|pdoc|docfx|exdoc|pandoc|groff|gitbook|latex2html"
)
# What the generators that do not sign their pages load.
MANUAL_ASSETS = (
    "script[src*=documentation_options], script[src*='/doctools.js'], script[src*=elasticlunr], "
    "link[href$='/manual.css'], link[href*='docsify'], link[href*='_static/pygments']"
)
# From the most exact to the least. The first that holds enough of the text is the region.
REGIONS = (
    "[itemprop=articleBody], .theme-doc-markdown, .md-content__inner, .vp-doc, #apicontent, .bd-article",
    "main, [role=main]",
    "article",
    "#content, #main, #main-content, #page-content, .document",
)
MENU_TAGS = "nav, [role=navigation], [role=search], [role=banner], [role=contentinfo]"
MENU_NAMES = (
    ".navheader, .navfooter, .nav-panel, table.navigation, table.nav, .breadcrumb, .breadcrumbs, .wy-breadcrumbs, "
    ".sphinxsidebar, .rst-footer-buttons, .prev-next-area, .pagination-nav, .theme-doc-toc-mobile, "
    ".skip-link, .navpath, #navrow1, #navrow2, #nav-path, #quickview, #footer, .footer"
)
SELF_LINKS = ":is(h2, h3, h4, h5, dt) a[href*='#']"
MANY_LISTINGS = 40
MANY_SECTIONS = 40
MIN_SHARE = 0.3
MAX_PLAIN_LINKS = 0.15
FURNITURE = ("aside", "nav", "footer", "form", "button", "input", "article", "time")


def is_manual(document: Document) -> bool:
    """Whether a documentation generator made this page, or it is a reference by its sheer number of parts."""
    makers = " ".join(meta.attr("content") or "" for meta in document.select("meta[name=generator i]"))
    if GENERATOR.search(makers.lower()) or document.select_one(MANUAL_ASSETS):
        return True
    listings = sum(1 for _ in document.iter_elements("pre"))
    return listings >= MANY_LISTINGS or (listings > 0 and len(document.select(SELF_LINKS)) >= MANY_SECTIONS)


def is_plain(body: Element) -> bool:
    """Whether the page declares one main region, and that holds prose and no sign of anything else."""
    declared = list(outermost(body.select("main, article, [role=main]")))
    if len(declared) != 1:
        return False
    region = declared[0]
    inner = region.select("article")
    furniture = [element for element in region.iter_elements(FURNITURE) if [element] != inner]
    if furniture or len(region.select("div[class], section[class], ul[class]")) > 2:
        return False
    size = _size(region)
    linked = sum(len(link.text) for link in region.iter_elements("a"))
    outside = _size(body) - size - sum(_size(menu) for menu in outermost(body.select(f"{MENU_TAGS}, footer")))
    return linked <= size * MAX_PLAIN_LINKS and size > outside


def keep_main_region(body: Element) -> Element:
    """A body that holds all of the main region, less its menus."""
    menus = list(outermost(body.select(f"{MENU_TAGS}, {MENU_NAMES}")))
    size = len(body.text)
    menus = [menu for menu in menus if not menu.select_one("main, [role=main], h1, pre")]
    # A page of nothing but menus is a table of contents.
    if sum(len(menu.text) for menu in menus) < size / 2 or _size(body) > sum(map(_size, menus)):
        for menu in menus:
            menu.extract()
        size = len(body.text)
    for selector in REGIONS:
        found = list(outermost(body.select(selector)))
        if sum(len(part.text) for part in found) > size * MIN_SHARE:
            # Moving the parts to a new element would copy them, as that belongs to a tree of its own.
            parts = [part.extract() for part in (*_headline_outside(body, found), *found)]
            body.clear()
            body.extend(parts)
            return body
    for part in body.select(f"body > :is(header, footer, aside), #header, [{FRAMED}] > * > footer"):
        if next(part.iter_elements(HEADINGS), None) is None and len(part.text) < size / 2:
            part.extract()
    return body


def _headline_outside(body: Element, region: list[Element]) -> list[Element]:
    headlines = list(body.iter_elements("h1"))
    inside = any(next(part.iter_elements("h1"), None) for part in region)
    if inside or len(headlines) != 1:
        return []
    # A title block, such as the NAME section of a manual page, comes along if it is not the site's banner.
    block = headlines[0].parent
    whole = isinstance(block, Element) and block not in holders_of(region) and not block.select_one("a[href]")
    return [block] if whole and isinstance(block, Element) else headlines


def _size(element: Element) -> int:
    return sum(map(len, element.text.split()))
