"""Handing in, the gate, and revision rounds."""

import random
from math import ceil

import polars as pl
from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from labeling.errors import Conflict
from labeling.gold.annotating import annotator_in, has_work, is_on_duty
from labeling.gold.models import SCORES, Annotator, GoldSet, Status, Task
from labeling.gold.services import labels_in
from labeling.gold.settling import batches, settle, settle_in_batches
from labeling.projects.taxonomy import taxonomy_of
from modeling.agreement import against

DECOYS = 3
ENOUGH_REFERENCES = 20
ROUNDING = 1e-9


def reference_of(gold_set: GoldSet) -> pl.DataFrame:
    """The reference labels, with the id of each `GoldPlace` as its `place`."""
    labelled = gold_set.places.filter(SCORES, reference__in=[True])
    return taxonomy_of(gold_set.project).follow_labels(labels_in(labelled, "pk"))


def hand_in(gold_set: GoldSet, user: User) -> None:
    """Makes their answers final and measures them. Then they count, or come back for revision."""
    _measure(gold_set, user)
    settle_passed(gold_set.annotators.filter(user=user))


def settle_passed(annotators: QuerySet[Annotator]) -> None:
    """After the gate's transaction, since it may be thousands of places. Until then they wait.

    Housekeeping calls this too, for a hand-in that was interrupted.
    """
    for annotator in annotators.filter(unsettled=True, gold_set__status=Status.LIVE):
        given = annotator.tasks.filter(state=Task.State.ANSWERED)
        settle_in_batches(annotator.gold_set, sorted(given.values_list("gold_place", flat=True)))
        annotator.unsettled = False
        annotator.save(update_fields=["unsettled"])


@transaction.atomic
def _measure(gold_set: GoldSet, user: User) -> None:
    gold_set.lock()
    annotator = annotator_in(gold_set, user)
    if annotator.counts or not is_on_duty(annotator):
        raise Conflict("You have nothing to hand in.")
    if has_work(annotator):
        raise Conflict("Some places still wait for your answer.")
    given = annotator.tasks.filter(state=Task.State.ANSWERED)
    answers = _answers(gold_set, given)
    reference = reference_of(gold_set).join(answers, on="place", how="semi")
    if reference.is_empty():
        raise Conflict("No reference place is left to measure you by. Tell an admin.")
    f1, scores = against(reference, answers)
    bar = gold_set.gate - ROUNDING
    weak = scores.filter(pl.col("f1") < bar).sort("f1", "category")["category"].to_list()
    annotator.counts, annotator.locked_at = f1 >= bar, timezone.now()
    annotator.unsettled = annotator.counts
    annotator.save(update_fields=["counts", "unsettled", "locked_at"])
    if not annotator.counts:
        for batch in batches(_to_revise(annotator, answers, reference, weak)):
            given.filter(gold_place__in=batch).update(
                state=Task.State.REVISE, at=annotator.locked_at
            )
    annotator.rounds.create(
        number=annotator.rounds.count() + 1,
        f1=f1,
        places=reference.height,
        passed=annotator.counts,
        weak=[] if annotator.counts else weak,
    )


def measure_leaver(annotator: Annotator) -> None:
    """The answers of one who leaves early count if enough reference places vouch for them.

    The caller holds the set's lock.
    """
    gold_set = annotator.gold_set
    given = annotator.tasks.filter(state=Task.State.ANSWERED)
    # Their mistakes came back for revision, and leaving those undone must not pass them.
    answers = _answers(gold_set, annotator.tasks.all() if annotator.rounds.exists() else given)
    whole = reference_of(gold_set)
    reference = whole.join(answers, on="place", how="semi")
    if reference.is_empty() or reference.height < min(ENOUGH_REFERENCES, ceil(whole.height / 2)):
        return
    f1, _ = against(reference, answers)
    if f1 >= gold_set.gate - ROUNDING:
        annotator.counts = True
        annotator.save(update_fields=["counts"])
        settle(gold_set, gold_set.places.filter(pk__in=given.values("gold_place")))
        number = annotator.rounds.count() + 1
        annotator.rounds.create(number=number, f1=f1, places=reference.height, passed=True, weak=[])


def _answers(gold_set: GoldSet, tasks: QuerySet[Task]) -> pl.DataFrame:
    return taxonomy_of(gold_set.project).follow_labels(labels_in(tasks, "gold_place"))


def _to_revise(
    annotator: Annotator, answers: pl.DataFrame, reference: pl.DataFrame, weak: list[int]
) -> list[int]:
    """Every "cannot tell" and every answer that names a weak category, right or wrong.

    The other mistakes must come back too, or the gate could be out of reach. They are hidden among
    decoys, which are drawn alike in each round so that comparing rounds tells little.
    """
    given = pl.col("categories")
    suspect = (given.list.len() == 0) | given.list.eval(pl.element().is_in(weak)).list.any()
    rest = answers.filter(~suspect).join(reference, on="place", how="left", suffix="_right")
    mistakes = set(rest.filter(given != pl.col("categories_right"))["place"])
    harmless = set(rest["place"]) - mistakes
    order = answers["place"].to_list()
    random.Random(f"{annotator.gold_set.project.uid}{annotator.pk}").shuffle(order)
    decoys = [place for place in order if place in harmless][: DECOYS * len(mistakes)]
    return [*answers.filter(suspect)["place"], *mistakes, *decoys]
