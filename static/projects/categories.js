import { announce, byId, count, el, fill, number, pageData, toast } from "../js/dom.js";
import { shortcut } from "../js/keys.js";
import { categories } from "../js/picker.js";
import { api } from "../js/request.js";
import * as changes from "./changes.js";
import { Tree } from "./tree.js";

const ACTIONS = [
  ["a", "Add a subcategory", changes.add],
  ["r", "Rename", changes.rename],
  ["m", "Move", changes.move],
  ["e", "Merge into another", changes.merge],
  ["l", "Limit to some cultures", changes.limit],
  ["x", "Retire", changes.retire],
];
const [editor, search, panel, retired] = ["editor", "search", "panel", "retired"].map(byId);
const editable = "editable" in editor.dataset;
const tree = new Tree(byId("tree"), showPanel);

function showPanel(node) {
  const url = new URL(location);
  url.search = new URLSearchParams(Object.entries({ q: search.value, category: node?.id }).filter(([, value]) => value));
  history.replaceState(null, "", url);
  if (!node) return fill(panel, el("p", { class: "muted" }, `Choose a category to see its use${editable ? ", or to rename, move, merge or retire it" : ""}.`));
  const map = editor.dataset.map && node.places > 0 && `${editor.dataset.map}?category=${node.id}&show=all`;
  const facts = [
    ["Places", map ? el("a", { href: map }, number(node.places)) : number(node.places)],
    ["Functions", number(node.functions)],
    ["Subcategories", number(node.children.length)],
    ["Used in", node.countries.join(", ") || "Every culture"],
    ...Object.entries(node.names).map(([language, name]) => [`Name (${language})`, name]),
  ];
  fill(panel,
    el("div", {}, el("p", { class: "help", dir: "auto" }, node.parent?.path ?? "Top level"), el("h2", { dir: "auto" }, node.name)),
    el("dl", { class: "facts" }, facts.map(([term, value]) => [el("dt", {}, term), el("dd", {}, value)])),
    editable && el("div", { class: "actions" }, ACTIONS.map(([key, title, change]) =>
      el("button", { class: "quiet", onclick: () => apply(change(node)) }, title, el("kbd", { "aria-hidden": "true" }, key)))),
  );
}

function show(data, selected) {
  tree.load(data.categories);
  tree.select(selected);
  fill(byId("summary"), `${count(data.categories.length, "category", "categories")}. Each number counts the places in it or below it.`);
  retired.hidden = !data.retired.length;
  fill(retired.firstElementChild, `Merged and retired (${number(data.retired.length)})`);
  fill(retired.lastElementChild, data.retired.map((one) => el("li", { class: "row" },
    el("span", { class: "grow", dir: "auto" }, one.path, el("br"), el("span", { class: "help" }, one.successor ? `Now ${one.successor}` : "Nothing stands for it")),
    editable && el("button", { class: "small", "aria-label": `Restore ${one.path}`, onclick: () => apply(changes.restore(one)) }, "Restore"),
  )));
}

async function apply(change, tell = toast) {
  try {
    const done = await change;
    if (done) {
      const [data, offered] = await Promise.all([api("categories/tree/"), categories()]);
      offered.splice(0, Infinity, ...data.categories); // the list that every picker on the page shares
      tree.search((search.value = ""));
      show(data, done.select);
      tell(done.said, "good");
    }
  } catch (error) {
    tell(error.message, "bad");
  }
  tree.root.focus();
}

const query = new URLSearchParams(location.search);
show(pageData("tree-data"), Number(query.get("category")));
if (query.has("q")) tree.search((search.value = query.get("q")));

search.addEventListener("input", () => tree.search(search.value));
search.addEventListener("keydown", (event) => {
  if (event.isComposing || !["Enter", "ArrowDown"].includes(event.key)) return;
  event.preventDefault();
  tree.root.focus();
});
shortcut("ArrowDown", "Next category", () => tree.step(1));
shortcut("ArrowUp", "Previous category", () => tree.step(-1));
shortcut("ArrowRight", "Unfold", () => tree.inward());
shortcut("ArrowLeft", "Fold, or go to the parent", () => tree.outward());

if (editable) {
  const file = byId("tree-file");
  for (const [key, title, change] of ACTIONS) shortcut(key, title, () => tree.selected && apply(change(tree.selected)));
  shortcut("n", "Add a category", () => apply(changes.add()));
  byId("add").addEventListener("click", () => apply(changes.add()));
  byId("import-tree").addEventListener("click", () => file.click());
  file.addEventListener("change", () => apply(changes.importTree(file.files[0]), announce).then(() => (file.value = "")));
}
