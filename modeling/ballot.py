"""Counting the votes on each place, where a vote is for a set of categories."""

from collections import Counter
from collections.abc import Sequence
from itertools import permutations

import numpy as np
import polars as pl
from numpy.typing import NDArray

from modeling.functions.index import Ints, Mask, ranges
from modeling.functions.labels import Closure, agree, as_lists, closures, intern
from modeling.functions.sets import Sets
from modeling.functions.votes import IMPORTED
from modeling.tree import Tree

# What is believed of a vote before any evidence.
FUNCTION_PRIOR = 0.93
IMPORTED_PRIOR = 0.75
# The odds that agreement adds, and the share of a further match in one name that is new evidence.
AGREEMENT_ODDS = 4.0
FURTHER_MATCH = 0.3
# Rarer classes share these, and then a few of their disagreements pass for agreement.
MAX_CLASSES = 64
# A category implies another that was imported with it this often, as a share and as a count.
IMPLIED_SHARE, IMPLIED_PLACES = 0.6, 5


class Ballot:
    """Votes as arrays, those of a place together, with every pair of votes on one place."""

    def __init__(self, votes: pl.DataFrame, tree: Tree) -> None:
        label, self.sets = intern(votes["categories"])
        # Ties go to the first vote: the earliest and longest match, and imported categories last.
        votes = votes.drop("categories").with_columns(label=label)
        length = pl.col("length").cast(pl.Int64)
        votes = votes.sort(
            "place", pl.col("voter") == IMPORTED, length == 0, "start", -length, "voter"
        )
        self.place, self.voter, self.label, self.start, self.length = (
            votes[name].cast(pl.Int64).to_numpy()
            for name in ("place", "voter", "label", "start", "length")
        )
        self.tree = tree
        imported = np.bincount(self.label[self.voter == IMPORTED], minlength=len(self.sets))
        self.closed = _with_implied(closures(self.sets, tree), imported)
        self.firsts = np.flatnonzero(np.diff(self.place, prepend=-1))
        sizes = np.diff(self.firsts, append=len(self.place))
        self.group = np.repeat(np.arange(len(sizes)), sizes)

        # Each vote is a candidate, backed by the votes on its place that say nothing beyond it.
        candidate = np.repeat(np.arange(len(self.place)), sizes[self.group])
        vote = ranges(self.firsts[self.group], sizes[self.group])
        said = Sets.of([tuple(one) for one in self.closed], tree)
        backs = said.within(self.label[vote], said, self.label[candidate])
        end = self.start + self.length
        inside = (self.start[candidate] <= self.start[vote]) & (end[vote] <= end[candidate])
        inside &= (self.length[vote] > 0) & (self.length[vote] < self.length[candidate])
        # "Bar" inside another function's "sushi bar" is no evidence of a bar.
        self.shadowed = np.zeros(len(self.place), dtype=bool)
        self.shadowed[vote[inside & ~backs]] = True
        backed = said.within(self.label[candidate], said, self.label[vote])
        self.contradicted = np.zeros(len(self.place), dtype=bool)
        self.contradicted[candidate[~backs & ~backed & ~self.shadowed[vote]]] = True
        self.candidate, self.backer = candidate[backs], vote[backs]

    def accuracies(self) -> NDArray[np.float64]:
        """One for each vote. A voter has one for each class, at a name's start and further in."""
        # Snorkel takes two seconds to load, and a prediction counts votes without it.
        from modeling.accuracies import learn_accuracies

        voted = self._classes()[self.label]
        voter = np.unique(self.voter, return_inverse=True)[1]
        position = np.sign(self.length) + np.sign(self.start)
        key = (voter * MAX_CLASSES + voted) * 3 + position
        _, first, source = np.unique(key, return_index=True, return_inverse=True)
        prior = np.where(self.voter[first] == IMPORTED, IMPORTED_PRIOR, FUNCTION_PRIOR)
        heard = ~self.shadowed
        used, heard_source = np.unique(source[heard], return_inverse=True)
        example = first[used]
        classes = np.unique(voted[example], return_inverse=True)[1]
        prior[used] = learn_accuracies(
            self.group[heard],
            heard_source,
            voter[example],
            classes,
            self.length[example] > 0,
            prior[used],
        )
        least = self._least_accuracies(source) * (self.length[first] > 0)
        return np.maximum(prior, least)[source]

    def _least_accuracies(self, source: Ints) -> NDArray[np.float64]:
        """A wrong match is contradicted about as often as other places have a vote.

        Snorkel also blames a source for meeting few others, but a good keyword mostly stands alone.
        """
        matches = np.bincount(source)
        places = self.place[-1] + 1  # near enough, and votes show no more
        noticed = (len(self.firsts) - matches + 1) / (places - matches + 1)
        wrong = np.bincount(source, self.contradicted) / matches / noticed
        return np.asarray(np.minimum(1 - wrong, FUNCTION_PRIOR))

    def by_majority(self, voting: Mask) -> pl.DataFrame:
        backing = self._sum(voting[self.backer])
        cast = np.bincount(self.group, weights=voting)[self.group]
        return self._winners(voting, backing / np.maximum(cast, 1))

    def by_accuracy(self, voting: Mask, accuracy: NDArray[np.float64]) -> pl.DataFrame:
        """A lone vote's confidence is its accuracy. Agreement raises it, and a rival lowers it."""
        voting = voting & ~self.shadowed
        evidence = (np.log(accuracy / (1 - accuracy) * AGREEMENT_ODDS) * voting)[self.backer]
        from_name = (voting & (self.length > 0))[self.backer]
        best_match = np.full(len(voting), -np.inf)
        np.maximum.at(best_match, self.candidate[from_name], evidence[from_name])
        best_match[np.isinf(best_match)] = 0
        total = self._sum(evidence * np.where(from_name, FURTHER_MATCH, 1))
        total += (1 - FURTHER_MATCH) * best_match
        odds = np.exp(np.minimum(total, 50)) / AGREEMENT_ODDS
        # The 1 stands for every set that nobody voted for.
        rivals = 1 + np.bincount(self.group, weights=odds * self._standing(voting))
        return self._winners(voting, odds / rivals[self.group])

    def _sum(self, of_backers: NDArray[np.float64] | Mask) -> NDArray[np.float64]:
        return np.bincount(self.candidate, of_backers, len(self.place)).astype(np.float64)

    def _standing(self, voting: Mask) -> Mask:
        """The votes that no fuller vote, and no earlier equal one, already speaks for."""
        size = np.array([len(one) for one in self.closed])[self.label]
        outranked = (size[self.candidate] > size[self.backer]) | (self.candidate < self.backer)
        standing = voting.copy()
        standing[self.backer[outranked & voting[self.candidate]]] = False
        return standing

    def _winners(self, voting: Mask, confidence: NDArray[np.float64]) -> pl.DataFrame:
        score = np.where(self._standing(voting), confidence, -1)
        best = np.flatnonzero(
            (score == np.maximum.reduceat(score, self.firsts)[self.group]) & (score >= 0)
        )
        best = best[np.diff(self.group[best], prepend=-1) != 0]
        # A winner that only implies what a backer names takes the name on: Pizza and Restaurant.
        won = np.zeros(len(voting), dtype=bool)
        won[best] = True
        label, sets = self.label.copy(), list(self.sets)
        joins = won[self.candidate] & voting[self.backer]
        joins &= self.label[self.candidate] != self.label[self.backer]
        joined: dict[tuple[int, int], int] = {}
        for winner, other in zip(
            self.candidate[joins], self.label[self.backer[joins]], strict=True
        ):
            pair = (label[winner], other)
            if pair not in joined:
                joined[pair] = len(sets)
                sets.append(tuple(self.tree.most_specific(sets[pair[0]] + sets[other])))
            label[winner] = joined[pair]
        columns = {
            "place": self.place[best].astype(np.uint32),
            "categories": as_lists(label[best], [tuple(self.tree.most_specific(s)) for s in sets]),
            "confidence": confidence[best].astype(np.float32),
        }
        return pl.DataFrame(columns)

    def _classes(self) -> Ints:
        """Snorkel knows single classes, so sets that agree with a common set form one class."""
        count = len(self.sets)
        by_functions = np.bincount(self.label[self.voter != IMPORTED], minlength=count)
        classes = np.zeros(count, dtype=np.intp)
        anchors: list[Closure] = []
        anchors_with: dict[int, list[int]] = {}
        for label in np.lexsort((-np.bincount(self.label), -by_functions)):
            closed = self.closed[label]
            near = sorted({a for category in closed for a in anchors_with.get(category, [])})
            anchor = next((a for a in near if agree(anchors[a], closed)), len(anchors))
            if anchor == len(anchors):
                anchors.append(closed)
                for category in closed:
                    anchors_with.setdefault(category, []).append(anchor)
            half = MAX_CLASSES // 2
            classes[label] = anchor if anchor < half else half + anchor % half
        return classes


def _with_implied(sets: Sequence[Closure], places: Ints) -> list[Closure]:
    """Add what nearly always comes with a category, so that Pizza is no rival of Restaurant."""
    alone: Counter[int] = Counter()
    together: Counter[tuple[int, int]] = Counter()
    for one, count in zip(sets, places.tolist(), strict=True):
        alone.update(dict.fromkeys(one, count))
        together.update(dict.fromkeys(permutations(one, 2), count))
    implied: dict[int, set[int]] = {}
    for (category, other), count in together.items():
        common = count >= max(IMPLIED_PLACES, IMPLIED_SHARE * alone[category])
        if common and alone[other] > alone[category]:
            implied.setdefault(category, set()).add(other)
    return [one.union(*(implied.get(category, ()) for category in one)) for one in sets]
