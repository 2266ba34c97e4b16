"""The five kinds of function. They are data: nothing that a user writes is run as code."""

from collections.abc import Mapping
from dataclasses import dataclass, fields
from functools import cached_property
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from modeling.functions.index import Ints, Where
from modeling.functions.labels import LabelSet, intern

TABLE_SCHEMA = pl.Schema(
    {"name": pl.String(), "categories": pl.List(pl.Int32), "countries": pl.List(pl.String)}
)


@dataclass(frozen=True, kw_only=True)
class Limits:
    """What keeps a function of any kind from voting."""

    countries: tuple[str, ...] = ()
    area: tuple[float, float, float, float] | None = None  # west, south, east, north
    exclude: tuple[str, ...] = ()  # words anywhere in a name
    exclude_names: tuple[str, ...] = ()  # whole names
    ignore_accents: bool = False

    @property
    def limited(self) -> bool:
        return bool(self.countries or self.area or self.exclude or self.exclude_names)


@dataclass(frozen=True, kw_only=True)
class Keyword(Limits):
    labels: tuple[int, ...]
    keywords: tuple[str, ...]
    where: Where = "anywhere"


@dataclass(frozen=True, kw_only=True)
class Pattern(Limits):
    labels: tuple[int, ...]
    pattern: str


@dataclass(frozen=True, kw_only=True)
class Lookup(Limits):
    rows: pl.DataFrame  # TABLE_SCHEMA; a row without countries holds everywhere
    where: Where = "whole"

    @cached_property
    def table(self) -> pl.DataFrame:
        """Of two rows with one name, the row made for the place's country comes first, and wins."""
        return self.rows.sort(pl.col("countries").list.len() == 0, maintain_order=True)

    @cached_property
    def names(self) -> list[str]:
        """Those of `table`."""
        return self.table["name"].to_list()

    @cached_property
    def votes(self) -> tuple[Ints, list[LabelSet]]:
        """Each row of `table` as a position among the distinct sets of categories, and those."""
        return intern(self.table["categories"])


@dataclass(frozen=True, kw_only=True)
class Similarity(Limits):
    labels: tuple[int, ...]
    scores: NDArray[np.float32]  # one for each place, from modeling.functions.embedding
    threshold: float


@dataclass(frozen=True, kw_only=True)
class Crowd(Limits):
    answers: pl.DataFrame | None = None  # (place, categories), or None for the imported ones


Function = Keyword | Pattern | Lookup | Similarity | Crowd
KINDS: Mapping[str, type[Function]] = {
    "keyword": Keyword,
    "pattern": Pattern,
    "lookup": Lookup,
    "model": Similarity,
    "crowd": Crowd,
}


def build(definition: Mapping[str, Any]) -> Function:
    """The function of a definition whose categories are ids. Keys of no use to it are ignored."""
    kind = KINDS[definition["kind"]]
    given = {f.name: definition[f.name] for f in fields(kind) if f.name in definition}
    values: dict[str, Any] = {k: tuple(v) if isinstance(v, list) else v for k, v in given.items()}
    return kind(**values)
