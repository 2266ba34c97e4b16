"""All that a function being written is compared with."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np
import polars as pl

from modeling.functions.analysis import NONE, Tally
from modeling.functions.index import Ints, Mask
from modeling.functions.labels import LabelSet, intern
from modeling.functions.revision import Names
from modeling.functions.sets import Sets
from modeling.tree import Tree


@dataclass(frozen=True)
class Labelling:
    """At most one set of categories for each place."""

    label: Ints  # a position in `sets`, or NONE
    sets: Sets

    @classmethod
    def of(cls, rows: pl.DataFrame, places: int, tree: Tree) -> "Labelling":
        rows = rows.filter(pl.col("categories").list.len() > 0)
        found, sets = intern(rows["categories"])
        label = np.full(places, NONE, dtype=np.int32)
        label[rows["place"].to_numpy()] = found
        return cls(label, Sets.of(sets, tree))

    @classmethod
    def numbered(cls, label: Ints, sets: Sequence[LabelSet], tree: Tree) -> "Labelling":
        """From each place's position in `sets`, of which some may be empty, or equal."""
        distinct = {one: n for n, one in enumerate(filter(None, dict.fromkeys(sets)))}
        numbers = np.array([distinct.get(one, NONE) for one in sets], np.int32)
        return cls(numbers.take(label), Sets.of(list(distinct), tree))

    def at(self, place: int) -> LabelSet:
        return () if self.label[place] == NONE else self.sets[self.label[place]]

    def count(self, places: Ints | Mask, *, with_ancestors: bool = False) -> Counter[int]:
        """How many of these places have each category."""
        labels = self.label[places]
        return self.sets.count(labels[labels != NONE], with_ancestors=with_ancestors)


@dataclass(frozen=True)
class Evidence:
    names: Names
    tree: Tree
    tally: Tally  # the saved functions, apart from those over the imported categories
    imported: Labelling
    reviewed: Labelling  # decisions on places that were picked for review
    audit: Labelling  # decisions on places drawn at random
    # Places whose categories and votes are never shown, as their annotator must stay blind.
    hidden: Ints = field(default_factory=lambda: np.zeros(0, dtype=np.intp))

    def visible(self, places: Ints) -> Mask:
        return np.isin(places, self.hidden, invert=True)

    def best_guess(self, without: int | None = None) -> Labelling:
        """A decision if there is one, or else a function's vote, or else what was imported."""
        label, sets = self.imported.label, self.imported.sets
        voted = Labelling(self.tally.newest(without), self.tally.sets)
        for better in (voted, self.reviewed, self.audit):
            if len(better.sets):
                label = np.where(better.label == NONE, label, better.label + len(sets))
                sets += better.sets
        return Labelling(label, sets)
