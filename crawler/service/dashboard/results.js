// A job's records, filtered, a page at a time.

import { fullPage, jobPath } from "./api.js";
import { causeName, outcomePill } from "./causes.js";
import { draw, h } from "./dom.js";
import { capital, shortUrl } from "./format.js";
import { icon } from "./icons.js";
import { live } from "./live.js";
import { keepLoaded, succession } from "./loader.js";
import { pager } from "./pager.js";
import { currentRoute, jobLink, onQuery, pageLink } from "./routes.js";
import { brief } from "./values.js";
import { choices, empty, when } from "./widgets.js";

const PAGE_SIZE = 50;
const TYPING_PAUSE = 200;
const OUTCOMES = { "": "All", ok: "OK", failed: "Failed", skipped: "Skipped", pending: "Pending" };

export function resultsSection(name, signal) {
  const search = h("input", { type: "search", placeholder: "Filter by URL", "aria-label": "Filter by URL" });
  const filters = h("div", { class: "row" });
  const list = h("div", { class: "stack" });
  const nextQuery = succession(signal);
  const link = (changed) => jobLink(name, "", { ...currentRoute().query, after: null, ...changed });

  let timer;
  search.oninput = () => {
    clearTimeout(timer);
    timer = setTimeout(() => signal.aborted || location.replace(link({ q: search.value.trim() })), TYPING_PAUSE);
  };

  onQuery(signal, ({ q = "", outcome = "", cause, after }) => {
    if (document.activeElement !== search) search.value = q;
    const segment = ([value, label]) => [link({ outcome: value, cause: null }), value === outcome, label];
    draw(
      filters,
      cause &&
        h("a", { class: "button", href: link({ cause: null }), title: "Show every cause" }, `${causeName(cause)} ×`),
      choices("segments", "Outcome", Object.entries(OUTCOMES).map(segment)),
    );
    list.classList.add("stale");
    keepLoaded(list, nextQuery(), {
      load: (s) =>
        fullPage(jobPath(name, "/records"), { q, outcome, cause, after }, PAGE_SIZE, s).finally(
          () => s.aborted || list.classList.remove("stale"),
        ),
      stamp: () => ["cycle", "total", "ok", "failed", "skipped"].map((key) => live.jobs.get(name)?.[key]),
      show: ({ items, next }) => [
        items.length
          ? h(
              "ul",
              { class: "card rows", "aria-label": "Results" },
              items.map((record) => recordRow(name, record)),
            )
          : nothing(name, q || outcome || cause || after),
        pager((mark) => link({ after: mark }), after, next),
      ],
    });
  });

  const bar = h("div", { class: "row apart" }, h("div", { class: "search" }, icon("search"), search), filters);
  return h("section", { class: "stack" }, bar, list);
}

function nothing(name, filtered) {
  if (!filtered) return empty("list", "No pages yet", "They appear here as the job finds them.");
  const clear = h("a", { class: "button", href: jobLink(name) }, "Clear the filters");
  return empty("search", "No page matches", "Try less of the URL, or another outcome.", clear);
}

function recordRow(name, record) {
  const address = shortUrl(record.url);
  const title = h(
    "a",
    { class: "covering clipped", href: pageLink(name, record.url), dir: "auto" },
    record.title || address,
  );
  const below = record.error ? capital(record.error) : record.title && address;
  return h(
    "li",
    { class: "record-row", "data-key": record.url },
    h("div", { class: "naming" }, title, below && h("span", { class: "muted small clipped" }, below)),
    h("span", { class: "fact clipped" }, brief(record.fields ?? {})),
    h("span", { class: "outcome" }, outcomePill(record)),
    h("span", { class: "muted small time" }, record.fetched_at && when(record.fetched_at)),
  );
}
