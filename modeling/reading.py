"""What a network reads in a name, next to what it would say of any name in the same country."""

from collections.abc import Iterable
from dataclasses import dataclass, fields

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
    read = [
        _read_part(model, chances, asked[chances.rows], usual[context[chances.rows, COUNTRY]])
        for chances in parts
    ]
    return Reading(*(np.concatenate([getattr(p, f.name) for p in read]) for f in fields(Reading)))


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


def _read_part(model: Model, chances: Chances, asked: Numbers, usual: Floats) -> Reading:
    answers, members = model.calibration.answers, model.sets.members
    best, columns = chances.of_answers.topk(min(ANSWERS, len(answers)))
    at = np.searchsorted(answers, asked).clip(max=len(answers) - 1)
    belief = chances.of_answers.gather(1, torch.from_numpy(at)).numpy() * (answers[at] == asked)
    candidates = np.c_[asked, answers[columns.numpy()]]

    chance, is_own = chances.of_categories.numpy(), members[asked[:, 0]].toarray() > 0
    excess = (chance - usual) / np.maximum(1 - usual, 0.5) * ~is_own
    # A network that has seen a handful of places is sure of anything.
    excess *= 1 - FEW_PLACES / (FEW_PLACES + model.calibration.counts.sum().item())
    doubt = (1 - excess).clip(1e-2, 1)
    # A low chance says little, unless the name points somewhere else.
    examples = model.calibration.counts @ members
    learned = (examples / (examples + FEW_EXAMPLES)).astype(np.float32)
    fit = (chance / usual * learned).min(axis=1, where=is_own, initial=1) + doubt.min(
        axis=1
    ) ** DOUBT_POWER
    fit = fit.clip(max=1)
    pairs = members[candidates.ravel()].tocoo()
    pointing = -np.log(doubt[pairs.row // candidates.shape[1], pairs.col])
    pointing = np.bincount(pairs.row, pointing).reshape(candidates.shape)
    pull = np.exp(np.minimum(PULL_POWER * (1 - fit[:, None]) * pointing, MOST_PULL)).astype(
        np.float32
    )
    return Reading(candidates, np.c_[belief, best.numpy()], fit, pull)
