import shutil
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import asdict, dataclass, field
from typing import Any

from celery import signature
from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import Max, QuerySet, Sum

from labeling.errors import Conflict
from labeling.jobs import services as jobs
from labeling.jobs.models import Job
from labeling.log.services import log
from labeling.places.snapshot import latest_import
from labeling.prepared import first, prepared
from labeling.projects.models import Project
from labeling.runs.models import AutoRetrain, Run
from labeling.runs.results import active_run
from modeling.culture.settings import CultureSettings
from modeling.errors import InputError
from modeling.settings import Settings

RUNS_KEPT = 5


@dataclass(frozen=True)
class RunSettings:
    model: Settings = field(default_factory=Settings)
    cultures: CultureSettings = field(default_factory=CultureSettings)

    def changed(self, changes: Mapping[str, Any]) -> "RunSettings":
        """With the values of `changes`, which may hold the fields of either part."""
        model, cultures = (
            {name: changes.get(name, value) for name, value in asdict(part).items()}
            for part in (self.model, self.cultures)
        )
        return RunSettings(Settings(**model), CultureSettings(**cultures))


def usual_settings(project: Project) -> RunSettings:
    """Those of the active run, which a plain Retrain repeats."""
    run = active_run(project)
    return RunSettings().changed(run.settings | run.culture_settings if run else {})


def open_run(project: Project) -> Run | None:
    jobs.fail_silent_jobs(project)
    return project.runs.select_related("job").filter(job__state__in=Job.OPEN).first()


@transaction.atomic
def new_run(
    *, project: Project, by: User | None, settings: RunSettings, automatic: bool = False
) -> Run:
    project.lock()
    if latest_import(project) is None:
        raise InputError("The project has no places yet. Import some first.")
    if running := open_run(project):
        raise Conflict(f"{running} is under way. Wait for it, or cancel it on the Runs page.")
    number = (project.runs.aggregate(last=Max("number"))["last"] or 0) + 1
    log(project, f"Started run {number}" + (", after enough new decisions." if automatic else "."))
    return project.runs.create(
        job=Job.objects.create(project=project, title=f"Run {number}", started_by=by),
        number=number,
        settings=asdict(settings.model),
        culture_settings=asdict(settings.cultures),
        automatic=automatic,
        last_step=project.steps.aggregate(last=Max("pk"))["last"] or 0,
    )


def start_run(
    *,
    project: Project,
    by: User | None,
    changes: Mapping[str, Any] | None = None,
    automatic: bool = False,
) -> Run:
    """Queues a run with the active run's settings, but for `changes`."""
    settings = usual_settings(project).changed(changes or {})
    run = new_run(project=project, by=by, settings=settings, automatic=automatic)
    # By name, since the task's module imports this one.
    jobs.enqueue(run.job, signature("labeling.runs.tasks.train", queue="gpu"))
    return run


@transaction.atomic
def activate(run: Run) -> None:
    """Puts the run's suggestions in review. Activating an earlier run rolls back to it."""
    run.project.lock()
    if not run.project.runs.filter(pk=run.pk, job__state=Job.State.DONE, pruned=False).exists():
        raise InputError(f"{run} has no results: it did not finish, or its files were pruned.")
    run.project.runs.filter(active=True).update(active=False)
    run.active, run.held_back = True, False
    run.save(update_fields=["active", "held_back"])
    log(run.project, f"Made run {run.number} the active one.")


def prune(project: Project) -> None:
    """Deletes the files of all but the active run and the newest few. Their scores stay."""
    with transaction.atomic():
        project.lock()
        finished = project.runs.filter(job__state=Job.State.DONE, pruned=False).order_by("-number")
        old = [run for run in finished[RUNS_KEPT:] if not run.active]
        old += project.runs.filter(job__state__in=["failed", "cancelled"], pruned=False)
        project.runs.filter(pk__in=[run.pk for run in old]).update(pruned=True)
    for run in old:
        for folder in (run.folder, run.shards_folder):
            shutil.rmtree(folder, ignore_errors=True)


def decisions_since(project: Project, last_step: int) -> int:
    steps = project.steps.filter(pk__gt=last_step, undone_at=None)
    return steps.aggregate(decisions=Sum("size"))["decisions"] or 0


def auto_retrain_of(project: Project) -> int:
    """The number of new decisions that starts a run. 0: none does."""
    return first(_auto_retrain(project.pk)) or 0


@prepared
def _auto_retrain(project: int) -> QuerySet[AutoRetrain, int]:
    return AutoRetrain.objects.filter(project=project).values_list("decisions", flat=True)


def set_auto_retrain(project: Project, decisions: int) -> None:
    AutoRetrain.objects.update_or_create({"decisions": decisions}, project=project)
    log(
        project,
        f"Set automatic runs to {f'every {decisions:,} decisions' if decisions else 'off'}.",
    )


def retrain_if_due(project: Project) -> None:
    """Counts from the newest run even if it failed, so that a failure does not loop."""
    if not (every := auto_retrain_of(project)):
        return
    last_step = project.runs.aggregate(last=Max("last_step"))["last"] or 0
    if decisions_since(project, last_step) >= every:
        with suppress(Conflict):
            start_run(project=project, by=None, automatic=True)
