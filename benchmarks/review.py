"""The review page's calls through HTTP, on many places with many decisions stored.

    python -m benchmarks.review osm_places.parquet [--places 750000] [--data FOLDER]

Each place is a real one, moved a little, with a word of another name added. A third lose their
categories, so that there are many suggestions. `--data` keeps the trained project for another time.
"""

import argparse
import http.client
import json
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any
from urllib.parse import urlencode

import numpy as np
import polars as pl

from tests.server import Server

STORED = 100_000
BULK = 10_000
REPEATS = 40


def make_places(source: Path, count: int) -> pl.DataFrame:
    real, random = pl.read_parquet(source), np.random.default_rng(0)
    places, others = (real[random.integers(real.height, size=count)] for _ in range(2))
    return places.with_columns(
        id=pl.int_range(count).cast(pl.String),
        name=pl.col("name") + " " + others["name"].str.split(" ").list.last(),
        lat=(pl.col("lat") + random.normal(0, 0.02, count)).clip(-90, 90),
        lon=(pl.col("lon") + random.normal(0, 0.02, count)).clip(-180, 180),
        categories=pl.when(pl.lit(random.random(count) > 1 / 3)).then("categories"),
    )


class Client:
    def __init__(self, server: Server, token: str) -> None:
        self.connection = http.client.HTTPConnection("127.0.0.1", server.port)
        self.headers = {"Authorization": f"Token {token}", "Content-Type": "application/json"}
        self.seconds: dict[str, list[float]] = {}

    def ask(self, title: str, path: str, body: Any = None, **query: Any) -> Any:
        url, start = f"/api/projects/bench/{path}/?{urlencode(query)}", time.perf_counter()
        data = None if body is None else json.dumps(body)
        self.connection.request("GET" if body is None else "POST", url, data, self.headers)
        response = self.connection.getresponse()
        text = response.read()
        self.seconds.setdefault(title, []).append(time.perf_counter() - start)
        assert response.status < 300, text
        return json.loads(text)

    def accept_about(self, count: int, title: str) -> Any:
        """Accepts the surest open suggestions, cut off by their confidence."""
        page = self.ask("", "places", show="open", order="surest", offset=count, limit=1)
        filters = {"min": page["results"][0]["suggestion"]["confidence"] - 0.0001}
        preview = self.ask("bulk preview", "decisions/bulk", **filters)
        del preview["sample"], preview["unsure"]
        return self.ask(title, "decisions/bulk", preview | filters | {"action": "accept"})


def views(places: pl.DataFrame) -> Iterator[dict[str, Any]]:
    """Of a map 1,000 pixels wide, at every zoom, around random places."""
    for n, (lat, lon) in enumerate(places.sample(REPEATS, seed=1).select("lat", "lon").rows()):
        zoom = 1 + n % 18
        half = 500 / 256 * 360 / 2**zoom
        box = (lon - half, max(lat - half, -90), lon + half, min(lat + half, 90))
        colour = ("category", "confidence", "state")[n % 3]
        yield {"bbox": ",".join(map(str, box)), "zoom": zoom, "colour": colour}


def filters(client: Client, places: pl.DataFrame) -> Iterator[dict[str, Any]]:
    ids = {one["path"]: one["id"] for one in client.ask("", "categories")}
    rows = places.drop_nulls("categories").sample(REPEATS // 5, seed=2).to_dicts()
    for n, row in enumerate(rows):
        lat, lon = row["lat"], row["lon"]
        yield {"category": ids[row["categories"][0]]}
        yield {"country": row["country"], "min": n / 10}
        yield {"kind": ("new", "added", "removed", "replaced")[n % 4], "show": "open"}
        yield {"polygon": f"{lon - 1},{lat - 1},{lon + 1},{lat - 1},{lon},{lat + 1}"}
        yield {"show": "decided", "max": 1 - n / 10}


def measure(client: Client, places: pl.DataFrame) -> None:
    client.ask("first request, which loads the project", "map")
    while (missing := STORED - client.ask("", "places", show="decided")["count"]) > 0:
        client.accept_about(min(missing, STORED // 2), "")

    def decide(title: str) -> None:
        [place] = client.ask(f"{title}next", "queue", {"order": "useful"})["results"]
        client.ask(f"{title}its evidence, loaded ahead", f"places/{place['place']}")
        body = {"place": place["place"], "action": "edit", "categories": ["amenity=cafe"]}
        client.ask(f"{title}save", "decisions", body)

    for _ in range(5 * REPEATS):
        decide("")
    client.seconds["save and next"] = list(np.add(client.seconds["save"], client.seconds["next"]))
    # A decision before each request, as when others are reviewing: nothing is answered from cache.
    for view in views(places):
        decide("-")
        client.ask("map view", "map", **view)
    client.ask("first request for a culture", "map", culture="JP")
    for view in views(places):
        decide("-")
        client.ask("map view of a culture", "map", culture="JP", **view)
    for chosen in filters(client, places):
        for title, path in (("filtered map", "map"), ("filtered list", "places")):
            decide("-")
            client.ask(title, path, **chosen)
    for n, name in enumerate(places["name"].sample(REPEATS, seed=3)):
        decide("-")
        client.ask("search", "places", q=name[: 2 + n % 12])
        client.ask("groups", "groups", by=("change", "chain")[n % 2])
    for _ in range(3):
        step = client.accept_about(BULK, f"deciding {BULK:,} at once")
        assert step["size"] >= BULK
        client.ask("undoing them", "steps/undo", {"of": step["request"]})


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("source", type=Path)
    parser.add_argument("--places", type=int, default=750_000)
    parser.add_argument("--data", type=Path)
    options = parser.parse_args()
    places = make_places(options.source, options.places)

    with tempfile.TemporaryDirectory() as temporary:
        data = options.data or Path(temporary) / "data"
        is_new = not data.exists()
        with Server(data) as server:
            if is_new:
                places.write_parquet(Path(temporary) / "places.parquet")
                server.command("create_project", "bench")
                server.command("import_places", "bench", Path(temporary) / "places.parquet")
                print(server.command("train", "bench", "--epochs", 1, "--cultures", "JP"))
            client = Client(server, server.token("bench", "reviewer", "reviewer"))
            measure(client, places)
    for title, seconds in client.seconds.items():
        if title and not title.startswith("-"):
            median, p95 = np.percentile(seconds, [50, 95]) * 1000
            print(f"{title}: median {median:.0f} ms, p95 {p95:.0f} ms ({len(seconds)} requests)")


if __name__ == "__main__":
    main()
