"""Handing out tasks and taking answers. Every write holds the set's lock."""

import random
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import datetime, timedelta

from django.contrib.auth.models import User
from django.core.exceptions import PermissionDenied
from django.db import transaction
from django.db.models import Count, Exists, F, OuterRef, Q, QuerySet, Subquery
from django.db.models.functions import Coalesce
from django.utils import timezone

from labeling.errors import Conflict
from labeling.gold.models import SCORES, Annotator, GoldPlace, GoldSet, Task
from labeling.gold.settling import settle
from labeling.prepared import first, prepared

State = Task.State
ABANDONED_AFTER = timedelta(minutes=30)


def part_of(gold_set: GoldSet, user: User) -> Annotator | None:
    if annotator := first(_parts(gold_set.pk, user.pk)):
        annotator.gold_set = gold_set
    return annotator


@prepared
def _parts(gold_set: int, user: int) -> QuerySet[Annotator]:
    return with_team(
        Annotator.objects.filter(gold_set=gold_set, user=user, removed=False)
    ).order_by("pk")


def with_team(annotators: QuerySet[Annotator]) -> QuerySet[Annotator]:
    """In the same query, which saves one while others wait for the lock."""
    team = Annotator.objects.filter(gold_set=OuterRef("gold_set"), main=True, removed=False)
    size = team.values("gold_set").annotate(size=Count("pk")).values("size")
    return annotators.annotate(team=Coalesce(Subquery(size), 0))  # type: ignore[no-redef]


def annotator_in(gold_set: GoldSet, user: User) -> Annotator:
    if annotator := part_of(gold_set, user):
        return annotator
    raise PermissionDenied("You are not an annotator of this set.")


def is_on_duty(annotator: Annotator) -> bool:
    in_guideline = annotator.gold_set.phase == GoldSet.Phase.GUIDELINE
    return annotator.guideline if in_guideline else annotator.main


def workload(annotator: Annotator) -> tuple[int, int]:
    """The reference places that fall to them, and an even share of the other places."""
    gold_set = annotator.gold_set
    if gold_set.phase == GoldSet.Phase.GUIDELINE or not annotator.main:
        return gold_set.references, 0
    answers = (gold_set.size - gold_set.references) * gold_set.overlap
    return gold_set.references, answers // max(annotator.team, gold_set.overlap)


@contextmanager
def at_work(gold_set: GoldSet, user: User) -> Iterator[Annotator]:
    """One transaction under the set's lock, in which to `answer`, `skip` and get a `next_task`."""
    with _turn(gold_set):
        yield annotator_in(gold_set, user)


@contextmanager
def _turn(gold_set: GoldSet) -> Iterator[None]:
    """Holds the set's lock, with abandoned tasks back in the pool."""
    long_ago = timezone.now() - ABANDONED_AFTER
    any_abandoned = _any_open_since(gold_set.pk, long_ago)  # others need not wait for this
    with transaction.atomic():
        gold_set.lock()
        if any_abandoned:
            release(_open_since(gold_set.pk, long_ago))
        yield


def next_task(annotator: Annotator) -> Task | None:
    """Asking again gives the same task, until it is answered, skipped or abandoned."""
    task = _upcoming(annotator)
    if task and task.state == State.SKIPPED:
        place = task.gold_place
        _hold(place)
        task.state, task.at = State.OPEN, timezone.now()
        task.save()
        cursor = "last_reference" if place.reference else "last_ordinary"
        setattr(annotator, cursor, max(getattr(annotator, cursor), place.pk))
        annotator.save(update_fields=[cursor])
    return task


def has_work(annotator: Annotator) -> bool:
    with _turn(annotator.gold_set):
        return _upcoming(annotator) is not None


def awaits(annotator: Annotator | None) -> bool:
    """Whether they have something to answer, or to hand in."""
    if annotator is None or not is_on_duty(annotator):
        return False
    return not annotator.counts or has_work(annotator)


def _upcoming(annotator: Annotator) -> Task | None:
    """The task that they have open, else one to revise, a new one, or one that they skipped."""
    if not is_on_duty(annotator):
        return None
    if task := first(_unfinished(annotator.pk)):
        return task
    if place := _new_place(annotator):
        return Task(annotator=annotator, gold_place=place, state=State.SKIPPED, note="")
    wanted = Q(gold_place__reference=True) | Q(gold_place__free__gt=0)
    return _tasks(annotator.pk).filter(wanted, state=State.SKIPPED).first()


def _tasks(annotator: int) -> QuerySet[Task]:
    tasks = Task.objects.filter(annotator=annotator)
    return tasks.select_related("gold_place").order_by("at", "pk")


@prepared
def _unfinished(annotator: int) -> QuerySet[Task]:
    """The open one, which sorts first, or else the oldest to revise."""
    tasks = _tasks(annotator).filter(state__in=[State.OPEN, State.REVISE])
    return tasks.order_by("state", "at", "pk")[:1]


def _open_since(gold_set: int, since: datetime) -> QuerySet[Task]:
    team = Annotator.objects.filter(gold_set=gold_set).values("pk")
    return Task.objects.filter(annotator__in=team, state=State.OPEN, at__lt=since)


@prepared
def _any_open_since(gold_set: int, since: datetime) -> QuerySet[Task, int]:
    return _open_since(gold_set, since).values_list("pk", flat=True)[:1]


def _new_place(annotator: Annotator) -> GoldPlace | None:
    gold_set = annotator.gold_set
    if gold_set.phase == GoldSet.Phase.GUIDELINE:
        return first(_reference(gold_set.pk, annotator.pk, annotator.last_reference))
    sources = [(_ordinary, annotator.last_ordinary)]
    if not annotator.counts:
        # By lot, so that no rhythm marks the reference places.
        turn = random.choices([0, 1], workload(annotator))[0]
        sources.insert(turn, (_scoring_reference, annotator.last_reference))
    # What others gave back lies behind the cursor.
    for source, after in (*sources, (_ordinary, 0)):
        if place := first(source(gold_set.pk, annotator.pk, after)):
            return place
    return None


def _first_unseen(kind: Q) -> Callable[[int, int, int], list[GoldPlace]]:
    def query(gold_set: int, annotator: int, after: int) -> QuerySet[GoldPlace]:
        theirs = Task.objects.filter(annotator=annotator, gold_place=OuterRef("pk"))
        places = GoldPlace.objects.filter(kind, gold_set=gold_set, pk__gt=after, example=False)
        return places.filter(~Exists(theirs)).order_by("pk")[:1]

    return prepared(query)


# Django writes `reference=True` as a bare column, for which SQLite uses no index.
_reference = _first_unseen(Q(reference__in=[True]))
_scoring_reference = _first_unseen(Q(reference__in=[True]) & SCORES)
_ordinary = _first_unseen(Q(reference__in=[False], free__gt=0))


def _hold(place: GoldPlace) -> None:
    """Takes one of the answers that the place is to get. A reference place is for everyone."""
    if place.reference:
        return
    if not place.free:
        raise Conflict("This place went back to the pool, and others have taken it.")
    place.free -= 1
    place.save(update_fields=["free"])


def release(tasks: QuerySet[Task]) -> None:
    """Gives the tasks' places back to the pool."""
    held = tasks.exclude(state=State.SKIPPED)
    # One annotator at a time, since two may hold the same place.
    for annotator in set(held.values_list("annotator", flat=True)):
        theirs = held.filter(annotator=annotator)
        places = GoldPlace.objects.filter(pk__in=theirs.values("gold_place"), reference=False)
        places.update(free=F("free") + 1)
        theirs.update(state=State.SKIPPED, at=timezone.now())


@prepared
def _numbered(annotator: int, id: int) -> QuerySet[Task]:
    return _tasks(annotator).filter(pk=id)


def _own_task(annotator: Annotator, id: int) -> Task:
    task = first(_numbered(annotator.pk, id))
    if task is None:
        raise Conflict("You have no such task, or it was withdrawn.")
    return task


def answer(annotator: Annotator, id: int, categories: list[int], note: str) -> None:
    """No categories means "cannot tell". Answering again replaces the answer."""
    task = _own_task(annotator, id)
    if task.state == State.SKIPPED:
        _hold(task.gold_place)
    if task.state != State.ANSWERED:
        task.state, task.at = State.ANSWERED, timezone.now()
    elif task.at is None or task.at <= annotator.locked_at:
        raise Conflict("This answer is final: you have handed it in, or seen results since.")
    task.categories, task.note = categories, note
    task.save()
    if annotator.counts:
        settle(annotator.gold_set, GoldPlace.objects.filter(pk=task.gold_place_id))


def skip(annotator: Annotator, id: int) -> None:
    """Leaves the place to others. If nobody takes it, it comes back after all the rest."""
    tasks = Task.objects.filter(pk=_own_task(annotator, id).pk)
    release(tasks.filter(state=State.OPEN))
    tasks.filter(state=State.REVISE).update(at=timezone.now())


def previous_task(annotator: Annotator, before: int | None) -> Task:
    """What they last answered or skipped, or did so before the task `before`: for undo."""
    tasks = annotator.tasks.filter(
        state__in=[State.ANSWERED, State.SKIPPED], at__gt=annotator.locked_at
    )
    if later := tasks.filter(pk=before).first() if before else None:
        tasks = tasks.filter(at__lt=later.at)
    if task := tasks.select_related("gold_place").order_by("at").last():
        return task
    raise Conflict("There is no earlier answer that can still be changed.")
