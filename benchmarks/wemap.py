"""Accuracy on WeMap, from functions alone or with simulated crowd categories.

    python -m benchmarks.wemap test.json [--functions FILE] [--half odd] [--withheld] [--crowd]

Tune on the even half, which is the default. The odd half is for final figures, and this never
prints its names. A network that was trained on a GPU also predicts on the CPU, for comparison.
"""

import argparse
import hashlib
import json
import time
import unicodedata
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import polars as pl

from benchmarks.training import (
    add_encoder_options,
    as_places,
    number_categories,
    read_functions,
    run,
)
from modeling import metrics
from modeling.functions.files import votes_from_objects
from modeling.network.model import Model
from modeling.new_places import with_votes
from modeling.pipeline import Result
from modeling.settings import Settings
from modeling.tree import Tree

PACK = Path(__file__).parents[1] / "labeling" / "functions" / "data" / "vi.json"
CROWD_ACCURACY = 0.56
CROWDS = ("random", "confused", "mismapped")


def read_wemap(path: Path) -> tuple[pl.DataFrame, dict[str, int]]:
    """(name, categories, half), and the id of each category."""
    rows = [
        (row["name"], row["label_l1"], half_of(row["name"]))
        for row in json.loads(path.read_bytes())
    ]
    return number_categories(pl.DataFrame(rows, ["name", "categories", "half"], orient="row"))


def half_of(name: str) -> str:
    key = " ".join(unicodedata.normalize("NFC", name).lower().split())
    return "odd" if hashlib.sha1(key.encode()).digest()[0] % 2 else "even"


def simulate_crowd(truth: pl.Series, kind: str, seed: int) -> pl.Series:
    """Categories that are 56% right.

    `random` errors are the set of any other place. `confused` errors always turn one set into the
    same other one, and `mismapped` does that to every place of some sets and to none of the rest.
    """
    random = np.random.default_rng(seed)
    sets = truth.unique().sort()
    true = truth.rank("dense").to_numpy().astype(int) - 1

    def other_than(labels: np.ndarray) -> np.ndarray:
        drawn = labels.copy()
        while (same := drawn == labels).any():
            drawn[same] = random.choice(true, same.sum())
        return drawn

    mistaken = other_than(true) if kind == "random" else other_than(np.arange(len(sets)))[true]
    turn = random.random(len(true))
    if kind == "mismapped":
        turn += random.permutation(len(sets))[true]
    return sets.gather(np.where(turn <= np.quantile(turn, CROWD_ACCURACY), true, mistaken))


def show(title: str, truth: pl.DataFrame, predicted: pl.DataFrame) -> None:
    scores = metrics.score(truth, predicted)
    cells = (
        f"{one.value:.3f} ({one.low:.3f}-{one.high:.3f})"
        for one in (scores.weighted_f1, scores.macro_f1, scores.accuracy)
    )
    print(f"{title:<30}", *cells, sep="  ", flush=True)


def calibration_error(truth: pl.DataFrame, answers: pl.DataFrame) -> float:
    """The mean gap between confidence and exact accuracy, over ten bands of confidence."""
    gap = pl.col("confidence") - (pl.col("categories") == pl.col("categories_right"))
    both = truth.join(answers, on="place")
    bands = both.group_by(band=pl.col("confidence") // 0.1).agg(gap=gap.sum().abs())
    return float(bands["gap"].sum()) / both.height


def compare_with_cpu(result: Result, places: pl.DataFrame, truth: pl.DataFrame) -> None:
    """What a worker without a GPU makes of the saved weights."""
    with TemporaryDirectory() as folder:
        result.model.save(Path(folder))
        here = Model.load(Path(folder)).cpu().predict(places)
    show("network, on the CPU", truth, here)
    same = (here["categories"] == result.predictions["categories"]).to_numpy()
    gaps = (here["confidence"] - result.predictions["confidence"]).abs().to_numpy()
    print(
        f"The CPU differs on {(~same).sum()} of {len(same)} places. "
        f"Confidence differs by {gaps.mean():.4f} on average, and at most {gaps.max():.3f}."
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("wemap", type=Path)
    parser.add_argument("--functions", type=Path, default=PACK)
    parser.add_argument("--half", choices=("even", "odd"), default="even")
    parser.add_argument("--withheld", action="store_true", help="also without the scored names")
    parser.add_argument("--crowd", action="store_true", help="also with simulated categories")
    parser.add_argument("--categories", action="store_true", help="show each category's F1")
    add_encoder_options(parser)
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()

    settings = Settings(options.encoder, options.transformer, options.seed, epochs=options.epochs)
    gold, ids = read_wemap(options.wemap)
    functions = read_functions(options.functions)
    places = as_places(gold.select("name"))
    scored = gold["half"] == options.half
    truth = metrics.imported(gold).filter(scored)
    print(f"{len(functions[0])} functions, {truth.height} places of the {options.half} half")
    print(f"{'':<32}{'weighted F1':<21}{'macro F1':<21}exact accuracy")

    result = run(places, ids, settings, *functions)
    show("majority vote", truth, result.weak_labels.by_method["majority"])
    show("label model", truth, result.weak_labels.by_method["label_model"])
    show("network", truth, result.predictions)
    show("suggestions", truth, result.suggestions)
    if options.withheld:
        blind = run(places.filter(~scored), ids, settings, *functions)
        predicted = blind.model.predict(places)
        show("network, names withheld", truth, predicted)
        votes = votes_from_objects(functions[0], places, ids, functions[1])
        tree = Tree(dict.fromkeys(ids.values()))
        answers = with_votes(predicted, votes, blind.weak_labels.accuracies, tree)
        show("  with votes, as predict does", truth, answers)
    for kind in CROWDS if options.crowd else ():
        noisy = places.with_columns(simulate_crowd(gold["categories"], kind, options.seed))
        show(f"{kind} crowd", truth, metrics.imported(noisy))
        suggestions = run(noisy, ids, settings, *functions).suggestions
        show("  after suggestions", truth, metrics.applied(noisy, suggestions))

    start = time.perf_counter()
    result.model.predict(places)
    predicting = places.height / (time.perf_counter() - start)
    print(
        f"Trained on {result.trained_on} places for {len(result.history)} epochs in "
        f"{result.timings['training']:.1f} s, and predicts {predicting:,.0f} names/s.",
        f"Calibration error: network {calibration_error(truth, result.predictions):.3f}, "
        f"suggestions {calibration_error(truth, result.suggestions):.3f}.",
        sep="\n",
    )
    if result.device == "cuda":
        compare_with_cpu(result, places, truth)
    if options.categories:
        names = {number: name for name, number in ids.items()}
        table = metrics.by_category(truth, result.suggestions)
        with pl.Config(tbl_rows=-1, float_precision=3):
            print(table.with_columns(pl.col("category").replace_strict(names)))


if __name__ == "__main__":
    main()
