"""What a network reads in a name, next to what it would say of any name in the same country."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
import torch

from modeling.label_sets import Floats, Numbers
from modeling.network.context import INPUTS
from modeling.network.model import Chances, EncodedNames, Model

ANSWERS = 5
COUNTRY = INPUTS.index("country")
SAMPLE, FEW_PLACES = 20_000, 30
FEW_EXAMPLES = 8
"""A category with so few is half learned: that its chance does not fall is no sign of a fit."""
# Set so that about nine in ten errors planted in clearly named places are found.
DOUBT_POWER = 3
PULL_POWER, MOST_PULL = 20, 30


@dataclass(frozen=True)
class Reading:
    candidates: Numbers
    """(places, candidates): the sets that were asked about, and then the network's best answers."""
    belief: Floats
    """(places, candidates)"""
    fit: Floats
    """(places): up to 1, where the name fits the first set asked about as well as any name does.

    It goes by the least fitting category, which gives a fair hearing to a combination or a category
    that is too rare to have been learned, and to one that is only unusual for the country.
    """
    pull: Floats
    """(places, candidates): above 1 where the name points clearly away from that first set, and to
    a category of this candidate."""


def read(
    model: Model, names: EncodedNames, context: Numbers, asked: Numbers, parts: Iterable[Chances]
) -> Reading:
    """`parts` are the model's chances for these names, which the caller may have revised."""
    usual = _usual(model, names, context)
    shape = len(asked), asked.shape[1] + min(ANSWERS, len(model.calibration.answers))
    # Filled in place: small arrays that outlived each part would pin the large ones' memory.
    whole = Reading(
        np.empty(shape, np.int64),
        np.empty(shape, np.float32),
        np.empty(len(asked), np.float32),
        np.empty(shape, np.float32),
    )
    for chances in parts:
        part = _read_part(
            model, chances, asked[chances.rows], usual, context[chances.rows, COUNTRY]
        )
        for name, values in vars(part).items():
            getattr(whole, name)[chances.rows] = values
    return whole


def _usual(model: Model, names: EncodedNames, context: Numbers) -> Floats:
    """(countries, categories): the mean chance, drawn towards the share in training."""
    sample = np.arange(0, len(context), 1 + len(context) // SAMPLE)
    country = torch.from_numpy(context[sample, COUNTRY])
    totals = torch.zeros(len(model.countries) + 1, len(model.categories))
    for chances in model.chances(names.take(sample), context[sample]):
        totals.index_add_(0, country[chances.rows], chances.of_categories)
    places = country.bincount(minlength=len(totals))[:, None]
    shares = model.calibration.category_shares.clamp(min=1e-6)
    return np.asarray((totals + FEW_PLACES * shares) / (places + FEW_PLACES))


def _read_part(
    model: Model, chances: Chances, asked: Numbers, usual: Floats, country: Numbers
) -> Reading:
    answers, members = model.calibration.answers, model.sets.members
    best, columns = chances.of_answers.topk(min(ANSWERS, len(answers)))
    at = np.searchsorted(answers, asked).clip(max=len(answers) - 1)
    belief = chances.of_answers.gather(1, torch.from_numpy(at)).numpy() * (answers[at] == asked)
    candidates = np.c_[asked, answers[columns.numpy()]]

    chance, own = chances.of_categories.numpy(), members[asked[:, 0]].tocoo()
    excess = chance - usual[country]
    excess /= np.maximum(1 - usual, 0.5)[country]
    excess[own.coords] = 0
    # A network that has seen a handful of places is sure of anything.
    trust = 1 - FEW_PLACES / (FEW_PLACES + model.calibration.counts.sum().item())

    def doubt(excess: Floats) -> Floats:
        return np.asarray((1 - trust * excess).clip(1e-2, 1))

    # A low chance says little, unless the name points somewhere else.
    examples = model.calibration.examples[own.col]
    fit = np.ones(len(asked), np.float32)
    lift = chance[own.coords] / usual[country[own.row], own.col]
    np.minimum.at(fit, own.row, lift * examples / (examples + FEW_EXAMPLES))
    fit = (fit + doubt(excess.max(axis=1)) ** DOUBT_POWER).clip(max=1)
    pairs = members[candidates.ravel()].tocoo()
    pointing = -np.log(doubt(excess[pairs.row // candidates.shape[1], pairs.col]))
    pointing = np.bincount(pairs.row, pointing).reshape(candidates.shape)
    pull = np.exp(np.minimum(PULL_POWER * (1 - fit[:, None]) * pointing, MOST_PULL))
    return Reading(candidates, np.c_[belief, best.numpy()], fit, pull.astype(np.float32))
