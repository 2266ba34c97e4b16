import numpy as np
import polars as pl
import pytest
import torch
from sklearn import linear_model

from modeling.network import ridge as module
from modeling.network.context import discretize
from modeling.network.ridge import Ridge
from tests.model.towns import OWNERS, named


def labelled(labels):
    names = [f"{['bank', 'inn', 'deli'][n % 3]} {OWNERS[n]}" for n in range(len(labels))]
    return discretize(named(*names)).with_columns(
        name=pl.Series(names),
        label=pl.Series(labels),
        weight=pl.Series(np.linspace(0.5, 1.5, len(labels))),
        decided=False,
        remainder=None,
    )


def test_the_solution_is_that_of_scikit_learn():
    known = labelled([0, 4, 7] * 10 + [4, 0])
    ridge = Ridge.fit(known, seed=0)
    rows = ridge.tokenize(known["name"]).toarray()
    targets = (known["label"].to_numpy()[:, None] == [0, 4, 7]) - ridge.shares.numpy()
    exact = linear_model.Ridge(module.PENALTY, fit_intercept=False)
    exact.fit(rows, targets, known["weight"].to_numpy())
    found = ridge.estimate(known["name"]) - ridge.shares
    np.testing.assert_allclose(found, exact.predict(rows), atol=1e-3)


def test_a_single_set_is_certain():
    assert Ridge.fit(labelled([3] * 4), seed=0).estimate(pl.Series(["zed"])).item() == 1


def test_only_the_commonest_sets_are_revised_and_by_less_the_less_they_cover(monkeypatch):
    monkeypatch.setattr(module, "MOST_SETS", 1)
    ridge = Ridge.fit(labelled([0, 4, 4, 7]), seed=0)
    revised = ridge.revise(torch.zeros(1, 3), np.array([0, 4, 7]), torch.ones(1, 1))
    assert revised[0].tolist() == pytest.approx([0, module.MOST_SAY / 2, 0])


def test_a_large_project_gets_none(monkeypatch):
    monkeypatch.setattr(module, "MOST_EXAMPLES", 3)
    assert Ridge.fit(labelled([0, 4, 4, 7]), seed=0) is None
