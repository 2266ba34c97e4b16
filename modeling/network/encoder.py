"""What the three encoders of names have in common."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from pathlib import Path
from typing import Any, ClassVar, Self

import numpy as np
import polars as pl
import torch
from numpy.typing import NDArray

from modeling.settings import Settings

LEAST_GPU_WIDTH = 16

Tokens = Any
"""A dense or sparse matrix with one row for each name. Only its own encoder looks inside."""


@dataclass(frozen=True)
class Recipe:
    """How an encoder is trained unless the settings say otherwise."""

    epochs: int
    patience: int
    batch_size: int
    learning_rate: float
    """Of the encoder's weights."""
    head_learning_rate: float
    """Of the layers above it, which always start from nothing."""
    best_by_f1: bool = False
    """Keep the epoch with the best validation micro F1, rather than the lowest loss."""
    folds: int = 2
    """How many networks check the imported categories."""
    least_steps: int = 0
    """Batches shrink on small data, so that an epoch has this many."""
    most_steps: int | None = None
    """Batches grow on large data, so that an epoch has this many: a small step is all overhead."""
    budget: int | None = None
    """Epochs are cut on large data, so that about this many examples are seen."""
    hiding: float = 0
    """The share of a name's n-grams that each step hides."""
    remainders: float = 0
    """The chance in each epoch that a name is also shown without what a function matched."""
    finishing_epochs: int = 0
    """After early stopping, at a falling rate, and on the validation names too."""
    teaches_itself: bool = False
    """Whether a first network's guesses at unlabelled places are labels for the last one."""


class Encoder(torch.nn.Module, ABC):
    """Turns normalised names into vectors."""

    recipe: Recipe
    names_at_once: ClassVar[int]
    """The size of a batch on a CPU when nothing is learned."""
    width: int
    fits_graphs = False
    """Whether its training steps can be recorded: see `graphs`."""

    @classmethod
    @abstractmethod
    def for_names(cls, names: pl.Series, settings: Settings) -> Self:
        """An encoder that is ready to be trained on these names."""

    @abstractmethod
    def describe(self, folder: Path) -> dict[str, Any]:
        """JSON for `restore`. What is neither that nor a weight is written to the folder."""

    @classmethod
    @abstractmethod
    def restore(cls, description: dict[str, Any], folder: Path) -> Self:
        """An encoder of the described shape, into which the weights can be loaded."""

    @abstractmethod
    def tokenize(self, names: pl.Series) -> Tokens: ...

    @abstractmethod
    def batch(self, tokens: Tokens) -> list[torch.Tensor]:
        """The arguments of `forward`, still on the CPU."""

    @abstractmethod
    def optimizers(self, learning_rate: float) -> list[torch.optim.Optimizer]: ...

    def lengths(self, tokens: Tokens) -> NDArray[np.integer] | None:
        """For an encoder that pads, and so is faster on batches of like lengths."""
        return None

    def trimmed(self, tokens: Tokens, lengths: NDArray[np.integer]) -> torch.Tensor:
        """Without spare padding. A GPU gets few widths, as it plans its work anew for each."""
        width = int(lengths.max())
        if self.device.type == "cuda":
            width = max(LEAST_GPU_WIDTH, 2 ** (width - 1).bit_length())
        return torch.from_numpy(tokens[:, :width]).long()

    @property
    def device(self) -> torch.device:
        return next(self.parameters()).device
