"""Cultures side by side: the table of all categories, one of its cells, and one place."""

from collections import Counter
from dataclasses import dataclass

import numpy as np
from django.http import Http404

from labeling.cultures.services import Cultures, local_name
from labeling.projects.taxonomy import Label
from modeling.culture.reasons import reason
from modeling.culture.view import AFTER, BEFORE

SHOWN = 4
EXAMPLES = 5


@dataclass(frozen=True)
class Row:
    category: Label
    original: int
    """Places that have it in their own country. One with no categories counts by its best guess."""
    cultures: dict[str, int]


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
    views = {code: cultures.counted(code) for code in cultures.computed}
    if not views:
        return []
    original = views[cultures.computed[0]].counts_at_home
    columns = [original, *(view.counts for view in views.values())]
    categories = np.array(sorted(set().union(*columns)), np.int64)
    counts = np.zeros((len(categories), len(columns)), np.int64)
    for number, column in enumerate(columns):
        counts[categories.searchsorted(list(column)), number] = list(column.values())
    differences = np.abs(counts - counts[:, :1]).sum(axis=1)
    order = np.lexsort((-counts[:, 0], -differences))
    order = order[counts[order].any(axis=1)]
    return [
        Row(cultures.taxonomy.label(category), at_home, dict(zip(views, seen, strict=True)))
        for category, (at_home, *seen) in zip(
            categories[order].tolist(), counts[order].tolist(), strict=True
        )
    ]


def cell(cultures: Cultures, code: str, category: int) -> Cell:
    if code not in cultures.computed or category not in cultures.taxonomy.categories:
        raise Http404("The table has no such cell.")

    def tallies(counts: Counter[int]) -> list[Tally]:
        return [Tally(cultures.taxonomy.label(c), n) for c, n in counts.most_common(SHOWN)]

    view = cultures.counted(code)
    seen, known = view.has(category, AFTER), view.has(category, BEFORE)
    places, gained, lost = map(np.flatnonzero, (seen, seen & ~known, known & ~seen))
    changed = np.concatenate([gained, lost])
    changed = changed[~np.isin(changed, cultures.hidden)][:EXAMPLES]
    names = cultures.snapshot.frame["name"]
    return Cell(
        culture=code,
        category=cultures.taxonomy.label(category),
        local_name=local_name(cultures.taxonomy, category, code),
        places=len(places),
        gained=len(gained),
        lost=len(lost),
        at_home=tallies(view.count_among(gained, BEFORE.list.set_difference(AFTER))),
        instead=tallies(view.count_among(lost, AFTER.list.set_difference(BEFORE))),
        elsewhere={
            other: tallies(cultures.counted(other).count_among(places, AFTER))
            for other in cultures.computed
            if other != code and len(places)
        },
        examples={place: names[place] for place in changed.tolist()},
    )


def sides(cultures: Cultures, place: int) -> list[Side]:
    """Empty for a place that is newer than the run."""
    places = cultures.snapshot.frame
    if place >= places.height or place in cultures.hidden:
        raise Http404("There is no such place.")
    if place >= len(cultures.evidence.group):
        return []
    ledger, found = cultures.ledger, []
    for code in cultures.computed:
        view = cultures.view(code)
        case = int(view.case[place])
        ids = view.cases["categories"][case].to_list()
        state = "local" if code == places["country"][place] else "same"
        if view.steps[case]:
            state = "suggested"
        elif (ledger.decisions["place"].gather(ledger.standing_rows(code)) == place).any():
            state = "decided"
        spoken = [name for id in ids if (name := local_name(cultures.taxonomy, id, code))]
        why = reason(code, view.steps[case], cultures.name)
        found.append(Side(code, cultures.taxonomy.labels(ids), spoken, state, why))
    return found
