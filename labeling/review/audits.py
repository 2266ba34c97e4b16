"""Before thousands of suggestions are trusted, a random sample of them is reviewed."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache, partial
from typing import Any

import numpy as np
import polars as pl
from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import Max

from labeling.errors import Conflict
from labeling.projects.models import Project
from labeling.review import services
from labeling.review.board import Board, board_of
from labeling.review.filters import narrowing, select
from labeling.review.ledger import ledger_of
from labeling.review.models import Action, Audit
from labeling.review.suggestions import KINDS
from modeling.countries import country_name
from modeling.errors import InputError
from modeling.progress import Progress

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
    current: bool
    """The suggestions are still those that it was drawn from."""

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


class Findings:
    """What a project's audits show, by its decisions and suggestions when this was made."""

    def __init__(self, project: Project) -> None:
        self._ledger = ledger_of(project)
        self._version = cache(partial(_version_of_suggestions, project))

    def of(self, audit: Audit) -> Finding:
        """Only single decisions are evidence. A suggestion was right if the place has its set."""
        standing = self._ledger.standing_on(audit.sample, audit.culture)
        local = self._ledger.standing_on(audit.sample) if audit.culture else standing
        decided, spoiled = standing.filter(bulk=False), standing["bulk"].any()
        right = int((decided["categories"] == decided["suggested"]).sum())
        # A place that is removed counts against its suggestion, in a culture's audit too.
        removed = local.filter("removes", bulk=False)
        reviewed = pl.concat([decided["place"], removed["place"]]).n_unique()
        low, high = wilson_interval(right, reviewed)
        finished = reviewed == len(audit.sample)
        passed = finished and low >= audit.mark
        current = self._version(audit.culture) == audit.suggestions
        return Finding(reviewed, right, low, high, finished, passed, spoiled, current)


def _version_of_suggestions(project: Project, culture: str) -> str | None:
    try:
        return board_of(project, culture).suggestions.version
    except InputError:  # the active run has no view of the culture
        return None


@contextmanager
def accepting_rest(
    audit: Audit, finding: Finding, *, by: User, progress: Progress
) -> Iterator[None]:
    """As one step. The block joins the transaction that publishes it."""
    if not finding.passed:
        raise InputError("The whole sample must be reviewed, and its interval lie above the mark.")
    if not finding.current:
        raise Conflict("The suggestions have changed since this sample was drawn. Draw a new one.")
    board = board_of(audit.project, audit.culture)
    population = np.unpackbits(np.frombuffer(audit.population, np.uint8), count=board.size)
    earlier = audit.project.decisions.filter(step__at__lte=audit.at)
    as_of = earlier.aggregate(newest=Max("pk"))["newest"] or 0
    places = services.open_among(board, population.astype(bool), as_of)
    rest = services.deciding_all(board, places, Action.ACCEPT, by=by, progress=progress)
    with rest if len(places) else transaction.atomic() as step:
        audit.refresh_from_db(fields=["accepted"])
        audit.accepted = (audit.accepted or 0) + (step.size if step else 0)
        audit.save(update_fields=["accepted"])
        yield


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
