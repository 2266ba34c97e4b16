import json
import random

import numpy as np
import polars as pl
import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st

from modeling.functions.votes import IMPORTED, SCHEMA
from modeling.label_model import weak_labels
from modeling.tree import Tree

FOOD, RAMEN, BAR, PIZZA = 1, 2, 3, 4
TREE = Tree(dict.fromkeys(range(400)) | {RAMEN: FOOD})


def votes_of(*rows):
    """(place, voter, categories), with an optional start and length."""
    return pl.DataFrame([(*row, 0, 0)[:5] for row in rows], schema=SCHEMA, orient="row")


def labels_of(frame):
    return dict(frame.select("place", "categories").rows())


def crowd(accuracies, classes=5, places=3000):
    """Voters who each label most places, and are right by the given chances."""
    rng = np.random.default_rng(0)
    truth = rng.integers(classes, size=places)
    rows = []
    for voter, accuracy in enumerate(accuracies, 1):
        error = (rng.random(places) > accuracy) * rng.integers(1, classes, size=places)
        voted = (truth + error) % classes + 10
        rows += [(p, voter, [voted[p]]) for p in np.flatnonzero(rng.random(places) < 0.7)]
    return votes_of(*rows), truth + 10


def right(labels, truth):
    return labels["categories"].list.first().to_numpy() == truth[labels["place"]]


@pytest.mark.parametrize("classes", [5, 300])
def test_accuracies_are_learned_without_any_labels(classes):
    accuracies = [0.55, 0.65, 0.95, 0.8]
    votes, truth = crowd(accuracies, classes)
    result = weak_labels(votes, TREE)
    assert [result.accuracies[v] for v in (1, 2, 3, 4)] == pytest.approx(accuracies, abs=0.08)
    assert right(result.labels, truth).mean() > right(result.by_method["majority"], truth).mean()


def test_confidence_is_close_to_the_share_that_is_right():
    votes, truth = crowd([0.55, 0.65, 0.95, 0.8])
    labels = weak_labels(votes, TREE).labels
    for part in (labels.filter("kept"), labels.filter(~pl.col("kept"))):
        assert part["confidence"].mean() == pytest.approx(right(part, truth).mean(), abs=0.07)


def test_a_function_that_matches_at_random_takes_the_blame_itself():
    imported = [(p, IMPORTED, [10 + p % 10]) for p in range(5000)]
    good = [(p, 1 + p % 10, [10 + p % 10], 0, 4) for p in range(0, 5000, 3) if p % 10 < 4]
    junk = [(p, 9, [19], 5, 3) for p in range(0, 5000, 7)]
    accuracies = weak_labels(votes_of(*imported, *good, *junk), TREE).accuracies
    assert accuracies[9] < 0.3
    assert min(accuracies[IMPORTED], accuracies[1]) > 0.8


def test_a_keyword_is_not_blamed_for_more_than_its_contradictions():
    others = [(p, 1 + p % 10, [10 + p % 5], 0, 4) for p in range(8000)]
    bars = [(p, 20 + p % 2, [BAR], 0, 3) for p in range(8000, 8400)]
    in_bars, alone = range(8000, 8060, 2), range(8400, 8670)
    shops = [(p, 25, [10], 9, 4) for p in (*in_bars, *alone)]
    accuracies = weak_labels(votes_of(*others, *bars, *shops), TREE).accuracies
    assert accuracies[25] == pytest.approx(len(alone) / len(shops), abs=0.01)


def test_no_votes_give_no_labels():
    result = weak_labels(votes_of(), TREE)
    assert result.labels.is_empty()
    assert json.loads(json.dumps(result.summary()))["categories"] == []


def test_the_imported_categories_alone_are_all_kept():
    result = weak_labels(votes_of((0, IMPORTED, [BAR]), (5, IMPORTED, [FOOD, PIZZA])), TREE, cut=1)
    assert labels_of(result.labels.filter("kept")) == {0: [BAR], 5: [FOOD, PIZZA]}
    assert result.without_imported.is_empty()


def test_the_fuller_of_two_agreeing_votes_wins():
    result = weak_labels(votes_of((0, 1, [FOOD]), (0, 2, [RAMEN]), (0, 3, [BAR])), TREE)
    assert [labels_of(labels) for labels in result.by_method.values()] == [{0: [RAMEN]}] * 2


def test_categories_that_are_imported_together_are_joined_rather_than_rivals():
    imported = [(p, IMPORTED, [FOOD, PIZZA] if p < 6 else [FOOD]) for p in range(9)]
    result = weak_labels(votes_of(*imported, (20, 1, [FOOD]), (20, 2, [PIZZA])), TREE)
    assert labels_of(result.labels)[20] == [FOOD, PIZZA]


def test_a_match_inside_a_longer_match_loses_to_it():
    votes = votes_of((0, 1, [BAR], 6, 3), (0, 2, [BAR], 6, 3), (0, 3, [FOOD], 0, 9))
    assert labels_of(weak_labels(votes, TREE).labels) == {0: [FOOD]}


def test_majority_vote_is_used_when_audit_labels_show_it_to_be_better():
    rows = [(1, [BAR], 6, 3), (2, [BAR], 6, 3), (3, [FOOD], 0, 9)]
    votes = votes_of(*((place, *row) for place in range(8) for row in rows))
    audit = pl.DataFrame({"place": range(8), "categories": [[BAR]] * 8})
    assert weak_labels(votes, TREE, audit.head(2)).method == "label_model"
    result = weak_labels(votes, TREE, audit)
    assert result.method == "majority"
    assert result.audit == {"places": 8, "label_model": 0, "majority": 8}


def test_fitting_leaves_the_global_generators_alone():
    def states():
        return random.getstate(), np.random.get_state()[1].tolist(), torch.get_rng_state().tolist()

    votes, _ = crowd([0.7, 0.8], places=50)
    before = states()
    weak_labels(votes, TREE)
    assert states() == before


@settings(derandomize=True, deadline=None, max_examples=25)
@given(
    st.dictionaries(
        st.tuples(st.integers(0, 6), st.integers(0, 3)),
        st.tuples(
            st.sampled_from([[FOOD]] * 4 + [[RAMEN], [BAR], [BAR, PIZZA]]),
            st.integers(0, 2),
            st.integers(0, 4),
        ),
    )
)
def test_exactly_the_places_with_votes_get_labels_and_unanimity_stands(cast):
    votes = votes_of(*(key + vote for key, vote in cast.items()))
    voted = votes.group_by("place").agg(pl.col("categories").unique())
    for labels in weak_labels(votes, TREE).by_method.values():
        found = labels_of(labels)
        assert sorted(labels["place"]) == sorted(voted["place"])
        assert all(found[place] == sets[0] for place, sets in voted.rows() if len(sets) == 1)
        assert labels["confidence"].is_between(0, 1).all()
