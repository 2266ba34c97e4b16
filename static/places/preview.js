import { byId, el, pageData } from "../js/dom.js";
import { createMap, dot } from "../map/map.js";

const element = byId("map");
if (element) {
  const points = pageData("points");
  const map = createMap(element, { scrollWheelZoom: false });
  map.fitBounds(points.map(([lat, lon]) => [lat, lon]), { padding: [24, 24], maxZoom: 14, animate: false });
  for (const [lat, lon, name] of points) {
    dot(lat, lon, "", { radius: 4 }).bindTooltip(() => el("span", { dir: "auto" }, name)).addTo(map);
  }
}
