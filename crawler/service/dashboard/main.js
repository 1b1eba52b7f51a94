// The dashboard's start: signing in, and showing the view that the address names.

import { hasToken, signIn } from "./api.js";
import { createView } from "./create.js";
import { draw, h } from "./dom.js";
import { jobView } from "./job.js";
import { connect, disconnect, live, watch } from "./live.js";
import { succession } from "./loader.js";
import { overview } from "./overview.js";
import { pageView } from "./page.js";
import { currentRoute } from "./routes.js";
import { sidebar } from "./sidebar.js";
import { signInView, tokenIn } from "./signin.js";
import { applyTheme } from "./theme.js";
import { approvalsView } from "./waits.js";
import { empty, notice, refreshTimes, skeleton } from "./widgets.js";

const main = document.getElementById("main");
const side = document.getElementById("sidebar");
const forever = new AbortController().signal;
const nextView = succession(forever);
let signedIn = false;
let shown = null;

/** [what tells this view from others, its title, what builds it] */
function viewOf({ area, job, section, query }) {
  const home = h("a", { class: "button", href: "#/" }, "See the jobs");
  if (!live.connections) return ["loading", "", skeleton];
  if (area === "") return ["jobs", "Jobs", overview];
  if (area === "new") return ["new", "New job", createView];
  if (area === "approvals") return ["approvals", "Approvals", approvalsView];
  if (area !== "jobs") return ["lost", "", () => empty("search", "Nothing is here", "Check the address.", home)];
  if (!live.jobs.has(job)) {
    return [
      `gone ${job}`,
      job,
      () => empty("search", `There is no job called ${job}`, "It may have been removed.", home),
    ];
  }
  if (section === "page") return [`page ${job} ${query.url}`, job, (signal) => pageView(job, query.url ?? "", signal)];
  return [`job ${job}`, job, (signal) => jobView(job, signal)];
}

function update() {
  if (!signedIn) return;
  const route = currentRoute();
  const [identity, title, build] = viewOf(route);
  const changes = [...live.jobs.values()].reduce((sum, job) => sum + job.badge, 0);
  document.title = `${changes ? `(${changes}) ` : ""}${title && `${title} · `}crawler`;
  draw(side, sidebar(route));
  draw(
    document.getElementById("connection"),
    live.lost && notice("warn", "The service does not answer. Reconnecting…"),
  );
  if (identity === shown) return;
  const moved = shown !== null && shown !== "loading";
  shown = identity;
  main.replaceChildren(build(nextView()));
  if (moved) {
    scrollTo(0, 0);
    main.focus({ preventScroll: true });
  }
}

function enter() {
  signedIn = true;
  side.hidden = false;
  if (!document.hidden) connect();
  update();
}

function askForToken(reason) {
  signedIn = false;
  side.hidden = true;
  shown = null;
  nextView();
  disconnect();
  draw(document.getElementById("connection"));
  main.replaceChildren(signInView(reason, enter));
}

async function begin() {
  const token = tokenIn(location.hash);
  let reason = "";
  if (token !== null) {
    history.replaceState(null, "", "#/");
    await signIn(token).catch((error) => (reason = error.message));
  }
  if (hasToken()) enter();
  else askForToken(reason);
}

applyTheme();
document.getElementById("skip").onclick = () => main.focus();
addEventListener("hashchange", () => (tokenIn(location.hash) === null ? update() : begin()));
addEventListener("token-refused", () => signedIn && askForToken("The service no longer takes this browser's token."));
// A browser allows six connections to a host, so streams in hidden tabs would starve the one in view.
document.addEventListener("visibilitychange", () => (document.hidden ? disconnect() : signedIn && connect()));
setInterval(refreshTimes, 5000);
watch(forever, update);
begin();
