"""Adding categories, and mapping the imported ones to them."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence

from django.db import transaction

from labeling.log.services import log
from labeling.projects.models import Category, Project, SourceCategory
from labeling.projects.pelias import PELIAS as PELIAS
from labeling.projects.pelias import pelias_of_tag
from labeling.projects.reshaping import reshaping
from labeling.projects.taxonomy import (
    MAX_DEPTH,
    Key,
    Taxonomy,
    load_taxonomy,
    path_key,
    path_problem,
    revise,
    split_path,
)
from labeling.projects.taxonomy_files import NewCategory as NewCategory
from labeling.projects.taxonomy_files import read_taxonomy as read_taxonomy
from modeling.errors import InputError

MAX_CATEGORIES = 20_000


def pelias() -> list[NewCategory]:
    return [NewCategory(name) for name in PELIAS.split()]


@transaction.atomic
def add_categories(project: Project, wanted: Sequence[NewCategory]) -> None:
    """Adds the paths that are new, with their ancestors."""
    project.lock()
    taxonomy = load_taxonomy(project)
    added = _create(project, taxonomy.by_key, wanted, {})
    _map_newcomers(project, taxonomy, added)
    revise(project)
    if added:
        more = f" and {len(wanted) - 1:,} more" if len(wanted) > 1 else ""
        log(project, f"Added the category {' > '.join(split_path(wanted[0].path))}{more}.")


def import_tree(project: Project, wanted: Sequence[NewCategory]) -> int:
    """As `add_categories`, but what stands alone at the top level moves to its place in the tree.

    That is how the flat categories of an Overture import get the parents of Overture's table.
    Gives the number of new categories.
    """
    keyed = [(path_key(split_path(category.path)), category) for category in wanted]
    keys = dict(keyed)
    nodes = {key[:depth] for key in keys for depth in range(1, len(key) + 1)}
    uses = Counter(key[-1] for key in nodes)
    with reshaping(project) as taxonomy:
        parents = set(taxonomy.tree.parents.values())
        adopted = {
            key: Category(id)
            for key in nodes - taxonomy.by_key.keys()
            if uses[key[-1]] == 1 and (id := taxonomy.by_key.get(key[-1:])) and id not in parents
        }
        new = [category for key, category in keyed if key not in taxonomy.by_key]
        added = _create(project, taxonomy.by_key, new, adopted)
        for key, one in keys.items():
            id = adopted[key].id if key in adopted else taxonomy.by_key.get(key)
            if id and (one.countries or one.names):
                node = taxonomy.categories[id]
                countries, names = one.countries or node.countries, node.names | one.names
                if (countries, names) != (node.countries, node.names):
                    node.change(countries=countries, names=names)
        _map_newcomers(project, taxonomy, added)
        log(project, f"Imported a tree: {len(added):,} categories added, {len(adopted):,} moved.")
    return len(added)


def _create(
    project: Project,
    known: Mapping[Key, int],
    wanted: Sequence[NewCategory],
    adopted: Mapping[Key, Category],
) -> set[int]:
    for category in wanted:
        if problem := path_problem(category.path):
            raise InputError(f"{problem[0].upper()}{problem[1:]}.")
    ids, added = dict(known), set[int]()
    paths = [(names := split_path(category.path), path_key(names)) for category in wanted]
    details = {key: category for (_, key), category in zip(paths, wanted, strict=True)}
    paths = [(names, key) for names, key in paths if key not in known]
    for depth in range(1, MAX_DEPTH + 1):
        level: dict[Key, Category] = {}
        for names, whole in paths:
            key = whole[:depth]
            if len(names) >= depth and key not in ids and key not in level:
                detail = details.get(key, NewCategory(""))
                level[key] = adopted.get(key) or Category(
                    project=project,
                    name=names[depth - 1],
                    countries=detail.countries,
                    names=detail.names,
                )
                level[key].parent_id = ids.get(key[:-1])
        new = [category for key, category in level.items() if key not in adopted]
        refuse_too_many(len(known) + len(added) + len(new))
        added |= {category.id for category in Category.objects.bulk_create(new)}
        moved = [category for key, category in level.items() if key in adopted]
        Category.objects.bulk_update(moved, ["parent"], batch_size=200)
        ids |= {key: category.id for key, category in level.items()}
    return added


def _map_newcomers(project: Project, before: Taxonomy, added: set[int]) -> None:
    """An imported category that was waiting for a category of its name now has one."""
    waiting = [text for text, ids in before.sources.items() if not any(map(before.successor, ids))]
    if not added or not waiting:
        return
    taxonomy = load_taxonomy(project)
    for text in waiting:
        if added.intersection(found := _first_meaning(taxonomy, text)):
            project.source_categories.filter(text=text).update(categories=found)


def _first_meaning(taxonomy: Taxonomy, text: str) -> list[int]:
    found = taxonomy.named(text) or taxonomy.named(pelias_of_tag(text) or "")
    return found if len(found) == 1 else []


@transaction.atomic
def add_sources(project: Project, texts: Iterable[str]) -> None:
    """Records the categories that an import brings, and maps those that the taxonomy has."""
    project.lock()
    taxonomy = load_taxonomy(project)
    new = [text for text in texts if text not in taxonomy.sources]
    if not new:
        return
    refuse_too_many(len(taxonomy.sources) + len(new))
    if project.open_taxonomy:
        unknown = [NewCategory(text) for text in new if len(taxonomy.named(text)) != 1]
        _create(project, taxonomy.by_key, unknown, {})
        taxonomy = load_taxonomy(project)
    SourceCategory.objects.bulk_create(
        SourceCategory(project=project, text=text, categories=_first_meaning(taxonomy, text))
        for text in new
    )
    revise(project)


def map_source(project: Project, text: str, categories: Iterable[str]) -> None:
    map_sources(project, {text: categories})


@transaction.atomic
def map_sources(project: Project, meanings: Mapping[str, Iterable[str]]) -> None:
    project.lock()
    taxonomy = load_taxonomy(project)
    for text, categories in meanings.items():
        ids = taxonomy.sources[text] = taxonomy.resolve(categories)
        if not project.source_categories.filter(text=text).update(categories=ids):
            raise InputError(f"No imported place has the category {text!r}.")
        log(
            project, f"Mapped {text} to {', '.join(taxonomy.paths[id] for id in ids) or 'nothing'}."
        )
    revise(project, taxonomy)


def refuse_too_many(count: int) -> None:
    if count > MAX_CATEGORIES:
        raise InputError(
            f"That makes {count:,} categories, and a project may have {MAX_CATEGORIES:,}. "
            "Is the right column being read as the categories?"
        )
