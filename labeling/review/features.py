"""The map's GeoJSON."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from labeling.projects.taxonomy import COLOURS
from labeling.review.board import Board, State
from labeling.review.geometry import Box, points_of
from labeling.review.sets import Mask

# The CSS classes that each way of colouring uses. The first stands for "none".
SHADES = {
    "category": ["none", *(f"c{n}" for n in range(COLOURS))],
    "confidence": ["none", "low", "medium", "high"],
    "state": [state.name.lower() for state in State],
}
MEDIUM, HIGH = 0.6, 0.85


def features(board: Board, chosen: Mask, box: Box, zoom: float, colour: str) -> dict[str, Any]:
    """A cluster takes the shade that most of its places have, or `mixed`."""
    points = points_of(board.project, board.snapshot)
    clusters = points.clusters(chosen & points.within(box), zoom)
    shades = SHADES[colour]
    tally = np.bincount(
        clusters.of_place * len(shades) + _shades(board, clusters.places, colour),
        minlength=len(clusters.count) * len(shades),
    ).reshape(-1, len(shades))
    commonest = np.where(2 * tally.max(axis=1) > clusters.count, tally.argmax(axis=1), -1)
    names = board.snapshot.places["name"].gather(clusters.member)
    columns = (clusters.lon, clusters.lat, clusters.count, commonest, clusters.member)

    found = []
    for lon, lat, count, shade, place, name in zip(
        *(c.tolist() for c in columns), names, strict=True
    ):
        properties = {"count": count, "shade": shades[shade] if shade >= 0 else "mixed"}
        if count == 1:
            category = board.taxonomy.paths.get(int(board.main_category[place]))
            properties |= {"place": place, "name": name, "category": category}
        point = {"type": "Point", "coordinates": [round(lon, 7), round(lat, 7)]}
        found.append({"type": "Feature", "geometry": point, "properties": properties})
    extent = clusters.extent
    return {"type": "FeatureCollection", "features": found} | ({"bbox": extent} if extent else {})


def _shades(board: Board, places: NDArray[np.intp], colour: str) -> NDArray[Any]:
    if colour == "category":
        category = board.main_category.take(places)
        # The remainder is written out, since NumPy divides several times faster than it does `%`.
        return (category - category // COLOURS * COLOURS + 1) * (category > 0)
    state = board.state[places]
    if colour == "state":
        return state
    confidence = board.suggestions.confidence[places]
    return np.where(state == State.OPEN, 1 + (confidence >= MEDIUM) + (confidence >= HIGH), 0)
