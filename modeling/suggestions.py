"""Weighing a network against a place's namesakes, its votes and its imported categories.

The first three give a belief in each of a few candidate sets, and Bayes' rule then asks how well
each candidate explains the import. A name that says nothing leaves every set as likely as it is
common, and then the import wins.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import islice

import numpy as np
import polars as pl
import torch
from numpy.typing import NDArray
from scipy.sparse import csr_array

from modeling.evidence import Evidence
from modeling.label_sets import NO_SET, Floats, Numbers
from modeling.network.model import Chances, EncodedNames, Model
from modeling.reading import read
from modeling.second_opinion import SecondOpinion
from modeling.witness import Witness

Beliefs = NDArray[np.floating]

IMPORTED = 0
"""The column of the import among the candidates. It is first, so that it wins a tie."""
NAME_WEIGHT = 0.5
"""How many namesakes the network's reading of a name is worth."""
STRAY_NAMESAKES = 0.02
"""A label on this share of a large chain is more likely a repeated error than a variant."""
LEAST_VOTE_SHARE, FEW_VOTES = 0.4, 50
# Being the least bad of many poor guesses is no reason to change a place.
LEAST_BELIEF, LEAST_BELIEF_TO_ADD = 0.05, 0.4


@dataclass(frozen=True)
class Verdicts:
    label: Numbers
    confidence: Floats


class Judge:
    def __init__(self, evidence: Evidence, names: pl.Series, second: SecondOpinion) -> None:
        self.evidence, self.names, self.second = evidence, names, second
        self.namesakes = Namesakes(names, evidence)

    @cached_property
    def witness(self) -> Witness:
        return Witness(self.names, self.evidence)

    def weigh(self, model: Model, rows: Numbers, names: EncodedNames, context: Numbers) -> Verdicts:
        """The model must not have learned from these places' imports, or it would repeat them."""
        evidence, noise = self.evidence, self.evidence.noise
        imported, voted = evidence.imported[rows], evidence.voted[rows]
        asked = np.c_[imported, voted, self.namesakes.commonest[rows]]
        reading = read(model, names, context, asked, self._chances(model, rows, names, context))
        candidates = reading.candidates
        belief: Beliefs = reading.belief.astype(np.float64)
        belief[:, IMPORTED] = np.maximum(belief[:, IMPORTED], noise.shares[imported] * reading.fit)

        belief = self.namesakes.update(rows, candidates, belief)
        # The more such votes the network has learned from, the less one of them adds to it.
        learned = model.calibration.counts[voted]
        news = LEAST_VOTE_SHARE + (1 - LEAST_VOTE_SHARE) * FEW_VOTES / (FEW_VOTES + learned)
        share = (evidence.vote_confidence[rows] * news)[:, None]
        belief = (1 - share) * belief + share * (candidates == voted[:, None])

        # The network's small chances are too alike to find most errors in good imports. The pull
        # makes up for that in the choice. It is no probability, so confidence leaves it out.
        by_name_alone = (imported != NO_SET) & (voted == NO_SET) & noise.is_trusted
        pull = np.where(by_name_alone[:, None], reading.pull, 1)
        pull = pull ** self.namesakes.share_of_name(rows)
        return self._choose(rows, candidates, belief * _first_of_each(candidates), pull)

    def _chances(
        self, model: Model, rows: Numbers, names: EncodedNames, context: Numbers
    ) -> Iterator[Chances]:
        is_unspoken = self.evidence.unspoken[rows]
        opinions = self.second.log_odds(rows[is_unspoken], model.calibration.answers)
        for part in model.chances(names, context):
            if len(unspoken := np.flatnonzero(is_unspoken[part.rows])):
                odds = torch.from_numpy(np.stack(list(islice(opinions, len(unspoken)))))
                learned = part.of_answers[unspoken].clamp(min=1e-6).log()
                odds += self.second.network_weight * learned
                part.of_answers[unspoken] = odds.softmax(dim=1)
            yield part

    def _choose(
        self, rows: Numbers, candidates: Numbers, belief: Beliefs, pull: Beliefs
    ) -> Verdicts:
        noise = self.evidence.noise
        odds, others = belief.copy(), np.maximum(0, 1 - belief.sum(axis=1))
        eligible = candidates != NO_SET
        if (has_import := eligible[:, IMPORTED].copy()).any():
            imported, rivals = candidates[has_import, IMPORTED], candidates[has_import].clip(min=0)
            odds[has_import] *= noise.likelihood(rows[has_import], imported, rivals)
            others[has_import] *= noise.wrong * noise.shares[imported]
            adds = self.evidence.sets.covers(rivals, imported[:, None])
            least = np.where(adds, LEAST_BELIEF_TO_ADD, LEAST_BELIEF)
            eligible[has_import] &= belief[has_import] >= least
            eligible[:, IMPORTED] = has_import
        likeliest, pulled = (np.where(eligible, o, -1).argmax(axis=1) for o in (odds, odds * pull))
        # The network also reads much into names that say little, so a word must bear it out.
        if len(moved := np.flatnonzero(pulled != likeliest)):
            moved = moved[self.witness.backs(rows[moved], candidates[moved, pulled[moved]])]
            likeliest[moved] = pulled[moved]
        best = np.arange(len(rows)), likeliest
        confidence = odds[best] / np.maximum(odds.sum(axis=1) + others, np.finfo(float).tiny)
        return Verdicts(candidates[best], confidence.astype(np.float32))


def _first_of_each(candidates: Numbers) -> NDArray[np.bool_]:
    """A set that is a candidate for several reasons counts once."""
    first: NDArray[np.bool_] = candidates != NO_SET
    for column in range(1, candidates.shape[1]):
        first[:, column] &= (candidates[:, :column] != candidates[:, [column]]).all(axis=1)
    return first


class Namesakes:
    """The labels of other places with the same name, which no network that checks it has seen."""

    def __init__(self, names: pl.Series, evidence: Evidence) -> None:
        self.label = evidence.label
        self.weight = np.where(self.label == NO_SET, 0, evidence.weight).astype(np.float64)
        self.name = names.rank("dense").to_numpy()
        shape = (self.name.max() + 1, len(evidence.sets))
        self.weights = csr_array((self.weight, (self.name, self.label.clip(min=0))), shape=shape)
        self.others = (self.weights.sum(axis=1)[self.name] - self.weight).clip(min=0)
        totals = self.weights.tocoo()
        lightest_first = np.argsort(totals.data, kind="stable")[(totals.data == 0).sum() :]
        commonest = np.full(shape[0], NO_SET)
        commonest[totals.row[lightest_first]] = totals.col[lightest_first]
        self.commonest = commonest[self.name]

    def share_of_name(self, rows: Numbers) -> Beliefs:
        """(places, 1): how much of the belief still comes from reading the name."""
        return np.asarray(NAME_WEIGHT / (NAME_WEIGHT + self.others[rows, None]))

    def update(self, rows: Numbers, candidates: Numbers, belief: Beliefs) -> Beliefs:
        names = self.name[rows].repeat(candidates.shape[1])
        agreeing = self.weights[names, candidates.clip(min=0).ravel()].reshape(candidates.shape)
        agreeing -= self.weight[rows, None] * (candidates == self.label[rows, None])
        agreeing = (agreeing - STRAY_NAMESAKES * self.others[rows, None]).clip(min=0)
        return np.asarray((belief + agreeing / NAME_WEIGHT) * self.share_of_name(rows))
