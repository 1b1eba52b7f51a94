// Small parts that every view uses.

import { draw, h } from "./dom.js";
import { count, moment, relative } from "./format.js";
import { icon } from "./icons.js";

const TOAST_TIME = 6000;

export function toast(message, tone = "plain") {
  const note = h("p", { class: `toast ${tone}` }, message);
  document.getElementById("toasts").replaceChildren(note);
  setTimeout(() => note.remove(), TOAST_TIME);
}

/** It is marked busy and not disabled while `act` runs, since a disabled button loses the focus. */
export function button(label, act, { symbol, tone = "", key = label, bare = false } = {}) {
  async function onclick({ currentTarget: element }) {
    if (element.ariaBusy) return;
    element.ariaBusy = "true";
    try {
      await act(element);
    } catch (error) {
      toast(error.message, "bad");
    } finally {
      element.ariaBusy = null;
    }
  }
  const naming = bare ? { "aria-label": label, title: label } : {};
  const attributes = { type: "button", class: `button ${tone}${bare ? " bare" : ""}`, "data-key": key, onclick };
  return h("button", { ...attributes, ...naming }, symbol && icon(symbol), !bare && label);
}

/** Resolves to the dialog's form data, or to null if it is called off. */
export function confirmation({ title, verb, tone = "" }, ...body) {
  const answer = (value, look, label) =>
    h("button", { type: "button", class: `button ${look}`, onclick: () => dialog.close(value) }, label);
  const form = h("form", {}, body);
  const dialog = h(
    "dialog",
    { "aria-label": title },
    h("h2", {}, title),
    form,
    h("div", { class: "row end" }, answer("", "", "Cancel"), answer("yes", `primary ${tone}`, verb)),
  );
  form.onsubmit = (event) => event.preventDefault();
  document.body.append(dialog);
  dialog.showModal();
  return new Promise((resolve) => {
    dialog.onclose = () => {
      resolve(dialog.returnValue ? new FormData(form) : null);
      dialog.remove();
    };
  });
}

export function empty(symbol, title, advice, ...more) {
  const attributes = { class: "card empty", "data-key": "empty" };
  return h("div", attributes, icon(symbol), h("h2", {}, title), h("p", {}, advice), more);
}

export function notice(tone, ...content) {
  return h("div", { class: `notice ${tone}`, "data-key": `notice ${tone}` }, icon("alert"), h("div", {}, content));
}

export function skeleton() {
  const attributes = { class: "card skeleton", role: "status", "aria-label": "Loading", "data-key": "skeleton" };
  return h("div", attributes, h("div"), h("div"), h("div"));
}

export const pill = (tone, label) => h("span", { class: `pill ${tone}` }, label);

export function badge(number, meaning, tone = "") {
  if (!number) return null;
  const said = h("span", { class: "unseen" }, ` ${meaning}`);
  return h("span", { class: `badge ${tone}`, "data-key": "badge" }, count(number), said);
}

export const when = (time) => h("time", { datetime: time, title: moment(time) }, relative(time));

export function refreshTimes() {
  for (const element of document.querySelectorAll("time")) draw(element, relative(element.dateTime));
}

export function heading(title, about, ...actions) {
  const words = h("div", {}, h("h1", {}, title), about && h("p", { class: "muted" }, about));
  return h("div", { class: "heading" }, words, h("div", { class: "row" }, actions));
}

export function backLink(href, label) {
  return h("a", { class: "back", href }, icon("back"), label);
}

/** Links to sibling views, each [href, isCurrent, ...label]. `look` is "tabs" or "segments". */
export function choices(look, name, links) {
  const link = ([href, current, ...label]) =>
    h("a", { href, "aria-current": current && "page", "data-key": label[0] }, label);
  return h("nav", { class: look, "aria-label": name }, links.filter(Boolean).map(link));
}

export function table(headings, rows, look = "") {
  const head = h(
    "tr",
    {},
    headings.map((name) => h("th", { scope: "col" }, name)),
  );
  return h("div", { class: "scroller" }, h("table", { class: look }, h("thead", {}, head), h("tbody", {}, rows)));
}

/** A link to a crawled address. Anything but http(s) to somewhere else stays text. */
export function outsideLink(address, ...label) {
  const url = URL.parse(address);
  if (!url || !["http:", "https:"].includes(url.protocol) || url.origin === location.origin) {
    return h("span", {}, label);
  }
  return h("a", { href: url.href, target: "_blank", rel: "noopener noreferrer" }, label);
}
