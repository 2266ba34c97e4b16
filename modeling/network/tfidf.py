"""Names as sparse rows of weighted n-grams."""

import numpy as np
import polars as pl
import torch
from scipy import sparse
from torch import Tensor

from modeling.network.features import ABSENT, BUCKETS, Grams, hash_grams

MOST_GRAMS = 300_000


def vocabulary(names: pl.Series, few_occurrences: float) -> tuple[Tensor, Tensor]:
    """The buckets that occur, and their IDF, which is halved at `few_occurrences`."""
    counts = np.zeros(BUCKETS, np.int64)
    for part in hash_grams(names.unique(maintain_order=True)):
        for grams in part:
            np.add.at(counts, grams.buckets.ravel(), 1)
    counts[ABSENT] = 0
    seen = np.flatnonzero(counts)
    commonest = seen[np.argsort(-counts[seen], kind="stable")[:MOST_GRAMS]]
    # The row of ABSENT stands for every unknown n-gram, as if it had been seen once.
    kept = np.r_[ABSENT, np.sort(commonest)]
    found = counts[kept].clip(min=1)
    weights = (1 + np.log1p(names.n_unique() / found)) * found / (found + few_occurrences)
    return torch.from_numpy(kept), torch.from_numpy(weights).float()


class TfIdf(torch.nn.Module):
    """Only buckets that occur in training get a column, so a small project has small weights."""

    buckets: Tensor
    importance: Tensor

    def __init__(self, buckets: Tensor, importance: Tensor, word_weight: float) -> None:
        super().__init__()
        self.register_buffer("buckets", buckets)
        self.register_buffer("importance", importance)
        self.word_weight = word_weight
        self._row_of_bucket: np.ndarray | None = None

    def tokenize(self, names: pl.Series) -> sparse.csr_array:
        parts = hash_grams(names)
        return sparse.vstack([self._side_by_side(*map(self._weigh, part)) for part in parts])

    def _weigh(self, grams: Grams) -> sparse.csr_array:
        """Rows of unit length. Unknown n-grams count in it, so a strange name says little."""
        if self._row_of_bucket is None:
            self._row_of_bucket = np.zeros(BUCKETS, np.int32)
            self._row_of_bucket[self.buckets.cpu().numpy()] = np.arange(len(self.buckets))
        present = np.flatnonzero(grams.buckets)
        starts = np.searchsorted(present, grams.starts * grams.buckets.shape[1]).astype(np.int32)
        rows = self._row_of_bucket[grams.buckets.ravel()[present]]
        weights = self.importance.cpu().numpy()[rows]
        squares = np.diff(np.r_[0, np.cumsum(weights**2, dtype=np.float64)][starts])
        weights /= np.repeat(np.sqrt(squares, dtype=np.float32), np.diff(starts))
        weights[rows == ABSENT] = 0
        matrix = sparse.csr_array(
            (weights, rows, starts), shape=(len(starts) - 1, len(self.buckets))
        )
        matrix.eliminate_zeros()
        return matrix

    def _side_by_side(
        self, characters: sparse.csr_array, words: sparse.csr_array
    ) -> sparse.csr_array:
        """Their sum, without the sorting that adding sparse matrices takes."""
        both = sparse.hstack([characters, words * self.word_weight], format="csr")
        columns = both.indices % words.shape[1]
        return sparse.csr_array((both.data, columns, both.indptr), words.shape)
