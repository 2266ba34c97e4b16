"""API calls that a worker may answer, for a client that sends `Prefer: respond-async`.

Only large work goes that way: a small piece is done before a worker would have heard of it.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from celery import shared_task
from django.contrib.auth.models import User
from django.core.exceptions import PermissionDenied
from django.core.files import File
from django.core.files.uploadedfile import TemporaryUploadedFile
from django.http import Http404
from drf_spectacular.utils import OpenApiParameter
from rest_framework.response import Response

from labeling.api import ProjectAPI
from labeling.jobs import services as jobs
from labeling.jobs.api import JobSerializer
from labeling.jobs.models import Job
from labeling.log.services import answering
from labeling.places.snapshot import snapshot_of
from labeling.projects.access import admit
from labeling.projects.models import Project, Role
from labeling.storage import keep, kind_of
from modeling.progress import Progress, silent

Answer = Mapping[str, Any]

ASYNC = "respond-async"
LARGE_FILE = 30_000  # bytes
MANY_PLACES = 10_000
PREFER = OpenApiParameter(
    "Prefer",
    location=OpenApiParameter.HEADER,
    enum=[ASYNC],
    description="Large work is then answered with 202 and a job, whose `result` is the answer.",
)


@dataclass(frozen=True)
class Call:
    project: Project
    user: User
    role: Role
    job: Job | None = None
    progress: Progress = silent

    def answer(self, result: Answer) -> Answer:
        """Call in the transaction that publishes the work, as `jobs.finish`."""
        if self.job:
            jobs.finish(self.job)
            self.job.result = result
            self.job.save(update_fields=["result"])
        return result


class Deferrable:
    """Decorates the work of a call, in a `tasks` module so that workers know it.

    The work takes a `Call`, arguments that JSON can hold, and `path` if the call has a file.
    """

    def __init__(self, work: Callable[..., Answer]) -> None:
        def task(job_id: int, **arguments: Any) -> None:
            jobs.execute_in_worker(job_id, lambda *given: self._do(*given, **arguments))

        self.work = work
        self.task = shared_task(name=f"{work.__module__}.{work.__name__}")(task)

    def respond(
        self,
        view: ProjectAPI,
        title: str,
        arguments: Mapping[str, Any],
        *,
        large: bool,
        file: "File[Any] | None" = None,
        status: int = 200,
    ) -> Response:
        project = view.project
        if not (large and ASYNC in view.request.headers.get("Prefer", "")):
            path = {"path": _path_of(file)} if file else {}
            return Response(
                self.work(Call(project, view.user, view.role), **arguments, **path), status
            )
        job = project.jobs.create(title=title[:300], started_by=view.user)
        name = file and f"{job.pk}{kind_of(file.name or '')}"
        if file:
            keep(file, _files(project) / str(name))
        jobs.enqueue(job, self.task.s(arguments=dict(arguments), file=name, role=view.role.value))
        return Response(JobSerializer(job).data, 202, headers={"Preference-Applied": ASYNC})

    def _do(
        self, job: Job, progress: Progress, arguments: dict[str, Any], file: str | None, role: str
    ) -> None:
        assert job.started_by
        try:
            admit(job.started_by, job.project.slug, Role(role))  # it may have waited for hours
        except (Http404, PermissionDenied):
            raise PermissionDenied(f"{job.started_by} no longer has the {role} role.") from None
        call = Call(job.project, job.started_by, Role(role), job, progress)
        path = {"path": _files(job.project) / file} if file else {}
        with answering(call):
            self.work(call, **arguments, **path)


def is_large(project: Project) -> bool:
    """Whether going through all of its places would keep a page waiting."""
    return snapshot_of(project).size > MANY_PLACES


def discard_files(project: Project) -> None:
    """Those that came with calls whose jobs have ended."""
    for path in _files(project).glob("[0-9]*"):
        if not project.jobs.filter(pk=int(path.stem), state__in=Job.OPEN).exists():
            path.unlink(missing_ok=True)


def _files(project: Project) -> Path:
    return project.folder / "calls"


def _path_of(file: "File[Any]") -> Path:
    return Path(
        file.temporary_file_path() if isinstance(file, TemporaryUploadedFile) else str(file.name)
    )
