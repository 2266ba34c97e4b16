"""The places of a project as one frame, whose row i is place number i.

Everything reads places from here. The file is derived from the database, and is made again
when it is missing.
"""

import itertools
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import polars as pl
from django.db.models import QuerySet

from labeling.places.fields import OTHER
from labeling.places.models import Import, PlaceRow
from labeling.prepared import first, prepared
from labeling.projects.models import Project
from labeling.projects.taxonomy import Taxonomy, taxonomy_of
from labeling.storage import Memo, written
from labeling.tables.pieces import rows_per_piece
from modeling.functions.index import Ints
from modeling.functions.labels import LabelSet, as_lists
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
    """The project's taxonomy revision, which the `categories` column follows."""
    frame: pl.DataFrame
    """STORED, `search`, the kept columns, and the imported `categories` as ids."""
    sets: list[LabelSet]
    """The values of `categories`: one for each distinct value of `sources`."""
    label: Ints
    """Each place's position in `sets`."""

    @property
    def key(self) -> tuple[int, int]:
        return self.version, self.revision

    @property
    def size(self) -> int:
        """The places that are not retired."""
        return int((~self.frame["retired"]).sum())

    @property
    def other_columns(self) -> list[str]:
        return [column for column in self.frame.columns if column.startswith(OTHER)]


_stored: Memo[tuple[pl.DataFrame, Ints, list[str]]] = Memo()
_snapshots: Memo[Snapshot] = Memo()


def snapshot_of(project: Project) -> Snapshot:
    latest = latest_import(project)
    version = latest.version or 0 if latest else 0

    def read() -> tuple[pl.DataFrame, Ints, list[str]]:
        places = _in_order(latest)
        return places, *_numbered(places["sources"])

    def build() -> Snapshot:
        # Read after the import: its categories are in the taxonomy before it is published.
        project.refresh_from_db(fields=["taxonomy_revision"])
        places, label, sources = _stored.get(project.uid, version, read)
        sets = _meanings(sources, taxonomy_of(project))
        frame = places.with_columns(as_lists(label, sets))
        return Snapshot(version, project.taxonomy_revision, frame, sets, label)

    return _snapshots.get(project.uid, (version, project.taxonomy_revision), build)


def latest_import(project: Project) -> Import | None:
    if latest := first(_published_last(project.pk)):
        latest.project = project
    return latest


@prepared
def _published_last(project: int) -> QuerySet[Import]:
    return Import.objects.filter(project=project).exclude(version=None).order_by("-version")[:1]


def with_categories(places: pl.DataFrame, taxonomy: Taxonomy) -> pl.DataFrame:
    """Adds the ids that each place's `sources` are mapped to."""
    label, sources = _numbered(places["sources"])
    return places.with_columns(as_lists(label, _meanings(sources, taxonomy)))


def _numbered(sources: pl.Series) -> tuple[Ints, list[str]]:
    distinct = sources.unique(maintain_order=True)
    label = sources.cast(pl.Enum(distinct)).to_physical().cast(pl.UInt32)
    return label.to_numpy(), distinct.to_list()


def _meanings(sources: list[str], taxonomy: Taxonomy) -> list[LabelSet]:
    meaning, most_specific = cache(taxonomy.meaning), taxonomy.tree.most_specific
    return [
        tuple(most_specific(id for one in text.split("|") for id in meaning(one)))
        for text in sources
    ]


def scan(latest: Import | None) -> pl.LazyFrame:
    """STORED, `search` and the kept columns. Changed places come last, so it is in no order."""
    if latest is None:
        return pl.LazyFrame(schema={**STORED, "search": pl.String})
    if not _path(latest).exists():
        places = _from_database(latest)
        store(latest, places.with_columns(search=fold(places["name"])).lazy())
    return pl.scan_parquet(_path(latest), glob=False, hive_partitioning=False)


def _in_order(latest: Import | None) -> pl.DataFrame:
    places = scan(latest).collect()
    return (places if places["place"].is_sorted() else places.sort("place")).rechunk()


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
