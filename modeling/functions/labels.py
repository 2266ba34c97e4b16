"""Sets of categories as small numbers, since millions of votes hold few distinct sets."""

import json
from collections.abc import Sequence

import numpy as np
import polars as pl
from numpy.typing import NDArray

from modeling.functions.index import Ints, Mask
from modeling.tree import Tree

LabelSet = tuple[int, ...]
Closure = frozenset[int]


def distinct_rows(rows: pl.DataFrame) -> tuple[pl.DataFrame, NDArray[np.uint32]]:
    """In the order in which they first occur, and each row's position among them."""
    distinct = rows.unique(maintain_order=True)
    numbered = distinct.with_row_index("position")
    found = rows.join(numbered, on=rows.columns, nulls_equal=True, maintain_order="left")
    return distinct, found["position"].to_numpy()


def intern(categories: pl.Series) -> tuple[Ints, list[LabelSet]]:
    """
    >>> label, sets = intern(pl.Series([[1, 2], [3], [1, 2]]))
    >>> label.tolist(), sets
    ([0, 1, 0], [(1, 2), (3,)])
    """
    distinct, label = distinct_rows(categories.to_frame("categories"))
    return label.astype(np.intp), [tuple(s) for s in distinct["categories"].to_list()]


def as_lists(label: Ints, sets: Sequence[LabelSet]) -> pl.Series:
    return list_column(sets).gather(label)


def list_column(sets: Sequence[Sequence[int] | None]) -> pl.Series:
    """By way of JSON, which is ten times quicker than polars' reading of Python's lists."""
    text = pl.Series([json.dumps(sets, default=int)])
    column: pl.Series = text.str.json_decode(pl.List(pl.List(pl.Int32)))[0]
    return column.alias("categories")


def replaced(sets: pl.Series, rows: Ints, new: pl.Series) -> pl.Series:
    """As `scatter`, which a column of lists lacks.

    >>> replaced(pl.Series([[1], [2], [3]]), np.array([1]), pl.Series([[4, 5]])).to_list()
    [[1], [4, 5], [3]]
    """
    source = np.arange(len(sets), dtype=np.uint32)
    source[rows] = len(sets) + np.arange(len(new))
    return pl.concat([sets, new], rechunk=True).gather(source)


def equal(one: pl.Series, other: pl.Series) -> Mask:
    """As `==` for columns of sets with no null, in a third of the time.

    >>> equal(pl.Series([[1], [2, 3], [], [4]]), pl.Series([[1], [2, 4], [], [4, 5]])).tolist()
    [True, False, True, False]
    """
    sizes = [sets.list.len().to_numpy() for sets in (one, other)]
    same: Mask = sizes[0] == sizes[1]
    left, right = (
        sets.explode().drop_nulls().to_numpy()[np.repeat(same, size)]
        for sets, size in zip((one, other), sizes, strict=True)
    )
    ends = np.cumsum(sizes[0] * same, dtype=np.int64)
    same[ends.searchsorted(np.flatnonzero(left != right), "right")] = False
    return same


def closures(sets: Sequence[LabelSet], tree: Tree) -> list[Closure]:
    return [frozenset(tree.with_ancestors(one)) for one in sets]


def agree(one: Closure, other: Closure) -> bool:
    """Two votes agree when one says all that the other says: Ramen agrees with Food."""
    return one <= other or other <= one
