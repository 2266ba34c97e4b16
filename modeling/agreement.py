"""How far annotators agree on sets of categories. The web process may import this.

Sets are compared as they are stored, with no credit for a shared ancestor, as a run's scores are.
Every figure is a product of sparse count matrices, so its cost follows the number of answers.
"""

import numpy as np
import polars as pl
from numpy.typing import NDArray
from scipy.sparse import csr_array, diags_array, triu

from modeling.metrics import by_category

Numbers = NDArray[np.integer]


def _counts(rows: Numbers, columns: Numbers, width: int) -> csr_array:
    shape = (int(rows.max(initial=0)) + 1, max(width, 1))
    return csr_array((np.ones(len(rows)), (rows, columns)), shape=shape)


def _numbered(column: str) -> pl.Expr:
    return pl.col(column).rank("dense").cast(pl.Int64) - 1


def comparable(answers: pl.DataFrame) -> pl.DataFrame:
    """An answer with no categories is no answer, and a place that only one answered is left out."""
    given = answers.filter(pl.col("categories").list.len() > 0)
    return given.filter(pl.len().over("place") > 1)


class Agreement:
    """Over the `comparable` answers (place, annotator, categories), one a place and annotator."""

    def __init__(self, answers: pl.DataFrame) -> None:
        self.answers = comparable(answers)
        self.places: int = self.answers["place"].n_unique()
        self._sets = (
            self.answers.select("categories").unique().sort("categories").with_row_index("set")
        )
        self._numbered = self.answers.join(self._sets, on="categories").with_columns(
            row=_numbered("place")
        )
        members = self._sets.explode("categories").with_columns(column=_numbered("categories"))
        self._categories = members["categories"].unique().sort()
        # (sets, categories), and (places, sets) with the number of annotators who gave each.
        self._members = self._matrix(members, "set", "column", len(self._categories))
        self._given = self._matrix(self._numbered, "row", "set", self._sets.height)

    @staticmethod
    def _matrix(frame: pl.DataFrame, rows: str, columns: str, width: int) -> csr_array:
        return _counts(frame[rows].to_numpy(), frame[columns].to_numpy(), width)

    def pairs(self) -> pl.DataFrame:
        """(first, second, places, f1, kappa), for each two annotators with a place in common.

        F1 is micro-averaged over categories. Cohen's kappa takes each whole set as one class, and
        is null where both always gave one and the same set.
        """
        choices = self._numbered.select("annotator", "set").unique().sort("annotator", "set")
        chosen = self._numbered.join(choices.with_row_index("choice"), on=["annotator", "set"])
        made = self._matrix(chosen, "row", "choice", choices.height)
        together = triu(made.T @ made, k=1).tocoo()
        first, second = choices[together.row], choices[together.col]
        ours, theirs = (self._members[side["set"].to_numpy()] for side in (first, second))
        cells = pl.DataFrame(
            {
                "first": first["annotator"],
                "second": second["annotator"],
                "a": first["set"],
                "b": second["set"],
                "n": together.data,
                "shared": (ours * theirs).sum(axis=1),
                "named": (ours + theirs).sum(axis=1),
            }
        )
        pair, n = ["first", "second"], pl.col("n")
        margins = [cells.group_by(*pair, set=side).agg(n.sum()) for side in "ab"]
        by_chance = (
            margins[0]
            .join(margins[1], on=[*pair, "set"])
            .group_by(pair)
            .agg(chance=n.dot(pl.col("n_right")))
        )
        totals = cells.group_by(pair).agg(
            n.sum(),
            same=n.filter(pl.col("a") == pl.col("b")).sum(),
            f1=2 * n.dot(pl.col("shared")) / n.dot(pl.col("named")),
        )
        chance = pl.col("chance").fill_null(0)
        kappa = (n * pl.col("same") - chance) / (n * n - chance)
        return (
            totals.join(by_chance, on=pair, how="left")
            .select(*pair, places=n.cast(pl.Int64), f1="f1", kappa=kappa.fill_nan(None))
            .sort(pair)
        )

    def alpha(self) -> float | None:
        """Krippendorff's alpha with the MASI distance. None unless two different sets occur."""
        if self._sets.height < 2:
            return None
        totals = self._given.sum(axis=0)
        n, similar = totals.sum(), self._similarity()
        weights = diags_array(1 / (self._given.sum(axis=1) - 1))
        # It pairs each answer with itself too, which adds no distance.
        coincidences = self._given.T @ weights @ self._given
        observed = coincidences.sum() - (coincidences * similar).sum()
        expected = (n * n - totals @ similar @ totals) / (n - 1)
        return float(1 - observed / expected)

    def _similarity(self) -> csr_array:
        """1 - MASI: Jaccard, times 1 for equal, 2/3 for nested and 1/3 for other sets."""
        shared = (self._members @ self._members.T).tocoo()
        sizes = self._members.sum(axis=1)
        a, b, both = sizes[shared.row], sizes[shared.col], shared.data
        monotonicity = (1.0 + (both == a) + (both == b)) / 3
        return csr_array((both / (a + b - both) * monotonicity, shared.coords), shape=shared.shape)

    def by_category(self) -> pl.DataFrame:
        """(category, places, f1) pooled over all pairs of annotators, the most disputed first."""
        named = (self._given @ self._members).tocoo()
        answers = self._given.sum(axis=1)[named.row]
        cells = pl.DataFrame(
            {
                "category": self._categories.gather(named.col),
                "both": named.data * (named.data - 1),
                "either": named.data * (answers - 1),
            }
        )
        both, either = pl.col("both"), pl.col("either")
        totals = cells.group_by("category").agg(both.sum(), either.sum(), places=pl.len())
        return totals.sort(both - either, "category").select("category", "places", f1=both / either)

    def confusions(self) -> pl.DataFrame:
        """(first, second, places as a list), the commonest first.

        Two are confused where one annotator gave the one, and another the other instead.
        """
        distinct = self._numbered.select("place", "set").unique()
        clashes = (
            distinct.join(distinct, on="place", suffix="_b")
            .filter(pl.col("set") < pl.col("set_b"))
            .group_by("set", "set_b")
            .agg("place")
            .join(self._sets, on="set")
            .join(self._sets, left_on="set_b", right_on="set", suffix="_b")
        )
        ours, theirs = pl.col("categories"), pl.col("categories_b")
        return (
            clashes.select(
                "place", a=ours.list.set_difference(theirs), b=theirs.list.set_difference(ours)
            )
            .explode("a")
            .explode("b")
            .drop_nulls()
            .explode("place")
            .group_by(first=pl.min_horizontal("a", "b"), second=pl.max_horizontal("a", "b"))
            .agg(places=pl.col("place").unique())
            .sort(-pl.col("places").list.len().cast(pl.Int64), "first", "second")
        )


def against(reference: pl.DataFrame, answers: pl.DataFrame) -> tuple[float, pl.DataFrame]:
    """One annotator's micro F1 over the reference's places, and their scores by category.

    Here an answer with no categories misses every one, or hard places could be dodged.
    """
    scores = by_category(reference, answers)
    weights = scores["support"] + scores["predicted"]
    return float(np.average(scores["f1"], weights=weights)), scores
