"""Finding decided places whose names are like a given one."""

from array import array
from collections import defaultdict
from dataclasses import dataclass, field
from functools import partial

import numpy as np
from rapidfuzz import fuzz, process

from labeling.review.board import Board, Places, State
from labeling.storage import Memo

# Words are filed by their start, which also joins a chain's branches where no space parts them.
START = 4
NEWEST_COMPARED = 150
MOST_WORDS = 8
LEAST_SIMILARITY = 65


@dataclass
class _Index:
    snapshot: int
    rows: int = 0
    """How many of the ledger's decisions it holds."""
    places: dict[str, "array[int]"] = field(
        default_factory=lambda: defaultdict(partial(array, "I"))
    )


_indexes: Memo[_Index] = Memo(owners=32)


def _keys(name: str) -> set[str]:
    return {name, *(word[:START] for word in name.split()[:MOST_WORDS] if len(word) > 2)}


def _index_of(board: Board) -> _Index:
    def extend(held: _Index | None) -> _Index:
        version = board.snapshot.version
        index = held if held and held.snapshot == version else _Index(version)
        later = board.ledger.decisions.select("place", "culture").slice(index.rows)
        places = later["place"].filter(later["culture"] == board.culture).to_numpy()
        index.rows += later.height
        places = places[places < board.size]
        for place, name in zip(
            places.tolist(), board.snapshot.frame["search"][places], strict=True
        ):
            for key in _keys(name):
                index.places[key].append(place)
        return index

    version = board.snapshot.version, board.ledger.made[board.culture]
    return _indexes.update((board.project.uid, board.culture), version, extend)


def similar_places(board: Board, place: int, count: int) -> Places:
    """The most alike first. Gold places are left out."""
    names, index = board.snapshot.frame["search"], _index_of(board).places
    name = names[place]
    found: set[int] = set()
    for key in _keys(name) & index.keys():
        filed = np.array(index[key][:])  # a copy, since other threads add to it
        filed = filed[filed < board.size]
        standing = filed[(board.state[filed] == State.DECIDED) & ~board.is_gold[filed]]
        found.update(standing[-NEWEST_COMPARED:].tolist())
    others = np.array(sorted(found - {place}), np.uint32)
    alike = process.extract(
        name, names[others].to_list(), scorer=fuzz.token_set_ratio, limit=count,
        score_cutoff=LEAST_SIMILARITY,
    )  # fmt: skip
    return others.take([position for *_, position in alike])
