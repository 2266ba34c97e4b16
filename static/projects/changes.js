// Each change to a category asks in a dialog, which stays open with its input if the server refuses.
import { byId, count, el, fill } from "../js/dom.js";
import { patiently } from "../js/jobs.js";
import { picker } from "../js/picker.js";
import { api } from "../js/request.js";

const dialog = byId("ask");

/** Gives what `send` gave: `{ said, select }`. Null if the user thought better of it. */
function ask({ title, text, field, button, send }) {
  return new Promise((resolve) => {
    const fault = el("p", { class: "notice bad", role: "alert", hidden: true });
    const submit = el("button", { class: "primary" }, button);
    let done = null;
    async function onsubmit(event) {
      event.preventDefault();
      submit.disabled = true;
      try {
        done = await send();
        dialog.close();
      } catch (error) {
        fill(fault, error.message).hidden = false;
      }
      submit.disabled = false;
    }
    fill(dialog, el("form", { class: "stack", onsubmit },
      el("h2", { id: "ask-title" }, title), el("p", { class: "muted" }, text), field, fault,
      el("div", { class: "row buttons" }, el("button", { type: "button", onclick: () => dialog.close() }, "Cancel"), submit),
    ));
    dialog.addEventListener("close", () => resolve(done), { once: true });
    dialog.showModal();
    (dialog.querySelector("input") ?? submit).focus();
  });
}

const textField = (label, value = "", more = {}) => el("input", { "aria-label": label, value, dir: "auto", autocomplete: "off", required: true, ...more });
const patch = (node, body) => api(`categories/${node.id}/`, { method: "PATCH", body });

function categoryField(label, placeholder) {
  const field = el("div");
  const chooser = picker(field, { label, placeholder, single: true, onSubmit: () => field.closest("form").requestSubmit() });
  return [field, () => chooser.value[0], () => field.querySelector("input").value];
}

export function add(parent) {
  const field = textField("Name", "", { placeholder: parent ? "Name" : "Food > Asian > Ramen" });
  return ask({
    title: parent ? `Add below “${parent.name}”` : "Add a category",
    text: "Write a name, or a path with > between its levels.",
    field, button: "Add",
    async send() {
      const added = await api("categories/", { body: { path: `${parent?.path ?? ""} > ${field.value}` } });
      return { said: `${added.path} is in the tree.`, select: added.id };
    },
  });
}

export function rename(node) {
  const field = textField("Name", node.name);
  const asked = ask({
    title: `Rename “${node.name}”`,
    text: "Its places, functions and labels stay with it. Files may still use the old name.",
    field, button: "Rename",
    send: () => patch(node, { name: field.value }).then(() => ({ said: "Renamed.", select: node.id })),
  });
  field.select();
  return asked;
}

export function move(node) {
  const [field, chosen, typed] = categoryField("New parent", "The top level, or type a category…");
  return ask({
    title: `Move “${node.name}”`,
    text: "Choose its new parent. Everything below it moves along.",
    field, button: "Move",
    async send() {
      if (typed()) throw new Error("Choose the parent from the list, or leave it empty for the top level.");
      await patch(node, { parent_id: chosen()?.id ?? null });
      return { said: `Moved to ${chosen()?.path ?? "the top level"}.`, select: node.id };
    },
  });
}

export function limit(node) {
  const field = textField("Countries", node.countries.join(", "), { required: false, placeholder: "BR, PT" });
  return ask({
    title: `Which cultures use “${node.name}”?`,
    text: "Others see its parent in its place. Leave it empty if all do.",
    field, button: "Save",
    async send() {
      await patch(node, { countries: field.value.split(",").map((one) => one.trim()).filter(Boolean) });
      return { said: "Saved.", select: node.id };
    },
  });
}

export function merge(node) {
  const [field, chosen] = categoryField("Merge into");
  return ask({
    title: `Merge “${node.name}” into…`,
    text: `The other category takes over its ${count(node.places, "place")}, functions, gold, decisions and subcategories. You can restore it later.`,
    field, button: "Merge",
    async send() {
      if (!chosen()) throw new Error("Choose the category to merge it into.");
      await api(`categories/${node.id}/merge/`, { body: { into: chosen().id } });
      return { said: `Merged “${node.name}” into “${chosen().name}”.`, select: chosen().id };
    },
  });
}

export function retire(node) {
  const outcome = node.parent
    ? `Whatever has it gets “${node.parent.name}” instead.`
    : "Places and labels lose it, and functions that vote only for it abstain.";
  return ask({
    title: `Retire “${node.name}”?`,
    text: `${outcome} ${node.children.length ? "Its subcategories move up a level. " : ""}You can restore it later.`,
    button: "Retire",
    send: () => api(`categories/${node.id}/`, { method: "DELETE" }).then(() => ({ said: `Retired “${node.name}”.`, select: node.parent?.id })),
  });
}

export async function restore({ id, path }) {
  await api(`categories/${id}/restore/`, { method: "POST" });
  return { said: `Restored ${path}.`, select: id };
}

export async function importTree(file) {
  const body = new FormData();
  body.set("file", file);
  const { added } = await patiently("categories/tree/", { body });
  return { said: `Added ${count(added, "category", "categories")} from ${file.name}.` };
}
