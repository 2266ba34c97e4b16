"""The votes of all functions as one sparse frame, with a row only where a function votes."""

from collections.abc import Mapping

import numpy as np
import polars as pl

from modeling.functions.index import NameIndex
from modeling.functions.kinds import Crowd, Function
from modeling.functions.labels import as_lists
from modeling.functions.matching import Matches, match, match_all
from modeling.progress import Progress, silent

IMPORTED = 0
"""The voter that stands for the imported categories."""

DEFAULT_CUT = 0.7
"""Weak labels less sure than this are not trained on. docs/benchmarks.md has the measurements."""

SCHEMA = pl.Schema(
    {
        "place": pl.UInt32(),
        "voter": pl.Int64(),
        "categories": pl.List(pl.Int32),
        "start": pl.UInt32(),  # in characters of the normalised name
        "length": pl.UInt32(),  # 0 for a vote that is not about a part of the name
    }
)


def collect_votes(
    index: NameIndex, functions: Mapping[int, Function], progress: Progress = silent
) -> pl.DataFrame:
    """The imported categories vote once: everywhere, or where the functions over them allow."""
    imported = {v: f for v, f in functions.items() if isinstance(f, Crowd) and f.answers is None}
    parts = [_votes(IMPORTED, match(index, one)) for one in imported.values() or [Crowd()]]
    parts = [pl.concat(parts).unique("place", maintain_order=True)]
    others = {voter: function for voter, function in functions.items() if voter not in imported}
    found = {}
    for done, (voter, matches) in enumerate(match_all(index, others)):
        progress("applying functions", done / len(others))
        if len(matches.place):
            found[voter] = _votes(voter, matches)
    return pl.concat([*parts, *(found[voter] for voter in others if voter in found)], rechunk=True)


def _votes(voter: int, matches: Matches) -> pl.DataFrame:
    start, length = matches.spans(np.arange(len(matches.place)))
    columns = {
        "place": matches.place,
        "voter": np.full(len(start), voter),
        "categories": as_lists(matches.label, [tuple(sorted(s)) for s in matches.sets]),
        "start": start,
        "length": length,
    }
    return pl.DataFrame(columns).cast(SCHEMA)
