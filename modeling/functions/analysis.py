"""How functions cover the places, overlap and conflict. The terms are those of Snorkel."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from modeling.functions.index import Ints, Mask, offsets, ranges
from modeling.functions.matching import Matches
from modeling.functions.sets import Sets
from modeling.tree import Tree

NONE = -1


@dataclass(frozen=True)
class Counts:
    """Places with a vote, those that another function votes on too, and those where votes clash."""

    covered: int
    overlap: int
    conflict: int


class Tally:
    """The votes of several functions, in the order of places and then of voters.

    What is unchanged since an `earlier` tally, of the same places and tree, is taken from that.
    """

    place: Ints
    voter: Ints
    label: Ints

    def __init__(
        self,
        places: int,
        matches: Mapping[int, Matches],
        tree: Tree,
        earlier: "Tally | None" = None,
    ) -> None:
        self.matches = matches
        before = earlier.matches if earlier else {}
        new = {voter: one for voter, one in matches.items() if before.get(voter) is not one}
        gone = {voter: one for voter, one in before.items() if matches.get(voter) is not one}

        known = earlier.sets if earlier else Sets.of([], tree)
        unseen = {one for found in new.values() for one in found.sets}.difference(known.stated)
        self.sets: Sets = known + Sets.of(sorted(unseen), tree)
        number = {one: i for i, one in enumerate(self.sets.stated)}
        columns = [np.zeros((3, 0), dtype=np.int32)]
        for voter, found in sorted(new.items()):
            label = np.array([number[one] for one in found.sets], dtype=np.int32)[found.label]
            columns.append(np.array([found.place, np.full(len(label), voter), label], np.int32))
        votes = np.hstack(columns)
        votes = votes.take(np.argsort(votes[0], kind="stable"), 1)
        touched = np.zeros(places, dtype=bool)
        for found in (*new.values(), *gone.values()):
            touched[found.place] = True
        self.place, self.voter, self.label = (
            earlier._merged(votes, list(gone)) if earlier else votes
        )
        self.count: Ints = np.bincount(self.place, minlength=places)
        self._first = offsets(self.count)
        self._conflicted: Mask = (
            earlier._conflicted & ~touched if earlier else np.zeros_like(touched)
        )
        self._conflicted[self._clashing(np.flatnonzero(touched & (self.count > 1)))] = True

    def _merged(self, votes: Ints, gone: list[int]) -> list[Ints]:
        """These votes among this tally's, less those of the voters that are gone."""
        kept = np.isin(self.voter, gone, invert=True)
        place, voter, label = (column[kept] for column in (self.place, self.voter, self.label))
        keys = place.astype(np.int64) << 32 | voter
        at = np.searchsorted(keys, votes[0].astype(np.int64) << 32 | votes[1])
        return [
            np.insert(old, at, new) for old, new in zip((place, voter, label), votes, strict=True)
        ]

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
        if without not in self.matches:
            return position, rows
        others = np.flatnonzero(self.voter[rows] != without)
        return position[others], rows[others]

    def newest(self, without: int | None = None) -> Ints:
        """For each place, the label of the last function that votes on it, or NONE."""
        label = self._newest.copy()
        if without is not None and without in self.matches:
            places = self.matches[without].place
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
        shared = self.count > 1
        return {
            voter: Counts(
                len(found.place),
                int(np.count_nonzero(shared[found.place])),
                int(np.count_nonzero(self._conflicted[found.place])),
            )
            for voter, found in self.matches.items()
        }

    @cached_property
    def by_category(self) -> Counter[int]:
        """Places with a vote for each category, or for one below it."""
        alone = self.count[self.place] == 1
        counts = self.sets.count(self.label[alone], with_ancestors=True)
        categories, vote = self.sets.expand(self.label[~alone])
        pairs = np.sort(categories << 32 | self.place[~alone][vote])
        found, places = np.unique(pairs[np.diff(pairs, prepend=-1) != 0] >> 32, return_counts=True)
        return counts + Counter(dict(zip(found.tolist(), places.tolist(), strict=True)))
