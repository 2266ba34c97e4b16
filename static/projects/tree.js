// The categories as a tree that folds. Only the rows that are unfolded are in the page.
import { byId, el, fill, number } from "../js/dom.js";

const UNFOLDED_UP_TO = 60;
const fold = (text) => text.normalize("NFKD").replace(/\p{M}/gu, "").replaceAll("_", " ").toLowerCase();

export class Tree {
  #unfolded = new Set();
  #query = "";
  #shown = [];
  #nodes = new Map();
  selected = null;

  constructor(root, onSelect) {
    Object.assign(this, { root, onSelect });
    root.addEventListener("click", ({ target }) => {
      const node = this.#nodes.get(Number(target.closest("[data-id]")?.dataset.id));
      if (node && target.matches(".twisty")) this.#unfold(node, !this.#unfolded.has(node.id));
      if (node) this.select(node.id);
    });
    root.addEventListener("dblclick", () => this.selected && this.#unfold(this.selected, true));
  }

  /** `categories` come in the order of the tree. */
  load(categories) {
    if (!this.#nodes.size && categories.length <= UNFOLDED_UP_TO) this.#unfolded = new Set(categories.map(({ id }) => id));
    this.#nodes = new Map();
    for (const category of categories) {
      const parent = this.#nodes.get(category.parent_id);
      const node = { ...category, parent, children: [], depth: parent ? parent.depth + 1 : 0 };
      parent?.children.push(node);
      this.#nodes.set(node.id, node);
    }
    this.#draw();
  }

  search(text) {
    this.#query = fold(text).trim();
    this.#draw();
    this.select(this.#query ? this.#shown.find((node) => this.#matches(node))?.id : this.selected?.id);
  }

  select(id) {
    this.selected = this.#nodes.get(id) ?? null;
    if (this.selected && !this.#query && !this.#shown.includes(this.selected)) {
      for (let node = this.selected.parent; node; node = node.parent) this.#unfolded.add(node.id);
      this.#draw();
    }
    this.#mark()?.scrollIntoView({ block: "nearest" });
    this.onSelect(this.selected);
  }

  step(by) {
    const position = this.#shown.indexOf(this.selected) + by;
    this.select(this.#shown[Math.min(Math.max(position, 0), this.#shown.length - 1)]?.id);
  }

  inward(node = this.selected) {
    if (node?.children.length) this.#isOpen(node) ? this.step(1) : this.#unfold(node, true);
  }

  outward(node = this.selected) {
    if (node?.children.length && this.#unfolded.has(node.id) && !this.#query) this.#unfold(node, false);
    else if (node?.parent) this.select(node.parent.id);
  }

  #matches = (node) => fold(node.name).includes(this.#query);
  #isOpen = (node) => Boolean(this.#query) || this.#unfolded.has(node.id);

  #unfold(node, open) {
    open ? this.#unfolded.add(node.id) : this.#unfolded.delete(node.id);
    this.#draw();
  }

  #mark() {
    this.root.querySelector("[aria-selected=true]")?.setAttribute("aria-selected", "false");
    const row = byId(`category-${this.selected?.id}`);
    row?.setAttribute("aria-selected", "true");
    this.root.setAttribute("aria-activedescendant", row?.id ?? "");
    return row;
  }

  #draw() {
    const all = [...this.#nodes.values()];
    const shown = new Set();
    for (const node of all) {
      if (!this.#query) {
        if (!node.parent || (shown.has(node.parent) && this.#isOpen(node.parent))) shown.add(node);
      } else if (this.#matches(node)) {
        for (let one = node; one; one = one.parent) shown.add(one);
      }
    }
    this.#shown = all.filter((node) => shown.has(node));
    const [title, advice] = all.length
      ? ["No category matches", "Try a shorter word."]
      : ["No categories yet", "Add one, import a tree, or import places that have categories."];
    fill(this.root, this.#shown.map((node) => this.#row(node)), !shown.size && el("div", { class: "empty" }, el("h2", {}, title), el("p", {}, advice)));
    this.#mark();
  }

  #row(node) {
    const row = el("div", {
      id: `category-${node.id}`, "data-id": node.id, role: "treeitem", "aria-label": node.name, "aria-level": node.depth + 1,
      "aria-selected": "false", "aria-expanded": node.children.length ? `${this.#isOpen(node)}` : null,
    },
      el("span", { class: "twisty" }),
      el("span", { class: `swatch c${node.colour}` }),
      el("span", { class: this.#matches(node) ? "name" : "name muted", dir: "auto" }, node.name),
      node.countries.length > 0 && el("span", { class: "badge" }, node.countries.slice(0, 4).join(" ")),
      el("span", { class: "number muted small" }, node.places ? number(node.places) : ""),
    );
    row.style.setProperty("--depth", node.depth);
    return row;
  }
}
