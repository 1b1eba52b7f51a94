// One page's record: its Markdown, fields, screenshot and history.

import { get, jobPath, request } from "./api.js";
import { outcomePill } from "./causes.js";
import { h } from "./dom.js";
import { capital, count, shortUrl } from "./format.js";
import { historyOf } from "./history.js";
import { live } from "./live.js";
import { keepLoaded, succession } from "./loader.js";
import { renderMarkdown } from "./markdown.js";
import { lastLinkOf, onQuery, pageLink } from "./routes.js";
import { asNodes } from "./values.js";
import { backLink, button, choices, empty, notice, outsideLink, toast, when } from "./widgets.js";

const LONGEST_SHOWN = 300_000;
const MOST_LINES = 10_000;
const DETAILS = ["description", "author", "date", "language", "canonical", "final_url", "status"];

export function pageView(name, url, signal) {
  const body = h("div", { class: "stack" });
  const nextQuery = succession(signal);
  let picture = null;
  signal.addEventListener("abort", () => URL.revokeObjectURL(picture));

  async function load(show, s) {
    const record = await get(jobPath(name, "/record"), { url }, s).catch((error) => {
      if (error.status !== 404) throw error;
      return { url, absent: error.message };
    });
    if (!record.fetched_at) return { record };
    const part = show ?? (Object.keys(record.fields).length ? "fields" : "markdown");
    if (part === "history") return { record, part, versions: await get(jobPath(name, "/history"), { url }, s) };
    if (part === "screenshot" && record.attachments.includes(".png")) {
      const response = await request(jobPath(name, "/attachment"), { query: { url, suffix: ".png" }, signal: s });
      const fresh = URL.createObjectURL(new Blob([await response.blob()], { type: "image/png" }));
      URL.revokeObjectURL(picture);
      picture = fresh;
    }
    return { record, part, picture };
  }

  onQuery(signal, ({ show }) =>
    keepLoaded(body, nextQuery(), {
      load: (s) => load(show, s),
      stamp(loaded) {
        const job = live.jobs.get(name);
        return [job?.last_cycle_at, job?.badge, loaded && loaded.record.outcome !== "ok" && job?.pending];
      },
      show: (loaded) => (loaded.part ? recordView(name, url, loaded) : notYet(loaded.record)),
    }),
  );
  return h("div", { class: "stack" }, backLink(lastLinkOf(name), name), body);
}

function notYet({ url, absent }) {
  const advice = absent ?? "Its record appears here once it has been loaded.";
  return [h("h1", {}, shortUrl(url)), empty("list", "No record yet", advice)];
}

function recordView(name, url, { record, part, versions, picture }) {
  const tab = (key) => [pageLink(name, url, key), key === part, capital(key)];
  const parts = {
    source: () => markdownCard(record, (text) => h("pre", { class: "source" }, text)),
    fields: () => fieldsCard(record),
    screenshot: () => screenshot(picture),
    history: () => historyOf(versions, record.outcome === "ok" ? Date.parse(record.fetched_at) : 0),
  };
  const rendered = () =>
    markdownCard(record, (text) => h("div", { class: "prose", dir: "auto" }, renderMarkdown(text)));
  return [
    h(
      "header",
      { class: "stack tight" },
      h("h1", { class: "title", dir: "auto" }, record.title || shortUrl(record.url)),
      h(
        "p",
        { class: "row facts muted" },
        outcomePill(record),
        outsideLink(record.url, shortUrl(record.url)),
        when(record.fetched_at),
      ),
    ),
    record.error && notice(record.outcome === "failed" ? "bad" : "warn", capital(record.error)),
    record.unsettled && notice("warn", "The page was still changing when it was read, so it may be incomplete."),
    record.cut && notice("warn", "The page went on past a limit, so this is its beginning."),
    choices("tabs", "Parts of the record", ["markdown", "source", "fields", "screenshot", "history"].map(tab)),
    h("section", { class: "stack", "data-key": part }, (Object.hasOwn(parts, part) ? parts[part] : rendered)()),
  ];
}

function markdownCard({ markdown }, present) {
  if (!markdown) return empty("list", "No Markdown", "No text was read from this page.");
  const copy = () => navigator.clipboard.writeText(markdown).then(() => toast("The Markdown is copied."));
  const shown = markdown.slice(0, LONGEST_SHOWN).split("\n", MOST_LINES).join("\n");
  const cut = `These are the first ${count(shown.length)} characters. Copy it, or download the job, for all of it.`;
  return [
    markdown.length > shown.length && notice("warn", cut),
    h("div", { class: "card sheet" }, navigator.clipboard && button("Copy", copy), present(shown)),
  ];
}

function fieldsCard(record) {
  const entry = (key, ...value) => h("div", {}, h("dt", {}, key), h("dd", {}, value));
  const why = (key) => Object.hasOwn(record.missing, key) && h("span", { class: "muted" }, ` ${record.missing[key]}`);
  const fields = Object.entries(record.fields).map(([key, value]) => entry(key, asNodes(value), why(key)));
  const details = DETAILS.filter((key) => record[key]).map((key) => entry(key, asNodes(record[key])));
  return [
    fields.length
      ? h("dl", { class: "card pairs" }, fields)
      : empty("list", "No fields", "A profile such as price-watch reads fields from each page."),
    details.length > 0 && [h("h2", {}, "About the page"), h("dl", { class: "card pairs" }, details)],
  ];
}

function screenshot(picture) {
  if (!picture) return empty("list", "No screenshot", "The archive profile saves one of each page.");
  return h("img", { class: "card screenshot", src: picture, alt: "A screenshot of the page" });
}
