"""Why a place has its suggestion, and what has happened to it so far."""

from bisect import bisect_left, bisect_right
from operator import itemgetter
from typing import Any

import numpy as np
import polars as pl
from django.db.models import QuerySet

from labeling.cultures.services import Cultures
from labeling.places.models import Import, PlaceRow
from labeling.prepared import prepared
from labeling.review.board import Board, Places
from labeling.review.ledger import decisions_on
from labeling.review.listing import describe
from labeling.review.similar import similar_places
from labeling.runs.models import Run
from labeling.runs.results import function_names, table_of
from modeling.functions.votes import IMPORTED
from modeling.telling_words import words_of

SHOWN = 4


def explained(board: Board, places: Places) -> list[dict[str, Any]]:
    """As `describe`, with `why` and `history`."""
    words = words_of(board.snapshot.frame["name"][places])
    return [
        row | {"why": _why(board, row["place"], own), "history": _history(board, row["place"])}
        for row, own in zip(describe(board, places), words, strict=True)
    ]


def _why(board: Board, place: int, words: pl.Series) -> dict[str, Any]:
    """Nothing that a run says of a gold place is shown."""
    found: dict[str, Any] = {"reason": None, "votes": [], "words": [], "similar": []}
    if board.is_gold[place]:
        return found
    run, paths = board.suggestions.run, board.taxonomy.paths
    rows = board.rows(np.append(place, similar_places(board, place, SHOWN)))
    row, *others = rows.iter_rows(named=True)
    found["similar"] = [
        {
            "place": other["place"],
            "name": other["name"],
            "categories": [paths[id] for id in other["categories"]],
        }
        for other in others
    ]
    if run:
        found["votes"] = _votes(board, run, place)
    if run and row["suggested"]:
        found["words"] = _words(board, run, words, row["suggested"])
        if board.culture:
            found["reason"] = Cultures(run).reason(board.culture, place) or None
    return found


def _votes(board: Board, run: Run, place: int) -> list[dict[str, Any]]:
    votes, paths = table_of(run, "votes"), board.taxonomy.paths
    start, end = np.searchsorted(votes["place"].to_numpy(), np.array([place, place + 1], np.uint32))
    return [
        {
            "function": vote["voter"],
            "name": function_names(run).get(vote["voter"], ""),
            "categories": [paths[id] for id in board.taxonomy.current(vote["categories"])],
        }
        for vote in votes[int(start) : int(end)].iter_rows(named=True)
        if vote["voter"] != IMPORTED
    ]


def _words(board: Board, run: Run, words: pl.Series, suggested: list[int]) -> list[dict[str, Any]]:
    table = table_of(run, "words")
    column = table["word"]  # sorted
    spans = [(bisect_left(column, word), bisect_right(column, word)) for word in words]
    rows = [
        row
        for start, end in spans
        for row in table[start:end].iter_rows(named=True)
        if row["category"] in suggested
    ]
    best = {row["word"]: row for row in sorted(rows, key=itemgetter("share"))}
    shown = sorted(best.values(), key=itemgetter("share", "word"), reverse=True)[:SHOWN]
    return [row | {"category": board.taxonomy.paths[row["category"]]} for row in shown]


@prepared
def _imports_of(project: int, place: int) -> QuerySet[PlaceRow, tuple[Any, ...]]:
    imports = Import.objects.filter(project=project).exclude(version=None)
    return PlaceRow.objects.filter(source__in=imports, place=place).values_list(
        *("source__job__seen_at", "source__job__started_by__username", "source__file_name"),
        *("name", "sources", "retired"),
    )


def _history(board: Board, place: int) -> list[dict[str, Any]]:
    """Imports, decisions and their undoing, newest first."""
    project, paths = board.project, board.taxonomy.paths
    events = [
        {
            "at": at,
            "by": by,
            "what": f"Retired, since {file} lacked it"
            if retired
            else f"Imported from {file} as “{name}”",
            "categories": [text for text in sources.split("|") if text],
            "culture": "",
        }
        for at, by, file, name, sources, retired in _imports_of(project.pk, place)
    ]
    for one in decisions_on(project.pk, place):
        step, what = one.step, one.get_action_display()
        categories = [paths[id] for id in board.taxonomy.current(one.categories or ())]
        what += f" with {step.size - 1:,} others" if step.bulk and step.size > 1 else ""
        event = {"at": step.at, "by": step.by, "what": what, "categories": categories}
        events.append(event | {"culture": one.culture})
        if step.undone_at:
            undoing: dict[str, Any] = {
                "at": step.undone_at,
                "by": step.undone_by,
                "what": "Undone",
                "categories": [],
            }
            events.append(events[-1] | undoing)
    events.sort(key=lambda event: str(event["at"]), reverse=True)
    return [event | {"by": event["by"] and str(event["by"])} for event in events]
