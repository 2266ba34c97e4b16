"""The inputs that tie a place to a culture, each as one of a few values."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import polars as pl
from numpy.typing import NDArray

from modeling.errors import InputError
from modeling.label_sets import Numbers

INPUTS = ("country", "cell", "hours", "price")
MISSING = 0
CELL_DEGREES = 1
HOURS_STEP = 3
# A value that fewer places share would only help the network to memorise them.
LEAST_PLACES = {"country": 1, "cell": 10, "hours": 10, "price": 10}

_SOURCES = {
    "country": pl.String,
    "lat": pl.Float64,
    "lon": pl.Float64,
    "opening_hours": pl.String,
    "price": pl.String,
}


def discretize(places: pl.DataFrame) -> pl.DataFrame:
    """One text column for each of INPUTS, null where the place does not say."""
    sources = places.with_columns(
        pl.col(name).cast(kind) if name in places else pl.lit(None, kind).alias(name)
        for name, kind in _SOURCES.items()
    )
    cell = [(pl.col(axis) // CELL_DEGREES).cast(pl.Int32, strict=False) for axis in ("lat", "lon")]
    return sources.select(
        "country",
        cell=pl.concat_str(cell, separator=","),
        hours=_hours(pl.col("opening_hours")),
        price=_price(pl.col("price")),
    )


def _hours(text: pl.Expr) -> pl.Expr:
    """When the first span opens and the last one closes: `Mo-Fr 10:00-22:30` is `9-21`."""
    minutes = r"[:.h]\d\d\s*"
    opens = text.str.extract(rf"(\d\d?){minutes}[-–]")
    closes = text.str.extract(rf"(?s).*[-–]\s*(\d\d?){minutes}")
    steps = [
        hour.cast(pl.Int32, strict=False) % 24 // HOURS_STEP * HOURS_STEP
        for hour in (opens, closes)
    ]
    always = text.str.contains("24/7", literal=True)
    return pl.when(always).then(pl.lit("0-0")).otherwise(pl.concat_str(steps, separator="-"))


def _price(text: pl.Expr) -> pl.Expr:
    """An amount by its power of two, `€€` as `$$`, and anything else as written."""
    amount = text.str.replace_all(r"[.,](\d{3})", "${1}").str.extract(r"(\d+)")
    level = (amount.cast(pl.Float64, strict=False) + 1).log(2).ceil().cast(pl.String)
    words = text.str.strip_chars().str.to_lowercase().str.replace_all(r"\p{Sc}", "$$")
    return pl.coalesce(level, words.replace("", None))


@dataclass(frozen=True)
class Context:
    values: dict[str, list[str]]
    """Those that each input has an embedding for. They are numbered from 1."""
    typical: dict[str, list[int]]
    """For each country, the numbers that its places have most often."""

    @classmethod
    def of(cls, inputs: pl.DataFrame) -> Self:
        values = {}
        for name in INPUTS:
            counts = inputs[name].drop_nulls().value_counts()
            values[name] = sorted(counts.filter(pl.col("count") >= LEAST_PLACES[name])[name])
        numbers = pl.DataFrame(cls(values, {}).number(inputs), INPUTS, orient="row")
        modes = numbers.filter(pl.col("country") != MISSING).group_by("country")
        rows = modes.agg(pl.all().mode().min()).sort("country").rows()
        return cls(values, {values["country"][row[0] - 1]: list(row) for row in rows})

    def number(self, inputs: pl.DataFrame) -> Numbers:
        """(places, INPUTS). A value that was not trained on is as good as missing."""
        columns = (
            pl.col(name).cast(pl.Enum(self.values[name]), strict=False).to_physical()
            for name in INPUTS
        )
        numbered = inputs.select((one.cast(pl.Int64) + 1).fill_null(MISSING) for one in columns)
        return numbered.to_numpy(order="c", writable=True)

    def is_elsewhere(self, numbers: Numbers) -> NDArray[np.bool_]:
        """Whether each place lies outside the cells that were trained on, if there were any."""
        return np.asarray((numbers[:, INPUTS.index("cell")] == MISSING) & bool(self.values["cell"]))

    def swapped(self, culture: str, places: int) -> Numbers:
        """Every input at once, since any one of them could give the home country away."""
        if culture not in self.typical:
            raise InputError(f"The model was trained on no place in {culture}.")
        return np.tile(self.typical[culture], (places, 1))
