// Line icons, on a grid of 16.

import { svg } from "./dom.js";

const PATHS = {
  alert: "M8 2 14.5 13.5H1.5ZM8 6.5v3M8 11.5v.01",
  back: "M10 3 5 8l5 5",
  bell: "M3 11.5h10l-1.2-2V6.3a3.8 3.8 0 0 0-7.6 0v3.2ZM6.8 14h2.4",
  check: "M3 8.5 6.5 12 13 4.5",
  code: "M5 4.5 1.5 8 5 11.5M11 4.5 14.5 8 11 11.5M9 3 7 13",
  download: "M8 2v8M4.5 7 8 10.5 11.5 7M2.5 13.5h11",
  list: "M2.5 4h11M2.5 8h11M2.5 12h7",
  next: "M6 3l5 5-5 5",
  out: "M6.5 2.5h-4v11h4M6.5 8H14M11 5l3 3-3 3",
  pause: "M5.5 3v10M10.5 3v10",
  play: "M4.5 2.8v10.4L13 8Z",
  plus: "M8 3v10M3 8h10",
  question: "M2 3h12v8.5H8L5 14v-2.5H2ZM5.8 7.2l1.6 1.6 2.9-3",
  retry: "M13.3 9.5a5.5 5.5 0 1 1-1.1-5L13.5 6M13.5 2.5V6H10",
  search: "M7 2.5a4.5 4.5 0 1 0 0 9 4.5 4.5 0 0 0 0-9ZM10.5 10.5 14 14",
  theme: "M13.5 9.5a5.8 5.8 0 1 1-7-7 5 5 0 0 0 7 7Z",
  trash: "M2.5 4h11M6 4V2h4v2M4 4l.6 10h6.8L12 4",
};

export function icon(name) {
  return svg("svg", { class: "icon", viewBox: "0 0 16 16", "aria-hidden": "true" }, svg("path", { d: PATHS[name] }));
}
