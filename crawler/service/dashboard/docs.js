// The API reference, drawn from the service's OpenAPI description.

import { get, hasToken } from "./api.js";
import { h } from "./dom.js";
import { capital } from "./format.js";
import { renderInline } from "./inline.js";
import { signInView } from "./signin.js";
import { applyTheme } from "./theme.js";
import { backLink, button, empty, heading, pill, table } from "./widgets.js";

const TONES = { get: "busy", post: "good", delete: "bad" };
const main = document.getElementById("main");

async function show() {
  if (!hasToken()) return main.replaceChildren(signInView("", show));
  try {
    main.replaceChildren(reference(await get("/openapi.json")));
  } catch (error) {
    const trouble = empty("alert", "This could not be loaded", error.message, button("Try again", show));
    main.replaceChildren(error.status === 401 ? signInView(error.message, show) : trouble);
  }
}

function reference(api) {
  const operations = Object.entries(api.paths).flatMap(([path, methods]) =>
    Object.entries(methods).map(([method, operation]) => ({ path, method, ...operation })),
  );
  const groups = Map.groupBy(operations, (operation) => operation.tags?.[0] ?? "operations");
  const schemas = Object.entries(api.components?.schemas ?? {});
  const group = (title, entries) =>
    h("section", { class: "stack" }, h("h2", {}, title), h("div", { class: "card" }, entries));
  const save = () => {
    const file = new Blob([JSON.stringify(api, null, 2)], { type: "application/json" });
    h("a", { href: URL.createObjectURL(file), download: "openapi.json" }).click();
  };
  return h(
    "div",
    { class: "stack wide reference" },
    backLink("/", "Dashboard"),
    heading("HTTP API", `${api.info.title} ${api.info.version}`, button("openapi.json", save, { symbol: "download" })),
    prose(api.info.description),
    h("pre", { class: "card padded" }, `curl -H "Authorization: Bearer $TOKEN" ${location.origin}/api/jobs`),
    [...groups].map(([tag, members]) => group(capital(tag), members.map(operationEntry))),
    schemas.length > 0 && group("Shapes", schemas.map(schemaEntry)),
  );
}

function prose(text) {
  return text?.split("\n\n").map((paragraph) => h("p", {}, renderInline(paragraph)));
}

function entry(id, summary, ...body) {
  return h("details", { id }, h("summary", {}, summary), h("div", { class: "stack" }, body));
}

function operationEntry({ path, method, summary, description, parameters = [], requestBody, responses }) {
  const bodies = (content = {}) =>
    Object.entries(content).map(([type, { schema }]) => h("div", {}, typeOf(schema), ` (${type})`));
  const answer = ([status, { description: meaning, content }]) => row(h("code", {}, status), meaning, bodies(content));
  const parameter = (one) => valueRow(one.name, { description: one.description, ...one.schema }, one.required, one.in);
  return entry(
    null,
    [pill(TONES[method] ?? "warn", method.toUpperCase()), h("code", {}, path), h("span", { class: "muted" }, summary)],
    prose(description),
    parameters.length > 0 && table(["Parameter", "Type", "Meaning"], parameters.map(parameter)),
    Object.entries(requestBody?.content ?? {}).map(([type, { schema }]) => [
      h("p", { class: "muted" }, `Body: ${type}`),
      schema && shapeOf(schema),
    ]),
    table(["Status", "Meaning", "Body"], Object.entries(responses).map(answer)),
  );
}

function schemaEntry([name, schema]) {
  return entry(`shape-${name}`, h("code", {}, name), shapeOf(schema));
}

function shapeOf({ properties, required = [], description, ...rest }) {
  const rows = Object.entries(properties ?? {}).map(([key, one]) => valueRow(key, one, required.includes(key)));
  return [prose(description), properties ? table(["Key", "Type", "Meaning"], rows) : h("p", {}, typeOf(rest))];
}

const row = (...cells) =>
  h(
    "tr",
    {},
    cells.map((cell) => h("td", {}, cell)),
  );

function valueRow(name, schema, required, place) {
  const notes = [place, required && "required", schema.default != null && `default ${JSON.stringify(schema.default)}`];
  const note = h("div", { class: "muted small" }, notes.filter(Boolean).join(", "));
  const meaning = [schema, ...(schema.anyOf ?? [])].find((one) => one.description)?.description;
  return row([h("code", {}, name), note], typeOf(schema), renderInline(meaning ?? ""));
}

function typeOf(schema = {}) {
  if (schema.$ref) {
    const name = schema.$ref.split("/").at(-1);
    return h(
      "a",
      { href: `#shape-${name}`, onclick: () => (document.getElementById(`shape-${name}`).open = true) },
      name,
    );
  }
  const options = schema.anyOf ?? schema.oneOf;
  if (options) return options.map((option, at) => [at > 0 && " or ", typeOf(option)]);
  if (schema.enum) return schema.enum.map((value) => JSON.stringify(value)).join(", ");
  return schema.type === "array" ? ["list of ", typeOf(schema.items)] : (schema.type ?? "any");
}

applyTheme();
show();
