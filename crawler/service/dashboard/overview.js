// Every job at a glance, and what the pool is doing.

import { draw, h } from "./dom.js";
import { count, plural } from "./format.js";
import { icon } from "./icons.js";
import { live, watch } from "./live.js";
import { poolCards } from "./pool.js";
import { about, figureList, figures, legend, progressBar, settled, stateOf } from "./progress.js";
import { jobLink } from "./routes.js";
import { empty, heading, pill } from "./widgets.js";

export function overview(signal) {
  const view = h("div", { class: "stack wide" });
  watch(signal, () => {
    const jobs = [...live.jobs.values()];
    const running = jobs.filter((job) => job.state === "running").length;
    const create = (label) => h("a", { class: "button primary", href: "#/new" }, icon("plus"), label);
    const advice = "Paste or drop a list of URLs, and get each page back as clean Markdown and data.";
    draw(
      view,
      jobs.length
        ? [
            heading("Jobs", `${plural(jobs.length, "job")}, ${count(running)} running`, create("New job")),
            h("ul", { class: "card rows" }, jobs.map(jobRow)),
          ]
        : [heading("Jobs"), empty("list", "No jobs yet", advice, create("Start the first job"))],
      poolCards(live.pool),
    );
  });
  return view;
}

function jobRow(job) {
  const { tone, label } = stateOf(job);
  const changes = h("a", { class: "badge", href: jobLink(job.job, "changes") }, plural(job.badge, "change"));
  return h(
    "li",
    { class: "job-row", "data-key": job.job },
    h(
      "div",
      { class: "stack tight" },
      h("h2", { class: "clipped" }, h("a", { class: "covering", href: jobLink(job.job) }, job.job)),
      h("div", { class: "row" }, pill(tone, label), job.badge > 0 && changes),
    ),
    h(
      "div",
      { class: "stack tight" },
      h(
        "div",
        { class: "row apart small" },
        h("span", {}, h("b", {}, count(settled(job))), ` of ${count(job.total)}`),
        h("span", { class: "muted" }, about(job)),
      ),
      progressBar(job),
      legend(job),
    ),
    figureList(figures(job)),
  );
}
