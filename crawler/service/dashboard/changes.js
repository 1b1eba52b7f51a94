// A job's changes, as diffs, and acknowledging them.

import { order } from "./actions.js";
import { get, jobPath } from "./api.js";
import { h } from "./dom.js";
import { capital, plural, shortUrl } from "./format.js";
import { icon } from "./icons.js";
import { live } from "./live.js";
import { keepLoaded, succession } from "./loader.js";
import { pager } from "./pager.js";
import { jobLink, onQuery, pageLink } from "./routes.js";
import { button, choices, empty, pill, when } from "./widgets.js";

const PAGE_SIZE = 25;
const TONES = { changed: "busy", alert: "warn", added: "good", removed: "plain", broken: "bad" };
const MARKS = { "-": "del", "+": "ins" };

export function changesSection(name, signal) {
  const section = h("section", { class: "stack" });
  const nextQuery = succession(signal);
  const path = jobPath(name, "/changes");

  /** Ids rise by one, so the newest page can be had from a list that runs oldest first. */
  async function newestFirst(from, s) {
    const { latest, items: oldest } = await get(path, { all: true, limit: 1 }, s);
    const last = Number(from) || latest;
    const after = Math.max(0, last - PAGE_SIZE);
    const { items } = await get(path, { all: true, after, limit: PAGE_SIZE }, s);
    return { items: items.filter(({ id }) => id <= last).reverse(), next: oldest[0]?.id <= after ? after : null };
  }

  onQuery(signal, ({ all, after }) => {
    const link = (mark) => jobLink(name, "changes", { all, after: mark });
    const segments = () =>
      choices("segments", "Which changes", [
        [jobLink(name, "changes"), !all, "New"],
        [jobLink(name, "changes", { all: true }), Boolean(all), "All"],
      ]);
    keepLoaded(section, nextQuery(), {
      load: (s) => (all ? newestFirst(after, s) : get(path, { after, limit: PAGE_SIZE }, s)),
      stamp: () => live.jobs.get(name)?.badge,
      show: ({ items, next, latest }) => [
        h("div", { class: "row apart" }, segments(), !all && items.length > 0 && acknowledger(name, items, latest)),
        items.length ? items.map((change) => changeCard(name, change)) : nothing(live.jobs.get(name), all),
        pager(link, after, next),
      ],
    });
  });
  return section;
}

/** It names the last change that was known, so one that has come since stays on the badge. */
function acknowledger(name, items, latest) {
  const upTo = (id) => () => order(live.jobs.get(name), "ack", "Acknowledged.", { up_to: id });
  const last = items.at(-1).id;
  const number = live.jobs.get(name).badge - (latest - last); // those on earlier pages go too
  const look = { symbol: "check", tone: "primary", key: "ack" };
  return h(
    "div",
    { class: "row" },
    latest > last && button("Acknowledge all", upTo(latest)),
    button(`Acknowledge ${plural(Math.max(number, items.length), "change")}`, upTo(last), look),
  );
}

function nothing(job, all) {
  if (job.cycle === 1) {
    return empty(
      "bell",
      "No changes yet",
      "The first cycle is the baseline. Each later one is compared with the last.",
    );
  }
  if (all) return empty("bell", "Nothing has changed", "The pages still say what they said at first.");
  return empty("check", "You are up to date", "The changes that you have acknowledged are under All.");
}

function changeCard(name, change) {
  const address = shortUrl(change.url);
  const title = h("a", { class: "clipped", href: pageLink(name, change.url, "history") }, change.title || address);
  return h(
    "article",
    { class: "card padded stack change", "data-key": change.id },
    h(
      "header",
      {},
      h("div", { class: "naming" }, title, change.title && h("span", { class: "muted small clipped" }, address)),
      h("div", { class: "row small muted" }, when(change.at), pill(TONES[change.kind], capital(change.kind))),
    ),
    change.alerts.map((said) => h("div", { class: "notice warn" }, icon("bell"), said)),
    change.diff.length ? h("dl", { class: "diff" }, change.diff.map(hunk)) : h("p", {}, change.summary),
    change.left_out > 0 && h("p", { class: "muted small" }, `and ${plural(change.left_out, "more place")}`),
  );
}

function hunk({ where, pieces }) {
  const piece = ([sign, text]) => (sign in MARKS ? h(MARKS[sign], {}, text) : text);
  return h("div", {}, h("dt", {}, where), h("dd", { dir: "auto" }, pieces.map(piece)));
}
