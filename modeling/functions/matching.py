"""Apply one function to every place."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field

import numpy as np
import polars as pl

from modeling.functions import patterns
from modeling.functions.index import NO_HITS, Hits, Ints, Mask, NameIndex
from modeling.functions.kinds import Crowd, Function, Keyword, Limits, Lookup, Pattern, Similarity
from modeling.functions.labels import LabelSet, intern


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


def read_ahead(index: NameIndex, functions: Iterable[Function]) -> None:
    """Makes matching many functions several times quicker."""
    index.read([phrase for function in functions for phrase in phrases_of(function)])


def phrases_of(function: Function) -> list[str]:
    """All that it looks up in the index."""
    phrases = [*function.exclude, *function.exclude_names]
    if isinstance(function, Lookup):
        return [*phrases, *function.rows["name"].to_list()]
    return [*phrases, *function.keywords] if isinstance(function, Keyword) else phrases


def match(index: NameIndex, function: Function) -> Matches:
    allowed = allowed_by(index, function)
    match function:
        case Keyword():
            return _keywords(index, function, allowed)
        case Lookup():
            return _lookup(index, function, allowed)
        case Pattern():
            found = patterns.search(index, function)
            places = found[allowed[found]]
            return Matches(
                places,
                np.zeros_like(places),
                [function.labels],
                lambda rows: patterns.spans(index, function, places[rows]),
            )
        case Similarity():
            places = np.flatnonzero(allowed & (function.scores >= function.threshold))
            return Matches(places, np.zeros_like(places), [function.labels])
        case Crowd():
            answers = function.answers
            if answers is None:
                answers = index.places.select("categories").with_row_index("place")
            answers = answers.filter(
                pl.col("categories").list.len() > 0, allowed[answers["place"].to_numpy()]
            ).sort("place")
            places = answers["place"].to_numpy().astype(np.intp)
            return Matches(places, *intern(answers["categories"]))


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


def _keywords(index: NameIndex, function: Keyword, allowed: Mask) -> Matches:
    hits = index.find(function.keywords, function.where, function.ignore_accents)
    if hits is NO_HITS:
        none = [0] * len(function.keywords)
        return Matches(hits.place, hits.place, [function.labels], keyword_hits=none)
    hits = hits[np.flatnonzero(allowed[hits.place])]
    once_a_place = _changes(hits.place) | _changes(hits.phrase)
    counts = np.bincount(hits.phrase[once_a_place], minlength=len(function.keywords))
    best = _earliest_longest(hits)
    return Matches(
        best.place,
        np.zeros_like(best.place),
        [function.labels],
        lambda rows: index.spans(best[rows]),
        counts.tolist(),
    )


def _lookup(index: NameIndex, function: Lookup, allowed: Mask) -> Matches:
    # Of two rows with one name, the row made for the place's country wins.
    table = function.rows.sort(pl.col("countries").list.len() == 0, maintain_order=True)
    hits = index.find(table["name"].to_list(), function.where, function.ignore_accents)
    country, countries = pl.col("country"), pl.col("countries")
    # A place of unknown country may be anywhere, so a brand's countries do not rule it out.
    fits = pl.DataFrame(
        [index.places["country"].gather(hits.place), table["countries"].gather(hits.phrase)]
    ).select((countries.list.len() == 0) | country.is_null() | countries.list.contains(country))
    best = _earliest_longest(hits[fits.to_series().to_numpy() & allowed[hits.place]])
    label, sets = intern(table["categories"])
    return Matches(best.place, label[best.phrase], sets, lambda rows: index.spans(best[rows]))


def _earliest_longest(hits: Hits) -> Hits:
    order = np.argsort((hits.first << 32) - hits.last, kind="stable")
    return hits[order[_changes(hits.place[order])]]


def _changes(values: Ints) -> Mask:
    return np.diff(values, prepend=-1).astype(bool)
