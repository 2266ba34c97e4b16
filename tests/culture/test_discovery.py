"""What looks like a convention and is none, and conventions that are hard to see."""

import polars as pl
import pytest

from modeling.culture.build import Study, with_votes
from modeling.culture.chains import chains
from modeling.culture.settings import CultureSettings
from tests.culture.world import ID, NAME, PATH, TREE, numbered, world

WORDS = [a + b + c for a in ("Bu", "Do", "Fi", "Ga", "Lu") for b in "dlnv" for c in ("o", "ux")]


def world_with(*groups):
    """Each group is (country, a name with {} for a word of its own, category, places)."""
    added = [
        {"name": name.format(word), "country": country, "categories": PATH[category]}
        for country, name, category, size in groups
        for word in WORDS[:size]
    ]
    return numbered(pl.concat([world(), pl.DataFrame(added)], how="diagonal"))


def learn(places):
    return Study(places, places, TREE, None, 0).learn(CultureSettings())


def learned(places, country):
    found = learn(places).equivalences
    return {(NAME[one.source], NAME[one.target]) for one in found if one.culture == country}


@pytest.mark.parametrize(
    ("names", "count"),
    [
        (["Burger Barn Soho", "Burger Barn Kew Road", "BURGER BARN #12"], 1),
        (["Subway - Soho", "Subway (Kew)", "Subway"], 1),
        (["Lidl", "Lidl", "Lidl Mitte", "Lidl Pankow"], 1),
        (["すき家 新宿店", "すき家 渋谷店", "すき家", "すき家"], 1),
        (["はま寿司新宿店", "はま寿司渋谷店"], 1),
        (["Farmacia Rossi", "Farmacia Neri", "Farmacia"], 3),
        (["Nhà hàng Sen", "Nhà hàng Mai", "Chuỗi nhà hàng Lan", "Khu nhà hàng Đào"], 4),
        (["", "?", "!"], 3),
    ],
)
def test_branches_are_one_chain_and_namesakes_are_not(names, count):
    assert chains(pl.DataFrame({"name": names, "country": "GB"})).n_unique() == count


def test_one_chain_with_many_branches_is_no_convention():
    assert learned(world_with(("TR", "{} Bakery", "Pastry Shop", 40)), "TR")
    assert not learned(world_with(("TR", "Sultan Bakery {}", "Pastry Shop", 40)), "TR")


def test_a_word_with_another_meaning_there_is_no_convention():
    # Only Turkey and this Brazil have the category, and nothing ties it to cafés.
    places = world_with(("BR", "{} Espresso", "Meyhane", 40))
    assert ("Café", "Meyhane") not in learned(places, "BR")


def test_a_finer_category_that_another_word_explains_is_no_split():
    places = world_with(
        ("TR", "{} Baklava Bakery", "Pastry Shop", 36), ("TR", "{} Bakery", "Bakery", 40)
    )
    assert not learned(places, "TR")


def test_places_that_stop_at_an_ancestor_are_no_split():
    assert not learned(world_with(("TR", "{} Pizzeria", "Food", 20)), "TR")


def test_votes_teach_only_where_people_have_labelled_little():
    places = world_with(*((country, "{} Grill", "Food", 40) for country in ("BR", "PT")))
    voted = places.with_row_index("place").tail(80)
    votes = voted.select(
        "place", categories=pl.lit([ID["BBQ Joint"]], pl.List(pl.Int32)), kept=True
    )
    bare = pl.col("categories").list.head(pl.when(pl.col("id").is_null()).then(0).otherwise(1))
    labelled = learn(with_votes(places.with_columns(bare), votes)).labelled
    assert (labelled["BR"], labelled["PT"]) == (241, 100)


def test_an_own_word_is_found_although_most_of_a_countrys_places_have_it():
    vague = [("PT", f"{{}}{ending}", "Pastry Shop", 40) for ending in "bcdfghjk"]
    places = world_with(("PT", "{} Bakery", "Pastry Shop", 6), *vague)
    assert ("Bakery", "Pastry Shop") in learned(places, "PT")


def test_an_unrelated_category_that_has_vanished_joins_a_lumping():
    bakeries = [("FR", f"{{}}{ending} Bakery", "Bakery", 40) for ending in "bcd"]
    places = world_with(("FR", "{} Sushi", "Asian", 40), ("FR", "{} Pita", "Asian", 8), *bakeries)
    kebabs = pl.col("categories").list.contains(ID["Kebab"]) & (pl.col("country") == "FR")
    assert ("Kebab", "Asian") in learned(places.filter(~kebabs), "FR")
