"""Time and memory of the `train` command on many places, and the speed of prediction.

    python -m benchmarks.run_scale test.json [--places 750000]

The names are distinct, each the start of one WeMap name and the end of another. The places have
coordinates and simulated crowd categories, so every checking network is trained too. The functions
are 162 of the Vietnamese pack.
"""

import argparse
import json
import os
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import polars as pl

from benchmarks.training import read_functions
from benchmarks.wemap import PACK, read_wemap, simulate_crowd
from modeling.network.model import Model
from tests.server import Server

FUNCTIONS = 162


def make_places(wemap: Path, count: int) -> pl.DataFrame:
    real, ids = read_wemap(wemap)
    real = real.filter(half="even").with_columns(words=pl.col("name").str.split(" "))
    random = np.random.default_rng(0)
    heads, tails = (real[random.integers(real.height, size=2 * count)] for _ in range(2))
    start = heads["name"].str.replace(r" \S+$", "")
    names = start + " " + tails["words"].list.tail(2).list.join(" ")
    # Past a few million places, the pairs of a start and an end run out, and names must repeat.
    places = heads.select("categories", name=names)
    places = places.sort(names.is_first_distinct(), descending=True, maintain_order=True).head(
        count
    )
    category = pl.element().replace_strict({number: name for name, number in ids.items()})
    return places.with_columns(
        categories=simulate_crowd(places["categories"], "random", 0).list.eval(category),
        lat=random.uniform(9, 23, count),
        lon=random.uniform(103, 109, count),
        country=pl.lit("VN"),
    )


def timed_command(server: Server, *arguments: object) -> tuple[float, float]:
    """Its seconds, from the start of the process, and its peak in gigabytes."""
    start = time.perf_counter()
    _, status, usage = os.wait4(server.start(*arguments).pid, 0)
    if status:
        sys.exit(f"{arguments[0]} failed.")
    bytes_a_unit = 1 if sys.platform == "darwin" else 1024
    return time.perf_counter() - start, usage.ru_maxrss * bytes_a_unit / 1e9


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("wemap", type=Path)
    parser.add_argument("--places", type=int, default=750_000)
    options = parser.parse_args()
    places = make_places(options.wemap, options.places)
    functions, abbreviations = read_functions(PACK)

    with tempfile.TemporaryDirectory() as temporary:
        folder = Path(temporary)
        places.write_parquet(folder / "places.parquet")
        pack = {"functions": functions[:FUNCTIONS], "abbreviations": abbreviations}
        (folder / "functions.json").write_text(json.dumps(pack))
        server = Server(folder / "data", team=False)
        server.command("migrate")
        server.command("create_project", "bench", "--taxonomy", "pelias")
        server.command("import_places", "bench", folder / "places.parquet")
        server.command("import_functions", "bench", folder / "functions.json")
        seconds, peak = timed_command(server, "train", "bench")
        timings = json.loads(server.command("report", "bench", "model", "--json"))["timings"]
        model = Model.load(next(folder.rglob("model.json")).parent)
    print(f"train, {places.height:,} places: {seconds:.0f} s and {peak:.2f} GB at the peak")
    print(", ".join(f"{stage} {spent:.1f} s" for stage, spent in timings.items()))

    start = time.perf_counter()
    model.predict(places)
    print(f"Prediction: {places.height / (time.perf_counter() - start):,.0f} names/s")


if __name__ == "__main__":
    main()
