"""Which places lie in an area, and gathering them into clusters for the map."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray

from labeling.places.snapshot import Snapshot
from labeling.projects.models import Project
from labeling.review.sets import Mask
from labeling.storage import Memo
from modeling.errors import InputError

# The world is a square of 2**30 units in Web Mercator: 4 cm each at the equator.
WORLD_BITS, TILE_BITS = 30, 8
CLUSTER_BITS, DOT_BITS = 6, 3  # cells of 64 pixels, or of 8 when there is room for single places
FEW_PLACES = 500
MOST_CELLS = 3000
MERCATOR_LIMIT = 85.0511


@dataclass(frozen=True)
class Box:
    """West lies east of east when it crosses the antimeridian."""

    west: float
    south: float
    east: float
    north: float

    @classmethod
    def of(cls, numbers: list[float]) -> Self:
        """Leaflet's longitudes run on past ±180°, and GeoJSON's wrap around. Both are read."""
        if len(numbers) != 4 or numbers[1] > numbers[3]:
            raise InputError("Write a box as west,south,east,north.")
        west, south, east, north = numbers
        if east - west >= 360:
            return cls(-180, south, 180, north)
        return cls(_wrap(west), south, _wrap(east), north)


def _wrap(lon: float) -> float:
    return lon if abs(lon) <= 180 else (lon + 180) % 360 - 180


@dataclass(frozen=True)
class Clusters:
    places: NDArray[np.intp]
    of_place: NDArray[np.intp]
    """The cluster of each of `places`."""
    count: NDArray[np.intp]
    lat: NDArray[np.float64]
    lon: NDArray[np.float64]
    member: NDArray[np.intp]
    """One place of each cluster."""
    extent: list[float] | None
    """West, south, east and north of `places`."""


class Points:
    """Missing coordinates are NaN, which lies in no area."""

    def __init__(
        self, lat: NDArray[np.float64], lon: NDArray[np.float64], earlier: "Points | None" = None
    ) -> None:
        """Places that lie where they did among the `earlier` points are not projected again."""
        self.lat, self.lon = lat, lon
        moved: slice | NDArray[np.intp] = slice(None)
        self._x: NDArray[np.int32] = np.empty(len(lat), np.int32)
        self._y: NDArray[np.int32] = np.empty(len(lat), np.int32)
        if earlier and (size := len(earlier.lat)) <= len(lat):
            self._x[:size], self._y[:size] = earlier._x, earlier._y
            differs = (lat[:size] != earlier.lat) | (lon[:size] != earlier.lon)
            moved = np.append(np.flatnonzero(differs), np.arange(size, len(lat)))
        angle = np.radians(np.nan_to_num(lat[moved]).clip(-MERCATOR_LIMIT, MERCATOR_LIMIT))
        self._x[moved] = _units(np.nan_to_num(lon[moved]) / 360 + 0.5)
        self._y[moved] = _units(0.5 - np.arcsinh(np.tan(angle)) / (2 * np.pi))

    def within(self, box: Box) -> Mask:
        east_of, west_of = self.lon >= box.west, self.lon <= box.east
        across = east_of & west_of if box.west <= box.east else east_of | west_of
        return across & (self.lat >= box.south) & (self.lat <= box.north)

    def inside(self, corners: list[float]) -> Mask:
        """`corners` alternates lon and lat, and its longitudes may run on past ±180°."""
        import shapely

        polygon = shapely.Polygon(np.reshape(corners, (-1, 2)))
        west = polygon.bounds[0]
        found = self.within(Box.of(list(polygon.bounds)))
        lon = west + (self.lon[found] - west) % 360
        found[found] = shapely.intersects_xy(polygon, lon, self.lat[found])
        return found

    def clusters(self, chosen: Mask, zoom: float) -> Clusters:
        """The cells are fixed to the world, so that clusters stay put as the map is dragged."""
        places = np.flatnonzero(chosen)
        few = len(places) <= FEW_PLACES
        shift = max(WORLD_BITS - TILE_BITS - int(zoom) + (DOT_BITS if few else CLUSTER_BITS), 0)
        x, y = self._x.take(places), self._y.take(places)
        if few:
            cell = np.unique((x >> shift).astype(np.int64) << 32 | y >> shift, return_inverse=True)[
                1
            ]
        else:
            cell = _cells(x, y, shift)
        count = np.bincount(cell)
        axes = self.lon.take(places), self.lat.take(places)
        lon, lat = (np.bincount(cell, axis) / count for axis in axes)
        member = np.zeros(len(count), np.intp)
        member[cell] = places
        extent = [float(end(a)) for end in (np.min, np.max) for a in axes] if len(places) else None
        return Clusters(places, cell, count, lat, lon, member, extent)


def _cells(x: NDArray[np.int32], y: NDArray[np.int32], shift: int) -> NDArray[np.intp]:
    """Numbers the occupied cells, which are made larger until there cannot be too many."""
    if np.ptp(x) > 1 << (WORLD_BITS - 1):  # perhaps nearer the other way round the world
        turned = (x + (1 << (WORLD_BITS - 1))) & ((1 << WORLD_BITS) - 1)
        x = turned if np.ptp(turned) < np.ptp(x) else x
    west, east, north, south = (int(n) for n in (x.min(), x.max(), y.min(), y.max()))
    while True:
        columns = (east >> shift) - (west >> shift) + 1
        if columns * ((south >> shift) - (north >> shift) + 1) <= MOST_CELLS:
            break
        shift += 1
    cell = ((y >> shift) - (north >> shift)) * columns + (x >> shift) - (west >> shift)
    occupied = np.zeros(MOST_CELLS, bool)
    occupied[cell] = True
    return np.asarray((np.cumsum(occupied) - 1).take(cell), np.intp)


def _units(share: NDArray[np.float64]) -> NDArray[np.int32]:
    return np.asarray((share * 2**WORLD_BITS).clip(0, 2**WORLD_BITS - 1), np.int32)


_memo: Memo[Points] = Memo()


def points_of(project: Project, snapshot: Snapshot) -> Points:
    def project_them(held: Points | None) -> Points:
        return Points(snapshot.places["lat"].to_numpy(), snapshot.places["lon"].to_numpy(), held)

    return _memo.update(project.uid, snapshot.version, project_them)
