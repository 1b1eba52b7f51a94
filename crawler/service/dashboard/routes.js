// Places in the dashboard. They live in the URL's fragment, so Back, reload and bookmarks work.

import { withQuery } from "./api.js";

export function jobLink(name, section = "", query = {}) {
  return withQuery(`#/jobs/${encodeURIComponent(name)}${section && `/${section}`}`, query);
}

export const pageLink = (name, url, show) => jobLink(name, "page", { url, show });

const lastLinks = new Map();

export const rememberLink = (name) => lastLinks.set(name, location.hash);

/** The job as it was last seen, with its section, filters and page. */
export const lastLinkOf = (name) => lastLinks.get(name) ?? jobLink(name);

export function currentRoute() {
  const [, path, query] = location.hash.match(/^#?\/?([^?]*)\??(.*)$/s);
  const [area, job = "", section = ""] = path.split("/").map(decoded);
  return { area, job, section, query: Object.fromEntries(new URLSearchParams(query)) };
}

/** Calls `listener` with the query now, and when it changes within the same view. */
export function onQuery(signal, listener) {
  addEventListener("hashchange", () => listener(currentRoute().query), { signal });
  listener(currentRoute().query);
}

function decoded(part) {
  try {
    return decodeURIComponent(part);
  } catch {
    return part;
  }
}
