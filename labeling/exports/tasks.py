from celery import shared_task

from labeling.exports.tables import Wanted, export_table
from labeling.jobs import services as jobs
from labeling.jobs.models import Job
from labeling.tables.writing import write_table
from modeling.progress import Progress


@shared_task
def write_export(job_id: int) -> None:
    jobs.execute_in_worker(job_id, _write)


def _write(job: Job, progress: Progress) -> None:
    file = job.export
    progress("Collecting the rows", 0)
    wanted = Wanted(job.project, file.culture, since=file.since, by=job.started_by)
    write_table(export_table(file.what, wanted), file.path, progress)
