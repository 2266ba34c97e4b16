// The editor's form, read and written as the function that the API takes.
import { byId, el, fill, number } from "../js/dom.js";
import { categories, picker } from "../js/picker.js";

const COMMON = ["kind", "name", "notes", "enabled", "exclude", "exclude_names", "ignore_accents", "countries", "area"];
const FIELDS = {
  keyword: ["keywords", "where", "labels"],
  pattern: ["pattern", "labels"],
  lookup: ["table", "where"],
  model: ["model", "description", "examples", "threshold", "labels"],
  crowd: ["person"],
};
const LINES = ["keywords", "exclude", "examples"];

export const form = byId("function");
const control = (name) => form.elements[name];
const changed = () => form.dispatchEvent(new Event("input"));
const all = await categories();
const labels = picker(byId("labels"), { label: "Categories to vote for", onChange: changed });
// What no plain control holds.
const held = { exclude_names: [], countries: [], area: null };

function valueOf(name) {
  if (name in held) return held[name];
  if (name === "labels") return labels.value.map(({ path }) => path);
  const { type, checked, value } = control(name);
  if (type === "checkbox") return checked;
  if (type === "range") return Number(value);
  if (LINES.includes(name)) return [...new Set(value.split("\n").map((line) => line.trim()).filter(Boolean))];
  return name === "person" ? value || null : value;
}

export function read() {
  const draft = Object.fromEntries([...COMMON, ...FIELDS[valueOf("kind")]].map((name) => [name, valueOf(name)]));
  return { ...draft, name: draft.name.trim() || defaultName(draft) };
}

function defaultName(draft) {
  const chosen = control(draft.kind === "lookup" ? "table" : "person").selectedOptions[0]?.text;
  const name = { keyword: draft.keywords?.[0], pattern: draft.pattern, model: draft.description || draft.examples?.[0] };
  return (draft.kind in name ? (name[draft.kind] ?? "") : chosen).slice(0, 100);
}

/** Sets the fields that `values` has, and leaves the others. */
export function write(values) {
  for (const [name, value] of Object.entries(values)) {
    if (name in held) held[name] = value;
    else if (name === "labels") labels.value = all.filter(({ path }) => value.includes(path));
    else if (control(name)?.type === "checkbox") control(name).checked = value;
    else if (control(name)) control(name).value = LINES.includes(name) ? value.join("\n") : (value ?? "");
  }
  changed();
}

export const append = (name, value) => write({ [name]: [...new Set([...valueOf(name), value])] });

export function word(text, count, attributes = {}) {
  const tag = attributes.onclick ? "button" : "span";
  return el(tag, { type: tag === "button" && "button", ...attributes, class: `word ${attributes.class ?? ""}` },
    el("bdi", {}, text), count != null && el("span", { class: "muted" }, typeof count === "number" ? number(count) : count));
}

/** Shows each message under its field, and gives back those that have no field here. */
export function showErrors(fields = {}) {
  for (const old of form.querySelectorAll(".errorlist")) old.remove();
  for (const old of form.querySelectorAll("[aria-invalid]")) old.removeAttribute("aria-invalid");
  const flat = (value) => (typeof value === "string" ? value : Object.values(value).map(flat).join(" "));
  return Object.entries(fields).flatMap(([name, messages]) => {
    const target = form.querySelector(`#${CSS.escape(name)}`);
    if (!target) return flat(messages);
    target.setAttribute("aria-invalid", "true");
    (target.closest(".field > *") ?? target).after(el("div", { class: "errorlist small", role: "alert" }, flat(messages)));
    return [];
  });
}

function removable(name, text, value) {
  const onclick = () => write({ [name]: name === "area" ? null : held[name].filter((other) => other !== value) });
  return word(text, "×", { onclick, "aria-label": `Remove ${text}` });
}

form.addEventListener("input", ({ target }) => {
  const draft = read();
  if (target.name === "kind") control("where").value = draft.kind === "lookup" ? "whole" : "anywhere";
  if (target.id === "countries" && target.value) {
    held.countries = [...new Set([...held.countries, target.value])].sort();
    target.value = "";
  }
  for (const part of form.querySelectorAll("[data-kinds]")) part.hidden = !part.dataset.kinds.includes(draft.kind);
  control("name").placeholder = defaultName(draft);
  byId("closeness").value = Number(control("threshold").value).toFixed(2);
  const countryName = (code) => [...byId("countries").options].find(({ value }) => value === code)?.text ?? code;
  fill(byId("limits"), held.countries.map((code) => removable("countries", countryName(code), code)),
    held.area && removable("area", "The area marked on the map"));
  fill(byId("exclude_names"), held.exclude_names.length > 0 && el("span", { class: "help" }, "Left out:"),
    held.exclude_names.map((name) => removable("exclude_names", name, name)));
});
