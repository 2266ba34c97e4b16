"""Functions files: a JSON list of functions, in and out."""

import json
from collections import Counter
from collections.abc import Iterator, Set
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from typing import Any

from django.contrib.auth.models import User
from django.db import transaction
from rest_framework.exceptions import ValidationError
from rest_framework.fields import CharField, DictField

from labeling.api import sentence
from labeling.functions import abbreviations, definitions, editing, lookups
from labeling.log.services import log
from labeling.projects.models import Project, Role
from labeling.projects.taxonomy import taxonomy_of
from labeling.tables.reading import decode
from modeling.errors import InputError
from modeling.progress import Progress, silent

PACKS = {"vi": lookups.DATA / "vi.json"}


def offers(project: Project, pack: str, present: Set[str]) -> bool:
    """Whether the project has all of the pack's categories, and lacks some of its functions."""
    names, labels = _outline(pack)
    return not names <= present and all(
        len(taxonomy_of(project).candidates(c)) == 1 for c in labels
    )


@cache
def _outline(pack: str) -> tuple[set[str], set[str]]:
    functions = read_file(PACKS[pack])["functions"]
    labels = {label for one in functions for label in one.get("labels", ())}
    return {one["name"] for one in functions}, labels


def read_file(path: Path, encoding: str | None = None) -> Any:
    if not path.is_file():
        raise InputError(f"There is no file {str(path)!r}.")
    if path.stat().st_size > lookups.MAX_BYTES:
        raise InputError(f"A functions file may be at most {lookups.MAX_BYTES // 1024**2} MB.")
    try:
        return json.loads(decode(path.read_bytes(), encoding))
    except (ValueError, RecursionError) as error:
        raise InputError(f"The file is not JSON: {error}") from None


def import_objects(
    project: Project, data: Any, *, by: User | None = None, role: Role = Role.ADMIN
) -> dict[str, int]:
    with importing(project, data, by=by, role=role) as counts:
        return counts


@contextmanager
def importing(
    project: Project, data: Any, *, by: User | None, role: Role, progress: Progress = silent
) -> Iterator[dict[str, int]]:
    """All or nothing: the block joins the transaction. A name that is taken gets a new version."""
    objects = data.get("functions") if isinstance(data, dict) else data
    if not isinstance(objects, list) or not all(isinstance(one, dict) for one in objects):
        raise InputError("A functions file is a JSON list with an object for each function.")
    if len(objects) > editing.MAX_FUNCTIONS:
        raise InputError(f"A project may have {editing.MAX_FUNCTIONS:,} functions.")
    entries: dict[str, str] = {}
    contents, read = [], definitions.reader(project)
    people = set(definitions.people_of(project).values_list("username", flat=True))
    where = "Abbreviations"
    try:
        pairs = DictField(child=CharField())
        for holder in [data, *objects] if isinstance(data, dict) else objects:
            if "abbreviations" in holder:
                entries |= pairs.run_validation(holder["abbreviations"])
        for number, one in enumerate(objects, 1):
            progress("Checking functions", number / len(objects))
            where = f"Function {number} ({str(one.get('name', 'no name'))[:60]!r})"
            person = one.get("person")
            if one.get("kind") == "crowd" and isinstance(person, str) and person not in people:
                continue  # their labels stayed in the project that the file came from
            fields = {key: value for key, value in one.items() if key != "abbreviations"}
            contents.append(read(fields))
    except ValidationError as error:
        raise InputError(f"{where}: {sentence(error.detail)}") from None
    for name, count in Counter(content["name"] for content in contents).items():
        if count > 1:
            raise InputError(f"The file has {count} functions named “{name}”.")

    counts = {"abbreviations": len(entries), "skipped": len(objects) - len(contents)}
    with transaction.atomic():
        project.lock()
        current = abbreviations.stored(project)
        abbreviations.replace(project, current.entries | entries, current.version)
        counts |= editing.save_by_name(project, contents, by=by, role=role)
        log(project, f"Imported a functions file. {describe_import(counts)}")
        yield counts


def describe_import(counts: dict[str, int]) -> str:
    text = "Functions: {added:,} added, {changed:,} changed, {unchanged:,} unchanged."
    extra = " Abbreviations: {abbreviations:,}." if counts["abbreviations"] else ""
    if counts["skipped"]:
        extra += " Skipped crowd functions of people who are not members: {skipped:,}."
    return (text + extra).format(**counts)
