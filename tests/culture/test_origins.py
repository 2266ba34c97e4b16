"""France calls ramen and sushi Asian. What were its places?"""

import polars as pl

from modeling.culture.equivalence import Equivalence, Kind
from modeling.culture.origins import find_origins
from tests.culture.world import ID, NAME

LUMPING = [Equivalence("FR", ID[name], ID["Asian"], Kind.LUMPING, 1) for name in ("Ramen", "Sushi")]
ABROAD = [
    ("{} Ramen", "US", ["Ramen"]),
    ("{} Sushi", "US", ["Sushi"]),
    ("{} Wok", "US", ["Asian"]),
]


def origin_of(name, *more, also=()):
    """Each of `more` is 30 places, with a number for the {} in their name."""
    rows = [(name, "FR", ["Asian", *also])]
    rows += [(text.format(n), *rest) for text, *rest in [*ABROAD, *more] for n in range(30)]
    places = pl.DataFrame(
        [(text, country, [ID[one] for one in said]) for text, country, said in rows],
        {"name": pl.String, "country": pl.String, "categories": pl.List(pl.Int32)},
        orient="row",
    ).with_row_index("place")
    found = find_origins(places, places, LUMPING).filter(place=0)
    return [NAME[source] for source in found["source"]]


def test_a_name_that_tells_nothing_has_no_origin():
    assert origin_of("Léty") == origin_of("") == []


def test_another_category_of_the_place_tells_where_the_name_does_not():
    assert origin_of("Léty", ("{}", "US", ["Ramen", "Café"]), also=["Café"]) == ["Ramen"]


def test_a_local_word_is_learned_from_the_local_names_that_outsiders_can_read():
    others = [("{} Sushi", "FR", ["Asian"]), ("{} Wok", "FR", ["Asian"])]
    assert origin_of("Côtelyp", *others, ("{} Ramen", "FR", ["Asian"])) == []
    assert origin_of("Côtelyp", *others, ("{} Côtelyp Ramen", "FR", ["Asian"])) == ["Ramen"]


def test_kanji_and_kana_are_read_as_the_words_that_the_world_has_borrowed():
    assert origin_of("銀座寿司") == ["Sushi"]
    assert origin_of("横浜らーめん") == ["Ramen"]
