"""How far the review has come."""

from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np
import polars as pl
from django.contrib.auth.models import User

from labeling.cultures.services import VIEWS_IN_MEMORY, Cultures, cultures_of
from labeling.projects.models import Project
from labeling.review.board import Board, State, board_of
from labeling.review.models import LOCAL, Action
from labeling.review.suggestions import still_as_seen
from labeling.storage import Memo
from modeling.culture.cases import Census

BANDS = [0, 0.5, 0.6, 0.7, 0.8, 0.9, 0.95, 1]

_again: Memo[tuple[pl.DataFrame, np.ndarray]] = Memo(VIEWS_IN_MEMORY)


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
            "open": waiting,
            "decided": len(ledger.standing_rows(code)) if ledger.made[code] else 0,
        }
        for (code, name), waiting in zip(names.items(), _open_counts(local, names), strict=True)
    ]
    rows = [ledger.standing_rows(code) for code in ledger.made]
    columns = ledger.decisions.select("user", "action", "bulk", "confidence")
    standing = columns[np.concatenate([np.zeros(0, np.uint32), *rows])]
    return {
        "cultures": cultures,
        "reviewers": _by_reviewer(standing),
        "confidence": _by_confidence(standing),
    }


def _open_counts(local: Board, codes: Iterable[str]) -> Iterator[int]:
    """Locally, and in each culture. Fifty boards would take seconds, so cultures go without."""
    yield int(np.count_nonzero(local.state == State.OPEN))
    if run := local.suggestions.run:
        cultures, seen = Cultures(run), still_as_seen(run, local.snapshot)
        in_review = seen & (~local.is_gold & (local.state < State.REMOVED))[: len(seen)]
        census = Census(cultures.groups, in_review)
        for code in filter(None, codes):
            again = np.count_nonzero(in_review[_offered_again(cultures, code)])
            yield cultures.tally(code, census).suggestions() + int(again)


def _offered_again(cultures: Cultures, code: str) -> np.ndarray:
    """The places that have another suggestion than the ones that the culture rejected."""
    decisions, ledger = cultures.decisions(code), cultures.ledger
    if decisions.all_label:
        return decisions.places[:0]
    suggestions = cultures.view(code).suggestions

    def find() -> tuple[pl.DataFrame, np.ndarray]:
        refused = ledger.standing(code).filter(~pl.col("labels")).select("place", "name")
        offered = refused.join(suggestions, on="place")
        offered = offered.filter(name=cultures.snapshot.frame["name"].gather(offered["place"]))
        places = ledger.never_rejected(code, offered["place"].to_numpy(), offered["categories"])
        return suggestions, places  # held, so that its id stays its own

    version = id(suggestions), decisions, cultures.snapshot.version
    return _again.get((cultures.project.uid, code), version, find)[1]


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
