// One job: its progress, and the section that the address names.

import { jobActions } from "./actions.js";
import { changesSection } from "./changes.js";
import { draw, h } from "./dom.js";
import { failuresSection } from "./failures.js";
import { count, plural } from "./format.js";
import { live, watch } from "./live.js";
import { succession } from "./loader.js";
import { about, figureList, figures, legend, progressBar, settled, stateOf } from "./progress.js";
import { resultsSection } from "./results.js";
import { currentRoute, jobLink, onQuery, rememberLink } from "./routes.js";
import { waitsSection } from "./waits.js";
import { badge, choices, heading, notice, pill } from "./widgets.js";

const SECTIONS = new Map([
  ["failures", failuresSection],
  ["changes", changesSection],
  ["waits", waitsSection],
]);

export function jobView(name, signal) {
  const top = h("div", { class: "stack wide" });
  const body = h("div");
  const nextSection = succession(signal);
  let shown = null;

  function drawTop() {
    const job = live.jobs.get(name);
    if (job) draw(top, summary(job), sectionTabs(job, shown));
  }

  onQuery(signal, () => {
    rememberLink(name);
    const { section } = currentRoute();
    if (section === shown) return;
    shown = section;
    body.replaceChildren((SECTIONS.get(section) ?? resultsSection)(name, nextSection()));
    drawTop();
  });
  watch(signal, drawTop);
  return h("div", { class: "stack" }, top, body);
}

function summary(job) {
  const { tone, label } = stateOf(job);
  const undelivered = `${plural(job.undelivered + job.given_up, "notification")} not delivered: ${job.delivery_error}`;
  return [
    heading(job.job, [h("span", { role: "status" }, pill(tone, label)), about(job)], jobActions(job)),
    job.delivery_error && notice("warn", undelivered),
    h(
      "section",
      { class: "card padded stack", "aria-label": "Progress" },
      h(
        "div",
        { class: "row apart" },
        h("p", { class: "tally" }, h("b", {}, count(settled(job))), ` of ${plural(job.total, "page")}`),
        figureList(figures(job)),
      ),
      progressBar(job),
      legend(job),
    ),
  ];
}

function sectionTabs(job, shown) {
  const tab = (section, ...label) => [jobLink(job.job, section), section === shown, ...label];
  return choices("tabs", "Sections", [
    tab("", "Results"),
    tab("failures", "Failures", badge(job.failed, "failed", "bad")),
    tab("changes", "Changes", badge(job.badge, "new")),
    tab("waits", "Waits", badge(job.waiting, "waiting", "warn")),
  ]);
}
