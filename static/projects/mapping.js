import { byId, chip, count, el, fill, toast } from "../js/dom.js";
import { picker } from "../js/picker.js";
import { api } from "../js/request.js";

const acceptAll = byId("accept-all");
let rows = [];
let saving = Promise.resolve();
const proposed = () => rows.filter((row) => row.proposal.length && !row.picker.value.length);

function showProposals() {
  const open = proposed();
  for (const row of rows) {
    const label = `Accept ${row.proposal[0]?.path} for ${row.text}`;
    const button = () => el("button", { class: "quiet small", "aria-label": label, onclick: () => accept([row]) }, chip(row.proposal[0]), "Accept");
    fill(row.cell, open.includes(row) && button());
  }
  acceptAll.hidden = !open.length;
  acceptAll.textContent = `Accept ${count(open.length, "proposal")}`;
}

function accept(chosen) {
  for (const row of chosen) row.picker.value = row.proposal;
  save(chosen);
}

function save(changed) {
  showProposals();
  const body = changed.map((row) => ({ text: row.text, categories: row.picker.value.map(({ path }) => path) }));
  const what = changed.length === 1 ? `what “${changed[0].text}” means` : count(changed.length, "mapping");
  // In turn, so that the last change is the one that stays.
  saving = saving.then(() => api("categories/mapping/", { body })).then(
    () => toast(`Saved ${what}.`, "good"),
    (error) => toast(`Could not save ${what}. ${error.message}`, "bad"),
  );
}

function addPickers() {
  rows = rows.filter(({ cell }) => cell.isConnected);
  for (const root of document.querySelectorAll("[data-source]:not(.picker)")) {
    const row = { ...JSON.parse(root.textContent), cell: root.closest("tr").lastElementChild };
    row.picker = picker(root, {
      label: `What ${row.text} means`,
      placeholder: "Not mapped: type a category…",
      value: row.labels,
      onChange: () => save([row]),
    });
    rows.push(row);
  }
  showProposals();
}

addPickers();
acceptAll.addEventListener("click", () => accept(proposed()));
document.addEventListener("htmx:afterSwap", addPickers);
