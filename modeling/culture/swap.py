"""The paper's method: predict a place as if it stood in another country."""

from collections.abc import Callable, Iterable

import polars as pl

from modeling.culture.translation import Case, Translator
from modeling.network.model import TOP, EncodedNames, Model

THRESHOLD = 0.5
MOST_ACCEPTED = 32
"""By the plain swap. Ancestors count too, and they are the likeliest."""
AsSet = Callable[[Iterable[int]], list[int]]
"""Turns a model's ids into a set in its stored form, such as `Tree.most_specific`."""


def swap(
    model: Model,
    places: pl.DataFrame,
    culture: str,
    names: EncodedNames | None,
    *,
    plain: bool = False,
) -> pl.DataFrame:
    """Predictions for some of the places. `names` are those of all places, by `place`."""
    if culture not in model.countries:
        places = places.clear()
    if names is not None:
        names = names.take(places["place"].to_numpy())
    top = MOST_ACCEPTED if plain else TOP
    predicted = model.predict(places, culture if places.height else None, names, top)
    return predicted.with_columns(places["place"])


def above(predicted: pl.DataFrame, as_set: AsSet, threshold: float = THRESHOLD) -> pl.DataFrame:
    """The paper's rule in place of the likeliest set: every category above the threshold."""
    count = pl.col("probabilities").list.eval(pl.element() > threshold).list.sum()
    passed = predicted.select(
        "place",
        accepted=pl.col("top").list.head(count),
        confidence=pl.col("probabilities").list.get(count.cast(pl.Int64) - 1),
    )
    distinct = passed["accepted"].unique()
    sets = pl.Series([as_set(one) for one in distinct.to_list()], dtype=distinct.dtype)
    return passed.join(
        pl.DataFrame({"accepted": distinct, "categories": sets}),
        on="accepted",
        maintain_order="left",
    ).select("place", "categories", "confidence")


def accepted(predicted: pl.DataFrame, as_set: AsSet, *, plain: bool) -> pl.DataFrame:
    """(place, swapped, confidence). An unsure swap only says what is common in the culture."""
    sure = above(predicted, as_set) if plain else predicted.filter(pl.col("confidence") > THRESHOLD)
    return sure.filter(pl.col("categories").list.len() > 0).select(
        "place", "confidence", swapped="categories"
    )


def predict_for(
    translator: Translator,
    model: Model,
    places: pl.DataFrame,
    names: EncodedNames,
    local: pl.DataFrame,
    as_set: AsSet,
    *,
    plain: bool,
) -> pl.DataFrame:
    """(place, categories, confidence) for new places: `local`, in the culture's words."""
    country = pl.col("country") if "country" in places else pl.lit(None, pl.String)
    places = places.with_columns(country=country, place=pl.int_range(pl.len(), dtype=pl.UInt32))
    local = local.with_columns(places["country"])
    foreign = places.filter(pl.col("country").ne_missing(translator.culture))
    predicted = swap(model, foreign, translator.culture, names, plain=plain)
    swapped = accepted(predicted, as_set, plain=plain)
    both = local.join(swapped, on="place", how="left", suffix="_swapped", maintain_order="left")
    cases = both.select("country", "categories", "swapped").unique()
    said = [
        translator.translate(
            Case(country, as_set(categories), swapped=swapped and as_set(swapped))
        ).categories
        if country != translator.culture
        else as_set(categories)
        for country, categories, swapped in cases.iter_rows()
    ]
    return both.join(
        cases.with_columns(said=pl.Series(said, dtype=pl.List(pl.Int32))),
        on=cases.columns,
        nulls_equal=True,
        maintain_order="left",
    ).select("place", categories="said", confidence=pl.coalesce("confidence_swapped", "confidence"))
