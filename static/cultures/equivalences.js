import { toast } from "../js/dom.js";
import { shortcut } from "../js/keys.js";
import { picker } from "../js/picker.js";
import { api } from "../js/request.js";

const SAID = { confirmed: "Confirmed.", rejected: "Rejected. Its suggestions are withdrawn.", open: "Undone." };
const rows = () => [...document.querySelectorAll("[data-equivalence]")];
const current = () => document.activeElement.closest("[data-equivalence]");

// In turn, so that the list that stays is the one after the last ruling.
let saving = Promise.resolve();

async function rule(row, status) {
  try {
    await api(`cultures/equivalences/${row.dataset.equivalence}/`, { method: "PUT", body: { status } });
  } catch (error) {
    return toast(`That was not saved. ${error.message}`, "bad");
  }
  toast(SAID[status], "good");
  await htmx.ajax("GET", location.href, { target: "#results", select: "#results", swap: "outerHTML" }).catch(() => {});
}

document.addEventListener("click", ({ target }) => {
  if (!target.matches(".rulings button")) return;
  const row = target.closest("[data-equivalence]");
  // The row has an id, so htmx gives it the focus again in the new list.
  row.focus();
  saving = saving.then(() => rule(row, target.value));
});

function move(by) {
  const all = rows();
  all[current() ? all.indexOf(current()) + by : 0]?.focus();
}

const press = (status) => () => current()?.querySelector(`button[value="${status}"]`)?.click();
shortcut("j", "Next equivalence", () => move(1));
shortcut("k", "Previous equivalence", () => move(-1));
shortcut("y", "Confirm it", press("confirmed"));
shortcut("x", "Reject it", press("rejected"));
shortcut("u", "Undo its ruling", press("open"));
shortcut("m", "Show its suggestions on the map", () => current()?.querySelector(".seen-from a")?.click());

const dialog = document.getElementById("add");
const form = dialog.querySelector("form");
const problem = dialog.querySelector("[role=alert]");
const onSubmit = () => form.requestSubmit();
const target = picker(document.getElementById("add-target"), { label: "This culture says", single: true, onSubmit });
const source = picker(document.getElementById("add-source"), { label: "Where others say", single: true, onSubmit });

document.getElementById("open-add").addEventListener("click", () => {
  // The filter may have changed since the page came.
  form.culture.value = document.querySelector("[role=search] [name=culture]").value || form.culture.value;
  dialog.showModal();
});
document.getElementById("add-cancel").addEventListener("click", () => dialog.close());
form.addEventListener("submit", async (event) => {
  event.preventDefault();
  try {
    if (!source.value.length || !target.value.length) throw new Error("Choose both categories.");
    const body = { culture: form.culture.value, others_say: source.value[0].path, culture_says: target.value[0].path };
    await api("cultures/equivalences/", { body });
    location.assign(location.pathname);
  } catch (error) {
    problem.textContent = error.message;
    problem.hidden = false;
  }
});
