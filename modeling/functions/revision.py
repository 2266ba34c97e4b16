"""After an import, or with other abbreviations, only the names that changed are read again."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
import polars as pl

from modeling.functions.index import Ints, Mask, NameIndex, offsets
from modeling.functions.kinds import Crowd, Function, Keyword, Lookup, Pattern, Similarity
from modeling.functions.matching import (
    Matches,
    allowed_by,
    match,
    match_all,
    match_by_place,
    phrases_of,
)
from modeling.functions.tokens import spelled
from modeling.text import changed_short_forms, strip_accents, tokenize

# All that a keyword, a pattern or a look-up can ask of a place.
COLUMNS = ("name", "country", "lat", "lon", "retired")
MOST_LAYERS = 4


class Layer(NamedTuple):
    part: NameIndex
    places: Ints
    """The number of each of its rows, in order."""


class Names:
    """An index of all names, under smaller ones of those that have changed since it was made.

    A place is active in at most one of these layers. Merging them takes ten times as long as a
    search through each, so it waits until `index` is asked for.
    """

    def __init__(self, places: pl.DataFrame, layers: Sequence[Layer]) -> None:
        self.places, self._layers = places, layers
        self.abbreviations = layers[-1].part.abbreviations
        self.active = self.allowed_by(Crowd())

    @classmethod
    def of(cls, index: NameIndex) -> "Names":
        return cls(index.places, [Layer(index, np.arange(len(index)))])

    def __len__(self) -> int:
        return self.places.height

    @property
    def index(self) -> NameIndex:
        (index, _), *upper = self._layers
        for part, rows in upper:
            index = index.patched(self.places, rows, part)
        if upper:
            self._layers = [Layer(index, np.arange(len(index)))]
        return index

    def allowed_by(self, function: Function) -> Mask:
        (index, _), *upper = self._layers
        allowed = np.pad(allowed_by(index, function), (0, len(self) - len(index)))
        for part, rows in upper:
            allowed[rows] = allowed_by(part, function)
        return allowed

    def match(self, function: Function) -> Matches:
        if isinstance(function, Similarity | Crowd):
            return match_by_place(self.places, function, self.allowed_by(function))
        layers = self._layers
        return _joined(layers, [match(layer.part, function) for layer in layers])

    def match_all(self, functions: Mapping[int, Function]) -> dict[int, Matches]:
        by_name = {voter: one for voter, one in functions.items() if reads_names(one)}
        layers = self._layers
        found = [dict(match_all(layer.part, by_name)) for layer in layers]
        return {
            voter: _joined(layers, [each[voter] for each in found])
            if voter in by_name
            else self.match(function)
            for voter, function in functions.items()
        }

    def revised(
        self, places: pl.DataFrame, abbreviations: Mapping[str, str], suspects: Ints
    ) -> "Revision | None":
        """None where a new index would be quicker. Of the places that it has, only the `suspects`
        may differ in `places`."""
        if not len(places) / 2 < len(self) <= len(places):
            return None
        changed = np.zeros(len(places), bool)
        changed[len(self) :] = True
        now, then = (frame.select(COLUMNS)[suspects] for frame in (places, self.places))
        differs = now.select_seq(pl.any_horizontal(pl.col(c).ne_missing(then[c]) for c in COLUMNS))
        changed[suspects] = differs.to_series().to_numpy()
        if shorts := changed_short_forms(self.abbreviations, abbreviations):
            # Most short forms are also parts of other words, which the index can tell apart.
            words = tokenize(strip_accents(pl.Series(shorts))).list.first().drop_nulls()
            for index, numbers in self._layers:
                rows = np.flatnonzero(index.abbreviated | index.having(words))
                holds = index.written.gather(rows).str.contains_any(shorts).to_numpy()
                changed[numbers[rows[holds]]] = True
        else:
            abbreviations = self.abbreviations
        if len(rows := np.flatnonzero(changed)) > len(places) / 2:
            return None
        layers = self._layers if len(self._layers) < MOST_LAYERS else Names.of(self.index)._layers
        layers = [Layer(one.without(changed[at], abbreviations), at) for one, at in layers]
        part = Layer(NameIndex(places.select(COLUMNS)[rows], abbreviations), rows)
        names = Names(places, [*layers, part] if len(rows) else layers)
        return Revision(names, part, self.abbreviations)


@dataclass(frozen=True)
class Revision:
    names: Names
    changed: Layer
    _spelled_with: Mapping[str, str]

    def holding(self, by_name: Mapping[int, Function]) -> Mapping[int, Function]:
        """Of functions that read names, those that vote as before on the unchanged places."""
        if self._spelled_with is self.names.abbreviations:
            return by_name
        phrases = [phrase for function in by_name.values() for phrase in phrases_of(function)]
        spellings = self._spelled_with, self.names.abbreviations
        before, after = (spelled(phrases, spelling) for spelling in spellings)
        respelled = {
            p for p, one, other in zip(phrases, before, after, strict=True) if one != other
        }
        return {
            voter: one for voter, one in by_name.items() if respelled.isdisjoint(phrases_of(one))
        }

    def matches(self, functions: Mapping[int, Function]) -> dict[int, Matches]:
        """On the changed places, for those of the functions that vote on any."""
        index, places = self.changed
        return {
            voter: replace(found, place=places[found.place])
            for voter, found in (match_all(index, functions) if len(places) else ())
            if len(found.place)
        }


def reads_names(function: Function) -> bool:
    """Whether its vote on a place depends on nothing but that place's COLUMNS."""
    return isinstance(function, Keyword | Pattern | Lookup)


def _joined(layers: Sequence[Layer], parts: Sequence[Matches]) -> Matches:
    if len(parts) == 1:
        return parts[0]
    place = np.concatenate(
        [one.places[part.place] for one, part in zip(layers, parts, strict=True)]
    )
    order, bounds = (
        np.argsort(place, kind="stable"),
        offsets(np.array([len(p.place) for p in parts])),
    )

    def spans(rows: Ints) -> tuple[Ints, Ints]:
        found, source = np.zeros((2, len(rows)), np.int64), order[rows]
        for part, start, end in zip(parts, bounds, bounds[1:], strict=False):
            if (its := (source >= start) & (source < end)).any():
                found[:, its] = part.spans(source[its] - start)
        return found[0], found[1]

    label = np.concatenate([part.label for part in parts])
    hits = [*map(sum, zip(*(part.keyword_hits for part in parts), strict=True))]
    return Matches(place[order], label[order], parts[0].sets, spans, hits)
