from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import polars as pl
from django.contrib.auth.models import User
from django.db import transaction

from labeling.functions import (
    abbreviations,
    definitions,
    editing,
    files,
    lookups,
    scores,
    tasks,
    workbench,
)
from labeling.functions.models import Scoring
from labeling.jobs import services as jobs
from labeling.jobs.models import Job
from labeling.places.snapshot import Snapshot, snapshot_of
from labeling.projects.models import Project, Role
from labeling.projects.taxonomy import taxonomy_of
from labeling.review.deciding import label_places
from modeling.errors import InputError
from modeling.functions.index import NameIndex
from modeling.functions.votes import collect_votes
from modeling.progress import Progress, silent


def abbreviations_of(project: Project) -> dict[str, str]:
    return dict(abbreviations.stored(project).entries)


def function_versions(project: Project) -> list[dict[str, Any]]:
    enabled = project.functions.filter(enabled=True).order_by("pk")
    return [dict(row) for row in enabled.values("id", "name", "version")]


def import_functions(project: Project, path: Path, encoding: str | None = None) -> dict[str, int]:
    return files.import_objects(project, files.read_file(path, encoding))


def export_functions(project: Project) -> list[dict[str, Any]]:
    """Without the values that are defaults, and with the rows of uploaded tables written out."""
    paths = taxonomy_of(project).paths
    objects = []
    fields = {kind: serializer().fields for kind, serializer in definitions.SERIALIZERS.items()}
    for function in project.functions.order_by("pk"):
        one = definitions.write(project, function.content)
        if one.get("table", lookups.BRANDS) != lookups.BRANDS:
            one["rows"] = [
                {"name": name, "labels": [paths[id] for id in ids]}
                | ({"countries": countries} if countries else {})
                for name, ids, countries in lookups.frame_of(project, int(one.pop("table"))).rows()
            ]
        if [] in (one.get("labels"), one.get("rows")):
            continue  # all of its categories were retired, and no import would take it
        usual = fields[one["kind"]]
        objects.append({k: v for k, v in one.items() if v not in ([], usual[k].default)})
    # They ride on the first function, so that the file stays a plain list of functions.
    if objects and (entries := abbreviations_of(project)):
        objects[0]["abbreviations"] = entries
    return objects


def votes_for_run(
    project: Project, snapshot: Snapshot, progress: Progress = silent
) -> pl.DataFrame:
    """The votes of the enabled functions, and of the imported categories. May load torch."""
    progress("applying functions", 0)
    functions = {}
    for function in project.functions.filter(enabled=True).order_by("pk"):
        if function.definition["kind"] == "model":
            try:
                scores.compute(project, snapshot, function.definition, progress)
            except jobs.Cancelled:
                raise
            except InputError as error:
                raise InputError(f"Fix or disable the function “{function}”. {error}") from error
        functions[function.pk] = workbench.runnable(project, snapshot, function.definition)
    return collect_votes(NameIndex(snapshot.frame, abbreviations_of(project)), functions, progress)


def votes_on_new_places(
    project: Project, places: pl.DataFrame, versions: Sequence[Mapping[str, Any]]
) -> pl.DataFrame:
    """By those of a run's functions that read only the name, and have not changed since."""
    wanted = {(one["id"], one["version"]) for one in versions}
    functions = {key[0]: one for key, one in workbench.by_name(project).items() if key in wanted}
    return collect_votes(NameIndex(places, abbreviations_of(project)), functions)


@transaction.atomic
def start_scoring(
    project: Project, definition: Mapping[str, Any], *, by: User | None, role: Role
) -> Job | None:
    """The job that will give a model function its scores, or None when it has them."""
    project.lock()
    editing.allow_model(project, definition["model"], role)
    path = scores.path_of(project, snapshot_of(project), definition)
    if path.exists():
        return None
    job = project.jobs.filter(state__in=Job.OPEN, scoring__key=path.stem).first()
    if job is None:
        job = project.jobs.create(title="Comparing names with a description", started_by=by)
        Scoring.objects.create(job=job, definition=definition, key=path.stem)
        # The worker that trains has the GPU, and an import should not wait for a model.
        jobs.enqueue(job, tasks.score_names.s().set(queue="gpu"))
    return job


def label(project: Project, place: int, labels: list[str], *, by: User, role: Role) -> bool:
    """A reviewer's label is a decision, and an annotator's a vote. True for a decision."""
    if place >= snapshot_of(project).frame.height:
        raise InputError("There is no such place.")
    categories = taxonomy_of(project).resolve(labels)
    if role.covers(Role.REVIEWER):
        rows = pl.DataFrame([(place, categories)], schema=workbench.ANSWERS, orient="row")
        label_places(project, rows, by=by)
    else:
        _add_personal_label(project, place, categories, by=by)
    return role.covers(Role.REVIEWER)


@transaction.atomic
def _add_personal_label(project: Project, place: int, categories: list[int], *, by: User) -> None:
    """A person's first label also makes the function through which their labels vote."""
    project.lock()
    project.personal_labels.create(by=by, place=place, categories=categories)
    if not project.functions.filter(definition__person=by.pk).exists():
        name = f"Labels by {by.username}"[:90]
        while project.functions.filter(name=name).exists():
            name += "+"
        content = definitions.reader(project)(
            {"name": name, "kind": "crowd", "person": by.username}
        )
        editing.create(project, content, by=by, role=Role.ANNOTATOR)
