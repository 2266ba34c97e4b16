"""What a function would do, counted over every place while its author types."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any, Literal

import numpy as np
import polars as pl

from modeling.functions.analysis import NONE
from modeling.functions.evidence import Evidence, Labelling
from modeling.functions.highlight import highlight
from modeling.functions.index import Ints, Mask
from modeling.functions.kinds import Function, Similarity
from modeling.functions.matching import Matches
from modeling.functions.sets import Sets

Show = Literal["random", "new", "conflicting"]

EXAMPLES = 20
MAP_POINTS = 300
TOP = 6


def preview(
    evidence: Evidence,
    function: Function,
    saved_as: int | None = None,
    show: Show = "random",
    seed: int = 0,
) -> dict[str, Any]:
    """`saved_as` names the saved function that this one would replace."""
    tally = evidence.tally
    matched = evidence.names.match(function)
    found = _visible(evidence, matched)
    sets = Sets.of(found.sets, evidence.tree)

    position, rows = tally.on(found.place, saved_as)
    clash = ~sets.agree(found.label[position], tally.sets, tally.label[rows])
    new, conflicting = np.ones(len(found.place), dtype=bool), np.zeros(len(found.place), dtype=bool)
    new[position] = False
    conflicting[position[clash]] = True
    overlaps = np.bincount(tally.voter[rows])
    conflicts = np.bincount(tally.voter[rows[clash]], minlength=len(overlaps))
    met = np.flatnonzero(overlaps)

    def checked(against: Labelling, test: Callable[[Ints, Sets, Ints], Mask]) -> dict[str, int]:
        theirs = against.label[found.place]
        known = np.flatnonzero(theirs != NONE)
        right = test(found.label[known], against.sets, theirs[known])
        return {"places": len(known), "agree": int(right.sum())}

    shuffle = _shuffle(found.place, seed)
    pool = {"random": np.ones_like(new), "new": new, "conflicting": conflicting}[show]
    return {
        "places": int(np.count_nonzero(evidence.names.active)),
        "matches": len(matched.place),
        "newly_covered": int(new.sum()),
        "conflicts": int(conflicting.sum()),
        "keyword_hits": list(found.keyword_hits),
        "functions": [
            {"id": id, "overlap": int(overlaps[id]), "conflict": int(conflicts[id])}
            for id in met[np.lexsort((-overlaps[met], -conflicts[met]))[:TOP]].tolist()
        ],
        "imported": checked(evidence.imported, sets.agree),
        "reviewed": checked(evidence.reviewed, sets.within),
        "audit": checked(evidence.audit, sets.within),
        "imported_categories": [
            {"category": category, "places": count}
            for category, count in evidence.imported.count(found.place).most_common(TOP)
        ],
        "examples": _examples(evidence, function, found, _first(shuffle, pool, EXAMPLES), saved_as),
        "points": _points(evidence, found.place, shuffle, conflicting),
    }


def _visible(evidence: Evidence, found: Matches) -> Matches:
    """Even a count would give away the categories of a hidden place that matches alone."""
    kept = np.flatnonzero(evidence.visible(found.place))
    return replace(
        found,
        place=found.place[kept],
        label=found.label[kept],
        spans=lambda rows: found.spans(kept[rows]),
    )


def _shuffle(places: Ints, seed: int) -> Ints:
    """A random rank that stays with its place, so that examples hold still between keystrokes."""
    return pl.Series(places).hash(seed).to_numpy()


def _first(rank: Ints, pool: Mask, count: int) -> Ints:
    rows = np.flatnonzero(pool)
    if len(rows) > count:
        rows = rows[np.argpartition(rank[rows], count)[:count]]
    return rows[np.argsort(rank[rows])]


def _points(evidence: Evidence, places: Ints, rank: Ints, conflicting: Mask) -> list[Any]:
    table = evidence.names.places
    located = table["lat"].is_not_null().to_numpy()[places]
    rows = _first(rank, located, MAP_POINTS)
    points = table.select("lat", "lon")[places[rows]].with_columns(conflict=conflicting[rows])
    return points.to_dicts()


def _examples(
    evidence: Evidence, function: Function, found: Matches, rows: Ints, saved_as: int | None
) -> Sequence[dict[str, Any]]:
    table, tally, places = evidence.names.places, evidence.tally, found.place[rows]
    names = table["name"].gather(places)
    marked = highlight(names, *found.spans(rows), evidence.names.abbreviations)
    examples: list[dict[str, Any]] = [
        {
            "place": place,
            "name": names[i],
            "parts": marked[i],
            "country": table["country"][place],
            "labels": found.sets[found.label[rows[i]]],
            "imported": evidence.imported.at(place),
            "decided": evidence.reviewed.at(place) or evidence.audit.at(place),
            "score": float(function.scores[place]) if isinstance(function, Similarity) else None,
            "against": [],
        }
        for i, place in enumerate(places.tolist())
    ]
    mine = Sets.of([example["labels"] for example in examples], evidence.tree)
    position, votes = tally.on(places, saved_as)
    clash = ~mine.agree(position, tally.sets, tally.label[votes])
    for i, row in zip(position[clash], votes[clash], strict=True):
        vote = {"id": int(tally.voter[row]), "labels": tally.sets[tally.label[row]]}
        examples[i]["against"].append(vote)
    return examples
