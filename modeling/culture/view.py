"""All places as one culture sees them. A view holds only how that differs from their homes."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np
import polars as pl

from modeling.culture.cases import Cases, Groups, Table
from modeling.culture.rulebook import Rulebook
from modeling.culture.said import Said
from modeling.culture.translation import Translation, Translator
from modeling.tree import Tree

FEW = 100
"""Relabelled places. With more, making the suggestions again is quicker than looking at each."""


@dataclass(frozen=True)
class View:
    cases: Cases
    translator: Translator
    of_groups: Said
    of_own: Said

    @classmethod
    def of(cls, cases: Cases, translator: Translator) -> Self:
        said = (
            Said().revised(table, np.ones(len(table), bool), translator)
            for table in (cases.groups.table, cases.own)
        )
        return cls(cases, translator, *said)

    def following(self, groups: Groups, rulebook: Rulebook, tree: Tree | None = None) -> Self:
        """After places were relabelled, equivalences ruled on, or categories added to the tree."""
        cases = replace(self.cases, groups=groups)
        translator = self.translator.under(rulebook, tree or self.translator.tree)
        touched = rulebook.touched_since(self.translator.rulebook, translator.culture)

        def revised(said: Said, before: Table, now: Table) -> Said:
            if now is before and not touched:
                return said
            stale = now.holding(touched)
            stale[len(before) :] = True
            return said.revised(now, stale, translator)

        if not groups.table.extends(self.cases.groups.table):
            return self.of(cases, translator)
        of_groups = revised(self.of_groups, self.cases.groups.table, groups.table)
        view = type(self)(cases, translator, of_groups, revised(self.of_own, cases.own, cases.own))
        # Most changes touch no suggestion, and whoever holds these then knows that they stand.
        if "suggestions" in vars(self) and view._suggests_as(self):
            vars(view)["suggestions"] = self.suggestions
        return view

    def _suggests_as(self, other: "View") -> bool:
        if self.of_groups is not other.of_groups or self.of_own is not other.of_own:
            return False
        moved = self.cases.groups.moved_since(other.cases.groups)
        return len(moved) <= FEW and not any(
            view.translation(place) for view in (self, other) for place in moved.tolist()
        )

    @cached_property
    def suggestions(self) -> pl.DataFrame:
        """place, case, before, categories, confidence and equivalences (keys), in order of place,
        for the places that this culture would categorise differently."""
        cases, standing = self.cases, self.cases.standing
        case = self.of_groups.positions(len(cases.groups.table)).take(cases.groups.group)
        own = self.of_own.positions(len(cases.own), len(self.of_groups.rows))
        certainty = np.ones(len(case), np.float32)
        case[cases.places[standing]] = own[cases.case[standing]]
        certainty[cases.places[standing]] = cases.certainty[standing]
        places = np.flatnonzero(case >= 0)
        return pl.concat([self.of_groups.frame, self.of_own.frame])[case[places]].select(
            pl.Series("place", places, pl.UInt32),
            pl.Series("case", case[places]),
            cases.groups.categories(places).alias("before"),
            "categories",
            pl.col("confidence") * certainty[places],
            "equivalences",
        )

    @property
    def translations(self) -> list[Translation]:
        """By the `case` of `suggestions`."""
        return [*self.of_groups.translations.values(), *self.of_own.translations.values()]

    def translation(self, place: int) -> Translation | None:
        """None where the culture agrees with the place's own country."""
        cases = self.cases
        at = cases.places.searchsorted(np.uint32(place))
        if at < len(cases.places) and cases.places[at] == place and cases.standing[at]:
            return self.of_own.translations.get(int(cases.case[at]))
        return self.of_groups.translations.get(int(cases.groups.group[place]))
