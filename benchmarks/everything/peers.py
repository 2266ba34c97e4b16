"""Snorkel, a TF-IDF linear model and a fine-tuned transformer, on samples of the same places.

Each is imported where it runs, since loading them takes many seconds.
"""

import json
import re
import time
from collections.abc import Callable
from typing import Any

import numpy as np
import polars as pl

from benchmarks.everything.commands import PREDICT, TRAIN, Site
from benchmarks.everything.inputs import TRANSFORMER
from modeling.functions.files import votes_from_objects
from modeling.label_model import weak_labels
from modeling.label_sets import LabelSets
from modeling.tree import Tree

PREVIEW = "`POST /api/…/functions/preview/`, a keyword function"
PAPER_FUNCTIONS = 162
CLASSES_FITTED = 30


def _timed(work: Callable[[], Any]) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def _sample(places: pl.DataFrame, size: int) -> tuple[pl.DataFrame, float, str]:
    """The sample, what to multiply its time by, and the words that say so."""
    if places.height <= size:
        return places, 1, ""
    return places.sample(size, seed=0), places.height / size, f"{size:,} places"


def _labelled(site: Site) -> pl.DataFrame:
    places = pl.read_csv(site.inputs / "places.csv").drop_nulls("categories")
    return places.select("name", category=pl.col("categories").str.split("|").list.first())


def snorkel(site: Site) -> None:
    import pandas as pd
    from snorkel.labeling import LabelingFunction, PandasLFApplier

    def keywords(x: Any, words: list[str]) -> int:
        """The template of the WeMap paper."""
        return 1 if any(word in x.text.lower() for word in words) else -1

    def pattern(x: Any, regex: re.Pattern[str]) -> int:
        return 1 if regex.search(x.text.lower()) else -1

    places = pl.read_csv(site.inputs / "places.csv")
    objects = json.loads((site.inputs / "functions.json").read_text())[1:]  # but the brands
    functions = [
        LabelingFunction(one["name"], keywords, {"words": one["keywords"]})
        if one["kind"] == "keyword"
        else LabelingFunction(one["name"], pattern, {"regex": re.compile(one["pattern"])})
        for one in objects
    ]
    unlabelled = places.with_columns(categories=pl.lit([], pl.List(pl.Int32)))
    ids = {one["labels"][0]: id for id, one in enumerate(objects)}
    voting = _timed(lambda: votes_from_objects(objects, unlabelled, ids))
    for work, applied, size, ours in (
        ("one function, against a preview", functions[:1], 10_000, PREVIEW),
        (f"{len(functions)} functions, our index included", functions, 100, voting),
    ):
        sample, scale, scaled = _sample(places, size)
        texts, applier = pd.DataFrame({"text": sample["name"].to_list()}), PandasLFApplier(applied)
        seconds = _timed(lambda a=applier, t=texts: a.apply(t, progress_bar=False))
        site.compare(f"Snorkel's applier: {work}", seconds * scale, ours, scaled)
    _label_models(site, unlabelled, objects[:PAPER_FUNCTIONS])


def _label_models(site: Site, places: pl.DataFrame, objects: list[dict[str, Any]]) -> None:
    """At the paper's width. Snorkel's matrices have a column for each function and category."""
    from snorkel.labeling.model import LabelModel

    objects = [one | {"labels": [one["labels"][0].split(" > ")[0]]} for one in objects]
    ids = {name: id for id, name in enumerate(sorted({one["labels"][0] for one in objects}))}
    votes = votes_from_objects(objects, places, ids)
    tree = Tree(dict.fromkeys(ids.values()))
    weak_labels(votes.head(1000), tree)  # loads what both need of torch
    ours = _timed(lambda: weak_labels(votes, tree))
    matrix = np.full((places.height, len(objects)), -1, np.int8)
    matrix[votes["place"], votes["voter"] - 1] = votes["categories"].list.first()

    def theirs(rows: int) -> float:
        model, sample = LabelModel(len(ids), verbose=False), matrix[:rows].astype(int)
        return _timed(lambda: (model.fit(sample, progress_bar=False), model.predict_proba(sample)))

    few, many = 1000, 21_000
    seconds, scaled = theirs(min(many, places.height)), ""
    if places.height > many:
        # Its epochs cost the same for any number of places, so only the rest is scaled.
        seconds += max(seconds - theirs(few), 0) * (places.height - many) / (many - few)
        scaled = f"{few:,} and {many:,} places"
    work = f"Snorkel's `LabelModel`: {len(objects)} functions, {len(ids)} categories"
    site.compare(work, seconds, ours, scaled)


def linear(site: Site) -> None:
    """It has a classifier for each category, so its time grows with places times categories."""
    from sklearn.feature_extraction.text import TfidfVectorizer
    from sklearn.pipeline import make_union
    from sklearn.svm import LinearSVC

    labelled = _labelled(site)
    sample, scale, scaled = _sample(labelled, 20_000)
    names, categories = sample["name"].to_list(), labelled["category"].unique().sort()
    vectorizer = make_union(
        TfidfVectorizer(analyzer="char_wb", ngram_range=(2, 5)), TfidfVectorizer(ngram_range=(1, 2))
    )
    reading = _timed(lambda: vectorizer.fit(names))
    start = time.perf_counter()
    features = vectorizer.transform(names)
    reading_again = time.perf_counter() - start
    fitted = sample["category"].unique().sort().sample(CLASSES_FITTED, seed=0)
    targets = sample["category"].replace_strict(fitted, range(len(fitted)), default=-1).to_numpy()
    model = LinearSVC()
    widen = len(categories) / (len(fitted) + 1)
    fitting = _timed(lambda: model.fit(features, targets)) * widen
    scoring = _timed(lambda: model.predict(features)) * widen
    scaled = ", ".join(
        filter(None, [scaled, f"{len(fitted) + 1} of {len(categories):,} categories"])
    )
    work = "TF-IDF and a linear SVM"
    training = (reading + fitting) * scale
    site.compare(f"{work}: training, against a whole run", training, TRAIN, scaled)
    predicting = (reading_again + scoring) * site.size / sample.height
    site.compare(f"{work}: predicting every place", predicting, PREDICT, scaled)


def transformer(site: Site) -> None:
    from benchmarks.transformer_speed import plain

    labelled = _labelled(site)
    labelled = labelled.with_columns(categories=pl.concat_list(pl.col("category").rank("dense")))
    labelled = labelled.cast({"categories": pl.List(pl.Int32)})
    tree = Tree(dict.fromkeys(labelled["categories"].explode().unique()))
    sets = LabelSets.found_in([labelled["categories"]], tree)
    sample, scale, scaled = _sample(labelled, 320)
    seconds = plain(sample.with_columns(label=sets.number(sample["categories"])), sets, TRANSFORMER)
    work = "Fine-tuning MiniLM: one epoch, against a whole run"
    site.compare(work, seconds * scale, TRAIN, scaled)
