"""Labels that were made elsewhere."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import TypedDict

import polars as pl
from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import QuerySet

from labeling.bulk import as_json, insert_in_batches
from labeling.errors import Conflict
from labeling.gold.drafts import drafting, publish
from labeling.gold.models import GoldPlace, GoldSet, Status, Task
from labeling.gold.services import labels_in, numbers_in
from labeling.gold.settling import batches, keep_version, next_version, settle_in_batches, store
from labeling.log.services import log
from labeling.places.labels import read_labels
from labeling.projects.models import Project
from labeling.review.deciding import labelling
from modeling.countries import country_code, country_name
from modeling.errors import InputError
from modeling.progress import Progress, silent

KINDS = ["reviewed", "gold", "annotations"]
MAX_NAME = 150
DECIDED = GoldPlace.State.DECIDED


class Imported(TypedDict):
    detail: str
    id: int | None


@contextmanager
def importing(
    project: Project,
    path: Path,
    kind: str,
    *,
    name: str = "",
    culture: str = "",
    encoding: str = "",
    by: User | None = None,
    progress: Progress = silent,
) -> Iterator[Imported]:
    """Gives a sentence on what was done, and the set's id, in the transaction that publishes it.

    A file adds to what earlier ones brought to the set, and replaces what it labels again.
    """

    def done(what: str, gold_set: GoldSet | None = None) -> Imported:
        detail = f"{what}: {labels.height:,}."
        log(project, detail)
        return {"detail": detail, "id": gold_set.pk if gold_set else None}

    progress("Reading the file", 0)
    per = ["annotator"] if kind == "annotations" else []
    labels = read_labels(project, path, per=per, encoding=encoding)
    if kind == "reviewed":
        if name or culture:
            raise InputError("Reviewed labels belong to no gold set and no culture.")
        with labelling(project, labels, by=by, progress=progress):
            yield done("Reviewed labels imported")
        return
    rows, version = labels.with_columns(text=as_json(pl.col("categories"))), None
    with _set_for(project, kind, name.strip(), culture and country_code(culture)) as gold_set:
        if kind == "gold":
            _add_labels(gold_set, rows, by, progress)
            version = next_version(gold_set, by=by)
        else:
            _add_answers(gold_set, rows, progress)
        with transaction.atomic():
            if gold_set.status == Status.DRAFT:
                publish(gold_set)
            if version:
                yield done(f"Gold labels imported into {keep_version(version)}", gold_set)
            else:
                yield done(f"Annotations imported into {gold_set}", gold_set)


@contextmanager
def _set_for(project: Project, kind: str, name: str, culture: str) -> Iterator[GoldSet]:
    """A draft, or else a set that people can see, which must change in one transaction."""
    name = name or f"Imported {kind}" + (f" for {country_name(culture)}" if culture else "")
    gold_set = project.gold_sets.filter(name=name).first()
    if gold_set is None:
        with drafting(project, name=name, culture=culture, phase=GoldSet.Phase.IMPORTED) as draft:
            yield draft
        return
    if gold_set.phase != GoldSet.Phase.IMPORTED:
        raise Conflict(f"{name!r} is annotated here. Import into a set of another name.")
    if culture and culture != gold_set.culture:
        raise Conflict(f"{name!r} is not a set for {country_name(culture)}.")
    with transaction.atomic():
        project.lock()
        gold_set.lock()
        yield gold_set


def _ids(gold_set: GoldSet) -> pl.DataFrame:
    return numbers_in(gold_set.places.all(), place="place", gold_place_id="pk")


def _add_places(gold_set: GoldSet, rows: pl.DataFrame, progress: Progress) -> None:
    """Those that the set lacks, from rows with a `GoldPlace`'s columns."""
    new = rows.join(_ids(gold_set), on="place", how="anti").sort("place")
    new = new.with_columns(gold_set_id=gold_set.pk)
    insert_in_batches(GoldPlace, new, partial(progress, "Saving places"))
    gold_set.size += new.height
    gold_set.save(update_fields=["size"])


def _unlike(
    rows: pl.DataFrame, stored: QuerySet[GoldPlace] | QuerySet[Task], id: str
) -> pl.DataFrame:
    """The rows whose label is not stored just so. A corrected file then has little to write."""
    same = labels_in(stored, id).rename({"place": "gold_place_id"})
    return rows.join(same, on=same.columns, how="anti", maintain_order="left")


def _add_labels(gold_set: GoldSet, rows: pl.DataFrame, by: User | None, progress: Progress) -> None:
    decided = gold_set.places.filter(state=DECIDED)
    changed = _unlike(rows.join(_ids(gold_set), on="place"), decided, "pk")
    pairs = changed.select("gold_place_id", "categories").iter_rows()
    store(((id, DECIDED, tuple(label)) for id, label in pairs), by)
    new = rows.select("place", categories="text", state=pl.lit(DECIDED.value))
    _add_places(gold_set, new.with_columns(decided_by_id=by.pk) if by else new, progress)


def _add_answers(gold_set: GoldSet, rows: pl.DataFrame, progress: Progress) -> None:
    names = rows["annotator"].unique().sort()
    for name in names.filter(names.str.len_chars() > MAX_NAME).head(1):
        raise InputError(f"The annotator {name[:40]!r}… has over {MAX_NAME} characters.")
    _add_places(gold_set, rows.select("place").unique(), progress)
    rows = rows.join(_ids(gold_set), on="place").sort("annotator", "gold_place_id")
    changed = []
    for (name,), answers in rows.group_by("annotator", maintain_order=True):
        annotator, new = gold_set.annotators.get_or_create(name=name, counts=True)
        if not new:
            answers = _unlike(answers, annotator.tasks.all(), "gold_place")
            for ids in batches(answers["gold_place_id"].to_list()):
                annotator.tasks.filter(gold_place__in=ids).delete()
        changed.append(
            answers.select("gold_place_id", categories="text", annotator_id=annotator.pk)
        )
    tasks = pl.concat(changed).with_columns(state=pl.lit(Task.State.ANSWERED.value))
    insert_in_batches(Task, tasks, partial(progress, "Saving answers"))
    settle_in_batches(gold_set, tasks["gold_place_id"].unique().sort().to_list(), progress)
