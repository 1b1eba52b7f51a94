// A value over time, drawn as steps, since it holds from one change to the next.
// Positions are percentages, so the chart fits any width while its text keeps its size.

import { h, svg } from "./dom.js";
import { moment } from "./format.js";
import { figureList } from "./progress.js";

const DAY = 86_400_000;

/** `points` are {at, amount, label}, oldest first. An amount of null is a gap. */
export function chart({ name, points }, checkedAt) {
  const known = points.filter((point) => point.amount !== null);
  const byAmount = known.toSorted((a, b) => a.amount - b.amount);
  const [lowest, highest, latest] = [byAmount[0], byAmount.at(-1), known.at(-1)];
  const ticks = ticksFor(lowest.amount, highest.amount);
  const start = points[0].at;
  const end = Math.max(latest.at, checkedAt);
  const span = (end - start) * 1.08 || 1; // the latest value needs room for its step
  const x = (at) => (100 * (at - start)) / span;
  const y = (amount) => 100 - (100 * (amount - ticks[0])) / (ticks.at(-1) - ticks[0]);

  const grid = ticks.map((tick) => [
    shape("line", "grid", { x1: 0, x2: 100, y1: y(tick), y2: y(tick) }),
    svg("text", { x: -10, y: `${y(tick)}%`, dy: 4, "text-anchor": "end" }, tickLabel(tick)),
  ]);
  const steps = points.map(({ at, amount }, index) => {
    if (amount === null) return null;
    const next = points[index + 1];
    const [x1, x2, level] = [x(at), next ? x(next.at) : 100, y(amount)];
    return [
      shape("rect", "area", { x: x1, y: level, width: Math.max(0, x2 - x1), height: 100 - level }),
      shape("line", "step", { x1, x2, y1: level, y2: level }),
      next?.amount != null && shape("line", "step", { x1: x2, x2, y1: level, y2: y(next.amount) }),
    ];
  });
  const dots = known.map(({ at, amount, label }) =>
    svg("circle", { cx: `${x(at)}%`, cy: `${y(amount)}%`, r: 4 }, svg("title", {}, `${label}, ${moment(at)}`)),
  );
  const times = (end > start ? [start, (start + end) / 2, end] : [start]).map((at, index) =>
    svg("text", { x: `${x(at)}%`, y: "100%", dy: 22, "text-anchor": index ? "middle" : "start" }, timeLabel(at, span)),
  );
  const meaning = `${name} over time: from ${known[0].label} to ${latest.label}`;
  return h(
    "figure",
    { class: "card padded chart" },
    h(
      "figcaption",
      { class: "row apart" },
      h("div", {}, h("p", { class: "muted small" }, name), h("p", { class: "tally" }, h("b", {}, latest.label))),
      figureList([
        ["Lowest", lowest.label],
        ["Highest", highest.label],
      ]),
    ),
    h("div", { class: "plot" }, svg("svg", { role: "img", "aria-label": meaning }, grid, steps, dots, times)),
  );
}

function shape(tag, look, percentages) {
  const places = Object.entries(percentages).map(([name, value]) => [name, `${value}%`]);
  return svg(tag, { class: look, ...Object.fromEntries(places) });
}

/** A few round numbers that enclose the range. */
function ticksFor(low, high) {
  const rough = Math.max(high - low, Math.abs(high) / 1000) / 3 || 1;
  const power = 10 ** Math.floor(Math.log10(rough));
  const step = power * ([1, 2, 5].find((factor) => factor * power >= rough) ?? 10);
  const first = low > 0 ? Math.ceil(low / step) - 1 : Math.floor(low / step);
  const length = Math.max(2, Math.ceil(high / step) - first + 1);
  return Array.from({ length }, (_, index) => (first + index) * step);
}

function tickLabel(tick) {
  return tick.toLocaleString("en", {
    notation: Math.abs(tick) < 1e6 ? "standard" : "compact",
    maximumSignificantDigits: 6,
  });
}

function timeLabel(at, span) {
  if (span > 365 * DAY) return new Date(at).toLocaleString(undefined, { month: "short", year: "numeric" });
  if (span > 2 * DAY) return new Date(at).toLocaleString(undefined, { day: "numeric", month: "short" });
  return new Date(at).toLocaleTimeString(undefined, { timeStyle: span < 300_000 ? "medium" : "short" });
}
