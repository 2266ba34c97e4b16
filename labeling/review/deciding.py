"""Writing decisions, and undoing them."""

import uuid
from datetime import datetime

import polars as pl
from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from labeling.accounts.services import find_user
from labeling.bulk import insert
from labeling.log.services import log
from labeling.places.snapshot import snapshot_of
from labeling.projects.models import Project
from labeling.review.claims import hold_again
from labeling.review.ledger import SET, SETS, current_places
from labeling.review.models import LOCAL, Action, Decision, Step
from labeling.runs.services import retrain_if_due
from modeling.errors import InputError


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
    insert(
        Decision,
        rows.select_seq(
            *("place", "name", "action", "confidence", "audit"),
            *(_as_json(name) for name in SETS),
            project_id=pl.lit(project.pk),
            step_id=pl.lit(step.pk),
            culture=pl.lit(culture),
        ),
    )
    if bulk or rows.height > 1:
        log(project, f"Decided {rows.height:,} places at once ({rows['action'][0]}).")
    _revise(project)
    transaction.on_commit(lambda: retrain_if_due(project), robust=True)
    return step


@transaction.atomic
def label_places(project: Project, labels: pl.DataFrame, *, by: User | None) -> Step:
    """Sets the local categories of places (place, categories), as single decisions."""
    project.lock()
    if labels.is_empty() or labels["place"].ge(snapshot_of(project).frame.height).any():
        raise InputError("There is no such place.")
    places = current_places(project)[labels["place"]]
    rows = places.select(
        "place",
        "name",
        action=pl.lit(Action.EDIT.value),
        before="categories",
        categories=labels["categories"],
        suggested=None,
        confidence=None,
        audit=False,
    )
    return record(project, rows, by=by)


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
    standing.update(undone_at=timezone.now(), undone_by=by)
    _revise(project)
    return decisions


def revert(project: Project, *, username: str, since: datetime, until: datetime, by: User) -> int:
    user = find_user(username)
    if user is None or not project.steps.filter(by=user).exists():
        raise InputError(f"{username!r} has decided nothing in this project.")
    return undo(project, project.steps.filter(by=user, at__range=(since, until)), by=by)


def _as_json(name: str) -> pl.Expr:
    ids = pl.col(name).cast(SET).cast(pl.List(pl.String))
    return pl.format("[{}]", ids.list.join(",")).alias(name)


def _revise(project: Project) -> None:
    project.decisions_revision += 1
    project.save(update_fields=["decisions_revision"])
