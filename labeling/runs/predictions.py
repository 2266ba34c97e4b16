"""Asking a worker for predictions, since the web process never loads torch."""

import io
import shutil
import time
from collections.abc import Mapping, Sequence
from datetime import timedelta
from typing import IO, Any

import polars as pl
from django.contrib.auth.models import User
from django.db.models import QuerySet
from django.utils import timezone

from labeling.cultures.services import require_enough_data
from labeling.jobs import services as jobs
from labeling.projects.models import Project
from labeling.runs import tasks
from labeling.runs.models import Prediction
from labeling.runs.results import BULKY, require_active_run
from labeling.storage import keep
from modeling.errors import InputError

KEPT_FOR = timedelta(days=1)
SECONDS_TO_WAIT = 20


def predictions_of(project: Project, user: User) -> QuerySet[Prediction]:
    mine = Prediction.objects.filter(run__project=project, job__started_by=user)
    mine = mine.filter(job__created_at__gte=timezone.now() - KEPT_FOR)
    return mine.select_related("job", "run__project").defer(*(f"run__{name}" for name in BULKY))


def ask_for_file(
    project: Project, file: IO[bytes], file_name: str, *, culture: str, by: User
) -> Prediction:
    run = require_active_run(project)
    culture = culture and require_enough_data(run, culture)
    for old in Prediction.objects.filter(job__created_at__lt=timezone.now() - KEPT_FOR):
        shutil.rmtree(old.folder, ignore_errors=True)
        old.job.delete()
    job = project.jobs.create(title="Prediction", started_by=by)
    asked = run.predictions.create(job=job, file_name=file_name[-255:], culture=culture)
    keep(file, asked.input_path)
    jobs.enqueue(job, tasks.predict)
    return asked


def ask_for_places(
    project: Project, places: Sequence[Mapping[str, Any]], *, culture: str, by: User
) -> Prediction:
    """Waits for the answer, for a while."""
    file = io.BytesIO()
    pl.DataFrame(places, infer_schema_length=None).write_parquet(file)
    file.seek(0)
    asked = ask_for_file(project, file, "places.parquet", culture=culture, by=by)
    deadline, pause = time.monotonic() + SECONDS_TO_WAIT, 0.005
    while asked.job.is_open and time.monotonic() < deadline:
        time.sleep(pause := min(pause * 1.05, 0.25))
        asked.job.refresh_from_db(fields=["state"])
    return predictions_of(project, by).get(pk=asked.pk)


def answer_to(asked: Prediction, limit: int | None = None) -> pl.DataFrame:
    if asked.job.state != "done":
        return pl.DataFrame()
    if not asked.output_path.exists():
        raise InputError("These predictions are gone. Ask for them again.")
    return pl.read_parquet(asked.output_path, glob=False, n_rows=limit)
