// Asking for the token.

import { signIn } from "./api.js";
import { draw, h } from "./dom.js";
import { notice } from "./widgets.js";

/** The token in a sign-in link, or null. */
export function tokenIn(link) {
  return link.includes("#token=") ? new URLSearchParams(link.slice(link.indexOf("#") + 1)).get("token") : null;
}

export function signInView(reason, enter) {
  const input = h("input", { type: "password", autocomplete: "off", required: true, autofocus: true });
  const trouble = h("div", { role: "alert" }, reason && notice("bad", reason));

  async function onsubmit(event) {
    event.preventDefault();
    const typed = input.value.trim();
    await signIn(tokenIn(typed) ?? typed).then(enter, (error) => draw(trouble, notice("bad", error.message)));
  }

  return h(
    "form",
    { class: "card padded stack sign-in", onsubmit },
    h("img", { src: "/static/icon.svg", alt: "", width: 40, height: 40 }),
    h("h1", {}, "Sign in to crawler"),
    h("p", { class: "muted" }, "Open the link that ", h("code", {}, "crawler serve"), " printed, or paste it here."),
    trouble,
    h("label", { class: "field" }, "Link or token", input),
    h("button", { class: "button primary" }, "Sign in"),
  );
}
