"""What is said about each place before any network is trained, as numbers of label sets."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
import polars as pl
from numpy.typing import NDArray

from modeling.label_model import WeakLabels
from modeling.label_sets import NO_SET, Floats, LabelSets, Numbers
from modeling.noise import Noise
from modeling.tree import Tree

DECISION_WEIGHT = 4.0
UNTRUSTED_POWER = 2.0


@dataclass(frozen=True)
class Evidence:
    """Each array has one entry for each place, and NO_SET where nothing is said."""

    sets: LabelSets
    imported: Numbers
    voted: Numbers
    """What the functions say, with the detail that trusted imported categories add to it."""
    vote_confidence: Floats
    label: Numbers
    """What may be trained on."""
    weight: Floats
    decided: NDArray[np.bool_]
    hidden: NDArray[np.bool_]
    """Gold and audit places, from which nothing is learned."""
    noise: Noise

    @cached_property
    def unspoken(self) -> NDArray[np.bool_]:
        """Places with no import, vote or decision."""
        return np.asarray((self.imported == NO_SET) & (self.voted == NO_SET) & ~self.decided)

    @classmethod
    def gather(
        cls,
        places: pl.DataFrame,
        weak: WeakLabels,
        by_functions: pl.DataFrame,
        decisions: pl.DataFrame,
        hidden: NDArray[np.bool_],
        tree: Tree,
    ) -> Self:
        """`by_functions` are the weak labels of a label model that never saw the imports."""
        frames = (by_functions, weak.labels, decisions)
        sets = LabelSets.found_in([frame["categories"] for frame in (places, *frames)], tree)
        imported = sets.number(places["categories"])
        voted, joint, decision = (
            _spread(frame, sets.number(frame["categories"]), places.height, NO_SET)
            for frame in frames
        )
        vote_confidence, joint_confidence = (
            _spread(frame, frame["confidence"].to_numpy(), places.height, 0) for frame in frames[:2]
        )
        vote_kept, joint_kept = (
            _spread(frame, frame["kept"].to_numpy(), places.height, False) for frame in frames[:2]
        )

        both = np.flatnonzero((voted != NO_SET) & (imported != NO_SET))
        agreed = both[
            sets.covers(joint[both], voted[both]) & sets.covers(joint[both], imported[both])
        ]
        completed = voted.copy()
        completed[agreed] = joint[agreed]
        compared = both[vote_kept[both] & ~hidden[both]]
        noise = Noise(sets, imported, completed, compared)
        if noise.is_trusted:
            label = np.where(joint_kept, joint, NO_SET)
            weight = joint_confidence
            # Good imports are the best evidence of how accurate each function is.
            informed = weak.without_imported
            vote_confidence = _spread(informed, informed["confidence"].to_numpy(), places.height, 0)
        else:
            overruled = agreed[_functions_know_better(sets, voted, joint, agreed)]
            completed[overruled] = voted[overruled]
            noise = Noise(sets, imported, completed, compared)
            label = np.where(vote_kept, completed, imported)
            weight = np.where(
                vote_kept, vote_confidence, noise.precision[imported] ** UNTRUSTED_POWER
            )

        decided = _spread(decisions, np.ones(decisions.height, bool), places.height, False)
        decision_weight = _spread(decisions, decisions["weight"].to_numpy(), places.height, 0)
        weight = np.where(decided, DECISION_WEIGHT * decision_weight, weight).astype(np.float32)
        label = np.where(decided, decision, label)
        label[hidden | (weight <= 0)] = NO_SET
        return cls(
            sets, imported, completed, vote_confidence, label, weight, decided, hidden, noise
        )


def _spread(frame: pl.DataFrame, values: np.ndarray, places: int, otherwise: int) -> np.ndarray:
    spread = np.full(places, otherwise, values.dtype)
    spread[frame["place"].to_numpy()] = values
    return spread


def _functions_know_better(
    sets: LabelSets, voted: Numbers, joint: Numbers, rows: Numbers
) -> NDArray[np.bool_]:
    """Whether the import adds a category that functions give elsewhere, and did not give here.

    A finer category, or one that no function knows, is detail that only the import can have.
    """
    members = sets.sets.to_list()
    known = {one for number in np.unique(voted[voted != NO_SET]) for one in members[number]}

    def adds_known(vote: list[int], full: list[int]) -> bool:
        return any(
            one in known and set(vote).isdisjoint([one, *sets.tree.ancestors(one)]) for one in full
        )

    pairs, inverse = np.unique(voted[rows] * len(sets) + joint[rows], return_inverse=True)
    answers = [adds_known(members[pair // len(sets)], members[pair % len(sets)]) for pair in pairs]
    return np.array(answers, bool)[inverse]
