// How much there is to read on a page, judged by structure alone: no phrase is looked for.
const [BLANK, SCANT, THIN, FULL] = [0, 1, 2, 3];

const NOT_TEXT = "script, style, noscript, template, head, select, textarea, svg";
const FURNITURE =
  "nav, aside, dialog, button, label, body > header, footer, [role=navigation], [role=banner], " +
  "[role=contentinfo], [role=dialog], [role=alertdialog], [role=complementary], [role=search], " +
  ".footer, #footer, .site-footer, .sidebar, #sidebar";
const BUSY = "[aria-busy=true], progress:not([value]), [role=progressbar]:not([aria-valuenow])";
// Weaker than BUSY, since such a name can outlive what it stood for.
const NAMED_BUSY =
  ".loading, #loading, .loader, #loader, .placeholder, [class*=spinner], [class*=skeleton], [class*=shimmer]";
const FULL_AT = 240;
const BRIEF_UNDER = 80;

const shown = (element) => element.checkVisibility({ visibilityProperty: true });
const matches = (element, selector) => Element.prototype.matches.call(element, selector); // a form's field can hide it
const everywhere = (roots, selector) => roots.flatMap((root) => [...root.querySelectorAll(selector)]);
const trailsOff = (text) => text.length <= 80 && /(…|\.\s?\.\s?\.|・・・|⋯)\s*(\d{1,3}\s?%)?$/.test(text);

// An element with display: contents has no box of its own, but its text is shown if its parent is.
function showsText(element) {
  while (element && !shown(element)) {
    if (getComputedStyle(element).display !== "contents") return false;
    element = element.parentElement ?? element.getRootNode().host;
  }
  return true;
}

// Counts the letters that a reader can see under `top`, by kind, and stops as soon as there are plenty.
function tally(top, shadowOf) {
  const count = { prose: 0, headings: 0, links: 0, furniture: 0, promised: 0, sentence: false };
  const waiting = [[top, "prose"]];
  while (waiting.length && count.prose < FULL_AT) {
    const [node, around] = waiting.pop();
    if (node !== top && node.nextSibling) waiting.push([node.nextSibling, around]);
    if (node.nodeType === Node.TEXT_NODE) {
      const text = node.data.trim();
      if (!text || !showsText(node.parentElement ?? node.parentNode.host)) continue;
      const named = text.length <= BRIEF_UNDER && node.parentElement && matches(node.parentElement, NAMED_BUSY);
      const promise = around !== "furniture" && around !== "links" && (trailsOff(text) || named);
      count[promise ? "promised" : around] += text.length;
      if (around === "prose" && !promise && text.length >= 12 && /[.!?。！？]$/.test(text)) count.sentence = true;
    } else if (node.nodeType === Node.ELEMENT_NODE && !matches(node, NOT_TEXT)) {
      const is = (selector) => matches(node, selector);
      let kind = around;
      const furniture = is(FURNITURE) && !holdsPage(node);
      if (node !== top && (furniture || (around === "prose" && floatsOver(node)))) kind = "furniture";
      else if (around === "prose" && is("h1, h2, h3, h4, h5, h6, header")) kind = "headings";
      else if (around === "prose" && is("a[href]")) kind = "links";
      if (kind === "furniture" && count.furniture) continue; // one word shows that there is some
      for (const parent of [node, shadowOf(node)]) if (parent?.firstChild) waiting.push([parent.firstChild, kind]);
    }
  }
  return count;
}

// As a menu does whose end tag is missing, or a dialog that is all there is to a page.
function holdsPage(element) {
  const has = (selector) => Element.prototype.querySelector.call(element, selector);
  return !!(has("main") || (has("h1") && has("p ~ p") && !/cookie|consent/i.test(element.textContent)));
}

// Whether the server sent content that no script has brought out. Extraction can do that in their place.
function hasReserve() {
  const plenty = (text) => text.replace(/\s+/g, "").length > 2 * FULL_AT;
  const words = (markup) => markup.replace(/<(style|script)\b[^]*?(<\/\1>|$)|<[^<>]*>/gi, "");
  for (const { textContent } of document.querySelectorAll("body noscript")) if (plenty(words(textContent))) return true;
  return [...document.querySelectorAll("div[hidden][id^='S:'], body:has(h1), main")].some((element) => {
    return !showsText(element) && plenty(Array.from(element.querySelectorAll("p"), (p) => p.textContent).join(""));
  });
}

// A banner or a plea for consent, but not an application that is fixed over the whole window.
function floatsOver(element) {
  if (element.localName !== "div" || getComputedStyle(element).position !== "fixed") return false;
  const box = element.getBoundingClientRect();
  if (box.width * box.height < 0.6 * innerWidth * innerHeight) return true;
  const asks = element.querySelector("button") && !element.querySelector("main, article, h1, nav");
  return !!asks && /cookie|consent/i.test(element.textContent);
}

const animating = () =>
  document.getAnimations().some(({ playState, effect }) => {
    return playState === "running" && effect?.getComputedTiming().endTime <= 5000;
  });

// Whether a script is part of the way through fading or sliding some text. No author writes so many decimals.
const fading = () =>
  [...document.querySelectorAll("[style*=opacity], [style*=overflow]")].some((element) => {
    return /(opacity|height): \d+\.\d{3}/.test(element.getAttribute("style")) && element.textContent.trim();
  });

function spinning(region) {
  return region.getAnimations({ subtree: true }).some(({ effect }) => {
    const target = effect?.target;
    return effect?.getTiming().iterations === Infinity && target && !target.closest(FURNITURE);
  });
}

const declaresBusy = (roots) =>
  everywhere(roots, BUSY).some((element) => shown(element) && !element.closest(FURNITURE));

// Whether a page that has content also holds a place open for more.
function promisesMore(roots, brief) {
  if (declaresBusy(roots) || spinning(document.documentElement)) return true;
  if (brief && /\d\s?%/.test(document.body?.innerText)) return true;
  const holdsPlace = (element) => element.textContent.length <= BRIEF_UNDER && !element.closest(`${FURNITURE}, a, img`);
  if (everywhere(roots, NAMED_BUSY).some((element) => shown(element) && holdsPlace(element))) return true;
  const path = "//body//text()[contains(., '…') or contains(., '...')][string-length(normalize-space(..)) <= 40]";
  const found = document.evaluate(path, document, null, XPathResult.ORDERED_NODE_SNAPSHOT_TYPE);
  for (let index = 0; index < Math.min(found.snapshotLength, 200); index++) {
    const { data, parentElement } = found.snapshotItem(index);
    const aside = parentElement.closest(`a, pre, code, table, q, blockquote, ${NOT_TEXT}, ${FURNITURE}`);
    if (/\p{L}/u.test(data) && trailsOff(data.trim()) && !aside && shown(parentElement)) return true;
  }
  return false;
}

// `placeholder` means that the page itself shows that its content is still to come.
function measure(roots, shadowOf, scripted) {
  const body = document.body ?? document.documentElement;
  if (!body) return { level: BLANK, placeholder: false };
  const mains = [...document.querySelectorAll("main, [role=main]")].filter(showsText);
  const main = mains.length === 1 ? mains[0] : body;
  const inMain = tally(main, shadowOf);
  if (inMain.prose >= FULL_AT) return { level: FULL, placeholder: false };
  const signalled = inMain.promised > 0 || declaresBusy(roots) || spinning(main);
  const little = inMain.prose + inMain.links < 60 && !(inMain.sentence && inMain.prose > inMain.promised + 10);
  const finished = !scripted && inMain.prose > 0; // nothing could come, and it says more than that something will
  if (signalled && little && !finished) return { level: BLANK, placeholder: true };
  const count = main === body ? inMain : tally(body, shadowOf);
  const letters = count.prose + count.links + count.headings;
  const brief = count.prose + count.links < BRIEF_UNDER;
  if (count.sentence || count.prose + count.links >= 40) return { level: THIN, placeholder: false, brief };
  const pictured = everywhere(roots, "img[src], video, canvas, object, embed, form, body > svg, main > svg").some(
    (element) => shown(element) && !element.closest(FURNITURE),
  );
  return { level: letters || pictured || (count.furniture && !scripted) ? SCANT : BLANK, placeholder: false };
}
