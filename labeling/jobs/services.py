import logging
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import Any

from celery.canvas import Signature
from django.contrib.auth.models import User
from django.core.exceptions import PermissionDenied
from django.db import Error as DatabaseError
from django.db import connection, transaction
from django.db.models import Q, QuerySet
from django.shortcuts import get_object_or_404
from django.utils import timezone
from kombu.exceptions import OperationalError

from labeling import disk
from labeling.jobs.models import Job
from labeling.jobs.workers import HEARTBEAT, PRESUMED_DEAD, this_process
from labeling.log.services import log
from labeling.projects.access import require
from labeling.projects.models import Project, Role
from modeling.errors import InputError
from modeling.progress import Progress, silent

logger = logging.getLogger(__name__)

SECONDS_BETWEEN_REPORTS = 0.3
WORKER_STOPPED = "The worker stopped before this was finished. Nothing was changed: start it again."
NEVER_QUEUED = "It was interrupted before it was queued. Nothing was changed: start it again."

Work = Callable[[Job, Progress], None]


class Cancelled(InputError):
    def __init__(self) -> None:
        super().__init__("It was cancelled.")


def enqueue(job: Job, task: Any) -> None:
    """Hands the job's id to a Celery task or signature once the transaction commits."""
    message = task if isinstance(task, Signature) else task.s()
    job.message, job.queue = dict(message), message.options.get("queue", "celery")
    job.sent_at = timezone.now()
    job.save(update_fields=["message", "queue", "sent_at"])
    transaction.on_commit(lambda: send(job))


def send(job: Job) -> None:
    try:
        Signature(job.message).apply_async((job.pk,), retry=False)
    except OperationalError as error:
        logger.warning("Job %s waits until the broker is back: %s", job.pk, error)


def execute(job_id: int, work: Work, echo: Progress = silent) -> None:
    """Does the work in this process, unless the job was taken or cancelled. Raises what it does."""
    now = timezone.now()
    if not Job.objects.filter(pk=job_id, state=Job.State.QUEUED).update(
        state=Job.State.RUNNING, worker=this_process(), started_at=now, seen_at=now
    ):
        return
    try:
        with _heartbeat(job_id):
            job = Job.objects.select_related("project").get(pk=job_id)
            _log(job)
            work(job, _reporter(job_id, echo))
    except KeyboardInterrupt:
        _end(_open(job_id), Job.State.CANCELLED)
        raise
    except Exception as error:
        _record_failure(job_id, _explain(error))
        raise
    _end(_open(job_id), Job.State.DONE)
    job.refresh_from_db()
    _log(job)


def execute_in_worker(job_id: int, work: Work) -> None:
    """As `execute`, for a task: the job's row tells the user of bad input, so the log need not."""
    with suppress(InputError, PermissionDenied):
        execute(job_id, work)


def finish(job: Job) -> None:
    """Call in the transaction that publishes the result: a cancelled job then publishes nothing."""
    if not _end(_open(job.pk), Job.State.DONE):
        raise Cancelled


def cancel(job: Job) -> None:
    if _end(_open(job.pk), Job.State.CANCELLED):
        log(job.project, f"Cancelled “{job.title}”.")


def cancel_for(user: User, role: Role, project: Project, pk: int) -> None:
    """Whoever started a job may stop it, and an admin may stop any."""
    if not project.jobs.filter(pk=pk, started_by=user).exists():
        require(role, Role.ADMIN)
    cancel(get_object_or_404(project.jobs, pk=pk))


def fail(jobs: QuerySet[Job], error: str) -> None:
    # Reading first, so that showing a page does not wait for a writer.
    for job in jobs.filter(state__in=Job.OPEN):
        if _end(jobs.filter(pk=job.pk, state__in=Job.OPEN), Job.State.FAILED, error):
            job.state, job.error = Job.State.FAILED, error
            _log(job)


def fail_silent_jobs(project: Project | None = None) -> None:
    jobs = Job.objects.filter(Q(project=project) if project else Q())
    long_ago = timezone.now() - PRESUMED_DEAD
    fail(jobs.filter(state=Job.State.RUNNING, seen_at__lt=long_ago), WORKER_STOPPED)
    fail(jobs.filter(state=Job.State.QUEUED, queue="", created_at__lt=long_ago), NEVER_QUEUED)


def _record_failure(job_id: int, error: str) -> None:
    """What stopped the job, a full disk for one, may stop this too. It is then done later."""

    def attempt() -> bool:
        with suppress(DatabaseError):
            fail(_open(job_id), error)
            return True
        connection.close()
        return False

    def insist() -> None:
        while not attempt():
            time.sleep(HEARTBEAT.total_seconds())
        connection.close()

    if not attempt():
        threading.Thread(target=insist, daemon=True).start()


def _log(job: Job) -> None:
    fields = {"job": job.pk, "project": job.project.slug, "state": job.state, "error": job.error}
    logger.info("%s: %s", job.title, job.state, extra={"fields": fields})


def _reporter(job_id: int, echo: Progress) -> Progress:
    last_stage, last_time = "", 0.0

    def report(stage: str, done: float) -> None:
        nonlocal last_stage, last_time
        if stage == last_stage and time.monotonic() - last_time < SECONDS_BETWEEN_REPORTS:
            return
        last_stage, last_time = stage, time.monotonic()
        echo(stage, done)
        if not _open(job_id).update(stage=stage[:200], done=done, seen_at=timezone.now()):
            raise Cancelled

    return report


@contextmanager
def _heartbeat(job_id: int) -> Iterator[None]:
    stop = threading.Event()

    def beat() -> None:
        while not stop.wait(HEARTBEAT.total_seconds()):
            try:
                _open(job_id).update(seen_at=timezone.now())
            except DatabaseError:
                connection.close()  # the next beat connects again
        connection.close()

    threading.Thread(target=beat, daemon=True).start()
    try:
        yield
    finally:
        stop.set()


def _explain(error: Exception) -> str:
    if isinstance(error, InputError | PermissionDenied):
        return str(error)
    if disk.ran_out(error):
        return disk.FULL
    if isinstance(error, OSError) and error.strerror:
        return f"A file could not be read or written: {error.strerror}."
    return f"An unexpected {type(error).__name__} stopped it. The server's log has the details."


def _open(job_id: int) -> QuerySet[Job]:
    return Job.objects.filter(pk=job_id, state__in=Job.OPEN)


def _end(jobs: QuerySet[Job], state: Job.State, error: str = "") -> int:
    return jobs.update(state=state, error=error, seen_at=timezone.now())
