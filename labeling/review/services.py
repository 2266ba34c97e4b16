"""Deciding one place, or every open suggestion of a selection."""

import uuid
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any

import numpy as np
import polars as pl
from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import QuerySet

from labeling.errors import Conflict
from labeling.gold.services import hidden_from
from labeling.prepared import first, prepared
from labeling.projects.models import Project
from labeling.review import claims
from labeling.review.board import Board, Places, State, board_of
from labeling.review.deciding import record, recording
from labeling.review.ledger import SET, decisions_on
from labeling.review.models import LOCAL, REMOVALS, Action, Decision, Step
from labeling.review.sets import Mask
from modeling.errors import InputError
from modeling.progress import Progress, silent

# More would take too long for a request, and deserve an audit.
MOST_AT_ONCE = 100_000


def require_place(board: Board, place: int, user: User) -> None:
    gone = place >= board.size or board.state[place] == State.RETIRED
    if gone or place in hidden_from(board.project, user):
        raise InputError("There is no such place, or it is in a gold set that you are annotating.")


def decide(
    project: Project,
    *,
    by: User,
    place: int,
    action: Action,
    culture: str = LOCAL,
    categories: Sequence[str] = (),
    suggested: Sequence[str] | None = None,
    seen: int | None = None,
    request: uuid.UUID | None = None,
) -> Step:
    """`suggested` and `seen` are the suggestion and the decision that the reviewer was shown."""
    viewed = board_of(project, culture)
    require_place(viewed, place, by)
    # A place is closed, or no place at all, for every culture.
    board = board_of(project) if action in REMOVALS else viewed
    row = board.rows(np.array([place])).row(0, named=True)
    if repeated := _repeated(project, request):
        return repeated
    claim = claims.own(project, board.culture, place, by=by)
    with transaction.atomic():
        project.lock()
        earlier = decisions_on(project.pk, place)
        # It was sent twice at once.
        if repeated := next((one.step for one in earlier if one.step.request == request), None):
            return repeated
        standing = _standing(earlier, viewed.culture)
        if (standing and standing.pk) != seen:
            raise Conflict(_collision(board, standing))
        if standing and standing.culture != board.culture and action not in REMOVALS:
            raise InputError("This place was removed. Bring it back in the local view.")

        offered = row["suggested"]
        if suggested is not None and action == Action.ACCEPT:
            offered = board.taxonomy.resolve(suggested)
        elif suggested is not None and board is viewed:
            # Only a record of what was shown, which may name a category that is gone by now.
            offered = board.taxonomy.tree.most_specific(
                id for path in suggested for id in board.taxonomy.candidates(path)
            )
        audit = any(one.audit for one in (claim, standing) if one)
        decision = {
            "place": place,
            "name": row["name"],
            "action": action.value,
            "before": row["categories"],
            "categories": _outcome(board, row, action, offered, categories, audit),
            "suggested": offered or None,
            "confidence": row["confidence"] if offered == row["suggested"] else None,
            "audit": audit,
        }
        if claim:
            claims.end(claim)
        rows = pl.DataFrame([decision])
        return record(project, rows, by=by, culture=board.culture, request=request)


def _outcome(
    board: Board,
    row: Mapping[str, Any],
    action: Action,
    offered: list[int] | None,
    edited: Sequence[str],
    audit: bool,
) -> list[int] | None:
    """The categories that the decision gives the place. None leaves them to the layer below."""
    if action in REMOVALS:
        return None if row["decided"] is None else list(row["decided"])
    if action == Action.REJECT:
        if not offered and not row["suggested"]:
            raise InputError("There is no suggestion to reject.")
        # Left without a label, the run's mistakes would drop out of the audit labels.
        if audit and not row["categories"]:
            raise InputError("This place was drawn at random. Edit it to say what it is.")
        return None if board.culture else row["categories"] or None
    after = (
        board.taxonomy.resolve(edited) if action == Action.EDIT else offered or row["categories"]
    )
    if not after:
        raise InputError("Give the place at least one category.")
    return after


def open_among(board: Board, chosen: Mask, as_of: int | None = None) -> Places:
    """`as_of` is the id of the newest decision when the suggestions were looked at.

    A culture's suggestion follows the local categories, so one that has changed since is left out.
    """
    places = np.flatnonzero(chosen & (board.state == State.OPEN))
    if board.culture and as_of is not None:
        later = board.ledger.decisions.filter(pl.col("id") > as_of, culture=LOCAL)
        places = np.setdiff1d(places, later["place"].to_numpy())
    return places


def decide_all(
    board: Board, places: Places, action: Action, *, by: User, request: uuid.UUID | None = None
) -> Step:
    """As `deciding_all`, for a selection that someone waits for. A retry counts once."""
    if len(places) > MOST_AT_ONCE:
        raise InputError(f"At most {MOST_AT_ONCE:,} can be decided at once. Narrow the filters.")
    try:
        with deciding_all(board, places, action, by=by, request=request) as step:
            return step
    except Conflict:
        if repeated := _repeated(board.project, request):
            return repeated
        raise


@contextmanager
def deciding_all(
    board: Board,
    places: Places,
    action: Action,
    *,
    by: User,
    request: uuid.UUID | None = None,
    progress: Progress = silent,
) -> Iterator[Step]:
    """Accepts or rejects, as one step, the suggestions of those places that are still open."""
    project = Project.objects.get(pk=board.project.pk)

    def rows_of(part: slice) -> pl.DataFrame:
        if _repeated(project, request):
            raise Conflict("These have been decided already.")
        now = board_of(project, board.culture)
        if now.suggestions.version != board.suggestions.version:
            raise Conflict("The suggestions have changed. Look at them again.")
        chosen = np.zeros(now.size, bool)
        chosen[places[part]] = True
        keeps = pl.lit(not board.culture) & (pl.col("categories").list.len() > 0)
        kept = pl.when(keeps).then("categories")
        return now.rows(open_among(now, chosen, board.ledger.newest)).select(
            *("place", "name", "suggested", "confidence"),
            action=pl.lit(action.value),
            before="categories",
            categories=(pl.col("suggested") if action == Action.ACCEPT else kept).cast(SET),
            audit=False,
        )

    with recording(
        project, len(places), rows_of,
        action=action, by=by, culture=board.culture, bulk=True, request=request, progress=progress,
    ) as step:  # fmt: skip
        if not step.size:
            raise Conflict("None of these suggestions is still open.")
        yield step


def _repeated(project: Project, request: uuid.UUID | None) -> Step | None:
    return first(_steps_of(project.pk, request)) if request else None


@prepared
def _steps_of(project: int, request: uuid.UUID) -> QuerySet[Step]:
    return Step.objects.filter(project=project, request=request)


def _standing(decisions: list[Decision], culture: str) -> Decision | None:
    """Of those on one place. A removal holds in every culture."""
    newest = {one.culture: one for one in decisions if one.step.undone_at is None}
    local = newest.get(LOCAL)
    return local if local and local.action in REMOVALS else newest.get(culture)


def _collision(board: Board, standing: Decision | None) -> str:
    if standing is None:
        return "The decision that you saw has been undone since. Yours was not saved."
    who, what = standing.step.by or "An import", standing.get_action_display().lower()
    if names := [label["name"] for label in board.taxonomy.labels(standing.categories)]:
        what += f": {', '.join(names)}"
    return f"{who} decided “{standing.name}” first ({what}). Yours was not saved."
