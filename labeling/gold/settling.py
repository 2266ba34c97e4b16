"""From answers to labels, and from labels to frozen versions."""

import json
from collections.abc import Iterable, Iterator, Sequence
from functools import cache

import polars as pl
from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import OuterRef, Q, QuerySet, Subquery, TextField
from django.db.models.functions import Cast

from labeling.bulk import MOST_PARAMETERS, Joined, Listed, batch, frame_of, update
from labeling.errors import Conflict
from labeling.gold.models import (
    GUIDELINE_ANNOTATORS,
    SCORES,
    GoldPlace,
    GoldSet,
    Status,
    Task,
    Version,
)
from labeling.log.services import log
from labeling.projects.taxonomy import taxonomy_of
from modeling.progress import Progress, silent

State = GoldPlace.State
Label = tuple[int, ...]


def batches(ids: Sequence[int]) -> Iterator[Sequence[int]]:
    return (ids[start : start + MOST_PARAMETERS] for start in range(0, len(ids), MOST_PARAMETERS))


def outcome(answers: Sequence[Label], wanted: int) -> tuple[State, Label]:
    """Only a unanimous label settles by itself. An empty answer is "cannot tell".

    >>> outcome([(1,), (1,)], 2)[1], outcome([(1,), (1,), (2,)], 3)[0].value
    ((1,), 'disputed')
    """
    if len(answers) < wanted:
        return State.WAITING, ()
    if len(set(answers)) == 1 and answers[0]:
        return State.AGREED, answers[0]
    return State.DISPUTED, ()


def settle(gold_set: GoldSet, places: QuerySet[GoldPlace]) -> None:
    """Brings places in line with the answers that count. An adjudicator's decision stands."""
    counted = Task.objects.filter(
        # The reference is what the others are measured by, so their answers have no say in it.
        Q(gold_place__reference=False) | Q(annotator__guideline=True),
        gold_place=OuterRef("pk"),
        state=Task.State.ANSWERED,
        annotator__counts=True,
    )
    answers = counted.values("gold_place").annotate(all=Joined("categories")).values("all")
    taxonomy = taxonomy_of(gold_set.project)
    # Writers wait for this, and a large set has few distinct answers: each is followed once.
    current = cache(lambda answer: tuple(taxonomy.current(answer)))

    @cache
    def outcome_of(given: str | None, reference: bool) -> tuple[str, str | None]:
        labels = [current(tuple(one)) for one in json.loads(f"[{given or ''}]")]
        state, label = outcome(labels, GUIDELINE_ANNOTATORS if reference else gold_set.overlap)
        return state.value, _as_json(label)

    rows = places.exclude(state=State.DECIDED).values_list(
        "pk", Subquery(answers), "reference", "state", Cast("categories", TextField())
    )
    changed = [
        (*now, id)
        for id, given, reference, state, label in rows
        if (now := outcome_of(given, reference)) != (state, label)
    ]
    update(GoldPlace, ["state", "categories"], changed)


def settle_in_batches(gold_set: GoldSet, ids: Sequence[int], progress: Progress = silent) -> None:
    for number, part in enumerate(batches(ids)):
        progress("Comparing answers", number * MOST_PARAMETERS / len(ids))
        with batch():
            if gold_set.status != Status.DRAFT:
                gold_set.lock()
            settle(gold_set, GoldPlace.objects.filter(pk__in=part))


def store(outcomes: Iterable[tuple[int, State, Label]], by: User | None = None) -> None:
    as_json, decider = cache(_as_json), by and by.pk
    rows = [(state.value, as_json(label), decider, id) for id, state, label in outcomes]
    update(GoldPlace, ["state", "categories", "decided_by_id"], rows)


def _as_json(label: Label) -> str | None:
    return json.dumps(label) if label else None


@transaction.atomic
def freeze(gold_set: GoldSet, *, by: User | None) -> Version:
    gold_set.lock()
    return keep_version(next_version(gold_set, by=by))


def next_version(gold_set: GoldSet, *, by: User | None) -> Version:
    """The next version, not yet saved, or the last one if nothing has changed since.

    Places that still wait for answers may be left for later, since work goes in a random order.
    Disputed ones may not: without them the version would hold only the easy places.
    """
    if gold_set.phase == GoldSet.Phase.GUIDELINE:
        raise Conflict("Start the main phase first.")
    if disputed := gold_set.places.filter(state=State.DISPUTED).count():
        raise Conflict(f"Adjudicate the disputed places first. There are {disputed:,}.")
    labels, last = current_labels(gold_set), last_version(gold_set)
    if not labels:
        raise Conflict("No place has a label yet.")
    changed = changes(last, labels)
    if last and not changed:
        return last
    return Version(
        gold_set=gold_set,
        number=last.number + 1 if last else 1,
        size=len(labels),
        changed=changed,
        by=by,
        labels=list(labels.items()),
    )


def keep_version(version: Version) -> Version:
    if version.pk is None:
        version.save()
        log(version.gold_set.project, f"Froze {version}.")
    return version


def current_labels(gold_set: GoldSet) -> dict[int, list[int]]:
    columns = Listed("place"), Listed(Cast("categories", TextField()))
    [listed] = gold_set.places.filter(SCORES).values_list(*columns)
    rows = frame_of(listed, {"place": pl.UInt32, "text": pl.String}).sort("place")
    read = cache(json.loads)
    return {place: label for place, text in rows.iter_rows() if (label := read(text))}


def last_version(gold_set: GoldSet) -> Version | None:
    return gold_set.versions.order_by("number").last()


def changes(version: Version | None, labels: dict[int, list[int]]) -> int:
    before = dict(version.labels) if version else {}
    if labels == before:  # as it mostly is, and then this is much quicker
        return 0
    return sum(labels.get(place) != before.get(place) for place in labels | before)
