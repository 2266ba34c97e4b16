"""Times every command, page and API call, and the peers on the same data."""

import argparse
from functools import partial
from pathlib import Path

from benchmarks.everything import commands, label_studio, peers, serving
from benchmarks.everything.commands import Site
from benchmarks.everything.results import Results

OUR_PARTS = ("import", "train", "export", "commands", "calls")
PARTS = (*OUR_PARTS, "snorkel", "linear", "transformer", "label-studio")


def parse() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sizes", type=int, nargs="+", default=[1000, 750_000])
    parser.add_argument("--parts", nargs="*", choices=PARTS, default=PARTS, help="in order")
    parser.add_argument(
        "--scenes", nargs="*", choices=serving.SCENES, default=serving.SCENES, help="of the calls"
    )
    parser.add_argument(
        "--folder",
        type=Path,
        default=Path("build/bench"),
        help="keeps the results and the projects, for a run that leaves out `import` or `train`",
    )
    parser.add_argument("--seed", type=int, default=0, help="of the inputs")
    parser.add_argument("--train", default="", help="its options, such as --train='--epochs 1'")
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

    parts = {
        "import": partial(commands.import_all, seed=options.seed),
        "train": partial(commands.train, options=options.train),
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
        for name in options.parts:
            with results.surviving(f"{name} at {size:,} places"):
                parts[name](site)
        for name in commands.left_out(site) if set(OUR_PARTS) <= set(options.parts) else ():
            results.complain(f"Not timed at {size:,} places: the command {name}")
    results.page.write_text(results.markdown())
    print(results.markdown())
    return bool(results.problems)
