"""The training loop."""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace

import numpy as np
import polars as pl
import torch
from numpy.typing import NDArray
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits

from modeling.errors import InputError
from modeling.label_sets import LabelSets, Numbers
from modeling.network import examples as choose
from modeling.network.context import Context
from modeling.network.device import Splitter, best_device, half_precision, mixed_precision
from modeling.network.encoder import Recipe
from modeling.network.graphs import Graphs
from modeling.network.model import Model
from modeling.network.network import ENCODER_TYPES
from modeling.settings import Settings

BATCHES_SORTED_TOGETHER = 50
SMALLEST_BATCH = 16
FINISHING_DECAY = 0.4
# With Adam's usual value, the faint gradients of rare categories take steps as large as any.
HEAD_EPSILON = 3e-4
CATEGORIES_THAT_DOUBLE_A_STEP = 800
# The budget leaves at least this many epochs. They are too few to learn from glimpses of a name.
FEW_EPOCHS, HIDING_IN_FEW_EPOCHS = 2, 0.5
MOST_VALIDATION_CELLS = 20_000_000


@dataclass(frozen=True)
class Watcher:
    step: Callable[[float], None]
    """Told the share of the longest possible training that is done. It raises to cancel."""
    epoch: Callable[[int, float, float | None, float | None], None]
    """Told the epoch, its training loss, and its validation loss and micro F1."""


def train(
    labelled: pl.DataFrame,
    sets: LabelSets,
    abbreviations: Mapping[str, str],
    settings: Settings,
    watcher: Watcher,
) -> Model:
    random = np.random.default_rng(settings.seed)
    examples = choose.select(labelled, random)
    examples = examples.with_columns(validating=choose.for_validation(examples, random))
    with torch.random.fork_rng():
        torch.manual_seed(settings.seed)
        encoder = ENCODER_TYPES[settings.encoder].for_names(examples["name"], settings)
        counts = np.bincount(labelled["label"], minlength=len(sets))
        model = Model(encoder, Context.of(labelled), sets, counts, abbreviations)
        encoder.recipe = adapt(encoder.recipe, settings, examples.height, len(sets.categories))
        examples = choose.with_remainders(examples, encoder.recipe.remainders)
        Trainer(model, examples, random, watcher).fit()
    return model


def adapt(recipe: Recipe, settings: Settings, examples: int, categories: int) -> Recipe:
    batch_size, epochs, finishing_epochs = recipe.batch_size, recipe.epochs, recipe.finishing_epochs
    if recipe.least_steps:
        batch_size = min(batch_size, max(SMALLEST_BATCH, examples // recipe.least_steps))
    cost = 1 + categories / CATEGORIES_THAT_DOUBLE_A_STEP
    if recipe.most_steps:
        # With many categories, even a small step is little overhead.
        batch_size = max(batch_size, examples // (recipe.most_steps * int(cost)))
    if recipe.budget:
        epochs = min(epochs, max(FEW_EPOCHS, math.ceil(recipe.budget / (examples * cost))))
        finishing_epochs = min(finishing_epochs, epochs // 3)
    epochs = settings.epochs or epochs
    return replace(
        recipe,
        epochs=epochs,
        hiding=recipe.hiding if epochs > FEW_EPOCHS else min(recipe.hiding, HIDING_IN_FEW_EPOCHS),
        finishing_epochs=finishing_epochs,
        batch_size=settings.batch_size or batch_size,
        learning_rate=settings.learning_rate or recipe.learning_rate,
    )


def batches(
    rows: Numbers, lengths: NDArray[np.integer] | None, size: int, random: np.random.Generator
) -> list[Numbers]:
    """In random order, and of like lengths where there is padding to save."""
    rows = random.permutation(rows)
    if lengths is not None:
        pool = np.arange(len(rows)) // (size * BATCHES_SORTED_TOGETHER)
        rows = rows[np.lexsort((lengths[rows], pool))]
    return [rows[start : start + size] for start in random.permutation(range(0, len(rows), size))]


class Trainer:
    def __init__(
        self, model: Model, examples: pl.DataFrame, random: np.random.Generator, watcher: Watcher
    ) -> None:
        self.model, self.random, self.watcher = model, random, watcher
        self.device = best_device()
        self.network = model.network.to(self.device)
        encoder, head = self.network.encoder, self.network.head
        self.recipe = recipe = encoder.recipe
        self.tokens = encoder.tokenize(examples["name"])
        self.lengths = encoder.lengths(self.tokens)
        self.context = torch.from_numpy(model.context.number(examples))
        self.labels = examples["label"].to_numpy()
        self.weights = torch.from_numpy(choose.balanced_weights(examples))
        self.showings = examples["showings"].to_numpy()
        self.validating = examples["validating"].to_numpy()
        # Starting from each category's share spares the first epochs the job of learning it.
        support = np.bincount(self.labels, minlength=len(model.sets)) @ model.sets.members
        head.output.bias.data.copy_(torch.tensor((support + 0.5) / (examples.height + 1)).logit())
        self.head_optimizer = torch.optim.Adam(
            head.parameters(), recipe.head_learning_rate, eps=HEAD_EPSILON, fused=True
        )
        self.optimizers = [self.head_optimizer, *encoder.optimizers(recipe.learning_rate)]
        needs_scaling = half_precision(self.device) == torch.float16
        self.scaler = torch.amp.GradScaler(self.device.type, enabled=needs_scaling)
        self.splitter = Splitter(recipe.batch_size)
        recorded = self.device.type == "cuda" and encoder.fits_graphs
        self.graphs = Graphs(self.network) if recorded else None

    def fit(self) -> None:
        training, held_back = np.flatnonzero(~self.validating), np.flatnonzero(self.validating)
        validation = held_back[self.showings[held_back] == 1]
        validation = validation[: MOST_VALIDATION_CELLS // len(self.model.categories)]
        if len(validation):
            self.train_until_best(training, validation)
            self.model.calibration.fit(
                self.logits(validation), self.labels[validation], self.model.sets
            )
            for epoch in range(self.recipe.finishing_epochs):
                self.head_optimizer.param_groups[0]["lr"] *= FINISHING_DECAY
                # Twice, because the other names have had many epochs already.
                self.run_epoch(np.r_[training, held_back, held_back], self.recipe.epochs + epoch)
        else:
            for epoch in range(self.recipe.epochs):
                self.watcher.epoch(epoch + 1, self.run_epoch(training, epoch), None, None)
        self.network.zero_grad()

    def train_until_best(self, training: Numbers, validation: Numbers) -> None:
        best_merit, best_epoch, best_weights = -math.inf, 0, {}
        for epoch in range(self.recipe.epochs):
            loss = self.run_epoch(training, epoch)
            validation_loss, f1 = self.validate(validation)
            self.watcher.epoch(epoch + 1, loss, validation_loss, f1)
            # F1 stays at 0 until some category passes one half, and the loss decides till then.
            merit = f1 if self.recipe.best_by_f1 and f1 > 0 else -validation_loss
            if merit > best_merit:
                best_merit, best_epoch = merit, epoch
                for name, weights in self.network.state_dict().items():
                    best_weights[name] = weights.to("cpu", copy=True)
            elif epoch - best_epoch >= self.recipe.patience:
                break
        self.network.load_state_dict(best_weights)

    def run_epoch(self, rows: Numbers, epoch: int) -> float:
        self.network.train()
        longest = self.recipe.epochs + self.recipe.finishing_epochs
        total = torch.zeros((), device=self.device)
        rows = rows.repeat((self.showings[rows] + self.random.random(len(rows))).astype(int))
        steps = batches(rows, self.lengths, self.recipe.batch_size, self.random)
        for done, batch in enumerate(steps):
            self.watcher.step((epoch + done / len(steps)) / longest)
            total += self.splitter.run(batch, self.set_gradients)
            for optimizer in self.optimizers:
                self.scaler.step(optimizer)
            self.scaler.update()
        return _finite(total.item() / len(rows))

    def set_gradients(self, parts: list[Numbers]) -> Tensor:
        """The gradients of a batch's parts add up to those of the batch. Gives its loss."""
        if self.splitter.size < self.recipe.batch_size:
            self.graphs = None  # Memory ran out, and they hold some.
        if self.graphs and len(parts[0]) == self.recipe.batch_size:
            return self.graphs.run(self.backward, self.inputs(parts[0]))
        self.network.zero_grad()
        total = torch.zeros((), device=self.device)
        for rows in parts:
            total += self.backward(*(one.to(self.device) for one in self.inputs(rows)))
        return total

    def inputs(self, rows: Numbers) -> list[Tensor]:
        names = self.network.encoder.batch(self.tokens[rows])
        return [self.targets(rows), self.weights[rows, None], self.context[rows], *names]

    def backward(self, targets: Tensor, weights: Tensor, context: Tensor, *names: Tensor) -> Tensor:
        with mixed_precision(self.device):
            logits = self.network.head(self.network.encoder(*names), context)
        loss = binary_cross_entropy_with_logits(logits.float(), targets, weights, reduction="sum")
        self.scaler.scale(loss / self.recipe.batch_size).backward()  # type: ignore[no-untyped-call]
        return loss.detach()

    def targets(self, rows: Numbers) -> Tensor:
        return torch.from_numpy(self.model.sets.members[self.labels[rows]].toarray())

    @torch.no_grad()
    def logits(self, rows: Numbers) -> Tensor:
        logits = torch.empty(len(rows), len(self.model.categories))
        for part, names in self.model.encode_tokens(self.tokens[rows]):
            logits[part] = self.network.head(names, self.context[rows[part]].to(self.device)).cpu()
        return logits

    def validate(self, rows: Numbers) -> tuple[float, float]:
        logits, targets = self.logits(rows), self.targets(rows)
        weights = self.weights[rows, None]
        loss = binary_cross_entropy_with_logits(logits, targets, weights, reduction="sum")
        given = logits > 0
        f1 = 2 * targets[given].sum() / (given.sum() + targets.sum())
        return _finite(loss.item() / len(rows)), f1.item()


def _finite(loss: float) -> float:
    if not math.isfinite(loss):
        raise InputError("Training diverged. Choose a lower learning rate.")
    return loss
