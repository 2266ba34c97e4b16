// The words that would cover the most uncovered places. One key makes a function of one.
import { byId, chip, count, el, fill, number, percent, toast } from "../js/dom.js";
import { shortcut } from "../js/keys.js";
import { api, newestOnly } from "../js/request.js";

const root = byId("next");
const fetchNewest = newestOnly();
let rows = [];
let current = 0;
let adding = false;

function editorUrl({ keyword, labels }) {
  const query = new URLSearchParams([["keyword", keyword], ...labels.map(({ path }) => ["label", path])]);
  return `${root.dataset.editor}?${query}`;
}

async function add(row) {
  if (adding) return;
  if (!row.labels.length) return location.assign(editorUrl(row));
  adding = true;
  const body = { name: row.keyword, kind: "keyword", keywords: [row.keyword], labels: row.labels.map(({ path }) => path) };
  try {
    await api("functions/", { body });
    toast(`Added “${row.keyword}”, which covers ${count(row.uncovered, "more place")}.`, "good");
    // The rest stay where they are, so that the next key press meets the row that was seen.
    rows = rows.filter((other) => other !== row);
    if (rows.length) show();
    else await load();
  } catch (error) {
    toast(`Not added. ${error.message}`, "bad");
  }
  adding = false;
}

function tableRow(row) {
  const { agree, places } = row.evidence;
  return el("tr", {},
    el("th", {}, el("a", { href: editorUrl(row), dir: "auto" }, row.keyword)),
    el("td", { class: "number" }, number(row.uncovered)),
    el("td", {}, row.labels.map((label) => [chip(label), " "]), !places && el("span", { class: "muted nowrap" }, "Not known yet")),
    el("td", { class: "number" }, places > 0 && [percent(agree / places), el("span", { class: "muted small" }, ` of ${number(places)}`)]),
    el("td", { class: "muted small" }, row.examples.map((name, i) => [i > 0 && " · ", el("bdi", {}, name)])),
    el("td", { class: "number" }, el("button", { class: "small", onclick: () => add(row) }, row.labels.length ? "Add" : "Choose…")));
}

function show() {
  if (!rows.length) {
    return fill(root, el("div", { class: "empty" }, el("h2", {}, "No word is left to suggest"),
      el("p", {}, "No two uncovered places share a word. Import more places, or start a run: the model labels what functions leave.")));
  }
  const head = el("tr", {}, el("th", {}, "Keyword"), el("th", { class: "number" }, "Newly covered"),
    el("th", {}, "Likely category"), el("th", { class: "number", title: "Of the places with this word whose category is known" }, "Agree"),
    el("th", {}, "Examples"), el("th", {}, el("span", { class: "unseen" }, "Action")));
  fill(root, el("div", { class: "table" }, el("table", {}, el("thead", {}, head), el("tbody", {}, rows.map(tableRow)))));
  move(0);
}

function move(step) {
  current = Math.max(0, Math.min(current + step, rows.length - 1));
  const shown = root.querySelectorAll("tbody tr");
  shown.forEach((row, i) => row.setAttribute("aria-current", i === current));
  shown[current]?.scrollIntoView({ block: "nearest" });
}

async function load() {
  try {
    rows = await fetchNewest("functions/next/");
    current = 0;
    show();
  } catch (error) {
    fill(root, el("div", { class: "notice bad", role: "alert" }, error.message));
  }
}

shortcut("j", "Next word", () => move(1));
shortcut("k", "Previous word", () => move(-1));
shortcut("a", "Add a function for the word", () => rows[current] && add(rows[current]));
shortcut("e", "Open the word in the editor", () => rows[current] && location.assign(editorUrl(rows[current])));
shortcut("r", "Rank the words again", load);
load();
