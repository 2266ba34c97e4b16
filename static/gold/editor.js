// The guidelines page: an editor for reviewers, and the text for everyone else.
import { byId, chip, el, pageData } from "../js/dom.js";
import { picker } from "../js/picker.js";
import { api } from "../js/request.js";
import { showGuidelines } from "./guidelines.js";

const shown = pageData("shown");
const form = byId("editor");
const sections = new Map();
let unsaved = false;

function addSection({ category, text = "", examples = [] }) {
  if (!sections.has(category.path)) {
    const area = (value) => el("textarea", { rows: 4, dir: "auto" }, value);
    const field = (label, control) => el("label", { class: "field" }, el("span", {}, label), control);
    const [rule, lines] = [area(text), area(examples.join("\n"))];
    sections.set(category.path, { rule, lines });
    byId("sections").append(el("section", { class: "card stack", "aria-label": category.path },
      el("div", { class: "row between" }, chip(category), el("span", { class: "help" }, "Empty both fields to drop it.")),
      el("div", { class: "fields" }, field("Rule", rule), field("Examples, one a line", lines))));
  }
  return sections.get(category.path).rule;
}

async function save(event) {
  event.preventDefault();
  const body = {
    based_on: shown.number,
    text: byId("text").value,
    sections: [...sections].map(([category, { rule, lines }]) => (
      { category, text: rule.value, examples: lines.value.split("\n").filter((line) => line.trim()) })),
  };
  try {
    await api(form.action, { method: "PUT", body });
    unsaved = false;
    location.assign(location.pathname);
  } catch (error) {
    Object.assign(byId("problem"), { textContent: error.message, hidden: false });
  }
}

if (form) {
  shown.sections.forEach(addSection);
  const adder = picker(byId("add"), {
    label: "Add a category",
    placeholder: "Add a rule or examples for a category…",
    onChange([category]) {
      adder.value = [];
      addSection({ category }).focus();
    },
  });
  form.addEventListener("input", () => (unsaved = true));
  form.addEventListener("submit", save);
  addEventListener("beforeunload", (event) => unsaved && event.preventDefault());
} else {
  showGuidelines(shown);
}
