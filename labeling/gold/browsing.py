"""Finding the places that a figure rests on."""

from collections.abc import Sequence

import polars as pl
from django.contrib.auth.models import User
from django.core.paginator import Page, Paginator

from labeling.gold.blindness import look
from labeling.gold.gate import reference_of
from labeling.gold.models import GoldSet
from labeling.gold.report import answers_of, counted
from labeling.gold.services import numbers_in
from labeling.places.snapshot import snapshot_of
from modeling.agreement import Agreement, comparable
from modeling.text import fold

PAGE_SIZE = 50


def find_places(
    gold_set: GoldSet,
    user: User,
    *,
    q: str,
    state: str,
    compared: bool,
    annotator: Sequence[str],
    category: Sequence[int],
    measured: str,
    differ: bool,
    everyone: bool,
    page: int,
) -> "Page[int]":
    """Ids of the `GoldPlace`s that meet every filter. `PlaceFilters` says what each means."""
    visible = look(gold_set, user)
    chosen = visible.filter(state=state) if state else visible
    if not (q or measured or compared or annotator or category or differ):
        return Paginator(chosen.order_by("place").values_list("pk", flat=True), PAGE_SIZE).get_page(
            page
        )
    found = numbers_in(chosen, place="pk", number="place")
    if q:
        names = snapshot_of(gold_set.project).frame["search"].gather(found["number"])
        found = found.filter(names.str.contains(fold(pl.Series([q]))[0], literal=True))
    if measured:
        answers = answers_of(gold_set.project, gold_set.annotators.filter(name=measured))
        met = answers.join(reference_of(gold_set), on="place")
        wrong = pl.col("categories") != pl.col("categories_right")
        found = found.join(met.filter(wrong) if differ else met, on="place", how="semi")
    elif compared or annotator or category or differ:
        people = gold_set.annotators.all()
        people = people.filter(name__in=annotator) if annotator else people
        answers = counted(answers_of(gold_set.project, people), everyone)
        kept = comparable(answers)
        if differ:
            kept = kept.filter(pl.col("categories").n_unique().over("place") > 1)
        if len(category) == 1:
            kept = kept.filter(pl.col("categories").list.contains(category[0]))
        elif category:
            confused = (
                Agreement(answers).confusions().filter(first=min(category), second=max(category))
            )
            kept = confused.select(place="places").explode("place")
        found = found.join(kept, on="place", how="semi")
    return Paginator(found.sort("number")["place"].to_list(), PAGE_SIZE).get_page(page)
