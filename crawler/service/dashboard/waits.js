// Approvals to answer, and timers.

import { fullPage, jobPath, post, withQuery } from "./api.js";
import { h } from "./dom.js";
import { capital, plural, shortUrl } from "./format.js";
import { live } from "./live.js";
import { keepLoaded, succession } from "./loader.js";
import { pager } from "./pager.js";
import { jobLink, onQuery } from "./routes.js";
import { button, confirmation, empty, heading, outsideLink, toast, when } from "./widgets.js";

const PAGE_SIZE = 25;
const LONGEST_NOTE = 10_000;
const POLL = 5000; // an item can go from one wait to the next with no count moving

export function approvalsView(signal) {
  const top = heading("Approvals", "Questions from workflows. Each item carries on once it has its answer.");
  return h("div", { class: "stack wide" }, top, waitsSection(null, signal));
}

/** Those of one job, or with no name the approvals of every job. */
export function waitsSection(name, signal) {
  const section = h("section", { class: "stack" });
  const nextQuery = succession(signal);
  const arrivals = new Map();
  const link = (after) => (name ? jobLink(name, "waits", { after }) : withQuery("#/approvals", { after }));

  onQuery(signal, ({ after }) => {
    const reload = keepLoaded(section, nextQuery(), {
      load: (s) => fullPage("/api/waits", { job: name, kind: name ? null : "approval", after }, PAGE_SIZE, s),
      stamp() {
        const waiting = [...live.jobs.values()].map((job) => job.waiting);
        return [waiting, waiting.some(Boolean) && Math.floor(Date.now() / POLL)];
      },
      show({ items, next }) {
        const { approval = [], timer = [] } = Object.groupBy(items, (wait) => wait.kind);
        // A question that has just come goes last, so that it cannot slide under a click meant for another.
        for (const { key } of approval) if (!arrivals.has(key)) arrivals.set(key, arrivals.size);
        approval.sort((a, b) => arrivals.get(a.key) - arrivals.get(b.key));
        const advice = "When a workflow asks for an approval, the question appears here.";
        return [
          !items.length && empty("question", "Nothing is waiting", advice),
          name && approval.length > 1 && answersForAll(name, () => reload()),
          approval.map((wait) => approvalCard(wait, () => reload())),
          timer.length > 0 && [h("h2", {}, "Timers"), h("ul", { class: "card padded lines" }, timer.map(timerLine))],
          pager(link, after, next),
        ];
      },
    });
  });
  return section;
}

function noteInput() {
  const label = "Note (optional)";
  return h("input", { name: "note", "aria-label": label, placeholder: label, maxlength: LONGEST_NOTE });
}

function approvalCard(wait, reload) {
  const answer = (verb, said) => async (element) => {
    const note = element.closest("article").querySelector("input").value.trim() || undefined;
    const { reply, message } = await post(`/api/waits/${encodeURIComponent(wait.key)}/${verb}`, { note });
    toast(reply === "taken" ? said : capital(message));
    await reload();
  };
  return h(
    "article",
    { class: "card padded stack approval", "data-key": wait.key },
    h("h2", { dir: "auto" }, wait.ask),
    h(
      "p",
      { class: "row facts small muted" },
      h("a", { href: jobLink(wait.job) }, wait.job),
      outsideLink(wait.url, shortUrl(wait.url)),
      wait.due && h("span", {}, "Deadline ", when(wait.due)),
    ),
    h(
      "div",
      { class: "row" },
      noteInput(),
      button("Reject", answer("reject", "Rejected.")),
      button("Approve", answer("approve", "Approved."), { symbol: "check", tone: "primary" }),
    ),
  );
}

function answersForAll(name, reload) {
  const answer = (label, verb) =>
    button(label, async () => {
      const warning = h("p", { class: "muted" }, "This answers every open question of the job, shown here or not.");
      const form = await confirmation({ title: `${label}?`, verb: label }, warning, noteInput());
      if (!form) return;
      const { answered } = await post(jobPath(name, `/${verb}`), { note: form.get("note").trim() || undefined });
      toast(`${plural(answered, "question")} answered.`);
      await reload();
    });
  return h("div", { class: "row end" }, answer("Reject all", "reject"), answer("Approve all", "approve"));
}

function timerLine(wait) {
  const due = h("span", { class: "muted" }, "carries on ", when(wait.due));
  return h("li", { "data-key": wait.key }, h("span", { class: "clipped" }, shortUrl(wait.url)), due);
}
