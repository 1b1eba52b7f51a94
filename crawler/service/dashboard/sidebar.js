// The way around the dashboard, with each job's state and badge.

import { signOut } from "./api.js";
import { h } from "./dom.js";
import { icon } from "./icons.js";
import { live } from "./live.js";
import { stateOf } from "./progress.js";
import { jobLink } from "./routes.js";
import { switchTheme } from "./theme.js";
import { badge, button } from "./widgets.js";

export function sidebar(route) {
  const link = (href, current, ...label) =>
    h("a", { href, "aria-current": current && "page", "data-key": href }, label);
  const jobs = [...live.jobs.values()].map((job) =>
    link(
      jobLink(job.job),
      route.job === job.job,
      h("span", { class: `dot ${stateOf(job).tone}`, title: stateOf(job).label }),
      h("span", { class: "clipped" }, job.job),
      badge(job.badge, "new changes"),
    ),
  );
  return [
    h("a", { class: "brand", href: "#/" }, h("img", { src: "/static/icon.svg", alt: "" }), "crawler"),
    h(
      "nav",
      { class: "places", "aria-label": "Main" },
      link("#/", route.area === "", icon("list"), "Jobs"),
      link("#/new", route.area === "new", icon("plus"), "New job"),
      link("#/approvals", route.area === "approvals", icon("question"), "Approvals"),
      link("/docs", false, icon("code"), "API"),
    ),
    h("nav", { class: "job-links", "aria-label": "Jobs" }, jobs),
    h(
      "div",
      { class: "row tools" },
      button("Switch between light and dark", switchTheme, { symbol: "theme", tone: "quiet", bare: true }),
      button("Sign out", signOut, { symbol: "out", tone: "quiet", bare: true }),
    ),
  ];
}
