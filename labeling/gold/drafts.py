"""A set comes and goes by one update. Its rows are written before that, and cleared after."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from django.db import transaction
from django.utils import timezone

from labeling.bulk import ABANDONED_AFTER, delete
from labeling.errors import Conflict
from labeling.gold.models import GoldPlace, GoldSet, Status, Task
from labeling.log.services import log
from labeling.projects.models import Project
from modeling.errors import InputError

MAX_NAME = 100


@contextmanager
def drafting(project: Project, *, name: str, **fields: Any) -> Iterator[GoldSet]:
    """A set that nobody sees until the block has called `publish`."""
    if len(name) > MAX_NAME:
        raise InputError(f"A set's name may have {MAX_NAME} characters.")
    _require_unused(project, name)
    draft = project.gold_sets.create(name=name, status=Status.DRAFT, **fields)
    try:
        yield draft
    except BaseException:
        if GoldSet.stored.filter(pk=draft.pk, status=Status.DRAFT).update(status=Status.DELETED):
            _clear(draft)
        raise


def publish(draft: GoldSet) -> None:
    """Call in a transaction."""
    draft.project.lock()
    _require_unused(draft.project, draft.name)
    if not GoldSet.stored.filter(pk=draft.pk, status=Status.DRAFT).update(status=Status.LIVE):
        raise Conflict("This took so long that it was given up. Start it again.")
    draft.status = Status.LIVE
    draft.guidelines.create(number=0)
    log(draft.project, f"Created the gold set {draft}.")


@transaction.atomic
def delete_set(gold_set: GoldSet) -> None:
    gold_set.lock()
    gold_set.status = Status.DELETED
    gold_set.save(update_fields=["status"])
    log(gold_set.project, f"Deleted the gold set {gold_set}.")


def sweep() -> None:
    """Clears away deleted sets, and the drafts of processes that were killed."""
    long_ago = timezone.now() - ABANDONED_AFTER
    abandoned = GoldSet.stored.filter(status=Status.DRAFT, created_at__lt=long_ago)
    if abandoned.exists():
        abandoned.update(status=Status.DELETED)
    for gold_set in GoldSet.stored.filter(status=Status.DELETED):
        _clear(gold_set)


def _clear(gold_set: GoldSet) -> None:
    for annotator in gold_set.annotators.all():
        delete(Task, "annotator_id", annotator.pk)
    delete(GoldPlace, "gold_set_id", gold_set.pk)
    gold_set.delete()


def _require_unused(project: Project, name: str) -> None:
    if project.gold_sets.filter(name=name).exists():
        raise Conflict(f"There is a gold set named {name!r} already.")
