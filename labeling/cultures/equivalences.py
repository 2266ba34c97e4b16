"""The equivalences that reviewers see, and their rulings on them."""

from collections import Counter
from dataclasses import dataclass
from enum import StrEnum

from django.contrib.auth.models import User
from django.db import transaction
from django.http import Http404

from labeling.cultures.services import Cultures, local_name, require_enough_data
from labeling.errors import Conflict
from labeling.log.services import log
from labeling.projects.taxonomy import Label
from labeling.runs.models import Run
from modeling.culture.equivalence import Equivalence, Kind
from modeling.culture.reasons import evidence_for, in_a_sentence
from modeling.errors import InputError

ORDER = {Kind.ADDED: 0, Kind.SPLIT: 2, Kind.FALLBACK: 3}
"""Those that hold for all places of a category come in between."""


class Status(StrEnum):
    OPEN = "open"
    CONFIRMED = "confirmed"
    REJECTED = "rejected"


@dataclass(frozen=True)
class Entry:
    equivalence: Equivalence
    source: Label
    target: Label
    local_name: str | None
    evidence: str
    examples: list[str]
    status: Status
    rejected_in: str | None
    """The culture in which the same two categories were rejected, if that is what rejects this."""
    suggestions: dict[str, int]
    """Its open suggestions, by the culture that they are made to: its own, then the most first."""

    @property
    def total(self) -> int:
        return sum(self.suggestions.values())


def list_equivalences(cultures: Cultures, key: str | None = None) -> list[Entry]:
    """The best attested first, in an order that a ruling does not change."""
    found = {one.key: one for one in cultures.rulebook.equivalences}
    learned = {one.key for one in cultures.evidence.equivalences}
    suggestions: dict[str, Counter[str]] = {key: Counter() for key in found}
    for code in cultures.computed:
        # Fallbacks and finer categories are known only by the suggestions that they make.
        for one, places in reversed(cultures.tally(code).equivalences().most_common()):
            if one.kind == Kind.FALLBACK or (one.key not in learned and one.cues):
                found[one.key] = one
            suggestions.setdefault(one.key, Counter())[code] += places

    def rank(one: Equivalence) -> tuple[int, bool, int, str]:
        size = one.agreeing if one.key in learned else cultures.usage.everywhere[one.source]
        return ORDER.get(one.kind, 1), one.key not in learned, -size, one.key

    hidden = set(cultures.snapshot.places["name"].gather(cultures.hidden))
    return [
        _entry(cultures, one, suggestions[one.key], hidden)
        for one in sorted((one for one in found.values() if key in (None, one.key)), key=rank)
    ]


def find_equivalence(run: Run, key: str, reader: User) -> Entry:
    for entry in list_equivalences(Cultures(run, reader), key):
        return entry
    raise Http404("The active run has no such equivalence.")


def rule(run: Run, one: Equivalence, status: Status, by: User) -> None:
    """Confirm or reject it, for this run and all later ones, or take that back."""
    project = run.project
    with transaction.atomic():
        project.lock()
        cultures = Cultures(run)
        if status == Status.CONFIRMED and one.kind not in (Kind.SPLIT, Kind.FALLBACK):
            _refuse_contradiction(cultures, one)
        # An earlier ruling may name categories that have since been merged into these.
        for old in project.rulings.filter(culture=one.culture):
            ends = map(cultures.taxonomy.successor, (old.source_id, old.target_id))
            if tuple(ends) == (one.source, one.target):
                old.delete()
        if status != Status.OPEN:
            project.rulings.create(
                culture=one.culture,
                source_id=one.source,
                target_id=one.target,
                kind=one.kind,
                confirmed=status == Status.CONFIRMED,
                by=by,
            )
        did = "Reopened" if status == Status.OPEN else status.capitalize()
        pair = f"{cultures.name(one.source)} → {cultures.name(one.target)}"
        log(project, f"{did} the equivalence {pair} for {in_a_sentence(one.culture)}.")


def add_equivalence(run: Run, *, culture: str, source: str, target: str, by: User) -> Equivalence:
    cultures = Cultures(run)
    code = require_enough_data(run, culture)
    (source_id,), (target_id,) = (cultures.taxonomy.resolve([name]) for name in (source, target))
    if source_id == target_id:
        raise InputError("An equivalence needs two different categories.")
    if not cultures.rulebook.allows(code, target_id, cultures.taxonomy.tree):
        where = in_a_sentence(code)
        raise InputError(f"The taxonomy does not allow {cultures.name(target_id)} in {where}.")
    added = Equivalence(code, source_id, target_id, Kind.ADDED, confidence=1.0)
    rule(run, added, Status.CONFIRMED, by)
    return added


def _refuse_contradiction(cultures: Cultures, new: Equivalence) -> None:
    for old in cultures.rules.rulings:
        binding = old.confirmed and old.kind not in (Kind.SPLIT, Kind.FALLBACK)
        rival = old.source == new.source and old.target != new.target
        reverse = (old.source, old.target) == (new.target, new.source)
        if binding and old.culture == new.culture and (rival or reverse):
            raise Conflict(
                f"It is already confirmed that {in_a_sentence(old.culture)} calls "
                f"{cultures.name(old.source)} {cultures.name(old.target)}. Undo that first."
            )


def _entry(
    cultures: Cultures, one: Equivalence, suggestions: Counter[str], hidden: set[str]
) -> Entry:
    status, rejected_in = Status.OPEN, None
    if ruling := cultures.rulebook.ruling_on(one.culture, one.source, one.target):
        status = Status.CONFIRMED if ruling.confirmed else Status.REJECTED
        if (ruling.culture, ruling.source) != (one.culture, one.source):
            rejected_in = ruling.culture
    return Entry(
        equivalence=one,
        source=cultures.taxonomy.label(one.source),
        target=cultures.taxonomy.label(one.target),
        local_name=local_name(cultures.taxonomy, one.target, one.culture),
        evidence=evidence_for(one, cultures.name),
        examples=[name for name in one.examples if name not in hidden],
        status=status,
        rejected_in=rejected_in,
        suggestions=dict(
            sorted((+suggestions).most_common(), key=lambda pair: pair[0] != one.culture)
        ),
    )
