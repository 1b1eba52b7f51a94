// Watches one document from a world of its own, which the page's scripts cannot reach, until it falls quiet.
// Requests are followed outside, in traffic.py, and readiness.py has the last word.

// For each level of content, how long after the text last grew a timer still counts: a new one, and a repeating one.
const PATIENCE = [
  [Infinity, Infinity],
  [10000, 5000],
  [5000, 1500],
  [2100, 400],
];
const AFTER_REQUEST = 1000; // and how long after an answer a new one does
const LONGEST_FADE = 1500; // and an animation that makes room for the answer

const sleep = (milliseconds) => new Promise((resolve) => setTimeout(resolve, milliseconds));
const turn = () => scheduler.postTask(() => {}, { priority: "background" });

class Page {
  constructor() {
    this.roots = [document];
    this.closed = new Map(); // declarative closed roots by host, handed in from outside
    this.declarative = false;
    this.changes = 0;
    this.length = 0;
    this.grewAt = performance.now();
    this.askedAt = -Infinity; // when it was last known to wait for a request
    this.wake = () => {};
    this.scroller = new Scroller(this);
    this.observer = new MutationObserver(() => {
      this.changes++;
      this.wake();
    });
    this.shadowOf = (element) => element.shadowRoot ?? this.closed.get(element);
    performance.addEventListener("crawler:answer", (event) => (this.answer = event.detail));
  }

  report() {
    this.answer = { first: Infinity, again: Infinity, scroll: Infinity };
    performance.dispatchEvent(new CustomEvent("crawler:report", { detail: this.grewAt }));
    return this.answer;
  }

  adopt(...roots) {
    for (const root of roots) this.closed.set(root.host, root);
    this.declarative = true;
    this.changes++;
  }

  // Something was done to the page, so whatever follows from it gets the full patience.
  stir() {
    this.grewAt = performance.now();
  }

  follow(report) {
    if (report.shadows || this.declarative) {
      this.roots = [document];
      for (const root of this.roots) {
        for (const element of root.querySelectorAll("*")) {
          const shadow = this.shadowOf(element);
          if (shadow instanceof ShadowRoot) this.roots.push(shadow);
        }
      }
    }
    for (const root of this.roots) this.observer.observe(root, { childList: true, characterData: true, subtree: true });
  }

  // Growth is progress. A clock or a carousel changes the text, but never takes it past its longest for long.
  noteGrowth() {
    const length = this.roots.reduce((sum, root) => sum + ((root.body ?? root).textContent?.length ?? 0), 0);
    if (length > this.length) this.stir();
    this.length = Math.max(length, this.length);
  }

  // Seconds until a refresh takes the page elsewhere, or reloads one that has little to show.
  refreshIn(header, level) {
    const content = document.querySelector("meta[http-equiv=refresh i]:not(noscript *)")?.content ?? header ?? "";
    const [, seconds, target] = /^\s*(\d+)[\d.]*\s*[;,]?\s*(?:url\s*=\s*)?["']?([^"']*)/i.exec(content) ?? [];
    if (!seconds) return null;
    const elsewhere = target && URL.parse(target, document.baseURI)?.href !== location.href;
    return elsewhere || level < THIN ? +seconds : Infinity;
  }

  // Whether a timer, or anything else that activity.js counts, is due soon enough to wait for.
  holds(report, level) {
    const [first, again] = PATIENCE[level];
    if (report.first < Math.max(this.grewAt + first, this.askedAt + AFTER_REQUEST)) return true;
    const due = Math.max(report.again, performance.now());
    return due < this.grewAt + again || (this.owesText(due) && fading());
  }

  // Whether a recent answer has brought no text yet, as when what it replaces is being faded out first.
  // An animation that was seen running gets longer, since its end is told with a frame, and frames can be late.
  owesText(time) {
    return this.askedAt > this.grewAt + 50 && time < this.askedAt + LONGEST_FADE * (this.moves ? 3 : 1);
  }

  // The end of an animation is told to scripts only with the frame after it.
  animated() {
    if (animating()) this.moves = true;
    else if (this.moves) requestAnimationFrame(() => (this.moves = false));
    return !!this.moves;
  }

  // Tabs take turns, so the first frame can come well after drawing has begun.
  drawn() {
    this.firstFrame ??= requestAnimationFrame(() => (this.wasDrawn = true));
    return !!this.wasDrawn;
  }

  glance({ waitFor, refresh, busy, aside }) {
    let report = this.report();
    // A script that writes a document anew seldom closes it, so it stays "loading" for good.
    const parsed = document.readyState !== "loading" || report.rewrites > 0;
    if (parsed) this.follow(report);
    const scripted = this.scripted ||= !!document.querySelector("script:not([type*=json]), body[onload]");
    const { level, placeholder, brief = false } = measure(this.roots, this.shadowOf, scripted);
    const timers = Math.min(report.first, report.again) < Infinity;
    if (busy || report.first > performance.now() + 50 || report.again < Infinity || this.length) {
      if (busy || timers || this.wasBusy) this.noteGrowth();
      if (report.again < Infinity) report = this.report();
    }
    if (busy || this.wasBusy) this.askedAt = performance.now();
    this.wasBusy = busy;
    // Scripts start on the load event, and on the end of an animation, which takes frames to come about.
    const loaded = document.readyState === "complete" || report.rewrites > 0;
    const loading = !loaded && (report.loads || (scripted && level < FULL));
    const awaitsEnd = report.ends > 0 && !busy && this.owesText(performance.now());
    const animated = scripted && (level < FULL || awaitsEnd) && this.animated();
    if (loading || animated) report.first = Math.min(report.first, performance.now());
    const late = busy || (timers && !this.holds(report, level));
    const promising = level >= THIN && late && promisesMore(this.roots, brief);
    const refreshIn = this.refreshIn(refresh, level);
    const leaving = refreshIn !== null && refreshIn <= (level === FULL ? 5 : 15);
    const awaited = !!waitFor && !everywhere(this.roots, waitFor).length;
    return {
      level,
      placeholder: placeholder || promising,
      parsed,
      brief,
      reserve: level < THIN && parsed && (!scripted || performance.now() > this.grewAt + 400) && hasReserve(),
      changed: this.changes > 0,
      timers: this.holds(report, promising ? SCANT : aside && !placeholder ? FULL : level),
      leaving,
      awaited,
      scripted: scripted || timers || report.connects > 0,
      connected: report.connects > 0,
      broken: report.errors > 0,
      idle: (performance.now() - this.grewAt) / 1000,
      wants_frames: !!report.wantsFrames || animated,
      lingers: timers || refreshIn !== null || report.lingers || report.stores > 0,
      restless: report.connects > 0 || refreshIn !== null,
      blind: (report.blind?.match(/.+/g) ?? []).map((url) => URL.parse(url, document.baseURI)?.href ?? ""),
      stored: report.databases > 0,
      report,
    };
  }

  nap(milliseconds) {
    return new Promise((resolve) => {
      const timer = setTimeout(resolve, milliseconds);
      this.wake = () => (clearTimeout(timer), resolve());
    });
  }

  // Waits up to `wait` milliseconds for quiet, and returns what it saw, with the document and its frames.
  async look(options) {
    const end = performance.now() + options.wait;
    if (document.readyState === "loading" && !this.report().rewrites) {
      document.addEventListener("DOMContentLoaded", () => this.wake(), { once: true });
      addEventListener("load", () => this.wake(), { once: true });
      await this.nap(options.wait);
      this.stir();
    }
    let sight;
    for (let pause = 8; ; pause = Math.min(pause * 2, 100)) {
      const before = this.report();
      // A glance works out the styles of the whole page, which is wasted while a timer is about to change it.
      if (before.first < performance.now() + 30 && !before.wantsFrames && performance.now() < end) {
        await sleep(before.first - performance.now() + 1);
        if (before.first !== this.report().first) continue;
      }
      const changes = this.changes;
      await turn();
      sight = this.glance(options);
      const moving = this.changes !== changes || sight.report.turns !== before.turns;
      sight.timers ||= moving && sight.idle < (sight.level < FULL && !options.aside ? 3 : 1);
      // What observes sizes hears nothing until a frame is drawn.
      if (sight.wants_frames && sight.level < FULL) {
        sight.timers ||= !options.drawing || !(options.aside || this.drawn());
      }
      const frames = sight.level === BLANK && !sight.placeholder && this.frames().length;
      const shell = sight.level === BLANK && sight.scripted && !frames && (sight.placeholder || !options.aside);
      const waiting = !sight.parsed || sight.leaving || sight.awaited || shell;
      sight.quiet = !waiting && !sight.timers;
      if (sight.quiet || performance.now() >= end || (sight.wants_frames && !options.drawing)) break;
      const rest = Math.min(sight.timers && sight.level ? pause : 100, end - performance.now());
      if (!moving || sight.idle >= 1) await this.nap(rest);
    }
    sight.unseen = sight.parsed && sight.report.watched > 0 && options.screens > 0 && this.scroller.survey();
    const taken = options.force || (sight.quiet && !sight.unseen && !options.busy);
    if (taken) {
      this.scroller.finish();
      markPage(this.roots);
    }
    const frames = taken ? this.frames() : [];
    frames.forEach((frame, index) => frame.setAttribute("data-crawler-frame", `${options.key}.${index}`));
    const about = { url: location.href, media_type: document.contentType, nested: window.length > 0 };
    const whole = { ...sight, ...about, report: undefined, taken, cut: this.scroller.cut };
    return [JSON.stringify(whole), document, ...frames];
  }

  // Frames that are large enough to read, or wait in a folded section. The rest are beacons and buttons.
  frames() {
    return everywhere(this.roots, "iframe, frame, object[data]").filter((frame) => {
      if (!shown(frame)) return !!frame.closest("details, [role=tabpanel]");
      const { width, height } = frame.getBoundingClientRect();
      return width >= 100 && height >= 30;
    });
  }

  async scroll(screens, milliseconds, drawing) {
    await this.scroller.advance(screens, performance.now() + milliseconds, drawing);
    this.stir();
  }

  storage() {
    const entries = Object.entries(localStorage);
    return entries.map(([name, value]) => ({ name: name.toWellFormed(), value: value.toWellFormed() }));
  }

  retire(signedIn) {
    performance.dispatchEvent(new CustomEvent("crawler:retire", { detail: signedIn }));
  }
}

return new Page();
