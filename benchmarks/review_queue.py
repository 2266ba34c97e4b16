"""What rounds of answers teach on WeMap, in the queue's order and in a random one.

    python -m benchmarks.review_queue test.json [--half odd] [--seeds 3]

The even half's labels stand in for a reviewer. By default that half is split again by name, into a
part that answers and a part that is scored. `--half odd` is for final figures: the whole even half
may answer, and the odd half is scored. All names are trained on, and no scored label is.

The default functions are the Vietnamese pack without every fourth, which leaves room to improve.
"""

import argparse
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import polars as pl

from benchmarks.training import as_places, read_functions
from benchmarks.wemap import PACK, read_wemap
from modeling import metrics, pipeline
from modeling.functions.files import votes_from_objects
from modeling.review_queue import most_useful_first
from modeling.settings import Settings
from modeling.text import normalize
from modeling.tree import Tree

ROUNDS, ANSWERS_A_ROUND = 5, 100
ORDERS = ("queue", "random")


class Simulation:
    def __init__(self, wemap: Path, functions: Path | None, half: str) -> None:
        gold, ids = read_wemap(wemap)
        objects, self.abbreviations = read_functions(functions or PACK)
        if functions is None:
            del objects[1::4]
        self.places = as_places(gold.select("name"))
        self.votes = votes_from_objects(objects, self.places, ids, self.abbreviations)
        self.tree = Tree(dict.fromkeys(ids.values()))
        self.truth = metrics.imported(gold)
        self.scored = (gold["half"] == half).to_numpy()
        if half == "even":
            self.scored = self.scored & (normalize(gold["name"]).rank("dense") % 2 == 0).to_numpy()
        self.may_answer = (gold["half"] == "even").to_numpy() & ~self.scored

    def curves(self, seed: int) -> list[list[float]]:
        """For each order, the weighted F1 of the suggestions before any round and after each."""
        start = self.run(pipeline.no_decisions(), seed)
        return [[self.score(start), *self.rounds(order, start, seed)] for order in ORDERS]

    def rounds(self, order: str, result: pipeline.Result, seed: int) -> Iterator[float]:
        reviewed = pipeline.no_decisions()
        shuffled = np.random.default_rng(seed).permutation(np.flatnonzero(self.may_answer))
        for _ in range(ROUNDS):
            asked = self.queue(result, reviewed) if order == "queue" else shuffled[len(reviewed) :]
            answers = self.truth[asked[:ANSWERS_A_ROUND]]
            reviewed = reviewed.vstack(
                answers.with_columns(weight=pl.lit(1, pl.Float32), audit=False)
            )
            result = self.run(reviewed, seed)
            yield self.score(result)

    def queue(self, result: pipeline.Result, reviewed: pl.DataFrame) -> np.ndarray:
        unanswerable = np.flatnonzero(~self.may_answer)
        return most_useful_first(
            self.places, result.predictions, self.votes, reviewed, unanswerable, self.abbreviations
        )

    def run(self, reviewed: pl.DataFrame, seed: int) -> pipeline.Result:
        settings = Settings(seed=seed)
        return pipeline.run(
            self.places, self.votes, self.tree, reviewed, [], self.abbreviations, settings
        )

    def score(self, result: pipeline.Result) -> float:
        return metrics.score(self.truth.filter(self.scored), result.suggestions).weighted_f1.value


def show(title: str, values: np.ndarray, style: str) -> None:
    """`values` is (seeds, orders): the mean for each order, and the range over the seeds."""
    cells = (
        f"{one.mean():{style}} ({one.min():{style}} to {one.max():{style}})" for one in values.T
    )
    print(f"{title:<12}", *(f"{cell:<28}" for cell in cells), sep="")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("wemap", type=Path)
    parser.add_argument("--functions", type=Path)
    parser.add_argument("--half", choices=("even", "odd"), default="even")
    parser.add_argument("--seeds", type=int, default=3)
    options = parser.parse_args()

    simulation = Simulation(options.wemap, options.functions, options.half)
    print(
        f"Weighted F1 on {simulation.scored.sum():,} places of the {options.half} half, with "
        f"answers from {simulation.may_answer.sum():,} others. Mean and range of "
        f"{options.seeds} seeds.",
        flush=True,
    )
    # (seeds, orders, 1 + rounds)
    scores = np.array([simulation.curves(seed) for seed in range(options.seeds)])
    print(f"{'answers':<12}", *(f"{order:<28}" for order in ORDERS), sep="")
    for done in range(ROUNDS + 1):
        show(str(done * ANSWERS_A_ROUND), scores[..., done], ".3f")
    errors = 1 - scores
    show("error cut", 1 - errors[..., -1] / errors[..., 0], ".1%")


if __name__ == "__main__":
    main()
