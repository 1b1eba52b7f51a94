// Moving through a list that the service gives a page at a time.

import { h } from "./dom.js";
import { icon } from "./icons.js";

// The service's marks lead forward only, so we remember where each page was reached from.
const reachedFrom = new Map();

/** `link(after)` is the address of the page that begins after that mark. */
export function pager(link, after, next) {
  if (!after && next == null) return null;
  if (next != null) reachedFrom.set(link(next), link(after));
  const previous = reachedFrom.get(link(after));
  const onclick = ({ currentTarget }) => currentTarget.closest("section").scrollIntoView();
  const step = (key, href, ...label) =>
    h("a", { class: "button", href, "data-key": key, onclick, "aria-disabled": !href && "true" }, label);
  return h(
    "nav",
    { class: "row end", "aria-label": "Pages", "data-key": "pager" },
    step("back", after ? (previous ?? link()) : null, icon("back"), previous || !after ? "Previous" : "First"),
    step("next", next != null && link(next), "Next", icon("next")),
  );
}
