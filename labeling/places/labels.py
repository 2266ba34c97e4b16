"""A file of labels: `id` and `categories`, matched to the project's places and categories."""

from collections.abc import Sequence
from pathlib import Path

import polars as pl

from labeling.places.fields import FIELDS
from labeling.places.snapshot import snapshot_of
from labeling.projects.models import Project
from labeling.projects.taxonomy import taxonomy_of
from labeling.tables.cells import split_list
from labeling.tables.reading import ROW, read_table
from modeling.errors import InputError
from modeling.functions.labels import list_column


def read_labels(
    project: Project, path: Path, *, per: Sequence[str] = (), encoding: str | None = None
) -> pl.DataFrame:
    """place, categories, and the columns that `per` names, which may each label a place once.

    A row with no categories is one that nobody has labelled yet, and is left out.
    """
    fields = {"id": FIELDS["id"], "categories": ("category", "labels", "label")}
    fields |= dict.fromkeys(per, ())
    table = read_table(path, fields, required=list(fields), encoding=encoding)
    table.refuse_problems()
    numbers = snapshot_of(project).frame.select("id", "place")
    rows = table.rows.select(ROW, *fields).drop_nulls("categories")
    rows = rows.join(numbers, on="id", how="left", maintain_order="left")
    for field in ("id", *per):
        for row in rows.filter(pl.col(field).is_null())[ROW].head(1):
            raise InputError(f"Row {row} has no {field}.")
    for row, id in rows.filter(pl.col("place").is_null()).select(ROW, "id").head(1).iter_rows():
        raise InputError(f"Row {row}: the project has no place with the id {id!r}.")

    taxonomy, sets = taxonomy_of(project), {}
    for row, text in (
        rows.unique("categories", keep="first").select(ROW, "categories").sort(ROW).rows()
    ):
        try:
            sets[text] = taxonomy.resolve(split_list(text))
        except InputError as error:
            raise InputError(f"Row {row}: {error}") from None
    if not any(sets.values()):
        raise InputError("The file has no labels.")
    label = rows["categories"].cast(pl.Enum(list(sets))).to_physical()
    rows = rows.with_columns(list_column(list(sets.values())).gather(label))
    rows = rows.filter(pl.col("categories").list.len() > 0)
    rows = rows.unique(["place", "categories", *per], keep="first", maintain_order=True)
    for row, id in (
        rows.filter(~pl.struct("place", *per).is_first_distinct()).select(ROW, "id").head(1).rows()
    ):
        raise InputError(f"Row {row} gives {id!r} other categories than an earlier row does.")
    return rows.select("place", "categories", *per)
