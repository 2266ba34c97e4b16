"""Loading a project into the web process after a start or a large change, before anyone asks."""

import gc
import logging
import threading
import time
from collections.abc import Callable, Hashable
from contextlib import suppress

from django.core.signals import request_finished, request_started
from django.db import DatabaseError, connection

from labeling.cultures.services import Cultures, cultures_of
from labeling.functions import abbreviations
from labeling.functions.workbench import evidence_of
from labeling.jobs.models import Job
from labeling.places.counts import category_counts, country_counts, source_counts
from labeling.places.snapshot import snapshot_of
from labeling.projects.models import Project
from labeling.review.board import board_of
from labeling.review.explaining import explained
from labeling.review.geometry import points_of
from labeling.runs.results import active_run, function_names
from modeling.errors import InputError

logger = logging.getLogger(__name__)
SECONDS_BETWEEN_LOOKS = 1
SECONDS_BETWEEN_SWEEPS = 600
SECONDS_OF_QUIET = 0.15
SECONDS_OF_A_SLOW_REQUEST = 1
MOST_SECONDS_BETWEEN_STEPS = 5
State = tuple[Project, Hashable]


class Traffic:
    """Threads share one interpreter, so while this one loads, a request waits for it after each
    query, array or block of a file. Loading therefore goes in steps, between the requests."""

    def __init__(self) -> None:
        self._busy_until: dict[int, float] = {}  # by thread
        request_started.connect(self._started)
        request_finished.connect(self._finished)

    def _started(self, **_: object) -> None:
        self._busy_until[threading.get_ident()] = time.monotonic() + SECONDS_OF_A_SLOW_REQUEST

    def _finished(self, **_: object) -> None:
        self._busy_until[threading.get_ident()] = time.monotonic() + SECONDS_OF_QUIET

    def give_way(self) -> None:
        """Not for ever, or a busy server would load nothing. Nor to a slow request, which is
        likely to be loading too."""
        end = time.monotonic() + MOST_SECONDS_BETWEEN_STEPS
        while time.monotonic() < min(max(self._busy_until.copy().values(), default=0), end):
            time.sleep(SECONDS_OF_QUIET / 3)


def keep_warm() -> None:
    warmed: State | None = None
    seen: State | None = None
    swept, traffic = time.monotonic(), Traffic()

    def pause() -> None:
        traffic.give_way()
        # Collections then leave out what was loaded, and no longer hold up a request.
        gc.collect()
        gc.freeze()

    while True:
        try:
            before, seen = seen, state_of_work()
            # While an admin makes one change after another, loading would only slow them down.
            if seen and seen != warmed and before in (None, seen):
                warmed = seen
                warm(seen[0], pause)
                # Going through all of it, for the few cycles no longer in use, holds everyone up.
                if time.monotonic() > swept + SECONDS_BETWEEN_SWEEPS:
                    swept = time.monotonic()
                    gc.unfreeze()
                pause()
        except DatabaseError:
            connection.close()
        except Exception:
            logger.exception("Could not load a project ahead of its visitors")
        time.sleep(SECONDS_BETWEEN_LOOKS)


def state_of_work() -> State | None:
    """The project whose job ended last, which is the one that people are working in, and all that
    leaves much of it to be loaded again when it changes."""
    job = Job.objects.filter(state=Job.State.DONE).order_by("seen_at").last()
    if job is None:
        return None
    project = job.project
    return project, (job, project.taxonomy_revision, abbreviations.version_of(project))


def warm(project: Project, pause: Callable[[], None]) -> None:
    def later() -> Project:
        """It may have changed during the pause, and loading an earlier state would undo work."""
        pause()
        return Project.objects.get(pk=project.pk)

    board = board_of(later(), suggesting=False)
    points_of(project, board.snapshot)
    country_counts(later())
    with suppress(InputError):  # the pages will say that the run's files are gone
        first = board_of(later()).suggestions.useful[:1]
        explained(board_of(later()), first)
        if run := active_run(later()):
            function_names(run)
        for code in [one.code for one in cultures_of(run) if one.ready] if run else ():
            if (run := active_run(later())) and code in (cultures := Cultures(run)).computed:
                cultures.view(code)
    evidence_of(now := later(), snapshot_of(now))
    # Asking for the index merges its layers, and patterns are searched in its blocks.
    evidence_of(now := later(), snapshot_of(now)).names.index.blocks  # noqa: B018
    category_counts(later())
    source_counts(later())
