// A page's versions, with a chart of each price or number among its fields.

import { chart } from "./chart.js";
import { h } from "./dom.js";
import { moment } from "./format.js";
import { asText, isPrice } from "./values.js";
import { empty, table } from "./widgets.js";

const MOST_VERSIONS = 200;
const MOST_CHARTS = 4;

/** `checkedAt` is when the latest version was last seen to hold. */
export function historyOf(all, checkedAt) {
  const versions = all.slice(-MOST_VERSIONS);
  if (!versions.length) return empty("bell", "No history yet", "It begins when the page first loads well.");
  const row = ({ at, cycle, summary }) =>
    h("tr", {}, h("td", {}, moment(at)), h("td", {}, cycle), h("td", {}, marked(summary)));
  return [
    seriesOf(versions)
      .slice(0, MOST_CHARTS)
      .map((series) => chart(series, checkedAt)),
    h("h2", {}, all.length > versions.length ? `The last ${MOST_VERSIONS} versions` : "Versions"),
    h("div", { class: "card" }, table(["When", "Cycle", "What changed"], versions.map(row).reverse(), "versions")),
  ];
}

/** A summary of a change in text has the marks of wdiff. */
function marked(summary) {
  const piece = (text, at) => (at % 2 ? h(text[0] === "[" ? "del" : "ins", {}, text.slice(2, -2)) : text);
  return summary.split(/(\[-.*?-\]|\{\+.*?\+\})/).map(piece);
}

/** Amounts in two currencies do not share an axis, so only those in the latest one are plotted. */
function seriesOf(versions) {
  const last = versions.at(-1).fields;
  const series = Object.keys(last).map((name) => {
    const points = versions.map(({ at, fields: { [name]: value } }) => {
      const amount = isPrice(value) ? Number(value.amount) : value;
      const fits = Number.isFinite(amount) && value.currency === last[name]?.currency;
      return { at: Date.parse(at), amount: fits ? amount : null, label: asText(value) };
    });
    return { name, points: points.filter((point, at) => !at || point.amount !== points[at - 1].amount) };
  });
  return series.filter(({ points }) => points.at(-1).amount !== null);
}
