"""What the pipeline adds to sets of 90 plain keyword functions that score about 0.87 by majority.

    python -m benchmarks.plain_functions test.json [--half odd] [--seeds 0 1 2]

Keywords and their order come from a part of the even half, which a seed picks by name. They are
added until majority vote reaches `--aim`. A *blind* set reads one half of the even half, and stops
by the other. A *levelled* set reads three quarters of it, and stops by the half that is scored, so
that it starts where it should. No set is chosen by what the pipeline makes of it.
"""

import argparse
from bisect import bisect_left
from collections.abc import Iterator, Mapping
from itertools import product
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from benchmarks.training import add_encoder_options, as_places, read_functions, run
from benchmarks.wemap import PACK, read_wemap, show
from modeling import metrics
from modeling.ballot import Ballot
from modeling.functions.files import votes_from_objects
from modeling.functions.index import NameIndex
from modeling.network.examples import deal
from modeling.settings import Settings
from modeling.text import normalize
from modeling.tree import Tree

WRITTEN = Path(__file__).parent / "data" / "plain_vi.json"
FUNCTIONS, MAJORITY_F1 = 90, 0.87
LEAST_PRECISION = 0.5
LEAST_MINED_PRECISION, LEAST_MINED_NAMES = 0.7, 2

Functions = list[dict[str, Any]]


def pack_keywords() -> pl.DataFrame:
    """Without the pack's positions, exclusions, patterns and abbreviations."""
    rows = [
        (one["name"], "|".join(sorted(one["labels"])), keyword)
        for one in read_functions(PACK)[0]
        for keyword in one.get("keywords", [])
    ]
    return pl.DataFrame(rows, ["name", "labels", "keyword"], orient="row")


def tried_on(read: pl.DataFrame) -> pl.DataFrame:
    """The pack's keywords that match, with how many matches are `right` and their `precision`."""
    pack = pack_keywords()
    hits = NameIndex(read).find(pack["keyword"], "anywhere", ignore_accents=False)
    matched = pack[hits.phrase].with_columns(truth=read["labels"].gather(hits.place))
    right = pl.col("labels") == pl.col("truth")
    return matched.group_by(pack.columns, maintain_order=True).agg(
        right=right.sum(), precision=right.mean()
    )


def from_pack(read: pl.DataFrame, random: np.random.Generator) -> pl.DataFrame:
    """As a writer would, this thinks of common words sooner, and drops those mostly wrong."""
    usable = tried_on(read).filter(pl.col("precision") >= LEAST_PRECISION)
    usable = usable.with_columns(pl.col("right") * random.lognormal(0, 0.5, usable.height))
    totals = usable.group_by("name", maintain_order=True).agg(pl.sum("right"))
    chosen = usable.join(totals.top_k(FUNCTIONS, by="right"), on="name", how="semi")
    is_best = pl.col("right") == pl.max("right").over("name")
    return chosen.sort(is_best, "right", descending=True)


def whole_pack(read: pl.DataFrame, random: np.random.Generator) -> pl.DataFrame:
    """After `from_pack`, the other keywords at random, each in a function that has its labels."""
    first = from_pack(read, random).select("name", "labels", "keyword")
    wrong = tried_on(read).filter(pl.col("precision") < LEAST_PRECISION)
    spent = pl.concat([first, wrong.select(first.columns)])
    rest = pack_keywords().join(spent, on=["labels", "keyword"], how="anti", maintain_order="left")
    hosts = first.unique("labels", keep="first").drop("keyword")
    rest = rest.drop("name").join(hosts, on="labels", maintain_order="left")
    return first.vstack(rest[random.permutation(rest.height)].select(first.columns))


def mined(read: pl.DataFrame, random: np.random.Generator) -> pl.DataFrame:
    """Words and pairs of words, each time the one that is right on most names that lack one."""
    words = read.with_row_index("place").select(
        "place", "labels", keyword=normalize(read["name"]).str.extract_all(r"\p{L}+")
    )
    words = words.explode("keyword").drop_nulls()
    pairs = words.with_columns(pl.col("keyword") + " " + pl.col("keyword").shift(-1).over("place"))
    found = pl.concat([words, pairs]).drop_nulls().unique(maintain_order=True)
    names = pl.len().over("keyword", "labels")
    left = found.filter(
        names >= LEAST_MINED_NAMES, names >= LEAST_MINED_PRECISION * pl.len().over("keyword")
    )
    rows = []
    while left.height:
        counts = left.group_by("labels", "keyword", maintain_order=True).len()
        labels, keyword, _ = counts.sort("len", descending=True, maintain_order=True).row(0)
        rows.append((labels, keyword))
        left = left.join(found.filter(keyword=keyword), on="place", how="anti")
    # The first keywords each start a function, and the others join one that has their labels.
    functions: dict[str, list[str]] = {}
    named = []
    for number, (labels, keyword) in enumerate(rows):
        if number < FUNCTIONS:
            functions.setdefault(labels, []).append(keyword)
            named.append((keyword, labels, keyword))
        elif labels in functions:
            named.append((str(random.choice(functions[labels])), labels, keyword))
    return pl.DataFrame(named, ["name", "labels", "keyword"], orient="row")


def plain_set(
    ordered: pl.DataFrame, judged: pl.DataFrame, ids: Mapping[str, int], aim: float
) -> Functions:
    """The first of (name, labels, keyword), until majority vote reaches `aim` on `judged`."""
    places, tree = as_places(judged.select("name")), Tree(dict.fromkeys(ids.values()))

    def first(count: int) -> Functions:
        grouped = ordered.head(count).group_by("name", maintain_order=True)
        return grouped.agg(
            kind=pl.lit("keyword"), labels=pl.first("labels").str.split("|"), keywords="keyword"
        ).to_dicts()

    def majority_f1(count: int) -> float:
        votes = votes_from_objects(first(count), places, ids)
        labels = Ballot(votes, tree).by_majority(np.ones(votes.height, bool))
        return metrics.score(metrics.imported(judged), labels).weighted_f1.value

    return first(bisect_left(range(ordered.height), aim, FUNCTIONS, key=majority_f1))


def drawn_sets(
    gold: pl.DataFrame, ids: Mapping[str, int], half: str, seeds: list[int], aim: float
) -> Iterator[tuple[str, Functions]]:
    """`gold` and `ids` are those of `read_wemap`, and `half` is the one that is scored."""
    name_of = pl.element().replace_strict({number: name for name, number in ids.items()})
    even = gold.filter(half="even").with_columns(
        labels=pl.col("categories").list.eval(name_of).list.join("|")
    )
    kinds = ("blind", from_pack), ("blind", mined), ("levelled", whole_pack), ("levelled", mined)
    for (kind, keywords), seed in product(kinds, seeds):
        random = np.random.default_rng(seed)
        hand = deal(normalize(even["name"]), even["labels"], 2 if kind == "blind" else 4, random)
        if kind == "blind":
            read, judged = even.filter(hand == 0), even.filter(hand != 0)
        else:
            read, judged = even.filter(hand != 0), gold.filter(half=half)
        functions = plain_set(keywords(read, random), judged, ids, aim)
        yield f"{kind}, {keywords.__name__}, seed {seed}", functions


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("wemap", type=Path)
    parser.add_argument("--half", choices=("even", "odd"), default="even")
    parser.add_argument("--seeds", type=int, nargs="+", default=[0, 1, 2])
    parser.add_argument("--aim", type=float, default=MAJORITY_F1, help="majority vote's score")
    add_encoder_options(parser)
    options = parser.parse_args()
    settings = Settings(options.encoder, options.transformer, epochs=options.epochs)
    gold, ids = read_wemap(options.wemap)
    places = as_places(gold.select("name"))
    truth = metrics.imported(gold).filter(gold["half"] == options.half)
    sets = {WRITTEN.name: read_functions(WRITTEN)[0]}
    sets.update(drawn_sets(gold, ids, options.half, options.seeds, options.aim))
    print(f"{'':<32}{'weighted F1':<21}{'macro F1':<21}exact accuracy")
    for title, functions in sets.items():
        keywords = sum(len(one["keywords"]) for one in functions)
        print(f"{title}: {len(functions)} functions, {keywords} keywords")
        result = run(places, ids, settings, functions)
        show("  majority vote", truth, result.weak_labels.by_method["majority"])
        show("  suggestions", truth, result.suggestions)


if __name__ == "__main__":
    main()
