"""An opinion on names about which nothing else is said, from the company that their words keep.

Words that have the same neighbours get like vectors, and that takes no labels. So a word that no
labelled name holds can take after a keyword that is used as it is.
"""

from collections.abc import Iterator
from functools import cached_property

import numpy as np
import polars as pl
from scipy import sparse

from modeling.label_sets import Floats, Numbers
from modeling.naive_bayes import NAMES_AT_ONCE, weigh_words
from modeling.network.examples import select
from modeling.network.features import hash_words

WIDTH = 256
MOST_NAMES, MOST_WORDS, MOST_EXAMPLES = 100_000, 20_000, 50_000
SINGLE_WORDS = np.array([1, 0, 0, 0, 0])
"""Of the kinds of `hash_words`."""
NEIGHBOUR_POWER = 0.75
"""Below one, so that a rare neighbour does not seem to say the most."""
SPECTRUM_POWER, SVD_ROUNDS = 0.7, 3
PENALTY = 20.0


class WordVectors:
    def __init__(
        self, names: pl.Series, labelled: pl.DataFrame, sets: int, fading: float, seed: int
    ) -> None:
        """`names` are the normalised names of all places, with labels or without."""
        self.names, self.labelled, self.sets = names, labelled, sets
        self.fading, self.seed = fading, seed

    @cached_property
    def words(self) -> tuple[np.ndarray, Floats]:
        """The buckets of the commonest words, and a vector for each."""
        names = self.names.unique(maintain_order=True)
        grams, _ = hash_words(names.sample(min(len(names), MOST_NAMES), seed=self.seed))
        buckets, word, counts = np.unique(
            grams.buckets[:, 0], return_inverse=True, return_counts=True
        )
        has_next = np.setdiff1d(np.arange(len(word)), grams.starts - 1)
        pairs = np.ones(len(has_next), np.float32), (word[has_next], word[has_next + 1])
        kept = np.argsort(-counts, kind="stable")[:MOST_WORDS]
        following = sparse.csr_array(pairs, (len(buckets), len(buckets)))[kept][:, kept]
        company = sparse.hstack([_association(following), _association(following.T)], "csr")
        return buckets[kept], _unit(_reduce(company, np.random.default_rng(self.seed)))

    @cached_property
    def weights(self) -> Floats:
        """(width + 1, sets), by ridge regression."""
        examples = select(self.labelled, np.random.default_rng(self.seed)).head(MOST_EXAMPLES)
        vectors = self._encode(examples["name"])
        weight = (examples["weight"] / examples["weight"].mean()).to_numpy().astype(np.float32)
        weighted = vectors * weight[:, None]
        totals = np.zeros((self.sets, vectors.shape[1]), np.float32)
        np.add.at(totals, examples["label"].to_numpy(), weighted)
        squares = weighted.T @ vectors + PENALTY * np.eye(vectors.shape[1])
        return np.linalg.solve(squares, totals.T).astype(np.float32)

    def estimates(self, names: pl.Series, sets: Numbers) -> Iterator[Floats]:
        """For each normalised name in turn, a linear estimate of each set's chance."""
        weights = self.weights[:, sets]
        for start in range(0, len(names), NAMES_AT_ONCE):
            yield from self._encode(names.slice(start, NAMES_AT_ONCE)) @ weights

    def _encode(self, names: pl.Series) -> Floats:
        buckets, vectors = self.words
        words = weigh_words(hash_words(names)[0], SINGLE_WORDS, self.fading)[:, buckets]
        return np.pad(_unit(words @ vectors), ((0, 0), (0, 1)), constant_values=1)


def _association(counts: sparse.sparray) -> sparse.coo_array:
    """Positive pointwise mutual information, halved for words that met once."""
    met = sparse.coo_array(counts)
    words, neighbours = met.sum(axis=1) + 1, met.sum(axis=0) ** NEIGHBOUR_POWER + 1
    lift = met.data * neighbours.sum() / words[met.row] / neighbours[met.col]
    strength = np.log(lift).clip(min=0) * met.data / (met.data + 1)
    return sparse.coo_array((strength, met.coords), met.shape)


def _reduce(rows: sparse.csr_array, random: np.random.Generator) -> Floats:
    """At most WIDTH columns, by a randomised singular value decomposition."""
    basis = random.standard_normal((rows.shape[0], WIDTH), np.float32)
    for _ in range(SVD_ROUNDS):
        basis = np.linalg.qr(rows @ (rows.T @ basis)).Q
    squares, rotation = np.linalg.eigh(basis.T @ (rows @ (rows.T @ basis)))
    # Rounding errors would give a direction to words that have no neighbours.
    real = squares > 1e-5 * squares.max(initial=0)
    return np.asarray(basis @ rotation[:, real] * squares[real] ** (SPECTRUM_POWER / 2))


def _unit(rows: np.ndarray) -> Floats:
    return np.asarray(rows / np.linalg.norm(rows, axis=1, keepdims=True).clip(min=1e-4), np.float32)
