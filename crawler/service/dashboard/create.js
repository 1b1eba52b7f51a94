// The form that starts a job.

import { get } from "./api.js";
import { draw, h } from "./dom.js";
import { listInput } from "./list-input.js";
import { changeJob, live } from "./live.js";
import { keepLoaded } from "./loader.js";
import { jobLink } from "./routes.js";
import { heading, notice, toast } from "./widgets.js";

const DEFAULT_PROFILE = "article";

export function createView(signal) {
  const name = h("input", { name: "name", placeholder: freeName("urls"), autocomplete: "off", autocapitalize: "off" });
  const list = listInput(signal, (read) => (name.placeholder = freeName(read.name)));
  const profiles = h("div", { class: "profiles" });
  const trouble = h("div", { role: "alert" });
  const start = h("button", { class: "button primary" }, "Start the job");
  keepLoaded(profiles, signal, { load: (s) => get("/api/profiles", {}, s), show: (all) => all.map(profileChoice) });

  async function onsubmit(event) {
    event.preventDefault();
    if (start.ariaBusy) return;
    start.ariaBusy = "true";
    const form = new FormData(event.target);
    try {
      const read = await list.read();
      const job = name.value.trim() || freeName(read.name);
      const status = await changeJob(job, "/api/jobs", { name: job, urls: read.urls, ...settingsOf(form) });
      if (status.unusable.length) toast(`Left out: ${status.unusable[0]}`, "bad");
      location.hash = jobLink(status.job);
    } catch (error) {
      draw(trouble, notice("bad", error.message));
    } finally {
      start.ariaBusy = null;
    }
  }

  const number = (key, min, placeholder) => h("input", { name: key, type: "number", min, placeholder });
  return h(
    "form",
    { class: "stack wide narrow", onsubmit },
    heading("New job", "Each page is loaded in a real browser, and comes back as Markdown and data."),
    list.element,
    h("fieldset", { class: "stack" }, h("legend", {}, h("h2", {}, "Profile")), profiles, ownProfile()),
    h(
      "div",
      { class: "options" },
      field("Name", name, "Also the name of its folder."),
      field("Schedule", h("input", { name: "every", placeholder: "Once" }), "Such as 6h, daily or 0 7 * * mon-fri."),
      field("Depth", number("depth", 0, "0"), "How many links away from the list to go."),
      field("Most pages", number("max_pages", 1, "No limit"), "The job follows no more links once it has this many."),
    ),
    trouble,
    h("div", { class: "row" }, start, h("a", { class: "button quiet", href: "#/" }, "Cancel")),
  );
}

function settingsOf(form) {
  const every = form.get("every").trim();
  // A time of day means the owner's time. The service takes no zone with a duration.
  const byClock =
    /^@?(hourly|daily|weekly|monthly|yearly)$/i.test(every) || /^\S+\s+[\d*]\S*(\s+\S+){3,4}$/.test(every);
  return {
    ...(form.get("own").trim() ? { profile_toml: form.get("own") } : { profile: form.get("profile") }),
    depth: Number(form.get("depth")) || undefined,
    max_pages: Number(form.get("max_pages")) || undefined,
    every: every || undefined,
    zone: byClock ? Intl.DateTimeFormat().resolvedOptions().timeZone : undefined,
  };
}

function freeName(wanted) {
  let name = wanted;
  for (let number = 2; live.jobs.has(name); number++) name = `${wanted}-${number}`;
  return name;
}

function field(label, input, hint) {
  input.id = input.name;
  input.setAttribute("aria-describedby", `${input.id}-hint`);
  const advice = h("span", { id: `${input.id}-hint`, class: "muted small" }, hint);
  return h("div", { class: "field" }, h("label", { for: input.id }, label), input, advice);
}

function ownProfile() {
  const placeholder = 'extends = "article"\nfields.price = { css = ".price", type = "price" }';
  return h(
    "details",
    { class: "own-profile" },
    h("summary", {}, "Use a profile of your own instead"),
    h("textarea", { name: "own", rows: 6, spellcheck: "false", "aria-label": "Profile in TOML", placeholder }),
  );
}

function profileChoice({ name, description }) {
  return h(
    "label",
    { class: "card profile" },
    h("input", { type: "radio", name: "profile", value: name, checked: name === DEFAULT_PROFILE }),
    h("b", {}, name),
    h("span", { class: "muted small" }, description),
  );
}
