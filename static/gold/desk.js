// What annotating and adjudicating share: the place, its map, the guidelines, and one call at a time.
import { byId, el, fill } from "../js/dom.js";
import { api } from "../js/request.js";
import { createMap, dot } from "../map/map.js";
import { showGuidelines } from "./guidelines.js";

const STREET_ZOOM = 17;
export const call = (path, options) => api(byId("desk").dataset.set + path, options);

let map, marker, guidelines;
let busy = false;

/** Shows the place, or the closing message when there is none. */
export function showPlace(place) {
  byId("task").hidden = !place;
  byId("done").hidden = Boolean(place);
  byId("map").hidden = place?.lat == null;
  if (!place) return;
  byId("name").textContent = place.name;
  fill(byId("details"),
    Object.entries(place.details).map(([title, value]) => el("bdi", { title }, value)),
    place.lat == null && el("span", {}, "No coordinates"));
  if (place.lat == null) return;
  const zoom = map?.getZoom() ?? STREET_ZOOM;
  map ??= createMap(byId("map"));
  marker?.remove();
  map.invalidateSize().setView([place.lat, place.lon], zoom, { animate: false });
  marker = dot(place.lat, place.lon, "", { radius: 9 }).addTo(map);
}

export async function loadGuidelines(number) {
  if (guidelines && guidelines.number === number) return;
  guidelines = await call("guidelines/");
  fill(byId("guidelines-version"), `Version ${guidelines.number}`).hidden = !guidelines.number;
  showGuidelines(guidelines);
}

export const bringUp = (categories) => guidelines && showGuidelines(guidelines, categories);

/** A key pressed while a call is out would act on a place that nobody has seen yet, so does nothing. */
export function exclusive(action) {
  return async (...values) => {
    if (busy) return;
    busy = true;
    byId("problem").hidden = true;
    try {
      await action(...values);
    } catch (error) {
      if (error.status === undefined) throw error;
      const lost = error.status === 0 || error.status >= 500;
      Object.assign(byId("problem"), { textContent: `${error.message}${lost ? " Try again." : ""}`, hidden: false });
    } finally {
      busy = false;
    }
  };
}

/** Where someone else got there first, says so and moves on. */
export const orElse = (moveOn) => async (error) => {
  if (error.status === 409) await moveOn();
  throw error;
};

// Holding a key down must not answer a run of places unseen.
addEventListener("keydown", (event) => {
  const acts = ["Enter", "ArrowLeft", "ArrowRight", "-"].includes(event.key) && !event.target.value;
  if (!event.repeat || !acts) return;
  event.stopPropagation();
  event.preventDefault();
}, { capture: true });
