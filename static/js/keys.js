// Keyboard shortcuts. `?` lists them all.
import { byId, el, fill } from "./dom.js";

const ARROWS = { ArrowLeft: "←", ArrowUp: "↑", ArrowRight: "→", ArrowDown: "↓" };
const shortcuts = new Map();
let prefix = "";

/** `keys` is a key such as "a", "Enter" or "Mod+Enter" (Ctrl or ⌘), or two such as "g r". */
export function shortcut(keys, description, action) {
  shortcuts.set(keys, { description, action });
}

function wanted(event) {
  if (event.isComposing || event.defaultPrevented || event.altKey) return false;
  if (document.querySelector("dialog[open]")) return false;
  if (event.ctrlKey || event.metaKey) return true;
  if (event.target.closest("button, a, summary") && [" ", "Enter"].includes(event.key)) return false;
  return !event.target.closest("input:not([type=checkbox], [type=radio]), textarea, select");
}

document.addEventListener("keydown", (event) => {
  if (event.key === "Escape" && !event.isComposing && !event.defaultPrevented) {
    event.target.closest("input, textarea, select")?.blur();
  }
  if (!wanted(event)) return;
  const key = event.key.length === 1 ? event.key.toLowerCase() : event.key;
  const keys = prefix + (event.ctrlKey || event.metaKey ? "Mod+" : "") + key;
  prefix = keys === "g" ? "g " : "";
  if (!shortcuts.has(keys)) return;
  event.preventDefault();
  // Holding a key down must not decide a run of places unseen.
  if (!event.repeat || key.startsWith("Arrow")) shortcuts.get(keys).action(event);
});

export function showShortcuts() {
  const row = ([keys, { description }]) => [
    el("dt", {}, keys.replace("Mod+", "Ctrl ").split(" ").map((key) => [el("kbd", {}, ARROWS[key] ?? key), " "])),
    el("dd", {}, description),
  ];
  const groups = Map.groupBy(shortcuts, ([keys]) => (keys.startsWith("g ") ? "Go to" : "On this page"));
  fill(document.querySelector("#shortcuts .columns"), ["On this page", "Go to"].map((title) => groups.has(title)
    && el("div", { class: "stack" }, el("h3", {}, title), el("dl", { class: "facts" }, groups.get(title).map(row)))));
  byId("shortcuts").showModal();
}
