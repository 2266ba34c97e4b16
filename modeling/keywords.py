"""The first words that a function matched in each name, and what follows from them for training."""

import polars as pl

# What a keyword's many names teach is mostly that keyword. Names that no function covers are more
# like those of the rare keywords.
RARITY_POWER, FEW_MATCHES = 0.4, 5


def first_matches(names: pl.Series, votes: pl.DataFrame) -> pl.DataFrame:
    """A row for each normalised name.

    `remainder` is the name without its first match, and `leads` whether that match starts it. Both
    are null without a match. `rarity` is a factor for the place's weight, with a mean of one.
    """
    matches = votes.filter(pl.col("length") > 0).select("place", "start", "length")
    first = matches.sort("start", "length", descending=[False, True]).unique("place", keep="first")
    rows = names.to_frame("name").with_row_index("place")
    rows = rows.join(first, on="place", how="left", maintain_order="left")
    name, start, length = pl.col("name"), pl.col("start"), pl.col("length")
    matched = pl.len().over(name.str.slice(start, length))
    rarity = pl.when(start.is_not_null()).then((matched + FEW_MATCHES) ** -RARITY_POWER)
    return rows.select(
        remainder=(name.str.head(start) + name.str.slice(start + length)).str.strip_chars(),
        leads=start == 0,
        rarity=(rarity / rarity.mean()).fill_null(1),
    )
