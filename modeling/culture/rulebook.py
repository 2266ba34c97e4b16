"""What was learned, corrected by what reviewers ruled."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, replace
from enum import StrEnum
from weakref import WeakKeyDictionary

from modeling.changes import differing
from modeling.culture.equivalence import Equivalence, Kind
from modeling.culture.settings import Rules, Ruling
from modeling.tree import Tree


class How(StrEnum):
    INTO = "into"
    """The viewing culture's own equivalence."""
    OUT_OF = "out of"
    """An equivalence of the place's country, read backwards."""
    NAME = "name"
    LIMIT = "limit"
    UNUSED = "unused"
    SWAP = "swap"


@dataclass(frozen=True)
class Step:
    how: How
    confidence: float
    equivalence: Equivalence | None = None
    """For a step by name, its evidence is that of the one cue in the name."""
    confirmed: bool = False


class Rulebook:
    def __init__(self, learned: Iterable[Equivalence], rules: Rules) -> None:
        self.limits, self._in_order = dict(rules.limits), rules.rulings
        self._rulings = {(r.culture, r.source, r.target): r for r in rules.rulings}
        self._rejections = {
            frozenset((r.source, r.target)): r for r in rules.rulings if not r.confirmed
        }
        known = {(one.culture, one.source, one.target): one for one in learned}
        for key, ruling in self._rulings.items():
            one = known.setdefault(key, Equivalence(*key, ruling.kind, confidence=1.0))
            if ruling.confirmed and (one.kind == Kind.SPLIT) != (ruling.kind == Kind.SPLIT):
                known[key] = replace(one, kind=ruling.kind)
        self.equivalences = list(known.values())
        self.into: dict[str, list[tuple[Equivalence, Step]]] = defaultdict(list)
        """Those in force, by culture. Of two from one source, the later wins."""
        self.out_of: dict[int, list[tuple[Equivalence, Step]]] = defaultdict(list)
        """The same, by target."""
        in_force = [
            (one, step)
            for one in self.equivalences
            if one.kind != Kind.FALLBACK and (step := self.step(How.INTO, one))
        ]
        for one, step in sorted(in_force, key=lambda pair: (pair[1].confirmed, pair[1].confidence)):
            self.into[one.culture].append((one, step))
            self.out_of[one.target].append((one, replace(step, how=How.OUT_OF)))
        self._touched: WeakKeyDictionary[Rulebook, tuple[set[Ruling], set[int]]]
        self._touched = WeakKeyDictionary()

    def touched_since(self, earlier: "Rulebook", culture: str) -> set[int]:
        """The categories that may translate otherwise than with the earlier one's rulings."""
        if earlier not in self._touched:
            changed = differing(self._in_order, earlier._in_order)
            ends = {end for ruling in changed for end in (ruling.source, ruling.target)}
            # A target is read backwards to its source, which is then translated.
            targets = {one.target for one in self.equivalences if one.source in ends}
            self._touched[earlier] = changed, ends | targets
        changed, touched = self._touched[earlier]
        if all(ruling.confirmed and ruling.culture != culture for ruling in changed):
            return {ruling.target for ruling in changed}  # abroad, these are only read backwards
        return touched

    def allows(self, culture: str, category: int, tree: Tree) -> bool:
        """A limit to some countries also holds for all below its category."""
        limits = (self.limits.get(one) for one in tree.with_ancestors([category]))
        return all(culture in countries for countries in limits if countries)

    def ruling_on(self, culture: str, source: int, target: int) -> Ruling | None:
        """A rejection says that two categories are different things, which holds in every culture
        and both ways. Only a ruling on this very equivalence outranks it."""
        own = self._rulings.get((culture, source, target))
        return own or self._rejections.get(frozenset((source, target)))

    def step(self, how: How, equivalence: Equivalence) -> Step | None:
        """None when reviewers have rejected it."""
        ruling = self.ruling_on(equivalence.culture, equivalence.source, equivalence.target)
        if ruling is None:
            return Step(how, equivalence.confidence, equivalence)
        return Step(how, 1.0, equivalence, confirmed=True) if ruling.confirmed else None
