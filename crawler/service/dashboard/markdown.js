// Markdown's blocks as elements. It reads what the crawler writes, and anything else comes out as text.

import { h } from "./dom.js";
import { renderInline } from "./inline.js";
import { table } from "./widgets.js";

const DEEPEST = 12;
const FENCE = /^ {0,3}(`{3,}|~{3,}|\$\$$)/;
const HEADING = /^ {0,3}(#{1,6}) (.*)/s;
const RULE = /^ {0,3}(?:-{3,}|\*{3,}|_{3,}|\* \* \*) *$/;
const QUOTE = /^ {0,3}> ?/;
const ITEM = /^ {0,3}([-*+]|(\d{1,9})[.)])(?: |$)/;
const TABLE_RULE = /^\|? *:?-[-:| ]*$/;

export const renderMarkdown = (text) => blocks(text.split(/\r?\n/), 0);

function blocks(lines, depth) {
  if (depth > DEEPEST) return [h("p", {}, lines.join("\n"))];
  const made = [];
  for (let at = 0; at < lines.length;) {
    if (!lines[at].trim()) {
      at++;
      continue;
    }
    const [element, end] = (readerAt(lines, at) ?? paragraph)(lines, at, depth);
    made.push(element);
    at = end;
  }
  return made;
}

/** A reader gives its element, and the line after its last. */
function readerAt(lines, at) {
  const [line, next = ""] = [lines[at], lines[at + 1]];
  if (FENCE.test(line)) return code;
  if (HEADING.test(line)) return heading;
  if (RULE.test(line)) return () => [h("hr"), at + 1];
  if (QUOTE.test(line)) return quote;
  if (ITEM.test(line)) return list;
  if (line.includes("|") && next.includes("|") && TABLE_RULE.test(next)) return grid;
  return null;
}

function endOf(lines, from, belongs) {
  let at = from;
  while (at < lines.length && belongs(lines[at], at)) at++;
  return at;
}

function paragraph(lines, at) {
  const end = endOf(lines, at + 1, (line, index) => line.trim() && !readerAt(lines, index));
  return [h("p", {}, renderInline(lines.slice(at, end).join("\n"))), end];
}

function code(lines, at) {
  const [, fence] = lines[at].match(FENCE);
  const closes = (line) => line.startsWith(fence) && !line.replaceAll(fence[0], "");
  const end = endOf(lines, at + 1, (line) => !closes(line.trim()));
  return [h("pre", {}, h("code", {}, lines.slice(at + 1, end).join("\n"))), end + 1];
}

/** One level down, since the view has the only h1. */
function heading(lines, at) {
  const [, marks, text] = lines[at].match(HEADING);
  return [h(`h${Math.min(marks.length + 1, 6)}`, {}, renderInline(text)), at + 1];
}

function quote(lines, at, depth) {
  const end = endOf(lines, at, (line) => QUOTE.test(line));
  const inner = lines.slice(at, end).map((line) => line.replace(QUOTE, ""));
  return [h("blockquote", {}, blocks(inner, depth + 1)), end];
}

function list(lines, from, depth) {
  const [, firstMark, start] = lines[from].match(ITEM);
  const items = [];
  let at = from;
  for (let match; (match = lines[at]?.match(ITEM)) && match[1].at(-1) === firstMark.at(-1);) {
    const width = match[0].length;
    const end = endOf(lines, at + 1, (line) => !line.slice(0, width).trim());
    items.push(
      h(
        "li",
        {},
        blocks(
          lines.slice(at, end).map((line) => line.slice(width)),
          depth + 1,
        ),
      ),
    );
    at = end;
  }
  return [h(start ? "ol" : "ul", { start }, items), at];
}

function grid(lines, at) {
  const end = endOf(lines, at + 2, (line) => line.includes("|"));
  const cells = (line) =>
    line
      .trim()
      .replace(/^\||(?<!\\)\|$/g, "")
      .split(/(?<!\\)\|/)
      .map((cell) => renderInline(cell.trim().replaceAll("\\|", "|")));
  const rows = lines.slice(at + 2, end).map((line) =>
    h(
      "tr",
      {},
      cells(line).map((cell) => h("td", {}, cell)),
    ),
  );
  return [table(cells(lines[at]), rows), end];
}
