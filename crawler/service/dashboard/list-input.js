// Taking a list that is typed, pasted, chosen or dropped. The service reads it, so every list format works.

import { request } from "./api.js";
import { draw, h } from "./dom.js";
import { count, plural } from "./format.js";
import { button, notice } from "./widgets.js";

const TYPING_PAUSE = 300;
const LONGEST_TYPED = 100_000; // a text box with more than this in it makes the page slow
const MOST_UNUSABLE = 20;

/** `read()` resolves to the list as it now stands. `onRead` hears of each list that has been read. */
export function listInput(signal, onRead) {
  let file = null;
  let reading = null;
  let timer;
  const placeholder = "https://example.com/first\nhttps://example.com/second";
  const text = h("textarea", { id: "urls", rows: 7, spellcheck: "false", autocapitalize: "off", placeholder });
  const picker = h("input", { type: "file", hidden: true, onchange: () => take(picker.files[0]) });
  const foot = h("div", { class: "row" });
  const verdict = h("div", { class: "stack tight", role: "status" });
  const zone = h("div", { class: "drop-zone" }, text, picker, foot);

  async function parse() {
    if (!file && !text.value.trim()) throw new Error("The list is empty. Paste some URLs, or choose a file.");
    const options = { method: "POST", query: { filename: file?.name ?? "urls.txt" }, body: file ?? text.value, signal };
    return (await request("/api/lists", options)).json();
  }

  function read() {
    reading ??= parse();
    reading.catch(() => (reading = null));
    return reading;
  }

  let edition = 0;
  function changed(delay) {
    const mine = ++edition;
    reading = null;
    clearTimeout(timer);
    if (!file && !text.value.trim()) return draw(verdict);
    timer = setTimeout(async () => {
      if (file) draw(verdict, h("p", { class: "muted" }, "Reading the list…"));
      const list = await read().catch((error) => error);
      if (mine !== edition) return;
      if (list instanceof Error) return draw(verdict, notice("bad", list.message));
      draw(verdict, summary(list));
      onRead(list);
    }, delay);
  }

  function take(chosen) {
    file = chosen ?? null;
    picker.value = "";
    text.hidden = Boolean(file);
    const hint = "or drop one here: text, CSV, Excel, JSON, a sitemap or bookmarks";
    draw(
      foot,
      file
        ? button("Clear", () => take(null), { key: "file" })
        : button("Choose a file", () => picker.click(), { key: "file" }),
      file ? h("b", { class: "clipped" }, file.name) : h("span", { class: "muted small" }, hint),
    );
    changed(0);
  }

  text.oninput = () => changed(TYPING_PAUSE);
  text.onpaste = (event) => {
    const pasted = event.clipboardData.getData("text");
    if (pasted.length <= LONGEST_TYPED) return;
    event.preventDefault();
    const [before, after] = [text.value.slice(0, text.selectionStart), text.value.slice(text.selectionEnd)];
    take(new File([before, pasted, after], "pasted.txt"));
  };
  // The whole window takes the drop, since a near miss would make the browser leave for the file.
  for (const type of ["dragover", "dragleave", "drop"]) {
    const listener = (event) => {
      if (!event.dataTransfer.types.includes("Files")) return;
      event.preventDefault();
      zone.classList.toggle("over", type === "dragover");
      if (type === "drop") take(event.dataTransfer.files[0]);
    };
    addEventListener(type, listener, { signal });
  }
  take(null);
  return {
    element: h("div", { class: "stack" }, h("h2", {}, h("label", { for: "urls" }, "URLs")), zone, verdict),
    read,
  };
}

function summary({ urls, unusable, repeats }) {
  const lines = unusable.slice(0, MOST_UNUSABLE).map((line) => h("li", {}, line));
  const more = unusable.length - lines.length;
  return [
    h("p", {}, h("b", {}, plural(urls.length, "URL")), repeats > 0 && `, leaving out ${plural(repeats, "repeat")}`),
    lines.length > 0 &&
      notice(
        "warn",
        "These cannot be used, and are left out:",
        h("ul", {}, lines),
        more > 0 && `and ${count(more)} more`,
      ),
  ];
}
