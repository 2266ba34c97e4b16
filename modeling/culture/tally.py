"""What a culture changes in all, with its decisions in the place of its suggestions."""

from collections import Counter

import numpy as np
import polars as pl

from modeling.culture.cases import Census
from modeling.culture.equivalence import Equivalence
from modeling.culture.view import View
from modeling.functions.index import Ints
from modeling.functions.sets import totals


class Decisions:
    """Those that stand in one culture."""

    def __init__(self, frame: pl.DataFrame) -> None:
        """`frame` has place and categories, which are null where the local ones stay."""
        self.places: Ints = frame["place"].to_numpy()
        self.labels = frame.select("place", "categories").drop_nulls()
        self.labelled: Ints = self.labels["place"].to_numpy()
        self.all_label = (self.labels["categories"].list.len() > 0).sum() == frame.height
        """Whether each gives its place a category, and so leaves no room for a suggestion."""
        pairs = self.labels.explode("categories").drop_nulls()
        self.given: tuple[Ints, Ints] = pairs["place"].to_numpy(), pairs["categories"].to_numpy()


UNDECIDED = Decisions(pl.DataFrame(schema={"place": pl.UInt32, "categories": pl.List(pl.Int32)}))


class Tally:
    """Among the places of a census."""

    def __init__(self, view: View, census: Census, decisions: Decisions = UNDECIDED) -> None:
        self.census, self.decisions = census, decisions
        cases, counted = view.cases, census.counted
        own = cases.standing & counted[cases.places]
        if len(decisions.places):
            own &= ~np.isin(cases.places, decisions.places, kind="table")
        apart = np.concatenate([cases.places[own], decisions.places[counted[decisions.places]]])
        sizes = census.sizes
        if len(apart):
            sizes = sizes - np.bincount(census.groups.group[apart], minlength=len(sizes))
        own_sizes = np.bincount(cases.case[own], minlength=len(cases.own))
        parts = (view.of_groups, sizes), (view.of_own, own_sizes)
        self._parts = [(said, sizes) for said, sizes in parts if said.translations]

    def differences(self) -> Counter[int]:
        """By category, how many places more than at home, or fewer."""
        groups, counted = self.census.groups, self.census.counted
        (places, given), labelled = self.decisions.given, self.decisions.labelled
        replaced, _ = groups.table.members(groups.group[labelled[counted[labelled]]])
        changes = [(given, counted[places].astype(int)), (replaced, np.full(len(replaced), -1))]
        changes += [said.changes(sizes) for said, sizes in self._parts]
        return totals(*map(np.concatenate, zip(*changes, strict=True)))

    def suggestions(self) -> int:
        return sum(int(sizes[said.rows].sum()) for said, sizes in self._parts)

    def equivalences(self) -> Counter[Equivalence]:
        """Those behind the suggestions, each with the number of places that it changes."""
        first, *others = [said.equivalences(sizes) for said, sizes in self._parts] or [Counter()]
        return sum(others, first)


def changed_places(view: View, decisions: Decisions) -> pl.DataFrame:
    """place, before and categories: the decisions, and the suggestions that they leave open."""
    before = view.cases.groups.categories(decisions.labelled).alias("before")
    undecided = ~np.isin(view.suggestions["place"].to_numpy(), decisions.places)
    both = view.suggestions.filter(undecided), decisions.labels.with_columns(before)
    return pl.concat(one.select("place", "before", "categories") for one in both).sort("place")
