"""Look-up tables: the shipped one of brands, and those that users bring."""

import hashlib
import json
from collections.abc import Iterable, Sequence
from functools import cache
from pathlib import Path

import polars as pl

from labeling.functions.models import Table
from labeling.places.snapshot import with_categories
from labeling.projects.models import Project
from labeling.projects.taxonomy import Taxonomy, shape_of, taxonomy_of
from labeling.storage import Memo
from labeling.tables.cells import split_list
from labeling.tables.reading import ROW, read_table
from modeling.countries import country_code
from modeling.errors import InputError
from modeling.functions.kinds import TABLE_SCHEMA

BRANDS = "brands"
DATA = Path(__file__).parent / "data"
MAX_ROWS = 100_000
MAX_NAME = 300
MAX_BYTES = 50 * 1024**2

Row = tuple[str, list[int], list[str]]
WrittenRow = tuple[int, str | None, Sequence[str], Sequence[str]]

_frames: Memo[pl.DataFrame] = Memo(owners=32)


def read_rows(path: Path, taxonomy: Taxonomy, encoding: str | None = None) -> list[Row]:
    if path.stat().st_size > MAX_BYTES:
        raise InputError(f"A look-up table may be at most {MAX_BYTES // 1024**2} MB.")
    fields = {
        "name": ("brand", "keyword"),
        "categories": ("category", "labels", "label"),
        "countries": ("country",),
    }
    table = read_table(path, fields, required=["name", "categories"], encoding=encoding)
    table.refuse_problems()
    written = [
        (row[ROW], row["name"], split_list(row["categories"]), split_list(row.get("countries")))
        for row in table.rows.head(MAX_ROWS + 1).iter_rows(named=True)
    ]
    return checked_rows(written, taxonomy)


def checked_rows(written: Sequence[WrittenRow], taxonomy: Taxonomy) -> list[Row]:
    if not 0 < len(written) <= MAX_ROWS:
        raise InputError(f"A look-up table needs from 1 to {MAX_ROWS:,} rows.")
    resolve, code = cache(taxonomy.resolve), cache(country_code)
    rows = []
    for number, name, labels, countries in written:
        try:
            if not name or not labels or len(name) > MAX_NAME:
                raise InputError(f"It needs a category, and a name of at most {MAX_NAME} letters.")
            rows.append((name, resolve(tuple(labels)), [code(one) for one in countries]))
        except InputError as error:
            raise InputError(f"Row {number}: {error}") from None
    return rows


def store(project: Project, name: str, rows: Sequence[Row]) -> Table:
    """The same rows are the same table, so importing a file twice changes nothing."""
    digest = hashlib.sha256(json.dumps(rows).encode()).hexdigest()
    defaults = {"name": name[:255], "size": len(rows), "rows": rows}
    return Table.objects.get_or_create(project=project, digest=digest, defaults=defaults)[0]


def as_frame(rows: Iterable[Row]) -> pl.DataFrame:
    """By way of JSON, for the reason that `list_column` gives."""
    text = json.dumps([dict(zip(TABLE_SCHEMA, row, strict=True)) for row in rows])
    return pl.read_json(text.encode(), schema=TABLE_SCHEMA)


def frame_of(project: Project, table: int | str) -> pl.DataFrame:
    """It stays the same object for as long as it has the same rows."""

    def build(held: pl.DataFrame | None) -> pl.DataFrame:
        if table == BRANDS:
            rows = _brands(taxonomy_of(project))
        else:
            rows = as_frame(project.lookup_tables.get(pk=table).rows)
            rows = taxonomy_of(project).follow_labels(rows)
        return held if held is not None and held.equals(rows) else rows

    version = project.taxonomy_revision if table == BRANDS else shape_of(project)
    return _frames.update((project.uid, table), version, build)


def _brands(taxonomy: Taxonomy) -> pl.DataFrame:
    """Its categories are those of pelias. A brand whose category the project lacks is left out."""
    brands = with_categories(_shipped_brands(), taxonomy)
    return brands.filter(pl.col("categories").list.len() > 0).select(*TABLE_SCHEMA)


@cache
def _shipped_brands() -> pl.DataFrame:
    brands = pl.read_csv(DATA / "brands.csv", infer_schema=False)
    countries = pl.col("countries").str.split("|").fill_null([])
    return brands.select("name", countries, sources="categories")
