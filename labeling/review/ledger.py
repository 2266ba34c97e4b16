"""A project's decisions in memory. After the first read, only new ones are fetched."""

from collections import Counter
from collections.abc import Hashable
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np
import polars as pl
from django.db.models import IntegerField, QuerySet, TextField
from django.db.models.functions import Cast

from labeling.bulk import Listed, frame_of
from labeling.gold.services import gold_places
from labeling.places.snapshot import snapshot_of
from labeling.prepared import prepared
from labeling.projects.models import Project
from labeling.projects.taxonomy import shape_of, taxonomy_of
from labeling.review.models import LOCAL, REMOVALS, Action, Decision, Step
from labeling.review.sets import Sets
from labeling.storage import Memo
from modeling.functions.labels import replaced

SET = pl.List(pl.Int32)
SETS = ("before", "categories", "suggested")
ACTIONS = pl.Enum(Action.values)
COLUMNS = pl.Schema(
    {
        "id": pl.Int64(),
        "step": pl.Int64(),
        "place": pl.UInt32(),
        "culture": pl.String(),
        "action": pl.String(),
        "confidence": pl.Float32(),
        "name": pl.String(),
        "audit": pl.Int32(),
        "bulk": pl.Int32(),
        "user": pl.Int64(),
        **dict.fromkeys(SETS, pl.String()),
        "draft": pl.Int32(),
    }
)
IS_REMOVAL = pl.col("action").is_in([action.value for action in REMOVALS])
# Decided many at once, a label says less about its one place.
BULK_WEIGHT = 0.3


@dataclass(frozen=True)
class Ledger:
    decisions: pl.DataFrame
    """Every decision, oldest first, in COLUMNS less `draft`, and whether it `labels` or `removes`
    its place. The sets are lists of category ids, and `audit` and `bulk` are truth values."""
    stored: pl.DataFrame
    """The sets as they were decided, before any category was merged, moved or retired."""
    undone: list[int]
    """Ids of steps."""
    shape: Hashable
    """Of the taxonomy that `decisions` follow."""
    revision: int
    made: Counter[str]
    """How many decisions each culture has had."""
    _standing: dict[str, np.ndarray] = field(default_factory=dict)

    @property
    def newest(self) -> int:
        """The id of the last decision, or 0."""
        return int(self.decisions["id"][-1]) if self.decisions.height else 0

    @cached_property
    def sets(self) -> Sets:
        """The categories that each decision gives, by its row."""
        rows = self.decisions.select("categories").with_row_index("place")
        return Sets(rows, rows.height)

    def extends(self, earlier: "Ledger") -> bool:
        """Whether all that has changed is that decisions were added."""
        return (
            self.decisions.height >= earlier.decisions.height
            and self.shape is earlier.shape
            and self.undone == earlier.undone
        )

    def counting(self, culture: str, first: int = 0) -> tuple[np.ndarray, np.ndarray]:
        """From row `first` on, the rows and places of the culture's decisions, less undone ones."""
        later = self.decisions.slice(first)
        counts = (later["culture"] == culture).to_numpy()
        rows = np.flatnonzero(counts & ~np.isin(later["step"].to_numpy(), self.undone))
        return first + rows, later["place"].to_numpy()[rows]

    def standing_rows(self, culture: str = LOCAL) -> np.ndarray:
        """The rows of `decisions` that hold in the culture: one for each decided place."""
        if culture not in self._standing:
            rows, places = self.counting(culture)
            rows, newest = rows.astype(np.uint32), np.zeros(places.max(initial=0) + 1, np.uint32)
            np.maximum.at(newest, places, rows)
            self._standing[culture] = rows[newest[places] == rows]
        return self._standing[culture]

    def version(self, culture: str) -> Hashable:
        """Changes whenever the culture's standing decisions do."""
        return self.made[culture], self._undone_version

    @cached_property
    def _undone_version(self) -> int:
        return hash(frozenset(self.undone))

    def never_rejected(self, culture: str, places: np.ndarray, proposed: pl.Series) -> np.ndarray:
        """Those of the places for which the culture has not rejected the proposed categories."""
        rejected = self.decisions.filter(
            ~pl.col("step").is_in(self.undone), action="reject", culture=culture
        )
        pairs = pl.DataFrame({"place": places, "suggested": proposed})
        return pairs.join(rejected, on=pairs.columns, how="anti")["place"].to_numpy()

    def standing(self, culture: str = LOCAL) -> pl.DataFrame:
        return self.decisions[self.standing_rows(culture)]

    def standing_on(self, places: list[int], culture: str = LOCAL) -> pl.DataFrame:
        rows = self.standing_rows(culture)
        theirs = np.isin(self.decisions["place"].to_numpy()[rows], places, kind="table")
        return self.decisions[rows[theirs]]


_memo: Memo[Ledger] = Memo()


def ledger_of(project: Project) -> Ledger:
    # Not the instance's own number: what is kept in memory shares instances between threads.
    [revision], shape = _revision(project.pk), shape_of(project)

    def followed(rows: pl.DataFrame) -> pl.DataFrame:
        rows = rows.with_columns_seq(taxonomy_of(project).follow(rows[name]) for name in SETS)
        return rows.with_columns_seq(labels=pl.col("categories").list.len().fill_null(0) > 0)

    def extend(held: Ledger | None) -> Ledger:
        # A draft may begin or be published between the two queries, and must not count in part.
        undone = set(_undone(project.pk))
        new = _decisions_after(project.pk, held.newest if held else 0)
        undone.update(new["step"].filter(new.drop_in_place("draft")).unique())
        decisions, stored, made = followed(new), new[SETS], Counter(new["culture"])
        if held:
            earlier = held.decisions
            if held.shape is not shape:
                earlier = followed(earlier.with_columns(held.stored))
            decisions, stored = earlier.vstack(decisions), held.stored.vstack(stored)
            made += held.made
        if decisions.n_chunks() > 32:
            decisions, stored = decisions.rechunk(), stored.rechunk()
        ledger = Ledger(decisions, stored, sorted(undone), shape, revision, made)
        if held and ledger.extends(held):
            known = held._standing.copy().items()
            ledger._standing.update((c, rows) for c, rows in known if made[c] == held.made[c])
        return ledger

    return _memo.update(project.uid, (revision, shape), extend)


@prepared
def _revision(project: int) -> QuerySet[Project, int]:
    return Project.objects.filter(pk=project).values_list("decisions_revision", flat=True)


def _decisions_after(project: int, newest: int) -> pl.DataFrame:
    """Writers hold the project's lock, so ids rise in the order of their commits."""
    rows = frame_of(_listed_after(project, newest)[0], COLUMNS)
    rows = rows if rows["id"].is_sorted() else rows.sort("id")
    return rows.with_columns_seq(
        pl.col("action").cast(ACTIONS),
        pl.col("audit", "bulk", "draft").cast(pl.Boolean),
        pl.col(SETS).str.json_decode(SET),
        removes=IS_REMOVAL,
    )


@prepared
def _listed_after(project: int, newest: int) -> QuerySet[Decision, tuple[Any, ...]]:
    """COLUMNS, in types that both databases write alike."""
    audit, bulk, draft = (Cast(n, IntegerField()) for n in ("audit", "step__bulk", "step__draft"))
    texts = [Cast(name, TextField()) for name in SETS]
    columns = [*COLUMNS.names()[:7], audit, bulk, "step__by", *texts, draft]
    rows = Decision.objects.filter(project=project, pk__gt=newest)
    return rows.values_list(*map(Listed, columns))


@prepared
def decisions_on(project: int, place: int) -> QuerySet[Decision]:
    """From the database, oldest first, undone ones too."""
    made = Decision.objects.filter(project=project, place=place, step__draft=False)
    return made.select_related("step").order_by("pk")


@prepared
def _undone(project: int) -> QuerySet[Step, int]:
    steps = Step.objects.filter(project=project, undone_at__isnull=False)
    return steps.values_list("pk", flat=True)


def reviewed_labels(project: Project, *, bulk: bool = True) -> pl.DataFrame:
    """What reviewers say that places are, gold places left out.

    place, categories, weight, audit, bulk, user (an id). A bulk decision is no evidence of
    precision, and an audit label is never trained on.
    """
    labelled = pl.col("labels") & ~pl.col("removes")
    gold = pl.Series(gold_places(project), dtype=pl.UInt32).implode()
    weight = pl.when("bulk").then(BULK_WEIGHT).otherwise(1).cast(pl.Float32).alias("weight")
    ledger = ledger_of(project)
    rows = ledger.standing_rows()
    if not bulk:
        rows = rows[~ledger.decisions["bulk"].to_numpy()[rows]]
    return (
        ledger.decisions[rows]
        .filter(labelled, ~pl.col("place").is_in(gold))
        .select("place", "categories", weight, "audit", "bulk", "user")
    )


def audit_labels(project: Project) -> pl.DataFrame:
    return reviewed_labels(project, bulk=False).filter("audit").select("place", "categories")


def undecided(project: Project, rows: pl.DataFrame) -> pl.DataFrame:
    """The rows whose `place` no reviewer has decided locally."""
    return rows.join(ledger_of(project).standing().select("place"), on="place", how="anti")


def removed_places(project: Project) -> np.ndarray:
    """Those marked closed, duplicate or not a place."""
    return ledger_of(project).standing().filter("removes")["place"].to_numpy()


def held_out_places(project: Project) -> np.ndarray:
    """Those that nothing is learned from: gold, audited, removed and retired ones."""
    retired = snapshot_of(project).frame["retired"].arg_true()
    audited = audit_labels(project)["place"]
    return np.unique(
        np.concatenate([gold_places(project), removed_places(project), retired, audited])
    )


def overlay(sets: pl.Series, changes: pl.DataFrame) -> pl.Series:
    """Every place's set, with those of `changes` (place, categories) put in where not null."""
    changes = changes.filter(pl.col("categories").is_not_null(), pl.col("place") < len(sets))
    return replaced(sets, changes["place"].to_numpy(), changes["categories"])


def current_places(project: Project) -> pl.DataFrame:
    """The snapshot's frame, with the local decisions applied to `categories`."""
    frame = snapshot_of(project).frame
    return frame.with_columns(overlay(frame["categories"], ledger_of(project).standing()))
