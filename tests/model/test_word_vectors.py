import numpy as np
import polars as pl
import pytest

from modeling.network.context import discretize
from modeling.word_vectors import WordVectors
from tests.model.towns import OWNERS


def estimates(labels, unlabelled, *asked):
    known = pl.DataFrame({"name": list(labels), "label": list(labels.values())})
    known = known.hstack(discretize(known)).with_columns(weight=1.0, decided=False, remainder=None)
    vectors = WordVectors(pl.Series([*labels, *unlabelled]), known, sets=2, fading=0.5, seed=0)
    return np.stack(list(vectors.estimates(pl.Series(asked), np.arange(2))))


def test_a_word_that_no_labelled_name_holds_takes_after_one_with_the_same_neighbours():
    people, rivers = OWNERS[:40], OWNERS[40:80]
    labels = {f"salon {one}": 0 for one in people} | {f"bridge {one}": 1 for one in rivers}
    unlabelled = [f"barber {one}" for one in people] + [f"ferry {one}" for one in rivers]
    barber, ferry, unknown = estimates(labels, unlabelled, "barber", "ferry", "zed")
    assert barber[0] > barber[1] + 0.3
    assert ferry[1] > ferry[0] + 0.3
    assert unknown[0] == pytest.approx(unknown[1], abs=0.01)


@pytest.mark.parametrize("names", [("東京寿司", "大阪銀行", "京都銀行"), ("", "!", "?")])
def test_names_without_neighbouring_words_leave_the_commonest_set_ahead(names):
    found = estimates(dict(zip(names, [0, 1, 1], strict=True)), [], *names)
    assert (found == found[0]).all()
    assert found[0, 1] > found[0, 0]
