import json

import numpy as np
import polars as pl
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from polars.testing import assert_frame_equal

from modeling.errors import InputError
from modeling.label_sets import LabelSets
from modeling.network.calibration import Calibration
from modeling.network.context import discretize
from modeling.network.model import Model
from tests.model.towns import (
    BANK,
    FOOD,
    HOTEL,
    OWNERS,
    PIZZA,
    RAMEN,
    TREE,
    answers,
    named,
    places_of,
    run,
    town,
)


@pytest.fixture(scope="module")
def model():
    """Noodle bars are Ramen in Japan and plain Food in France, where they also cost more."""
    rows = (
        [(f"noodles {owner}", [RAMEN]) for owner in OWNERS[:20]]
        + town(6)
        + [(f"noodles {owner}", [FOOD]) for owner in OWNERS[:20]]
        + town(6)
    )
    sides = {
        "country": ["JP", "FR"],
        "lat": [35.6, 48.8],
        "lon": [139.7, 2.3],
        "opening_hours": ["24/7", "12:00-22:00"],
        "price": ["¥", "€€€"],
    }
    columns = {name: np.repeat(values, len(rows) // 2) for name, values in sides.items()}
    return run(places_of(rows, **columns)).model


def test_the_country_changes_the_answer(model):
    assert answers(model, "noodles zed", "noodles zed", country=["JP", "FR"]) == [[RAMEN], [FOOD]]


def test_what_was_common_in_training_counts_for_less_in_another_city():
    rows = [(f"{word} {owner}", [PIZZA]) for owner in OWNERS for word in ("pizzeria", "forno")]
    rows += [(f"grill {owner}", [PIZZA if n % 3 else RAMEN]) for n, owner in enumerate(OWNERS)]
    model = run(places_of(rows, lat=[45.5] * len(rows), lon=[9.2] * len(rows)), epochs=4).model
    names = [name for name, _ in rows]
    here, there = (answers(model, *names, lat=lat, lon=9.2) for lat in (45.5, 35.6))
    assert there.count([RAMEN]) > here.count([RAMEN]) + 7
    assert there[:200] == [[PIZZA]] * 200
    assert there.count([RAMEN]) > answers(model, *names).count([RAMEN])  # no place is not elsewhere


def test_a_culture_replaces_every_input_that_could_give_the_home_away(model):
    paris = named(
        "noodles zed", country="FR", lat=48.8, lon=2.3, opening_hours="12:00-22:00", price="€€€"
    )
    tokyo = named("noodles zed", country="JP", lat=35.6, lon=139.7, opening_hours="24/7", price="¥")
    assert_frame_equal(model.predict(paris, "JP"), model.predict(tokyo))
    assert model.predict(paris, "JP")["categories"].to_list() == [[RAMEN]]


def test_a_culture_that_was_not_trained_on_is_refused(model):
    with pytest.raises(InputError, match="no place in BR"):
        answers(model, "Luna", culture="BR")


def test_an_unknown_country_is_as_good_as_none(model):
    assert_frame_equal(
        model.predict(named("bank zed", country="BR")), model.predict(named("bank zed"))
    )


def test_encoded_names_can_be_reused(model):
    places, rows = named("bank zed", "noodles zed", "hotel zed"), np.array([2, 1])
    reused = model.predict(places[rows], "FR", model.encode(places).take(rows))
    assert_frame_equal(reused, model.predict(places[rows], "FR"))


def test_no_places_give_no_predictions(model):
    nothing = model.predict(pl.DataFrame(schema={"name": pl.String}))
    assert nothing.is_empty()
    assert nothing.schema == model.predict(named("Luna")).schema


@given(st.text(max_size=20) | st.sampled_from(["ramen", "pizzeria ramen", "noodles"]))
def test_no_category_is_likelier_than_its_parent(model, name):
    row = model.predict(named(name)).row(0, named=True)
    chance = dict(zip(row["top"], row["probabilities"], strict=True))
    assert chance[FOOD] >= max(chance[PIZZA], chance[RAMEN])
    assert row["probabilities"] == sorted(row["probabilities"], reverse=True)


def test_a_name_is_read_alike_whatever_comes_with_it(model):
    names = ["bank zed", "", "東京 ramen", "!!", "hotel"]
    alone = [model.encode(named(name)).vectors[0] for name in names]
    np.testing.assert_allclose(model.encode(named(*names)).vectors, alone, atol=1e-3)


@pytest.mark.parametrize(
    ("file", "content"),
    [("model.json", json.dumps({"format": 0})), ("model.json", "{"), ("weights.safetensors", "x")],
)
def test_a_damaged_or_outdated_folder_asks_for_a_new_run(model, tmp_path, file, content):
    model.save(tmp_path)
    (tmp_path / file).write_text(content)
    with pytest.raises(InputError, match="Train again"):
        Model.load(tmp_path)


def test_calibration_tames_an_overconfident_network():
    sets, random = LabelSets([[BANK], [HOTEL]], TREE), np.random.default_rng(0)
    claimed = random.integers(2, size=4000)
    true = np.where(random.random(4000) < 0.75, claimed, 1 - claimed)
    logits = torch.eye(2)[claimed] * 10 - 5
    calibration = Calibration(sets, np.bincount(true))
    calibration.fit(logits, true, sets)
    for chances in calibration.chances(logits):
        assert chances.amax(dim=1).tolist() == pytest.approx([0.75] * 4000, abs=0.03)


@pytest.mark.parametrize(
    ("column", "written", "kind", "value"),
    [
        ("opening_hours", "Mo-Fr 10:00-14:00,17:00-22:30", "hours", "9-21"),
        ("opening_hours", "18h00 – 26h00", "hours", "18-0"),
        ("opening_hours", "24/7", "hours", "0-0"),
        ("opening_hours", "by appointment", "hours", None),
        ("price", "€€", "price", "$$"),
        ("price", "50.000 ₫", "price", "16.0"),
        ("price", " Cheap ", "price", "cheap"),
        ("price", " ", "price", None),
    ],
)
def test_hours_and_prices_become_a_few_values(column, written, kind, value):
    assert discretize(named("Luna", **{column: written}))[kind].item() == value
