"""How far the review has come."""

from typing import Any

import numpy as np
import polars as pl
from django.contrib.auth.models import User

from labeling.cultures.services import cultures_of
from labeling.projects.models import Project
from labeling.review.board import Board, State, board_of
from labeling.review.models import LOCAL, Action
from labeling.review.suggestions import suggestions_of

BANDS = [0, 0.5, 0.6, 0.7, 0.8, 0.9, 0.95, 1]


def progress_of(project: Project) -> dict[str, Any]:
    local = board_of(project)
    run, ledger = local.suggestions.run, local.ledger
    names = {LOCAL: "Local"} | {
        c.code: c.name for c in (cultures_of(run) if run else ()) if c.ready
    }
    cultures = [
        {
            "culture": code,
            "name": name,
            "open": _open_in(code, local),
            "decided": len(ledger.standing_rows(code)) if ledger.made[code] else 0,
        }
        for code, name in names.items()
    ]
    rows = [ledger.standing_rows(code) for code in ledger.made]
    columns = ledger.decisions.select("user", "action", "bulk", "confidence")
    standing = columns[np.concatenate([np.zeros(0, np.uint32), *rows])]
    return {
        "cultures": cultures,
        "reviewers": _by_reviewer(standing),
        "confidence": _by_confidence(standing),
    }


def _open_in(culture: str, local: Board) -> int:
    if culture and not local.ledger.made[culture]:
        # A board takes 10 MB at 750,000 places, and most cultures are not being reviewed.
        project, run = local.project, local.suggestions.run
        places = suggestions_of(project, local.snapshot, run, culture).frame["place"].to_numpy()
        return int(np.count_nonzero((local.state[places] < State.REMOVED) & ~local.is_gold[places]))
    return int(np.count_nonzero(board_of(local.project, culture).state == State.OPEN))


def _by_reviewer(standing: pl.DataFrame) -> list[dict[str, Any]]:
    singly = ~pl.col("bulk")
    counts = standing.group_by("user").agg(
        *((singly & (pl.col("action") == a.value)).sum().alias(a.value) for a in Action),
        bulk=pl.col("bulk").sum(),
        decided=pl.len(),
    )
    users = User.objects.filter(pk__in=counts["user"].drop_nulls().to_list())
    usernames = dict(users.values_list("pk", "username"))
    rows = counts.sort("decided", "user", descending=[True, False]).to_dicts()
    return [row | {"user": usernames.get(row["user"])} for row in rows]


def _by_confidence(standing: pl.DataFrame) -> list[dict[str, Any]]:
    """Of single decisions: one made in bulk is no evidence of precision."""
    judged = standing.filter(~pl.col("bulk"), pl.col("confidence").is_not_null())
    band = np.digitize(judged["confidence"].to_numpy(), np.array(BANDS[1:-1], np.float32))
    accepted = (judged["action"] == Action.ACCEPT.value).to_numpy()
    return [
        {
            "low": BANDS[n],
            "high": BANDS[n + 1],
            "decided": size,
            "accepted": float(accepted[band == n].mean()),
        }
        for n in reversed(range(len(BANDS) - 1))
        if (size := int((band == n).sum()))
    ]
