"""Where every place stands in one culture: its categories, its suggestion and its decision."""

from collections.abc import Callable
from enum import IntEnum
from functools import cached_property, reduce

import numpy as np
import polars as pl
from numpy.typing import NDArray

from labeling.cultures.services import require_culture
from labeling.gold.services import gold_places
from labeling.places.snapshot import Snapshot, snapshot_of
from labeling.projects.models import Project
from labeling.projects.taxonomy import taxonomy_of
from labeling.review.ledger import Ledger, ledger_of
from labeling.review.models import LOCAL
from labeling.review.sets import Mask, Sets
from labeling.review.suggestions import NONE, Suggestions, suggestions_of
from labeling.runs.results import active_run, require_active_run
from labeling.storage import Memo

Places = NDArray[np.integer]
FEW = 8


class State(IntEnum):
    UNREVIEWED = 0
    OPEN = 1
    """It has a suggestion that awaits a decision."""
    DECIDED = 2
    RECHECK = 3
    """Its name has changed since it was decided."""
    REMOVED = 4
    """A reviewer marked it closed, a duplicate or not a place."""
    RETIRED = 5
    """An import no longer had it. Nothing shows it."""


class Board:
    def __init__(
        self,
        project: Project,
        culture: str,
        snapshot: Snapshot,
        suggestions: Suggestions,
        ledger: Ledger,
        gold: Places,
        earlier: "Board | None" = None,
    ) -> None:
        """`earlier` is this board with fewer decisions, and saves going through those again."""
        self.project, self.culture, self.taxonomy = project, culture, taxonomy_of(project)
        self.snapshot, self.suggestions, self.ledger = snapshot, suggestions, ledger
        self.size = snapshot.places.height
        self.gold = gold[gold < self.size]
        self.is_gold = np.zeros(self.size, bool)
        self.is_gold[self.gold] = True
        # For each place, the row of the ledger that holds locally, and in this culture.
        self.local: NDArray[np.int32]
        self.decision: NDArray[np.int32]
        self.renamed: Mask
        """The places whose name has changed since they were decided."""
        self.state: NDArray[np.int8]
        if earlier and earlier._leads_to(self):
            self.local, self.renamed = earlier.local.copy(), earlier.renamed.copy()
            self.decision = earlier.decision.copy() if culture else self.local
            self.state = earlier.state.copy()
            self._take_in(earlier.ledger.decisions.height)
        else:
            self.local, self.renamed = np.full(self.size, NONE, np.int32), np.zeros(self.size, bool)
            self.decision = self.local.copy() if culture else self.local
            self.state = suggestions.offered.astype(np.int8)
            self.state[self.gold] = State.UNREVIEWED
            self.state[snapshot.places["retired"].arg_true()] = State.RETIRED
            self._take_in(0)

    def _leads_to(self, later: "Board") -> bool:
        return (
            self.snapshot is later.snapshot
            and self.suggestions is later.suggestions
            and np.array_equal(self.gold, later.gold)
            and later.ledger.extends(self.ledger)
        )

    def _take_in(self, first: int) -> None:
        """Applies the ledger's decisions from row `first` on."""
        changed = []
        for culture, standing in {LOCAL: self.local, self.culture: self.decision}.items():
            rows, places = self.ledger.counting(culture, first)
            known = places < self.size  # others are newer than the snapshot
            np.maximum.at(standing, places[known], rows[known].astype(np.int32))
            changed.append(places[known])
        places = np.concatenate(changed)
        self._restate(places[self.state[places] != State.RETIRED])

    def _restate(self, places: Places) -> None:
        decisions, state = self.ledger.decisions, self.state
        offered = self.suggestions.offered[places] & ~self.is_gold[places]
        state[places] = offered
        is_decided = self.decision[places] != NONE
        decided, offered = places[is_decided], offered[is_decided]
        rows = self.decision[decided]
        state[decided] = State.DECIDED

        # Rejecting leaves a place without categories unlabelled, so another guess is welcome.
        refused = decided[offered & ~decisions["labels"][rows].to_numpy()]
        if len(refused):
            proposed = self.suggestions.frame["categories"][self.suggestions.row[refused]]
            state[self.ledger.never_rejected(self.culture, refused, proposed)] = State.OPEN

        if self.snapshot.version > 1:
            names = self.snapshot.places["name"][decided]
            self.renamed[decided] = (decisions["name"][rows] != names).to_numpy()
            state[decided[self.renamed[decided]]] = State.RECHECK
        local = places[self.local[places] != NONE]
        state[local[decisions["removes"][self.local[local]].to_numpy()]] = State.REMOVED

    def current(self, places: Places) -> pl.Series:
        """Their categories, decisions applied. Null where only the imported ones speak."""
        decided = self.ledger.decisions["categories"]
        local = pick(decided, self.local[places])
        return pick(decided, self.decision[places]).fill_null(local) if self.culture else local

    def rows(self, places: Places) -> pl.DataFrame:
        """The snapshot's rows, with `decided` and `categories` as they are now, and the open
        `suggested` categories with their `confidence`."""
        offered = np.where(self.state[places] == State.OPEN, self.suggestions.row[places], NONE)
        decided, frame = self.current(places), self.snapshot.frame
        # Gathering wakes Polars' threads, which takes longer than a few slices do.
        few = [frame.slice(place, 1) for place in places.tolist()] if len(places) <= FEW else []
        return (reduce(pl.DataFrame.vstack, few) if few else frame[places]).with_columns_seq(
            decided=decided,
            categories=pl.coalesce(decided, "categories"),
            suggested=pick(self.suggestions.frame["categories"], offered),
            confidence=pick(self.suggestions.frame["confidence"], offered),
        )

    def _now(self, value: Callable[[Sets], np.ndarray]) -> np.ndarray:
        """For each place, a value of its current set of categories."""
        sets = self.snapshot.lists.to_frame().with_row_index("place")
        now = value(Sets(sets, sets.height)).take(self.snapshot.label)
        decided = value(self.ledger.sets)
        for standing in [self.local, self.decision] if self.culture else [self.local]:
            places = np.flatnonzero(standing != NONE)
            places = places[self.ledger.sets.main[standing[places]] > 0]
            now[places] = decided[standing[places]]
        return now

    def has(self, category: int) -> Mask:
        """The places that have the category or one below it, now or as suggested."""
        wanted = self.taxonomy.descendants(category)
        found: Mask = self._now(lambda sets: sets.hold(wanted))
        found |= self.suggestions.sets.hold(wanted) & (self.state == State.OPEN)
        return found

    @cached_property
    def main_category(self) -> NDArray[np.int32]:
        """The one that colours each place: suggested if open, or else current. 0 for none."""
        main = self._now(lambda sets: sets.main)
        return np.where(self.state == State.OPEN, self.suggestions.sets.main, main)


def pick(column: pl.Series, rows: NDArray[np.int32]) -> pl.Series:
    """As `gather`, with null for NONE."""
    missing = np.flatnonzero(rows == NONE)
    positions = pl.Series(rows.astype(np.uint32))
    return column[positions.scatter(missing, None) if len(missing) else positions]


# Apart, so that going through many cultures does not push out the local boards.
_boards: dict[bool, Memo[Board]] = {False: Memo(owners=16), True: Memo(owners=32)}


def board_of(project: Project, culture: str = LOCAL, *, suggesting: bool = True) -> Board:
    """Without `suggesting` it knows nothing of runs, which is how annotators see it."""
    run = active_run(project) if suggesting else None
    if culture:
        culture = require_culture(run or require_active_run(project), culture)
    ledger, snapshot, gold = ledger_of(project), snapshot_of(project), gold_places(project)
    suggestions = suggestions_of(project, snapshot, run, culture)
    return _boards[bool(culture)].update(
        (project.uid, culture, suggesting),
        (suggestions.version, ledger.revision, gold.tobytes()),
        lambda earlier: Board(project, culture, snapshot, suggestions, ledger, gold, earlier),
    )
