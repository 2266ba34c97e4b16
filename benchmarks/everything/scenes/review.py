"""The map, the queue, decisions and cultures."""

from collections.abc import Iterator
from typing import Any

from benchmarks.everything.client import Client, turns

SEARCH = "a search"
AUDIT = 10
BULK = 10_000


def _filters(admin: Client, n: int) -> dict[str, Any]:
    place = admin.tour.places.row(n, named=True)
    lat, lon = place["lat"], place["lon"]
    return [
        {"country": place["country"], "min": n / 30},
        {"kind": ("new", "added", "removed", "replaced")[n % 4], "show": "open"},
        {"polygon": f"{lon - 1},{lat - 1},{lon + 1},{lat - 1},{lon},{lat + 1}"},
        {"category": n, "show": "unreviewed"},
        {"show": "decided"},
    ][n % 5]


def _among_decisions(admin: Client) -> Iterator[int]:
    """Turns with a decision before each, as when others review: no answer comes from a cache."""
    for n in turns():
        [place] = admin.post("api/queue/", show="unreviewed")["results"]
        admin.get(f"api/places/{place['place']}/")
        admin.post("api/decisions/", place=place["place"], action="edit", categories=["food"])
        yield n


def looking(admin: Client) -> None:
    places = admin.tour.places
    admin.browse("review/", "places/")
    for n in turns():
        lat, lon, zoom = places["lat"][n], places["lon"][n], 1 + n % 18
        half = 500 / 256 * 360 / 2**zoom  # of a map 1,000 pixels wide
        box = f"{lon - half},{max(lat - half, -90)},{lon + half},{min(lat + half, 90)}"
        admin.get("api/map/", bbox=box, zoom=zoom)
    for n in turns():
        admin.get("api/places/", SEARCH, q=places["name"][n][: 2 + n % 8])


def deciding(admin: Client) -> None:
    for path in ("api/map/", "api/places/"):
        for n in _among_decisions(admin):
            admin.get(path, "filtered", **_filters(admin, n))
    for n in _among_decisions(admin):
        admin.get("api/groups/", by=("change", "chain")[n % 2])
    for path in ("review/progress/", "api/progress/", "api/steps/"):
        for _ in _among_decisions(admin):
            admin.get(path)
    count = admin.get("api/places/", None, show="open", limit=0)["count"]
    last = admin.get("api/places/", None, show="open", order="surest", offset=min(BULK, count // 2))
    filters = {"min": last["results"][0]["suggestion"]["confidence"]}
    for _ in turns():
        seen = admin.get("api/decisions/bulk/", **filters)
        decision = filters | {"version": seen["version"], "count": seen["count"]}
        step = admin.post("api/decisions/bulk/", action="accept", **decision)
        admin.post("api/steps/undo/", of=step["request"])
    period = {"since": step["at"], "until": "2100-01-01T00:00Z"}
    for _ in _among_decisions(admin):
        admin.post("api/decisions/revert/", username=step["by"], **period)


def review_sample(admin: Client, audit: dict[str, Any]) -> None:
    for place in audit["sample"]:
        admin.post("api/decisions/", None, place=place, action="accept")


def audits(admin: Client) -> None:
    for _ in turns():
        audit = admin.post("api/audits/", size=AUDIT, mark=0.5)
    review_sample(admin, audit)
    admin.browse("review/audits/", "api/audits/")
    admin.post(f"api/audits/{audit['id']}/accept/")


def cultures(admin: Client) -> None:
    admin.browse("cultures/", "cultures/equivalences/")
    admin.browse("api/cultures/", "api/cultures/equivalences/")
    report = admin.get("api/cultures/", None)
    codes = [one["code"] for one in report["cultures"] if one["ready"]]
    categories = [row["category"] for row in report["table"]]
    for n in turns():
        admin.get(f"cultures/places/{n}/")
        admin.get(f"api/cultures/places/{n}/")
    for n in turns():
        admin.get(f"api/cultures/{codes[n % len(codes)]}/categories/{categories[n]['id']}/")
    for n in turns():
        admin.get("api/map/", "another culture each time", culture=codes[n % len(codes)])
    for _ in turns():
        admin.post("api/queue/", "in a culture", culture=codes[0], afresh=True)
    leaves = admin.tour.places["categories"].str.split("|").list.first().unique(maintain_order=True)
    for n in turns():
        sides = {"others_say": leaves[n], "culture_says": leaves[n + 1]}
        key = admin.post("api/cultures/equivalences/", culture=codes[0], **sides)["key"]
        admin.send("PUT", f"api/cultures/equivalences/{key}/", json={"status": "open"})
