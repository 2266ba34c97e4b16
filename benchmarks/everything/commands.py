"""Every command, each timed from the start of Python to its exit."""

import json
import re
import shutil
import time
from dataclasses import dataclass
from pathlib import Path

from django.core.management import get_commands

from benchmarks.everything.inputs import TEAM, World
from benchmarks.everything.results import Result, Results
from labeling.exports.tables import EXPORTS
from tests.server import Server

SLUG = "bench"
# The projects that are kept. Whatever changes one works on a copy.
IMPORTED, TRAINED = "imported", "trained"
IMPORT, TRAIN = "`import_places`, CSV", "`train`"
EXPORT, PREDICT = "`export places`, CSV", "`predict`, every place"


@dataclass
class Site:
    """The folder of one size: its inputs and its projects."""

    folder: Path
    size: int
    results: Results

    @property
    def inputs(self) -> Path:
        return self.folder / "inputs"

    def server(self, name: str, copy_of: str = "") -> Server:
        shutil.rmtree(self.folder / name, ignore_errors=True)
        if copy_of:
            shutil.copytree(self.folder / copy_of, self.folder / name)
        probe = "benchmarks.everything.probe"
        server = Server(self.folder / name, DJANGO_SETTINGS_MODULE=probe)
        if copy_of:
            server.command("migrate")  # the project may have been kept by older code
        return server

    def compare(self, work: str, theirs: float, ours: float | str, scaled: str = "") -> None:
        """`ours` is our time, or the title under which another part has measured it."""
        note = ""
        if isinstance(ours, str):
            if not (measured := self.results.latest.get((self.size, ours))):
                raise LookupError(f"Run the part that times {ours} first.")
            ours, note = measured.median, measured.note
        result = Result("peers", self.size, work, [theirs], ours=ours, scaled=scaled, note=note)
        self.results.add(result)

    def time(self, server: Server, title: str, *arguments: object, note: str = "") -> None:
        report = self.folder / "probe.json"
        server.environment["PROBE_REPORT"] = str(report)
        start = time.perf_counter()
        done = server.attempt(*arguments)
        seconds = time.perf_counter() - start
        del server.environment["PROBE_REPORT"]
        if done.returncode:
            raise RuntimeError(f"{title} ended with {done.returncode}: {done.stderr[-2000:]}")
        queries, cpu, peak = json.loads(report.read_text())
        measured = [seconds], [cpu], [queries], peak
        self.results.add(Result("commands", self.size, title, *measured, note=note))


def import_all(site: Site, seed: int) -> None:
    """Makes the inputs, and from an empty folder a project that is ready to train."""
    World(site.size, seed).write(site.inputs)
    server, inputs = site.server(IMPORTED), site.inputs
    site.time(server, "`migrate`, an empty folder", "migrate")
    taxonomy = ("--taxonomy", inputs / "taxonomy.csv")
    site.time(server, "`create_project`", "create_project", SLUG, *taxonomy)
    site.time(server, IMPORT, "import_places", SLUG, inputs / "places.csv")
    site.time(server, "`import_functions`", "import_functions", SLUG, inputs / "functions.json")
    for kind in ("reviewed", "gold", "annotations"):
        arguments = (SLUG, inputs / f"{kind}.csv", "--as", kind)
        site.time(server, f"`import_labels --as {kind}`", "import_labels", *arguments)


def train(site: Site, options: str) -> None:
    server = site.server("work", copy_of=IMPORTED)
    site.time(server, TRAIN, "train", SLUG, *options.split(), note=options and f"with `{options}`")
    timings = json.loads(server.rows("SELECT CAST(timings AS TEXT) FROM runs_run")[0][0])
    for stage, seconds in timings.items():
        site.results.add(Result("commands", site.size, f"{TRAIN}, of which {stage}", [seconds]))
    shutil.rmtree(site.folder / TRAINED, ignore_errors=True)
    server.data_dir.rename(site.folder / TRAINED)


def export(site: Site) -> None:
    server, output = site.server("work", copy_of=TRAINED), ("--output", site.folder / "out.csv")
    site.time(server, EXPORT, "export", SLUG, "places", *output)
    site.time(server, "`export predictions`, CSV", "export", SLUG, "predictions", *output)


def others(site: Site) -> None:
    server, out = site.server("work", copy_of=TRAINED), site.folder / "out"
    csv, places = ("--output", out.with_suffix(".csv")), site.inputs / "places.csv"
    site.time(
        server,
        "`add_member`: little but a command's start-up",
        "add_member",
        SLUG,
        TEAM[0],
        "--role",
        "annotator",
    )
    site.time(server, "`sign_in_link`", "sign_in_link", TEAM[0])
    for what in EXPORTS:
        if what not in ("places", "predictions"):
            site.time(server, f"`export {what}`, CSV", "export", SLUG, what, *csv)
    title = "`export predictions --culture`, CSV"
    site.time(server, title, "export", SLUG, "predictions", "--culture", "PL", *csv)
    for what in ("functions", "agreement", "model", "cultures"):
        site.time(server, f"`report {what}`", "report", SLUG, what)
    site.time(server, PREDICT, "predict", SLUG, places, *csv)
    backup = out.with_suffix(".zip")
    backup.unlink(missing_ok=True)
    site.time(server, "`backup`", "backup", backup)
    site.time(site.server("restored"), "`restore`", "restore", backup)
    shutil.rmtree(site.folder / "restored")
    site.time(server, "`import_places`, the same file again", "import_places", SLUG, places)


def left_out(site: Site) -> list[str]:
    ours = {name for name, app in get_commands().items() if app.startswith(("poiweb", "labeling"))}
    titles = " ".join(title for size, title in site.results.latest if size == site.size)
    return sorted(ours - set(re.findall(r"`(\w+)", titles)))
