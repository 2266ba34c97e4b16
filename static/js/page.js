// What every page does.
import { byId, toast } from "./dom.js";
import "./forms.js";
import { shortcut, showShortcuts } from "./keys.js";

for (const control of document.querySelectorAll("[data-key]")) {
  const description = control.dataset.keyDescription ?? control.firstChild.textContent.trim();
  const action = control.matches("input, select") ? "focus" : "click";
  shortcut(control.dataset.key, description, () => control[action]());
}
for (const link of document.querySelectorAll("[data-go]")) {
  shortcut(`g ${link.dataset.go}`, link.textContent, () => link.click());
}
document.querySelector("[data-start]")?.click();
shortcut("?", "List these keys", showShortcuts);
byId("show-shortcuts")?.addEventListener("click", showShortcuts);

document.addEventListener("change", ({ target }) => {
  if (target.matches("[data-submit]")) target.form.requestSubmit();
});
document.addEventListener("focusin", ({ target }) => {
  if (target.matches("[data-copy]")) target.select();
});
document.addEventListener("submit", (event) => {
  const question = event.submitter?.dataset.confirm;
  if (question && !confirm(question)) event.preventDefault();
});
for (const failure of ["htmx:sendError", "htmx:responseError"]) {
  document.addEventListener(failure, ({ detail }) => {
    // What polls will try again by itself.
    if (detail.elt.getAttribute("hx-trigger")?.startsWith("every")) return;
    toast("The server did not answer that. Try again.", "bad");
  });
}
