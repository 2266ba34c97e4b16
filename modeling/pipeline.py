"""One whole run: from places and votes to a model, predictions and suggestions."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import polars as pl

from modeling.errors import InputError
from modeling.evidence import Evidence
from modeling.functions.votes import IMPORTED
from modeling.keywords import first_matches
from modeling.label_model import WeakLabels, weak_labels
from modeling.label_sets import NO_SET, SET_TYPE, Floats, Numbers
from modeling.network.context import discretize
from modeling.network.device import best_device, memory_advice
from modeling.network.examples import deal
from modeling.network.model import EncodedNames, Model
from modeling.network.network import ENCODER_TYPES
from modeling.network.training import Watcher, train
from modeling.progress import Progress, Stages, silent
from modeling.second_opinion import SecondOpinion
from modeling.settings import Epoch, Settings
from modeling.suggestions import Judge
from modeling.text import normalize
from modeling.tree import Tree

LEAST_CONFIDENCE_TO_TEACH = 0.4
NO_LABELS = (
    "There is nothing to learn from. Import categories, write a function or review a place. "
    "Gold and audit labels only score runs."
)


@dataclass(frozen=True)
class Result:
    weak_labels: WeakLabels
    predictions: pl.DataFrame
    """The network's own answer for every place, as `Model.predict` gives it."""
    suggestions: pl.DataFrame
    """(place, categories, confidence) where the weighed answer is not the imported one."""
    history: list[Epoch]
    timings: dict[str, float]
    trained_on: int
    device: str
    model: Model
    names: EncodedNames


def no_decisions() -> pl.DataFrame:
    return pl.DataFrame(
        schema={
            "place": pl.UInt32,
            "categories": SET_TYPE,
            "weight": pl.Float32,
            "audit": pl.Boolean,
        }
    )


@memory_advice()
def run(
    places: pl.DataFrame,
    votes: pl.DataFrame,
    tree: Tree,
    reviewed: pl.DataFrame,
    held_out: Sequence[int] | np.ndarray,
    abbreviations: Mapping[str, str],
    settings: Settings,
    progress: Progress = silent,
    on_epoch: Callable[[Epoch], None] | None = None,
    encode: Callable[[Model, pl.Series, Progress], EncodedNames] = Model.encode_normalized,
) -> Result:
    """No label is learned from the places that are held out or audited, but they get answers.

    Audit labels only choose between the label model and majority vote.
    `encode` is the costly part of predicting, which a caller may share among workers.
    """
    log = _Log(progress, on_epoch)
    with log.stage("label model"):
        hidden = np.zeros(places.height, bool)
        hidden[np.asarray(held_out, np.int64)] = True
        audit = reviewed.filter("audit")
        hidden[audit["place"].to_numpy()] = True
        decisions = reviewed.filter(~hidden[reviewed["place"].to_numpy()])
        weak = weak_labels(votes, tree, audit, settings.confidence_cut)
        if weak.labels.is_empty() and not decisions["categories"].list.len().sum():
            raise InputError(NO_LABELS)
        # Imports that mislabel a whole category would make its functions look wrong.
        own = votes.filter(pl.col("voter") != IMPORTED)
        blind = (
            weak
            if own.height == votes.height
            else weak_labels(own, tree, audit, settings.confidence_cut)
        )
        evidence = Evidence.gather(places, weak, blind.labels, decisions, hidden, tree)
        if (evidence.label == NO_SET).all():
            raise InputError(NO_LABELS)

    with log.stage("encoding"):
        names = normalize(places["name"], abbreviations).fill_null("")
        inputs = discretize(places).with_columns(
            *first_matches(names, votes), name=names, decided=evidence.decided
        )

    def labelled(label: Numbers, weight: Floats) -> pl.DataFrame:
        weight = np.where(evidence.decided, weight, weight * inputs["rarity"].to_numpy())
        return inputs.with_columns(label=label, weight=weight).filter(label != NO_SET)

    def learn(label: Numbers, weight: Floats, watcher: Watcher) -> Model:
        return train(labelled(label, weight), evidence.sets, abbreviations, settings, watcher)

    verdict, confidence = np.full(places.height, NO_SET), np.zeros(places.height, np.float32)

    def weigh(model: Model, rows: Numbers, encoded: EncodedNames) -> None:
        verdicts = judge.weigh(model, rows, encoded, model.context.number(inputs[rows]))
        verdict[rows], confidence[rows] = verdicts.label, verdicts.confidence

    with log.stage("training"):
        known = labelled(evidence.label, evidence.weight)
        judge = Judge(evidence, names, SecondOpinion(names, known, evidence, settings.seed))
        folds = _folds(names, evidence, settings)
        networks = len(folds) + 1
        for number, (unseen, rows) in enumerate(folds, 1):
            label = np.where(unseen, NO_SET, evidence.label)
            model = learn(label, evidence.weight, log.watcher(number, networks))
            weigh(model, rows, encode(model, names[rows], log.still_going))
        # The network that is kept learns from the imports as the others have corrected them.
        checked = (verdict != NO_SET) & (evidence.imported != NO_SET)
        guessed = (verdict != NO_SET) & ~checked
        taught = confidence >= LEAST_CONFIDENCE_TO_TEACH
        label = np.where(taught, verdict, evidence.label)
        weight = np.where(taught, confidence, evidence.weight)
        model = learn(label, weight, log.watcher(networks, networks))
        model.calibration.reliability.fill_(weight[label != NO_SET].clip(max=1).mean().item())

    with log.stage("predicting"):
        encoded = encode(model, names, progress)
        predictions = model.predict(places, names=encoded)

    with log.stage("suggesting"):
        first_confidence = confidence[guessed]
        if len(rows := np.flatnonzero(~checked & ~evidence.decided)):
            weigh(model, rows, encoded.take(rows))
        # Having been taught a guess is no reason to be surer of it.
        confidence[guessed] = np.minimum(confidence[guessed], first_confidence)
        changed = np.flatnonzero((verdict != evidence.imported) & ~evidence.decided)
        suggestions = pl.DataFrame(
            {
                "place": changed.astype(np.uint32),
                "categories": evidence.sets.sets.gather(verdict[changed]),
                "confidence": confidence[changed],
            }
        )

    return Result(
        weak_labels=weak,
        predictions=predictions,
        suggestions=suggestions,
        history=log.history,
        timings=dict(log.timings),
        trained_on=int((label != NO_SET).sum()),
        device=best_device().type,
        model=model,
        names=encoded,
    )


def _folds(
    names: pl.Series, evidence: Evidence, settings: Settings
) -> list[tuple[np.ndarray, Numbers]]:
    """For each checking network, the places that it must not see and those of them that it checks.

    A network memorises the errors it is trained on, so it can only find those of other names. With
    no imports to check, one network is enough to guess at the unlabelled places.
    """
    recipe = ENCODER_TYPES[settings.encoder].recipe
    is_open = ~evidence.decided & ~evidence.hidden
    to_check = is_open & (evidence.imported != NO_SET)
    to_guess = is_open & (evidence.label == NO_SET) & recipe.teaches_itself
    if not to_check.any():
        return [(to_guess, np.flatnonzero(to_guess))] if to_guess.any() else []
    to_check |= to_guess
    hands = deal(
        names, pl.Series(evidence.label), recipe.folds, np.random.default_rng(settings.seed)
    )
    return [
        (unseen, np.flatnonzero(unseen & to_check))
        for unseen in (hands == hand for hand in range(recipe.folds))
        if to_check[unseen].any() and (evidence.label[~unseen] != NO_SET).any()
    ]


class _Log(Stages):
    """Keeps a run's timings and loss curves, and passes its progress on."""

    def __init__(self, progress: Progress, on_epoch: Callable[[Epoch], None] | None) -> None:
        super().__init__(progress)
        self.on_epoch = on_epoch
        self.history: list[Epoch] = []
        self.trained = 0.0

    def watcher(self, fold: int, folds: int) -> Watcher:
        def step(done: float) -> None:
            self.trained = (fold - 1 + done) / folds
            self.progress("training", self.trained)

        def epoch(number: int, loss: float, validation: float | None, f1: float | None) -> None:
            self.history.append(Epoch(fold, folds, number, loss, validation, f1))
            if self.on_epoch:
                self.on_epoch(self.history[-1])

        return Watcher(step, epoch)

    def still_going(self, stage: str, done: float) -> None:
        """A checking network's predictions are part of training, and can be cancelled too."""
        self.progress("training", self.trained)
