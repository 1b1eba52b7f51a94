// What the owner can do to a job.

import { jobPath, post, request } from "./api.js";
import { causeName } from "./causes.js";
import { h } from "./dom.js";
import { plural } from "./format.js";
import { icon } from "./icons.js";
import { changeJob, dropJob } from "./live.js";
import { button, confirmation, toast } from "./widgets.js";

const FORMATS = [
  ["zip", "ZIP", "A Markdown file for each page"],
  ["csv", "CSV", "A row for each page"],
  ["jsonl", "JSONL", "Whole records, one to a line"],
];

export async function order(job, verb, said, body) {
  await changeJob(job.job, jobPath(job.job, `/${verb}`), body);
  toast(said);
}

export function retryButton(job) {
  const retry = () => order(job, "retry", `Trying ${plural(job.failed, "page")} again.`);
  return button(`Retry ${plural(job.failed, "failed page")}`, retry, {
    symbol: "retry",
    tone: "primary",
    key: "retry",
  });
}

export function retryCauseButton(job, cause, pages) {
  const retry = () => order(job, "retry", `Trying ${plural(pages, "page")} again.`, { cause });
  return button(`Retry: ${causeName(cause)}`, retry, { symbol: "retry", bare: true });
}

export function jobActions(job) {
  // Pause and Resume share a key, so that they are one element and the focus stays on it.
  const turn = (label, symbol, verb, said) => button(label, () => order(job, verb, said), { symbol, key: "turn" });
  const stopped = job.state === "paused" || job.state === "interrupted";
  const between = !stopped && !job.pending && !job.waiting;
  const again = () => order(job, "run", "A new cycle has begun.");
  return [
    between && button(job.every ? "Run now" : "Run again", again, { symbol: "retry", key: "run" }),
    stopped && turn("Resume", "play", "resume", `${job.job} carries on.`),
    !stopped && job.state !== "finished" && turn("Pause", "pause", "pause", `${job.job} is paused.`),
    downloadMenu(job),
    button("Remove", () => remove(job), { symbol: "trash", bare: true }),
  ];
}

function downloadMenu(job) {
  const choice = ([format, name, about]) =>
    button([h("b", {}, name), h("span", { class: "muted small" }, about)], () => download(job, format), {
      key: format,
    });
  return [
    h("button", { class: "button menu-opener", popovertarget: "downloads" }, icon("download"), "Download"),
    h("div", { id: "downloads", class: "card menu", popover: true }, FORMATS.map(choice)),
  ];
}

/** The browser streams it to disk from a single-use address, so its size does not matter. */
async function download(job, format) {
  document.getElementById("downloads").hidePopover();
  const { url } = await post(jobPath(job.job, "/download"), { format });
  h("a", { href: url, download: "" }).click();
}

async function remove(job) {
  const answer = await confirmation(
    { title: `Remove ${job.job}?`, verb: "Remove the job", tone: "bad" },
    h("p", { class: "muted" }, "Its records, changes and history are deleted. This cannot be undone."),
    h(
      "label",
      { class: "row" },
      h("input", { type: "checkbox", name: "files" }),
      "Also delete the files that it wrote",
    ),
  );
  if (!answer) return;
  await request(jobPath(job.job), { method: "DELETE", query: { files: answer.has("files") } });
  dropJob(job.job);
  location.hash = "#/";
  toast(`${job.job} is removed.`);
}
