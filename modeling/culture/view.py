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
from modeling.functions.index import Ints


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

    def following(self, groups: Groups, rulebook: Rulebook) -> Self:
        """After places were relabelled, or equivalences ruled on."""
        cases, translator = replace(self.cases, groups=groups), self.translator.under(rulebook)
        touched = rulebook.touched_since(self.translator.rulebook)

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
        moved = np.flatnonzero(self.cases.groups.group != other.cases.groups.group)
        return bool((self._case[moved] < 0).all() and (other._case[moved] < 0).all())

    @cached_property
    def suggestions(self) -> pl.DataFrame:
        """place, case, before, categories, confidence and equivalences (keys), in order of place,
        for the places that this culture would categorise differently."""
        cases, case = self.cases, self._case
        places = np.flatnonzero(case >= 0)
        certainty = np.ones(len(case), np.float32)
        certainty[cases.places[cases.standing]] = cases.certainty[cases.standing]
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

    @property
    def _case(self) -> Ints:
        """For each place, its position in `translations`, or -1. It is too large to keep."""
        cases = self.cases
        case = self.of_groups.positions(len(cases.groups.table)).take(cases.groups.group)
        own = self.of_own.positions(len(cases.own), len(self.of_groups.rows))
        case[cases.places[cases.standing]] = own[cases.case[cases.standing]]
        return case

    def translation(self, place: int) -> Translation | None:
        """None where the culture agrees with the place's own country."""
        cases = self.cases
        at = cases.places.searchsorted(np.uint32(place))
        if at < len(cases.places) and cases.places[at] == place and cases.standing[at]:
            return self.of_own.translations.get(int(cases.case[at]))
        return self.of_groups.translations.get(int(cases.groups.group[place]))
