"""Importing is all or nothing: rows are written in short batches, then published by one update."""

import tempfile
from collections.abc import Iterable
from pathlib import Path

import polars as pl
from django.contrib.auth.models import User
from django.db import transaction

from labeling.bulk import insert
from labeling.errors import Conflict
from labeling.jobs import services as jobs
from labeling.jobs.models import Job
from labeling.log.services import log
from labeling.places import snapshot
from labeling.places.draft import Draft
from labeling.places.fields import OTHER
from labeling.places.models import Import, PlaceRow
from labeling.places.parsing import stream_places
from labeling.projects.categories import add_sources, refuse_too_many
from labeling.projects.models import Project
from labeling.projects.taxonomy import taxonomy_of
from labeling.tables.headers import Columns
from labeling.tables.writing import write_table
from modeling.progress import Progress, silent

BATCH = 10_000
OVERTAKEN = "Another import finished while this one ran. Import the file again."


def new_import(
    project: Project,
    file_name: str,
    by: User | None,
    columns: Columns,
    encoding: str,
    retire_missing: bool,
) -> Import:
    file_name = file_name[-255:]
    return project.imports.create(
        job=Job.objects.create(project=project, title=f"Import {file_name}", started_by=by),
        file_name=file_name,
        columns=dict(columns),
        encoding=encoding[:40],
        retire_missing=retire_missing,
    )


def import_now(
    project: Project,
    path: Path,
    *,
    columns: Columns | None = None,
    encoding: str = "",
    retire_missing: bool = False,
    echo: Progress = silent,
) -> Import:
    """In this process, with no worker."""
    source = new_import(project, path.name, None, columns or {}, encoding, retire_missing)
    jobs.execute(source.job_id, lambda _, progress: perform(source, path, progress), echo)
    return source


def perform(source: Import, path: Path, progress: Progress) -> None:
    progress("Reading the file", 0)
    project = source.project
    discard_unpublished(project)
    previous = snapshot.latest_import(project)
    version = (previous.version or 0) + 1 if previous else 1
    try:
        with tempfile.TemporaryDirectory() as folder:
            draft = Draft(snapshot.scan(previous), version, Path(folder), taxonomy_of(project))
            categories = _stage(source, path, draft, progress)
        _publish(source, previous, version, categories)
    except BaseException as error:
        if project.imports.filter(pk=source.pk, version=None).exists():
            _discard(source)
        # The other import took away the snapshot that this one was reading.
        if isinstance(error, FileNotFoundError) and snapshot.latest_import(project) != previous:
            raise Conflict(OVERTAKEN) from error
        raise
    if previous:
        snapshot.discard(previous)
        previous.upload_path.unlink(missing_ok=True)


def _stage(source: Import, path: Path, draft: Draft, progress: Progress) -> list[str]:
    """Writes all that publishing will make count. Gives the categories that the file brings."""
    categories: dict[str, None] = {}
    rejects = []
    for parsed, done in stream_places(path, source.columns, source.encoding, progress):
        progress("Saving places", done)
        touched = draft.merge(parsed.places)
        texts = touched["sources"].unique(maintain_order=True).str.split("|").explode()
        categories |= dict.fromkeys(filter(None, texts.unique(maintain_order=True)))
        refuse_too_many(len(categories))
        _write_rows(source, touched)
        if parsed.rejects.height:
            rejects.append(parsed.rejects)
            draft.mention(parsed.rejects["id"])  # a fault in its row does not make a place missing
    missing = draft.missing()
    if source.retire_missing:
        for retired in draft.retire(missing):
            progress("Retiring missing places", 0)
            _write_rows(source, retired)

    progress("Indexing", 0)
    snapshot.store(source, draft.after())
    source.other_columns = [c.removeprefix(OTHER) for c in draft.columns if c.startswith(OTHER)]
    source.added, source.changed, source.unchanged = draft.added, draft.changed, draft.unchanged
    source.missing, source.rejected = missing.height, sum(rows.height for rows in rejects)
    if source.rejected:
        write_table(pl.concat(rejects), source.rejects_path)
    if source.missing:
        write_table(missing.drop("place"), source.missing_path)
    return list(categories)


def discard_unpublished(project: Project) -> None:
    """What an import left behind whose worker was killed, or that was cancelled in the queue."""
    for ended in project.imports.filter(version=None).exclude(job__state__in=Job.OPEN):
        _discard(ended)


def _discard(source: Import) -> None:
    snapshot.discard(source)
    for path in (source.upload_path, source.rejects_path, source.missing_path):
        path.unlink(missing_ok=True)
    while batch := list(source.rows.values_list("pk", flat=True)[:BATCH]):
        source.rows.filter(pk__range=(min(batch), max(batch))).delete()


def _write_rows(source: Import, places: pl.DataFrame) -> None:
    others = {c.removeprefix(OTHER): places[c] for c in places.columns if c.startswith(OTHER)}
    rows = places.select(
        "place",
        *snapshot.FIELDS.names()[1:],
        "retired",
        key="id",
        source_id=pl.lit(source.pk),
        others=pl.DataFrame(others).to_struct().struct.json_encode() if others else pl.lit("{}"),
    )
    # SQLite's driver takes several times as long to send a None or a bool as a text.
    unused = [column.name for column in rows if column.null_count() == rows.height]
    rows = rows.drop(*unused, *([] if rows["retired"].any() else ["retired"]), strict=False)
    for batch in rows.iter_slices(BATCH):
        with transaction.atomic():
            insert(PlaceRow, batch)


@transaction.atomic
def _publish(source: Import, previous: Import | None, version: int, texts: Iterable[str]) -> None:
    source.project.lock()
    if snapshot.latest_import(source.project) != previous:
        raise Conflict(OVERTAKEN)
    add_sources(source.project, texts)
    jobs.finish(source.job)
    source.version = version
    source.save()
    by = f" for {source.job.started_by}" if source.job.started_by else ""
    log(source.project, f"Imported {source}{by}: {source.outcome}.")
