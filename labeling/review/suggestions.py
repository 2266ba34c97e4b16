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
    schema={"place": pl.UInt32, "categories": SET, "confidence": pl.Float32}
)
# Merging or retiring a category can leave nothing to suggest.
CHANGES_SOMETHING = (pl.col("categories").list.len() > 0) & (
    pl.col("categories") != pl.col("before")
)


@dataclass(frozen=True)
class Suggestions:
    """Decided ones too: the board tells which are open."""

    version: str
    run: Run | None
    frame: pl.DataFrame
    """place, categories, confidence, `before`, and for a culture its evidence."""
    names: pl.Series
    """Of every place, as search reads them."""
    source: pl.DataFrame
    """What `frame` was made from."""

    def _spread(self, values: pl.Series, otherwise: int) -> np.ndarray:
        some = values.to_numpy()
        every = np.full(len(self.names), otherwise, some.dtype)
        every[self.frame["place"].to_numpy()] = some
        return every

    @cached_property
    def row(self) -> NDArray[np.int32]:
        return self._spread(pl.int_range(self.frame.height, dtype=pl.Int32, eager=True), NONE)

    @cached_property
    def offered(self) -> Mask:
        return np.asarray(self.row != NONE)

    @cached_property
    def confidence(self) -> NDArray[np.float32]:
        return self._spread(self.frame["confidence"], NONE)

    @cached_property
    def sets(self) -> Sets:
        return Sets(self.frame, len(self.names))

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
_unchanged: Memo[Mask] = Memo()


def suggestions_of(
    project: Project, snapshot: Snapshot, run: Run | None, culture: str
) -> Suggestions:
    cultures = Cultures(run) if run and culture else None
    basis = (snapshot.key, run and run.pk, culture, cultures and cultures.rules_version)

    def build(held: Suggestions | None) -> Suggestions:
        version, frame = hashlib.sha1(repr(basis).encode()).hexdigest(), NO_SUGGESTIONS
        if cultures:
            frame = cultures.view(culture).suggestions
        elif run:
            frame = table_of(run, "suggestions")
        if held and held.version == version and held.source is frame:
            return held
        source = frame
        if not cultures:
            frame = frame.with_columns(before=snapshot.frame["categories"].gather(frame["place"]))
        if run:
            frame = frame.filter(still_as_seen(run, snapshot)[frame["place"]], CHANGES_SOMETHING)
        return Suggestions(version, run, frame.rechunk(), snapshot.frame["search"], source)

    # A culture translates the local categories, so its suggestions follow local decisions.
    key = (basis, cultures and cultures.ledger.version(LOCAL))
    return _memos[bool(culture)].update((project.uid, culture, run is None), key, build)


def still_as_seen(run: Run, snapshot: Snapshot) -> Mask:
    """A suggestion was made for a name and its imported categories, and lapses with them."""

    def compare() -> Mask:
        seen = table_of(run, "places")
        now = snapshot.frame.head(seen.height)
        named_so: Mask = (seen["name"] == now["name"]).to_numpy()
        return named_so & equal(seen["categories"], now["categories"])

    return _unchanged.get(run.project.uid, (run.pk, snapshot.key), compare)
