"""Replaces each formula, in however many copies its renderer left it, with one in TeX."""

import re

from turbohtml import Element, Node, Text

from crawler.extract.looks import VERBATIM, line_of, outermost

RENDERED = (
    "math, mjx-container, .katex-display, .katex, .mwe-math-element, script[type^='math/tex'], .math, .arithmatex"
)
# MathJax 2 keeps the source in a script, after these.
MATHJAX_OUTPUT = (
    ".MathJax_Preview, .MathJax_Display, .MathJax_SVG_Display, .MathJax_SVG, .MathJax_CHTML, .MJXc-display, "
    "span.MathJax"
)
DISPLAYED = ".katex-display, [display=block], [display=true], script[type*=display], div.math, div.arithmatex"
UNRENDERED = re.compile(r"\\\((?>(.*?)\\\))|\\\[(?>(.*?)\\\])|\$\$(?>(.*?)\$\$)|(\\begin\{.*\})")  # one formula
LAYOUTS = {
    "msup": "{0}^{1}",
    "msub": "{0}_{1}",
    "msubsup": "{0}_{1}^{2}",
    "mover": "\\overset{1}{0}",
    "munder": "\\underset{1}{0}",
    "munderover": "{0}_{1}^{2}",
    "mfrac": "\\frac{0}{1}",
    "mroot": "\\sqrt[{1}]{0}",
}
SPECIAL = str.maketrans({sign: f"\\{sign}" for sign in "{}%#&$_"} | dict.fromkeys("\u2061\u2062\u2063\u2064", ""))
MAX_DEPTH = 40


def write_formulas(body: Element) -> None:
    if body.select_one("script[type^='math/tex']"):
        body.remove(MATHJAX_OUTPUT)
    found = {element: tex for element in body.select(RENDERED) if (tex := _source(element))}
    for element in list(outermost(found)):
        displayed = element.matches(DISPLAYED) or element.select_one(DISPLAYED)
        # In a table or a heading a formula must stay on its line.
        if displayed and not element.closest("td, th, h1, h2, h3, h4, h5, h6"):
            element.replace_with(Element("div", None, [Element(VERBATIM, None, [Text(f"$$\n{found[element]}\n$$")])]))
        else:
            element.replace_with(Element(VERBATIM, None, [Text(f"${found[element]}$")]))


def _source(element: Element) -> str:
    if element.tag == "script":
        return line_of(element)
    if element.has_class("math") or element.has_class("arithmatex"):
        # Any page may call something "math". It is a formula only if it is all TeX, as text or as a picture's.
        if written := UNRENDERED.fullmatch(line_of(element)):
            return "".join(filter(None, written.groups())).strip()
        picture = element if element.tag == "img" else None if element.text.strip() else element.select_one("img")
        if picture:
            return " ".join((picture.attr("alt") or "").split())
        if element.tag != "math":
            return ""
    if annotation := element.select_one("annotation[encoding='application/x-tex']"):
        return line_of(annotation)
    formula = element if element.tag == "math" else element.select_one("math") or element.select_one("[data-latex]")
    if formula is None:
        return " ".join((element.attr("aria-label") or "").split())
    return " ".join((formula.attr("data-latex") or formula.attr("alttext") or _tex(formula, 0)).split())


def _tex(node: Node, depth: int) -> str:
    """Presentation MathML as TeX. Symbols stay as the characters they are."""
    if not isinstance(node, Element) or depth > MAX_DEPTH:
        return node.text.strip().translate(SPECIAL)
    if node.tag in ("annotation", "annotation-xml", "mphantom"):
        return ""
    parts = [_tex(child, depth + 1) for child in node.children if isinstance(child, Element) or child.text.strip()]
    if layout := LAYOUTS.get(node.tag):
        groups = [f"{{{part}}}" for part in [*parts, "", "", ""][:3]]
        if layout.startswith("{0}") and parts and len(parts[0]) == 1:
            groups[0] = parts[0]
        return layout.format(*groups)
    match node.tag:
        case "msqrt":
            return f"\\sqrt{{{''.join(parts)}}}"
        case "mtext":
            return f"\\text{{{''.join(parts)}}}"
        case "mfenced":
            return f"{node.attr('open', '(')}{','.join(parts)}{node.attr('close', ')')}"
        case "mtable":
            return "\\begin{matrix}" + " \\\\ ".join(parts) + "\\end{matrix}"
        case "mtr":
            return " & ".join(parts)
    return "".join(parts)
