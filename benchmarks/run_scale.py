"""Time and memory of the `train` command on many places, and the speed of prediction.

    python -m benchmarks.run_scale test.json [--places 750000] [--data FOLDER]

Each name is the start of one WeMap name and the end of another, and they are distinct as far as
those go. The places have coordinates and simulated crowd categories, so every checking network is
trained too. The functions are 162 of the Vietnamese pack.
"""

import argparse
import json
import os
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path

import numpy as np
import polars as pl

from benchmarks.training import read_functions
from benchmarks.wemap import PACK, read_wemap, simulate_crowd
from modeling.network.model import Model
from tests.server import Server

FUNCTIONS = 162
PREDICTED = 750_000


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


def write_inputs(wemap: Path, count: int, folder: Path) -> None:
    places = make_places(wemap, count)
    print(f"{count:,} places, with {places['name'].n_unique():,} distinct names", flush=True)
    places.write_parquet(folder / "places.parquet")
    functions, abbreviations = read_functions(PACK)
    pack = {"functions": functions[:FUNCTIONS], "abbreviations": abbreviations}
    (folder / "functions.json").write_text(json.dumps(pack))


def time_command(server: Server, *arguments: object) -> None:
    start = time.perf_counter()
    _, status, usage = os.wait4(server.start(*arguments).pid, 0)
    if status:
        sys.exit(f"{arguments[0]} failed.")
    peak = usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024) / 1e9
    seconds = time.perf_counter() - start
    print(f"{arguments[0]}: {seconds:.0f} s and {peak:.2f} GB at the peak", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("wemap", type=Path)
    parser.add_argument("--places", type=int, default=750_000)
    parser.add_argument("--data", type=Path, help="a new data folder that keeps the project")
    options = parser.parse_args()

    with tempfile.TemporaryDirectory() as temporary:
        folder = Path(temporary)
        # In another process, because a command's peak of memory starts from its parent's.
        with ProcessPoolExecutor(1, get_context("spawn")) as pool:
            pool.submit(write_inputs, options.wemap, options.places, folder).result()
        server = Server(options.data or folder / "data", team=False)
        server.command("migrate")
        server.command("create_project", "bench", "--taxonomy", "pelias")
        time_command(server, "import_places", "bench", folder / "places.parquet")
        server.command("import_functions", "bench", folder / "functions.json")
        time_command(server, "train", "bench")
        timings = json.loads(server.command("report", "bench", "model", "--json"))["timings"]
        print(", ".join(f"{stage} {spent:.1f} s" for stage, spent in timings.items()))
        model = Model.load(next(server.data_dir.rglob("model.json")).parent)
        places = pl.read_parquet(folder / "places.parquet", n_rows=PREDICTED)

    start = time.perf_counter()
    model.predict(places)
    print(f"Prediction: {places.height / (time.perf_counter() - start):,.0f} names/s")


if __name__ == "__main__":
    main()
