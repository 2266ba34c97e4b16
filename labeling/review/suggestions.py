"""What the active run proposes in one culture, as arrays with an entry for every place."""

import hashlib
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import polars as pl
from numpy.typing import NDArray

from labeling.cultures.services import Cultures
from labeling.places.snapshot import Snapshot
from labeling.projects.models import Project
from labeling.review.ledger import SET
from labeling.review.models import LOCAL
from labeling.review.sets import Mask, Sets
from labeling.runs.models import Run
from labeling.runs.results import table_of
from labeling.storage import Memo
from modeling.functions.labels import equal

NONE = -1
KINDS = {
    "new": "Had none",
    "added": "Adds a category",
    "removed": "Removes a category",
    "replaced": "Replaces a category",
}
NO_SUGGESTIONS = pl.DataFrame(
    schema={"place": pl.UInt32, "categories": SET, "confidence": pl.Float32, "before": SET}
)
# Merging or retiring a category can leave nothing to suggest.
CHANGES_SOMETHING = (pl.col("categories").list.len() > 0) & (
    pl.col("categories") != pl.col("before")
)


@dataclass(frozen=True)
class _Proposed:
    """All suggestions, whatever has happened to their places since the run."""

    source: pl.DataFrame
    """What `frame` was made from."""
    frame: pl.DataFrame
    size: int

    @cached_property
    def places(self) -> Mask:
        found = np.zeros(self.size, bool)
        found[self.frame["place"].to_numpy()] = True
        return found

    @cached_property
    def sets(self) -> Sets:
        return Sets(self.frame, self.size)


@dataclass(frozen=True)
class Suggestions:
    """Decided ones too: the board tells which are open."""

    version: str
    run: Run | None
    offered: Mask
    names: pl.Series
    """Of every place, as search reads them."""
    proposed: _Proposed

    @cached_property
    def frame(self) -> pl.DataFrame:
        """place, categories, confidence, `before`, and for a culture its evidence."""
        every = self.proposed.frame
        return every.filter(self.offered[every["place"].to_numpy()]).rechunk()

    def _spread(self, values: pl.Series, otherwise: int) -> np.ndarray:
        some = values.to_numpy()
        every = np.full(len(self.names), otherwise, some.dtype)
        every[self.frame["place"].to_numpy()] = some
        return every

    @cached_property
    def row(self) -> NDArray[np.int32]:
        return self._spread(pl.int_range(self.frame.height, dtype=pl.Int32, eager=True), NONE)

    @cached_property
    def confidence(self) -> NDArray[np.float32]:
        return self._spread(self.frame["confidence"], NONE)

    @property
    def sets(self) -> Sets:
        """Those of places that are not `offered` mean nothing."""
        return self.proposed.sets

    @cached_property
    def kind(self) -> NDArray[np.int32]:
        """A position in KINDS."""
        before, after = pl.col("before").list, pl.col("categories").list
        kind = (
            pl.when(before.len() == 0).then(0)
            .when(before.set_difference("categories").list.len() == 0).then(1)
            .when(after.set_difference("before").list.len() == 0).then(2)
            .otherwise(3)
        )  # fmt: skip
        return self._spread(self.frame.select(kind).to_series(), NONE)

    @cached_property
    def change(self) -> NDArray[np.int32]:
        """Equal for suggestions that go from the same categories to the same categories."""
        return self._numbered(pl.struct("before", "categories"))

    @cached_property
    def chain(self) -> NDArray[np.int32]:
        """Equal for the same change to places of the same name."""
        places = self.frame["place"]
        return self._numbered(
            pl.struct(name=pl.lit(self.names.gather(places)), change=pl.lit(self.change[places]))
        )

    def _numbered(self, value: pl.Expr) -> NDArray[np.int32]:
        numbers = self.frame.select(value.hash().rank("dense").cast(pl.Int32)).to_series()
        return self._spread(numbers, NONE)

    @cached_property
    def surest(self) -> NDArray[np.uint32]:
        ranked = self.frame.select("place", "confidence").sort(
            "confidence", "place", descending=[True, False]
        )
        others = np.flatnonzero(self.row == NONE).astype(np.uint32)
        return np.concatenate([ranked["place"].to_numpy(), others])

    @cached_property
    def useful(self) -> NDArray[np.uint32]:
        """Every place, in the run's order, and then those imported since."""
        ranked = table_of(self.run, "queue")["place"].to_numpy() if self.run else np.zeros(0)
        later = np.arange(len(ranked), len(self.names))
        return np.concatenate([ranked, later]).astype(np.uint32)


_memos: dict[bool, Memo[Suggestions]] = {False: Memo(owners=16), True: Memo(owners=32)}
_unchanged: Memo[tuple[pl.DataFrame, Snapshot, Mask]] = Memo()


def suggestions_of(
    project: Project, snapshot: Snapshot, run: Run | None, culture: str
) -> Suggestions:
    cultures = Cultures(run) if run and culture else None
    basis = (snapshot.key, run and run.pk, culture, cultures and cultures.rules_version)

    def build(held: Suggestions | None) -> Suggestions:
        version, source = hashlib.sha1(repr(basis).encode()).hexdigest(), NO_SUGGESTIONS
        size = snapshot.places.height
        if cultures:
            source = cultures.view(culture).suggestions
        elif run:
            source = table_of(run, "suggestions")
        if held and held.proposed.source is source and held.version == version:
            return held
        if held and held.proposed.source is source and held.proposed.size == size:
            proposed = held.proposed
        else:
            proposed = _Proposed(source, source.filter(CHANGES_SOMETHING), size)
        offered = proposed.places.copy()
        if run:
            seen = still_as_seen(run, snapshot)
            offered[: len(seen)] &= seen
        return Suggestions(version, run, offered, snapshot.places["search"], proposed)

    # A culture translates the local categories, so its suggestions follow local decisions.
    key = (basis, cultures and cultures.ledger.version(LOCAL))
    return _memos[bool(culture)].update((project.uid, culture, run is None), key, build)


def still_as_seen(run: Run, snapshot: Snapshot) -> Mask:
    """A suggestion was made for a name and its imported categories, and lapses with them."""

    seen = table_of(run, "places")

    def compare(
        held: tuple[pl.DataFrame, Snapshot, Mask] | None,
    ) -> tuple[pl.DataFrame, Snapshot, Mask]:
        if not (held and held[0] is seen):
            return seen, snapshot, _alike(seen, snapshot.frame.head(seen.height))
        same, rows = held[2].copy(), snapshot.changed_since(held[1])
        rows = rows[rows < seen.height]
        now = [snapshot.places["name"][rows], snapshot.lists[snapshot.label[rows]]]
        same[rows] = _alike(seen.select("name", "categories")[rows], pl.DataFrame(now))
        return seen, snapshot, same

    return _unchanged.update(run.project.uid, (id(seen), snapshot.key), compare)[2]


def _alike(one: pl.DataFrame, other: pl.DataFrame) -> Mask:
    named_so: Mask = (one["name"] == other["name"]).to_numpy()
    return named_so & equal(one["categories"], other["categories"])
