import polars as pl
from hypothesis import given, settings
from hypothesis import strategies as st

from modeling.functions.index import NameIndex
from modeling.functions.kinds import TABLE_SCHEMA, Keyword, Lookup, Pattern
from modeling.functions.matching import match
from modeling.functions.revision import Revision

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


def votes(matches):
    return [(place, matches.sets[n]) for place, n in zip(matches.place, matches.label, strict=True)]


@settings(max_examples=40)
@given(
    before=st.lists(places, min_size=3, max_size=6),
    changed=st.dictionaries(st.integers(0, 2), places, max_size=2),
    added=st.lists(places, max_size=2),
    old=spellings,
    new=st.none() | spellings,
)
def test_a_revised_index_finds_what_a_new_one_does(before, changed, added, old, new):
    earlier, new = NameIndex(frame_of(before), old), old if new is None else new
    held = {voter: match(earlier, function) for voter, function in FUNCTIONS.items()}
    now = frame_of([changed.get(n, place) for n, place in enumerate(before)] + added)

    revision, afresh = Revision(earlier, now, new), NameIndex(now, new)
    patched = revision.matches(FUNCTIONS, held)

    assert 3 in patched
    for voter, function in FUNCTIONS.items():
        found, expected = match(revision.index, function), match(afresh, function)
        assert votes(found) == votes(patched.get(voter, found)) == votes(expected)
        rows = found.place.argsort()
        assert [*map(list, found.spans(rows))] == [*map(list, expected.spans(rows))]
        assert votes(match(earlier, function)) == votes(held[voter])
