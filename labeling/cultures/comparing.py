"""Cultures side by side: the table of all categories, one of its cells, and one place."""

from collections import Counter, defaultdict
from dataclasses import dataclass
from heapq import nsmallest

import numpy as np
import polars as pl
from django.http import Http404

from labeling.cultures.services import Cultures, local_name
from labeling.projects.taxonomy import Label
from modeling.culture.cases import Census
from modeling.culture.tally import changed_places

SHOWN = 4
EXAMPLES = 5


@dataclass(frozen=True)
class Row:
    category: Label
    original: int
    """Places that have it in their own country. One with no categories counts by its best guess."""
    differences: dict[str, int]
    """For the cultures that see more places in it, or fewer."""
    codes: list[str]

    @property
    def cultures(self) -> dict[str, int]:
        others = {code: self.original + more for code, more in self.differences.items()}
        return dict.fromkeys(self.codes, self.original) | others


@dataclass(frozen=True)
class Tally:
    category: Label
    places: int


@dataclass(frozen=True)
class Cell:
    culture: str
    category: Label
    local_name: str | None
    places: int
    gained: int
    lost: int
    at_home: list[Tally]
    """What the places that it gains are called in their own countries."""
    instead: list[Tally]
    """What the places that it loses are called in this culture."""
    elsewhere: dict[str, list[Tally]]
    """What each other culture calls all of its places."""
    examples: dict[int, str]
    """Names of places that it gains or loses, by place number."""


@dataclass(frozen=True)
class Side:
    culture: str
    categories: list[Label]
    local_names: list[str]
    state: str
    """local, same, suggested or decided."""
    reason: str


def table(cultures: Cultures) -> list[Row]:
    """The categories on which cultures differ most come first."""
    if not cultures.computed:
        return []
    original = cultures.census.at_home
    differences: defaultdict[int, dict[str, int]] = defaultdict(dict)
    for code in cultures.computed:
        for category, difference in cultures.tally(code).differences().items():
            differences[category][code] = difference

    def rank(category: int) -> tuple[int, int, int]:
        return -sum(map(abs, differences[category].values())), -original[category], category

    return [
        Row(cultures.taxonomy.label(id), original[id], differences[id], cultures.computed)
        for id in sorted({*original, *differences}, key=rank)
    ]


def cell(cultures: Cultures, code: str, category: int) -> Cell:
    if code not in cultures.computed or category not in cultures.taxonomy.categories:
        raise Http404("The table has no such cell.")

    def tallies(counts: Counter[int]) -> list[Tally]:
        commonest = nsmallest(SHOWN, counts.items(), key=lambda pair: (-pair[1], pair[0]))
        return [Tally(cultures.taxonomy.label(id), places) for id, places in commonest]

    def only_in(changes: pl.DataFrame, one: str, other: str) -> list[Tally]:
        ids = changes[one].list.set_difference(changes[other]).explode().drop_nulls()
        return tallies(Counter(dict(ids.value_counts().iter_rows())))

    groups, counted = cultures.groups, cultures.census.counted
    changes = changed_places(cultures.view(code), cultures.decisions(code))
    changes = changes.filter(counted[changes["place"].to_numpy()])
    had, has = (pl.col(sets).list.contains(category) for sets in ("before", "categories"))
    gained, lost = changes.filter(has, ~had), changes.filter(had, ~has)
    seen = groups.table.holding([category]).take(groups.group) & counted
    seen[gained["place"].to_numpy()], seen[lost["place"].to_numpy()] = True, False
    census, places = Census(groups, seen), int(np.count_nonzero(seen))
    changed = pl.concat([gained, lost])["place"].to_numpy()
    changed = changed[~np.isin(changed, cultures.hidden)][:EXAMPLES]
    names = cultures.snapshot.places["name"]
    return Cell(
        culture=code,
        category=cultures.taxonomy.label(category),
        local_name=local_name(cultures.taxonomy, category, code),
        places=places,
        gained=gained.height,
        lost=lost.height,
        at_home=only_in(gained, "before", "categories"),
        instead=only_in(lost, "categories", "before"),
        elsewhere={
            other: tallies(census.at_home + cultures.tally(other, census).differences())
            for other in cultures.computed
            if other != code and places
        },
        examples={place: names[place] for place in changed.tolist()},
    )


def sides(cultures: Cultures, place: int) -> list[Side]:
    """Empty for a place that is newer than the run."""
    places = cultures.snapshot.places
    if place >= places.height or place in cultures.hidden:
        raise Http404("There is no such place.")
    if place >= len(cultures.evidence.group):
        return []
    [at_home], found = cultures.groups.categories(np.array([place])).to_list(), []
    for code in cultures.computed:
        ids, state, why = at_home, "local" if code == places["country"][place] else "same", ""
        if place in cultures.decisions(code).places:
            [decided] = cultures.ledger.standing_on([place], code)["categories"].to_list()
            ids, state = at_home if decided is None else decided, "decided"
        elif said := cultures.view(code).translation(place):
            ids, state, why = said.categories, "suggested", cultures.reason(code, place)
        spoken = [name for id in ids if (name := local_name(cultures.taxonomy, id, code))]
        found.append(Side(code, cultures.taxonomy.labels(ids), spoken, state, why))
    return found
