"""Labels that were made elsewhere."""

from collections.abc import Iterator
from pathlib import Path

import polars as pl
from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import QuerySet

from labeling.bulk import insert
from labeling.errors import Conflict
from labeling.gold.models import Annotator, GoldPlace, GoldSet, Task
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
# Other writers wait for one batch, and not for the whole file.
BATCH = 5000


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

    A file adds to what earlier ones brought to the set, and replaces what it labels again. All of
    it is checked first. Each batch is then saved as if it were a file of its own.
    """
    if kind == "reviewed" and (name or culture):
        raise InputError("Reviewed labels belong to no gold set and no culture.")
    per = ["annotator"] if kind == "annotations" else []
    labels = read_labels(project, path, per=per, encoding=encoding)
    if kind == "reviewed":
        for batch in labels.iter_slices(BATCH):
            label_places(project, batch, by=by)
        done = f"Reviewed labels imported: {labels.height:,}."
        log(project, done)
        return done, None

    for annotator in labels["annotator"].unique() if per else ():
        if len(annotator) > MAX_NAME:
            raise InputError(f"The annotator {annotator[:40]!r}… has over {MAX_NAME} characters.")
    gold_set = _set_for(project, kind, name.strip(), country_code(culture) if culture else "")
    if kind == "gold":
        _refuse_other_disputes(gold_set, labels)
    for batch in _whole_places(labels):
        with transaction.atomic():
            gold_set.lock()
            rows = _add_places(gold_set, batch)
            if kind == "annotations":
                _add_answers(gold_set, rows)
            else:
                labelled = rows.select("gold_place_id", "categories").iter_rows()
                store(((id, GoldPlace.State.DECIDED, tuple(label)) for id, label in labelled), by)
    if kind == "annotations":
        done = f"Annotations imported into {gold_set}: {labels.height:,}."
    else:
        done = f"Gold labels imported into {freeze(gold_set, by=by)}: {labels.height:,}."
    log(project, done)
    return done, gold_set


def _whole_places(labels: pl.DataFrame) -> Iterator[pl.DataFrame]:
    """Batches in the order of places. A place settles on its answers, so they stay together."""
    batch = (pl.col("place").rank("min") - 1) // BATCH
    for _, rows in labels.sort("place").group_by(batch, maintain_order=True):
        yield rows


def _refuse_other_disputes(gold_set: GoldSet, labels: pl.DataFrame) -> None:
    """They would keep the set from being frozen, once the labels were saved."""
    disputed = gold_set.places.filter(state=GoldPlace.State.DISPUTED)
    if left := set(disputed.values_list("place", flat=True)).difference(labels["place"]):
        raise Conflict(f"Adjudicate the disputed places first. There are {len(left):,}.")


def _around(gold_set: GoldSet, labels: pl.DataFrame) -> QuerySet[GoldPlace]:
    return gold_set.places.filter(place__range=(labels["place"][0], labels["place"][-1]))


@transaction.atomic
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
    return gold_set


def _add_places(gold_set: GoldSet, labels: pl.DataFrame) -> pl.DataFrame:
    """Gives the labels with the `gold_place_id` of each."""

    def known() -> pl.DataFrame:
        rows = list(_around(gold_set, labels).values_list("place", "pk"))
        return pl.DataFrame(rows, {"place": pl.UInt32, "gold_place_id": pl.Int64}, orient="row")

    new = labels.select("place").unique().join(known(), on="place", how="anti").sort("place")
    insert(GoldPlace, new.with_columns(gold_set_id=gold_set.pk))
    gold_set.size += new.height
    gold_set.save(update_fields=["size"])
    return labels.join(known(), on="place", maintain_order="left")


def _add_answers(gold_set: GoldSet, labels: pl.DataFrame) -> None:
    as_json = pl.format("[{}]", pl.col("categories").cast(pl.List(pl.String)).list.join(", "))
    known = dict(gold_set.annotators.values_list("name", "pk"))
    for (name,), answers in labels.group_by("annotator"):
        for batch in batches(answers["gold_place_id"].to_list()) if name in known else ():
            Task.objects.filter(annotator=known[name], gold_place__in=batch).delete()
    names = labels["annotator"].unique().sort()
    new = [Annotator(gold_set=gold_set, name=one, counts=True) for one in names if one not in known]
    known |= {one.name: one.pk for one in Annotator.objects.bulk_create(new)}
    rows = labels.select(
        "gold_place_id",
        categories=as_json,
        annotator_id=pl.col("annotator").replace_strict(known, return_dtype=pl.Int64),
        state=pl.lit(Task.State.ANSWERED.value),
    )
    insert(Task, rows)
    settle(gold_set, _around(gold_set, labels))
