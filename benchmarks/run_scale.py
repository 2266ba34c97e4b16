"""Time and memory of a whole run on many places, and the speed of prediction from raw names.

    python -m benchmarks.run_scale test.json [--places 750000]

The names are distinct, each the start of one WeMap name and the end of another. The places have
coordinates and simulated crowd categories, so every checking network is trained too. The functions
are 162 of the Vietnamese pack.
"""

import argparse
import resource
import sys
import time
from pathlib import Path

import numpy as np
import polars as pl

from benchmarks.training import as_places, number_categories, read_functions, run
from benchmarks.wemap import PACK, read_wemap, simulate_crowd
from modeling.settings import Settings

FUNCTIONS = 162


def make_places(wemap: Path, count: int) -> pl.DataFrame:
    real, ids = read_wemap(wemap)
    real = real.filter(half="even").with_columns(words=pl.col("name").str.split(" "))
    random = np.random.default_rng(0)
    heads, tails = (real[random.integers(real.height, size=2 * count)] for _ in range(2))
    start = heads["name"].str.replace(r" \S+$", "")
    names = start + " " + tails["words"].list.tail(2).list.join(" ")
    places = heads.select("categories", name=names).unique("name", maintain_order=True).head(count)
    category = pl.element().replace_strict({number: name for name, number in ids.items()})
    return places.with_columns(
        categories=simulate_crowd(places["categories"], "random", 0).list.eval(category),
        lat=random.uniform(9, 23, count),
        lon=random.uniform(103, 109, count),
        country=pl.lit("VN"),
    )


def peak_gigabytes() -> float:
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    return peak / (1e9 if sys.platform == "darwin" else 1e9 / 1024)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("wemap", type=Path)
    parser.add_argument("--places", type=int, default=750_000)
    options = parser.parse_args()
    places, ids = number_categories(as_places(make_places(options.wemap, options.places)))
    functions, abbreviations = read_functions(PACK)

    start = time.perf_counter()
    result = run(places, ids, Settings(), functions[:FUNCTIONS], abbreviations)
    seconds = time.perf_counter() - start
    stages = {"votes": seconds - sum(result.timings.values()), **result.timings}
    print(f"{places.height:,} places: {seconds:.0f} s and {peak_gigabytes():.2f} GB at the peak")
    print(", ".join(f"{stage} {spent:.1f} s" for stage, spent in stages.items()))

    start = time.perf_counter()
    result.model.predict(places)
    print(f"Prediction: {places.height / (time.perf_counter() - start):,.0f} names/s")


if __name__ == "__main__":
    main()
