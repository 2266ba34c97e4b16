"""Every change to a function. Each is a new version, so none loses an earlier one."""

from collections.abc import Mapping, Sequence
from typing import Any

from django.contrib.auth.models import User
from django.core.exceptions import PermissionDenied
from django.db import transaction

from labeling.errors import Conflict
from labeling.functions import lookups
from labeling.functions.models import Function, Version
from labeling.log.services import log
from labeling.projects.models import Project, Role
from modeling.errors import InputError

MAX_FUNCTIONS = 1000


@transaction.atomic
def create(
    project: Project, content: Mapping[str, Any], *, by: User | None, role: Role
) -> Function:
    project.lock()
    _require_room(project.functions.count() + 1)
    return _save(Function(project=project, author=by), content, by, role)


@transaction.atomic
def update(
    function: Function, content: Mapping[str, Any], *, version: int, by: User | None, role: Role
) -> Function:
    """`version` is the one that the change was made from."""
    function.project.lock()
    function.refresh_from_db()
    if version != function.version:
        newest = function.versions.get(number=function.version)
        raise Conflict(
            f"{newest.by or 'An import'} saved version {newest.number} of “{function}” "
            "while you were editing it."
        )
    return _save(function, content, by, role)


def save_by_name(
    project: Project, contents: Sequence[Mapping[str, Any]], *, by: User | None, role: Role
) -> dict[str, int]:
    """Adds functions, or new versions of those with their names. The caller holds the lock."""
    existing = {function.name: function for function in project.functions.all()}
    _require_room(len(existing.keys() | {content["name"] for content in contents}))
    added: list[Function] = []
    changed: list[Function] = []
    for content in contents:
        function = existing.get(content["name"]) or Function(project=project, author=by)
        if _revise(function, content, role):
            (changed if function.pk else added).append(function)
    Function.objects.bulk_create(added)
    for function in changed:
        function.save()
    Version.objects.bulk_create(_version(function, by) for function in added + changed)
    unchanged = len(contents) - len(added) - len(changed)
    return {"added": len(added), "changed": len(changed), "unchanged": unchanged}


def delete(function: Function, *, by: User, role: Role) -> None:
    if function.author != by and role != Role.ADMIN:
        raise PermissionDenied("Only its author or an admin can delete a function. Disable it.")
    function.delete()
    log(function.project, f"Deleted the function “{function}”.")


def _require_room(functions: int) -> None:
    if functions > MAX_FUNCTIONS:
        raise InputError(f"A project may have {MAX_FUNCTIONS:,} functions. Merge or delete some.")


def _save(function: Function, content: Mapping[str, Any], by: User | None, role: Role) -> Function:
    if function.project.functions.filter(name=content["name"]).exclude(pk=function.pk).exists():
        raise InputError(f"There is already a function named “{content['name']}”.")
    if _revise(function, content, role):
        function.save()
        _version(function, by).save()
    return function


def _revise(function: Function, content: Mapping[str, Any], role: Role) -> bool:
    """Makes it its next version, not yet saved, unless nothing changes."""
    project, definition = function.project, dict(content)
    if "rows" in definition:
        definition["table"] = lookups.store(project, content["name"], definition.pop("rows")).pk
    if function.pk and definition == function.content:
        return False
    if content["kind"] == "model":
        allow_model(project, content["model"], role)
    function.name, function.enabled, function.notes = (
        definition.pop(field) for field in ("name", "enabled", "notes")
    )
    function.definition = definition
    function.version += 1
    return True


def _version(function: Function, by: User | None) -> Version:
    return Version(function=function, number=function.version, content=function.content, by=by)


def allow_model(project: Project, name: str, role: Role) -> None:
    if role == Role.ADMIN:
        if project.allowed_models.get_or_create(name=name)[1]:
            log(project, f"Allowed the model “{name}”.")
    elif not project.allowed_models.filter(name=name).exists():
        raise PermissionDenied(f"Only an admin can choose a new model, such as “{name}”.")
