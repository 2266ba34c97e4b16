"""Culture suggestions against planted conventions, and with countries shuffled.

    python -m benchmarks.cultures osm_places.parquet [--first-seed 300] [--draws 14]

Seeds below 300 were used to develop the method. Seven draws give each lumping country one turn.
"""

import argparse
from collections.abc import Mapping
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import polars as pl

from benchmarks.conventions import World, follow, plant, read_cuisines
from benchmarks.training import as_places, number_categories
from modeling.culture.build import build
from modeling.culture.cases import Cases, Groups
from modeling.culture.evidence import Evidence, computed_cultures, read_differences
from modeling.culture.rulebook import Rulebook
from modeling.culture.settings import CultureSettings, Rules
from modeling.culture.swap import THRESHOLD, above
from modeling.culture.translation import Translator
from modeling.culture.usage import Usage
from modeling.culture.view import View
from modeling.functions.files import votes_from_objects
from modeling.pipeline import Result, run
from modeling.settings import Settings
from modeling.tree import Tree

ADHERENCES = (1.0, 0.7)
THRESHOLDS = (0.1, 0.2, 0.3, 0.4, THRESHOLD, 0.6, 0.7, 0.8, 0.9, 0.95)


def fit(places: pl.DataFrame, tree: Tree) -> Result:
    """One network on the labels as they are, as in the paper. A run also checks them, with more."""
    labels = places.with_row_index("place").select(
        "place", "categories", weight=pl.lit(1, pl.Float32), audit=False
    )
    bare = places.with_columns(pl.col("categories").list.head(0))
    return run(bare, votes_from_objects([], bare, {}), tree, labels, [], {}, Settings())


def read_views(folder: Path, tree: Tree) -> dict[str, View]:
    evidence = Evidence.load(folder)
    rulebook, usage = Rulebook(evidence.equivalences, Rules()), Usage(evidence.usage, tree)
    return {
        code: View.of(
            Cases.of(Groups.of(evidence), read_differences(folder, code)),
            Translator(code, rulebook, usage, tree),
        )
        for code in computed_cultures(folder)
    }


def suggest(places: pl.DataFrame, tree: Tree, trained: Result) -> dict[str, pl.DataFrame]:
    with TemporaryDirectory() as name:
        folder, settings = Path(name), CultureSettings()
        build(
            folder,
            places,
            trained.predictions,
            tree,
            trained.model,
            settings,
            0,
            names=trained.names,
        )
        return {code: view.suggestions for code, view in read_views(folder, tree).items()}


def changes(places: pl.DataFrame, views: Mapping[str, pl.DataFrame]) -> pl.DataFrame:
    """(culture, place, category) for each category added to or removed from a foreign place."""
    known = places.select("country", known="categories").with_row_index("place")
    seen = pl.concat(v.select("place", "categories", culture=pl.lit(c)) for c, v in views.items())
    return (
        seen.join(known, on="place")
        # Where the swap accepts no category, it suggests nothing.
        .filter(pl.col("country") != pl.col("culture"), pl.col("categories").list.len() > 0)
        .select(
            "culture", "place", category=pl.col("categories").list.set_symmetric_difference("known")
        )
        .explode("category")
        .drop_nulls()
    )


def f1(truth: pl.DataFrame, found: pl.DataFrame) -> float:
    return 2 * truth.join(found, on=truth.columns).height / (truth.height + found.height)


def score(world: World) -> dict[str, float]:
    places, tree = as_places(world.places), Tree(dict.fromkeys(world.ids.values()))
    trained = fit(places, tree)
    real = places["truth"].to_list()
    true_views = {
        code: pl.Series(
            "categories", [follow(world.conventions.get(code, {}), row) for row in real]
        )
        .cast(pl.List(pl.Int32))
        .to_frame()
        .with_row_index("place")
        for code in world.cultures
    }
    truth, found = changes(places, true_views), changes(places, suggest(places, tree, trained))
    planted = pl.col("culture").is_in(list(world.conventions))
    scores = {
        "all views": f1(truth, found),
        "precision": truth.join(found, on=truth.columns).height / max(found.height, 1),
        "planted views": f1(truth.filter(planted), found.filter(planted)),
    }
    swapped = {code: trained.model.predict(places, code, trained.names) for code in world.cultures}
    for threshold in THRESHOLDS:
        views = {
            code: above(predicted, tree.most_specific, threshold)
            for code, predicted in swapped.items()
        }
        scores[f"swap {threshold}"] = f1(truth, changes(places, views))
    return scores


def report_conventions(cuisines: pl.DataFrame, seeds: range, adherence: float) -> None:
    print(f"\nLocals follow a convention {adherence:.0%} of the time. F1:")
    print("seed  all views  precision  planted views  swap at 0.5  best swap  conventions")
    rows = []
    for seed in seeds:
        world = plant(cuisines, seed, adherence)
        scores = score(world)
        best = max(scores[f"swap {threshold}"] for threshold in THRESHOLDS)
        columns = ("all views", "precision", "planted views", f"swap {THRESHOLD}")
        rows.append([*(scores[column] for column in columns), best])
        print(f"{seed:>4}{_figures(rows[-1])}  {world.describe()}", flush=True)
    print(f"mean{_figures(np.mean(rows, axis=0).tolist())}")


def report_shuffled(table: pl.DataFrame, seed: int) -> None:
    """A place's coordinates move with its country, or the swap could still tell where it is."""
    places, ids = number_categories(table)
    where = places.select("country", "lat", "lon").sample(fraction=1, shuffle=True, seed=seed)
    places = as_places(places.with_columns(where))
    tree = Tree(dict.fromkeys(ids.values()))
    views = suggest(places, tree, fit(places, tree))
    touched = pl.concat(views.values())["place"].n_unique()
    print(
        f"\nCountries shuffled: {touched:,} of {places.height:,} places "
        f"({touched / places.height:.2%}) get a suggestion in any of {len(views)} cultures."
    )


def _figures(row: list[float]) -> str:
    return "".join(f"{x:>{width}.3f}" for x, width in zip(row, (11, 11, 15, 13, 11), strict=True))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("places", type=Path)
    parser.add_argument("--first-seed", type=int, default=300)
    parser.add_argument("--draws", type=int, default=14)
    args = parser.parse_args()
    seeds = range(args.first_seed, args.first_seed + args.draws)
    for adherence in ADHERENCES:
        report_conventions(read_cuisines(args.places), seeds, adherence)
    report_shuffled(pl.read_parquet(args.places), args.first_seed)


if __name__ == "__main__":
    main()
