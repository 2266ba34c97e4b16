// What the page shows. It lives in the URL, and the controls follow it.
import { el, fill } from "../js/dom.js";
import { picker } from "../js/picker.js";
import { all } from "./labels.js";

const form = document.getElementById("filters");
const confidence = document.getElementById("confidence");
const hasRun = document.getElementById("review").dataset.run;
const DEFAULTS = { show: hasRun ? "open" : "unreviewed", order: "surest", colour: "category" };
// Filters with no control of their own, each shown as a chip that removes it.
const CHIPS = {
  area: "In the map's view", polygon: "In the drawn area", chain: "One chain", change: "One change",
  equivalence: "One equivalence", audit: "An audit's sample",
};
const FILTERS = ["culture", "show", "q", "category", "kind", "min", "max", "function", "country", "located", ...Object.keys(CHIPS)];
const listeners = [];

export const get = (name) => new URLSearchParams(location.search).get(name) ?? DEFAULTS[name] ?? "";
export const filters = () => Object.fromEntries(FILTERS.map((name) => [name, get(name)]).filter(([, value]) => value));
export const isNarrowed = () => Object.keys(filters()).some((name) => !["culture", "show"].includes(name));

/** The listener gets the names of what changed, and whether any of them is a filter. */
export const onChange = (listener) => listeners.push(listener);

export function set(changes, { replace = false } = {}) {
  const url = new URL(location);
  const changed = Object.keys(changes).filter((name) => `${changes[name]}` !== get(name));
  for (const name of changed) {
    if (changes[name] === "" || changes[name] === DEFAULTS[name]) url.searchParams.delete(name);
    else url.searchParams.set(name, changes[name]);
  }
  if (!changed.length) return;
  history[replace ? "replaceState" : "pushState"](null, "", url);
  announce(changed);
}

export function clear() {
  set(Object.fromEntries(FILTERS.filter((name) => !["culture", "show"].includes(name)).map((name) => [name, ""])));
}

const category = picker(document.getElementById("category"), {
  label: "Category", placeholder: "Any category", single: true,
  onChange: ([chosen]) => {
    set({ category: chosen?.id ?? "" });
    document.activeElement.blur();
  },
});

function announce(changed) {
  for (const control of form.elements) {
    if (!control.name) continue;
    if (control.value.trim() !== get(control.name)) control.value = get(control.name);
    control.classList.toggle("narrows", FILTERS.includes(control.name) && control.selectedIndex > 0);
  }
  confidence.value = `${get("min")},${get("max")}`;
  confidence.classList.toggle("narrows", confidence.selectedIndex !== 0);
  category.value = all.filter(({ id }) => `${id}` === get("category"));
  fill(document.getElementById("narrowed"),
    Object.keys(CHIPS).filter(get).map((name) => el("span", { class: "chip open" }, CHIPS[name],
      el("button", { type: "button", "aria-label": `Remove: ${CHIPS[name]}`, onclick: () => set({ [name]: "" }) }, "×"))),
    isNarrowed() && el("button", { type: "button", class: "quiet small", onclick: clear }, "Clear filters"));
  for (const listener of listeners) listener(changed, changed.some((name) => FILTERS.includes(name)));
}

export function start() {
  announce([...FILTERS, "at"]);
  form.inert = false; // until now, a choice would have been overwritten by the URL's
}
addEventListener("popstate", start);

for (const select of [...form.elements].filter((control) => control.matches("select"))) {
  select.addEventListener("change", () => {
    const [min, max] = select.value.split(",");
    if (select === confidence) set({ min, max });
    // Groups and samples belong to one culture's suggestions, and off the map there is no area.
    else if (select.name === "culture") set({ culture: select.value, chain: "", change: "", equivalence: "", audit: "" });
    else if (select.name === "located" && select.value === "no") set({ located: "no", area: "", polygon: "" });
    else set({ [select.name]: select.value });
    select.blur(); // or the next key would choose an option, and not decide a place
  });
}

let typing;
form.elements.q.addEventListener("input", ({ target }) => {
  clearTimeout(typing);
  typing = setTimeout(() => set({ q: target.value.trim() }, { replace: Boolean(get("q")) }), 120);
});
form.elements.q.addEventListener("keydown", ({ key, target, isComposing }) => key === "Enter" && !isComposing && target.blur());
form.addEventListener("submit", (event) => event.preventDefault());
