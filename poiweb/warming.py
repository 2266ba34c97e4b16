"""Loading a project into the web process after a start or a large change, before anyone asks."""

import gc
import logging
import time
from collections.abc import Hashable
from contextlib import suppress

from django.db import DatabaseError, connection

from labeling.cultures.services import Cultures
from labeling.functions import abbreviations
from labeling.functions.workbench import evidence_of
from labeling.jobs.models import Job
from labeling.places.snapshot import snapshot_of
from labeling.projects.models import Project
from labeling.review.board import board_of
from labeling.review.explaining import explained
from labeling.review.geometry import points_of
from modeling.errors import InputError

logger = logging.getLogger(__name__)
SECONDS_BETWEEN_LOOKS = 1
SECONDS_BETWEEN_SWEEPS = 600
State = tuple[Project, Hashable]


def keep_warm() -> None:
    warmed: State | None = None
    seen: State | None = None
    swept = time.monotonic()
    while True:
        try:
            before, seen = seen, state_of_work()
            # While an admin makes one change after another, loading would only slow them down.
            if seen and seen != warmed and before in (None, seen):
                warmed = seen
                warm(seen[0])
                # Collections then leave out what was loaded, and no longer pause a request. Going
                # through it again, for the few cycles that are no longer used, pauses them all.
                if time.monotonic() > swept + SECONDS_BETWEEN_SWEEPS:
                    swept = time.monotonic()
                    gc.unfreeze()
                gc.collect()
                gc.freeze()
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


def warm(project: Project) -> None:
    points_of(project, board_of(project, suggesting=False).snapshot)
    run = None
    with suppress(InputError):  # the pages will say that the run's files are gone
        board = board_of(project)
        explained(board, board.suggestions.useful[:1])
        run = board.suggestions.run
    evidence_of(project, snapshot_of(project))
    with suppress(InputError):
        if run:
            cultures = Cultures(run)
            for code in cultures.computed:
                cultures.view(code)
