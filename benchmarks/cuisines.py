"""Cuisines in cities that were not trained on, against a character TF-IDF linear SVM.

    python -m benchmarks.cuisines osm_places.parquet

A city is a cell of one degree. Cities are dealt into three groups, and each group is predicted from
the other two. Both models learn from the places that have a cuisine, and from those tags alone.
"""

import argparse
from pathlib import Path

import polars as pl
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.pipeline import make_pipeline
from sklearn.svm import LinearSVC

from benchmarks.conventions import read_cuisines
from benchmarks.training import as_places, number_categories, run
from modeling import metrics
from modeling.label_sets import SET_TYPE
from modeling.settings import Settings

GROUPS = 3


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


def show(title: str, table: pl.DataFrame) -> None:
    truth, *answers = (metrics.imported(table.select(categories=name)) for name in table.columns)
    ours, svm = (metrics.score(truth, one).micro_f1.value for one in answers)
    print(f"{title:>6} {table.height:>7} {ours:>8.3f} {svm:>6.3f} {ours / svm:>6.2f}", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("places", type=Path)
    places, ids = number_categories(as_places(read_cuisines(parser.parse_args().places)))
    groups = group_cities(places)
    print(" group  places  network    SVM  ratio   (micro F1)")
    tables = []
    for group in range(GROUPS):
        known, unknown = places.filter(groups != group), places.filter(groups == group)
        ours, svm = run(known, ids, Settings()).model.predict(unknown), by_svm(known, unknown)
        tables.append(unknown.select("categories", ours=ours["categories"], svm=svm["categories"]))
        show(str(group), tables[-1])
    show("pooled", pl.concat(tables))


if __name__ == "__main__":
    main()
