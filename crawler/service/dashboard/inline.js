// Markdown within a line, in one pass. A picture becomes a link to it, so that nothing is fetched.

import { h } from "./dom.js";
import { outsideLink } from "./widgets.js";

const DEEPEST = 16;
const TOKEN = new RegExp(
  [
    /\\(?<escaped>[!-/:-@[-`{-~])/,
    /(?<newline>\\\n| {2}\n|<br>)/,
    /(?<ticks>`+)/,
    /<(?<address>https?:\/\/[^\s<>]+)>/,
    /&(?<entity>amp|lt|gt|quot|nbsp|#\d{1,6});/,
    /\]\((?<target><[^<>\n]*>|(?:\\.|[^\s()\\]|\([^\s()]*\))*)(?: "[^"\n]{0,500}")?\)/,
    /(?<opener>!?\[|<su[bp]>)/,
    /<\/(?<closer>su[bp])>/,
    /(?<emphasis>\*{1,3}|~~)/,
    /\]/,
  ]
    .map((pattern) => pattern.source)
    .join("|"),
  "g",
);
const ENTITIES = { amp: "&", lt: "<", gt: ">", quot: '"', nbsp: "\u00a0" };
const EMPHASES = { "*": "em", "**": "strong", "~~": "s" };

export function renderInline(text) {
  const made = [];
  const open = []; // each is a mark that awaits its other half, and its place in `made`
  const unclosed = new Set();
  const tokens = new RegExp(TOKEN);
  let done = 0;

  function begin(mark) {
    if (open.length === DEEPEST) open.shift();
    open.push({ mark, place: made.length });
    made.push(mark);
  }

  /** Wraps all since the latest of these marks, and says whether there was one. */
  function close(marks, wrap) {
    const at = open.findLastIndex(({ mark }) => marks.includes(mark));
    if (at < 0) return false;
    const [{ mark, place }] = open.splice(at);
    const inner = made.splice(place).slice(1);
    made.push(nesting(inner) < DEEPEST ? deeper(wrap(inner, mark), inner) : inner.map(textOf).join(""));
    return true;
  }

  function emphasise(run, before, after) {
    const innerFirst = open.at(-1)?.mark === "**" ? ["**", "*"] : ["*", "**"];
    for (const mark of run === "***" ? innerFirst : [run]) {
      if (before.trim() && close([mark], (inner) => h(EMPHASES[mark], {}, inner))) continue;
      if (after.trim()) begin(mark);
      else made.push(mark);
    }
  }

  function codeSpan(ticks) {
    const end = unclosed.has(ticks) ? -1 : text.indexOf(ticks, done);
    if (end < 0) {
      unclosed.add(ticks);
      return ticks;
    }
    const inner = text.slice(done, end).replace(/^ (.+) $/s, "$1");
    done = tokens.lastIndex = end + ticks.length;
    return h("code", {}, inner);
  }

  for (let match; (match = tokens.exec(text));) {
    const { escaped, newline, ticks, address, entity, target, opener, closer, emphasis } = match.groups;
    made.push(text.slice(done, match.index));
    done = tokens.lastIndex;
    if (escaped) made.push(escaped);
    else if (newline) made.push(h("br"));
    else if (ticks) made.push(codeSpan(ticks));
    else if (address) made.push(outsideLink(address, address));
    else if (entity) made.push(ENTITIES[entity] ?? String.fromCodePoint(Number(entity.slice(1))));
    else if (opener) begin(opener);
    else if (emphasis) emphasise(emphasis, text[match.index - 1] ?? "", text[done] ?? "");
    else if (closer && close([`<${closer}>`], (inner) => h(closer, {}, inner))) continue;
    else if (target !== undefined && close(["[", "!["], (inner, mark) => link(target, inner, mark))) continue;
    else made.push(match[0]);
  }
  return [...made, text.slice(done)];
}

function link(target, label, mark) {
  const address = target.replace(/^<|>$/g, "").replace(/\\([!-/:-@[-`{-~])/g, "$1");
  if (mark === "[") return outsideLink(address, label);
  const words = label.map(textOf).join("");
  return h("span", { class: "picture" }, outsideLink(address, words ? `Picture: ${words}` : "Picture"));
}

// Marks can be made to nest without end, which a browser cannot lay out.
const depths = new WeakMap();
const nesting = (parts) => parts.reduce((most, part) => Math.max(most, depths.get(part) ?? 0), 0);
const textOf = (part) => part.textContent ?? part;

function deeper(element, inner) {
  depths.set(element, nesting(inner) + 1);
  return element;
}
