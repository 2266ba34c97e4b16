"""Labels that were made elsewhere."""

from pathlib import Path

import polars as pl
from django.contrib.auth.models import User
from django.db import transaction

from labeling.bulk import insert
from labeling.errors import Conflict
from labeling.gold.models import GoldPlace, GoldSet, Task
from labeling.gold.sets import create_set
from labeling.gold.settling import batches, freeze, settle, store
from labeling.log.services import log
from labeling.places.labels import read_labels
from labeling.projects.models import Project
from labeling.review.deciding import label_places
from modeling.countries import country_code, country_name
from modeling.errors import InputError

KINDS = ["reviewed", "gold", "annotations"]
MAX_NAME = 150


def import_labels(
    project: Project,
    path: Path,
    kind: str,
    *,
    name: str = "",
    culture: str = "",
    encoding: str = "",
    by: User | None = None,
) -> tuple[str, GoldSet | None]:
    """Gives a sentence on what was done, and the set that the labels went to.

    A file adds to what earlier ones brought to the set, and replaces what it labels again.
    """
    per = ["annotator"] if kind == "annotations" else []
    labels = read_labels(project, path, per=per, encoding=encoding)
    with transaction.atomic():
        gold_set = None
        if kind != "reviewed":
            code = country_code(culture) if culture else ""
            gold_set = _set_for(project, kind, name.strip(), code)
            labels = _add_places(gold_set, labels)
        if gold_set is None:
            if name or culture:
                raise InputError("Reviewed labels belong to no gold set and no culture.")
            label_places(project, labels, by=by)
            done = f"Reviewed labels imported: {labels.height:,}."
        elif kind == "annotations":
            _add_answers(gold_set, labels)
            done = f"Annotations imported into {gold_set}: {labels.height:,}."
        else:
            rows = labels.select("gold_place_id", "categories").iter_rows()
            store(((id, GoldPlace.State.DECIDED, tuple(label)) for id, label in rows), by)
            done = f"Gold labels imported into {freeze(gold_set, by=by)}: {labels.height:,}."
        log(project, done)
    return done, gold_set


def _set_for(project: Project, kind: str, name: str, culture: str) -> GoldSet:
    project.lock()
    name = name or f"Imported {kind}" + (f" for {country_name(culture)}" if culture else "")
    gold_set = project.gold_sets.filter(name=name).first()
    if gold_set is None:
        return create_set(project, name=name, culture=culture, phase=GoldSet.Phase.IMPORTED)
    if gold_set.phase != GoldSet.Phase.IMPORTED:
        raise Conflict(f"{name!r} is annotated here. Import into a set of another name.")
    if culture and culture != gold_set.culture:
        raise Conflict(f"{name!r} is not a set for {country_name(culture)}.")
    gold_set.lock()
    return gold_set


def _add_places(gold_set: GoldSet, labels: pl.DataFrame) -> pl.DataFrame:
    """Gives the labels with the `gold_place_id` of each."""

    def known() -> pl.DataFrame:
        rows = list(gold_set.places.values_list("place", "pk"))
        return pl.DataFrame(rows, {"place": pl.UInt32, "gold_place_id": pl.Int64}, orient="row")

    new = labels.select("place").unique().join(known(), on="place", how="anti").sort("place")
    insert(GoldPlace, new.with_columns(gold_set_id=gold_set.pk))
    gold_set.size += new.height
    gold_set.save(update_fields=["size"])
    return labels.join(known(), on="place")


def _add_answers(gold_set: GoldSet, labels: pl.DataFrame) -> None:
    as_json = pl.format("[{}]", pl.col("categories").cast(pl.List(pl.String)).list.join(", "))
    for (name,), answers in labels.sort("annotator", "place").group_by(
        "annotator", maintain_order=True
    ):
        if len(name) > MAX_NAME:
            raise InputError(f"The annotator {name[:40]!r}… has over {MAX_NAME} characters.")
        annotator, new = gold_set.annotators.get_or_create(name=name, counts=True)
        for batch in () if new else batches(answers["gold_place_id"].to_list()):
            annotator.tasks.filter(gold_place__in=batch).delete()
        rows = answers.select(
            "gold_place_id",
            categories=as_json,
            annotator_id=annotator.pk,
            state=pl.lit(Task.State.ANSWERED.value),
        )
        insert(Task, rows)
    settle(gold_set, gold_set.places.all())
