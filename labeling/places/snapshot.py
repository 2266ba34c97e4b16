"""The places of a project as one frame, whose row i is place number i.

Everything reads places from here. The file is derived from the database, and is made again
when it is missing.
"""

import itertools
from collections.abc import Callable, Hashable
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path

import numpy as np
import polars as pl
from django.db.models import QuerySet

from labeling.places.fields import OTHER
from labeling.places.models import Import, PlaceRow
from labeling.prepared import first, prepared
from labeling.projects.models import Project
from labeling.projects.taxonomy import Taxonomy, shape_of, taxonomy_of
from labeling.storage import Memo, written
from labeling.tables.pieces import rows_per_piece
from modeling.functions.index import Ints, numbered
from modeling.functions.labels import LabelSet, as_lists, list_column
from modeling.text import fold

FORMAT = 1
FIELDS = pl.Schema(
    {
        "id": pl.String,
        "name": pl.String,
        "lat": pl.Float64,
        "lon": pl.Float64,
        "country": pl.String,
        "sources": pl.String,
        "opening_hours": pl.String,
        "price": pl.String,
    }
)
# `version` is that of the import which last changed the place.
STORED = pl.Schema(
    {"place": pl.UInt32(), "version": pl.UInt32(), **FIELDS, "retired": pl.Boolean()}
)


@dataclass(frozen=True)
class Snapshot:
    version: int
    """0 before the first import."""
    revision: int
    """The project's taxonomy revision, which `sets` follow."""
    places: pl.DataFrame
    """STORED, `search` and the kept columns."""
    sets: list[LabelSet]
    """What each of `sources` means."""
    label: Ints
    """Each place's position in `sets`."""
    sources: list[str]
    """The values of that column, each once. Some may be no place's any longer, and their order
    depends on the imports that this process has followed: equal keys do not mean equal labels."""

    @cached_property
    def lists(self) -> pl.Series:
        """`sets` as a column."""
        return list_column(self.sets)

    @cached_property
    def frame(self) -> pl.DataFrame:
        """`places`, with the imported `categories` as ids."""
        return self.places.with_columns(self.lists.gather(self.label))

    @property
    def key(self) -> tuple[int, int]:
        return self.version, self.revision

    @property
    def size(self) -> int:
        """The places that are not retired."""
        return int((~self.places["retired"]).sum())

    @property
    def other_columns(self) -> list[str]:
        return [column for column in self.places.columns if column.startswith(OTHER)]

    def imported_since(self, earlier: "Snapshot") -> Ints:
        """Of the places that both have, those that an import has changed."""
        size = min(len(self.label), len(earlier.label))
        now, then = (one.places["version"].to_numpy()[:size] for one in (self, earlier))
        return np.flatnonzero(now != then)

    def changed_since(self, earlier: "Snapshot") -> Ints:
        """At least those, and the ones whose imported categories have come to mean otherwise."""
        size = min(len(self.label), len(earlier.label))
        changed = self.label[:size] != earlier.label[:size]
        if self.sets is not earlier.sets:
            differs = [now != then for now, then in itertools.zip_longest(self.sets, earlier.sets)]
            changed |= np.array(differs, bool).take(self.label[:size])
        changed[self.imported_since(earlier)] = True
        return np.flatnonzero(changed)


@dataclass(frozen=True)
class _Held:
    snapshot: Snapshot
    taxonomy: Taxonomy
    shape: Hashable
    meanings: dict[str, list[int]]
    """Of each category that `sources` name."""


_snapshots: Memo[_Held] = Memo()


def snapshot_of(project: Project) -> Snapshot:
    def build(held: _Held | None) -> _Held:
        # Read again, as another import may have ended during the wait and taken the file away.
        latest = latest_import(project)
        version = _version_of(latest)
        # Read after the import: its categories are in the taxonomy before it is published.
        project.refresh_from_db(fields=["taxonomy_revision"])
        revision, shape = project.taxonomy_revision, shape_of(project)
        taxonomy = taxonomy_of(project)
        places, label, sources = _read(latest, version, held.snapshot if held else None)
        meanings = held.meanings if held and held.taxonomy is taxonomy else {}
        unknown = set("|".join(sources).split("|")).difference(meanings)
        meanings = meanings | {one: taxonomy.meaning(one) for one in unknown}
        known: dict[str, LabelSet] = {}
        if held and held.shape is shape:
            stale = {one for one, ids in held.meanings.items() if meanings.get(one) != ids}
            pairs = zip(held.snapshot.sources, held.snapshot.sets, strict=True)
            known = {text: ids for text, ids in pairs if stale.isdisjoint(text.split("|"))}
        sets = [
            known[text] if text in known else _set_of(text, meanings.__getitem__, taxonomy)
            for text in sources
        ]
        snapshot = Snapshot(version, revision, places, sets, label, sources)
        return _Held(snapshot, taxonomy, shape, meanings)

    key = _version_of(latest_import(project)), project.taxonomy_revision
    snapshot = _snapshots.update(project.uid, key, build).snapshot
    # Or else what is kept under the snapshot's key could be made from earlier categories.
    project.taxonomy_revision = max(project.taxonomy_revision, snapshot.revision)
    return snapshot


def _version_of(latest: Import | None) -> int:
    return latest.version or 0 if latest else 0


def _read(
    latest: Import | None, version: int, held: Snapshot | None
) -> tuple[pl.DataFrame, Ints, list[str]]:
    """After a small import, only the rows that it wrote."""
    if held and held.version == version:
        return held.places, held.label, held.sources
    if held and held.version < version:
        most = held.places.height // 4
        later = scan(latest).filter(pl.col("version") > held.version)
        if later.select(pl.len()).collect().item() <= most:
            return _revised(held, later.collect().sort("place"))
    places = scan(latest).collect()
    places = (places if places["place"].is_sorted() else places.sort("place")).rechunk()
    label, sources = numbered(places["sources"])
    return places, label, sources.to_list()


def _revised(held: Snapshot, rows: pl.DataFrame) -> tuple[pl.DataFrame, Ints, list[str]]:
    size = held.places.height
    changed = rows["place"].filter(rows["place"] < size)

    def revised(old: pl.Series, new: pl.Series) -> pl.Series:
        now, added = new[: len(changed)], new[len(changed) :]
        column = old if old[changed].equals(now) else old.clone().scatter(changed, now)
        return pl.concat([column, added], rechunk=True) if len(added) else column

    brought = (
        pl.lit(None, new.dtype).alias(new.name) for new in rows if new.name not in held.places
    )
    places = held.places.with_columns(brought)
    numbers = {text: n for n, text in enumerate(held.sources)}
    label = np.pad(held.label, (0, rows.height - len(changed)))
    label[rows["place"].to_numpy()] = [numbers.setdefault(t, len(numbers)) for t in rows["sources"]]
    return pl.DataFrame([revised(places[new.name], new) for new in rows]), label, list(numbers)


def latest_import(project: Project) -> Import | None:
    if latest := first(_published_last(project.pk)):
        latest.project = project
    return latest


@prepared
def _published_last(project: int) -> QuerySet[Import]:
    return Import.objects.filter(project=project).exclude(version=None).order_by("-version")[:1]


def with_categories(places: pl.DataFrame, taxonomy: Taxonomy) -> pl.DataFrame:
    """Adds the ids that each place's `sources` are mapped to."""
    (label, sources), meaning = numbered(places["sources"]), cache(taxonomy.meaning)
    return places.with_columns(
        as_lists(label, [_set_of(one, meaning, taxonomy) for one in sources])
    )


def _set_of(text: str, meaning: Callable[[str], list[int]], taxonomy: Taxonomy) -> LabelSet:
    return tuple(taxonomy.tree.most_specific(id for one in text.split("|") for id in meaning(one)))


def scan(latest: Import | None) -> pl.LazyFrame:
    """STORED, `search` and the kept columns. Changed places come last, so it is in no order."""
    if latest is None:
        return pl.LazyFrame(schema={**STORED, "search": pl.String})
    if not _path(latest).exists():
        places = _from_database(latest)
        store(latest, places.with_columns(search=fold(places["name"])).lazy())
    return pl.scan_parquet(_path(latest), glob=False, hive_partitioning=False)


def store(source: Import, places: pl.LazyFrame) -> None:
    rows = rows_per_piece(places.collect_schema().len())
    with written(_path(source)) as draft:
        places.sink_parquet(draft, row_group_size=rows)


def discard(source: Import) -> None:
    _path(source).unlink(missing_ok=True)


def _path(source: Import) -> Path:
    return source.project.folder / "places" / f"{source.pk}.v{FORMAT}.parquet"


def _from_database(latest: Import) -> pl.DataFrame:
    rows = PlaceRow.objects.filter(
        source__project=latest.project, source__version__lte=latest.version
    ).values_list("place", "source__version", "key", *FIELDS.names()[1:], "retired", "others")
    stream = rows.iterator(chunk_size=50_000)
    schema = pl.Schema({**STORED, "others": pl.String()})
    chunks = [pl.DataFrame(schema=schema)]
    while chunk := list(itertools.islice(stream, 50_000)):
        chunks.append(pl.DataFrame(chunk, schema=schema, orient="row"))
    places = pl.concat(chunks).sort("place", "version").unique("place", keep="last").sort("place")
    if not latest.other_columns:
        return places.drop("others")
    others = pl.Struct(dict.fromkeys(latest.other_columns, pl.String))
    decoded = pl.col("others").str.json_decode(others).name.prefix_fields(OTHER)
    return places.with_columns(decoded).unnest("others")
