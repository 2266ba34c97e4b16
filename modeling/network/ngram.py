"""The default encoder: a TF-IDF weighted sum of n-gram embeddings."""

from pathlib import Path
from typing import Any, Self

import numpy as np
import polars as pl
import torch
from torch import Tensor

from modeling.network.encoder import Encoder, Recipe, Tokens
from modeling.network.sparse import RowAdagrad, weighted_sums
from modeling.network.tfidf import TfIdf, vocabulary
from modeling.settings import Settings

WIDTH = 64
# Plain IDF favours the rarest n-grams, which then memorise names and drown out words like "park".
FEW_OCCURRENCES = 5.0
WORD_WEIGHT = 1.5


class NgramEncoder(TfIdf, Encoder):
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
        asks_ridge=True,
    )
    names_at_once = 4096

    def __init__(self, buckets: Tensor, importance: Tensor) -> None:
        super().__init__(buckets, importance, WORD_WEIGHT)
        self.width = WIDTH
        # From zero, so that an n-gram which taught nothing also says nothing.
        self.table = torch.nn.Parameter(torch.zeros(len(buckets), WIDTH))

    @classmethod
    def for_names(cls, names: pl.Series, settings: Settings) -> Self:
        return cls(*vocabulary(names, FEW_OCCURRENCES))

    def describe(self, folder: Path) -> dict[str, Any]:
        return {"grams": len(self.buckets)}

    @classmethod
    def restore(cls, description: dict[str, Any], folder: Path) -> Self:
        grams = description["grams"]
        return cls(torch.zeros(grams, dtype=torch.int64), torch.zeros(grams))

    def forward(self, tokens: Tokens) -> Tensor:
        if self.training:
            kept = (torch.rand(tokens.nnz) >= self.recipe.hiding).numpy()
            tokens = tokens.copy()
            tokens.data *= kept / np.float32(1 - self.recipe.hiding)
            tokens.eliminate_zeros()
        rows, starts, weights = (
            torch.from_numpy(part).to(self.device)
            for part in (tokens.indices, tokens.indptr.astype(tokens.indices.dtype), tokens.data)
        )
        return weighted_sums(self.table, rows, starts[:-1], weights)

    def optimizers(self, learning_rate: float) -> list[torch.optim.Optimizer]:
        return [RowAdagrad(self.table, learning_rate)]
