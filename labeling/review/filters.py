"""Choosing places. The map, the list, the queue and bulk decisions all take these filters."""

import math
from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np
import polars as pl
from django.contrib.auth.models import User
from rest_framework import serializers

from labeling.gold.services import hidden_from
from labeling.review.board import Board, State
from labeling.review.geometry import Box, points_of
from labeling.review.sets import Mask
from labeling.review.suggestions import KINDS, NONE
from labeling.runs.results import table_of
from labeling.storage import Memo
from modeling.countries import country_code
from modeling.errors import InputError
from modeling.text import fold

SHOWS: dict[str, list[State]] = {
    "open": [State.OPEN],
    "unreviewed": [State.OPEN, State.UNREVIEWED],
    "decided": [State.DECIDED, State.RECHECK, State.REMOVED],
    "recheck": [State.RECHECK, State.REMOVED],
    "all": [state for state in State if state != State.RETIRED],
}
MOST_CORNERS = 100
ABOUT_SUGGESTIONS = {"kind", "min", "max", "function", "equivalence", "chain", "change", "audit"}


class Numbers(serializers.CharField):
    def to_internal_value(self, data: Any) -> Any:
        try:
            numbers = [float(part) for part in super().to_internal_value(data).split(",")]
        except ValueError:
            numbers = [math.nan]
        if not all(abs(number) < 1e6 for number in numbers):
            raise serializers.ValidationError("Write degrees, with commas between them.")
        return numbers


class Filters(serializers.Serializer[Any]):
    culture = serializers.CharField(required=False, help_text="A country. None: the local view.")
    show = serializers.ChoiceField(list(SHOWS), default="all")
    q = serializers.CharField(
        required=False, allow_blank=True, max_length=500, help_text="Parts of a name, or an id."
    )
    category = serializers.IntegerField(required=False, help_text="Has it, or is offered it.")
    country = serializers.CharField(required=False)
    kind = serializers.ChoiceField(list(KINDS), required=False)
    min = serializers.FloatField(required=False, min_value=0, max_value=1, help_text="Confidence.")
    max = serializers.FloatField(required=False, min_value=0, max_value=1)
    function = serializers.IntegerField(required=False, min_value=0, max_value=2**62)
    equivalence = serializers.CharField(required=False)
    chain = serializers.IntegerField(
        required=False, min_value=0, help_text="The same name and change as this place."
    )
    change = serializers.IntegerField(
        required=False, min_value=0, help_text="The same change as this place."
    )
    audit = serializers.IntegerField(required=False, min_value=0, help_text="Its sample.")
    area = Numbers(required=False, help_text="west,south,east,north")
    polygon = Numbers(required=False, help_text="lon,lat,lon,lat,…")
    located = serializers.ChoiceField(["yes", "no"], required=False)

    def validate_area(self, numbers: list[float]) -> Box:
        return Box.of(numbers)

    def validate_polygon(self, numbers: list[float]) -> list[float]:
        if len(numbers) % 2 or not 3 <= len(numbers) / 2 <= MOST_CORNERS:
            raise serializers.ValidationError(f"Give from 3 to {MOST_CORNERS} corners.")
        return numbers

    def validate_country(self, text: str) -> str:
        return country_code(text)


NARROWING = Filters().fields.keys() - {"culture", "show"}


def narrowing(filters: Mapping[str, Any]) -> dict[str, Any]:
    """The filters that leave places out, beside the culture and `show`."""
    return {name: value for name, value in filters.items() if name in NARROWING and value != ""}


def select(board: Board, filters: Mapping[str, Any], user: User) -> Mask:
    chosen = np.zeros(board.size, bool)
    for state in SHOWS[filters["show"]]:
        chosen |= board.state == state.value
    if filters["show"] == "recheck":
        chosen &= board.renamed
    for mask in _masks(board, filters):
        chosen &= mask
    if ABOUT_SUGGESTIONS & filters.keys():
        chosen[board.gold] = False
    hidden = hidden_from(board.project, user)
    chosen[hidden[hidden < board.size]] = False
    return chosen


def _masks(board: Board, filters: Mapping[str, Any]) -> Iterator[Mask]:
    suggestions, frame = board.suggestions, board.snapshot.places
    for name, value in narrowing(filters).items():
        if name == "q":
            yield _search(board, value)
        elif name == "category":
            yield board.has(value)
        elif name == "country":
            yield frame["country"].eq_missing(value).to_numpy()
        elif name == "kind":
            yield suggestions.kind == list(KINDS).index(value)
        elif name == "min":
            yield suggestions.confidence >= np.float32(value)
        elif name == "max":
            yield (suggestions.confidence <= np.float32(value)) & (suggestions.row != NONE)
        elif name in ("chain", "change"):
            group = suggestions.chain if name == "chain" else suggestions.change
            yield (
                np.isin(group, group[value : value + 1])
                & (group != NONE)
                & (value not in board.gold)
            )
        elif name == "area":
            yield points_of(board.project, board.snapshot).within(value)
        elif name == "polygon":
            yield points_of(board.project, board.snapshot).inside(value)
        elif name == "located":
            yield frame["lat"].is_not_null().to_numpy() == (value == "yes")
        else:
            listed = np.zeros(board.size, bool)
            listed[_listed(board, name, value)] = True
            yield listed


def _listed(board: Board, name: str, value: Any) -> Any:
    suggestions = board.suggestions
    if name == "audit":
        audit = board.project.audits.filter(pk=value).only("sample", "project").first()
        if audit is None:
            raise InputError("There is no such audit.")
        return audit.sample
    if name == "function" and suggestions.run:
        return table_of(suggestions.run, "votes").filter(voter=value)["place"].to_numpy()
    if name == "equivalence" and "equivalences" in suggestions.frame:
        return suggestions.frame.filter(pl.col("equivalences").list.contains(value))["place"]
    return []


_searches: Memo[Mask] = Memo(owners=32)


def _search(board: Board, text: str) -> Mask:
    """Kept for a while, since the map, the list and the queue each ask."""

    def search() -> Mask:
        frame = board.snapshot.places
        words = sorted(set(fold(pl.Series([text])).item().split()), key=len, reverse=True)
        rows = frame.select("place", "search")
        for word in words:
            rows = rows.filter(pl.col("search").str.contains(word, literal=True))
        found: Mask = (frame["id"] == text).to_numpy(writable=True)
        found[rows["place"]] = True
        return found

    return _searches.get((board.project.uid, text), board.snapshot.version, search)
