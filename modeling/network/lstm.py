"""The culture paper's encoder: an LSTM over the characters of a name."""

from pathlib import Path
from typing import Any, Self

import numpy as np
import polars as pl
import torch
from numpy.typing import NDArray
from torch import Tensor

from modeling.network.encoder import Encoder, Recipe, Tokens
from modeling.settings import Settings

LENGTH = 50
WIDTH = 128
RECURRENT_DROPOUT = 0.3
PADDING, UNKNOWN = 0, 1


class LstmEncoder(Encoder):
    recipe = Recipe(
        epochs=30, patience=3, batch_size=32, learning_rate=1e-3, head_learning_rate=1e-3
    )
    names_at_once = 512
    fits_graphs = True

    def __init__(self, alphabet: str) -> None:
        super().__init__()
        self.width = WIDTH
        self.alphabet = alphabet
        self.embedding = torch.nn.Embedding(len(alphabet) + 2, WIDTH, padding_idx=PADDING)
        # Only its weights: on a GPU, the module would move them into one block at every step.
        self.lstm = torch.nn.ParameterDict(torch.nn.LSTM(WIDTH, WIDTH).named_parameters())
        with torch.no_grad():
            self.embedding.weight[UNKNOWN] = 0
            # An open forget gate, as in Keras, lets the first word reach the end of the name.
            self.lstm["bias_hh_l0"][WIDTH : 2 * WIDTH] = 1

    @classmethod
    def for_names(cls, names: pl.Series, settings: Settings) -> Self:
        return cls("".join(sorted(set(names.str.head(LENGTH).str.join("").item()))))

    def describe(self, folder: Path) -> dict[str, Any]:
        return {"alphabet": self.alphabet}

    @classmethod
    def restore(cls, description: dict[str, Any], folder: Path) -> Self:
        return cls(description["alphabet"])

    def tokenize(self, names: pl.Series) -> Tokens:
        # A fixed-width numpy string is its code points, padded with zeros.
        text = np.array(names.str.head(LENGTH).to_list(), f"U{LENGTH}")
        numbers = np.full(0x110000, UNKNOWN, np.int32)
        numbers[[ord(letter) for letter in self.alphabet]] = np.arange(len(self.alphabet)) + 2
        numbers[0] = PADDING
        return numbers[text.view(np.uint32).reshape(-1, LENGTH)]

    def lengths(self, tokens: Tokens) -> NDArray[np.integer]:
        lengths: NDArray[np.integer] = np.count_nonzero(tokens, axis=1).clip(min=1)
        return lengths

    def batch(self, tokens: Tokens) -> list[Tensor]:
        lengths = self.lengths(tokens)
        return [self.trimmed(tokens, lengths), torch.from_numpy(lengths)]

    def forward(self, characters: Tensor, lengths: Tensor) -> Tensor:
        # torch has no recurrent dropout. Dropping columns of the recurrent weights hides the same
        # units of the state at every step, with one mask for the batch and not one for each name.
        incoming, recurrent, *biases = self.lstm.values()
        mask = torch.dropout(recurrent.new_ones(WIDTH), RECURRENT_DROPOUT, self.training)
        start = recurrent.new_zeros(1, len(characters), WIDTH)
        states, _, _ = torch.lstm(
            self.embedding(characters),
            (start, start),
            _in_one_block([incoming, recurrent * mask, *biases]),
            has_biases=True,
            num_layers=1,
            dropout=0,
            train=self.training,
            bidirectional=False,
            batch_first=True,
        )  # (names, characters, WIDTH)
        return states.take_along_dim(lengths[:, None, None] - 1, dim=1)[:, 0]

    def optimizers(self, learning_rate: float) -> list[torch.optim.Optimizer]:
        return [torch.optim.Adam(self.parameters(), learning_rate, fused=True)]


def _in_one_block(weights: list[Tensor]) -> list[Tensor]:
    """Copies that follow each other in memory, as cuDNN wants them."""
    block = torch.cat([one.flatten() for one in weights])
    parts = torch.split(block, [one.numel() for one in weights])
    return [part.view_as(one) for part, one in zip(parts, weights, strict=True)]
