import numpy as np
import polars as pl
import pytest

from modeling.functions.files import votes_from_objects
from modeling.keywords import first_matches
from modeling.naive_bayes import NaiveBayes
from modeling.network.context import discretize
from tests.model.towns import IDS, keyword, places_of


def likeliest(labels, *names, leads=None):
    known = pl.DataFrame({"name": list(labels), "label": list(labels.values())})
    known = known.hstack(discretize(known)).with_columns(
        weight=1.0, decided=False, remainder=None, leads=pl.lit(leads, pl.Boolean)
    )
    bayes = NaiveBayes(known, sets=2, seed=0)
    return [odds.argmax() for odds in bayes.log_odds(pl.Series(names), np.arange(2))]


def test_a_word_counts_with_or_without_accents_and_an_unknown_one_leaves_the_commonest_set():
    labels = {"hotel sao": 0, "hotel mai": 0, "hotel lan": 0, "shop giày": 1, "shop giày an": 1}
    assert likeliest(labels, "giày", "giay", "zed", "") == [1, 1, 0, 0]


def test_later_words_count_less_where_keywords_start_names():
    labels = {"a shoes": 0, "b rose": 1, "c lily": 1, "d e": 0}
    assert likeliest(labels, "shoes lily rose", leads=False) == [1]
    assert likeliest(labels, "shoes lily rose", leads=True) == [0]


def test_a_rare_keyword_weighs_more_than_a_common_one():
    places = places_of([(name, []) for name in ["zed", "tin museum", *["bank of tin"] * 50]])
    functions = [keyword("bank", "bank"), keyword("museum", "museum")]
    found = first_matches(places["name"], votes_from_objects(functions, places, IDS))
    assert found[:3].drop("rarity").rows() == [(None, None), ("tin", False), ("of tin", True)]
    assert found["rarity"][1] > found["rarity"][0] == 1 > found["rarity"][2]
    assert found["rarity"].mean() == pytest.approx(1)
