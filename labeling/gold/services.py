"""What the rest of the project may know of gold. Review, runs and functions import this."""

from collections.abc import Iterable

import numpy as np
import polars as pl
from django.contrib.auth.models import User
from django.core.exceptions import PermissionDenied
from django.db.models import Exists, OuterRef, Q, QuerySet, TextField
from django.db.models.functions import Cast
from numpy.typing import NDArray

from labeling.bulk import Listed, frame_of
from labeling.gold.models import Annotator, GoldPlace, GoldSet, Task, Version
from labeling.prepared import prepared
from labeling.projects.models import Project
from labeling.projects.taxonomy import taxonomy_of
from labeling.storage import Memo
from modeling.functions.labels import list_column

Places = NDArray[np.uint32]
LABELS = pl.Schema({"place": pl.UInt32(), "categories": pl.List(pl.Int32)})

_places: Memo[Places] = Memo(owners=32)


def numbers_in(places: QuerySet[GoldPlace], **columns: str) -> pl.DataFrame:
    [listed] = places.values_list(*map(Listed, columns.values()))
    return frame_of(listed, dict.fromkeys(columns, pl.UInt32))


def places_of(project: Project, sets: QuerySet[GoldSet]) -> Places:
    """The sets' place numbers, sorted."""
    return _places_in(project, dict(_with_sizes(sets)))


def _with_sizes(sets: QuerySet[GoldSet]) -> QuerySet[GoldSet, tuple[int, int]]:
    return sets.order_by("pk").values_list("pk", "size")


def _places_in(project: Project, sizes: dict[int, int]) -> Places:
    def read() -> Places:
        if not sizes:
            return np.zeros(0, np.uint32)
        found = numbers_in(GoldPlace.objects.filter(gold_set__in=sizes), place="place")
        return found["place"].unique().sort().to_numpy(writable=True)

    # A set only ever gains places, so its size tells whether they have changed.
    return _places.get((project.uid, *sizes), tuple(sizes.values()), read)


def gold_places(project: Project) -> Places:
    """Every place of every set, frozen or not: these stay out of training and review."""
    return _places_in(project, dict(_sizes(project.pk)))


@prepared
def _sizes(project: int) -> QuerySet[GoldSet, tuple[int, int]]:
    return _with_sizes(GoldSet.objects.filter(project=project))


def sets_to_annotate(project: int, user: int) -> QuerySet[GoldSet]:
    """The sets in which the user has tasks, or may yet get some."""
    waiting = GoldPlace.objects.filter(gold_set=OuterRef("gold_set"), state=GoldPlace.State.WAITING)
    parts = Annotator.objects.filter(
        Q(counts=False)
        | Q(gold_set__phase=GoldSet.Phase.GUIDELINE)
        | Q(Exists(waiting), main=True),
        user=user,
        removed=False,
    )
    return GoldSet.objects.filter(project=project, pk__in=parts.values("gold_set"))


def hidden_from(project: Project, user: User) -> Places:
    """Places whose imported categories, votes and predictions the user must not be shown.

    It is the whole of each sample, since hiding less would mark the reference places.
    """
    return _places_in(project, dict(_sizes_to_annotate(project.pk, user.pk)))


@prepared
def _sizes_to_annotate(project: int, user: int) -> QuerySet[GoldSet, tuple[int, int]]:
    return _with_sizes(sets_to_annotate(project, user))


def scoring_version(project: Project, culture: str = "") -> Version | None:
    versions = Version.objects.filter(gold_set__in=project.gold_sets.filter(culture=culture))
    return versions.select_related("gold_set").defer("labels").order_by("pk").last()


def scoring_labels(project: Project, culture: str = "") -> tuple[str, pl.DataFrame] | None:
    """The title and the labels of the version that was frozen last."""
    version = scoring_version(project, culture)
    return None if version is None else (str(version), labels_now(project, version.labels))


def gold_for_export(project: Project, culture: str = "", by: User | None = None) -> pl.DataFrame:
    """As `scoring_labels`, with no rows until a version is frozen. `by` is who asks for them."""
    version = scoring_version(project, culture)
    labels = labels_now(project, version.labels if version else [])
    if by and version:
        if np.isin(labels["place"], hidden_from(project, by)).any():
            raise PermissionDenied("You are still annotating these places, so cannot see them.")
        version.gold_set.seen_by.add(by)
    return labels


def labels_in(rows: QuerySet[GoldPlace] | QuerySet[Task], place: str) -> pl.DataFrame:
    """As they are stored, with that field as the `place`, and in the order of their rows."""
    [listed] = rows.values_list(*map(Listed, ("pk", place, Cast("categories", TextField()))))
    found = frame_of(listed, {"pk": pl.Int64, "place": LABELS["place"], "text": pl.String})
    return found.sort("pk").select(
        "place", categories=pl.col("text").str.json_decode(LABELS["categories"])
    )


def labels_now(project: Project, labels: Iterable[tuple[int, list[int] | None]]) -> pl.DataFrame:
    """In today's categories. A label whose categories were all retired is left out."""
    rows = list(labels)
    places = pl.Series("place", [place for place, _ in rows], LABELS["place"])
    stored = pl.DataFrame([places, list_column([label for _, label in rows])])
    return taxonomy_of(project).follow_labels(stored)
