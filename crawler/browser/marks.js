// Writes what only the browser knows about elements into their data-crawler-look attribute, for extraction.
//
//   none       not rendered, or folded to no height. A click may still bring it up
//   invisible  visibility: hidden. "visible" marks a descendant that shows all the same
//   clipped    moved off the page or shrunk to nothing, as text for screen readers is
//   fixed      floats over the page
//   struck     has a line through it, as a former price does
//   block      an inline tag on a line of its own
//   apart      an inline tag in a box of its own, beside its neighbours
//   inline     a div that runs on in its line
//   pre        line breaks in its text are shown. "code" joins it where the font is monospaced
//
// Only computed styles are read, never sizes or positions: those would force a layout, which costs more than all
// of this. Opacity is ignored, because content that fades in on scrolling stays at 0 while no frames are drawn.
function markPage(roots) {
  const ATTRIBUTE = "data-crawler-look";
  const names = (list) => new Set(list.split(" "));
  const UNREAD = names("head script style link meta template noscript br wbr source track option optgroup col");
  const OPAQUE = names("svg math select textarea video audio canvas mjx-container");
  const BLOCKS = names(
    "html body div p li ul ol dl dt dd h1 h2 h3 h4 h5 h6 section article main header footer nav aside form " +
      "fieldset figure figcaption blockquote pre hr address details summary dialog center table caption " +
      "colgroup thead tbody tfoot tr td th img iframe frame frameset",
  );
  const FAR = -999;

  // A form's fields shadow its properties by name, so the tree is walked through the prototype's own getters.
  const getter = (name) => Object.getOwnPropertyDescriptor(Element.prototype, name).get;
  const [firstChild, nextSibling, localName] = ["firstElementChild", "nextElementSibling", "localName"].map(getter);
  const { computedStyleMap, getAttribute, setAttribute, removeAttribute } = Element.prototype;

  function pixels(map, property) {
    const value = map.get(property);
    return value.unit === "px" ? value.value : NaN;
  }

  function concealment(element, style, position) {
    const placed = position === "absolute" || position === "fixed";
    const clips = style.overflowY === "hidden" || style.overflowY === "clip";
    if (!placed && !clips) return "";
    const map = computedStyleMap.call(element);
    const height = Math.min(pixels(map, "height") + 1 || Infinity, pixels(map, "max-height") + 1 || Infinity) - 1;
    if (placed) {
      // The rows of a recycled list are placed too, but by top or by a transform and at no such distance to the left.
      if (pixels(map, "left") <= FAR || pixels(map, "top") <= FAR * 5 || pixels(map, "right") <= FAR * 5) {
        return "clipped";
      }
      if (/^rect\(([01]px,? ?){4}\)$/.test(style.clip) || /^inset\((50|100)%\)$/.test(style.clipPath)) return "clipped";
    }
    if (!clips || height > 1) return "";
    if (pixels(map, "width") <= 1) return "clipped";
    // No height but padding is how a box for a video or a frame keeps its proportions.
    const padded = (side) => map.get(side).value !== 0;
    return padded("padding-bottom") || padded("padding-top") ? "" : "none";
  }

  function flow(element, tag, display, style, parent) {
    if (BLOCKS.has(tag)) return display === "inline" && tag === "div" ? "inline" : "";
    if (display === "inline" || display === "contents" || display.startsWith("ruby")) return "";
    if (display.startsWith("inline") || display === "table-cell" || style.float !== "none") return "apart";
    return parent.display.endsWith("flex") && parent.style.flexDirection.startsWith("row") ? "apart" : "block";
  }

  const looks = new Map();

  // Notes the look of one element. Returns what its children inherit, or null if they need no visit.
  function inspect(element, parent) {
    const tag = localName.call(element);
    if (UNREAD.has(tag)) return null;
    if (parent.plainTokens && tag === "span") {
      // A highlighter makes thousands of spans in a few classes. One of each class tells about the rest.
      const kind = getAttribute.call(element, "class");
      if (parent.plainTokens.has(kind)) return null;
      if (getComputedStyle(element).display === "inline" && !firstChild.call(element)) parent.plainTokens.add(kind);
    }
    const style = getComputedStyle(element);
    const display = style.display;
    if (display === "none") {
      looks.set(element, "none");
      return null;
    }
    const found = [];
    const visible = style.visibility === "visible";
    if (visible !== parent.visible) found.push(visible ? "visible" : "invisible");
    if (style.textDecorationLine.includes("line-through")) found.push("struck");
    let keepsLines = parent.keepsLines;
    if (display !== "inline" || !firstChild.call(element)) {
      if (!parent.plainTokens && tag !== "pre" && (display !== "inline" || element.textContent.includes("\n"))) {
        keepsLines = style.whiteSpaceCollapse !== "collapse";
        if (keepsLines && !parent.keepsLines) found.push(/mono/i.test(style.fontFamily) ? "pre code" : "pre");
      }
    }
    if (display !== "inline") {
      const position = style.position;
      if (position === "fixed") found.push("fixed");
      if (tag !== "body" && tag !== "html") found.push(concealment(element, style, position));
    }
    if (!firstChild.call(element)) {
      const styled =
        getAttribute.call(element, "style") ?? (display !== "inline" && getAttribute.call(element, "class"));
      if (styled && (style.fontSize === "0px" || parseFloat(style.textIndent) <= FAR)) found.push("clipped");
    }
    if (!OPAQUE.has(tag)) found.push(flow(element, tag, display, style, parent));
    const look = found.filter(Boolean).join(" ");
    if (look) looks.set(element, look);
    if (OPAQUE.has(tag) || !firstChild.call(element)) return null;
    const plainTokens = parent.plainTokens ?? (tag === "pre" ? new Set() : null);
    return { style, display, visible, keepsLines, plainTokens };
  }

  for (const root of roots) {
    const top = { display: "block", visible: true, keepsLines: false, plainTokens: null };
    const waiting = Array.from(root.children, (element) => [element, top]);
    while (waiting.length) {
      const [element, parent] = waiting.pop();
      const inherited = inspect(element, parent);
      if (!inherited) continue;
      for (let child = firstChild.call(element); child; child = nextSibling.call(child)) {
        waiting.push([child, inherited]);
      }
    }
  }

  // Writing comes last, and only where something changed, since each write can make styles stale.
  for (const root of roots) {
    for (const element of root.querySelectorAll(`[${ATTRIBUTE}]`)) {
      if (!looks.has(element)) removeAttribute.call(element, ATTRIBUTE);
    }
  }
  for (const [element, look] of looks) {
    if (getAttribute.call(element, ATTRIBUTE) !== look) setAttribute.call(element, ATTRIBUTE, look);
  }
}
