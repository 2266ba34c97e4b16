"""Thousands of distinct sets of categories, compared and counted without a loop over them."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain

import numpy as np

from modeling.functions.index import Ints, Mask, offsets, ranges
from modeling.functions.labels import LabelSet
from modeling.tree import Tree


@dataclass(frozen=True)
class Sets:
    """A label is a position among these sets.

    >>> sets = Sets.of([(1,), (2,), (3,)], Tree({1: None, 2: 1, 3: None}))
    >>> sets.agree(np.array([0, 0, 1]), sets, np.array([1, 2, 0])).tolist()
    [True, False, True]
    >>> sets.within(np.array([0, 0, 1]), sets, np.array([1, 2, 0])).tolist()
    [True, False, False]
    """

    stated: Sequence[LabelSet]
    members: Ints  # each set's categories and their ancestors in order, the sets end to end
    sizes: Ints

    @classmethod
    def of(cls, sets: Sequence[LabelSet], tree: Tree) -> "Sets":
        """A category that the tree has lost, as it may while a request runs, stands alone."""
        stated, counts = _flat(sets)
        distinct, position = np.unique(stated, return_inverse=True)
        lineages, depths = _flat(
            [(c, *tree.ancestors(c)) if c in tree.parents else (c,) for c in distinct.tolist()]
        )
        members = lineages[ranges(offsets(depths)[position], depths[position])]
        owner = np.repeat(np.arange(len(sets)), counts).repeat(depths[position])
        keys = np.sort(owner << 32 | members)
        keys = keys[np.diff(keys, prepend=-1) != 0]
        return cls(list(sets), keys & 0xFFFFFFFF, np.bincount(keys >> 32, minlength=len(sets)))

    def __len__(self) -> int:
        return len(self.stated)

    def __getitem__(self, label: int | np.integer) -> LabelSet:
        return self.stated[int(label)]

    def __add__(self, other: "Sets") -> "Sets":
        members, sizes = np.append(self.members, other.members), np.append(self.sizes, other.sizes)
        return Sets([*self.stated, *other.stated], members, sizes)

    def expand(self, labels: Ints) -> tuple[Ints, Ints]:
        """Every category of these labels, and its label's position among them."""
        sizes = self.sizes[labels]
        position = np.repeat(np.arange(len(labels)), sizes)
        return self.members[ranges(self._starts[labels], sizes)], position

    def count(self, labels: Ints, *, with_ancestors: bool) -> Counter[int]:
        """How many of these labels have each category."""
        uses = np.bincount(labels, minlength=len(self))
        members, sizes = (self.members, self.sizes) if with_ancestors else self._as_stated
        return totals(members, np.repeat(uses, sizes))

    def agree(self, mine: Ints, other: "Sets", theirs: Ints) -> Mask:
        """Row by row, whether one says all that the other says: Ramen agrees with Food."""
        smaller: Ints = np.minimum(self.sizes[mine], other.sizes[theirs])
        return np.equal(self._shared(mine, other, theirs), smaller)

    def within(self, mine: Ints, other: "Sets", theirs: Ints) -> Mask:
        """Row by row, whether theirs says all that mine says."""
        sizes: Ints = self.sizes[mine]
        return np.equal(self._shared(mine, other, theirs), sizes)

    def _shared(self, mine: Ints, other: "Sets", theirs: Ints) -> Ints:
        if len(self) * len(other) < len(mine):  # a table of all pairs is the smaller job
            left, right = np.divmod(np.arange(len(self) * len(other)), len(other))
            table = self._shared(left, other, right)
            return table.take(mine.astype(np.intp) * len(other) + theirs)
        categories, row = self.expand(mine)
        wanted = theirs[row].astype(np.int64) << 32 | categories
        found = other._keys[np.searchsorted(other._keys[:-1], wanted)] == wanted
        return np.bincount(row[found], minlength=len(mine))

    @cached_property
    def _starts(self) -> Ints:
        return offsets(self.sizes)

    @cached_property
    def _keys(self) -> Ints:
        """Each pair of a set and a member, in order, and then a key that nothing equals."""
        return np.append(np.repeat(np.arange(len(self)), self.sizes) << 32 | self.members, -1)

    @cached_property
    def _as_stated(self) -> tuple[Ints, Ints]:
        return _flat(self.stated)


def _flat(sets: Sequence[LabelSet]) -> tuple[Ints, Ints]:
    return np.fromiter(chain(*sets), np.int64), np.fromiter(map(len, sets), np.int64)


def totals(keys: Ints, amounts: Ints) -> Counter[int]:
    """
    >>> totals(np.array([7, 3, 7, 5, 5]), np.array([2, -1, 2, 1, -1]))
    Counter({7: 4, 3: -1})
    """
    least = keys.min() if len(keys) else 0
    sums = np.bincount(keys - least, amounts).astype(np.int64)
    found = np.flatnonzero(sums)
    return Counter(dict(zip((found + least).tolist(), sums[found].tolist(), strict=True)))
