// Labelling an example, and the history of a function.
import { byId, el, fill, toast } from "../js/dom.js";
import { picker } from "../js/picker.js";
import { api } from "../js/request.js";

const dialog = byId("dialog");

function open(title, ...children) {
  const close = el("button", { type: "button", class: "quiet small", onclick: () => dialog.close() }, "Close");
  dialog.setAttribute("aria-label", title);
  fill(dialog, el("div", { class: "stack" }, el("div", { class: "row between" }, el("h2", { dir: "auto" }, title), close), children));
  dialog.showModal();
}

/** Asks for the categories unless they are given. Calls `done` once the label is saved. */
export function labelExample(example, labels, done) {
  async function save(chosen) {
    try {
      const { decided } = await api("functions/labels/", { body: { place: example.place, labels: chosen.map(({ path }) => path) } });
      dialog.close();
      toast(`“${example.name}” is ${chosen.map(({ name }) => name).join(", ")}. Saved as your ${decided ? "decision" : "vote"}.`, "good");
      done();
    } catch (error) {
      if (dialog.open) fill(problem, `Not saved. ${error.message}`);
      else toast(`Not saved. ${error.message}`, "bad");
    }
  }
  const problem = el("span", { class: "bad", role: "alert" });
  if (labels) return save(labels);
  const root = el("div");
  const chosen = picker(root, { label: "Its categories", value: example.decided, onSubmit: save });
  open(example.name, root, el("div", { class: "row" }, el("button", { type: "button", class: "primary", onclick: () => save(chosen.value) }, "Save label"), problem));
  chosen.focus();
}

/** What differs between two versions, a line for each field. */
export function differences(before, after) {
  return Object.keys(after).filter((key) => key !== "version").flatMap((key) => {
    const [old, now] = [before[key], after[key]];
    if (JSON.stringify(old) === JSON.stringify(now)) return [];
    const text = Array.isArray(now) && key !== "area"
      ? [...now.filter((one) => !old?.includes(one)).map((one) => `+ ${one}`), ...(old ?? []).filter((one) => !now.includes(one)).map((one) => `− ${one}`)].join("  ")
      : `${old ?? "none"} → ${now ?? "none"}`;
    return el("div", { class: "small" }, el("span", { class: "muted" }, `${key.replace("_", " ")}: `), el("bdi", {}, text || "reordered"));
  });
}

export async function showHistory(id, restore) {
  const versions = await api(`functions/${id}/versions/`);
  const row = ({ number, by, at, function: content }, i) => el("tr", {},
    el("td", {}, el("b", {}, `Version ${number}`), el("span", { class: "muted" }, ` · ${by ?? "imported"} · ${new Date(at).toLocaleString()}`),
      versions[i + 1] && differences(versions[i + 1].function, content)),
    el("td", { class: "number" }, i === 0 ? el("span", { class: "badge" }, "Current")
      : el("button", { type: "button", class: "small", onclick: () => { dialog.close(); restore(number); } }, "Restore")));
  open("History", el("div", { class: "versions" }, el("table", {}, el("tbody", {}, versions.map(row)))));
}
