"""Apply functions to every place."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from itertools import pairwise
from typing import Any

import numpy as np
import polars as pl

from modeling.functions import patterns
from modeling.functions.index import NO_HITS, Hits, Ints, Mask, NameIndex, offsets
from modeling.functions.kinds import Crowd, Function, Keyword, Limits, Lookup, Pattern, Similarity
from modeling.functions.labels import LabelSet, intern
from modeling.functions.tokens import read

# Bounds the memory of their hits.
FUNCTIONS_AT_ONCE = 128


def _nowhere(rows: Ints) -> tuple[Ints, Ints]:
    return np.zeros_like(rows), np.zeros_like(rows)


@dataclass(frozen=True)
class Matches:
    """One function's votes: at most one for a place, in the order of places."""

    place: Ints
    label: Ints  # positions in `sets`
    sets: Sequence[LabelSet]
    # Start and length of the match for some rows. A preview needs them only for its examples.
    spans: Callable[[Ints], tuple[Ints, Ints]] = _nowhere
    keyword_hits: Sequence[int] = field(default=())


def phrases_of(function: Function) -> list[str]:
    """All that it looks up in the index."""
    phrases = [*function.exclude, *function.exclude_names]
    if isinstance(function, Lookup):
        return [*phrases, *function.names]
    return [*phrases, *function.keywords] if isinstance(function, Keyword) else phrases


def match_all(index: NameIndex, functions: Mapping[int, Function]) -> Iterator[tuple[int, Matches]]:
    """In no order. Functions that search alike search together, which is many times quicker."""
    excluded = [text for one in functions.values() for text in (*one.exclude, *one.exclude_names)]
    read(excluded, index.abbreviations)
    alike: defaultdict[Hashable, list[int]] = defaultdict(list)
    for voter, function in functions.items():
        where = function.where if isinstance(function, Keyword) else None
        together = isinstance(function, Keyword | Pattern)
        alike[(where, function.ignore_accents) if together else voter].append(voter)
    for voters in alike.values():
        for start in range(0, len(voters), FUNCTIONS_AT_ONCE):
            some = voters[start : start + FUNCTIONS_AT_ONCE]
            yield from zip(some, _together(index, [functions[one] for one in some]), strict=True)


def match(index: NameIndex, function: Function) -> Matches:
    return _together(index, [function])[0]


def _together(index: NameIndex, functions: list[Any]) -> list[Matches]:
    match functions[0]:
        case Keyword():
            return _keywords(index, functions)
        case Pattern():
            return _patterns(index, functions)
        case Lookup():
            return [_lookup(index, one) for one in functions]
    return [match_by_place(index.places, one, allowed_by(index, one)) for one in functions]


def match_by_place(places: pl.DataFrame, function: Similarity | Crowd, allowed: Mask) -> Matches:
    """For the kinds that know their places by number, and not by name."""
    if isinstance(function, Similarity):
        found = np.flatnonzero(allowed & (function.scores >= function.threshold))
        return Matches(found, np.zeros_like(found), [function.labels])
    answers = function.answers
    if answers is None:
        answers = places.select("categories").with_row_index("place")
    answers = answers.filter(
        pl.col("categories").list.len() > 0, allowed[answers["place"].to_numpy()]
    ).sort("place")
    return Matches(answers["place"].to_numpy().astype(np.intp), *intern(answers["categories"]))


def allowed_by(index: NameIndex, limits: Limits) -> Mask:
    allowed = index.active.copy()
    if limits.countries:
        allowed &= index.places["country"].is_in(limits.countries).fill_null(False).to_numpy()
    if limits.area:
        west, south, east, north = limits.area
        lat, lon = index.places["lat"], index.places["lon"]
        across = (lon >= west) & (lon <= east) if west <= east else (lon >= west) | (lon <= east)
        allowed &= (across & lat.is_between(south, north)).fill_null(False).to_numpy()
    if limits.exclude:
        excluded = index.find(limits.exclude, "anywhere", limits.ignore_accents)
        allowed[excluded.place] = False
    if limits.exclude_names:
        allowed[index.find(limits.exclude_names, "whole", False).place] = False
    return allowed


def _allows(index: NameIndex, limits: Limits, places: Ints) -> Mask:
    return (allowed_by(index, limits) if limits.limited and len(places) else index.active)[places]


def _patterns(index: NameIndex, functions: Sequence[Pattern]) -> list[Matches]:
    def matches(function: Pattern, found: Ints) -> Matches:
        places = found[_allows(index, function, found)]
        return Matches(
            places,
            np.zeros_like(places),
            [function.labels],
            lambda rows: patterns.spans(index, function, places[rows]),
        )

    return list(map(matches, functions, patterns.search(index, functions)))


def _keywords(index: NameIndex, functions: Sequence[Keyword]) -> list[Matches]:
    keywords = [keyword for function in functions for keyword in function.keywords]
    begins = offsets(np.array([len(function.keywords) for function in functions]))
    hits = index.find(keywords, functions[0].where, functions[0].ignore_accents)
    allowed, edges = index.active[hits.place], hits.phrase.searchsorted(begins).tolist()
    for function, (start, end) in zip(functions, pairwise(edges), strict=True):
        if function.limited:
            allowed[start:end] = _allows(index, function, hits.place[start:end])
    hits = hits[np.flatnonzero(allowed)]
    once_a_place = _changes(hits.place) | _changes(hits.phrase)
    counts = np.bincount(hits.phrase[once_a_place], minlength=len(keywords)).tolist()
    owner = np.repeat(np.arange(len(functions)), np.diff(begins))
    best = _earliest_longest(hits, owner[hits.phrase])
    label, edges = np.zeros_like(best.place), owner[best.phrase].searchsorted(range(len(begins)))

    def spans(start: int, rows: Ints) -> tuple[Ints, Ints]:
        return index.spans(best[start + rows])

    return [
        Matches(best.place[a:b], label[a:b], [function.labels], partial(spans, a), counts[c:d])
        for function, (a, b), (c, d) in zip(
            functions, pairwise(edges.tolist()), pairwise(begins.tolist()), strict=True
        )
    ]


def _lookup(index: NameIndex, function: Lookup) -> Matches:
    hits = index.find(function.names, function.where, function.ignore_accents)
    if hits is not NO_HITS:
        country, countries = pl.col("country"), pl.col("countries")
        # A place of unknown country may be anywhere, so a brand's countries do not rule it out.
        fits = pl.DataFrame(
            [index.places["country"][hits.place], function.table["countries"][hits.phrase]]
        ).select((countries.list.len() == 0) | country.is_null() | countries.list.contains(country))
        hits = hits[fits.to_series().to_numpy() & _allows(index, function, hits.place)]
    best, (label, sets) = _earliest_longest(hits, np.zeros_like(hits.place)), function.votes
    return Matches(best.place, label[best.phrase], sets, lambda rows: index.spans(best[rows]))


def _earliest_longest(hits: Hits, owner: Ints) -> Hits:
    """For each function that owns some, its best hit in each name."""
    order = np.argsort(((owner << 32 | hits.first) << 20) - (hits.last - hits.first), kind="stable")
    return hits[order[_changes(hits.place[order]) | _changes(owner[order])]]


def _changes(values: Ints) -> Mask:
    return np.diff(values, prepend=-1).astype(bool)
