"""What can be exported, each as a table."""

import json
from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime

import numpy as np
import polars as pl
from django.contrib.auth.models import User
from django.core.exceptions import PermissionDenied

from labeling.cultures import services as cultures
from labeling.exports.changes import changes
from labeling.exports.columns import place_columns
from labeling.functions.services import export_functions
from labeling.gold.services import gold_for_export, hidden_from, scoring_version
from labeling.places.snapshot import snapshot_of
from labeling.places.sources import sources_as_paths
from labeling.projects.models import Project, Role
from labeling.projects.taxonomy import taxonomy_of
from labeling.review.board import Board, Places, State, board_of, pick
from labeling.review.listing import in_order
from labeling.review.sets import Mask
from labeling.review.suggestions import NONE
from labeling.runs.results import function_names, require_active_run, table_of
from labeling.tables.cells import as_text
from modeling.countries import country_code, country_name
from modeling.errors import InputError
from modeling.functions.votes import IMPORTED


@dataclass(frozen=True)
class Wanted:
    project: Project
    culture: str = ""
    limit: int | None = None
    since: datetime | None = None
    by: User | None = None
    """None for a command, from which nothing is hidden."""

    def keep(self, places: Places) -> Places:
        """Less the retired ones, and those that the user is annotating."""
        retired: Mask = snapshot_of(self.project).frame["retired"].to_numpy()
        places = places[~retired[places]]
        if self.by:
            places = places[~np.isin(places, hidden_from(self.project, self.by))]
        return places[: self.limit]

    def every_place(self, board: Board) -> Places:
        """For a table that passes for the whole project, so must not lack rows unnoticed."""
        if self.by and len(hidden_from(self.project, self.by)):
            raise PermissionDenied(
                "You are still annotating a gold set, so cannot export every place. "
                "Finish it, or ask someone else to export."
            )
        return self.keep(np.arange(board.size))

    def board(self) -> Board:
        require_active_run(self.project)
        return board_of(self.project, self.culture)


def places(wanted: Wanted) -> pl.DataFrame:
    board = board_of(wanted.project, wanted.culture, suggesting=False)
    rows = board.rows(wanted.every_place(board))
    return _table(board, rows, rows["decided"])


def predictions(wanted: Wanted) -> pl.DataFrame:
    board = wanted.board()
    places = wanted.every_place(board)
    rows = board.rows(places)
    layers = [_suggested(board, places)]
    if board.culture:
        local = _suggested(board_of(wanted.project), places)
        decided = pick(board.ledger.decisions["categories"], board.decision[places])
        layers = [_translated(board, rows, local), *layers, decided, local]
    return _table(board, rows, pl.select(pl.coalesce(*layers, rows["decided"])).to_series())


def suggestions(wanted: Wanted) -> pl.DataFrame:
    board = wanted.board()
    places = wanted.keep(in_order(board, board.state == State.OPEN, "surest"))
    rows = board.rows(places)
    return place_columns(
        rows,
        categories=board.taxonomy.as_paths(rows["suggested"]),
        current_categories=_written(board, rows, rows["decided"]),
        confidence=_rounded(rows["confidence"]),
        reason=_reasons(board, places),
    )


def queue(wanted: Wanted) -> pl.DataFrame:
    board = wanted.board()
    unreviewed = board.state <= State.OPEN
    unreviewed[board.gold] = False
    rows = board.rows(wanted.keep(in_order(board, unreviewed, "useful")))
    return place_columns(
        rows,
        categories=_written(board, rows, rows["decided"]),
        suggested_categories=board.taxonomy.as_paths(rows["suggested"]),
        confidence=_rounded(rows["confidence"]),
    )


def weak_labels(wanted: Wanted) -> pl.DataFrame:
    labels = table_of(require_active_run(wanted.project), "weak-labels")
    return _labelled(wanted, labels.with_columns(_rounded(labels["confidence"])))


def gold(wanted: Wanted) -> pl.DataFrame:
    culture = wanted.culture and country_code(wanted.culture)
    if scoring_version(wanted.project, culture) is None:
        whose = f" for {country_name(culture)}" if culture else ""
        raise InputError(f"No gold set{whose} is frozen yet. Freeze one, or import gold labels.")
    return _labelled(wanted, gold_for_export(wanted.project, culture, by=wanted.by))


def changed(wanted: Wanted) -> pl.DataFrame:
    table = changes(wanted.project, wanted.since)
    if wanted.culture:
        table = table.filter(culture=country_code(wanted.culture))
    shown = Wanted(wanted.project, by=wanted.by).keep(table["place"].to_numpy())
    table = table.filter(pl.col("place").is_in(pl.Series(shown).implode()))
    return table.drop("place").slice(0, wanted.limit)


def functions(wanted: Wanted) -> pl.DataFrame:
    """A column for each setting."""
    objects = export_functions(wanted.project)[: wanted.limit]
    keys = dict.fromkeys(["name", "kind", "labels", *(key for one in objects for key in one)])
    columns = {key: [as_text(one.get(key)) for one in objects] for key in keys}
    return pl.DataFrame(columns, schema=dict.fromkeys(keys, pl.String))


def functions_file(project: Project, limit: int | None = None) -> str:
    """What `import_functions` reads."""
    return json.dumps(export_functions(project)[:limit], ensure_ascii=False, indent=1)


@dataclass(frozen=True)
class Export:
    title: str
    description: str
    table: Callable[[Wanted], pl.DataFrame]
    role: Role = Role.REVIEWER
    by_culture: bool = True


EXPORTS = {
    "places": Export("Places", "Every place with its categories, decisions applied.", places),
    "predictions": Export(
        "Predictions", "Every place as if all open suggestions were accepted.", predictions
    ),
    "suggestions": Export("Suggestions", "The open ones, with confidence and reason.", suggestions),
    "changes": Export("Changes", "What reviewers changed, with who and when.", changed),
    "queue": Export("Queue", "Unreviewed places, the most useful to label first.", queue),
    "weak-labels": Export(
        "Weak labels", "What the votes say, with confidence.", weak_labels, by_culture=False
    ),
    "gold": Export("Gold", "The gold version that was frozen last.", gold, role=Role.ADMIN),
    "functions": Export(
        "Functions",
        "As JSON, another project can import them.",
        functions,
        by_culture=False,
    ),
}


def export_table(what: str, wanted: Wanted) -> pl.DataFrame:
    if wanted.culture and not EXPORTS[what].by_culture:
        raise InputError(f"The {what} export is the same for every culture.")
    if wanted.since and what != "changes":
        raise InputError("Only the changes export takes a date.")
    return EXPORTS[what].table(wanted)


def _suggested(board: Board, places: Places) -> pl.Series:
    """Open suggestions, and those for gold places, which review does not show."""
    offered = board.state == State.OPEN
    offered[board.gold] = board.state[board.gold] == State.UNREVIEWED
    rows = np.where(offered[places], board.suggestions.row[places], NONE)
    return pick(board.suggestions.frame["categories"], rows)


def _translated(board: Board, rows: pl.DataFrame, local: pl.Series) -> pl.Series:
    """Local suggestions in the culture's words. Null where it has decided, if only to reject."""
    places = rows["place"].to_numpy()
    applies = local.is_not_null().to_numpy() & (board.decision[places] == NONE)
    changes = rows.select("place", categories=local).filter(applies)
    view = cultures.Cultures(require_active_run(board.project)).view(board.culture)
    view = view.following(view.cases.groups.relabelled(changes), view.translator.rulebook)
    said = rows.select("place").join(view.suggestions, "place", "left", maintain_order="left")
    return said.select(
        pl.when(pl.Series(applies)).then(pl.coalesce("categories", local))
    ).to_series()


def _table(board: Board, rows: pl.DataFrame, replacing: pl.Series) -> pl.DataFrame:
    added = {"categories": _written(board, rows, replacing)}
    if (board.state == State.REMOVED).any():
        places = rows["place"].to_numpy()
        removals = np.where(board.state[places] == State.REMOVED, board.local[places], NONE)
        added["status"] = pick(board.ledger.decisions["action"], removals).cast(pl.String)
    return place_columns(rows, **added)


def _written(board: Board, rows: pl.DataFrame, replacing: pl.Series) -> pl.Series:
    """Paths. Where nothing replaces them, the imported ones in their order, unmapped ones too."""
    imported = sources_as_paths(rows["sources"], board.taxonomy)
    return pl.select(pl.coalesce(board.taxonomy.as_paths(replacing), imported)).to_series()


def _labelled(wanted: Wanted, labels: pl.DataFrame) -> pl.DataFrame:
    kept = pl.Series(wanted.keep(labels["place"].to_numpy())).implode()
    labels = labels.filter(pl.col("place").is_in(kept))
    labels = labels.with_columns(taxonomy_of(wanted.project).as_paths(labels["categories"]))
    rows = snapshot_of(wanted.project).frame[labels["place"]]
    return place_columns(rows, **labels.drop("place").to_dict())


def _reasons(board: Board, places: Places) -> pl.Series:
    run, rows = require_active_run(board.project), board.suggestions.row[places]
    if board.culture:
        return cultures.reasons(run, board.culture, board.suggestions.frame[rows])
    names = function_names(run)
    suggested = board.suggestions.frame.select("place", suggested="categories")[rows]
    agrees = pl.col("categories").list.set_intersection("suggested").list.len() > 0
    backers = (
        table_of(run, "votes")
        .filter(pl.col("voter") != IMPORTED)
        .join(suggested, on="place", maintain_order="left")
        .filter(agrees)
        .with_columns(pl.col("voter").replace_strict(names, default="", return_dtype=pl.String))
        .group_by("place")
        .agg(pl.col("voter").head(3).str.join(", "))
    )
    reason = ("Functions voted for it: " + pl.col("voter")).fill_null(
        "The model reads it from the name"
    )
    joined = suggested.join(backers, on="place", how="left", maintain_order="left")
    return joined.select(reason).to_series()


def _rounded(confidence: pl.Series) -> pl.Series:
    return confidence.cast(pl.Float64).round(4)
