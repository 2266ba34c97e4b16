"""Drawing a set, choosing who annotates it, and moving it on to the main phase."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import partial

import numpy as np
import polars as pl
from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import Q, QuerySet
from django.utils import timezone

from labeling.bulk import insert_in_batches
from labeling.errors import Conflict
from labeling.gold.annotating import release
from labeling.gold.drafts import drafting, publish
from labeling.gold.gate import measure_leaver
from labeling.gold.models import GUIDELINE_ANNOTATORS, SCORES, Annotator, GoldPlace, GoldSet, Task
from labeling.gold.services import gold_places
from labeling.gold.settling import settle
from labeling.log.services import log
from labeling.places.snapshot import snapshot_of
from labeling.projects.models import Project, Role
from modeling.countries import country_code
from modeling.errors import InputError
from modeling.functions.labels import distinct_rows
from modeling.progress import Progress, silent


def stratified(places: pl.DataFrame, strata: Sequence[str], size: int, seed: int) -> pl.Series:
    """Place numbers in a random order. Each stratum has its share of them, to within one."""
    random, count = np.random.default_rng(seed), places.height
    # Sorting numbers is several times quicker than sorting each place's list of categories.
    distinct, position = distinct_rows(places.select(strata))
    stratum = np.argsort(distinct.select(pl.arg_sort_by(strata)).to_series().to_numpy())[position]
    lot = random.permutation(count)
    ranked = np.sort(stratum * count + lot)
    # Even steps through the strata laid end to end, so that a tiny stratum has its chance too.
    steps = (random.integers(count) + np.arange(size) * count) // size
    holder = np.empty_like(lot)
    holder[lot] = np.arange(count)
    return places["place"].gather(holder[ranked[random.permutation(steps)] % count])


def drawable(project: Project) -> pl.DataFrame:
    taken = pl.col("place").is_in(pl.Series(gold_places(project)).implode())
    places = snapshot_of(project).frame.select("place", "categories", "country", "retired")
    return places.filter(~taken, ~pl.col("retired"))


@contextmanager
def drawing(
    project: Project,
    *,
    name: str,
    size: int,
    seed: int,
    by_country: bool,
    culture: str,
    reference_percent: int,
    overlap: int,
    gate: float,
    guideline_annotators: Sequence[str],
    annotators: Sequence[str],
    progress: Progress = silent,
) -> Iterator[GoldSet]:
    """Draws from the places that are in no set yet. The block joins the publishing transaction."""
    progress("Choosing places", 0)
    places = drawable(project)
    if size > places.height:
        raise InputError(f"Only {places.height:,} places are in no gold set. Draw fewer.")
    if len(set(guideline_annotators)) != GUIDELINE_ANNOTATORS:
        raise InputError("Choose exactly two annotators for the guideline phase.")
    if len(set(annotators)) < overlap:
        raise InputError(f"An overlap of {overlap} needs as many annotators in the main phase.")
    with drafting(
        project,
        name=name,
        culture=country_code(culture) if culture else "",
        phase=GoldSet.Phase.GUIDELINE,
        size=size,
        references=max(1, round(size * reference_percent / 100)),
        seed=seed,
        by_country=by_country,
        overlap=overlap,
        gate=gate,
    ) as gold_set:
        strata = ["categories", "country"] if by_country else ["categories"]
        reference = pl.int_range(pl.len()) < gold_set.references
        free = pl.when(reference).then(0).otherwise(overlap)
        rows = stratified(places, strata, size, seed).to_frame()
        rows = rows.with_columns(gold_set_id=gold_set.pk, reference=reference, free=free)
        insert_in_batches(GoldPlace, rows, partial(progress, "Saving places"))
        with transaction.atomic():
            project.lock()
            if np.isin(rows["place"], gold_places(project), kind="table").any():
                raise Conflict("Another set has just taken some of these places. Draw again.")
            publish(gold_set)
            for username in dict.fromkeys(guideline_annotators):
                add_annotator(gold_set, username, guideline=True)
            for username in dict.fromkeys(annotators):
                add_annotator(gold_set, username, guideline=False)
            yield gold_set


def people_of(project: Project) -> QuerySet[User]:
    members = project.memberships.values("user")
    return User.objects.filter(Q(pk__in=members) | Q(is_superuser=True)).order_by("username")


@transaction.atomic
def add_annotator(gold_set: GoldSet, username: str, *, guideline: bool) -> None:
    """A guideline annotator may join the main phase too. They made the reference: no gate."""
    gold_set.lock()
    user = people_of(gold_set.project).filter(username=username).first()
    if user is None:
        raise InputError(f"{username!r} is not a member of this project.")
    if gold_set.phase == GoldSet.Phase.IMPORTED:
        raise Conflict("This set was annotated elsewhere.")
    phase = "guideline" if guideline else "main"
    log(gold_set.project, f"Added {username} to the {phase} phase of {gold_set}.")
    active = gold_set.annotators.filter(removed=False)
    if not guideline and active.filter(user=user, main=False).update(main=True):
        return
    if gold_set.annotators.filter(name=user.username).exists():
        raise Conflict(f"{username} has had a part in this set already.")
    if gold_set.seen_by.contains(user):
        raise Conflict(f"{username} has seen answers in this set, so cannot annotate it blind.")
    full = active.filter(guideline=True).count() >= GUIDELINE_ANNOTATORS
    if guideline and (full or gold_set.phase != GoldSet.Phase.GUIDELINE):
        raise Conflict("The guideline phase has had its two annotators.")
    gold_set.annotators.create(
        user=user, name=user.username, guideline=guideline, main=not guideline, counts=guideline
    )
    if gold_set.phase == GoldSet.Phase.GUIDELINE:
        _keep_an_adjudicator(gold_set)


def _keep_an_adjudicator(gold_set: GoldSet) -> None:
    project = gold_set.project
    plain = project.memberships.filter(role=Role.ANNOTATOR, user__is_superuser=False)
    gated = gold_set.annotators.filter(counts=False, removed=False, user__isnull=False)
    adjudicators = people_of(project).exclude(pk__in=plain.values("user"))
    if not adjudicators.exclude(pk__in=gated.values("user")).exists():
        raise InputError(
            "Nobody could adjudicate the reference, since every reviewer would be measured by it. "
            "Leave a reviewer or an admin out of the main phase, or put one in both phases."
        )


@transaction.atomic
def remove_annotator(annotator: Annotator) -> None:
    """Their places go back to the pool, but for answers that count or now pass the gate."""
    gold_set = annotator.gold_set
    gold_set.lock()
    annotator.refresh_from_db()
    if gold_set.phase == GoldSet.Phase.IMPORTED:
        raise Conflict("This set was annotated elsewhere.")
    if gold_set.phase == GoldSet.Phase.GUIDELINE:
        # Whoever takes their place labels the whole reference anew.
        annotator.counts = False
        annotator.tasks.update(state=Task.State.SKIPPED)
        settle(gold_set, gold_set.places.filter(reference=True))
    elif not annotator.counts and not annotator.removed:
        measure_leaver(annotator)
    tasks = annotator.tasks.all()
    release(tasks.exclude(state=Task.State.ANSWERED) if annotator.counts else tasks)
    annotator.removed = True
    annotator.save(update_fields=["removed", "counts"])
    log(gold_set.project, f"Removed {annotator} from {gold_set}.")


@transaction.atomic
def start_main_phase(gold_set: GoldSet) -> None:
    gold_set.lock()
    if gold_set.phase != GoldSet.Phase.GUIDELINE:
        raise Conflict("This set is not in its guideline phase.")
    references = gold_set.places.filter(reference=True)
    unsettled = [GoldPlace.State.WAITING, GoldPlace.State.DISPUTED]
    if left := references.filter(state__in=unsettled).count():
        raise Conflict(f"Settle every reference place first. There are {left:,} to go.")
    if not references.filter(SCORES).exists():
        raise Conflict("Every reference place is left out, so nobody could pass the gate.")
    gold_set.annotators.update(locked_at=timezone.now())
    gold_set.phase = GoldSet.Phase.MAIN
    gold_set.save(update_fields=["phase"])
    log(gold_set.project, f"Started the main phase of {gold_set}.")
