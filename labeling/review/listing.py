"""Places as the API and the pages show them."""

from typing import Any

import numpy as np
import polars as pl

from labeling.places.parsing import OTHER
from labeling.review.board import Board, Places, State, pick
from labeling.review.sets import Mask

ORDERS = {"surest": "Surest first", "useful": "Teaches most first"}
STRETCH = 16_384


def _ranked(board: Board, order: str) -> Places:
    return board.suggestions.surest if order == "surest" else board.suggestions.useful


def in_order(board: Board, chosen: Mask, order: str) -> Places:
    places = _ranked(board, order)
    return places[chosen.take(places)]


def first_in_order(board: Board, chosen: Mask, order: str, count: int) -> list[int]:
    """As the start of `in_order`, but it looks no further than it must."""
    places = _ranked(board, order)
    found: list[int] = []
    for start in range(0, len(places), STRETCH):
        stretch = places[start : start + STRETCH]
        found += stretch[chosen.take(stretch)][: count - len(found)].tolist()
        if len(found) == count:
            break
    return found


def describe(board: Board, places: Places) -> list[dict[str, Any]]:
    taxonomy, decisions = board.taxonomy, board.ledger.decisions
    state = board.state[places]
    standing = np.where(state == State.REMOVED, board.local[places], board.decision[places])
    rows = board.rows(places).with_columns_seq(
        state=pl.Series(np.where(board.renamed[places], State.RECHECK, state)),
        decision=pick(decisions["id"], standing),
        action=pick(decisions["action"], standing),
    )

    def paths(ids: list[int]) -> list[str]:
        """One of them may have been merged since the request began."""
        return [label["path"] for label in taxonomy.labels(ids)]

    described = []
    for row in rows.iter_rows(named=True):
        unmapped = [
            text for text in row["sources"].split("|") if text and taxonomy.is_unmapped(text)
        ]
        suggestion = row["suggested"] and {
            "categories": paths(row["suggested"]),
            "confidence": round(row["confidence"], 4),
        }
        kept = ("opening_hours", "price", *board.snapshot.other_columns)
        described.append(
            {
                **{key: row[key] for key in ("place", "id", "name", "lat", "lon", "country")},
                "categories": paths(row["categories"]),
                "unmapped": unmapped if row["decided"] is None else [],
                "columns": {key.removeprefix(OTHER): row[key] for key in kept if row[key]},
                "state": State(row["state"]).name.lower(),
                "suggestion": suggestion or None,
                "decision": row["decision"],
                "action": row["action"],
            }
        )
    return described
