"""From the network's logits to probabilities that can be taken at their word."""

from collections.abc import Callable

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import binary_cross_entropy_with_logits, cross_entropy, embedding_bag

from modeling.label_sets import LabelSets, Numbers

MOST_ANSWERS = 2048
"""The network answers with one of the sets that were most frequent in training."""
MOST_CELLS = 1_500_000
# What a unit of correction must gain in log-likelihood. Few validation places then change little.
SHARED_PENALTY = 5.0
CATEGORY_PENALTY = 5.0


class Calibration(nn.Module):
    """Platt scaling for each category, and a distribution over whole sets.

    Sigmoids alone would treat categories that always come together as independent evidence, and
    could answer with a combination that no place has.
    """

    def __init__(self, sets: LabelSets, counts: Numbers) -> None:
        super().__init__()
        self.answers: Numbers = np.flatnonzero(counts)[:MOST_ANSWERS]
        self.counts = counts
        members = sets.members[self.answers]
        self.members = torch.from_numpy(members.indices)
        self.starts = torch.from_numpy(members.indptr[:-1])
        self.sizes = torch.from_numpy(sets.sizes[self.answers]).float()[:, None]
        self.frequency = torch.from_numpy(counts[self.answers]).log()[:, None]
        examples = torch.from_numpy(counts @ sets.members).float()
        self.examples = examples.numpy()
        self.category_shares = examples / counts.sum()
        self.rarity = (examples.max().log1p() - examples.log1p()) / 5
        self.levels = _levels(sets)
        self.shared = nn.Parameter(torch.zeros(4))
        self.offsets = nn.Parameter(torch.zeros(len(sets.categories)))
        self.joint = nn.Parameter(torch.zeros(4))
        # The share of training labels that are thought right. Validation cannot show it, because
        # its labels have the same errors.
        self.reliability = nn.Buffer(torch.ones(()))

    def scale(self, logits: Tensor) -> Tensor:
        slope, rare_slope, bias, rare_bias = self.shared
        slopes = (slope + rare_slope * self.rarity).exp()
        return torch.addcmul(bias + rare_bias * self.rarity + self.offsets, logits, slopes)

    def forward(self, logits: Tensor) -> Tensor:
        """Calibrated logits, in which no category is likelier than its parent.

        They come as (categories, places), since rows are much quicker to pick than columns.
        """
        logits = self.scale(logits).T.contiguous()
        for children, parents in self.levels:
            own, above = (logits.index_select(0, rows) for rows in (children, parents))
            logits.index_copy_(0, children, own.clamp_(max=above))
        return logits

    def chances(self, logits: Tensor) -> tuple[Tensor, Tensor]:
        """(places, categories) and (places, answers)."""
        logits = self(logits)
        doubt = 1 - self.reliability
        of_answers = self._weigh(self._sums(logits)).softmax(dim=0)
        return (
            logits.sigmoid_().lerp_(self.category_shares[:, None], doubt).T,
            of_answers.lerp_(self.frequency.softmax(dim=0), doubt).T,
        )

    def _sums(self, logits: Tensor) -> Tensor:
        return embedding_bag(self.members, logits, self.starts, mode="sum")

    def _weigh(self, sums: Tensor) -> Tensor:
        slope, size_slope, size_bias, frequency_bias = self.joint
        slopes = (slope + size_slope * self.sizes.log()).exp()
        biases = size_bias * self.sizes.log() + frequency_bias * self.frequency
        return torch.addcmul(biases, sums, slopes)

    def fit(self, logits: Tensor, labels: Numbers, sets: LabelSets) -> None:
        """From the logits of validation places, which come in random order."""
        enough = max(200, MOST_CELLS // max(logits.shape[1], len(self.answers)))
        logits, labels = logits[:enough], labels[:enough]
        targets = torch.from_numpy(sets.members[labels].toarray())
        _minimize(
            lambda: binary_cross_entropy_with_logits(self.scale(logits), targets, reduction="sum"),
            {self.shared: SHARED_PENALTY, self.offsets: CATEGORY_PENALTY},
        )
        possible = np.isin(labels, self.answers)
        if possible.any():
            answers = torch.from_numpy(np.searchsorted(self.answers, labels[possible]))
            with torch.no_grad():
                sums = self._sums(self(logits[torch.from_numpy(possible)]))
            _minimize(
                lambda: cross_entropy(self._weigh(sums).T, answers, reduction="sum"),
                {self.joint: SHARED_PENALTY},
            )


def _levels(sets: LabelSets) -> list[Tensor]:
    """The columns of children and of their parents, from the top of the tree down."""
    column = {category: at for at, category in enumerate(sets.categories)}
    levels: dict[int, tuple[list[int], list[int]]] = {}
    for category in sets.categories:
        if ancestors := sets.tree.ancestors(category):
            children, parents = levels.setdefault(len(ancestors), ([], []))
            children.append(column[category])
            parents.append(column[ancestors[0]])
    return [torch.tensor(levels[depth]) for depth in sorted(levels)]


def _minimize(loss: Callable[[], Tensor], penalties: dict[nn.Parameter, float]) -> None:
    optimizer = torch.optim.LBFGS(list(penalties), max_iter=20, line_search_fn="strong_wolfe")

    def penalized() -> Tensor:
        optimizer.zero_grad()
        total = loss() + sum(weight * one.square().sum() for one, weight in penalties.items())
        total.backward()  # type: ignore[no-untyped-call]
        return total

    optimizer.step(penalized)  # type: ignore[no-untyped-call]
