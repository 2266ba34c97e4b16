"""The default encoder: a TF-IDF weighted sum of n-gram embeddings."""

from pathlib import Path
from typing import Any, Self

import numpy as np
import polars as pl
import torch
from scipy import sparse
from torch import Tensor

from modeling.network.encoder import Encoder, Recipe, Tokens
from modeling.network.features import ABSENT, BUCKETS, Grams, hash_grams
from modeling.network.sparse import RowAdagrad, weighted_sums
from modeling.settings import Settings

WIDTH = 64
MOST_GRAMS = 300_000
# Plain IDF favours the rarest n-grams, which then memorise names and drown out words like "park".
FEW_OCCURRENCES = 5.0
WORD_WEIGHT = 1.5


class NgramEncoder(Encoder):
    recipe = Recipe(
        epochs=20,
        patience=2,
        batch_size=256,
        learning_rate=0.4,
        head_learning_rate=3e-3,
        folds=3,
        least_steps=40,
        most_steps=200,
        budget=600_000,
        # Hiding most of a name makes every part of it learn, and not only the keyword that a
        # function matched. It also makes a step several times cheaper.
        hiding=0.85,
        remainders=0.3,
        finishing_epochs=2,
        teaches_itself=True,
    )
    names_at_once = 4096
    buckets: Tensor
    importance: Tensor

    def __init__(self, buckets: Tensor, importance: Tensor) -> None:
        """Only buckets that occur in training get a row, so a small project has small weights."""
        super().__init__()
        self.width = WIDTH
        self.register_buffer("buckets", buckets)
        self.register_buffer("importance", importance)
        # From zero, so that an n-gram which taught nothing also says nothing.
        self.table = torch.nn.Parameter(torch.zeros(len(buckets), WIDTH))
        self._row_of_bucket: np.ndarray | None = None

    @classmethod
    def for_names(cls, names: pl.Series, settings: Settings) -> Self:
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
        weights = (1 + np.log1p(names.n_unique() / found)) * found / (found + FEW_OCCURRENCES)
        return cls(torch.from_numpy(kept), torch.from_numpy(weights).float())

    def describe(self, folder: Path) -> dict[str, Any]:
        return {"grams": len(self.buckets)}

    @classmethod
    def restore(cls, description: dict[str, Any], folder: Path) -> Self:
        grams = description["grams"]
        return cls(torch.zeros(grams, dtype=torch.int64), torch.zeros(grams))

    def tokenize(self, names: pl.Series) -> Tokens:
        parts = hash_grams(names)
        return sparse.vstack([_side_by_side(*map(self._weigh, part)) for part in parts])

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

    def batch(self, tokens: Tokens) -> list[Tensor]:
        if self.training:
            kept = (torch.rand(tokens.nnz) >= self.recipe.hiding).numpy()
            tokens = tokens.copy()
            tokens.data *= kept / np.float32(1 - self.recipe.hiding)
            tokens.eliminate_zeros()
        starts = tokens.indptr[:-1].astype(tokens.indices.dtype)
        return [torch.from_numpy(part) for part in (tokens.indices, starts, tokens.data)]

    def forward(self, rows: Tensor, starts: Tensor, weights: Tensor) -> Tensor:
        return weighted_sums(self.table, rows, starts, weights)

    def optimizers(self, learning_rate: float) -> list[torch.optim.Optimizer]:
        return [RowAdagrad(self.table, learning_rate)]


def _side_by_side(characters: sparse.csr_array, words: sparse.csr_array) -> sparse.csr_array:
    """Their sum, without the sorting that adding sparse matrices takes."""
    both = sparse.hstack([characters, words * WORD_WEIGHT], format="csr")
    return sparse.csr_array((both.data, both.indices % words.shape[1], both.indptr), words.shape)
