import numpy as np
import polars as pl
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from modeling.errors import InputError
from modeling.network import examples
from modeling.network.context import discretize
from modeling.network.lstm import LstmEncoder
from modeling.network.ngram import NgramEncoder
from modeling.network.training import adapt, batches
from modeling.settings import Settings
from tests.model.towns import (
    BANK,
    HOTEL,
    MUSEUM,
    OWNERS,
    answers,
    decisions,
    run,
    town,
)


def labelled(rows, decided=False):
    frame = pl.DataFrame(rows, ["name", "label"], orient="row")
    return frame.hstack(discretize(frame)).with_columns(
        weight=1.0, decided=decided, remainder=pl.lit("")
    )


@given(st.integers(0, 1000))
def test_validation_is_a_tenth_of_each_label_and_never_splits_a_name(seed):
    rows = [(f"name {number}", int(number < 50)) for number in range(200)] + [("only one", 2)]
    frame = examples.select(labelled(rows), np.random.default_rng(seed))
    frame = pl.concat([frame, frame])
    chosen = examples.for_validation(frame, np.random.default_rng(seed))
    validation, training = frame.filter(chosen), frame.filter(~chosen)
    assert set(validation["name"]).isdisjoint(training["name"])
    assert np.bincount(validation["label"]).tolist() == [30, 10]


def test_too_many_examples_cost_the_frequent_labels_and_never_a_decision(monkeypatch):
    monkeypatch.setattr(examples, "MOST_EXAMPLES", 30)
    rows = [(f"name {number}", int(number < 5)) for number in range(500)]
    kept = examples.select(labelled(rows, pl.col("name") == "name 77"), np.random.default_rng(0))
    assert np.bincount(kept["label"]).tolist() == [25, 5]
    assert "name 77" in kept["name"]


def test_scarce_decisions_are_shown_several_times_and_never_held_back():
    frame = labelled([(f"name {number}", 0) for number in range(400)], pl.int_range(pl.len()) < 40)
    random = np.random.default_rng(0)
    kept = examples.select(frame, random)
    assert sorted(kept["decided", "showings"].unique().rows()) == [(False, 1), (True, 4)]
    assert kept.filter(examples.for_validation(kept, random))["decided"].unique().to_list() == [
        False
    ]


def test_a_rare_category_is_learned_beside_frequent_ones():
    model = run([(f"museum {owner}", [MUSEUM]) for owner in OWNERS[:4]] + town(100)).model
    assert answers(model, "museum zed") == [[MUSEUM]]


def test_batches_hold_each_row_once_and_waste_little_on_padding():
    random = np.random.default_rng(0)
    rows, lengths = np.arange(0, 4000, 2), random.integers(1, 50, size=4000)
    made = batches(rows, lengths, 32, random)
    assert sorted(np.concatenate(made)) == rows.tolist()
    assert sum(lengths[batch].max() * len(batch) for batch in made) < 1.1 * lengths[rows].sum()


def test_training_stops_early_when_there_is_nothing_to_learn():
    random = np.random.default_rng(0)
    noise = {place: [random.choice([BANK, HOTEL]).item()] for place in range(400)}
    history = run(town(100), reviewed=decisions(noise), epochs=100).history
    losses = [epoch.validation_loss for epoch in history]
    assert np.argmin(losses) == len(losses) - 3


def test_a_learning_rate_that_ruins_the_network_is_reported():
    with pytest.raises(InputError, match="lower learning rate"):
        run(town(), learning_rate=1e38)


def with_memory_for(names, monkeypatch):
    forward = LstmEncoder.forward

    def limited(self, characters, lengths):
        if len(characters) > names:
            raise torch.OutOfMemoryError("CUDA out of memory")
        return forward(self, characters, lengths)

    monkeypatch.setattr(LstmEncoder, "forward", limited)


def test_a_batch_that_does_not_fit_is_worked_on_in_parts(monkeypatch):
    with_memory_for(8, monkeypatch)
    rows = town(8)
    reviewed = decisions({place: categories for place, (_, categories) in enumerate(rows)})
    result = run(rows, reviewed=reviewed, encoder="lstm", epochs=20, learning_rate=0.01)
    assert result.predictions["categories"].to_list() == [categories for _, categories in rows]


def test_a_run_in_which_nothing_fits_fails_with_advice(monkeypatch):
    with_memory_for(0, monkeypatch)
    with pytest.raises(InputError, match="smaller transformer"):
        run(town(), encoder="lstm")


def test_batches_grow_with_the_data_unless_their_size_is_set():
    def size(examples, **settings):
        return adapt(NgramEncoder.recipe, Settings(**settings), examples, 15).batch_size

    assert [size(examples) for examples in (100, 20_000, 200_000)] == [16, 256, 1000]
    assert size(200_000, batch_size=32) == 32


def test_thousands_of_categories_get_two_epochs_of_small_steps_that_hide_less():
    few, many = (adapt(NgramEncoder.recipe, Settings(), 200_000, n) for n in (15, 2500))
    assert (few.epochs, few.batch_size, few.hiding) == (3, 1000, 0.85)
    assert (many.epochs, many.batch_size, many.hiding) == (2, 256, 0.5)
