// Runs in the page's own world before its scripts, and takes away what could hold the tab or reach another page on it.
// It follows activity.js, which by then holds the built-ins that it needs.
(() => {
  const { apply, defineProperty, getOwnPropertyDescriptor } = Reflect;
  const replace = (owner, name, call) => {
    if (owner?.[name]) owner[name] = new Proxy(owner[name], { apply: call });
  };

  // Each dialog would stop the page until it was dismissed from outside.
  const dismissed = { alert: undefined, print: undefined, confirm: false, prompt: null };
  for (const name in dismissed) replace(window, name, () => dismissed[name]);

  // A service worker would answer for later pages of its site. Pages expect that it can be refused.
  replace(window.ServiceWorkerContainer?.prototype, "register", async () => {
    throw new DOMException("Service workers are switched off.", "SecurityError");
  });

  // These would run when the next page is already on its way. Retiring a page stops the `on...` properties.
  const leaving = { __proto__: null, beforeunload: 1, pagehide: 1, unload: 1, visibilitychange: 1, pageswap: 1 };
  replace(EventTarget.prototype, "addEventListener", (real, self, args) =>
    typeof args[0] === "string" && leaving[args[0]] ? undefined : apply(real, self, args),
  );

  // Cookies are cleared while the page that was taken is still there, so it must write no more.
  let [writesCookies, retired] = [false, false];
  const cookie = getOwnPropertyDescriptor(Document.prototype, "cookie");
  const write = (real, self, args) => ((writesCookies = true), retired ? undefined : apply(real, self, args));
  replace(cookie, "set", write);
  replace(window.CookieStore?.prototype, "set", write);
  defineProperty(Document.prototype, "cookie", cookie);
  performance.addEventListener("crawler:retire", () => {
    retired = true;
    // A write takes effect later, perhaps after the clearing. A read waits for those that are on their way.
    if (writesCookies) apply(cookie.get, document, []);
  });
  performance.addEventListener("crawler:framed", () => (writesCookies = true));
  performance.addEventListener("crawler:answer", ({ detail }) => {
    detail.lingers ||= writesCookies || !!(document.onvisibilitychange || window.onpageswap);
  });

  // A frame shares cookies and storage with a page of its origin, whose report counts only what it has used itself.
  try {
    if (window !== top) {
      void [top.localStorage, top.sessionStorage];
      top.performance.dispatchEvent(new Event("crawler:framed"));
    }
  } catch {}

  // The tab's history holds the pages listed before this one, so a page may travel only within its own document.
  const { navigation } = window;
  const own = (steps) => navigation?.entries()[navigation.currentEntry?.index + steps]?.sameDocument;
  for (const owner of [History.prototype, window.Navigation?.prototype]) {
    replace(owner, "back", (real, self, args) => (own(-1) ? apply(real, self, args) : undefined));
  }
  replace(History.prototype, "go", (real, self, args) =>
    !(args[0] < 0) || own(+args[0]) ? apply(real, self, args) : undefined,
  );
  replace(window.Navigation?.prototype, "traverseTo", (real, self, args) =>
    self.entries().some((entry) => entry.key === args[0] && !entry.sameDocument) ? undefined : apply(real, self, args),
  );
})();
