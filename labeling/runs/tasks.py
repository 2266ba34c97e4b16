from celery import shared_task

from labeling.jobs import services as jobs
from labeling.jobs.models import Job
from labeling.runs.models import Run
from labeling.runs.results import BULKY
from modeling.errors import InputError
from modeling.progress import Progress


@shared_task
def train(job_id: int) -> None:
    jobs.execute_in_worker(job_id, execute_run)


def execute_run(job: Job, progress: Progress) -> None:
    progress("Loading the libraries", 0)
    from labeling.runs import execution  # loads torch, which only training needs

    execution.execute(job.run, progress)


@shared_task
def assist(run_id: int, work: str) -> None:
    """Takes shards of another worker's run, if any are left."""
    folder = Run.objects.get(pk=run_id).shards_folder / work
    if folder.exists():
        from labeling.runs import sharing  # loads torch

        try:
            sharing.assist(folder)
        except (OSError, InputError):
            if folder.exists():  # otherwise the run went on without us
                raise


@shared_task
def predict(job_id: int) -> None:
    jobs.execute_in_worker(job_id, _predict)


def _predict(job: Job, progress: Progress) -> None:
    from labeling.runs.predicting import predict_file  # loads torch

    asked = job.prediction
    asked.run = Run.objects.defer(*BULKY).select_related("project").get(pk=asked.run_id)
    table, asked.warning = predict_file(asked.run, asked.input_path, asked.culture, progress)
    table.write_parquet(asked.output_path)
    asked.places = table.height
    asked.save()
