// One place: what is suggested and why, and the ways to decide it.
import { count, el, fill, percent } from "../js/dom.js";
import { shortcut } from "../js/keys.js";
import { picker } from "../js/picker.js";
import { decide, desk, next } from "./desk.js";
import { ACTIONS, chips, labelOf } from "./labels.js";
import * as view from "./view.js";

const panel = document.getElementById("place");
const pages = document.getElementById("review").dataset.pages;
const countries = new Intl.DisplayNames("en", { type: "region" });
const KEYS = {
  a: "Accept, or confirm the categories", r: "Reject, and keep the categories", e: "Edit the categories",
  s: "Skip", c: "Mark as closed", d: "Mark as a duplicate", x: "Mark as not a place", o: "Look it up outside",
};
for (const [key, description] of Object.entries(KEYS)) {
  shortcut(key, description, () => panel.querySelector(`[data-press="${key}"]`)?.click());
}

const button = (key, title, onclick, attributes = {}) =>
  el("button", { type: "button", "data-press": key, onclick, title: KEYS[key], ...attributes }, title, el("kbd", { "aria-hidden": "true" }, key));
const section = (title, items) =>
  items.length > 0 && el("div", { class: "stack tight" }, el("h3", {}, title), el("ul", {}, items.map((item) => el("li", {}, item))));
const outside = (title, href, attributes) => el("a", { href, target: "_blank", rel: "noopener noreferrer", ...attributes }, title);

export function show(place) {
  panel.scrollTop = 0;
  panel.dataset.place = place?.place ?? "";
  if (place === undefined) return fill(panel, el("p", { class: "muted" }, "Loading…"));
  if (place === null) return fill(panel, nothingLeft());
  const more = el("div", { class: "stack" });
  fill(panel, heading(place), proposal(place), actions(place), more);
  place.details.then((details) => {
    fill(more, details && evidence(details.why), facts(place), details && past(details.history), everyCulture(place));
  });
}

function nothingLeft() {
  if (desk.problem) {
    return el("div", { class: "empty" }, el("p", {}, desk.problem), el("button", { onclick: () => next() }, "Try again"));
  }
  if (view.get("show") === "decided") return el("p", { class: "muted" }, "Choose a place in the list or on the map.");
  const culture = view.get("culture");
  if (culture && !view.isNarrowed()) {
    return el("div", { class: "empty" },
      el("h2", {}, `No suggestion is waiting for ${countries.of(culture)}`),
      el("p", {}, "Either this run found nothing that is called otherwise there, or all of it is decided, skipped or in other hands. If you know an equivalence, add it."),
      el("a", { class: "button", href: `${pages}cultures/equivalences/?culture=${encodeURIComponent(culture)}` }, "Equivalences"));
  }
  return el("div", { class: "empty" },
    el("h2", {}, "Nothing left here"),
    el("p", {}, "Whatever matches these filters is decided, skipped, or in another reviewer's hands."),
    view.isNarrowed()
      ? el("button", { onclick: view.clear }, "Clear the filters")
      : el("a", { class: "button", href: pages }, "See what is next"));
}

function heading(place) {
  const search = [place.name, place.columns.address, place.country && countries.of(place.country)].filter(Boolean).join(", ");
  const located = place.lat !== null;
  return el("div", { class: "stack tight" },
    el("h2", { dir: "auto" }, place.name),
    el("div", { class: "row muted" },
      place.country && el("span", {}, countries.of(place.country)),
      outside("Search the web", `https://duckduckgo.com/?q=${encodeURIComponent(search)}`, { "data-press": "o" }),
      located
        ? outside("OpenStreetMap", `https://www.openstreetmap.org/?mlat=${place.lat}&mlon=${place.lon}#map=19/${place.lat}/${place.lon}`)
        : el("span", { class: "badge" }, "No coordinates")),
    place.audit && el("p", { class: "notice small" }, "Drawn at random, to measure how good the categories are."),
    place.state === "recheck" && el("p", { class: "notice warn small" }, "Its name has changed since it was decided. Look again."));
}

function proposal({ categories, unmapped, suggestion, action, culture }) {
  const after = suggestion?.categories;
  const row = (title, ...content) => [el("dt", {}, title), el("dd", { class: "row" }, content)];
  return el("dl", { class: "facts proposal card" },
    row(culture && after ? "Locally" : "Now", chips(categories, (path) => (after && !after.includes(path) ? "removed" : ""))),
    unmapped.length > 0 && row("Not mapped", el("span", { dir: "auto" }, unmapped.join(", "))),
    after && row(culture ? `In ${countries.of(culture)}` : "Suggested", chips(after, (path) => (categories.includes(path) ? "" : "added"))),
    after && row("Confidence", percent(suggestion.confidence)),
    action && row("Decision", el("span", { class: "badge good" }, ACTIONS[action])));
}

function actions(place) {
  const editor = el("div", { class: "stack tight", hidden: true });
  const mustSay = place.audit && !place.categories.length; // or the miss would go uncounted
  const lesser = { class: "quiet small" };
  return el("div", { class: "stack tight" },
    el("div", { class: "actions" },
      button("a", place.suggestion ? "Accept" : "Confirm", () => decide("accept"), { class: "primary", disabled: !place.suggestion && !place.categories.length }),
      button("r", "Reject", () => (mustSay ? edit(editor, place) : decide("reject")), { disabled: !place.suggestion }),
      button("e", "Edit", () => edit(editor, place)),
      button("s", "Skip", () => next())),
    editor,
    el("div", { class: "row lesser" },
      el("span", { class: "muted small" }, "Mark as"),
      button("c", "Closed", () => decide("closed"), lesser),
      button("d", "Duplicate", () => decide("duplicate"), lesser),
      button("x", "Not a place", () => decide("not_a_place"), lesser)));
}

function edit(editor, place) {
  const field = el("div");
  const save = () => chosen.value.length && decide("edit", chosen.value.map(({ path }) => path));
  const value = (place.suggestion?.categories ?? place.categories).map(labelOf);
  const chosen = picker(field, { label: "Categories of this place", value, onSubmit: save });
  fill(editor, field, el("div", { class: "row between" },
    el("span", { class: "help" }, "Backspace removes one. Enter saves."),
    el("button", { type: "button", class: "small", onclick: save }, "Save")));
  editor.hidden = false;
  chosen.focus();
}

function evidence({ reason, votes, words, similar }) {
  return [
    section("Why in this culture", reason ? [reason] : []),
    section("Functions that voted", votes.map((vote) =>
      [el("a", { href: `${pages}functions/${vote.function}/`, dir: "auto" }, vote.name), " ", chips(vote.categories)])),
    section("Telling words", words.map(({ word, share, places, category }) =>
      [el("mark", { dir: "auto" }, word), ` ${percent(share)} of ${count(places, "place")} are `, chips([category])])),
    section("Similar places, reviewed", similar.map(({ name, categories }) => [el("bdi", {}, name), " ", chips(categories)])),
  ];
}

function facts({ id, columns }) {
  return el("dl", { class: "facts small" }, [["id", id], ...Object.entries(columns)].map(([name, value]) =>
    [el("dt", { dir: "auto" }, name.replaceAll("_", " ")), el("dd", { dir: "auto" }, value)]));
}

function past(history) {
  return el("details", { open: history.some(({ what }) => !what.startsWith("Imported")) },
    el("summary", {}, "History"),
    el("ul", { class: "small" }, history.map(({ at, by, what, categories, culture }) => el("li", {},
      what, culture && ` for ${countries.of(culture)}`, " ", categories.length > 0 && chips(categories),
      el("div", { class: "muted" }, [by, new Date(at).toLocaleString()].filter(Boolean).join(", "))))));
}

function everyCulture(place) {
  if (document.querySelector("[name=culture]").options.length < 2) return null;
  const target = el("div");
  const ontoggle = () => target.hasChildNodes() || htmx.ajax("GET", `${pages}cultures/places/${place.place}/`, target);
  return el("details", { ontoggle }, el("summary", {}, "In every culture"), target);
}
