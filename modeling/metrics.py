"""How well sets of categories match the truth. The web process may import this.

Every frame of labels has `place` and `categories`. Scores are taken over the truth's places, and a
place that the other frame lacks counts as having no category.
"""

import math
from dataclasses import dataclass

import numpy as np
import polars as pl
from numpy.typing import NDArray

from modeling.errors import InputError
from modeling.functions.labels import replaced

RESAMPLES = 1000
NO_CATEGORIES = pl.lit([], dtype=pl.List(pl.Int32))


@dataclass(frozen=True)
class Interval:
    """A score and its 95% interval."""

    value: float
    low: float
    high: float


@dataclass(frozen=True)
class Scores:
    places: int
    micro_f1: Interval
    macro_f1: Interval
    weighted_f1: Interval
    accuracy: Interval


@dataclass(frozen=True)
class Harm:
    """Places whose wrong set became right, against places whose right set became wrong."""

    fixed: int
    broken: int
    by_category: pl.DataFrame
    by_country: pl.DataFrame


def imported(places: pl.DataFrame) -> pl.DataFrame:
    return places.select("categories").with_row_index("place")


def applied(places: pl.DataFrame, suggestions: pl.DataFrame) -> pl.DataFrame:
    """Every place as it would be if all the suggestions were accepted."""
    rows, proposed = suggestions["place"].to_numpy(), suggestions["categories"]
    return imported(replaced(places["categories"], rows, proposed).to_frame())


def score(truth: pl.DataFrame, predicted: pl.DataFrame, resamples: int = RESAMPLES) -> Scores:
    """Macro F1 averages over the categories that occur in the truth."""
    if truth.is_empty():
        raise InputError("There are no labels to score against.")
    # Places with the same true and predicted sets are interchangeable, so a bootstrap sample is a
    # multinomial draw over those pairs, whatever the number of places.
    pairs = _pairs(truth, predicted)
    outcomes = _outcomes(pairs)
    pair = outcomes["pair"].to_numpy()
    category = outcomes["category"].rank("dense").to_numpy() - 1
    is_true, is_predicted = outcomes["true"].to_numpy(), outcomes["predicted"].to_numpy()
    exact = (pairs["truth"] == pairs["predicted"]).to_numpy()

    def measure(places: NDArray[np.int64]) -> list[float]:
        hits, support, guesses = (
            np.bincount(category, places[pair] * counted)
            for counted in (is_true & is_predicted, is_true, is_predicted)
        )
        accuracy = places[exact].sum() / places.sum()
        if not support.any():
            return [0, 0, 0, accuracy]
        f1 = 2 * hits / np.maximum(support + guesses, 1)
        micro = 2 * hits.sum() / (support.sum() + guesses.sum())
        return [micro, f1[support > 0].mean(), np.average(f1, weights=support), accuracy]

    observed = pairs["places"].to_numpy().astype(np.int64)
    shares, random = observed / truth.height, np.random.default_rng(0)
    draws = [measure(random.multinomial(truth.height, shares)) for _ in range(resamples)]
    lows, highs = np.quantile(draws, [0.025, 0.975], axis=0)
    # A sample loses rare categories, which can move all of macro F1's draws to one side.
    intervals = (
        Interval(float(value), float(min(low, value)), float(max(high, value)))
        for value, low, high in zip(measure(observed), lows, highs, strict=True)
    )
    return Scores(truth.height, *intervals)


def by_category(truth: pl.DataFrame, predicted: pl.DataFrame) -> pl.DataFrame:
    """(category, support, predicted, precision, recall, f1), the most frequent first."""
    places, hits, support = pl.col("places"), pl.col("hits"), pl.col("support")
    return (
        _outcomes(_pairs(truth, predicted))
        .group_by("category")
        .agg(
            hits=places.filter("true", "predicted").sum(),
            support=places.filter("true").sum(),
            predicted=places.filter("predicted").sum(),
        )
        .select(
            "category",
            "support",
            "predicted",
            precision=(hits / pl.col("predicted")).fill_nan(0),
            recall=(hits / support).fill_nan(0),
            f1=2 * hits / (support + pl.col("predicted")),
        )
        .sort("support", "category", descending=[True, False])
    )


def confusions(truth: pl.DataFrame, predicted: pl.DataFrame, limit: int = 10) -> pl.DataFrame:
    """(truth, predicted, places): how often a category was missed and another given instead."""
    outcomes = _outcomes(_pairs(truth, predicted))
    missed = outcomes.filter(~pl.col("predicted")).select("pair", "places", truth="category")
    instead = outcomes.filter(~pl.col("true")).select("pair", predicted="category")
    return (
        missed.join(instead, on="pair")
        .group_by("truth", "predicted")
        .agg(pl.col("places").sum())
        .sort("places", "truth", "predicted", descending=[True, False, False])
        .head(limit)
    )


def harm(
    truth: pl.DataFrame, before: pl.DataFrame, after: pl.DataFrame, places: pl.DataFrame
) -> Harm:
    """A place counts under each of its true categories."""
    was_right, is_right = _is_right(truth, before), _is_right(truth, after)
    changes = truth.select(
        category="categories",
        country=places["country"].gather(truth["place"]),
        fixed=is_right & ~was_right,
        broken=was_right & ~is_right,
    ).filter(pl.col("fixed") | pl.col("broken"))

    def tally(frame: pl.DataFrame, key: str) -> pl.DataFrame:
        totals = frame.group_by(key).agg(pl.col("fixed", "broken").sum())
        return totals.sort("broken", "fixed", key, descending=[True, True, False])

    return Harm(
        fixed=int(changes["fixed"].sum()),
        broken=int(changes["broken"].sum()),
        by_category=tally(changes.explode("category").drop_nulls("category"), "category"),
        by_country=tally(changes, "country"),
    )


def clearly_worse(truth: pl.DataFrame, candidate: pl.DataFrame, active: pl.DataFrame) -> bool:
    """A one-sided sign test at 5%, on the places that only one of the two gets right."""
    new, old = _is_right(truth, candidate), _is_right(truth, active)
    wins, differences = int((new & ~old).sum()), int((new != old).sum())
    return 20 * sum(math.comb(differences, k) for k in range(wins + 1)) < 1 << differences


def _side_by_side(truth: pl.DataFrame, predicted: pl.DataFrame) -> pl.DataFrame:
    return (
        truth.select("place", truth="categories")
        .join(
            predicted.select("place", predicted="categories"),
            on="place",
            how="left",
            maintain_order="left",
        )
        .select(pl.col("truth", "predicted").fill_null(NO_CATEGORIES).list.sort())
    )


def _is_right(truth: pl.DataFrame, predicted: pl.DataFrame) -> pl.Series:
    both = _side_by_side(truth, predicted)
    return both["truth"] == both["predicted"]


def _pairs(truth: pl.DataFrame, predicted: pl.DataFrame) -> pl.DataFrame:
    """Each distinct pair of a true and a predicted set, with its number of places."""
    both = _side_by_side(truth, predicted)
    return both.group_by(pl.all(), maintain_order=True).len("places").with_row_index("pair")


def _outcomes(pairs: pl.DataFrame) -> pl.DataFrame:
    """One row for each category on either side of a pair."""
    return (
        pairs.with_columns(category=pl.col("truth").list.set_union("predicted"))
        .explode("category")
        .drop_nulls("category")
        .select(
            "pair",
            "places",
            "category",
            true=pl.col("truth").list.contains(pl.col("category")),
            predicted=pl.col("predicted").list.contains(pl.col("category")),
        )
    )
