"""The branches of a chain are labelled by one hand, so together they are one piece of evidence."""

import polars as pl

from modeling.text import UNSPACED, fold

col = pl.col

SET_APART = r"(\S)(?: ?[(\[|@]| - ).*"
"""What a bracket or a dash sets apart names the branch."""
SHOP_SUFFIX = rf"^([{UNSPACED}]{{4}})[{UNSPACED}]+[店점]$"
"""Japanese, Chinese and Korean branches end in “shop”, often with no space after the brand."""
BARE = 0.2
"""The share of a word's places that have no other name, from which it is a brand."""
INSIDE = 0.03
"""How often an opening must also stand inside names to be a phrase, like “coffee shop”."""


def chains(places: pl.DataFrame) -> pl.Series:
    """For places (name, country), a number that the branches of one chain in one country share.

    A chain is known by its first two words. One word is enough if it is often the whole name,
    which tells Lidl Mitte from Farmacia Rossi.

    >>> names = ["Burger Barn Soho", "Burger Barn (Ely)", "Farmacia Rossi", "Farmacia Neri"]
    >>> chains(pl.DataFrame({"name": names, "country": "IT"})).n_unique()
    3
    """
    name = pl.first().str.replace(SET_APART, "$1").str.replace(SHOP_SUFFIX, "$1")
    words = name.str.extract_all(r"[\p{L}\p{N}][\p{L}\p{N}\p{M}']*")
    named = (
        fold(places["name"])
        .to_frame()
        .select(words=words.list.eval(pl.element().hash()), whole=name.hash())
        .with_columns(
            places["country"],
            first=col("words").list.first(),
            second=col("words").list.get(1, null_on_oob=True),
        )
    )
    opening = ["country", "first", "second"]
    inside = (
        named.lazy()
        .select(
            "country",
            first=col("words").list.slice(1, col("words").list.len().clip(2) - 2),
            second=col("words").list.slice(2),
        )
        .explode("first", "second")
        .group_by(opening)
        .len("inside")
        .collect()
    )
    bare = col("second").is_null().sum().over("country", "first")
    is_brand = (bare >= 2) & (bare >= BARE * pl.len().over("country", "first"))
    is_phrase = col("inside") >= (INSIDE * pl.len().over(opening)).clip(2)
    chain = (
        pl.when(col("first").is_null())
        .then("whole")
        .when(is_brand)
        .then("first")
        .when(is_phrase)
        .then("whole")
        .otherwise(pl.struct("first", "second").hash())
    )
    return (
        named.join(inside, on=opening, how="left", maintain_order="left")
        .select(chain=pl.struct("country", chain=chain).hash())
        .to_series()
    )
