// A type-ahead over the project's categories.
import { chip, el, fill } from "./dom.js";
import { api } from "./request.js";

const SHOWN = 40;
const fold = (text) => text.normalize("NFKD").replace(/\p{M}/gu, "").toLowerCase();
let loading;
let pickers = 0;

/** Every category, as {id, name, path, colour}, in the order of the tree. */
export function categories() {
  return (loading ??= api("categories/").catch((error) => {
    loading = null;
    throw error;
  }));
}

function matching(all, text) {
  const typed = fold(text).trim();
  if (!typed) return all;
  const words = typed.split(/[\s>]+/);
  const rank = ({ name }) => {
    const folded = fold(name);
    return [folded === typed, folded.startsWith(typed), folded.includes(typed), true].indexOf(true);
  };
  return all
    .filter(({ path }) => words.every((word) => fold(path).includes(word)))
    .sort((a, b) => rank(a) - rank(b));
}

/**
 * Turns `root` into a picker, whose `value` is a list of categories.
 * Enter picks the marked option; with nothing typed it calls `onSubmit`. Backspace takes one away.
 */
export function picker(root, { label, value = [], single = false, placeholder, onChange, onSubmit }) {
  const id = `picker-${++pickers}`;
  const chips = el("span");
  const list = el("ul", { id, role: "listbox", "aria-label": label, hidden: true });
  const input = el("input", {
    role: "combobox", "aria-label": label, "aria-controls": id, "aria-expanded": "false",
    "aria-autocomplete": "list", autocomplete: "off", dir: "auto",
  });
  let all = [];
  let options = [];
  let marked = -1;
  const loaded = categories().then((found) => (all = found));

  function show(chosen) {
    value = chosen;
    input.value = "";
    input.placeholder = value.length ? "" : (placeholder ?? "Type a category…");
    fill(chips, value.map((category) => {
      const shown = chip(category);
      const onclick = () => change(value.filter((other) => other !== category));
      shown.append(el("button", { type: "button", "aria-label": `Remove ${category.name}`, onclick }, "×"));
      return shown;
    }));
    close();
  }

  function change(chosen) {
    show(chosen);
    onChange?.(value);
  }

  function pick(category) {
    change(single ? [category] : [...value.filter(({ id }) => id !== category.id), category]);
  }

  function open(position) {
    options = matching(all, input.value).filter((one) => !value.some(({ id }) => id === one.id)).slice(0, SHOWN);
    marked = Math.min(position, options.length - 1);
    fill(list, options.map((category, index) => {
      const onmousedown = (event) => {
        event.preventDefault();
        pick(category);
      };
      const parents = category.path.slice(0, -category.name.length).replace(/ > $/, "");
      return el("li", { id: `${id}-${index}`, role: "option", "aria-selected": `${index === marked}`, onmousedown },
        chip(category), " ", el("span", { class: "muted small", dir: "auto" }, parents));
    }), !options.length && el("li", { class: "muted" }, "No such category"));
    list.hidden = false;
    input.setAttribute("aria-expanded", "true");
    input.setAttribute("aria-activedescendant", marked < 0 ? "" : `${id}-${marked}`);
    list.children[marked]?.scrollIntoView({ block: "nearest" });
  }

  function close() {
    list.hidden = true;
    marked = -1;
    input.setAttribute("aria-expanded", "false");
    input.removeAttribute("aria-activedescendant");
  }

  const refresh = () => loaded.then(() => document.activeElement === input && open(input.value ? 0 : -1));
  input.addEventListener("input", refresh);
  input.addEventListener("click", refresh);
  input.addEventListener("blur", close);
  input.addEventListener("keydown", (event) => {
    if (event.isComposing || event.ctrlKey || event.metaKey) return;
    if (event.key === "ArrowDown") open(marked + 1);
    else if (event.key === "ArrowUp") open(Math.max(marked - 1, 0));
    else if (event.key === "Enter" && marked >= 0) pick(options[marked]);
    else if (event.key === "Enter") input.value || onSubmit?.(value);
    else if (event.key === "Escape" && !list.hidden) close();
    else if (event.key === "Backspace" && !input.value && value.length) change(value.slice(0, -1));
    else return;
    event.preventDefault();
  });

  root.classList.add("picker");
  fill(root, chips, input, list);
  show(value);
  return {
    get value() { return value; },
    set value(chosen) { show(chosen); },
    pick,
    focus: () => input.focus(),
  };
}
