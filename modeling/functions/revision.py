"""After an import, or with other abbreviations, only the names that changed are read again."""

from collections.abc import Iterable, Mapping

import numpy as np
import polars as pl

from modeling.functions.index import NameIndex
from modeling.functions.kinds import Function, Keyword, Lookup, Pattern
from modeling.functions.matching import Matches, match, phrases_of, read_ahead
from modeling.text import changed_short_forms, normalize, strip_accents, tokenize

# All that a keyword, a pattern or a look-up can ask of a place.
COLUMNS = ("name", "country", "lat", "lon", "retired")


class Revision:
    """`places` begin with those of the earlier index."""

    def __init__(
        self, earlier: NameIndex, places: pl.DataFrame, abbreviations: Mapping[str, str]
    ) -> None:
        self._spellings = earlier.abbreviations, abbreviations
        differs = (pl.col(name).ne_missing(earlier.places[name]) for name in COLUMNS)
        self._shorts = pl.Series(changed_short_forms(*self._spellings), dtype=pl.String)
        self._changed = np.ones(len(places), bool)
        known = places.head(len(earlier)).select(pl.any_horizontal(differs))
        self._changed[: len(earlier)] = known.to_series().to_numpy()
        if len(self._shorts):
            # Most short forms are also parts of other words, which the index can tell apart.
            words = tokenize(strip_accents(self._shorts)).list.first().drop_nulls()
            rows = np.flatnonzero(earlier.abbreviated | earlier.having(words))
            holds = earlier.written.gather(rows).str.contains_any(self._shorts.to_list())
            self._changed[rows[holds.to_numpy()]] = True
        self._rows = np.flatnonzero(self._changed)
        self._part = NameIndex(places.select(COLUMNS)[self._rows], abbreviations)
        self.index = earlier.patched(places, self._rows, self._part)

    def matches(
        self, functions: Mapping[int, Function], earlier: Mapping[int, Matches]
    ) -> dict[int, Matches]:
        """Without spans, for those functions whose earlier matches hold for the other places."""
        respelled = self._respelled(functions.values())
        patchable = {
            voter: function
            for voter, function in functions.items()
            if voter in earlier
            and isinstance(function, Keyword | Pattern | Lookup)
            and respelled.isdisjoint(phrases_of(function))
        }
        read_ahead(self._part, patchable.values())
        return {voter: self._patched(earlier[voter], one) for voter, one in patchable.items()}

    def _respelled(self, functions: Iterable[Function]) -> set[str]:
        """The phrases that the abbreviations now turn into other words."""
        if self._shorts.is_empty():
            return set()
        phrases = pl.Series(
            [one for each in functions for one in phrases_of(each)], dtype=pl.String
        )
        phrases = phrases.filter(normalize(phrases).str.contains_any(self._shorts.to_list()))
        before, after = (normalize(phrases, spelling) for spelling in self._spellings)
        return set(phrases.filter(before != after))

    def _patched(self, earlier: Matches, function: Function) -> Matches:
        found, kept = match(self._part, function), ~self._changed[earlier.place]
        place, label = earlier.place[kept], earlier.label[kept]
        if len(found.place):
            at = place.searchsorted(rows := self._rows[found.place])
            place, label = np.insert(place, at, rows), np.insert(label, at, found.label)
        return Matches(place, label, found.sets)
