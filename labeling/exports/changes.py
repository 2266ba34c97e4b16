"""What reviewers changed. It is the net change, so that undoing needs no rows of its own."""

from datetime import UTC, datetime

import polars as pl

from labeling.places.snapshot import snapshot_of
from labeling.projects.models import Project
from labeling.projects.taxonomy import taxonomy_of
from labeling.review.ledger import IS_REMOVAL, ledger_of

TIME = pl.Datetime("us", "UTC")
STEPS = pl.Schema(
    {"step": pl.Int64(), "by": pl.String(), "at": TIME, "undone_by": pl.String(), "undone_at": TIME}
)
KEY = ("place", "culture")


def changes(project: Project, since: datetime | None) -> pl.DataFrame:
    """A row for each place and culture that differs from how it stood at `since`."""
    published = project.steps.filter(draft=False)
    rows = published.values_list("pk", "by__username", "at", "undone_by__username", "undone_at")
    # Before the ledger, which then has all of their decisions.
    steps = pl.DataFrame(list(rows), schema=STEPS, orient="row")
    decisions = ledger_of(project).decisions.join(steps, on="step", maintain_order="left")
    decisions = decisions.with_columns(
        status=pl.when(IS_REMOVAL).then(pl.col("action").cast(pl.String))
    )

    def standing(holds: pl.Expr, prefix: str) -> pl.DataFrame:
        newest = decisions.filter(holds).unique(KEY, keep="last")
        return newest.select(*KEY, pl.col("categories", "status").name.prefix(prefix))

    then = since or datetime.min.replace(tzinfo=UTC)
    held_then = (pl.col("at") < then) & (pl.col("undone_at") >= then).fill_null(True)
    last_acts = (
        decisions.select(*KEY, by=pl.coalesce("undone_by", "by"), at=pl.coalesce("undone_at", "at"))
        .sort("at", maintain_order=True)
        .unique(KEY, keep="last")
    )
    table = (
        decisions.unique(KEY, keep="first")
        .select(*KEY, "before")
        .join(last_acts, on=KEY)
        .join(standing(held_then, "old_"), on=KEY, how="left")
        .join(standing(pl.col("undone_at").is_null(), "new_"), on=KEY, how="left")
        .with_columns(pl.coalesce(side, "before") for side in ("old_categories", "new_categories"))
        .filter(
            (pl.col("old_categories") != pl.col("new_categories"))
            | pl.col("old_status").ne_missing(pl.col("new_status"))
        )
        .sort("at", *KEY)
    )
    places, taxonomy = snapshot_of(project).frame[table["place"]], taxonomy_of(project)
    return table.select(
        "place",
        places["id"],
        places["name"],
        taxonomy.as_paths(table["old_categories"]),
        taxonomy.as_paths(table["new_categories"]),
        status="new_status",
        culture=pl.col("culture").replace("", None),
        who="by",
        when=pl.col("at").dt.strftime("%Y-%m-%dT%H:%M:%SZ"),
        lat=places["lat"],
        lon=places["lon"],
    )
