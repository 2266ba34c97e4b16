"""The project's places as an import will leave them. Only their ids are ever all in memory."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
import polars as pl

from labeling.places.fields import OTHER
from labeling.places.parsing import with_derived_countries
from labeling.places.sources import sources_as_paths
from labeling.projects.taxonomy import Taxonomy
from labeling.tables.limits import MAX_COLUMNS, MAX_ROWS
from labeling.tables.pieces import rows_per_piece
from modeling.errors import InputError
from modeling.text import fold

PLACE = pl.col("place")
ROUNDING = 1e-11  # in degrees. A spreadsheet keeps fewer digits than a float has.


class Draft:
    def __init__(
        self, before: pl.LazyFrame, version: int, folder: Path, taxonomy: Taxonomy
    ) -> None:
        self._taxonomy = taxonomy
        self._before, self._version, self._folder = before, version, folder
        self._known = before.select("id", "place", "retired").collect()
        self._spoken_of = np.zeros(self._known.height, bool)
        self._touched: list[Path] = []
        self.columns = before.collect_schema().names()
        self.added = self.changed = self.unchanged = 0

    def merge(self, incoming: pl.DataFrame) -> pl.DataFrame:
        """The places that are new or changed, whole and numbered. A column the file lacks stays."""
        lacking = [c for c in incoming.columns if c not in self.columns]
        self.columns += lacking
        before = self._rows(self.mention(incoming["id"]))
        unspoken = [c for c in before.columns if c not in incoming]
        if before.height and "sources" in incoming:
            incoming = self._with_sources_kept(incoming, before)
        merged = incoming.join(
            before.select("id", *unspoken, was_lat="lat", was_lon="lon"),
            on="id",
            how="left",
            maintain_order="left",
        )
        stayed = [(pl.col(c) - pl.col(f"was_{c}")).abs() < ROUNDING for c in ("lat", "lon")]
        moved = ~pl.all_horizontal(stayed)
        merged = merged.with_columns(
            pl.when(~moved).then(f"was_{c}").otherwise(c).alias(c) for c in ("lat", "lon")
        )
        if "country" in unspoken:
            merged = merged.with_columns(country=pl.when(moved).then(None).otherwise("country"))
        added, size = merged["place"].null_count(), self._known.height + self.added
        self._refuse_too_many(size + added)
        merged = with_derived_countries(merged.select(before.columns)).with_columns(
            pl.col("sources").fill_null(""),
            PLACE.fill_null(PLACE.is_null().cum_sum() + size - 1).cast(pl.UInt32),
            retired=False,
        )
        if before.height:
            merged = merged.join(
                before, on=before.columns, how="anti", nulls_equal=True, maintain_order="left"
            )
        self.added += added
        self.changed += merged.height - added
        self.unchanged += incoming.height - merged.height
        return self._keep(merged)

    def mention(self, ids: pl.Series) -> pl.Series:
        """Notes that the file has these ids. Gives the numbers of those that the project has."""
        places = self._known.filter(pl.col("id").is_in(ids.implode()))["place"]
        self._spoken_of[places.to_numpy()] = True
        return places

    def missing(self) -> pl.DataFrame:
        """place, id and name of those that the file lacks, and that are not retired already."""
        unmentioned = ~pl.lit(self._spoken_of).gather(PLACE)
        places = self._known.filter(unmentioned, ~pl.col("retired"))["place"]
        wanted = self._before.filter(PLACE.is_in(places.implode()))
        return wanted.select("place", "id", "name").collect().sort("place")

    def retire(self, places: pl.DataFrame) -> Iterator[pl.DataFrame]:
        for some in places.iter_slices(rows_per_piece(len(self.columns))):
            yield self._keep(self._rows(some["place"]).with_columns(retired=True))

    def after(self) -> pl.LazyFrame:
        touched = pl.scan_parquet(self._touched, glob=False)
        numbers = touched.select("place").collect().to_series()
        return pl.concat(
            [self._before.filter(~PLACE.is_in(numbers.implode())), touched], how="diagonal"
        )

    def _with_sources_kept(self, incoming: pl.DataFrame, before: pl.DataFrame) -> pl.DataFrame:
        """An export says `food` for `amenity=cafe`. Coming back, that is no change."""
        exported = sources_as_paths(before["sources"], self._taxonomy).list.join("|")
        stored = before.select("id", stored="sources", sources=exported)
        joined = incoming.join(stored, on=["id", "sources"], how="left", maintain_order="left")
        return joined.with_columns(sources=pl.coalesce("stored", "sources")).drop("stored")

    def _rows(self, places: pl.Series) -> pl.DataFrame:
        # The range lets Polars skip most of the file, as a second import tends to keep its order.
        near = PLACE.is_between(pl.lit(places.min() or 0), pl.lit(places.max() or 0))
        rows = self._before.filter(near, PLACE.is_in(places.implode()))
        found = rows.drop("version", "search").collect()
        new = (c for c in self.columns if c.startswith(OTHER) and c not in found)
        return found.with_columns(pl.lit(None, pl.String).alias(c) for c in new)

    def _keep(self, places: pl.DataFrame) -> pl.DataFrame:
        self._touched.append(self._folder / f"{len(self._touched)}.parquet")
        places.with_columns(
            version=pl.lit(self._version, pl.UInt32), search=fold(places["name"])
        ).write_parquet(self._touched[-1], compression="lz4", statistics=False)
        return places

    def _refuse_too_many(self, places: int) -> None:
        if places > MAX_ROWS:
            raise InputError(f"A project may have {MAX_ROWS:,} places.")
        if sum(column.startswith(OTHER) for column in self.columns) > MAX_COLUMNS:
            raise InputError(f"A project may keep {MAX_COLUMNS} columns of its files.")
