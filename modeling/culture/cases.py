"""Places that translate alike are one case. Most cases are the same for every culture."""

from collections import Counter
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Self
from weakref import WeakKeyDictionary

import numpy as np
import polars as pl
from numpy.typing import NDArray

from modeling.culture.evidence import Evidence
from modeling.functions.index import Ints, Mask, offsets, ranges
from modeling.functions.labels import distinct_rows
from modeling.functions.sets import totals

BY_NAME = ("origins", "swapped", "named")


class Table:
    """Cases as rows of country, categories and any of BY_NAME, to be found by category."""

    def __init__(self, frame: pl.DataFrame, ancestry: tuple[object, ...] = ()) -> None:
        self.frame = frame
        self._ancestry = (*ancestry, object())

    def __len__(self) -> int:
        return self.frame.height

    def extended(self, rows: pl.DataFrame) -> "Table":
        return Table(pl.concat([self.frame, rows], how="diagonal", rechunk=True), self._ancestry)

    def extends(self, earlier: "Table") -> bool:
        steps = len(earlier._ancestry)
        return self._ancestry[steps - 1 : steps] == earlier._ancestry[-1:]

    @cached_property
    def by_name(self) -> Mask:
        """The rows of which a name says something."""
        columns = [name for name in BY_NAME if name in self.frame]
        said = pl.any_horizontal(pl.col(columns).is_not_null())
        return self.frame.select_seq(said).to_series().to_numpy()

    def holding(self, categories: Collection[int]) -> Mask:
        """The rows that have any of them, or get any from the swap."""
        ids, rows = self._by_category
        wanted = np.fromiter(categories, ids.dtype)
        starts, ends = ids.searchsorted(wanted), ids.searchsorted(wanted, "right")
        found = np.zeros(len(self), bool)
        found[rows[ranges(starts, ends - starts)]] = True
        return found

    def members(self, rows: Ints) -> tuple[Ints, Ints]:
        """The categories of these rows in one run, and how many each row has."""
        bounds, ids = self._members
        counts = bounds[rows + 1] - bounds[rows]
        return ids[ranges(bounds[rows], counts)], counts

    @cached_property
    def _members(self) -> tuple[Ints, Ints]:
        sets = self.frame["categories"]
        return offsets(sets.list.len().to_numpy()), sets.explode().drop_nulls().to_numpy()

    @cached_property
    def _by_category(self) -> tuple[Ints, Ints]:
        pairs = pl.concat(
            self.frame.select(id=name).with_row_index("row").explode("id").drop_nulls()
            for name in ("categories", "swapped")
            if name in self.frame
        ).sort("id")
        return pairs["id"].to_numpy(), pairs["row"].to_numpy()


@dataclass(frozen=True, eq=False)
class Groups:
    """Each place as its own country has it. All cultures share these cases."""

    table: Table
    group: NDArray[np.uint32]
    """Each place's row in `table`."""
    in_run: NDArray[np.uint32]
    """As `group`, before any place was relabelled."""
    added: Mapping[tuple[str | None, tuple[int, ...]], int] = field(default_factory=dict)
    """The rows that relabelling has added, by country and categories."""

    @classmethod
    def of(cls, evidence: Evidence) -> Self:
        table = Table(evidence.groups.select("country", "categories", "origins"))
        return cls(table, evidence.group, evidence.group)

    def relabelled(self, changes: pl.DataFrame) -> Self:
        """With the local categories (place, categories) that places got after the run.

        With null, a place is again as the run saw it.
        """
        changes = changes.filter(pl.col("place") < len(self.group))
        if changes.is_empty():
            return self
        places, group = changes["place"].to_numpy(), self.group.copy()
        group[places] = self.in_run[places]
        then = self.table.frame.select("country", before="categories")[group[places]]
        moved = changes.hstack(then).filter(pl.col("categories") != pl.col("before"))
        kinds = moved.group_by("country", "categories", maintain_order=True).agg("place")
        added, rows = dict(self.added), []
        first = len(self.table) - len(added)
        for country, categories in zip(
            kinds["country"], kinds["categories"].to_list(), strict=True
        ):
            rows.append(added.setdefault((country, tuple(categories)), first + len(added)))
        sizes = kinds["place"].list.len().to_numpy()
        group[kinds["place"].explode().drop_nulls().to_numpy()] = np.repeat(rows, sizes)
        new = kinds.drop("place").filter(pl.Series(rows, dtype=pl.UInt32) >= len(self.table))
        table = self.table.extended(new) if new.height else self.table
        return replace(self, table=table, group=group, added=added)

    def moved_since(self, earlier: "Groups") -> Ints:
        """The places that are in another group than they were. Every culture asks the same."""
        if earlier not in self._moved:
            self._moved[earlier] = np.flatnonzero(self.group != earlier.group)
        return self._moved[earlier]

    @cached_property
    def _moved(self) -> "WeakKeyDictionary[Groups, Ints]":
        return WeakKeyDictionary()

    def categories(self, places: Ints) -> pl.Series:
        return self.table.frame["categories"].gather(self.group[places])


@dataclass(frozen=True)
class Census:
    """Some of the places, counted once for all cultures."""

    groups: Groups
    counted: Mask

    @cached_property
    def sizes(self) -> Ints:
        """Of each group."""
        return np.bincount(self.groups.group[self.counted], minlength=len(self.groups.table))

    @cached_property
    def at_home(self) -> Counter[int]:
        """Places by the categories that they have in their own country."""
        rows = np.flatnonzero(self.sizes)
        categories, counts = self.groups.table.members(rows)
        return totals(categories, np.repeat(self.sizes[rows], counts))


@dataclass(frozen=True)
class Cases:
    """A culture's cases: the groups, and its own for what a name or the swap adds to a group."""

    groups: Groups
    own: Table
    places: NDArray[np.uint32]
    """Those with a case in `own`, in order."""
    case: NDArray[np.uint32]
    certainty: NDArray[np.float32]
    """The model's confidence where the swap speaks, and else 1."""

    @classmethod
    def of(cls, groups: Groups, differences: pl.DataFrame) -> Self:
        """`differences` has at most one row for a place, in their order."""
        places = differences["place"].to_numpy()
        keyed = differences.select("swapped", "named", group=groups.in_run[places])
        distinct, case = distinct_rows(keyed)
        own = Table(groups.table.frame[distinct["group"]].hstack(distinct.drop("group")))
        return cls(groups, own, places, case, differences["confidence"].fill_null(1).to_numpy())

    @cached_property
    def standing(self) -> Mask:
        """Which of `places` have not been relabelled, and so keep their own case."""
        return np.asarray(self.groups.group[self.places] == self.groups.in_run[self.places])
