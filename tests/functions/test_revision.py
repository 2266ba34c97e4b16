import numpy as np
import polars as pl
from hypothesis import given, settings
from hypothesis import strategies as st

from modeling.functions.analysis import Tally
from modeling.functions.index import NameIndex
from modeling.functions.kinds import TABLE_SCHEMA, Keyword, Lookup, Pattern
from modeling.functions.matching import match
from modeling.functions.revision import Names
from modeling.tree import Tree

WORDS = ["đh", "dh", "đại học", "Dai", "học", "st", "St.", "street", "寿司", "bar"]
SCHEMA = {"name": str, "country": str, "retired": bool}
phrases = st.lists(st.sampled_from(WORDS), max_size=3).map(" ".join)
places = st.tuples(phrases, st.sampled_from(["VN", None]), st.booleans())
spellings = st.dictionaries(st.sampled_from(["đh", "dh", "st"]), st.sampled_from(WORDS), max_size=3)
FUNCTIONS = dict(
    enumerate(
        [
            Keyword(labels=(1,), keywords=("đại học", "司")),
            Keyword(labels=(1,), keywords=("st",), where="start"),
            Keyword(labels=(1,), keywords=("bar", "học"), exclude=("dh",), countries=("VN",)),
            Pattern(labels=(1,), pattern=r"\bhọc$|^street"),
            Pattern(labels=(2,), pattern=r"st\b", exclude_names=("st",)),
            Lookup(
                rows=pl.DataFrame(
                    [("bar", [1], []), ("street", [2], [])], TABLE_SCHEMA, orient="row"
                ),
                where="anywhere",
            ),
        ]
    )
)


def frame_of(rows):
    return pl.DataFrame(rows, SCHEMA, orient="row").with_columns(lat=0.0, lon=0.0)


def said(matches):
    sets, spans = [matches.sets[n] for n in matches.label], matches.spans(matches.place.argsort())
    return [*map(list, (matches.place, sets, *spans, matches.keyword_hits))]


def votes(tally):
    sets = [tally.sets[n] for n in tally.label]
    return list(tally.place), list(tally.voter), sets, tally.by_function


changes = st.tuples(
    st.dictionaries(st.integers(0, 7), places, max_size=2),
    st.lists(places, max_size=2),
    st.none() | spellings,
)


@settings(max_examples=15)
@given(
    st.lists(places, min_size=8, max_size=8), spellings, st.lists(changes, min_size=1, max_size=5)
)
def test_revised_names_find_what_a_new_index_does(rows, spelling, steps):
    rows = rows + [("", None, False)] * 30  # or else it would rather start again
    tree, names = Tree({1: None, 2: None}), Names.of(NameIndex(frame_of(rows), spelling))
    tally = Tally.of(len(rows), names.match_all(FUNCTIONS), tree)

    for changed, added, respelling in steps:
        rows = [changed.get(n, place) for n, place in enumerate(rows)] + added
        spelling = spelling if respelling is None else respelling
        revision = names.revised(frame_of(rows), spelling, np.array(list(changed), int))
        names, holding = revision.names, revision.holding(FUNCTIONS)
        again = {voter: one for voter, one in FUNCTIONS.items() if voter not in holding}
        found = names.match_all(again) | revision.matches(holding)
        tally = tally.revised(len(rows), found, tree, again, revision.changed.places)

        afresh = NameIndex(frame_of(rows), spelling)
        expected = {voter: match(afresh, function) for voter, function in FUNCTIONS.items()}
        assert 3 in holding
        assert votes(tally) == votes(Tally.of(len(rows), expected, tree))
        for voter, function in FUNCTIONS.items():
            assert said(names.match(function)) == said(expected[voter])
    for voter, function in FUNCTIONS.items():
        assert said(match(names.index, function)) == said(expected[voter])
