// The place in hand, the ones that are next, and what has been decided on this visit.
import { count, toast } from "../js/dom.js";
import { api } from "../js/request.js";
import { requestId, send, settled } from "./outbox.js";
import * as view from "./view.js";

// Places come a few at a time, with their evidence, before the last ones are used up.
const BATCH = 4;
const RESERVE = 2;
const made = [];
const listeners = { place: [], saved: [] };
let ahead = [];
let fetching = Promise.resolve();
let round = 0; // rises when the queue starts again, so that late answers are dropped

/** `place` is null when the queue is empty, and undefined while the next one is on its way. */
export const desk = { place: undefined, decided: 0 };
export const on = (event, listener) => listeners[event].push(listener);
export const canUndo = () => made.length > 0;
const tell = (event, ...details) => listeners[event].forEach((listener) => listener(...details));

function hold(place, cause) {
  desk.place = place;
  tell("place", place, cause);
}

const details = (number, culture) => api(`places/${number}/`, { query: { culture } });

/** Remembers the culture that a place was shown in, and starts loading its evidence. */
function prepared(place, culture = view.get("culture")) {
  const loading = place.why ? Promise.resolve(place) : details(place.place, culture).catch(() => null);
  return { ...place, culture, details: loading };
}

function topUp(afresh = false) {
  const mine = round;
  return (fetching = fetching.then(async () => {
    if (mine !== round || ahead.length >= RESERVE || view.get("show") === "decided") return;
    const show = view.get("show") === "all" ? "unreviewed" : view.get("show");
    const body = { ...view.filters(), show, order: view.get("order"), count: BATCH, evidence: true, afresh };
    try {
      const { results } = await api("queue/", { body });
      if (mine === round) ahead.push(...results.map((place) => prepared(place)));
      desk.problem = null;
    } catch (error) {
      desk.problem = error.message;
    }
  }));
}

export async function next(cause = "next") {
  const mine = round;
  if (!ahead.length) {
    hold(undefined, cause);
    await topUp();
    if (mine !== round || desk.place) return;
  }
  hold(ahead.shift() ?? null, cause);
  topUp();
}

/** After the filters or the suggestions have changed. With `keep`, the place in hand stays. */
export async function restart({ keep = false } = {}) {
  const mine = ++round;
  ahead = [];
  if (!keep) hold(undefined, "restart");
  await settled(); // or a place whose decision is on its way could be handed out again
  await topUp(!keep);
  if (mine === round && !desk.place) next("restart");
}

export function take(place, cause = "list") {
  ahead = ahead.filter((other) => other.place !== place.place);
  hold(prepared(place, place.culture), cause);
}

export function open(number, cause, culture = view.get("culture")) {
  return details(number, culture).then(
    (place) => take({ ...place, culture }, cause),
    (error) => toast(error.message, "bad"),
  );
}

export function decide(action, categories) {
  const { place } = desk;
  if (!place) return;
  const step = { place, size: 1, request: requestId() };
  step.saved = send("decisions/", {
    request: step.request, place: place.place, culture: place.culture, action, categories,
    suggested: place.suggestion?.categories ?? [], seen: place.decision,
  });
  remember(step).catch(async (error) => {
    toast(error.message, "bad");
    // It comes up next, as it is now. Taking the place in hand away would misdirect a key.
    const now = await details(place.place, place.culture).catch(() => null);
    if (now && desk.place === null) take({ ...now, culture: place.culture });
    else if (now) putBack(prepared(now, place.culture));
  });
  next();
}

function putBack(place) {
  ahead = [place, ...ahead.filter((other) => other.place !== place.place)];
}

export async function decideAll(body) {
  const { step, size } = await api("decisions/bulk/", { body });
  remember({ size, request: body.request, saved: Promise.resolve({ step }) });
  toast(`${count(size, "suggestion")} ${body.action}ed. Press u to undo.`, "good");
  restart();
}

async function remember(step) {
  made.push(step);
  desk.decided += step.size;
  try {
    await step.saved;
  } catch (error) {
    if (made.includes(step)) made.splice(made.indexOf(step), 1);
    desk.decided -= step.size;
    throw error;
  } finally {
    tell("saved");
  }
}

export async function undo() {
  const last = made.pop();
  if (!last) return;
  // By the request's id, so that it can wait in the outbox behind the decision that it undoes.
  const { undone } = await send("steps/undo/", { request: requestId(), of: last.request }).catch(() => ({}));
  if (undone === undefined) return; // the decision was refused, so there is nothing to undo
  desk.decided -= last.size;
  toast(last.place ? `Undid the decision on “${last.place.name}”.` : `Undid ${count(last.size, "decision")}.`);
  if (last.place) {
    if (desk.place) putBack(desk.place);
    take({ ...last.place, why: null }, "next"); // its history has grown
  } else restart();
  tell("saved");
}
