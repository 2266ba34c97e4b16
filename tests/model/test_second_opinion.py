import numpy as np
import pytest

from modeling.evidence import Evidence
from modeling.functions.files import votes_from_objects
from modeling.keywords import first_matches
from modeling.label_model import weak_labels
from modeling.network.context import discretize
from modeling.second_opinion import AFTER_IMPORTS, AFTER_VOTES, SecondOpinion
from tests.model.towns import BANK, IDS, TREE, decisions, keyword, places_of


@pytest.mark.parametrize(("imported", "by_votes"), [(0, 1), (3, 0.25), (4, 0)])
def test_the_network_counts_for_less_the_more_labels_come_from_votes_alone(imported, by_votes):
    rows = [(f"bank {name}", [BANK] if n < imported else []) for n, name in enumerate("abcd")]
    places = places_of([*rows, ("zed", [])])
    votes = votes_from_objects([keyword("bank", "bank")], places, IDS)
    weak = weak_labels(votes, TREE)
    evidence = Evidence.gather(places, weak, weak.labels, decisions({}), np.zeros(5, bool), TREE)
    known = discretize(places).with_columns(
        places["name"], *first_matches(places["name"], votes), label=0, weight=1.0, decided=False
    )
    second = SecondOpinion(places["name"], known.head(4), evidence, seed=0)
    expected = np.interp(by_votes, [0, 1], [AFTER_IMPORTS[0], AFTER_VOTES[0]])
    assert second.network_weight == pytest.approx(expected)
    assert [odds.shape for odds in second.log_odds(np.array([4]), np.array([0]))] == [(1,)]
