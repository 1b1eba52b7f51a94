// Scrolls through a page as a reader would, so that lazy parts load, and gathers the rows of recycled lists.
const LONGEST_CHAIN = 3; // of the timers and frames through which a scroll handler puts off its work

class Scroller {
  constructor(page) {
    this.page = page;
    this.walks = new Map(); // by the element that scrolls
    this.extra = 0; // screens gone in lists that grow or recycle their rows
    this.cut = false;
    this.pauses = 2000; // milliseconds that we may still spend on throttled scroll handlers
  }

  // Adds a walk for each box that a script is watching. Says whether any walk has further to go.
  survey() {
    const boxes = new Set([document.scrollingElement]);
    const passed = new Set();
    const note = (event) => {
      for (const node of event.composedPath()) {
        if (!(node instanceof Element) || passed.has(node)) return;
        passed.add(node);
        const tall = node.clientHeight > 100 && node.scrollHeight > node.clientHeight + 20;
        if (tall && /auto|scroll/.test(getComputedStyle(node).overflowY) && !node.closest(FURNITURE)) boxes.add(node);
      }
    };
    addEventListener("crawler:here", note, true);
    performance.dispatchEvent(new Event("crawler:point"));
    removeEventListener("crawler:here", note, true);
    for (const box of document.querySelectorAll("[onscroll]")) boxes.add(box);
    for (const box of boxes) {
      if (!box || this.walks.has(box)) continue;
      this.walks.set(box, { box, free: box.scrollHeight, reached: 0, lists: new Map() });
    }
    return !this.cut && [...this.walks.values()].some((walk) => this.unfinished(walk));
  }

  unfinished({ box, reached }) {
    return box.isConnected && reached < box.scrollHeight - 2;
  }

  // Goes on to the bottom, or by one screen in a recycled list. The caller then lets the page settle.
  async advance(screens, end, drawing) {
    const walk = [...this.walks.values()].find((walk) => this.unfinished(walk));
    if (!walk) return;
    const { box, lists } = walk;
    const screen = Math.min(box.clientHeight, innerHeight) || innerHeight;
    const address = location.pathname;
    const changes = [];
    const observer = new MutationObserver((records) => changes.push(...records));
    observer.observe(box, { childList: true, characterData: true, subtree: true });
    if (box !== document.scrollingElement && !walk.reached) {
      box.scrollIntoView({ block: "nearest", behavior: "instant" });
    }
    do {
      this.gather(walk);
      const top = walk.reached ? walk.reached - screen * 0.1 : 0;
      const counts = lists.size > 0 || walk.reached >= walk.free;
      this.cut = performance.now() > end || (counts && ++this.extra > screens);
      if (this.cut) break;
      if (!(await this.moveTo(box, top, drawing))) break;
      walk.reached = top + box.clientHeight;
      // A page that takes another address as it is scrolled has run on into the next article.
      if (location.pathname !== address) walk.reached = Infinity;
      const found = lists.size ? [] : recycledLists(changes.splice(0));
      if (found.length) {
        for (const list of found) lists.set(list, new Map());
        await this.moveTo(box, 0, drawing);
        walk.reached = box.clientHeight;
      }
    } while (!lists.size && this.unfinished(walk));
    observer.disconnect();
  }

  // Gives false if the page has asked for a frame while none are drawn. The next look sees to that.
  async moveTo(box, top, drawing) {
    const before = this.page.report();
    box.scrollTo({ top, behavior: "instant" });
    // The real event comes only with a frame, and most pages need none drawn.
    const whole = box === document.scrollingElement;
    (whole ? document : box).dispatchEvent(new Event("scroll", { bubbles: whole }));
    for (let link = 0; link <= LONGEST_CHAIN; link++) {
      const { wantsFrames, scroll, first, again } = this.page.report();
      // An interval, or a timer set from within a shadow root, is not traced to its handler.
      const stirred = !link && (first !== before.first || again !== before.again);
      const pause = Math.max((stirred ? Math.min(first, again) : scroll) - performance.now(), 0) + 1;
      const putOff = pause < 300 && this.pauses > 0;
      if (link && !putOff) break;
      if (wantsFrames && !drawing) return false;
      if (putOff) {
        this.pauses -= pause;
        await sleep(pause);
      }
      if (wantsFrames && (!link || this.page.report().scroll <= scroll)) await new Promise(requestAnimationFrame);
    }
    await turn();
    return true;
  }

  // A row is known by where it stands in the whole list, since two rows can read the same.
  gather({ box, lists }) {
    const origin = (box === document.scrollingElement ? 0 : box.getBoundingClientRect().top) - box.scrollTop;
    for (const [list, rows] of lists) {
      for (const row of list.children) {
        const { top, left, height } = row.getBoundingClientRect();
        const text = row.textContent;
        if (!height || !text.trim()) continue;
        const place = { top: top - origin, left, height, copy: row.cloneNode(true) };
        const twins = rows.get(text) ?? [];
        const known = twins.some((twin) => Math.abs(twin.top - place.top) < height * 0.75 && twin.left === left);
        if (!known) rows.set(text, [...twins, place]);
      }
    }
  }

  // Puts every gathered row into a copy of its list, which the page's script does not know and so leaves alone.
  finish() {
    for (const walk of this.walks.values()) {
      this.gather(walk);
      for (const [list, rows] of walk.lists) {
        const whole = list.cloneNode(false);
        const places = [...rows.values()].flat().sort((a, b) => a.top - b.top || a.left - b.left);
        for (const { copy } of places) whole.append(copy);
        if (places.length) list.replaceWith(whole);
      }
      walk.lists.clear();
    }
  }
}

// The elements whose rows one step of scrolling has swapped or rewritten. A grid with pinned columns has several.
function recycledLists(changes) {
  const tallies = new Map();
  const note = (list, kind, row) => {
    if (!tallies.has(list)) tallies.set(list, { gone: new Set(), come: new Set(), rewritten: new Set() });
    tallies.get(list)[kind].add(row);
  };
  const rows = (nodes) => [...nodes].filter((node) => node instanceof Element && node.textContent.trim());
  // A grid may take a row's cells out before or after the row itself, which then has no text left to be known by.
  const emptied = new Set();
  for (const { target, removedNodes } of changes) {
    if (![...removedNodes].some((node) => node.textContent.trim() || emptied.has(node))) continue;
    for (let node = target; node && !node.isConnected; node = node.parentNode) emptied.add(node);
  }
  for (const { target, addedNodes, removedNodes, type } of changes) {
    for (const row of removedNodes) if (emptied.has(row) && !row.textContent.trim()) note(target, "gone", row);
    for (const row of rows(removedNodes)) if (!trailsOff(row.textContent.trim())) note(target, "gone", row.textContent);
    for (const row of rows(addedNodes)) note(target, "come", row.textContent);
    if (type === "characterData" || [...removedNodes].some((node) => node.textContent.trim())) {
      for (let row = target, depth = 0; row.parentElement && depth < 4; row = row.parentElement, depth++) {
        const placed = row instanceof Element && getComputedStyle(row).position === "absolute";
        if (placed) note(row.parentElement, "rewritten", row);
      }
    }
  }
  const lists = [];
  for (const [list, { gone, come, rewritten }] of tallies) {
    const swapped = come.size >= 2 && [...gone].filter((text) => !come.has(text)).length >= 2;
    const usable = list instanceof Element && list.isConnected && list !== document.body;
    if (usable && (swapped || rewritten.size >= 2)) lists.push(list);
  }
  const apart = (list, other) => !list.contains(other) && !other.contains(list);
  return lists.reduce((kept, list) => (kept.every((other) => apart(list, other)) ? [...kept, list] : kept), []);
}
