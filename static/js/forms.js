// A form with `data-call` goes to the API by that method. A refusal keeps what was typed.
// Then the page shows anew. With `data-open`, that list opens instead, or its new entry.
import { announce, el, toast } from "./dom.js";
import { patiently } from "./jobs.js";

/** What the user sees of the form. */
function fieldsOf(form, submitter) {
  const fields = new FormData(form, submitter);
  for (const field of form.elements) if (field.type !== "hidden" && !field.checkVisibility()) fields.delete(field.name);
  // Only the browser knows the user's time zone.
  for (const { name, value } of form.querySelectorAll("[type=datetime-local]")) fields.set(name, new Date(value).toISOString());
  return fields;
}

// On the window, so that a question that the user declined has already stopped the event.
addEventListener("submit", async (event) => {
  const { target: form, submitter } = event;
  if (!form.dataset.call || event.defaultPrevented) return;
  event.preventDefault();
  const body = fieldsOf(form, submitter);
  form.querySelector("[role=alert]")?.remove();
  if (submitter) submitter.disabled = true;
  try {
    const { id, detail, undone } = await patiently(form.action, { method: form.dataset.call, body });
    if (undone === 0) toast("There was nothing to undo.");
    else if (!form.dataset.open) showAnew(detail);
    else if (id) location.assign(`${form.dataset.open}${id}/`);
    else if (detail) announce(detail, "good");
    else location.assign(form.dataset.open);
  } catch (error) {
    if (!form.matches(".stack")) announce(error.message, "bad");
    else form.lastElementChild.before(el("p", { class: "notice bad", role: "alert" }, error.message));
  }
  if (submitter) submitter.disabled = false;
  else form.reset(); // choosing a file sent it, and choosing the same one must send it again
});

function showAnew(detail) {
  if (detail) sessionStorage.setItem("done", detail);
  location.reload();
}

const done = sessionStorage.getItem("done");
sessionStorage.removeItem("done");
if (done) announce(done, "good");
