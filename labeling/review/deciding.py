"""Writing decisions, and undoing them."""

import uuid
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from datetime import datetime

import polars as pl
from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import Exists, OuterRef, Q, QuerySet
from django.utils.timezone import now

from labeling.accounts.services import find_user
from labeling.bulk import ABANDONED_AFTER, BATCH, as_json, batch, delete, insert
from labeling.errors import Conflict
from labeling.log.services import log
from labeling.projects.models import Project
from labeling.review.board import board_of
from labeling.review.claims import hold_again
from labeling.review.ledger import SET, SETS
from labeling.review.models import LOCAL, Action, Decision, Step
from labeling.runs.services import retrain_if_due
from modeling.errors import InputError
from modeling.progress import Progress, silent

GIVEN_UP = (
    "Another large step decided some of these places first, or this one took over an hour. "
    "Nothing was changed: start it again."
)


def record(
    project: Project,
    rows: pl.DataFrame,
    *,
    by: User | None,
    culture: str = LOCAL,
    bulk: bool = False,
    request: uuid.UUID | None = None,
) -> Step:
    """Stores one step. The caller holds the project's lock.

    `rows` has place, name, action, before, categories, suggested, confidence and audit.
    """
    step = project.steps.create(by=by, bulk=bulk, size=rows.height, request=request or uuid.uuid4())
    _insert(step, rows, culture)
    _announce(step, rows["action"][0])
    return step


@contextmanager
def recording(
    project: Project,
    count: int,
    rows_of: Callable[[slice], pl.DataFrame],
    *,
    action: Action,
    by: User | None,
    culture: str = LOCAL,
    bulk: bool = False,
    request: uuid.UUID | None = None,
    progress: Progress = silent,
) -> Iterator[Step]:
    """As `record`, in batches that count only once the last is written. The block joins that one.

    `rows_of` gives the rows for a part of the `count` places, under the project's lock. Whoever
    decides one of them afterwards is later in the log, so their decision holds.
    """
    mark = uuid.uuid4()
    step = Step(
        project=project, by=by, bulk=bulk, size=0, request=mark, draft=True, undone_at=now()
    )

    def add(start: int) -> None:
        project.lock()
        if step.pk and not project.steps.filter(pk=step.pk, size=step.size).exists():
            raise Conflict(GIVEN_UP)
        rows = rows_of(slice(start, start + BATCH))
        step.size += rows.height
        step.save()
        _insert(step, rows, culture)

    *earlier, last = range(0, max(count, 1), BATCH)
    try:
        for start in earlier:
            progress("Saving decisions", start / count)
            with batch():
                add(start)
        with transaction.atomic():
            step.draft, step.undone_at, step.at, step.request = False, None, now(), request or mark
            add(last)
            if earlier:
                _give_up_rivals(step, culture)
                # Else a run that began meanwhile would pass for having learned from this step.
                project.runs.filter(last_step__gte=step.pk).update(last_step=step.pk - 1)
            _announce(step, action.value)
            yield step
    except BaseException:
        # The step stays, since it tells a ledger that has read its decisions not to count them.
        for draft in project.steps.filter(request=mark, draft=True):
            delete(Decision, "step_id", draft.pk)
        raise


def _give_up_rivals(step: Step, culture: str) -> None:
    """Drafts cannot see each other, so one on the same places would overrule this step unseen."""
    places = step.decisions.values("place")
    for draft in _drafts().filter(project=step.project, size__gt=0):
        if draft.decisions.filter(culture=culture, place__in=places).exists():
            _give_up(draft)


def sweep() -> None:
    """Clears away the decisions of drafts that were given up, or whose processes were killed."""
    left = Exists(Decision.objects.filter(step=OuterRef("pk")))
    for draft in _drafts().filter(left, Q(size=0) | Q(undone_at__lt=now() - ABANDONED_AFTER)):
        with transaction.atomic():
            draft.project.lock()
            given_up = _give_up(draft)
        if given_up:
            delete(Decision, "step_id", draft.pk)


def _drafts() -> QuerySet[Step]:
    return Step.objects.filter(draft=True, undone_at__isnull=False)  # the latter has an index


def _give_up(draft: Step) -> bool:
    """Under the project's lock. Its writer, if it lives, finds the size changed and stops."""
    return bool(_drafts().filter(pk=draft.pk).update(size=0))


def labelling(
    project: Project, labels: pl.DataFrame, *, by: User | None, progress: Progress = silent
) -> AbstractContextManager[Step]:
    """Sets the local categories of places (place, categories), as single decisions."""
    if labels.is_empty() or labels["place"].ge(board_of(project, suggesting=False).size).any():
        raise InputError("There is no such place.")

    def rows_of(part: slice) -> pl.DataFrame:
        places = board_of(project, suggesting=False).rows(labels["place"][part].to_numpy())
        return places.select(
            "place",
            "name",
            action=pl.lit(Action.EDIT.value),
            before="categories",
            categories=labels["categories"][part],
            suggested=None,
            confidence=None,
            audit=False,
        )

    return recording(project, labels.height, rows_of, action=Action.EDIT, by=by, progress=progress)


def label_places(project: Project, labels: pl.DataFrame, *, by: User | None) -> Step:
    with labelling(project, labels, by=by) as step:
        return step


@transaction.atomic
def undo(project: Project, steps: QuerySet[Step], *, by: User) -> int:
    """Each place goes back to its decision before, if it had one. Gives the decisions undone."""
    project.lock()
    standing = steps.filter(undone_at=None)
    decisions = sum(standing.values_list("size", flat=True))
    if decisions > 1 or standing.exclude(by=by).exists():
        whose = {name or "an import" for name in standing.values_list("by__username", flat=True)}
        log(project, f"Undid {decisions:,} of the decisions of {', '.join(sorted(whose))}.")
    if decisions == 1 and (own := standing.filter(by=by).first()):
        hold_again(own, by=by)
    standing.update(undone_at=now(), undone_by=by)
    _revise(project)
    return decisions


def revert(project: Project, *, username: str, since: datetime, until: datetime, by: User) -> int:
    user = find_user(username)
    if user is None or not project.steps.filter(by=user).exists():
        raise InputError(f"{username!r} has decided nothing in this project.")
    return undo(project, project.steps.filter(by=user, at__range=(since, until)), by=by)


def _insert(step: Step, rows: pl.DataFrame, culture: str) -> None:
    insert(
        Decision,
        rows.select_seq(
            *("place", "name", "action", "confidence", "audit"),
            *(as_json(pl.col(name).cast(SET)).alias(name) for name in SETS),
            project_id=pl.lit(step.project_id),
            step_id=pl.lit(step.pk),
            culture=pl.lit(culture),
        ),
    )


def _announce(step: Step, action: str) -> None:
    if step.bulk or step.size > 1:
        log(step.project, f"Decided {step.size:,} places at once ({action}).")
    _revise(step.project)
    transaction.on_commit(lambda: retrain_if_due(step.project), robust=True)


def _revise(project: Project) -> None:
    project.decisions_revision += 1
    project.save(update_fields=["decisions_revision"])
