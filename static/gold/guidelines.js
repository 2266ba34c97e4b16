import { byId, chip, el, fill } from "../js/dom.js";

/** The sections on the categories in `first` go to the top. */
export function showGuidelines({ text, sections }, first = []) {
  const wanted = ({ category }) => first.some(({ path }) => `${path} > `.startsWith(`${category.path} > `));
  fill(byId("guidelines"),
    text && el("p", { dir: "auto" }, text),
    sections.toSorted((a, b) => wanted(b) - wanted(a)).map(({ category, text, examples }) =>
      el("section", {},
        chip(category),
        text && el("p", { dir: "auto" }, text),
        examples.length > 0 && el("ul", {}, examples.map((example) => el("li", {}, el("bdi", {}, example)))))),
    !text && !sections.length && el("p", { class: "muted" }, "None yet. Reviewers write them, and add hard cases as examples."));
}
