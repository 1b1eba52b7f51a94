// How the jobs and the pool stand, kept current from the service's events.

import { get, post, request } from "./api.js";

const FIRST_PAUSE = 250;
const LONGEST_PAUSE = 3000;
const LONGEST_SILENCE = 30_000; // the service writes something every ten seconds

/** `connections` counts the times that we have connected. A view that has fetched something fetches it again then. */
export const live = { jobs: new Map(), pool: null, connections: 0, lost: false };

const moves = new EventTarget();
let stream = null;
let announced = false;

/** Calls `listener` now, and whenever something has moved. */
export function watch(signal, listener) {
  moves.addEventListener("move", listener, { signal });
  listener();
}

/** Posts a change to a job. Its answer can come after a later event, which it must not then undo. */
export async function changeJob(name, path, body) {
  const before = live.jobs.get(name);
  const status = await post(path, body);
  if (live.jobs.get(name) === before) setJob(status);
  return status;
}

function setJob(status) {
  live.jobs.set(status.job, status);
  announce();
}

export function dropJob(name) {
  live.jobs.delete(name);
  announce();
}

export function disconnect() {
  stream?.abort();
}

export async function connect() {
  disconnect();
  stream = new AbortController();
  const { signal } = stream;
  let pause = FIRST_PAUSE;
  while (!signal.aborted) {
    try {
      // EventSource cannot send the token. The list is read too, since a job may have gone while we were away.
      const [events, jobs, pool] = await Promise.all([
        request("/api/events", { signal }),
        get("/api/jobs", {}, signal),
        get("/api/pool", {}, signal),
      ]);
      live.jobs = new Map(jobs.map((status) => [status.job, status]));
      Object.assign(live, { pool, connections: live.connections + 1, lost: false });
      announce();
      pause = FIRST_PAUSE;
      await readEvents(events);
    } catch {
      // Whatever broke the stream, the cure is to connect again.
    }
    if (signal.aborted) return;
    live.lost = true;
    announce();
    await new Promise((resolve) => setTimeout(resolve, pause));
    pause = Math.min(pause * 2, LONGEST_PAUSE);
  }
}

async function readEvents(response) {
  const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
  let rest = "";
  let kind = "";
  async function read() {
    const watchdog = setTimeout(() => reader.cancel(), LONGEST_SILENCE);
    return reader.read().finally(() => clearTimeout(watchdog));
  }
  for (let part = await read(); !part.done; part = await read()) {
    const lines = (rest + part.value).split("\n");
    rest = lines.pop();
    for (const line of lines) {
      if (line.startsWith("event:")) kind = line.slice(6).trim();
      else if (line.startsWith("data:")) take(kind, JSON.parse(line.slice(5)));
    }
  }
}

function take(kind, data) {
  if (kind === "job") setJob(data);
  else if (kind === "removed") dropJob(data.job);
  else if (kind === "pool") {
    live.pool = data;
    announce();
  }
}

/** A burst of events costs one drawing. */
function announce() {
  if (announced) return;
  announced = true;
  requestAnimationFrame(() => {
    announced = false;
    moves.dispatchEvent(new Event("move"));
  });
}

// Times such as "in 5 min" move with no event.
setInterval(announce, 1000);
