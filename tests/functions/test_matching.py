import numpy as np
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from modeling.errors import InputError
from modeling.functions import index as index_module
from modeling.functions import patterns
from modeling.functions.files import votes_from_objects
from modeling.functions.highlight import highlight
from modeling.functions.index import NameIndex
from modeling.functions.kinds import TABLE_SCHEMA, Keyword, Lookup, Pattern, Similarity
from modeling.functions.matching import match, match_all
from modeling.functions.votes import IMPORTED
from modeling.text import normalize, strip_accents
from tests.functions.samples import matched, places_of

UBND = {"ubnd": "ủy ban nhân dân"}


def keyword(*keywords, **options):
    return Keyword(labels=(1,), keywords=keywords, **options)


def pattern(text, **options):
    return Pattern(labels=(1,), pattern=text, **options)


@pytest.mark.parametrize(
    ("function", "hits", "misses"),
    [
        (keyword("bar"), ["Sky BAR", "bar-café", "Bar東京"], ["Barber", "Zanzibar", ""]),
        (keyword("sushi bar"), ["A Sushi  Bar"], ["Bar Sushi", "Sushi", "Bar"]),
        (keyword("寿司"), ["はま寿司本店"], ["寿 司"]),
        (keyword("약국"), ["온누리약국"], ["예약 국수"]),
        (keyword("กาแฟ"), ["ร้านกาแฟสด"], ["ร้านชา"]),
        (keyword("chợ"), ["Chợ Lớn", "Cho Lon"], ["Chó Cảnh", "Cho Thuê"]),
        (keyword("chợ", ignore_accents=True), ["Chó Cảnh", "Cho Thuê"], ["Chơi"]),
        (keyword("c++", "a.b", "(x"), ["C++ club", "A.B", "y (x)"], ["c", "axb", "x"]),
        (keyword("chùa", where="start"), ["Chùa Hà"], ["Chợ Chùa"]),
        (keyword("bank", exclude=("food bank",)), ["Bank of Food"], ["City Food Bank"]),
        (keyword("bar", exclude_names=("bar",)), ["Sky Bar"], ["BAR"]),
        (keyword("", "\u200b"), [], ["a", ""]),
        (pattern(r"^Hòa\b"), ["HOÀ Bình", "Hoa Binh"], ["Hoàng", "Hoa Mỹ", "An Hòa"]),
        (pattern(r"\D\d{2}$"), ["Cafe 24"], ["Cafe 247", "24"]),
        (pattern(r"ph[ởố] [à-ỹ]"), ["Phở Ý"], ["Phở A", "Phơ Ý"]),
        (pattern(r"^[A-C]\x4B"), ["bk", "AK 47"], ["dk"]),
        (pattern("（本店）"), ["寿司(本店)"], ["寿司本店"]),
        (pattern(r"café", ignore_accents=True), ["Cafe Đen"], ["Caffè"]),
    ],
)
def test_a_function_matches_as_a_reader_expects(function, hits, misses):
    assert matched(function, *misses, *hits) == hits


@pytest.mark.parametrize(
    "function",
    [keyword("ubnd xã"), keyword("uỷ ban nhân dân xã"), pattern(r"^ủy ban nhân dân xã\b")],
)
def test_short_and_full_forms_match_each_other(function):
    names = ["UBND xã An", "Ủy ban nhân dân xã An", "UBND xa An", "Uy ban nhan dan xa An"]
    assert matched(function, *names, "UBND xa Bình", abbreviations=UBND) == names


def test_a_spelled_out_word_keeps_its_accents_in_a_name_typed_without_any():
    names = ["TP Computer", "Pho 24"]
    assert matched(keyword("phở"), *names, abbreviations={"tp": "thành phố"}) == ["Pho 24"]


def test_a_pattern_still_sees_an_abbreviation_as_it_was_written():
    index = NameIndex(places_of("Ở UBND xã"), UBND)
    found = match(index, pattern(r"\bubnd\b"))
    marked = highlight(index.places["name"], *found.spans(np.array([0])), UBND)
    assert marked == [("Ở ", "UBND", " xã")]


@pytest.mark.parametrize(
    ("text", "reason"),
    [("(a", "unclosed group"), ("(?=a)", "look-around"), ("a|", "empty"), (r"\w{999}{99}", "much")],
)
def test_a_bad_pattern_is_explained(text, reason):
    with pytest.raises(InputError, match=reason):
        patterns.check(text)


def test_a_function_can_be_limited_to_countries_or_an_area_across_the_date_line():
    rows = [
        {"name": "bar fiji", "country": "FJ", "lat": -17.0, "lon": 179.0},
        {"name": "bar samoa", "country": "WS", "lat": -14.0, "lon": -172.0},
        {"name": "bar peru", "country": "PE", "lat": -12.0, "lon": -77.0},
        "bar nowhere",
    ]
    assert matched(keyword("bar", countries=("PE",)), *rows) == ["bar peru"]
    assert matched(keyword("bar", area=(170, -20, -170, 0)), *rows) == ["bar fiji", "bar samoa"]


def test_a_lookup_prefers_the_longest_name_and_the_row_for_the_country():
    rows = [
        ("Total", [1], []),
        ("Total", [2], ["US"]),
        ("Total Wine", [3], []),
        ("Zed", [4], ["DE"]),
    ]
    table = pl.DataFrame(rows, schema=TABLE_SCHEMA, orient="row")
    names = [("Total", "FR"), ("Total", "US"), ("Total Wine 5", "US"), ("Zed", "US"), ("Zed", None)]
    index = NameIndex(places_of(*({"name": n, "country": c} for n, c in names)))

    def votes(where):
        found = match(index, Lookup(rows=table, where=where))
        return {p: found.sets[label] for p, label in zip(found.place, found.label, strict=True)}

    assert votes("whole") == {0: (1,), 1: (2,), 4: (4,)}
    assert votes("start") == {0: (1,), 1: (2,), 2: (3,), 4: (4,)}


def test_a_model_votes_from_its_threshold_up():
    function = Similarity(
        labels=(1,), scores=np.array([0.2, 0.5, 0.9]), threshold=0.5, exclude=("c",)
    )
    assert matched(function, "a", "b", "c") == ["b"]


def test_a_retired_place_gets_no_vote():
    places = places_of(*[{"name": "Bar", "categories": [7]}] * 2)
    places = places.with_columns(retired=pl.Series([True, False]))
    objects = [{"kind": "keyword", "labels": ["bar"], "keywords": ["bar"]}]
    assert votes_from_objects(objects, places, {"bar": 5})["place"].to_list() == [1, 1]


def test_each_keyword_counts_a_place_once():
    index = NameIndex(places_of("bar bar pub", "pub", "bar x"))
    assert match(index, keyword("bar", "pub", "inn", exclude=("x",))).keyword_hits == [1, 2, 0]


def test_votes_keep_the_earliest_longest_match_and_imported_categories_vote_once():
    places = places_of({"name": "My  Sushi Bar", "country": "JP", "categories": [7]}, "Other")
    objects = [
        {"kind": "keyword", "labels": ["food"], "keywords": ["bar", "sushi", "sushi bar"]},
        {"kind": "crowd"},
        {"kind": "crowd", "countries": ["JP"]},
    ]
    votes = votes_from_objects(objects, places, {"food": 5})
    assert votes.rows() == [(0, IMPORTED, [7], 0, 0), (0, 1, [5], 3, 9)]


def reference(name, keywords, where, ignore_accents):
    """Substring search with a look at both neighbours."""

    def joined(left, right):
        return all(c.isalnum() and c not in "寿司" for c in (left, right))

    name, *keywords = normalize(pl.Series([name, *keywords]))
    bare_name, *bare_keywords = strip_accents(pl.Series([name, *keywords]))
    if ignore_accents or name == bare_name:
        name, keywords = bare_name, bare_keywords
    padded = f" {name} "
    spans = [
        (start, len(word))
        for word in filter(None, keywords)
        for start in range(len(name) if where == "anywhere" else 1)
        if name.startswith(word, start)
        and not joined(padded[start], word[0])
        and not joined(word[-1], padded[start + len(word) + 1])
    ]
    return min(spans, key=lambda span: (span[0], -span[1]), default=None)


PIECES = st.sampled_from(["a", "Á", "b", "đ", "d", "1", " ", " ", "-", "’", "寿", "司"])


@settings(derandomize=True, deadline=None, max_examples=80)
@given(
    names=st.lists(st.lists(PIECES, max_size=7).map("".join), min_size=4, max_size=10),
    keywords=st.lists(st.lists(PIECES, max_size=3).map("".join), min_size=1, max_size=5),
    where=st.sampled_from(["anywhere", "start"]),
    ignore_accents=st.booleans(),
)
def test_the_index_finds_what_a_plain_search_finds(names, keywords, where, ignore_accents):
    names = names + [a + b for a, b in zip(names, keywords, strict=False)]
    function = keyword(*keywords, where=where, ignore_accents=ignore_accents)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(index_module, "CANDIDATES_AT_ONCE", 5)
        found = match(NameIndex(places_of(*names)), function)
    spans = zip(*found.spans(np.arange(len(found.place))), strict=True)
    expected = {i: reference(n, keywords, where, ignore_accents) for i, n in enumerate(names)}
    assert dict(zip(found.place, spans, strict=True)) == {i: s for i, s in expected.items() if s}


@pytest.mark.parametrize("ignore_accents", [False, True])
def test_a_pattern_finds_among_many_names_what_it_finds_in_each_alone(ignore_accents):
    names = ["UBND xã", "Chợ Đêm", "cho dem", "x chợ", "Ủy ban nhân dân", "US$ 5"]
    crowd = [one for name in names for one in (name, *["zzz"] * 150)]
    many, few = (NameIndex(places_of(*some), UBND) for some in (crowd, names))
    for text in ("^ubnd x", "^ủy ban", r"\Achợ", "đêm$", r"chợ\z", "(?-m)^chợ", "[[:digit:]$] "):
        function = Pattern(labels=(1,), pattern=text, ignore_accents=ignore_accents)
        alone = match(few, function).place
        assert len(alone) and match(many, function).place.tolist() == (alone * 151).tolist(), text


@pytest.mark.parametrize("few_names", [2, 2000])
def test_functions_that_search_together_find_what_each_finds_alone(monkeypatch, few_names):
    names = ["Chợ Lớn 24", "Cho Lon", "UBND xã", "bar bar", "Sky Bar #1", "寿司 bar", "Hòa", ""]
    index = NameIndex(places_of(*({"name": name} for name in names)), UBND)
    texts = ["chợ", r"\bbar$", r"\d+", "^ủy ban", "^ubnd", "(?x) sky # a comment", "(?P<a>寿)", "#"]
    functions = [
        *(pattern(text, ignore_accents=bare) for text in texts * 3 for bare in (False, True)),
        *(keyword("bar", "sky bar", where=where) for where in ("anywhere", "start", "anywhere")),
        *(keyword("chợ", "xã"), keyword("none"), keyword("bar", "hoà", exclude=("sky",))),
    ]

    def said(found):
        spans = found.spans(np.arange(len(found.place)))
        return [*map(list, (found.place, *spans, found.keyword_hits))]

    alone = {voter: said(match(index, one)) for voter, one in enumerate(functions)}
    monkeypatch.setattr(patterns, "FEW_NAMES", few_names)
    together = match_all(index, dict(enumerate(functions)))
    assert {voter: said(found) for voter, found in together} == alone
