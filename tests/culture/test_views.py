from collections import Counter

import numpy as np
import polars as pl
from hypothesis import given, settings
from hypothesis import strategies as st

from modeling.culture.cases import Cases, Census, Groups
from modeling.culture.equivalence import Equivalence, Kind
from modeling.culture.evidence import Evidence
from modeling.culture.rulebook import Rulebook
from modeling.culture.settings import Rules, Ruling
from modeling.culture.tally import Decisions, Tally
from modeling.culture.translation import Case, Translator
from modeling.culture.usage import Usage
from modeling.culture.view import View
from modeling.tree import Tree

TREE = Tree({1: None, 2: 1, 3: 1, 4: 2, 5: None})
SIZE, SET = 8, pl.List(pl.Int32)
SETS = pl.Schema({"place": pl.UInt32, "categories": SET})

categories = st.sampled_from(list(TREE.parents))
countries = st.sampled_from(["BR", "JP", "US"])
sets = st.lists(categories, min_size=1, max_size=2).map(TREE.most_specific)
pairs = st.tuples(countries, st.permutations(list(TREE.parents))).map(lambda p: (p[0], *p[1][:2]))
some_places = st.dictionaries(st.integers(0, SIZE - 1), st.none() | sets, max_size=3)
rulings = st.lists(
    st.builds(lambda pair, yes: Ruling(*pair, yes), pairs, st.booleans()), max_size=3
)


def frame_of(labels):
    return pl.DataFrame(list(labels.items()), SETS, orient="row")


def cases_of(places):
    """From a country, categories and the swap's answer for each place."""
    country, known, swapped = zip(*places, strict=True)
    groups = pl.DataFrame({"country": country, "categories": pl.Series(known, dtype=SET)})
    numbers = np.arange(SIZE, dtype=np.uint32)
    evidence = Evidence("", [], {}, [], None, groups.with_columns(origins=None), numbers)
    differences = pl.DataFrame({"place": numbers, "swapped": pl.Series(swapped, dtype=SET)})
    differences = differences.drop_nulls().with_columns(named=None, confidence=pl.lit(0.5))
    return Cases.of(Groups.of(evidence), differences)


@settings(max_examples=150)
@given(
    places=st.lists(st.tuples(countries, sets, st.none() | sets), min_size=SIZE, max_size=SIZE),
    learned=st.lists(st.tuples(pairs, st.sampled_from(Kind), st.booleans()), max_size=4),
    used=st.lists(st.tuples(countries, categories, st.integers(1, 200)), min_size=1, max_size=9),
    history=st.lists(st.tuples(some_places, rulings), min_size=1, max_size=3),
    decided=some_places,
    retired=st.sets(st.integers(0, SIZE - 1), max_size=2),
)
def test_a_view_that_follows_changes_says_what_each_place_translates_to(
    places, learned, used, history, decided, retired
):
    learned = [Equivalence(*pair, kind, 0.9, exclusive=only) for pair, kind, only in learned]
    usage = Usage(pl.DataFrame(used, ["country", "category", "names"], orient="row"), TREE)
    view = View.of(cases_of(places), Translator("JP", Rulebook(learned, Rules()), usage, TREE))
    labels = {}
    for relabelled, ruled in history:
        view.suggestions  # noqa: B018 (so that the next view may take them over)
        rulebook, labels = Rulebook(learned, Rules(tuple(ruled))), labels | relabelled
        view = view.following(view.cases.groups.relabelled(frame_of(relabelled)), rulebook)

    afresh, suggested, gains = Translator("JP", rulebook, usage, TREE), {}, Counter()
    for place, (country, known, swapped) in enumerate(places):
        local = labels.get(place) or known
        said = afresh.translate(Case(country, local, swapped=swapped if local == known else None))
        if said.steps and country != "JP":
            suggested[place] = said.categories
        assert view.translation(place) == (said if place in suggested else None)
        if place not in retired:
            gains.update(decided.get(place, suggested.get(place)) or local)
            gains.subtract(local)
    assert dict(view.suggestions.select("place", "categories").rows()) == suggested
    census = Census(view.cases.groups, ~np.isin(range(SIZE), list(retired)))
    tally = Tally(view, census, Decisions(frame_of(decided)))
    assert tally.differences() == gains
    assert tally.suggestions() == len(suggested.keys() - decided.keys() - retired)
