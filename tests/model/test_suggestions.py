import numpy as np
import polars as pl

from tests.model.towns import (
    BANK,
    FOOD,
    HOTEL,
    MUSEUM,
    OWNERS,
    PIZZA,
    RAMEN,
    keyword,
    run,
    suggested,
    town,
)

FUNCTIONS = [
    keyword("pizzeria", "pizza"),
    keyword("ramen", "ramen"),
    keyword("bank", "bank"),
    keyword("hotel", "hotel"),
]


def test_a_wrong_import_is_found_although_it_was_trained_on():
    result = run([("hotel zed", [BANK]), ("pizzeria quux", [MUSEUM]), *town(40)])
    assert suggested(result) == {0: [HOTEL], 1: [PIZZA]}


def test_a_name_that_says_nothing_keeps_even_a_rare_category():
    vague = [(owner, [HOTEL if number % 4 else BANK]) for number, owner in enumerate(OWNERS[60:])]
    found = suggested(run([("Zyxx", [MUSEUM]), ("Qwrp", [RAMEN]), *vague, *town(40)]))
    assert 0 not in found
    assert 1 not in found


def test_a_likeness_of_spelling_is_not_enough_to_overturn_a_good_import():
    alike = [("Hotelling", [MUSEUM]), ("Ramenez", [BANK]), ("Banksy", [HOTEL])]
    others = [(owner, [[BANK], [HOTEL], [MUSEUM]][n % 3]) for n, owner in enumerate(OWNERS[60:])]
    result = run([("hotel zed", [BANK]), *alike, *others, *town(40)])
    unsure = result.suggestions.filter(pl.col("confidence") < 0.5)
    assert suggested(result)[0] == [HOTEL]
    assert set(unsure["place"]) <= {0}


def test_a_branch_is_corrected_by_the_rest_of_its_chain():
    chain = [("Zyxx", [BANK])] + [("Zyxx", [PIZZA])] * 12
    assert suggested(run([*chain, *town()])) == {0: [PIZZA]}


def test_two_namesakes_that_differ_both_keep_their_category():
    assert suggested(run([("Zyxx", [BANK]), ("Zyxx", [HOTEL]), *town()])) == {}


def test_a_parent_category_is_refined_where_the_name_allows():
    assert suggested(run([("ramen zed", [FOOD]), ("Zyxx", [FOOD]), *town(40)])) == {0: [RAMEN]}


def test_a_function_outvotes_an_import_in_a_project_too_small_to_learn_from():
    rows = [("Museum of Tin", [BANK]), ("Luna", [HOTEL]), ("Sole", [BANK])]
    assert suggested(run(rows, [keyword("museum", "museum")])) == {0: [MUSEUM]}


def test_a_coarse_function_takes_no_detail_away():
    rows = [("ramen zed", [RAMEN, HOTEL]), *town()]
    assert suggested(run(rows, [keyword("ramen", "food"), keyword("pizzeria", "food")])) == {}


def test_imports_that_are_often_wrong_give_way_to_functions():
    rows, random = town(40), np.random.default_rng(0)
    mistakes = [[BANK], [HOTEL], [PIZZA], [BANK, HOTEL]]
    noisy = [
        (name, mistakes[random.integers(4)] if random.random() < 0.6 else true)
        for name, true in rows
    ]
    wrong = {place: true for place, (_, true) in enumerate(rows) if noisy[place][1] != true}
    assert suggested(run(noisy, FUNCTIONS)) == wrong


def test_imports_that_are_often_wrong_are_mostly_fixed_without_functions():
    rows, random = town(144), np.random.default_rng(0)
    noisy = [
        (name, rows[random.integers(4)][1] if random.random() < 0.5 else true)
        for name, true in rows
    ]
    found = suggested(run(noisy, epochs=6))
    right = [found.get(place, noisy[place][1]) == true for place, (_, true) in enumerate(rows)]
    assert np.mean(right) > 0.8


def test_a_confusion_seen_on_covered_places_is_undone_on_the_others():
    covered = [(f"hotel suites {owner}", [BANK]) for owner in OWNERS[:60]]
    others = [row for row in town(40) if row[1] != [HOTEL]]
    found = suggested(run([("Zed Suites", [BANK]), *covered, *others], FUNCTIONS))
    assert found == {place: [HOTEL] for place in range(61)}
