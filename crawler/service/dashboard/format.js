// Numbers, times and addresses as people read them.

const UNITS = [
  ["d", 86400],
  ["h", 3600],
  ["min", 60],
  ["s", 1],
];

export const count = (number) => number.toLocaleString("en");

export const plural = (number, noun) => `${count(number)} ${noun}${number === 1 ? "" : "s"}`;

export const capital = (text) => text.charAt(0).toUpperCase() + text.slice(1);

export const shortUrl = (url) => url.replace(/^https?:\/\//, "");

export function duration(seconds) {
  const whole = Math.max(1, Math.round(seconds));
  const at = UNITS.findIndex(([, size]) => whole >= size);
  const [[unit, size], smaller] = UNITS.slice(at);
  const rest = smaller && whole < 10 * size ? Math.floor((whole % size) / smaller[1]) : 0;
  return `${Math.floor(whole / size)} ${unit}${rest ? ` ${rest} ${smaller[0]}` : ""}`;
}

export function relative(time) {
  const seconds = (new Date(time) - Date.now()) / 1000;
  if (seconds > 0) return `in ${duration(seconds)}`;
  return seconds > -60 ? "just now" : `${duration(-seconds).split(" ", 2).join(" ")} ago`;
}

export const moment = (time) => new Date(time).toLocaleString(undefined, { dateStyle: "medium", timeStyle: "short" });

export function rate(perSecond) {
  if (perSecond >= 1) return `${perSecond.toFixed(perSecond < 10 ? 1 : 0)}/s`;
  return `${(perSecond * 60).toFixed(perSecond < 1 / 60 ? 1 : 0)}/min`;
}
