"""How functions cover the places, overlap and conflict. The terms are those of Snorkel."""

from collections import Counter
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from modeling.functions.index import Ints, Mask, offsets, ranges
from modeling.functions.matching import Matches
from modeling.functions.sets import Sets
from modeling.tree import Tree

NONE = -1
NO_PLACES = np.zeros(0, np.intp)


@dataclass(frozen=True)
class Counts:
    """Places with a vote, those that another function votes on too, and those where votes clash."""

    covered: int
    overlap: int
    conflict: int


@dataclass(frozen=True, eq=False)
class Tally:
    """The votes of several functions, in the order of places and then of voters."""

    voters: frozenset[int]
    tree: Tree
    sets: Sets
    place: Ints
    voter: Ints
    label: Ints
    count: Ints
    """Of votes on each place."""
    _first: Ints
    """The `offsets` of `count`."""
    _conflicted: Mask

    @classmethod
    def of(cls, places: int, matches: Mapping[int, Matches], tree: Tree) -> "Tally":
        none = np.zeros(0, np.int32)
        sets, first = Sets.of([], tree), offsets(none)
        empty = cls(frozenset(), tree, sets, none, none, none, none, first, none > 0)
        return empty.revised(places, matches, tree)

    def revised(
        self,
        places: int,
        matches: Mapping[int, Matches],
        tree: Tree,
        gone: Collection[int] = (),
        changed: Ints = NO_PLACES,
    ) -> "Tally":
        """Without the votes of the voters that are `gone` and those on the `changed` places, and
        with `matches` in their stead. There may be more places than there were."""
        known = self.sets if tree is self.tree else Sets.of(self.sets.stated, tree)
        unseen = {one for found in matches.values() for one in found.sets}.difference(known.stated)
        sets = known + Sets.of(sorted(unseen), tree)
        votes = _votes(matches, sets)

        dropped = np.isin(self.voter, list(gone)) if gone else np.zeros(len(self.voter), bool)
        dropped[self.on(changed[changed < len(self.count)])[1]] = True
        touched = np.zeros(places, bool)
        touched[self.place[dropped]] = touched[votes[0]] = True
        some = np.flatnonzero(touched)
        # The votes on the touched places are put in order again, and the rest move as they are.
        _, rows = self.on(some[some < len(self.count)])
        columns, staying = (self.place, self.voter, self.label), rows[~dropped[rows]]
        votes = np.hstack([np.array([column[staying] for column in columns]), votes])
        votes = votes.take(np.argsort(votes[0].astype(np.int64) << 32 | votes[1]), 1)
        more = 0, places - len(self.count)
        count, conflicted = np.pad(self.count, more), np.pad(self._conflicted, more)
        count[some] = np.diff(votes[0].searchsorted(some), append=votes.shape[1])
        first = offsets(count)
        kept, fresh = np.ones(len(self.place), bool), ranges(first[some], count[some])
        between = np.ones(first[-1], bool)
        kept[rows] = between[fresh] = False
        merged = np.empty((3, len(between)), np.int32)
        for both, old, new in zip(merged, columns, votes, strict=True):
            both[between], both[fresh] = old[kept], new

        voters = self.voters.difference(gone).union(matches)
        tally = Tally(voters, tree, sets, merged[0], merged[1], merged[2], count, first, conflicted)
        if not all(map(np.array_equal, *((one.members, one.sizes) for one in (known, self.sets)))):
            some = np.arange(places)  # a category has moved, so votes may agree where they clashed
        conflicted[some] = False
        conflicted[tally._clashing(some[count[some] > 1])] = True
        return tally

    def _clashing(self, places: Ints) -> Ints:
        _, rows = self.on(places)
        later = self._first[self.place[rows] + 1] - rows - 1
        one, other = np.repeat(rows, later), ranges(rows + 1, later)
        agreed = self.sets.agree(self.label[one], self.sets, self.label[other])
        return self.place[one[~agreed]]

    def on(self, places: Ints, without: int | None = None) -> tuple[Ints, Ints]:
        """Every vote on these places: its place's position in `places`, and its own row."""
        position = np.repeat(np.arange(len(places)), self.count[places])
        rows = ranges(self._first[places], self.count[places])
        if without not in self.voters:
            return position, rows
        others = np.flatnonzero(self.voter[rows] != without)
        return position[others], rows[others]

    def newest(self, without: int | None = None) -> Ints:
        """For each place, the label of the last function that votes on it, or NONE."""
        label = self._newest.copy()
        if without in self.voters:
            places = self.place[self.voter == without]
            position, rows = self.on(places, without)
            label[places] = NONE
            label[places[position]] = self.label[rows]
        return label

    @cached_property
    def _newest(self) -> Ints:
        label = np.full(len(self.count), NONE, dtype=np.int32)
        label[self.place] = self.label
        return label

    @cached_property
    def total(self) -> Counts:
        return Counts(*(int(m.sum()) for m in (self.count > 0, self.count > 1, self._conflicted)))

    @cached_property
    def by_function(self) -> dict[int, Counts]:
        some = slice(None), (self.count > 1).take(self.place), self._conflicted.take(self.place)
        size = max(self.voters, default=0) + 1
        counts = [np.bincount(self.voter[rows], minlength=size) for rows in some]
        return {voter: Counts(*(int(n[voter]) for n in counts)) for voter in sorted(self.voters)}

    @cached_property
    def by_category(self) -> Counter[int]:
        """Places with a vote for each category, or for one below it."""
        alone = self.count[self.place] == 1
        counts = self.sets.count(self.label[alone], with_ancestors=True)
        categories, vote = self.sets.expand(self.label[~alone])
        pairs = np.sort(categories << 32 | self.place[~alone][vote])
        found, places = np.unique(pairs[np.diff(pairs, prepend=-1) != 0] >> 32, return_counts=True)
        return counts + Counter(dict(zip(found.tolist(), places.tolist(), strict=True)))


def _votes(matches: Mapping[int, Matches], sets: Sets) -> Ints:
    """Three rows: places, voters and labels."""
    found = {voter: one for voter, one in matches.items() if len(one.place)}
    if not found:
        return np.zeros((3, 0), np.int32)
    number, each = {one: n for n, one in enumerate(sets.stated)}, found.values()
    numbers = np.array([number[one] for said in each for one in said.sets])
    counts, starts = (
        [len(one.place) for one in each],
        offsets(np.array([len(o.sets) for o in each])),
    )
    label = numbers[np.concatenate([one.label for one in each]) + starts[:-1].repeat(counts)]
    place = np.concatenate([one.place for one in each])
    return np.array([place, np.repeat(list(found), counts), label], np.int32)
