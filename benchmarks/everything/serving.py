"""Starts `serve` on a copy of the trained project, and goes through its pages and calls."""

import time
from collections.abc import Callable, Sequence

from benchmarks.everything.client import Client, Tour
from benchmarks.everything.commands import TRAINED, Site
from benchmarks.everything.inputs import FUNCTIONS
from benchmarks.everything.results import Result
from benchmarks.everything.scenes import accounts, functions, gold, large, places, review, runs
from tests.backends import wait_for

Scene = Callable[[Client], None]
# Those that empty caches or keep a worker busy come last, and the very last retires the places.
SCENES: dict[str, Scene] = {
    scene.__name__: scene
    for scene in (
        *(review.looking, functions.previews, functions.function_pages, places.category_pages),
        *(accounts.site, accounts.members, accounts.account, gold.agreement, runs.runs),
        *(review.cultures, review.deciding, review.audits, gold.annotating, functions.editing),
        *(runs.exports, runs.predictions, functions.abbreviations, places.reshaping),
        *(large.handing_over, runs.jobs, places.importing),
    )
}


def serve(site: Site, scenes: Sequence[str]) -> None:
    server = site.server("work", copy_of=TRAINED)
    server.environment["HF_HUB_OFFLINE"] = "1"
    start = time.perf_counter()

    def reached(what: str) -> None:
        seconds = [time.perf_counter() - start]
        site.results.add(Result("commands", site.size, f"`serve`, until {what}", seconds))

    with server:
        reached("it answers")
        tour = Tour(site, server)
        admin = Client(tour)
        admin.get(server.owner_link)
        admin.get("api/map/", None)
        reached("the first map")
        wait_for(lambda: admin.get("/api/status/", None)["ok"])
        reached("`work` runs on both queues")
        admin.post("api/functions/preview/", None, **tour.functions[1])
        reached(f"the first preview, beside {FUNCTIONS:,} functions")
        for name, scene in SCENES.items():
            if name in scenes:
                with site.results.surviving(f"{name} at {site.size:,} places"):
                    scene(admin)
                tour.save()
    for call in tour.left_out() if set(scenes) == set(SCENES) else ():
        site.results.complain(f"Not timed at {site.size:,} places: `{call}`")
