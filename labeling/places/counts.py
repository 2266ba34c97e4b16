from collections import Counter

import polars as pl

from labeling.places.snapshot import snapshot_of
from labeling.projects.models import Project
from labeling.projects.taxonomy import taxonomy_of
from labeling.review.ledger import ledger_of
from labeling.review.models import LOCAL
from labeling.storage import Memo
from modeling.functions.labels import intern
from modeling.functions.sets import Sets

_memo: Memo[list[tuple[str, int]]] = Memo()
_by_category: Memo[Counter[int]] = Memo()


def source_counts(project: Project) -> list[tuple[str, int]]:
    """Each category as the files wrote it, with its number of places, commonest first."""
    snapshot = snapshot_of(project)

    def count() -> list[tuple[str, int]]:
        return (
            snapshot.places.select("sources", "retired")
            .filter(~pl.col("retired"))
            .group_by("sources")
            .len()
            .with_columns(pl.col("sources").str.split("|"))
            .explode("sources")
            .filter(pl.col("sources") != "")
            .group_by("sources")
            .agg(pl.sum("len"))
            .sort("len", "sources", descending=[True, False])
            .rows()
        )

    return _memo.get(project.uid, snapshot.version, count)


def category_counts(project: Project) -> Counter[int]:
    """How many places have each category or one below it, decisions applied."""
    snapshot, ledger = snapshot_of(project), ledger_of(project)

    def count() -> Counter[int]:
        decided = ledger.decisions.select("place", "categories")[ledger.standing_rows()]
        decided = decided.drop_nulls().filter(pl.col("place") < len(snapshot.label))
        numbers, sets = intern(decided["categories"])
        label = snapshot.label.copy()
        label[decided["place"].to_numpy()] = len(snapshot.sets) + numbers
        every = Sets.of([*snapshot.sets, *sets], taxonomy_of(project).tree)
        return every.count(label[~snapshot.places["retired"].to_numpy()], with_ancestors=True)

    return _by_category.get(project.uid, (snapshot.key, ledger.version(LOCAL)), count)


def country_counts(project: Project) -> list[tuple[str, int]]:
    """Each country with its number of places, commonest first."""
    snapshot = snapshot_of(project)

    def count() -> list[tuple[str, int]]:
        counts = (
            snapshot.places["country"]
            .filter(~snapshot.places["retired"])
            .drop_nulls()
            .value_counts()
        )
        return counts.sort("count", "country", descending=[True, False]).rows()

    return _memo.get((project.uid, "country"), snapshot.version, count)
