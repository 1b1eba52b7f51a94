// Requests to the service, and the token that they carry.

const TOKEN = "crawler-token";

class Refusal extends Error {
  constructor(message, status) {
    super(message);
    this.status = status;
  }
}

export const hasToken = () => Boolean(localStorage.getItem(TOKEN));

/** Keeps the token only if the service takes it, so that a bad link cannot sign the owner out. */
export async function signIn(token) {
  if (!/^[!-~]+$/.test(token)) throw new Refusal("That is not a token. Copy the whole link.", 401);
  await request("/api/profiles", { token });
  localStorage.setItem(TOKEN, token);
}

export function signOut() {
  localStorage.removeItem(TOKEN);
  location.reload();
}

export function withQuery(path, query = {}) {
  const given = Object.entries(query).filter(([, value]) => value != null && value !== "");
  return given.length ? `${path}?${new URLSearchParams(given)}` : path;
}

export const jobPath = (name, rest = "") => `/api/jobs/${encodeURIComponent(name)}${rest}`;

export async function request(path, { method = "GET", query, json, body, signal, token } = {}) {
  const headers = { Authorization: `Bearer ${token ?? localStorage.getItem(TOKEN)}` };
  if (json) headers["Content-Type"] = "application/json";
  if (body) headers["Content-Type"] = "application/octet-stream";
  let response;
  try {
    response = await fetch(withQuery(path, query), { method, headers, signal, body: body ?? JSON.stringify(json) });
  } catch (error) {
    throw signal?.aborted ? error : new Refusal("The service does not answer. Is crawler serve running?", 0);
  }
  if (response.ok) return response;
  if (response.status === 401) {
    if (!token) dispatchEvent(new Event("token-refused"));
    throw new Refusal("The service does not take that token. Use the link that it printed last.", 401);
  }
  const { detail } = await response.json().catch(() => ({}));
  throw new Refusal(typeof detail === "string" ? detail : `The service answered ${response.status}.`, response.status);
}

export const get = async (path, query, signal) => (await request(path, { query, signal })).json();

export const post = async (path, json = {}) => (await request(path, { method: "POST", json })).json();

/** The service looks at only so many items for one answer, so a rare match takes several. */
export async function fullPage(path, query, size, signal) {
  const items = [];
  let next = query.after;
  do {
    const page = await get(path, { ...query, after: next, limit: size - items.length }, signal);
    items.push(...page.items);
    next = page.next;
  } while (next != null && items.length < size);
  return { items, next };
}
