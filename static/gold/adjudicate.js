import { byId, chip, el, fill, number, toast } from "../js/dom.js";
import { shortcut } from "../js/keys.js";
import { picker } from "../js/picker.js";
import { bringUp, call, exclusive, loadGuidelines, orElse, showPlace } from "./desk.js";

const STATES = { waiting: "Waiting for answers", agreed: "Agreed", decided: "Decided" };
const decided = []; // {before, after}, for undo
let current = null;
let options = [];

const chips = (categories, none) => categories.length ? categories.map((one) => chip(one)) : el("span", { class: "badge" }, none);
const paths = (categories) => categories.map(({ path }) => path);

function option(answers) {
  const { categories } = answers[0];
  const key = options.indexOf(categories) + 1;
  return el("button", { disabled: !key, onclick: () => decide(categories) },
    el("span", { class: "row" }, chips(categories, "Cannot tell"), el("span", { class: "grow" }), key > 0 && key < 10 && el("kbd", {}, key)),
    answers.map(({ annotator, counts, note }) => el("span", { class: "muted small" },
      el("bdi", {}, annotator), !counts && " (not counted)", note && [" ", el("q", { dir: "auto" }, note)])));
}

function show(found) {
  current = found;
  showPlace(current?.place);
  const last = decided.at(-1)?.after;
  byId("last").hidden = !last;
  if (last) {
    fill(byId("last-text"), el("span", { class: "muted" }, "Just decided"), el("bdi", {}, last.place.name), chips(last.categories, "Left out"));
    byId("example").hidden = last.example || !last.categories.length;
  }
  document.activeElement.blur();
  if (!current) return;
  const alike = [...Map.groupBy(current.answers, ({ categories }) => paths(categories).join("|")).values()];
  options = alike.map(([{ categories }]) => categories).filter((categories) => categories.length);
  fill(byId("options"), alike.map(option));
  fill(byId("state"),
    current.reference && el("span", { class: "badge" }, "Reference"),
    current.example && el("span", { class: "badge accent" }, "Example"),
    current.state in STATES && [STATES[current.state], current.decided_by && ` by ${current.decided_by}`],
    ["agreed", "decided"].includes(current.state) && chips(current.categories, "Left out"));
  byId("state").hidden = !byId("state").hasChildNodes();
  other.value = [];
  byId("picker").hidden = true;
  bringUp(options.flat());
}

/** The next disputed place, or else `instead`, with the count of disputes brought up to date. */
async function next(instead) {
  const { case: found, disputed } = await call("dispute/", { query: { after: current?.number } });
  byId("count").textContent = `${number(disputed)} disputed`;
  history.replaceState(null, "", instead ? `?place=${instead.number}` : location.pathname);
  show(instead ?? found);
}

const put = (place, categories, correct) =>
  call(`places/${place.number}/`, { method: "PUT", body: { categories: paths(categories), correct } });

const decide = exclusive(async (categories) => {
  if (!current || !categories) return;
  const correct = current.state !== "disputed";
  const after = await put(current, categories, correct).catch(correct ? undefined : orElse(next));
  decided.push({ before: current, after });
  await next(correct ? after : undefined);
});

const undo = exclusive(async () => {
  if (!decided.length) return;
  const { before } = decided.at(-1);
  const restored = await (before.state === "decided"
    ? put(before, before.categories, true)
    : call(`places/${before.number}/`, { method: "DELETE" }));
  decided.pop();
  await next(restored);
});

const makeExample = exclusive(async () => {
  const last = decided.at(-1);
  if (!last) return;
  last.after = await call(`places/${last.after.number}/example/`, { method: "POST" });
  toast("It is in the guidelines now, and no longer scores annotators or runs.", "good");
  await loadGuidelines();
  show(current?.number === last.after.number ? last.after : current);
});

const other = picker(byId("picker"), {
  label: "Another label",
  placeholder: "Pick each category with Enter, then Enter saves",
  onChange: bringUp,
  onSubmit: (categories) => categories.length && decide(categories),
});
for (let key = 1; key < 10; key++) shortcut(`${key}`, `Choose label ${key}`, () => decide(options[key - 1]));
byId("edit").addEventListener("click", () => {
  byId("picker").hidden = false;
  other.focus();
});
byId("leave-out").addEventListener("click", () => decide([]));
byId("skip").addEventListener("click", exclusive(() => next()));
byId("undo").addEventListener("click", undo);
byId("example").addEventListener("click", makeExample);

exclusive(async () => {
  const place = new URLSearchParams(location.search).get("place");
  await loadGuidelines();
  await next(place ? await call(`places/${Number(place)}/`) : undefined);
})();
