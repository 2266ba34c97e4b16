import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

Progress = Callable[[str, float], None]
"""Told the stage under way and the share of that stage that is done. It raises to cancel."""


def silent(stage: str, done: float) -> None:
    """The progress of work that nobody watches."""


class Stages:
    """Announces each stage of a job, and keeps the seconds that it took."""

    def __init__(self, progress: Progress) -> None:
        self.progress = progress
        self.timings: dict[str, float] = {}

    @contextmanager
    def stage(self, name: str) -> Iterator[None]:
        self.progress(name, 0)
        start = time.perf_counter()
        yield
        self.timings[name] = time.perf_counter() - start
        self.progress(name, 1)
