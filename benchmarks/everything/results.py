"""Measurements, appended to a file as they arrive, and the Markdown tables made from them."""

import json
import os
import platform
import re
import sys
import traceback
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import asdict, dataclass, field
from pathlib import Path

import numpy as np

INSTANT = 0.1
# The calls that have a target of their own, in seconds, by a part of their title.
TARGETS = {
    "/agreement/": 0.5,
    "a pattern function": 0.15,
    "POST /api/…/decisions/bulk/": 2,  # for 10,000 places
}


def _later(values: Sequence[float]) -> Sequence[float]:
    """The first call fills caches, so it is reported apart."""
    return values[1:] or values


@dataclass
class Result:
    table: str
    size: int
    title: str
    seconds: list[float] = field(default_factory=list)
    """Of each call, the first one first."""
    cpu: list[float] = field(default_factory=list)
    queries: list[int] = field(default_factory=list)
    peak: int = 0
    ours: float | None = None
    """For a peer: poiweb's seconds for the same work."""
    scaled: str = ""
    """The sample, if `seconds` are scaled up from one."""
    note: str = ""

    @property
    def shown(self) -> str:
        return f"{self.title} {self.note}".strip()

    @property
    def target(self) -> float:
        return next((seconds for part, seconds in TARGETS.items() if part in self.title), INSTANT)

    @property
    def median(self) -> float:
        return float(np.median(_later(self.seconds)))

    @property
    def p95(self) -> float:
        return float(np.percentile(_later(self.seconds), 95))


class Results:
    """A later measurement of the same thing replaces the earlier one."""

    def __init__(self, folder: Path) -> None:
        self.path, self.page = folder / "results.jsonl", folder / "results.md"
        lines = self.path.read_text().splitlines() if self.path.exists() else []
        found = (Result(**json.loads(line)) for line in lines)
        self.latest = {(one.size, one.title): one for one in found}
        self.problems: list[str] = []

    def add(self, result: Result) -> None:
        self.latest[result.size, result.title] = result
        with self.path.open("a") as file:
            print(json.dumps(asdict(result)), file=file)
        self.page.write_text(self.markdown())
        print(f"{result.size:>9,}  {duration(result.median):>9}  {result.title}", file=sys.stderr)

    def complain(self, problem: str) -> None:
        self.problems.append(problem)
        print(problem, file=sys.stderr)

    @contextmanager
    def surviving(self, what: str) -> Iterator[None]:
        """One failure must not cost the rest of a long run."""
        try:
            yield
        except Exception as error:
            traceback.print_exc()
            self.complain(f"Failed: {what}. {error!r:.400}")

    def markdown(self) -> str:
        parts = [_machine()]
        for size in sorted({size for size, _ in self.latest}):
            for name, table in (("commands", _commands), ("calls", _calls), ("peers", _peers)):
                rows = [r for r in self.latest.values() if (r.table, r.size) == (name, size)]
                if rows:
                    parts += [f"### {name.capitalize()} at {size:,} places", table(rows)]
        return "\n\n".join([*parts, *self.problems]) + "\n"


def duration(seconds: float) -> str:
    if seconds < 1:
        return f"{seconds * 1000:.0f} ms"
    return f"{seconds:.1f} s" if seconds < 100 else f"{seconds:,.0f} s"


def _marked(seconds: float, target: float) -> str:
    return f"**{duration(seconds)}**" if seconds > target else duration(seconds)


def _ratio(times: float) -> str:
    return f"{times:.2g}×" if times < 10 else f"{times:,.0f}×"


def _gigabytes(peak: int) -> str:
    return f"{peak / 1e9:.2f} GB"


def _table(header: str, rows: Iterable[Sequence[object]]) -> str:
    columns = header.split(", ")
    lines = [f"| {' | '.join(map(str, row))} |" for row in (columns, *rows)]
    return "\n".join([lines[0], "|---" * len(columns) + "|", *lines[1:]])


def _commands(results: list[Result]) -> str:
    def row(r: Result) -> list[object]:
        probed = [duration(r.cpu[0]), _gigabytes(r.peak), r.queries[0]] if r.cpu else [""] * 3
        return [r.shown, duration(r.median), *probed]

    return _table("command, time, CPU, peak memory, queries", map(row, results))


def _calls(results: list[Result]) -> str:
    def row(r: Result) -> list[object]:
        times = (_marked(seconds, r.target) for seconds in (r.seconds[0], r.median, r.p95))
        cpu, queries = duration(np.median(_later(r.cpu))), max(_later(r.queries))
        return [r.title, len(r.seconds), *times, cpu, queries, _gigabytes(r.peak)]

    slow = sum(r.p95 > r.target for r in results)
    missed = f"{slow} of {len(results)} exceed 100 ms or their own target at p95, and are in bold."
    return f"{missed}\n\n" + _table(
        "call, times, first, median, p95, CPU, queries, peak memory", map(row, results)
    )


def _peers(results: list[Result]) -> str:
    rows = (
        (r.shown, duration(r.median), duration(r.ours), _ratio(r.median / r.ours), r.scaled)
        for r in results
        if r.ours
    )
    return _table("work, the peer, poiweb, ratio, the peer's time is scaled from", rows)


def _machine() -> str:
    models = re.findall(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    memory = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE") / 1e9
    return (
        f"On {os.cpu_count()} cores of {models[0] if models else platform.machine()}, "
        f"with {memory:.0f} GB and Python {platform.python_version()}."
    )
