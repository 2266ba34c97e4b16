"""Say one place's categories in another culture's words."""

from collections.abc import Mapping, Sequence
from copy import copy
from dataclasses import dataclass, replace
from math import prod
from typing import Self

from modeling.culture.equivalence import Equivalence, Kind
from modeling.culture.rulebook import How, Rulebook, Step
from modeling.culture.usage import Usage
from modeling.tree import Tree

FALLBACK_CONFIDENCE = 0.6
OWN_WORD = 0.8
"""The least confidence that a word which the viewer never uses stands for its one equivalent."""


@dataclass(frozen=True)
class Case:
    """All that a translation depends on. Many places are the same case."""

    country: str | None
    categories: Sequence[int]
    origins: Sequence[Mapping[str, int]] = ()
    """target, source and percent: what the name says that a lumped category stands for."""
    named: Sequence[Equivalence] = ()
    swapped: Sequence[int] | None = None
    """What the model says with the country swapped."""


@dataclass(frozen=True, slots=True)
class Translation:
    categories: list[int]
    steps: list[Step]

    @property
    def confidence(self) -> float:
        return prod(step.confidence for step in self.steps)

    @property
    def equivalences(self) -> list[Equivalence]:
        return [step.equivalence for step in self.steps if step.equivalence]


class Translator:
    def __init__(self, culture: str, rulebook: Rulebook, usage: Usage, tree: Tree) -> None:
        self.culture, self.usage, self.tree = culture, usage, Tree({})
        self._forbidden: set[int] = set()
        self._fallbacks: dict[int, tuple[How, Equivalence]] = {}
        self._take(rulebook, tree)

    def under(self, rulebook: Rulebook, tree: Tree) -> Self:
        """With other rulings or more categories, and the same limits."""
        if rulebook is self.rulebook and tree is self.tree:
            return self
        other = copy(self)
        other._take(rulebook, tree)
        return other

    def _take(self, rulebook: Rulebook, tree: Tree) -> None:
        known, self.rulebook, self.tree = self.tree, rulebook, tree
        if tree is not known:
            added = tree.parents.keys() - known.parents.keys()
            limited = added if rulebook.limits else ()
            forbidden = {id for id in limited if not rulebook.allows(self.culture, id, tree)}
            self._forbidden = self._forbidden | forbidden
            fallbacks = {id: one for id in added if (one := self._fallback(id))}
            self._fallbacks = self._fallbacks | fallbacks
        self._into = {
            one.source: (one.target, step)
            for one, step in rulebook.into.get(self.culture, ())
            if one.kind != Kind.SPLIT and self._allows(one.target)
        }
        strange = (target for target in rulebook.out_of if not self._familiar(target))
        self.affected = {*self._into, *self._fallbacks, *strange}
        """A case with none of these, and nothing from its name or the swap, stays as it is."""

    def translate(self, case: Case) -> Translation:
        if case.swapped is None:
            steps, moves = [], [self._known(case, category) for category in case.categories]
        else:
            steps = [Step(How.SWAP, 1.0)]
            moves = [self._predicted(case, category) for category in case.swapped]
        categories = self.tree.most_specific(c for c, _ in moves if c is not None)
        if not categories and case.swapped is not None:
            return self.translate(replace(case, swapped=None))
        steps += dict.fromkeys(step for _, taken in moves for step in taken)
        return Translation(categories, steps if categories != list(case.categories) else [])

    def _known(self, case: Case, category: int) -> tuple[int | None, list[Step]]:
        undone = self._undo(case, category)
        for one in case.named:
            step = self.rulebook.step(How.NAME, one)
            # Where the home country's equivalence says the same, that is the one to rule on.
            news = not undone or undone[0] != one.target
            if step and news and one.source == category and self._allows(one.target):
                return one.target, [step]
        if undone:
            source, step = undone
            if source in self._into:
                target, onward = self._into[source]
                return target, [] if target == category else [step, onward]
            if self._familiar(source):
                return source, [step]
        return self._localize(category)

    def _predicted(self, case: Case, category: int) -> tuple[int | None, list[Step]]:
        """The swap is held to the same rules, or a rejected pair would come back through it."""
        for local in case.categories:
            ruling = self.rulebook.ruling_on(self.culture, local, category)
            if ruling and not ruling.confirmed and category not in case.categories:
                return self._localize(local)
        said, steps = (
            self._localize(category) if self._familiar(category) else self._known(case, category)
        )
        if steps or self._familiar(category):
            return said, steps
        return next(filter(self._familiar, self.tree.ancestors(category)), None), []

    def _undo(self, case: Case, category: int) -> tuple[int, Step] | None:
        """What the place would be called had its country no convention of its own."""
        named_so, strange = self.rulebook.out_of.get(category), not self._familiar(category)
        if not named_so or not (strange or case.origins):
            return None
        anywhere = [(one, step) for one, step in named_so if one.culture != self.culture]
        at_home = [(one, step) for one, step in anywhere if one.culture == case.country]
        # A Churrascaria in Lisbon still has Brazil's word for it.
        options = at_home or [(one, step) for one, step in anywhere if one.exclusive]
        options = [pair for pair in options if pair[0].kind != Kind.SPLIT] or options[-1:]
        if strange and len(options) == 1:
            one, step = options[0]
            narrower = category in self.tree.ancestors(one.source)
            if (one.exclusive or step.confirmed) and not narrower:
                return one.source, replace(step, confidence=max(step.confidence, OWN_WORD))
        for one, step in at_home:
            for origin in case.origins:
                wanted = strange or self.culture not in one.shared_by
                if (origin["target"], origin["source"]) == (category, one.source) and wanted:
                    return one.source, replace(step, confidence=origin["percent"] / 100)
        return None

    def _localize(self, category: int) -> tuple[int, list[Step]]:
        if move := self._into.get(category):
            return move[0], [move[1]]
        if (fallback := self._fallbacks.get(category)) and (step := self.rulebook.step(*fallback)):
            return fallback[1].target, [step]
        return category, []

    def _fallback(self, category: int) -> tuple[How, Equivalence] | None:
        if self._familiar(category):
            return None
        ancestors = self.tree.ancestors(category)
        wider = next(filter(self._familiar, ancestors), None)
        if not self._allows(category):
            how, confidence = How.LIMIT, 1.0
            wider = next(filter(self._allows, ancestors), None) if wider is None else wider
        elif wider is not None and self.usage.says_instead(self.culture, category, wider):
            how, confidence = How.UNUSED, FALLBACK_CONFIDENCE
        else:
            return None
        if wider is None:
            return None
        return how, Equivalence(self.culture, category, wider, Kind.FALLBACK, confidence)

    def _allows(self, category: int) -> bool:
        return category not in self._forbidden

    def _familiar(self, category: int) -> bool:
        return self.usage.uses(self.culture, category) and self._allows(category)
