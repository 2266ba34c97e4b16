// The editor: previews a function while it is typed, and saves it.
import { byId, el, fill, number, pageData, percent, toast } from "../js/dom.js";
import { api, newestOnly } from "../js/request.js";
import { differences, labelExample, showHistory } from "./dialogs.js";
import { form, read, showErrors, write } from "./form.js";
import { mapView, showInstead, showPreview, showRefinements } from "./panels.js";

const HINTS = {
  keyword: ["keywords", "Type a word, and the places that it matches appear here."],
  pattern: ["pattern", "Type a pattern, and the places that it matches appear here."],
  model: ["name", "Describe the places that you are looking for."],
};
const fetchPreview = newestOnly();
const fetchRefinements = newestOnly();
const button = (text, onclick, extra = "") => el("button", { type: "button", class: extra, onclick }, text);

let saved = pageData("saved");
let clean; // the form as it was last saved, or opened
let show = "random";
let seed = 0;
let timer;
let turn = 0; // rises with every edit, so that an answer to an earlier one is dropped

const isDirty = () => JSON.stringify(read()) !== clean;

function schedule(delay = 0) {
  clearTimeout(timer);
  turn += 1;
  timer = setTimeout(preview, delay);
}

async function preview() {
  const draft = read();
  const mine = turn;
  const [needed, hint] = HINTS[draft.kind] ?? [];
  const query = { replaces: saved?.id, show, seed };
  if (needed && !draft[needed].length) {
    showErrors();
    return showInstead(el("p", {}, hint));
  }
  byId("preview").classList.add("waiting");
  const answer = await fetchPreview("functions/preview/", { body: draft, query }).catch((error) => error);
  byId("preview").classList.remove("waiting");
  if (mine !== turn) return;
  const elsewhere = showErrors(answer.data?.fields);
  if (answer.status === 409) return showInstead(el("p", {}, answer.message), button("Compare the names", () => score(draft)));
  if (answer instanceof Error) {
    return showInstead(el("p", {}, answer.data.fields && !elsewhere.length ? "Fix the marked field to see the matches." : answer.message));
  }
  showPreview(answer, draft, show, (example, labels) => labelExample(example, labels, schedule));
  if (!draft.labels?.length) return showRefinements();
  // These cost more than a preview, so they wait for a pause in the typing.
  timer = setTimeout(async () => {
    const found = await fetchRefinements("functions/refinements/", { body: draft, query }).catch(() => ({}));
    if (mine === turn) showRefinements(found);
  }, 500);
}

async function score(draft) {
  const mine = turn;
  try {
    const { job } = await api("functions/scores/", { body: draft });
    while (job && mine === turn) {
      const { state, stage, done, error } = await api(`jobs/${job}/`);
      if (state === "done" || mine !== turn) break;
      if (!["queued", "running"].includes(state)) throw new Error(error || "It was cancelled.");
      showInstead(el("p", { role: "status" }, stage ? `The worker is ${stage}… ${percent(done)}` : "Waiting for a worker…"),
        el("progress", { value: done, "aria-label": "Progress" }),
        form.dataset.admin && button("Cancel", () => api(`jobs/${job}/cancel/`, { method: "POST" }).catch(fail), "quiet small"));
      await new Promise((resolve) => setTimeout(resolve, 600));
    }
    schedule();
  } catch (error) {
    if (mine === turn) showInstead(el("p", { class: "bad", role: "alert" }, error.message), button("Try again", () => score(draft)));
  }
}

function problem(...children) {
  fill(byId("problem"), children).hidden = !children.length;
}

const fail = (error) => problem(error.message);

function showState() {
  byId("state").textContent = isDirty() ? "Not saved yet" : saved ? `Saved, version ${saved.version}` : "";
}

/** Makes a saved function the one being edited. What was typed since `sent` stays in the form. */
function adopt(found, sent) {
  const typed = read();
  saved = found;
  write(found);
  clean = JSON.stringify(read());
  if (sent && JSON.stringify(typed) !== JSON.stringify(sent)) write(typed);
  problem();
  showState();
  history.replaceState(null, "", `../${found.id}/`);
  byId("title").textContent = found.name;
  for (const id of ["history", "delete", "another"]) byId(id).hidden = false;
}

async function save({ version = saved?.version, copy = false } = {}) {
  const draft = read();
  const request = saved && !copy
    ? [`functions/${saved.id}/`, { method: "PUT", body: { ...draft, version } }]
    : ["functions/", { body: copy ? { ...draft, name: `${draft.name.slice(0, 93)} (copy)` } : draft }];
  clearTimeout(timer);
  byId("save").disabled = true;
  try {
    adopt(await api(...request), draft);
    toast(`Saved “${saved.name}”.`, "good");
  } catch (error) {
    turn += 1; // a preview on its way would wipe the marks from the fields
    if (error.status === 409) await showConflict(error).catch(fail);
    else if (error.status === 404) problem("Someone deleted this function.", el("div", {}, button("Save mine as a new one", () => save({ copy: true }))));
    else problem(`Not saved. ${error.data.fields ? showErrors(error.data.fields).join(" ") || "Fix the marked field." : error.message}`);
  }
  byId("save").disabled = false;
}

async function showConflict(error) {
  const theirs = await api(`functions/${saved.id}/`);
  problem(el("b", {}, error.message), el("div", {}, "Your changes are still in the form. Theirs were:", differences(saved, theirs)),
    el("div", { class: "row" },
      button("Save both sets of changes", () => { write(merged(saved, read(), theirs)); saved = theirs; save(); }),
      button("Save mine as a copy", () => save({ copy: true })),
      el("span", { class: "small" }, "Where you both changed one value, yours is kept. Their version stays in the history.")));
}

/** Lists take the additions and removals of both. Any other value is mine if I changed it. */
function merged(base, mine, theirs) {
  return Object.fromEntries(Object.entries(mine).map(([key, value]) => {
    const [old, other] = [base[key], key in theirs && theirs.kind === mine.kind ? theirs[key] : value];
    if (!Array.isArray(value) || key === "area") return [key, JSON.stringify(value) === JSON.stringify(old) ? other : value];
    return [key, [...new Set([...other, ...value])].filter((one) => !old?.includes(one) || (value.includes(one) && other.includes(one)))];
  }));
}

async function restore(version) {
  if (isDirty() && !confirm("Drop the changes that you have not saved?")) return;
  await api(`functions/${saved.id}/versions/${version}/restore/`, { body: { version: saved.version } }).then(adopt, fail);
}

async function remove() {
  if (!confirm(`Delete “${saved.name}” and its history? To keep it, disable it instead.`)) return;
  await api(`functions/${saved.id}/`, { method: "DELETE" });
  clean = JSON.stringify(read());
  location.assign(byId("back").href);
}

async function upload({ target }) {
  const body = new FormData();
  body.set("file", target.files[0]);
  target.value = "";
  try {
    const { id, name, size } = await api("functions/tables/", { body });
    byId("table").append(el("option", { value: id }, `${name} (${number(size)})`));
    problem();
    write({ table: id });
  } catch (error) {
    problem(`The table was not uploaded. ${error.message}`);
  }
}

form.addEventListener("input", () => {
  showState();
  schedule(80);
});
form.addEventListener("submit", (event) => {
  event.preventDefault();
  save();
});
for (const tab of document.querySelectorAll("[data-show]")) {
  tab.addEventListener("click", () => {
    show = tab.dataset.show;
    for (const other of document.querySelectorAll("[data-show]")) other.setAttribute("aria-pressed", other === tab);
    schedule();
  });
}
byId("shuffle").addEventListener("click", () => {
  seed += 1;
  schedule();
});
byId("area").addEventListener("click", () => write({ area: mapView() }));
byId("upload").addEventListener("change", upload);
byId("history").addEventListener("click", () => showHistory(saved.id, restore).catch(fail));
byId("delete").addEventListener("click", () => remove().catch(fail));
addEventListener("beforeunload", (event) => isDirty() && event.preventDefault());

if (saved) {
  adopt(saved);
} else {
  const query = new URLSearchParams(location.search);
  write({ keywords: [...read().keywords, ...query.getAll("keyword")], labels: query.getAll("label") });
  clean = JSON.stringify(read());
  showState();
  byId("keywords").focus();
  // Has the server index the names while the first word is still being thought of.
  api("functions/preview/", { body: { kind: "keyword", keywords: ["poiweb"] } }).catch(() => {});
}
byId("save").disabled = false;
