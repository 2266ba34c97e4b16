from pathlib import Path

from celery import shared_task

from labeling.functions import files, scores
from labeling.jobs import services as jobs
from labeling.jobs.calls import Answer, Call, Deferrable
from labeling.jobs.models import Job
from labeling.places.snapshot import snapshot_of
from modeling.progress import Progress


@shared_task
def score_names(job_id: int) -> None:
    jobs.execute_in_worker(job_id, _score)


def _score(job: Job, progress: Progress) -> None:
    scores.compute(job.project, snapshot_of(job.project), job.scoring.definition, progress)


@Deferrable
def import_file(call: Call, path: Path) -> Answer:
    with files.importing(
        call.project, files.read_file(path), by=call.user, role=call.role, progress=call.progress
    ) as counts:
        return call.answer({"detail": files.describe_import(counts)})
