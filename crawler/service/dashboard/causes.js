// What each cause of a failed or skipped page is called.

import { pill } from "./widgets.js";

const NAMES = {
  "action-failed": "Action failed",
  "bad-redirect": "Bad redirect",
  "bot-wall": "Bot wall",
  certificate: "Bad certificate",
  "connection-lost": "Connection lost",
  crash: "Tab crashed",
  duplicate: "Duplicate",
  "file-type": "Not a page",
  "http-error": "HTTP error",
  "load-error": "Did not load",
  "login-lapsed": "Login lapsed",
  "no-answer": "No answer",
  "no-content": "No content",
  "out-of-scope": "Out of scope",
  "private-address": "Private address",
  "rate-limited": "Rate limited",
  "redirect-target-down": "Redirect target down",
  robots: "robots.txt",
  "server-error": "Server error",
  "step-failed": "Step failed",
  timeout: "Timed out",
  "too-large": "Too large",
  unreachable: "Unreachable",
  unreadable: "Unreadable",
};

export const causeName = (cause) => (Object.hasOwn(NAMES, cause) ? NAMES[cause] : cause);

export function outcomePill({ outcome, cause }) {
  if (outcome === "ok") return pill("good", "OK");
  if (outcome === "pending") return pill("plain", "Pending");
  return pill(outcome === "failed" ? "bad" : "plain", causeName(cause));
}
