// A tracker: it fingerprints the page, reports at once, and goes on reporting for as long as the page is open.
(() => {
  const home = new URL(document.currentScript.src).origin;
  let print = 0;
  for (const letter of document.documentElement.outerHTML) print = (print * 31 + letter.codePointAt(0)) | 0;
  new Image().src = `${home}/collect?pixel=${print}`;
  fetch(`${home}/collect?view=${print}`, { mode: "no-cors" });
  setInterval(() => navigator.sendBeacon(`${home}/collect?beat=${print}`), 1000);
})();
