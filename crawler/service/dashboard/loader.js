// Keeping a part of a view in step with something that has to be fetched.

import { draw, h } from "./dom.js";
import { live, watch } from "./live.js";
import { button, empty, skeleton } from "./widgets.js";

const SHORTEST_REST = 700;
const REST_PER_WORK = 5; // so that a slow query takes little of the service's time

/**
 * Draws `show(await load(signal))` into `element`, and again whenever `stamp(loaded)` gives something new.
 * Returns a function that loads again at once.
 */
export function keepLoaded(element, signal, { load, show, stamp = () => null }) {
  let current = null; // aborts the load, or the rest after it
  let loaded;
  let seen;
  const mark = () => JSON.stringify([live.connections, stamp(loaded)]);

  async function reload() {
    current?.abort();
    const mine = (current = new AbortController());
    const either = AbortSignal.any([signal, mine.signal]);
    const began = performance.now();
    seen = mark();
    try {
      const fresh = await load(either);
      if (either.aborted) return;
      loaded = fresh;
      draw(element, show(loaded));
    } catch (error) {
      if (either.aborted) return;
      // While the service is away, the banner says so, and what we have is still worth reading.
      if (error.status !== 0 || loaded === undefined) draw(element, problem(error, reload));
    }
    const rest = Math.max(SHORTEST_REST, REST_PER_WORK * (performance.now() - began));
    setTimeout(() => {
      if (either.aborted) return;
      current = null;
      reloadIfStale();
    }, rest);
  }

  function reloadIfStale() {
    if (!current && !live.lost && seen !== mark()) reload();
  }

  if (!element.firstChild) draw(element, skeleton());
  reload();
  watch(signal, reloadIfStale);
  return reload;
}

/** Gives a new signal on each call, and aborts the one before. */
export function succession(signal) {
  let last = null;
  return () => {
    last?.abort();
    last = new AbortController();
    return AbortSignal.any([signal, last.signal]);
  };
}

function problem(error, again) {
  const state = empty("alert", "This could not be loaded", error.message, button("Try again", again));
  return h("div", { role: "alert", "data-key": "problem" }, state);
}
