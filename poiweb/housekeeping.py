"""Clearing away what has lapsed, and what killed processes left behind. No user sees any of it."""

import shutil
import time
from pathlib import Path

from django.conf import settings

from labeling.gold import drafts
from labeling.gold.gate import settle_passed
from labeling.gold.models import Annotator
from labeling.jobs import broker, calls, recovery, workers
from labeling.jobs.models import Job, Worker
from labeling.places.importing import discard_unpublished
from labeling.projects.models import Project
from labeling.review import claims, deciding
from labeling.runs.services import prune

# As `labeling.storage.written` names them.
DRAFT = "." + "[0-9a-f]" * 32 + "*"


def scratch_of(worker: str) -> Path:
    return Path(settings.DATA_DIR) / "scratch" / worker


def tidy() -> None:
    recovery.bury_silent()
    broker.prune()
    claims.forget_old()
    drafts.sweep()
    deciding.sweep()
    settle_passed(Annotator.objects.all())
    for folder in scratch_of("").glob("*"):
        if not Worker.objects.filter(name=folder.name).exists():
            shutil.rmtree(folder, ignore_errors=True)
    for project in Project.objects.exclude(jobs__state__in=Job.OPEN):
        discard_unpublished(project)
        calls.discard_files(project)
        if project.runs.filter(job__state=Job.State.FAILED, pruned=False).exists():
            prune(project)
        _remove_drafts(project)


def _remove_drafts(project: Project) -> None:
    abandoned = time.time() - workers.PRESUMED_DEAD.total_seconds()
    for draft in list(project.folder.rglob(DRAFT)):
        if draft.exists() and draft.stat().st_mtime < abandoned:
            shutil.rmtree(draft, ignore_errors=True)
            draft.unlink(missing_ok=True)
