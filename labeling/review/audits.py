"""Before thousands of suggestions are trusted, a random sample of them is reviewed."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import polars as pl
from django.contrib.auth.models import User
from django.db.models import Max

from labeling.errors import Conflict
from labeling.review import services
from labeling.review.board import Board, board_of
from labeling.review.filters import narrowing, select
from labeling.review.ledger import ledger_of
from labeling.review.models import Action, Audit
from labeling.review.suggestions import KINDS
from modeling.countries import country_name
from modeling.errors import InputError

Z_95 = 1.959964


@dataclass(frozen=True)
class Finding:
    reviewed: int
    right: int
    low: float
    high: float
    finished: bool
    passed: bool
    spoiled: bool
    """Some of the sample was decided in bulk."""

    @property
    def precision(self) -> float | None:
        return self.right / self.reviewed if self.reviewed else None


def wilson_interval(right: int, total: int) -> tuple[float, float]:
    """95%. Written out, since SciPy's statistics take the web process a second to load."""
    spread = Z_95 * (right * (total - right) / max(total, 1) + Z_95**2 / 4) ** 0.5
    middle, scale = right + Z_95**2 / 2, total + Z_95**2
    return max(0, (middle - spread) / scale), min(1, (middle + spread) / scale)


def draw(board: Board, filters: Mapping[str, Any], *, size: int, mark: float, by: User) -> Audit:
    places = services.open_among(board, select(board, filters, by))
    if len(places) <= size:
        raise InputError(f"There are only {len(places):,} such suggestions. Review them all.")
    if wilson_interval(size, size)[0] < mark:
        raise InputError(f"Even {size} right of {size} could not show {mark:.0%}. Draw more.")
    population = np.zeros(board.size, bool)
    population[places] = True
    return board.project.audits.create(
        by=by,
        culture=board.culture,
        description=_in_words(board, filters),
        suggestions=board.suggestions.version,
        population=np.packbits(population).tobytes(),
        size=len(places),
        sample=np.random.default_rng().choice(places, size, replace=False).tolist(),
        mark=mark,
    )


def finding_of(audit: Audit) -> Finding:
    """Only single decisions are evidence. A suggestion was right if the place now has its set."""
    ledger = ledger_of(audit.project)
    standing = ledger.standing_on(audit.sample, audit.culture)
    local = ledger.standing_on(audit.sample) if audit.culture else standing
    decided, spoiled = standing.filter(bulk=False), standing["bulk"].any()
    right = int((decided["categories"] == decided["suggested"]).sum())
    # A place that is removed counts against its suggestion, in a culture's audit too.
    removed = local.filter("removes", bulk=False)
    reviewed = pl.concat([decided["place"], removed["place"]]).n_unique()
    low, high = wilson_interval(right, reviewed)
    finished = reviewed == len(audit.sample)
    return Finding(reviewed, right, low, high, finished, finished and low >= audit.mark, spoiled)


def is_current(audit: Audit) -> bool:
    try:
        return board_of(audit.project, audit.culture).suggestions.version == audit.suggestions
    except InputError:  # the active run has no view of its culture
        return False


def accept_rest(audit: Audit, *, by: User) -> int:
    if not finding_of(audit).passed:
        raise InputError("The whole sample must be reviewed, and its interval lie above the mark.")
    if not is_current(audit):
        raise Conflict("The suggestions have changed since this sample was drawn. Draw a new one.")
    board = board_of(audit.project, audit.culture)
    population = np.unpackbits(np.frombuffer(audit.population, np.uint8), count=board.size)
    earlier = audit.project.decisions.filter(step__at__lte=audit.at)
    as_of = earlier.aggregate(newest=Max("pk"))["newest"] or 0
    places = services.open_among(board, population.astype(bool), as_of)
    audit.accepted = audit.accepted or 0
    for start in range(0, len(places), services.MOST_AT_ONCE):
        part = places[start : start + services.MOST_AT_ONCE]
        audit.accepted += services.decide_all(board, part, Action.ACCEPT, by=by).size
    audit.save(update_fields=["accepted"])
    return audit.accepted


def _in_words(board: Board, filters: Mapping[str, Any]) -> str:
    wording: dict[str, Callable[[Any], str]] = {
        "q": lambda text: f"named “{text}”",
        "category": lambda id: board.taxonomy.paths.get(id, ""),
        "country": lambda code: f"in {country_name(code)}",
        "kind": lambda kind: KINDS[kind].lower(),
        "min": lambda share: f"at least {share:.0%} sure",
        "max": lambda share: f"at most {share:.0%} sure",
    }
    parts = [f"view from {country_name(board.culture)}"] if board.culture else []
    for name, value in narrowing(filters).items():
        parts.append(wording[name](value) if name in wording else f"one {name}")
    return ", ".join(parts) or "all open suggestions"
