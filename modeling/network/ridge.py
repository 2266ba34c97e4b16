"""A linear second opinion on names that are unlike those the network was trained on.

The network plays down rare n-grams, and on few examples its guesses depend much on the seed. Ridge
regression has one solution, and recognises a name that it has seen once in another spelling. The
two go wrong on different names.
"""

from typing import Self

import numpy as np
import polars as pl
import torch
from scipy.sparse import csr_array
from torch import Tensor

from modeling.label_sets import Floats, Numbers
from modeling.network.examples import select
from modeling.network.tfidf import TfIdf, vocabulary

MOST_EXAMPLES = 50_000
"""With more, the network needs less help, and this would take a good part of a run."""
MOST_SETS = 32
MOST_SAY = 0.8
WORD_WEIGHT = 0.6
PENALTY = 2.0
STEPS = 12


class Ridge(TfIdf):
    """Estimates the chances of the commonest sets of categories."""

    def __init__(self, buckets: Tensor, importance: Tensor, sets: Tensor) -> None:
        super().__init__(buckets, importance, WORD_WEIGHT)
        self.sets = torch.nn.Buffer(sets)
        self.shares = torch.nn.Buffer(torch.zeros(len(sets)))
        self.table = torch.nn.Buffer(torch.zeros(len(buckets), len(sets)))

    @classmethod
    def fit(cls, labelled: pl.DataFrame, seed: int) -> Self | None:
        if labelled.height > MOST_EXAMPLES:
            return None
        examples = select(labelled, np.random.default_rng(seed))
        labels = examples["label"].to_numpy()
        weight = (examples["weight"] / examples["weight"].mean()).to_numpy().astype(np.float32)
        counts = np.bincount(labels)
        sets = np.sort(np.argsort(-counts, kind="stable")[: min(MOST_SETS, (counts > 0).sum())])
        ridge = cls(*vocabulary(examples["name"], 0), torch.from_numpy(sets))
        targets = (labels[:, None] == sets).astype(np.float32)
        shares = np.average(targets, axis=0, weights=weight)
        table = _solve(ridge.tokenize(examples["name"]), targets - shares, weight)
        ridge.shares.copy_(torch.from_numpy(shares))
        ridge.table.copy_(torch.from_numpy(table))
        return ridge

    @classmethod
    def restore(cls, grams: int, sets: int) -> Self:
        """One of this shape, into which the weights can be loaded."""
        return cls(torch.zeros(grams).long(), torch.zeros(grams), torch.zeros(sets).long())

    def estimate(self, names: pl.Series) -> Tensor:
        """(names, sets), for normalised names. Being linear, chances can stray outside 0 to 1."""
        return torch.from_numpy(self.tokenize(names) @ self.table.numpy()) + self.shares

    def revise(self, chances: Tensor, answers: Numbers, estimates: Tensor) -> Tensor:
        """The network's (names, answers), in place. Its say grows with how much its sets cover."""
        sets = self.sets.numpy()
        known = np.flatnonzero(np.isin(sets, answers))
        columns = np.searchsorted(answers, sets[known])
        say = MOST_SAY * self.shares.sum()
        chances[:, columns] = chances[:, columns].lerp(estimates[:, known.tolist()], say)
        return chances


def _solve(rows: csr_array, targets: Floats, weight: Floats) -> Floats:
    """By conjugate gradients on the dual, since names are far fewer than their n-grams."""
    columns, slack = csr_array(rows.T), (PENALTY / weight)[:, None]
    tiny = np.finfo(np.float32).tiny
    dual, residual, direction = np.zeros_like(targets), targets.copy(), targets
    for _ in range(STEPS):
        error = np.square(residual).sum(axis=0) + tiny
        image = rows @ (columns @ direction) + slack * direction
        step = error / ((direction * image).sum(axis=0) + tiny)
        dual += step * direction
        residual -= step * image
        direction = residual + np.square(residual).sum(axis=0) / error * direction
    return np.asarray(columns @ dual)
