"""Times every command, page and API call, and the peers on the same data."""

import argparse
from functools import partial
from pathlib import Path

from benchmarks.everything import commands, label_studio, peers, serving
from benchmarks.everything.commands import Site
from benchmarks.everything.inputs import World
from benchmarks.everything.results import Results

PARTS = ("build", "export", "commands", "calls", "snorkel", "linear", "transformer", "label-studio")


def parse() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sizes", type=int, nargs="+", default=[1000, 750_000])
    parser.add_argument("--parts", nargs="*", choices=PARTS, default=PARTS)
    parser.add_argument(
        "--scenes", nargs="*", choices=serving.SCENES, default=serving.SCENES, help="of the calls"
    )
    parser.add_argument(
        "--folder",
        type=Path,
        default=Path("build/bench"),
        help="keeps the results, and each trained project for runs that leave out the build",
    )
    parser.add_argument("--seed", type=int, default=0, help="of the inputs that the build makes")
    parser.add_argument("--epochs", type=int, help="for a quicker build")
    parser.add_argument("--label-studio", type=Path, help="its program, in its own environment")
    options = parser.parse_args()
    if min(options.sizes) < 1000:
        parser.error("The smallest size is 1000.")
    if "label-studio" in options.parts and not options.label_studio:
        parser.error("Give --label-studio, or leave that part out.")
    return options


def main() -> bool:
    """True if something failed or was not timed."""
    options = parse()
    folder = options.folder.resolve()
    folder.mkdir(parents=True, exist_ok=True)
    results = Results(folder)

    def build(site: Site) -> None:
        World(site.size, options.seed).write(site.inputs)
        commands.build(site, options.epochs)

    parts = {
        "build": build,
        "export": commands.export,
        "commands": commands.others,
        "calls": partial(serving.serve, scenes=options.scenes),
        "snorkel": peers.snorkel,
        "linear": peers.linear,
        "transformer": peers.transformer,
        "label-studio": partial(label_studio.compare, program=options.label_studio),
    }
    for size in options.sizes:
        site = Site(folder / str(size), size, results)
        for name in filter(options.parts.__contains__, PARTS):
            with results.surviving(f"{name} at {size:,} places"):
                parts[name](site)
        for name in commands.left_out(site) if set(PARTS[:4]) <= set(options.parts) else ():
            results.complain(f"Not timed at {size:,} places: the command {name}")
    results.page.write_text(results.markdown())
    print(results.markdown())
    return bool(results.problems)
