"""Whether the database, the broker, the disk and the workers are there."""

import time
from collections.abc import Callable
from dataclasses import dataclass

from django.contrib.auth.models import User
from django.core.exceptions import PermissionDenied
from django.db import connection
from django.template.defaultfilters import filesizeformat
from kombu.exceptions import OperationalError

from labeling import disk
from labeling.jobs import broker, workers
from labeling.jobs.models import QUEUES, Job
from labeling.projects.access import may_create_projects


@dataclass(frozen=True)
class Part:
    name: str
    ok: bool
    detail: str


def parts_for(user: User) -> list[Part]:
    if not may_create_projects(user):
        raise PermissionDenied("The status is for admins.")
    return [_database(), _broker(), _disk(), *map(_workers, QUEUES)]


def hindrance(job: Job) -> str:
    """What keeps an open job from getting on, if anything does."""
    if not job.is_open:
        return ""
    if disk.is_nearly_full():
        return "The server's disk is full."
    if job.state == Job.State.QUEUED and job.queue:
        if not (alive := workers.alive().filter(queue=job.queue).count()):
            return "No worker is running. This will begin when one is started."
        if Job.objects.filter(queue=job.queue, state=Job.State.RUNNING).count() >= alive:
            return "The worker is busy with another job. This will begin after it."
    if job.silence > workers.MISSED:
        return f"Its worker has not answered for {job.silence.total_seconds():.0f} s."
    return ""


def _database() -> Part:
    return Part("Database", True, f"{connection.display_name} {_timed(Job.objects.exists)}")


def _broker() -> Part:
    name = "A SQLite file" if broker.is_file() else "Redis"
    try:
        return Part("Broker", True, f"{name} {_timed(broker.declare)}")
    except OperationalError:
        return Part("Broker", False, f"{name} cannot be reached. New jobs wait until it is back.")


def _disk() -> Part:
    free = filesizeformat(disk.free_bytes())
    return Part("Disk", not disk.is_nearly_full(), f"{free} free in the data folder.")


def _workers(queue: str) -> Part:
    names = list(workers.alive().filter(queue=queue).values_list("name", flat=True))
    jobs = Job.objects.filter(queue=queue)
    waiting = jobs.filter(state=Job.State.QUEUED).count()
    busy = set(jobs.filter(state=Job.State.RUNNING).values_list("worker", flat=True))
    each = ", ".join(f"{name} ({'busy' if name in busy else 'idle'})" for name in sorted(names))
    detail = f"{each or f'None is running on the queue {queue}'}. Jobs waiting: {waiting}."
    return Part(f"Workers for {QUEUES[queue]}", bool(names), detail)


def _timed(ask: Callable[[], object]) -> str:
    start = time.perf_counter()
    ask()
    return f"answered in {(time.perf_counter() - start) * 1000:.0f} ms."
