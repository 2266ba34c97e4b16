"""What one culture says of a table of cases. After a change, only what it reaches is said again."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from modeling.culture.cases import Table
from modeling.culture.equivalence import Equivalence, Kind
from modeling.culture.translation import Case, Translation, Translator
from modeling.functions.index import Ints, Mask
from modeling.functions.labels import list_column
from modeling.functions.sets import totals

Rows = NDArray[np.int64]


@dataclass(frozen=True)
class Said:
    translations: Mapping[int, Translation] = field(default_factory=dict)
    """By row, for the cases that the culture would categorise differently."""
    moves: Rows = field(default_factory=lambda: np.zeros((0, 3), np.int64))
    """A row, a category, and 1 if the culture adds it or -1 if it takes it away."""
    uses: Rows = field(default_factory=lambda: np.zeros((0, 2), np.int64))
    """A row, and the number of an equivalence that its translation rests on."""
    numbers: Mapping[Equivalence, int] = field(default_factory=dict)

    def revised(self, table: Table, stale: Mask, translator: Translator) -> "Said":
        """With the `stale` rows translated again. It is itself where that changes nothing."""
        if not stale.any():
            return self
        rows = np.flatnonzero(stale & (table.by_name | table.holding(translator.affected)))
        cases = _cases(table, rows, translator.culture)
        fresh = {
            row: said for row, case in cases.items() if (said := translator.translate(case)).steps
        }
        dropped = self.rows[stale[self.rows]].tolist()
        if fresh == {row: self.translations[row] for row in dropped}:
            return self
        translations, numbers, moves, uses = dict(self.translations), dict(self.numbers), [], []
        for row in dropped:
            del translations[row]
        for row, said in fresh.items():
            before, after = set(cases[row].categories), set(said.categories)
            moves += [(row, id, 1 if id in after else -1) for id in before ^ after]
            uses += [(row, numbers.setdefault(one, len(numbers))) for one in said.equivalences]

        def replaced(old: Rows, new: list[Any]) -> Rows:
            kept = old[~stale[old[:, 0]]]
            return np.concatenate([kept, np.array(new, np.int64).reshape(-1, old.shape[1])])

        return Said(
            translations | fresh, replaced(self.moves, moves), replaced(self.uses, uses), numbers
        )

    @cached_property
    def rows(self) -> Rows:
        """Those of `translations`, in their order."""
        return np.fromiter(self.translations, np.int64)

    def positions(self, size: int, start: int = 0) -> NDArray[np.int32]:
        """For each row of a table, where it stands in `rows`, counted from `start`, or -1."""
        found = np.full(size, -1, np.int32)
        found[self.rows] = start + np.arange(len(self.rows))
        return found

    @cached_property
    def frame(self) -> pl.DataFrame:
        """categories, confidence and equivalences (keys), for each of `rows`."""
        said = self.translations.values()
        keys = pl.Series([one.key for one in self.numbers], dtype=pl.String)
        used = list_column([[self.numbers[one] for one in each.equivalences] for each in said])
        return pl.DataFrame(
            {
                "categories": list_column([one.categories for one in said]),
                "confidence": pl.Series([one.confidence for one in said], dtype=pl.Float32),
                "equivalences": used.list.eval(
                    pl.element().replace_strict(range(len(keys)), keys, return_dtype=pl.String)
                ).cast(pl.List(pl.String)),
            }
        )

    def changes(self, sizes: Ints) -> tuple[Ints, Ints]:
        """Categories, each with places that it gains or loses. `sizes` are those of all rows."""
        row, category, sign = self.moves.T
        return category, sign * sizes[row]

    def equivalences(self, sizes: Ints) -> Counter[Equivalence]:
        """Each with the number of places that it changes."""
        row, number = self.uses.T
        numbered = list(self.numbers)
        return Counter({numbered[n]: places for n, places in totals(number, sizes[row]).items()})


def _cases(table: Table, rows: Ints, culture: str) -> dict[int, Case]:
    """Those of the rows that are foreign to the culture."""
    found = table.frame[rows].iter_rows(named=True) if len(rows) else ()
    return {
        row: Case(
            case["country"],
            case["categories"],
            case["origins"] or (),
            [_by_name(culture, **one) for one in case.get("named") or ()],
            case.get("swapped"),
        )
        for row, case in zip(rows.tolist(), found, strict=True)
        if case["country"] != culture
    }


def _by_name(culture: str, *, cue: str, **counts: Any) -> Equivalence:
    confidence = round(counts["agreeing"] / (counts["places"] + 1), 2)
    return Equivalence(culture, kind=Kind.SPLIT, confidence=confidence, cues=(cue,), **counts)
