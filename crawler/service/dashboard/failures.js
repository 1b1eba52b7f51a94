// A job's failed and skipped pages, by cause.

import { retryButton, retryCauseButton } from "./actions.js";
import { get, jobPath } from "./api.js";
import { causeName } from "./causes.js";
import { h } from "./dom.js";
import { capital, count, shortUrl } from "./format.js";
import { icon } from "./icons.js";
import { live } from "./live.js";
import { keepLoaded } from "./loader.js";
import { jobLink } from "./routes.js";
import { empty } from "./widgets.js";

export function failuresSection(name, signal) {
  const section = h("section", { class: "stack" });
  keepLoaded(section, signal, {
    load: (s) => get(jobPath(name, "/failures"), {}, s),
    stamp: () => ["cycle", "failed", "skipped", "last_cycle_at"].map((key) => live.jobs.get(name)?.[key]),
    show(causes) {
      if (!causes.length) return empty("check", "Nothing has failed", "Pages that fail are grouped here by cause.");
      const group = (outcome, title, action) => {
        const rows = causes.filter((one) => one.outcome === outcome).map((one) => causeRow(name, one));
        const top = h("div", { class: "row apart" }, h("h2", {}, title), action);
        return rows.length > 0 && [top, h("ul", { class: "card rows" }, rows)];
      };
      return [group("failed", "Failed", retryButton(live.jobs.get(name))), group("skipped", "Skipped on purpose")];
    },
  });
  return section;
}

function causeRow(name, { outcome, cause, count: pages, example }) {
  return h(
    "li",
    { class: "cause-row", "data-key": cause },
    h("b", { class: outcome === "failed" ? "bad" : "plain" }, count(pages)),
    h(
      "div",
      { class: "naming" },
      h("a", { class: "covering", href: jobLink(name, "", { outcome, cause }) }, causeName(cause)),
      h("span", { class: "small" }, capital(example.error ?? "")),
      h("span", { class: "muted small clipped" }, `${pages > 1 ? "Such as " : ""}${shortUrl(example.url)}`),
    ),
    h(
      "div",
      { class: "row" },
      outcome === "failed" && retryCauseButton(live.jobs.get(name), cause, pages),
      icon("next"),
    ),
  );
}
