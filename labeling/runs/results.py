"""Reading what a run computed."""

from pathlib import Path
from typing import Literal

import polars as pl
from django.db.models import QuerySet

from labeling.prepared import first, prepared
from labeling.projects.models import Project
from labeling.projects.taxonomy import shape_of, taxonomy_of
from labeling.runs.models import Run
from labeling.storage import Memo
from modeling import metrics
from modeling.errors import InputError

# `places` holds the names and imported categories that the run saw, and `queue` their order.
Table = Literal["places", "votes", "weak-labels", "predictions", "suggestions", "queue", "words"]
# A run's fields that take milliseconds to decode.
BULKY = ("history", "scores", "weak_labels", "inputs")
_stored: Memo[pl.DataFrame] = Memo(owners=24)
_followed: Memo[pl.DataFrame] = Memo(owners=24)
_function_names: Memo[dict[int, str]] = Memo()


def active_run(project: Project) -> Run | None:
    if run := first(_active(project.pk)):
        run.project = project
    return run


@prepared
def _active(project: int) -> QuerySet[Run]:
    return Run.objects.defer(*BULKY).filter(project=project, active=True)


def require_active_run(project: Project) -> Run:
    run = active_run(project)
    if run is None:
        raise InputError("The project has no trained model yet. Train it first.")
    return run


def file_of(run: Run, name: str) -> Path:
    if not (run.folder / name).exists():
        raise InputError(f"The files of run {run.number} are gone. Retrain to make new ones.")
    return run.folder / name


def table_of(run: Run, name: Table) -> pl.DataFrame:
    """In today's categories, which may have been moved, merged or retired since the run.

    It is kept in memory, for one run of a project at a time. Suggestions come with the imported
    categories that the run saw, as `before`.
    """
    owner = run.project.uid, name

    def follow() -> pl.DataFrame:
        stored = _stored.get(owner, run.pk, lambda: read_table(run, name))
        table = _follow(run, name, stored)
        if name != "suggestions":
            return table
        return table.with_columns(before=table_of(run, "places")["categories"][table["place"]])

    return _followed.get(owner, (run.pk, shape_of(run.project)), follow)


def read_table(run: Run, name: Table, columns: list[str] | None = None) -> pl.DataFrame:
    """In the categories of the run's day."""
    return pl.read_parquet(file_of(run, f"{name}.parquet"), columns=columns, glob=False).rechunk()


def _follow(run: Run, name: Table, table: pl.DataFrame) -> pl.DataFrame:
    taxonomy = taxonomy_of(run.project)
    if name == "queue":
        return table
    if name == "words":
        return table.with_columns(taxonomy.follow_ids(table["category"])).drop_nulls("category")
    if name in ("places", "predictions"):  # row i is place i, so none may be left out
        return table.with_columns(taxonomy.follow(table["categories"]))
    return taxonomy.follow_labels(table)


def outcome_of(run: Run) -> pl.DataFrame:
    """place, categories: the run's places, if all of its suggestions were accepted."""
    places = _follow(run, "places", read_table(run, "places", ["categories"]))
    suggestions = read_table(run, "suggestions", ["place", "categories"])
    return metrics.applied(places, _follow(run, "suggestions", suggestions))


def function_names(run: Run) -> dict[int, str]:
    def read() -> dict[int, str]:
        return {function["id"]: function["name"] for function in run.inputs["functions"]}

    return _function_names.get(run.project.uid, run.pk, read)
