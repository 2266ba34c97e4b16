"""Changing categories that are in use. Only their own rows change: see `Taxonomy.current`."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import TypedDict, Unpack

from django.db import transaction

from labeling.errors import Conflict
from labeling.log.services import log
from labeling.projects.models import Category, Project
from labeling.projects.taxonomy import (
    MAX_DEPTH,
    MAX_NAME,
    Node,
    Taxonomy,
    load_taxonomy,
    path_key,
    revise,
)
from modeling.countries import country_code
from modeling.errors import InputError

GONE = "That category has been merged or retired meanwhile. Reload the page."


@contextmanager
def reshaping(project: Project) -> Iterator[Taxonomy]:
    """Checks the tree that the block leaves, and remembers the paths that it did away with."""
    with transaction.atomic():
        project.lock()
        before = load_taxonomy(project)
        yield before
        after = load_taxonomy(project)
        for id in after.categories.keys() - after.paths.keys():
            raise Conflict(
                f"There is a category “{after.categories[id]}” there already. Merge the two, or "
                "rename one."
            )
        if max(map(len, after.by_key), default=0) > MAX_DEPTH:
            raise InputError(f"The tree may have {MAX_DEPTH} levels.")
        changed = []
        for id, path in before.paths.items():
            if after.paths.get(id) != path:
                node = after.categories.get(id) or after.retired[id]
                node.former_paths = [*dict.fromkeys([*node.former_paths, path])]
                changed.append(Category(id, former_paths=node.former_paths))
        Category.objects.bulk_update(changed, ["former_paths"], batch_size=200)
        revise(project, after)


class Changes(TypedDict, total=False):
    name: str
    parent_id: int | None
    """All below it moves along. None is the top level."""
    countries: list[str]
    """The only cultures that use it. With none, all do."""


def change(project: Project, id: int, **changes: Unpack[Changes]) -> None:
    if "name" in changes:
        name = changes["name"] = " ".join(changes["name"].split())
        if not 0 < len(name) <= MAX_NAME or set(name) & set(">|"):
            raise InputError(f"A name has from 1 to {MAX_NAME} characters, and neither > nor |.")
    if "countries" in changes:
        changes["countries"] = sorted(set(map(country_code, changes["countries"])))
    with reshaping(project) as taxonomy:
        category, parent = _living(taxonomy, id), changes.get("parent_id")
        if parent is not None and _living(taxonomy, parent).id in taxonomy.descendants(id):
            raise InputError(f"“{category}” cannot move below itself.")
        category.change(**changes)
        said = {
            "name": f"named it {category}",
            "countries": f"set its countries to {category.countries}",
        }
        said["parent_id"] = f"moved it to {taxonomy.paths.get(parent or 0, 'the top level')}"
        log(project, f"Changed {taxonomy.paths[id]}: {', '.join(said[key] for key in changes)}.")


def merge(project: Project, id: int, into: int) -> None:
    """Whatever had the first has the second, which also takes over its subcategories."""
    with reshaping(project) as taxonomy:
        category = _living(taxonomy, id)
        if _living(taxonomy, into).id in taxonomy.descendants(id):
            raise InputError(f"“{category}” cannot merge into itself, or a category below it.")
        _hand_over(taxonomy, category, into)
        log(project, f"Merged {taxonomy.paths[id]} into {taxonomy.paths[into]}.")


def retire(project: Project, id: int) -> None:
    """As merging into its parent. At the top level, whatever had it simply loses it."""
    with reshaping(project) as taxonomy:
        category = _living(taxonomy, id)
        _hand_over(taxonomy, category, category.parent_id)
        log(project, f"Retired the category {taxonomy.paths[id]}.")


def restore(project: Project, id: int) -> None:
    """What was labelled with it has it again. Its subcategories stay where they went."""
    with reshaping(project) as taxonomy:
        if id not in taxonomy.retired:
            raise Conflict("That category is not retired.")
        category = taxonomy.retired[id]
        parent = taxonomy.successor(category.parent_id)
        category.change(retired=False, successor_id=None, parent_id=parent)
        log(project, f"Restored the category {category}.")


def _hand_over(taxonomy: Taxonomy, category: Node, successor: int | None) -> None:
    """Two subcategories that meet under one name merge in turn."""
    category.change(retired=True, successor_id=successor)
    living = [one for one in taxonomy.categories.values() if not one.retired]
    there = {path_key([one.name]): one.id for one in living if one.parent_id == successor}
    for child in [one for one in living if one.parent_id == category.id]:
        if namesake := there.get(path_key([child.name])):
            _hand_over(taxonomy, child, namesake)
        else:
            child.change(parent_id=successor)


def _living(taxonomy: Taxonomy, id: int) -> Node:
    if id in taxonomy.retired:
        raise Conflict(GONE)
    if id not in taxonomy.categories:
        raise InputError("This project has no such category.")
    return taxonomy.categories[id]
