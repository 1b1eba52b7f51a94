// The pool: pages in its tabs, hosts that are held back, and a cluster's workers.

import { h } from "./dom.js";
import { count, duration, plural, shortUrl } from "./format.js";

const MOST_LINES = 8;

export function poolCards({ tabs, loading, held, workers }) {
  const page = ({ url, seconds }) => [shortUrl(url), duration(seconds)];
  const worker = (one) => [one.name, `${count(one.busy)} of ${plural(one.tabs, "tab")} busy`];
  const noWorker = "Waiting for a worker. Jobs carry on as soon as one joins.";
  return h(
    "div",
    { class: "pool", "data-key": "pool" },
    card("Tabs", `${count(loading.length)} of ${count(tabs)} busy`, loading.map(page), "No page is loading."),
    workers && card("Workers", count(workers.length), workers.map(worker), noWorker),
    held.length > 0 &&
      card(
        "Hosts held back",
        count(held.length),
        held.map(({ host, why }) => [host, why]),
      ),
  );
}

function card(title, figure, lines, otherwise) {
  const line = ([name, fact]) =>
    h("li", {}, h("span", { class: "clipped" }, name), h("span", { class: "muted" }, fact));
  return h(
    "section",
    { class: "card padded stack", "aria-label": title, "data-key": title },
    h("div", { class: "row apart" }, h("h2", {}, title), h("span", { class: "muted small" }, figure)),
    lines.length
      ? h("ul", { class: "lines" }, lines.slice(0, MOST_LINES).map(line))
      : h("p", { class: "muted" }, otherwise),
    lines.length > MOST_LINES && h("p", { class: "muted small" }, `and ${count(lines.length - MOST_LINES)} more`),
  );
}
