"""Loading a project into the web process after a start, an import or a run, before anyone asks."""

import gc
import logging
import time
from contextlib import suppress

from django.db import DatabaseError, connection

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


def keep_warm() -> None:
    """Follows the project whose job ended last, which is the one that people are working in."""
    warmed = None
    while True:
        try:
            latest = Job.objects.filter(state=Job.State.DONE).order_by("seen_at").last()
            if latest and latest != warmed:
                warmed = latest
                warm(latest.project)
                # Collections then leave out what was loaded, and no longer pause a request.
                gc.unfreeze()
                gc.collect()
                gc.freeze()
        except DatabaseError:
            connection.close()
        except Exception:
            logger.exception("Could not load a project ahead of its visitors")
        time.sleep(SECONDS_BETWEEN_LOOKS)


def warm(project: Project) -> None:
    points_of(project, board_of(project, suggesting=False).snapshot)
    with suppress(InputError):  # the pages will say that the run's files are gone
        board = board_of(project)
        explained(board, board.suggestions.useful[:1])
    evidence_of(project, snapshot_of(project))
