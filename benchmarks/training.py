"""What the benchmarks of the model share: tables of places in, a finished run out."""

import argparse
import json
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import polars as pl

from modeling import pipeline
from modeling.functions.files import votes_from_objects
from modeling.label_sets import SET_TYPE
from modeling.settings import DEFAULT_TRANSFORMER, ENCODERS, Settings
from modeling.text import NO_ABBREVIATIONS
from modeling.tree import Tree

OPTIONAL: dict[str, pl.DataType | type[pl.DataType]] = {
    "country": pl.String,
    "lat": pl.Float64,
    "lon": pl.Float64,
    "opening_hours": pl.String,
    "price": pl.String,
    "categories": SET_TYPE,
}


def add_encoder_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--encoder", choices=ENCODERS, default="ngram")
    parser.add_argument("--transformer", default=DEFAULT_TRANSFORMER)
    parser.add_argument("--epochs", type=int)


def as_places(table: pl.DataFrame) -> pl.DataFrame:
    absent = (
        pl.lit(None, kind).alias(name) for name, kind in OPTIONAL.items() if name not in table
    )
    return table.with_columns(absent).with_columns(pl.col("categories").fill_null([]))


def number_categories(table: pl.DataFrame) -> tuple[pl.DataFrame, dict[str, int]]:
    """The table with ids for its categories, and the id of each name."""
    names = table["categories"].explode().drop_nulls().unique().sort()
    ids = {name: number for number, name in enumerate(names)}
    numbered = pl.element().replace_strict(ids, return_dtype=pl.Int32)
    return table.with_columns(
        pl.col("categories").list.eval(numbered).list.unique().list.sort()
    ), ids


def read_functions(path: Path) -> tuple[list[dict[str, Any]], dict[str, str]]:
    """The functions of a file, and its abbreviations."""
    content = json.loads(path.read_bytes())
    if isinstance(content, list):
        return content, {}
    return content["functions"], content.get("abbreviations", {})


def run(
    places: pl.DataFrame,
    ids: Mapping[str, int],
    settings: Settings,
    functions: Sequence[Mapping[str, Any]] = (),
    abbreviations: Mapping[str, str] = NO_ABBREVIATIONS,
) -> pipeline.Result:
    votes = votes_from_objects(functions, places, ids, abbreviations)
    tree = Tree(dict.fromkeys(ids.values()))
    return pipeline.run(places, votes, tree, pipeline.no_decisions(), [], abbreviations, settings)
