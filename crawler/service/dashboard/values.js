// The values of fields: prices, rows, lists and plain ones.

import { h } from "./dom.js";
import { count } from "./format.js";
import { outsideLink, table } from "./widgets.js";

const MOST_ROWS = 500;
const MOST_COLUMNS = 30;

export function isPrice(value) {
  return typeof value?.amount === "string" && "currency" in value && Object.keys(value).length === 2;
}

const isRow = (value) => value !== null && typeof value === "object" && !Array.isArray(value) && !isPrice(value);

export function asText(value) {
  if (value == null) return "–";
  if (typeof value === "boolean") return value ? "Yes" : "No";
  if (isPrice(value)) return [value.amount, value.currency].filter(Boolean).join(" ");
  if (Array.isArray(value)) return value.map(asText).join("; ");
  if (isRow(value))
    return Object.entries(value)
      .map(([name, cell]) => `${name}: ${asText(cell)}`)
      .join(", ");
  return String(value);
}

/** The one value that says most about a record. */
export function brief(fields) {
  const values = Object.values(fields).filter((value) => value !== null);
  const best = values.find(isPrice) ?? values.find((value) => typeof value !== "object");
  return best === undefined ? "" : asText(best).slice(0, 100);
}

export function asNodes(value) {
  if (typeof value === "string" && /^https?:\/\/\S+$/.test(value)) return outsideLink(value, value);
  if (!Array.isArray(value) || !value.length) return asText(value) || "–";
  const shown = value.slice(0, MOST_ROWS);
  const more = value.length - shown.length;
  return [
    shown.every(isRow)
      ? rowTable(shown)
      : h(
          "ul",
          {},
          shown.map((item) => h("li", {}, asNodes(item))),
        ),
    more > 0 && h("p", { class: "muted small" }, `and ${count(more)} more, which are in the download`),
  ];
}

function rowTable(rows) {
  const columns = [...new Set(rows.flatMap(Object.keys))].slice(0, MOST_COLUMNS);
  return table(
    columns,
    rows.map((row) =>
      h(
        "tr",
        {},
        columns.map((name) => h("td", {}, asNodes(row[name]))),
      ),
    ),
  );
}
