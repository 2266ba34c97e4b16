// Calls that the server may hand to a job. Its progress shows at the foot of every page of the
// project, until it ends.
import { announce, byId, el, toast } from "./dom.js";
import { api, RequestError, send } from "./request.js";

const POLL_MS = 300;
const KEY = `jobs ${document.body.dataset.api}`;
const followed = () => JSON.parse(sessionStorage.getItem(KEY) ?? "[]");
const remember = (jobs) => sessionStorage.setItem(KEY, JSON.stringify(jobs));
const isOpen = ({ state }) => state === "queued" || state === "running";

/** As `api`. A job that fails or is cancelled is an error. */
export async function patiently(path, options) {
  for (const earlier of document.querySelectorAll(".toasts .outcome")) earlier.remove();
  const { data, headers } = await send(path, { ...options, headers: { Prefer: "respond-async" } });
  if (!headers.has("Preference-Applied")) return data;
  remember([...followed(), data]);
  return follow(data);
}

async function follow(job) {
  const { id } = job;
  const stage = el("span", { class: "muted" });
  const bar = el("progress", { value: 0, "aria-label": "Progress of this stage" });
  const onclick = () => api(`jobs/${id}/cancel/`, { method: "POST" }).catch((error) => toast(error.message, "bad"));
  const card = el("div", { class: "notice job stack tight" },
    el("div", { class: "row between" },
      el("span", {}, el("b", { dir: "auto" }, job.title), " ", stage),
      el("button", { type: "button", class: "quiet small", onclick }, "Cancel")),
    bar);
  byId("toasts").append(card);
  try {
    while (isOpen(job)) {
      const text = job.hindrance || (job.state === "queued" ? "Waiting for a worker…" : `${job.stage || "Starting"}…`);
      // A screen reader reads out each change.
      if (stage.textContent !== text) stage.textContent = text;
      bar.value = job.done;
      await new Promise((resolve) => setTimeout(resolve, POLL_MS));
      job = await api(`jobs/${id}/`).catch((error) => {
        if (error.status >= 400 && error.status < 500) throw error;
        return { ...job, hindrance: error.message };
      });
    }
  } finally {
    card.remove();
    remember(followed().filter((one) => one.id !== id));
  }
  if (job.state === "done") return job.result;
  throw new RequestError(job.error || "It was cancelled. Nothing was changed.", 400);
}

for (const job of followed()) {
  follow(job).then(
    (result) => announce(`${result?.detail ?? `${job.title}: done.`} Reload to see it.`, "good"),
    (error) => announce(`${job.title}: ${error.message}`, "bad"),
  );
}
