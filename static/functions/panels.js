// What the editor shows of a preview.
import { byId, chip, count, el, fill, number, percent } from "../js/dom.js";
import { createMap, dot } from "../map/map.js";
import { append, read, word, write } from "./form.js";

const map = createMap(byId("map"), { zoomControl: true, minZoom: 0 });
const drawn = L.layerGroup().addTo(map);
// Once someone has moved the map, it is theirs.
let follow = true;
for (const event of ["pointerdown", "wheel"]) byId("map").addEventListener(event, () => (follow = false), true);

export function mapView() {
  const bounds = map.getBounds();
  const whole = bounds.getEast() - bounds.getWest() >= 360;
  const wrap = (lon) => L.Util.wrapNum(lon, [-180, 180], true);
  const [west, east] = whole ? [-180, 180] : [wrap(bounds.getWest()), wrap(bounds.getEast())];
  return [west, Math.max(bounds.getSouth(), -90), east, Math.min(bounds.getNorth(), 90)].map((n) => Number(n.toFixed(5)));
}

function showMap(points, area) {
  // Until there is something to draw, the project may well have no coordinates.
  if (points.length || area) byId("map").hidden = byId("area").hidden = false;
  map.invalidateSize({ pan: false });
  drawn.clearLayers();
  for (const { lat, lon, conflict } of points) dot(lat, lon, conflict ? "conflict" : "", { radius: 3.5, interactive: false }).addTo(drawn);
  if (area) {
    const [west, south, east, north] = area;
    L.rectangle([[south, west], [north, east < west ? east + 360 : east]], { className: "area", interactive: false }).addTo(drawn);
  }
  if (follow && points.length) map.fitBounds(points.map(({ lat, lon }) => [lat, lon]), { padding: [12, 12], maxZoom: 14, animate: false });
}

function showCounts(result) {
  const stat = (id, value, text) => el("div", { class: "stat" }, el("b", { id }, result ? number(value) : "–"), text);
  fill(byId("counts"),
    stat("matches", result?.matches, result ? `of ${count(result.places, "place")} match` : "places match"),
    stat("newly-covered", result?.newly_covered, "that no other function covers"),
    stat("conflicts", result?.conflicts, "that another function disagrees on"));
}

const line = (left, right) => el("div", { class: "line" }, el("span", {}, left), el("span", {}, right));
const section = (title, lines) => lines.length > 0 && el("div", { class: "stack tight" }, el("h3", {}, title), lines);

function agreement(title, { places, agree }) {
  const share = places ? [el("b", {}, percent(agree / places)), el("span", { class: "muted" }, ` of ${number(places)}`)] : el("span", { class: "muted" }, "none yet");
  return line(title, share);
}

function showChecks(result, votes) {
  const other = ({ id, name, overlap, conflict }) => line(el("a", { href: `../${id}/`, dir: "auto" }, name),
    conflict ? el("span", { class: "bad" }, `${number(conflict)} against`) : el("span", { class: "muted" }, `${number(overlap)} shared`));
  fill(byId("checks"), result.matches > 0 && [
    votes && section("Agrees with", [
      agreement("Imported categories", result.imported),
      agreement("Reviewed places", result.reviewed),
      agreement(el("span", { title: "Drawn at random, so the fairest measure" }, "Audit labels"), result.audit),
    ]),
    section("Other functions on these places", result.functions.map(other)),
    section("Imported as", result.imported_categories.map(({ category, places }) => line(chip(category), number(places)))),
  ]);
}

function example(one, draft, label) {
  const [before, match, after] = one.parts;
  const offer = (title, labels) => labels.length > 0 && el("span", { class: "row tight" }, el("bdi", {}, title),
    el("button", { type: "button", class: "bare", title: "Label the place as this", onclick: () => label(one, labels) }, labels.map((c) => chip(c))));
  const action = (text, title, onclick) => el("button", { type: "button", class: "quiet small", title, onclick }, text);
  const same = (labels) => `${labels.map(({ id }) => id)}` === `${one.labels.map(({ id }) => id)}`;
  const details = [
    !draft.labels && offer("Votes", one.labels),
    one.decided.length > 0 && el("span", { class: "row tight good" }, "Reviewed", one.decided.map((c) => chip(c))),
    !same(one.imported) && offer("Imported", one.imported),
    one.against.map(({ name, labels }) => offer(`“${name}” votes`, labels)),
  ];
  return el("li", {},
    el("div", { class: "grow row" },
      el("span", { dir: "auto" }, before, match && el("mark", {}, match), after),
      el("span", { class: "row muted small" }, one.score?.toFixed(2), one.country && el("span", {}, one.country), details)),
    el("div", { class: "actions" },
      action("Label", "Say what this place is", () => label(one)),
      action("Exclude", "Keep this function off places with this name", () => append("exclude_names", one.name))));
}

function showKeywords(result, draft) {
  const typedAsList = result.keywords.some(({ keyword, places }) => !places && keyword.includes(","));
  const split = () => write({ keywords: read().keywords.flatMap((line) => line.split(",")).map((part) => part.trim()) });
  fill(byId("hits"), result.keywords.map(({ keyword, places }) => word(keyword, places, { class: places ? "" : "warn" })),
    typedAsList && word("Split at the commas", null, { class: "offer", onclick: split }));
  const offer = ({ category }) => el("button", { type: "button", class: "bare", onclick: () => append("labels", category.path) }, chip(category));
  fill(byId("likely"), draft.labels?.length === 0 && result.imported_categories.length > 0 &&
    [el("span", { class: "help" }, "Perhaps:"), result.imported_categories.slice(0, 3).map(offer)]);
}

const NONE = {
  random: "No place matches. Try a shorter word, another spelling, or ignoring accents.",
  new: "Other functions already cover every match.",
  conflicting: "No other function disagrees with this one.",
};

export function showPreview(result, draft, show, label) {
  showCounts(result);
  showKeywords(result, draft);
  showChecks(result, draft.labels?.length !== 0);
  showMap(result.points, draft.area);
  const none = result.matches || draft.kind === "keyword" ? NONE[result.matches ? show : "random"] : "No place matches.";
  fill(byId("found"), result.examples.length
    ? [el("p", { class: "help" }, "Wrong? Label the place, or exclude its name."),
      el("ul", { class: "examples" }, result.examples.map((one) => example(one, draft, label)))]
    : el("div", { class: "empty" }, el("p", {}, none)));
}

/** In place of a preview. */
export function showInstead(...children) {
  showCounts(null);
  showMap([], read().area);
  for (const id of ["hits", "likely", "checks"]) fill(byId(id));
  showRefinements();
  fill(byId("found"), el("div", { class: "empty" }, children));
}

export function showRefinements({ keywords = [], exclude = [] } = {}) {
  const offers = (title, field, sign, found) => found.length > 0 && [el("span", { class: "help" }, title),
    found.map(({ keyword, places }) => word(keyword, sign + number(places), { class: "offer", onclick: () => append(field, keyword) }))];
  fill(byId("related"), offers("Add:", "keywords", "+", keywords));
  fill(byId("exclusions"), offers("Add:", "exclude", "−", exclude.filter(({ keyword }) => !read().keywords?.includes(keyword))));
}
