"""A second opinion, from counts of words, on names about which nothing else is said.

A network that learns from votes finds the keywords enough, and so learns little from the other
words. Naive Bayes counts every word on its own.
"""

from collections.abc import Iterator
from functools import cached_property

import numpy as np
import polars as pl
from scipy.sparse import csr_array

from modeling.label_sets import Floats, Numbers
from modeling.network.examples import select
from modeling.network.features import BUCKETS, Grams, hash_words

PRIOR_NAMES = 1.0
"""Each word is taken to have been seen this often, on the sets by their sizes."""
KIND_WEIGHTS = np.array([1, 0.5, 0.5, 0, 0]) / 2.5
"""For the kinds of `hash_words`. They are small because words are far from independent."""
MOST_FADING = 0.45
NAMES_AT_ONCE = 4096


class NaiveBayes:
    def __init__(self, labelled: pl.DataFrame, sets: int, seed: int) -> None:
        """`labelled` is a frame of labelled places, with the `leads` of `first_matches`."""
        self.labelled, self.sets, self.seed = labelled, sets, seed
        self.prior = np.log(np.bincount(labelled["label"], labelled["weight"], sets) + 1e-9)
        # Where keywords start names, as in Vietnamese, later words are mostly proper names.
        self.fading = 1 - MOST_FADING * labelled.select(pl.mean("leads").fill_null(0)).item()

    @cached_property
    def evidence(self) -> csr_array:
        """(BUCKETS, sets)"""
        examples, sets = select(self.labelled, np.random.default_rng(self.seed)), self.sets
        weight = examples["weight"].to_numpy()
        labels = csr_array(
            (weight, (np.arange(examples.height), examples["label"])), (examples.height, sets)
        )
        counts = csr_array(_words(examples["name"], KIND_WEIGHTS > 0, 1).T @ labels)
        sizes = counts.sum(axis=0) + np.finfo(float).tiny
        # The log of a word's chance in a set over its chance anywhere, less a term that all sets
        # share. It is 0 where the two never met, so it stays sparse.
        counts.data = np.log1p(counts.data / (PRIOR_NAMES * sizes / sizes.sum())[counts.indices])
        return counts

    def log_odds(self, names: pl.Series, sets: Numbers) -> Iterator[Floats]:
        """For each normalised name in turn, an entry for each of the sets."""
        evidence = self.evidence[:, sets]
        for start in range(0, len(names), NAMES_AT_ONCE):
            words = _words(names.slice(start, NAMES_AT_ONCE), KIND_WEIGHTS, self.fading)
            yield from np.asarray((words @ evidence).toarray() + self.prior[sets], np.float32)


def _words(names: pl.Series, kind_weights: np.ndarray, fading: float) -> csr_array:
    accented, bare = (weigh_words(grams, kind_weights, fading) for grams in hash_words(names))
    return accented + bare


def weigh_words(grams: Grams, kind_weights: np.ndarray, fading: float) -> csr_array:
    """(names, BUCKETS). Each word weighs `fading` times as much as the one before it."""
    names = len(grams.starts) - 1
    name = np.repeat(np.arange(names), np.diff(grams.starts))
    position = np.arange(len(name)) - grams.starts[name]
    weights = np.outer(fading**position, kind_weights) * (grams.buckets > 0)
    word, kind = weights.nonzero()
    entries = weights[word, kind], (name[word], grams.buckets[word, kind])
    return csr_array(entries, (names, BUCKETS))
