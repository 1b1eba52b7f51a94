// Runs in the page's own world before its scripts, and keeps count of what they are waiting for.
//
// The page may replace any built-in later on, so nothing here calls one that it has not captured. look.js lives in
// another world, and asks its questions through events on `performance`, whose listeners document.open() spares.
(() => {
  const { apply, construct, getOwnPropertyDescriptor, defineProperty } = Reflect;
  const { addEventListener, dispatchEvent } = EventTarget.prototype;
  const { Proxy, CustomEvent, clearTimeout, performance } = window;
  const method = (call) => (self, ...rest) => apply(call, self, rest);
  const now = performance.now.bind(performance);
  const [source, then] = [Function.prototype.toString, Promise.prototype.then].map(method);
  const [listen, dispatch] = [addEventListener, dispatchEvent].map(method);
  const table = () => ({ __proto__: null });

  // For each: when it is due, when we give up on it, and, if it is a repeat, when its last round began.
  const waits = table();
  const [seen, lastRound] = [table(), table()];
  const did = table();
  for (const count of ["turns", "errors", "connects", "stores", "databases", "shadows", "observes", "rewrites"]) {
    did[count] = 0;
  }
  const scrolled = table(); // elements that scripts watch for scrolling
  let [serial, watched, listensForLoad, retired] = [0, 0, false, false];

  const wrap = (owner, name, call) => {
    if (owner?.[name]) owner[name] = new Proxy(owner[name], { apply: call });
  };
  const after = (owner, name, note) =>
    wrap(owner, name, (real, self, args) => {
      const result = apply(real, self, args);
      note(self, args, result);
      return result;
    });
  const roundBefore = (kind, free = 2) => ((seen[kind] = (seen[kind] ?? 0) + 1) > free ? lastRound[kind] : undefined);

  // Waits for something that names no time, such as a reply. Returns what ends the wait.
  function expect(kind, limit) {
    const key = `other${++serial}`;
    waits[key] = { due: now(), since: roundBefore(kind), until: now() + limit };
    lastRound[kind] = now();
    return () => delete waits[key];
  }

  // Trackers come in frames, or as another site's async script. Their intervals count as repeats from the first round.
  const startsWith = method(String.prototype.startsWith);
  function fromTheSide() {
    const script = document.currentScript;
    return window !== top || (!!script?.async && !!script.src && !startsWith(script.src, `${location.origin}/`));
  }

  // A scroll handler puts its work off, often through a chain of timers and frames. Each link is known by its source,
  // since a throttle that something else has set off makes the handler return without a trace.
  const currentEvent = method(getOwnPropertyDescriptor(window, "event").get);
  const scrollWork = table();
  let inScrollWork = false;
  const forScrolling = () => inScrollWork || currentEvent(window)?.type === "scroll";

  function scheduler(start, stop, prefix, { period = false, timed = false } = {}) {
    wrap(window, start, (real, self, args) => {
      if (retired || !args.length) return 0;
      const task = args[0];
      const callable = typeof task === "function";
      const delay = timed && args[1] > 0 ? +args[1] : 0;
      const code = callable ? source(task) : "";
      const kind = callable ? delay + code : "";
      const scrolls = !period && forScrolling();
      if (scrolls) scrollWork[code] = true;
      // Every awaited pause hands in a promise's resolver, so those look alike without being rounds of one loop.
      const free = callable && task.name === "" && kind[kind.length - 3] === "]" ? 6 : 2;
      const wait = { due: now() + delay, since: roundBefore(kind, free), until: Infinity, code };
      if (period && fromTheSide()) wait.since = Infinity;
      if (callable) {
        args[0] = function (...given) {
          if (!period) delete waits[prefix + id];
          wait.due = now() + delay;
          wait.since = lastRound[kind] = now();
          did.turns++;
          inScrollWork = scrolls;
          try {
            return apply(task, this, given);
          } finally {
            inScrollWork = false;
          }
        };
      } else {
        wait.until = wait.due + 50;
      }
      const id = apply(real, self, args);
      waits[prefix + id] = wait;
      return id;
    });
    after(window, stop, (_, args) => delete waits[prefix + args[0]]);
  }
  scheduler("setTimeout", "clearTimeout", "timer", { timed: true });
  scheduler("setInterval", "clearInterval", "timer", { timed: true, period: true });
  scheduler("requestAnimationFrame", "cancelAnimationFrame", "frame");
  // Where frames are drawn on demand, the browser may never find itself idle. So a time-out stands in for that, and
  // the callback is given the time that an idle browser would give it.
  wrap(window, "requestIdleCallback", (real, self, args) => {
    const task = args[0];
    if (typeof task !== "function") return apply(real, self, args);
    const run = () => {
      const end = now() + 50;
      task({ didTimeout: false, timeRemaining: () => (end > now() ? end - now() : 0) });
    };
    return apply(real, self, [run, { timeout: 10 }]);
  });
  scheduler("requestIdleCallback", "cancelIdleCallback", "idle");

  const awaited = (limit) => (_, __, promise) => {
    const done = expect(++serial, limit);
    then(promise, done, done);
  };
  // fetch() resolves with the headers, and the network log calls a body finished before the script has it.
  for (const name of ["json", "text", "arrayBuffer", "blob"]) after(Response.prototype, name, awaited(1000));
  // No script can read the answer to such a request, so it brings no text.
  did.blind = "";
  after(window, "fetch", (_, args) => {
    const isBlind = args[1]?.mode === "no-cors" && typeof args[0] === "string";
    if (isBlind && did.blind.length < 1e5) did.blind += `${args[0]}\n`;
  });
  after(window.Scheduler?.prototype, "postTask", awaited(2000));
  after(MessagePort.prototype, "postMessage", () => did.turns++); // how React gives way between slices of a render
  after(Worker.prototype, "postMessage", (worker) => listen(worker, "message", expect("worker", 2000), { once: true }));
  listen(window, "message", () => did.turns++);
  for (const name of ["instantiate", "instantiateStreaming"]) after(window.WebAssembly, name, awaited(2000));
  for (const name of ["importKey", "deriveKey", "decrypt", "digest"]) {
    after(window.SubtleCrypto?.prototype, name, awaited(2000));
  }
  const ended = (kind, target, success, failure) => {
    const done = expect(kind, 2000);
    listen(target, success, done);
    listen(target, failure, done);
  };
  after(window.IDBFactory?.prototype, "open", (_, __, request) => ended(did.databases++, request, "success", "error"));
  after(window.IDBDatabase?.prototype, "transaction", (_, __, work) => ended("transaction", work, "complete", "abort"));
  after(window.CacheStorage?.prototype, "open", () => did.databases++);
  for (const name of ["open", "match"]) after(window.CacheStorage?.prototype, name, awaited(2000));
  after(window.Cache?.prototype, "match", awaited(2000));
  after(window.LockManager?.prototype, "request", awaited(300)); // brief, since a lock may be held for good
  // A view transition changes the page only once it has a picture of it, which frames with no display may never give.
  after(Document.prototype, "startViewTransition", (_, __, transition) => {
    then(transition.ready, undefined, () => {});
    transition.skipTransition();
    awaited(2000)(_, __, transition.updateCallbackDone);
  });
  // How long after a message that brought text the next one is waited for.
  const gaps = { WebSocket: 1500, EventSource: 1500, Worker: 300, SharedWorker: 300 };
  for (const [name, gap] of Object.entries(gaps)) {
    if (!window[name]) continue;
    window[name] = new Proxy(window[name], {
      construct(real, args, target) {
        const channel = construct(real, args, target === window[name] ? real : target);
        const done = expect(name, 2000);
        did.connects++;
        const key = `other${++serial}`;
        // The first message is often a greeting, with the content close behind it.
        listen(channel, "message", () => {
          done();
          if (!waits[key]) expect(`${name} greeting`, 300);
          waits[key] = { due: now(), since: now(), until: now() + gap };
        });
        listen(channel, "error", done);
        return channel;
      },
    });
  }

  // A socket's first few messages open the conversation and ask for content. Later ones are most often heartbeats.
  after(WebSocket.prototype, "send", (socket) => {
    if ((seen.send = (seen.send ?? 0) + 1) <= 4) listen(socket, "message", expect(++serial, 1500), { once: true });
  });

  for (const name of ["open", "write", "writeln"]) {
    wrap(Document.prototype, name, (real, self, args) => {
      if (self === document && !self.currentScript) did.rewrites++;
      return apply(real, self, args);
    });
  }

  after(ResizeObserver.prototype, "observe", () => did.observes++);
  after(IntersectionObserver.prototype, "observe", (_, args) => {
    did.observes++;
    scrolled[watched++] = args[0];
  });
  const leaving = { __proto__: null, beforeunload: 1, pagehide: 1, unload: 1, visibilitychange: 1, pageswap: 1 };
  after(EventTarget.prototype, "addEventListener", (target, args) => {
    if (args[0] === "scroll" || args[0] === "scrollend") scrolled[watched++] = target ?? window;
    else if (args[0] === "load") listensForLoad ||= (target ?? window) === window;
    else if (args[0] === "transitionend" || args[0] === "animationend" || args[0] === "finish") awaitsEnd();
  });
  // Listeners that are there from the start serve the whole page. A later one is waiting for a certain animation.
  did.ends = 0;
  const awaitsEnd = () => document.readyState === "complete" && did.ends++;
  for (const [owner, name, access] of [
    [Animation, "finished", "get"],
    [Animation, "onfinish", "set"],
    [HTMLElement, "ontransitionend", "set"],
    [HTMLElement, "onanimationend", "set"],
  ]) {
    const property = getOwnPropertyDescriptor(owner.prototype, name);
    after(property, access, awaitsEnd);
    defineProperty(owner.prototype, name, property);
  }
  const onscroll = getOwnPropertyDescriptor(HTMLElement.prototype, "onscroll");
  after(onscroll, "set", (element) => (scrolled[watched++] = element));
  defineProperty(HTMLElement.prototype, "onscroll", onscroll);

  // Every root is really open, so that look.js can enter it, but one that was meant to be closed still looks so.
  const closed = new WeakSet();
  const [isClosed, close] = [closed.has.bind(closed), closed.add.bind(closed)];
  wrap(Element.prototype, "attachShadow", (real, self, args) => {
    const hide = args[0]?.mode === "closed";
    const root = apply(real, self, hide ? [{ ...args[0], mode: "open" }] : args);
    if (hide) close(self);
    did.shadows++;
    return root;
  });
  const shadowRoot = getOwnPropertyDescriptor(Element.prototype, "shadowRoot");
  wrap(shadowRoot, "get", (real, self) => (isClosed(self) ? null : apply(real, self, [])));
  defineProperty(Element.prototype, "shadowRoot", shadowRoot);

  const stores = table();
  for (const name of ["localStorage", "sessionStorage"]) {
    const property = getOwnPropertyDescriptor(window, name);
    after(property, "get", (_, __, store) => (stores[name] = store));
    defineProperty(window, name, property);
  }
  const storeSize = method(getOwnPropertyDescriptor(Storage.prototype, "length").get);
  const clearStore = method(Storage.prototype.clear);
  const stop = method(Event.prototype.stopImmediatePropagation);
  function forget() {
    for (const name in stores) clearStore(stores[name]);
    if (window === top) window.name = "";
  }

  listen(window, "error", () => did.errors++);
  listen(window, "unhandledrejection", () => did.errors++);
  if (window.navigation) {
    listen(navigation, "navigate", (event) => event.destination.sameDocument || expect(++serial, 300));
  }

  listen(performance, "crawler:report", ({ detail: grewAt }) => {
    const time = now();
    const report = { ...did, first: Infinity, again: Infinity, scroll: Infinity, watched };
    report.wantsFrames = did.observes > 0;
    for (const key in waits) {
      const wait = waits[key];
      // A repeat whose last round brought text is waited for as if it were new.
      const kind = wait.since > grewAt ? "again" : "first";
      if (wait.until < time) delete waits[key];
      else if (wait.due < report[kind]) report[kind] = wait.due;
      if (wait.code && scrollWork[wait.code] && wait.due < report.scroll) report.scroll = wait.due;
      if (key[0] === "f") report.wantsFrames = true;
    }
    for (const name in stores) report.stores += storeSize(stores[name]);
    if (window.onscroll || document.onscroll) report.watched++;
    report.loads = listensForLoad || !!window.onload;
    report.lingers = !!(window.onbeforeunload || window.onpagehide || window.onunload || window.name);
    dispatch(performance, new CustomEvent("crawler:answer", { detail: report }));
  });

  // Elements cannot cross worlds in a message, but they can as the target of an event.
  listen(performance, "crawler:point", () => {
    for (const key in scrolled) dispatch(scrolled[key], new CustomEvent("crawler:here", { composed: true }));
  });

  // The page has been taken. From here on it must not be able to reach the next one on this tab.
  listen(performance, "crawler:retire", ({ detail: signedIn }) => {
    retired = true;
    if (signedIn) delete stores.localStorage;
    for (const key in waits) if (key[0] === "t") clearTimeout(+key.slice(5));
    for (const type in leaving) listen(window, type, (event) => (stop(event), forget()), true);
    forget();
  });
})();
