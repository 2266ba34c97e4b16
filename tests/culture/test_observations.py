"""What the culture paper observed, and the mistakes of its method that ours must not make."""

import polars as pl
import pytest

from modeling.culture.equivalence import Kind
from modeling.culture.evidence import computed_cultures
from modeling.culture.reasons import reason
from modeling.culture.settings import Ruling
from modeling.culture.swap import above, predict_for, swap
from tests.culture.world import ID, NAME, NUMBER, TREE

CULTURES = ["BR", "FR", "GR", "JP", "TR", "US"]


def test_an_asian_restaurant_in_paris_is_ramen_to_japan(built):
    assert built.sees("JP", "La Table du Ramen") == ["Ramen"]
    assert built.sees("FR", "La Table du Ramen") == ["Asian"]
    assert "Ramen" in built.why("JP", "La Table du Ramen")


@pytest.mark.parametrize("name", ["Le Petit Wok", "Chez Marcel"])
def test_a_lumping_is_undone_only_where_the_name_tells(built, name):
    assert built.sees("JP", name) == ["Asian"]


def test_france_lumps_ramen_and_sushi_together(built):
    kinds = [built.learned("FR", source, "Asian").kind for source in ("Ramen", "Sushi")]
    assert kinds == [Kind.LUMPING, Kind.LUMPING]
    assert ID["Sushi"] not in built.counts("FR")


def test_a_churrascaria_is_a_bbq_joint_in_the_us_and_the_other_way_round(built):
    assert built.sees("US", "Gaucho Grill") == ["BBQ Joint"]
    assert built.sees("BR", "Smoky Barbecue") == ["Churrascaria"]


def test_an_equivalence_carries_its_evidence(built):
    one = built.learned("BR", "BBQ Joint", "Churrascaria")
    assert (one.kind, one.places, one.agreeing, one.kept) == (Kind.RENAMING, 25, 25, 0)
    assert all("Grill" in name or "Barbecue" in name for name in one.examples)
    assert built.why("BR", "Smoky Barbecue") == (
        "In Brazil, 100% of 25 places named like BBQ Joint are Churrascaria, "
        "and none are BBQ Joint."
    )


def test_the_us_prefers_coffee_shop_to_cafe(built):
    assert built.learned("US", "Café", "Coffee Shop").kind == Kind.PREFERENCE
    assert built.sees("US", "Flore Espresso") == ["Coffee Shop"]
    assert built.sees("GR", "Flore Espresso") == ["Café"]


def test_a_category_that_is_merely_common_is_not_suggested(built):
    assert built.gains("US")[ID["Pizza"]] == 0
    assert built.sees("US", "Corner Bakery") == ["Bakery"]


@pytest.mark.parametrize("culture", CULTURES)
def test_no_culture_is_offered_a_category_that_it_never_uses(built, culture):
    view = built.view(culture)
    added = view.suggestions.select(pl.col("categories").list.set_difference("before"))
    offered = set(added.to_series().explode().drop_nulls())
    assert offered
    assert all(view.translator.usage.uses(culture, category) for category in offered)


def test_meyhane_and_takoyaki_fall_back_to_the_nearest_ancestor_in_use(built):
    assert built.sees("US", "Agora Meyhanesi") == ["Turkish"]
    assert built.sees("US", "Dotonbori Takoyaki") == ["Japanese"]
    assert built.sees("FR", "Dotonbori Takoyaki") == ["Japanese"]


def test_a_category_that_the_taxonomy_limits_stays_in_its_countries(built):
    limits = [(ID["Japanese"], ("JP",)), (ID["Coffee Shop"], ("GR",))]
    assert built.sees("US", "Dotonbori Takoyaki", limits=limits) == ["Asian"]
    assert "taxonomy" in built.why("US", "Dotonbori Takoyaki", limits=limits)
    assert built.sees("US", "Flore Espresso", limits=limits) == ["Café"]


def test_one_rejection_parts_souvlaki_and_kebab_in_every_culture(built):
    assert built.sees("GR", "Ali Pita") == ["Souvlaki"]
    assert built.sees("TR", "Plaka Pita") == ["Kebab"]
    rulings = [Ruling("GR", ID["Kebab"], ID["Souvlaki"], confirmed=False)]
    assert "Souvlaki" not in built.sees("GR", "Ali Pita", rulings=rulings)
    for culture in CULTURES:
        assert "Kebab" not in built.sees(culture, "Plaka Pita", rulings=rulings)


def test_a_place_with_no_categories_gets_the_cultures_own_word(built):
    assert built.sees("BR", "Unlisted Barbecue") == ["Churrascaria"]
    assert built.sees("FR", "Unlisted Barbecue") == ["BBQ Joint"]


@pytest.mark.parametrize("plain", [False, True])
def test_new_places_are_predicted_in_the_cultures_words(built, model_run, plain):
    new = pl.DataFrame({"name": ["Nova Grill", "Yeni Meyhanesi"], "country": ["US", None]})

    def predicted(culture):
        model = model_run.model
        found = predict_for(
            built.translator(culture),
            model,
            new,
            model.encode(new),
            model.predict(new),
            TREE.most_specific,
            plain=plain,
        )
        return [[NAME[id] for id in ids] for ids in found["categories"]]

    assert predicted("BR")[0] == ["Churrascaria"]
    assert predicted("TR") == [["BBQ Joint"], ["Meyhane"]]
    assert predicted("US")[1] not in ([], ["Meyhane"])


def test_every_suggestion_has_a_reason(built):
    for culture in ("BR", "FR", "JP", "US"):
        view = built.view(culture)
        places = view.suggestions["place"].to_list()
        assert places and all(reason(culture, view.translation(p).steps, NAME.get) for p in places)


def test_the_plain_swap_accepts_more_categories_than_a_run_stores(model_run):
    place = model_run.places.head(1).with_row_index("place")
    predicted = swap(model_run.model, place, "JP", None, plain=True)
    assert len(above(predicted, sorted, threshold=0)["categories"][0]) > 5


def test_the_plain_swap_needs_no_equivalences(rebuilt):
    swapped = rebuilt(method="swap")
    assert swapped.evidence.equivalences == []
    assert swapped.sees("BR", "Smoky Barbecue") == ["Churrascaria"]
    assert swapped.gains("JP")[ID["Ramen"]] > 0
    assert "model" in swapped.why("BR", "Smoky Barbecue")


def test_shuffled_countries_have_no_conventions(rebuilt, model_run):
    shuffled = rebuilt(country=pl.col("country").shuffle(seed=1))
    places = pl.concat(shuffled.view(c).suggestions for c in computed_cultures(shuffled.folder))
    assert places["place"].n_unique() <= 0.01 * model_run.places.height


def test_a_run_covers_the_countries_with_200_labelled_places(built):
    assert computed_cultures(built.folder) == CULTURES


def test_a_small_country_is_covered_on_request_and_a_tiny_one_never(rebuilt):
    asked = rebuilt(cultures=["pt", "Sweden"])
    assert (asked.evidence.asked, computed_cultures(asked.folder)) == (["PT", "SE"], ["PT"])


def test_a_cultures_own_places_get_no_suggestions_from_it(built, model_run):
    places = built.view("FR").suggestions["place"]
    assert NUMBER["Gaucho Grill"] in places
    assert "FR" not in model_run.places["country"].gather(places)


def relabel(country, words, category):
    chosen = (pl.col("country") == country) & pl.col("name").str.contains(words)
    return pl.when(chosen).then(pl.lit([ID[category]], pl.List(pl.Int32)))


def test_a_split_follows_the_name(rebuilt, model_run):
    # Only Japan tells Ramen from Sushi: everyone else says Asian.
    fine = pl.col("categories").list.set_intersection([ID["Ramen"], ID["Sushi"]]).list.len() > 0
    asian = pl.lit([ID["Asian"]], pl.List(pl.Int32))
    split = rebuilt(
        categories=pl.when(fine, pl.col("country") != "JP").then(asian).otherwise("categories")
    )
    assert split.learned("JP", "Asian", "Ramen").kind == Kind.SPLIT
    assert split.sees("JP", "La Table du Ramen") == ["Ramen"]
    assert split.sees("JP", "Le Petit Wok") == ["Asian"]
    assert split.why("JP", "La Table du Ramen").endswith("with “ramen” in the name are Ramen.")
    assert ID["Ramen"] not in split.counts("US")


def test_a_split_between_unrelated_categories_is_not_taken_for_a_renaming(rebuilt, model_run):
    split = rebuilt(categories=relabel("GR", "Bakery", "Pastry Shop").otherwise("categories"))
    assert split.learned("GR", "Bakery", "Pastry Shop").kind == Kind.SPLIT
    changed = split.view("GR").suggestions.filter(pl.col("before").list.contains(ID["Bakery"]))
    assert model_run.places["name"].gather(changed["place"]).str.contains("Bakery").all()
    assert split.sees("GR", "Corner Bakery") == ["Pastry Shop"]


def test_a_name_supports_a_finer_category_where_no_equivalence_is_known(rebuilt, model_run):
    # Outside Japan only one name says ramen, which is too few to learn from.
    others = (pl.col("country") != "JP") & pl.col("name").str.contains("Ramen|Menya")
    unlabelled = others & (pl.col("name") != "La Table du Ramen")
    sparse = rebuilt(
        categories=pl.col("categories").list.head(pl.when(unlabelled).then(0).otherwise(1))
    )
    assert sparse.learned("JP", "Asian", "Ramen") is None
    assert sparse.sees("JP", "La Table du Ramen") == ["Ramen"]


@pytest.mark.parametrize(
    "columns",
    [
        {"country": pl.lit(None, pl.String)},
        {"country": pl.lit("VN")},
        {"categories": pl.col("categories").list.head(0)},
        {"name": pl.lit("123")},
    ],
    ids=["no countries", "one country", "no categories", "names without words"],
)
def test_nothing_is_learned_from_nothing(rebuilt, columns):
    assert rebuilt(**columns).evidence.equivalences == []
