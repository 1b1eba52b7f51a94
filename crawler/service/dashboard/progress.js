// A job's state, progress bar and figures.

import { h, svg } from "./dom.js";
import { count, duration, rate, relative } from "./format.js";
import { live } from "./live.js";

const OUTCOMES = { ok: "good", failed: "bad", skipped: "plain", waiting: "warn" };
const STATES = {
  running: { tone: "busy", label: "Running" },
  paused: { tone: "plain", label: "Paused" },
  interrupted: { tone: "warn", label: "Interrupted" },
  waiting: { tone: "warn", label: "Waiting" },
  finished: { tone: "good", label: "Finished" },
};

export const settled = (job) => job.ok + job.failed + job.skipped;

const tabsOf = (job) => live.pool.loading.filter((page) => page.job === job.job).length;

export function stateOf(job) {
  if (job.state === "running" && live.pool.workers?.length === 0)
    return { tone: "warn", label: "Waiting for a worker" };
  if (job.state === "waiting" && !job.waiting && job.every) return { tone: "good", label: "Scheduled" };
  return STATES[job.state];
}

/** Its profile and its schedule. */
export const about = (job) => [job.profile, scheduleOf(job)].filter(Boolean).join(" · ");

function scheduleOf(job) {
  if (!job.every) return null;
  return /^[\d.]+\s*[a-z]/i.test(job.every) ? `every ${job.every}` : job.every;
}

export function progressBar(job) {
  let reached = 0;
  const parts = Object.entries(OUTCOMES).map(([outcome, tone]) => {
    const [x, width] = [reached, (100 * job[outcome]) / (job.total || 1)];
    reached += width;
    return svg("rect", { class: tone, x: `${x}%`, width: `${width}%`, height: "100%" });
  });
  const meaning = {
    role: "progressbar",
    "aria-label": `Progress of ${job.job}`,
    "aria-valuemax": job.total,
    "aria-valuenow": settled(job),
  };
  return svg("svg", { class: "bar", ...meaning }, parts);
}

export function legend(job) {
  const entries = Object.entries({ ...OUTCOMES, pending: "faint" }).filter(([name]) => job[name]);
  const entry = ([name, tone]) => h("li", {}, h("span", { class: `dot ${tone}` }), `${count(job[name])} ${name}`);
  return h("ul", { class: "legend" }, entries.map(entry));
}

/** Each is [name, value]. Only a running job has a rate. */
export function figures(job) {
  if (job.state === "running") {
    return [
      ["Rate", job.rate ? rate(job.rate) : "–"],
      ["Time left", job.seconds_left == null ? "–" : duration(job.seconds_left)],
      ["Tabs", count(tabsOf(job))],
    ];
  }
  return [
    job.last_cycle_at && ["Cycle", count(job.cycle)],
    job.last_cycle_at && ["Last cycle", relative(job.last_cycle_at)],
    job.next_cycle_at && job.state !== "paused" && ["Next cycle", relative(job.next_cycle_at)],
  ].filter(Boolean);
}

export function figureList(pairs) {
  const figure = ([name, value]) => h("div", {}, h("dt", {}, name), h("dd", {}, value));
  return h("dl", { class: "figures" }, pairs.map(figure));
}
