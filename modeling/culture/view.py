"""All places as one culture sees them. Places that translate alike are one case."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self

import numpy as np
import polars as pl
from numpy.typing import NDArray

from modeling.culture.equivalence import Equivalence, Kind
from modeling.culture.evidence import Evidence
from modeling.culture.rulebook import Step
from modeling.culture.translation import Case, Translation, Translator

SET = pl.List(pl.Int32)
CASES = pl.Schema(
    {
        "before": SET,
        "categories": SET,
        "confidence": pl.Float32(),
        "equivalences": pl.List(pl.String),
    }
)
BEFORE, AFTER = pl.col("before"), pl.col("categories")
NO_STEPS: Sequence[Step] = ()


@dataclass(frozen=True)
class Cases:
    """A culture's places sorted into cases, which no ruling changes."""

    frame: pl.DataFrame
    """country, categories, origins, swapped, named."""
    case: NDArray[np.uint32]
    certainty: NDArray[np.float32]
    """For each place, the model's confidence where the swap speaks, and else 1."""

    @classmethod
    def of(cls, evidence: Evidence, differences: pl.DataFrame) -> Self:
        places = differences["place"].to_numpy()
        keyed = differences.select("swapped", "named", group=evidence.group[places])
        distinct = keyed.unique(maintain_order=True)
        numbered = distinct.with_row_index("case", offset=evidence.groups.height)
        case = evidence.group.copy()
        case[places] = keyed.join(
            numbered, on=keyed.columns, nulls_equal=True, maintain_order="left"
        )["case"].to_numpy()
        certainty = np.ones(len(case), np.float32)
        certainty[places] = differences["confidence"].fill_null(1).to_numpy()
        own = evidence.groups[distinct["group"]].hstack(distinct.drop("group"))
        return cls(pl.concat([evidence.groups, own], how="diagonal"), case, certainty)


@dataclass(frozen=True)
class View:
    translator: Translator
    cases: pl.DataFrame
    """In CASES. A case with no `confidence` has no suggestion."""
    steps: list[Sequence[Step]]
    case: NDArray[np.uint32]
    """Each place's row in `cases`."""
    certainty: NDArray[np.float32]
    origin: "View | None" = None
    """The view before any place was moved. Totals are its totals, corrected for those few."""

    @classmethod
    def of(cls, cases: Cases, translator: Translator) -> Self:
        return cls(translator, *_translate(cases.frame, translator), cases.case, cases.certainty)

    def relabelled(self, changes: pl.DataFrame) -> Self:
        """With the local categories that places (place, country, categories) got after the run."""
        changes = self._covered(changes)
        held = self.cases["before"].gather(self.case[changes["place"].to_numpy()])
        changes = changes.filter(pl.col("categories") != held)
        if changes.is_empty():
            return self
        distinct = changes.select("country", "categories").unique(maintain_order=True)
        unnamed = distinct.with_columns(origins=None, swapped=None, named=None)
        return self._with(changes, distinct, *_translate(unnamed, self.translator))

    def decided(self, decisions: pl.DataFrame) -> Self:
        """With this culture's decisions (place, categories) in place of its suggestions."""
        decisions = self._covered(decisions)
        before = self.cases["before"].gather(self.case[decisions["place"].to_numpy()])
        decisions = decisions.select("place", before, pl.coalesce("categories", before))
        distinct = decisions.drop("place").unique(maintain_order=True)
        cases = pl.concat([CASES.to_frame(), distinct], how="diagonal")
        return self._with(decisions, distinct, cases, [NO_STEPS] * distinct.height)

    def without(self, places: pl.Series) -> Self:
        """With places that count for nothing, such as retired ones."""
        nothing = pl.select(before=pl.lit([], SET), categories=pl.lit([], SET))
        cases = pl.concat([CASES.to_frame(), nothing], how="diagonal")
        gone = self._covered(places.to_frame("place")).join(nothing, how="cross")
        return self._with(gone, nothing, cases, [NO_STEPS])

    @cached_property
    def suggestions(self) -> pl.DataFrame:
        """place, case and CASES, for the places that this culture would categorise differently."""
        places = np.flatnonzero(self.cases["confidence"].is_not_null().to_numpy()[self.case])
        case = self.case[places]
        return self.cases[case].select(
            pl.Series("place", places, pl.UInt32),
            pl.Series("case", case),
            pl.exclude("confidence"),
            pl.col("confidence") * self.certainty[places],
        )

    @cached_property
    def equivalences(self) -> Counter[Equivalence]:
        """Those behind its suggestions, each with the number of places that it changes."""
        places = Counter(self.origin.equivalences if self.origin else {})
        changed = self._sizes.filter(
            self.cases["confidence"].gather(self._sizes["case"]).is_not_null()
        )
        for case, size in changed.iter_rows():
            for step in self.steps[case]:
                if step.equivalence:
                    places[step.equivalence] += size
        return places

    @cached_property
    def counts(self) -> Counter[int]:
        """Places by category, as this culture sees them."""
        return self._count(self._sizes, AFTER, self.origin.counts if self.origin else None)

    @cached_property
    def counts_at_home(self) -> Counter[int]:
        return self._count(self._sizes, BEFORE, self.origin.counts_at_home if self.origin else None)

    def count_among(self, places: NDArray[np.intp], sets: pl.Expr) -> Counter[int]:
        return self._count(_sized(np.bincount(self.case[places])), sets)

    def has(self, category: int, sets: pl.Expr) -> NDArray[np.bool_]:
        """For each place."""
        holds = self.cases.select(sets.list.contains(category)).to_series().to_numpy()
        return np.asarray(holds[self.case])

    @cached_property
    def _sizes(self) -> pl.DataFrame:
        """The places in each case, or with an origin, how many more than there."""
        if self.origin is None:
            return _sized(np.bincount(self.case))
        moved = np.flatnonzero(self.case != self.origin.case)
        came, went = (
            np.bincount(view.case[moved], minlength=self.cases.height)
            for view in (self, self.origin)
        )
        return _sized(came - went)

    def _count(
        self, sizes: pl.DataFrame, sets: pl.Expr, start: Counter[int] | None = None
    ) -> Counter[int]:
        counts = (
            self.cases.select(BEFORE, AFTER)[sizes["case"]]
            .select(category=sets, places=sizes["places"])
            .explode("category")
            .drop_nulls()
            .group_by("category")
            .sum()
            .sort("category")
        )
        total = Counter(start)
        total.update(dict(counts.iter_rows()))
        return total

    def _covered(self, places: pl.DataFrame) -> pl.DataFrame:
        return places.filter(pl.col("place") < len(self.case))

    def _with(
        self,
        places: pl.DataFrame,
        distinct: pl.DataFrame,
        cases: pl.DataFrame,
        steps: list[Sequence[Step]],
    ) -> Self:
        """Move places to new cases, which are the rows of `distinct`."""
        if places.is_empty():
            return self
        numbered = distinct.with_row_index("case", offset=self.cases.height)
        moved = places.join(numbered, on=distinct.columns, nulls_equal=True)
        rows = moved["place"].to_numpy()
        case, certainty = self.case.copy(), self.certainty.copy()
        case[rows], certainty[rows] = moved["case"].to_numpy(), 1
        cases = pl.concat([self.cases, cases], rechunk=True)
        steps, origin = self.steps + steps, self.origin or self
        view = replace(
            self, cases=cases, steps=steps, case=case, certainty=certainty, origin=origin
        )
        # Most decisions touch no suggestion, and whoever holds these then knows that they stand.
        touched = cases["confidence"].gather(np.append(self.case[rows], case[rows]))
        if "suggestions" in vars(self) and touched.is_null().all():
            vars(view)["suggestions"] = self.suggestions
        return view


def _sized(sizes: NDArray[np.intp]) -> pl.DataFrame:
    cases = np.flatnonzero(sizes)
    return pl.DataFrame({"case": cases, "places": sizes[cases]})


def _translate(
    cases: pl.DataFrame, translator: Translator
) -> tuple[pl.DataFrame, list[Sequence[Step]]]:
    culture = translator.culture
    affected = pl.col("categories").list.eval(pl.element().is_in(translator.affected())).list.any()
    open_cases = cases.with_row_index("case").filter(
        pl.col("country").ne_missing(culture),
        affected | pl.col("swapped").is_not_null() | pl.col("named").is_not_null(),
    )
    steps = [NO_STEPS] * cases.height
    changed = []
    columns = ("case", "country", "categories", "origins", "swapped", "named")
    for row, country, categories, origins, swapped, named in open_cases.select(columns).rows():
        by_name = [_by_name(culture, **one) for one in named or ()]
        said = translator.translate(Case(country, categories, origins or (), by_name, swapped))
        if said.steps:
            steps[row] = said.steps
            changed.append((row, said.categories, said.confidence, _keys(said)))
    schema = {"case": pl.UInt32(), **{name: CASES[name] for name in CASES.names()[1:]}}
    translated = (
        cases.select(before="categories")
        .with_row_index("case")
        .join(
            pl.DataFrame(changed, schema, orient="row"),
            on="case",
            how="left",
            maintain_order="left",
        )
        .with_columns(pl.coalesce("categories", "before"))
    )
    return translated.select(CASES.names()).rechunk(), steps


def _by_name(culture: str, *, cue: str, **counts: Any) -> Equivalence:
    confidence = round(counts["agreeing"] / (counts["places"] + 1), 2)
    return Equivalence(culture, kind=Kind.SPLIT, confidence=confidence, cues=(cue,), **counts)


def _keys(translation: Translation) -> list[str]:
    return [step.equivalence.key for step in translation.steps if step.equivalence]
