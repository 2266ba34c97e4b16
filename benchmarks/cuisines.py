"""Cuisines in cities that were not trained on, against a character TF-IDF linear SVM.

    python -m benchmarks.cuisines osm_places.parquet

A city is a cell of one degree. Cities are dealt into three groups, and each group is predicted from
the other two. Both models learn from the places that have a cuisine, and from those tags alone.
"""

import argparse
from pathlib import Path

import numpy as np
import polars as pl
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.pipeline import make_pipeline
from sklearn.svm import LinearSVC

from benchmarks.conventions import read_cuisines
from benchmarks.training import as_places, number_categories, run
from modeling import metrics
from modeling.label_sets import SET_TYPE
from modeling.settings import Settings
from modeling.text import fold

GROUPS = 3
DRAWS = 1000


def group_cities(places: pl.DataFrame) -> pl.Series:
    """The largest city goes to the first group, the next to the second, and so on."""
    cities = places.select(north=pl.col("lat").round(), east=pl.col("lon").round())
    sizes = cities.group_by(pl.all()).len().sort("len", "north", "east", descending=True)
    ranked = cities.join(sizes.with_row_index(), on=("north", "east"), maintain_order="left")
    return ranked["index"] % GROUPS


def by_svm(known: pl.DataFrame, unknown: pl.DataFrame) -> pl.DataFrame:
    examples = known.explode("categories")
    grams = TfidfVectorizer(
        analyzer="char_wb", ngram_range=(2, 5), strip_accents="unicode", sublinear_tf=True
    )
    svm = make_pipeline(grams, LinearSVC(C=0.5, random_state=0))
    svm.fit(examples["name"].to_list(), examples["categories"].to_numpy())
    answers = pl.Series("categories", svm.predict(unknown["name"].to_list())[:, None])
    return metrics.imported(answers.cast(SET_TYPE).to_frame())


def lead_interval(table: pl.DataFrame) -> np.ndarray:
    """95% for our lead in micro F1. Names are drawn, since a chain's branches fare alike."""
    truth = pl.col("categories")
    totals = table.group_by(fold(table["name"]), maintain_order=True).agg(
        count.sum().alias(f"{model} {part}")
        for model in ("ours", "svm")
        for part, count in (
            ("right", 2 * truth.list.set_intersection(model).list.len()),
            ("all", truth.list.len() + pl.col(model).list.len()),
        )
    )
    drawn = np.random.default_rng(0).poisson(size=(DRAWS, totals.height))
    ours, ours_all, svm, svm_all = (drawn @ totals.drop("name").to_numpy()).T
    return np.quantile(ours / ours_all - svm / svm_all, [0.025, 0.975])


def show(title: str, table: pl.DataFrame) -> None:
    truth, *answers = (
        metrics.imported(table.select(categories=name)) for name in ("categories", "ours", "svm")
    )
    ours, svm = (metrics.score(truth, one).micro_f1.value for one in answers)
    low, high = lead_interval(table)
    scores = f"{ours:>8.3f} {svm:>6.3f} {ours - svm:>+7.3f} ({low:+.3f} to {high:+.3f})"
    print(f"{title:>6} {table.height:>7} {scores}", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("places", type=Path)
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    places, ids = number_categories(as_places(read_cuisines(options.places)))
    groups = group_cities(places)
    print(" group  places  network    SVM    lead   (micro F1)")
    tables = []
    for group in range(GROUPS):
        known, unknown = places.filter(groups != group), places.filter(groups == group)
        ours = run(known, ids, Settings(seed=options.seed)).model.predict(unknown)["categories"]
        svm = by_svm(known, unknown)["categories"]
        tables.append(unknown.select("name", "categories", ours=ours, svm=svm))
        show(str(group), tables[-1])
    show("pooled", pl.concat(tables))


if __name__ == "__main__":
    main()
