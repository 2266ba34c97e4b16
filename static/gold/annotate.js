import { byId, chip, el, fill, number, toast } from "../js/dom.js";
import { shortcut, showShortcuts } from "../js/keys.js";
import { categories, picker } from "../js/picker.js";
import { bringUp, call, exclusive, loadGuidelines, orElse, showPlace } from "./desk.js";

const ENDINGS = {
  working: ["You have answered everything", "Hand in to have your answers measured against the reference. After that they are final."],
  revising: ["You have revised everything", "Hand in to be measured again."],
  waiting: ["The main phase has not begun", "An admin starts it once the reference is settled."],
  counted: ["Nothing waits for you", "Your answers are saved, and they count."],
};
const MOST_OFFERED = 30;
let task = null;

function showRound(round) {
  byId("round").hidden = !round;
  if (!round) return;
  const score = `Your F1 was ${round.f1.toFixed(3)}, and the gate is ${byId("desk").dataset.gate}.`;
  byId("round").classList.toggle("good", round.passed);
  fill(byId("round"), round.passed ? `You passed. ${score}` : [
    el("span", {}, el("b", {}, `Revision round ${round.number}. `), score, " Right answers come back too: keep those with Enter."),
    el("span", { class: "row" }, "Look closely at", round.weak.map((category) => chip(category)))]);
}

function show({ task: given, you, guidelines }, { back = false } = {}) {
  task = given;
  const total = you.to_revise ? you.answered + you.to_revise : task ? Math.max(you.expected, you.answered + 1) : you.answered;
  byId("count").textContent = you.to_revise
    ? `${number(you.to_revise)} to revise`
    : `${number(you.answered)} ${task ? `of about ${number(total)}` : "answered"}`;
  byId("progress").value = you.answered / (total || 1);
  showRound(you.last_round);
  showPlace(task?.place);
  loadGuidelines(guidelines).then(() => bringUp(task?.categories.length ? task.categories : you.last_round?.weak), () => {});
  if (task) {
    chosen.value = task.categories;
    byId("note").value = task.note;
    byId("hint").textContent = back && task.answered ? "Your earlier answer stands until you save another."
      : task.answered && !task.categories.length ? "You could not tell before."
      : "Type a category and pick it with Enter. Add more if the place is several things, then Enter saves.";
    chosen.focus();
    return;
  }
  [byId("done-title").textContent, byId("done-text").textContent] = ENDINGS[you.status];
  const due = ["working", "revising"].includes(you.status);
  byId("hand-in").hidden = !due;
  byId("leave").hidden = due;
  byId("undo-last").hidden = you.status === "waiting" || Boolean(you.last_round?.passed);
  // Not the button: one Enter too many would make the answers final.
  document.activeElement.blur();
}

const next = () => call("tasks/next/", { method: "POST" }).then(show);

function answer(label) {
  const body = { categories: label.map(({ path }) => path), note: byId("note").value };
  return call(`tasks/${task.id}/`, { method: "PUT", body }).then(show, orElse(next));
}

const save = exclusive(() => {
  if (!task) return;
  if (chosen.value.length && !typed.value) return answer(chosen.value);
  toast(typed.value ? "Pick the category that you typed, or delete it." : "Pick a category, or choose “Cannot tell”.");
  chosen.focus();
});
const unsure = exclusive(() => task && answer([]));
const skip = exclusive(async () => {
  if (!task) return;
  const { id } = task;
  await call(`tasks/${id}/skip/`, { method: "POST" }).then(show, orElse(next));
  if (task?.id === id) toast("This is the last place left for you.");
});
const undo = exclusive(async () => show(await call("tasks/previous/", { query: { before: task?.id } }), { back: true }));
const handIn = exclusive(() => call("hand-in/", { method: "POST" }).then(show, orElse(next)));

const chosen = picker(byId("picker"), { label: "Categories", onChange: bringUp, onSubmit: save });
const typed = byId("picker").querySelector("input");
const keys = {
  Enter: ["Save the answer", save],
  "-": ["Cannot tell", unsure],
  ArrowRight: ["Skip for now", skip],
  ArrowLeft: ["Undo: go back to the answer before", undo],
  "?": ["List these keys", showShortcuts],
};
for (const [key, [description, action]] of Object.entries(keys)) shortcut(key, description, action);
shortcut("/", "Type a category", chosen.focus);
// The cursor stays in the picker all day, so the keys also work there while nothing is typed.
typed.addEventListener("keydown", (event) => {
  const plain = !event.altKey && !event.ctrlKey && !event.metaKey && !event.isComposing;
  if (!plain || typed.value || event.defaultPrevented || !(event.key in keys)) return;
  event.preventDefault();
  keys[event.key][1]();
});
byId("note").addEventListener("keydown", (event) => event.key === "Enter" && !event.isComposing && save());
for (const [id, action] of Object.entries({ save, unsure, skip, undo, "undo-last": undo, "hand-in": handIn })) {
  byId(id).addEventListener("click", action);
}
exclusive(next)();

// A short taxonomy is on show, for those who do not know it yet or have no keyboard.
const offer = (category) => el("button", {
  type: "button", class: "bare", tabindex: -1,
  onmousedown: (event) => event.preventDefault(), // the cursor stays in the picker, where Enter saves
  onclick: () => chosen.pick(category),
}, chip(category));
categories().then((all) => fill(byId("offered"), all.length <= MOST_OFFERED && all.map(offer)));
