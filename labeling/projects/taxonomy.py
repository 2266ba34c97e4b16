"""A project's categories, in memory: their paths, their tree, and finding one by its name.

Stored sets keep the ids that they were made with. Whoever reads one passes it through `current`
or `follow`, which is how everything follows a move, a merge or a retirement at once.
"""

import json
import unicodedata
from collections import defaultdict
from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Any, TypedDict

import numpy as np
import polars as pl
from django.db import transaction
from django.db.models import QuerySet, TextField
from django.db.models.functions import Cast

from labeling.projects.models import Category, Project
from labeling.storage import Memo
from modeling.errors import InputError
from modeling.functions.labels import as_lists, intern, replaced
from modeling.tree import Tree

COLOURS = 16  # .c0 to .c15 in static/css/tokens.css
MAX_DEPTH = 10
MAX_NAME = 200
Key = tuple[str, ...]


class Label(TypedDict):
    """A category as pages and the API show it."""

    id: int
    name: str
    path: str
    colour: int


def split_path(text: str) -> list[str]:
    """
    >>> split_path(" Food>Asian >  Ramen ")
    ['Food', 'Asian', 'Ramen']
    """
    return [name for part in text.split(">") if (name := " ".join(part.split()))]


def path_key(names: Iterable[str]) -> Key:
    """Paths that differ only in letter case or Unicode form are one category."""
    return tuple(map(_folded, names))


@lru_cache(maxsize=2**16)
def _folded(name: str) -> str:
    return unicodedata.normalize("NFKC", name).casefold()


def path_problem(text: str) -> str | None:
    names = split_path(text)
    if not names or "|" in text:
        return f"{text[:60]!r} cannot be a category"
    if len(names) > MAX_DEPTH:
        return f"the category {text[:60]!r} has more than {MAX_DEPTH} levels"
    if max(map(len, names)) > MAX_NAME:
        return f"the category {text[:60]!r}… has a name of more than {MAX_NAME} characters"
    return None


@dataclass(slots=True)
class Node:
    """A row of Category. Thousands of model instances would take a tenth of a second to load."""

    id: int
    parent_id: int | None
    name: str
    retired: bool
    successor_id: int | None
    countries: list[str]
    names: dict[str, str]
    former_paths: list[str]

    def __str__(self) -> str:
        return self.name

    def change(self, **values: object) -> None:
        for field, value in values.items():
            setattr(self, field, value)
        Category.objects.filter(pk=self.id).update(**values)


class Taxonomy:
    def __init__(self, categories: Sequence[Node], sources: dict[str, list[int]]) -> None:
        self.categories = {c.id: c for c in categories if not c.retired}
        self.retired = {c.id: c for c in categories if c.retired}
        self.sources = sources
        self.tree = Tree({c.id: c.parent_id for c in self.categories.values()})
        known: dict[int | None, tuple[Key, str]] = {None: ((), "")}

        def located(id: int | None) -> tuple[Key, str]:
            if id is not None and id not in known:
                one = self.categories[id]
                key, path = located(one.parent_id)
                known[id] = (*key, _folded(one.name)), f"{path} > {one.name}" if key else one.name
            return known[id]

        self.by_key = {located(id)[0]: id for id in self.categories}
        # In the order of the tree, read from the top.
        self.paths = {id: known[id][1] for id in map(self.by_key.__getitem__, sorted(self.by_key))}
        self._nodes = categories
        self._labels: dict[int, Label] = {}

    @cached_property
    def former(self) -> dict[Key, int]:
        return {path_key(split_path(p)): c.id for c in self._nodes for p in c.former_paths}

    @cached_property
    def _by_ending(self) -> dict[Key, list[int]]:
        return _by_ending(self.by_key)

    @cached_property
    def _by_former_ending(self) -> dict[Key, list[int]]:
        return _by_ending(self.former)

    @cached_property
    def limits(self) -> tuple[tuple[int, tuple[str, ...]], ...]:
        """The categories that only some cultures use, with those."""
        return tuple((c.id, tuple(c.countries)) for c in self.categories.values() if c.countries)

    def keeps_shape_of(self, earlier: "Taxonomy") -> bool:
        """Whether none of that one's categories has been moved, merged, retired or restored."""
        return earlier.tree.parents.items() <= self.tree.parents.items() and all(
            id in self.retired and self.retired[id].successor_id == one.successor_id
            for id, one in earlier.retired.items()
        )

    def successor(self, id: int | None) -> int | None:
        """The category that stands for this one today: itself, unless it was merged or retired."""
        while id in self.retired:
            id = self.retired[id].successor_id
        return id

    def current(self, ids: Iterable[int]) -> list[int]:
        """A stored set as it stands today. It is empty if all of it was retired."""
        return self.tree.most_specific(filter(None, map(self.successor, ids)))

    def follow(self, sets: pl.Series) -> pl.Series:
        """As `current`, for a column of sets."""
        if not self.former:
            return sets
        ids = sets.explode().drop_nulls().to_numpy()
        # Alone in its set, a category that has only moved cannot have met an ancestor.
        found = np.flatnonzero(np.isin(ids, self._reshaped, kind="table"))
        if not len(found):
            return sets
        sizes = sets.list.len().fill_null(0).to_numpy()
        rows = np.repeat(np.arange(len(sets), dtype=np.uint32), sizes)[found]
        rows = np.unique(rows[(sizes[rows] > 1) | np.isin(ids[found], list(self.retired))])
        label, stored = intern(sets.gather(rows))
        now = [tuple(self.current(one)) for one in stored]
        return sets if now == stored else replaced(sets, rows, as_lists(label, now))

    @cached_property
    def _reshaped(self) -> list[int]:
        return [*self.retired, *(id for id, one in self.categories.items() if one.former_paths)]

    def follow_ids(self, ids: pl.Series) -> pl.Series:
        """As `successor`, for a column of single ids."""
        return ids.replace({id: self.successor(id) for id in self.retired}) if self.retired else ids

    def follow_labels(self, labels: pl.DataFrame) -> pl.DataFrame:
        """Rows with `categories`, less those whose categories were all retired."""
        stored = labels["categories"]
        if (now := self.follow(stored)) is stored:
            return labels
        emptied = (now.list.len() == 0) & (stored.list.len() > 0)
        return labels.with_columns(now).filter(~emptied.fill_null(False)).rechunk()

    def candidates(self, text: str) -> list[int]:
        """The category with that whole path, else those whose paths end in it, or once did."""
        return list(dict.fromkeys(filter(None, map(self.successor, self.named(text)))))

    def named(self, text: str) -> list[int]:
        """As `candidates`, with the retired ones and not their successors."""
        key = path_key(split_path(text))
        for paths, endings in (self.by_key, self._by_ending), (self.former, self._by_former_ending):
            if key in paths or key in endings:
                return [paths[key]] if key in paths else endings[key]
        return []

    def resolve(self, texts: Iterable[str]) -> list[int]:
        """The set of categories that a user named."""
        ids = []
        for text in texts:
            found = self.candidates(text)
            if not found and self.named(text):
                raise InputError(f"The category {text!r} is retired.")
            if not found:
                raise InputError(f"This project has no category {text!r}.")
            if len(found) > 1:
                paths = " or ".join(repr(self.paths[id]) for id in found[:3])
                raise InputError(f"The category {text!r} is ambiguous. Write {paths}.")
            ids += found
        return self.tree.most_specific(ids)

    def meaning(self, source: str) -> list[int]:
        """What a category means as a file wrote it: its mapping, or else the one of that name."""
        if source in self.sources:
            return self.current(self.sources[source])
        found = self.candidates(source)
        return found if len(found) == 1 else []

    def is_unmapped(self, source: str) -> bool:
        """One that means nothing because its category was retired is not."""
        return not self.sources.get(source) and not self.meaning(source)

    def label(self, id: int) -> Label:
        """Of its successor. One that was retired without any keeps its last name. Callers share
        it, and so must not change it."""
        if id not in self._labels:
            now = self.successor(id) or id
            name = (
                self.categories[now].name if now in self.paths else f"{self.retired[now]} (retired)"
            )
            path = self.paths.get(now, name)
            self._labels[id] = {"id": now, "name": name, "path": path, "colour": now % COLOURS}
        return self._labels[id]

    def labels(self, ids: Iterable[int] | None) -> list[Label]:
        """In the order given."""
        return [self.label(id) for id in dict.fromkeys(map(self.successor, ids or ())) if id]

    def as_paths(self, sets: pl.Series) -> pl.Series:
        """Lists of ids as lists of paths."""
        paths = pl.element().replace_strict(self.paths, return_dtype=pl.String)
        return self.follow(sets).list.eval(paths)

    def descendants(self, id: int) -> list[int]:
        """The category and all below it."""
        top = self.successor(id)
        return [one for one in self.categories if one == top or top in self.tree.ancestors(one)]


def _by_ending(paths: dict[Key, int]) -> dict[Key, list[int]]:
    found = defaultdict(list)
    for key, id in paths.items():
        for start in range(1, len(key)):
            found[key[start:]].append(id)
    return dict(found)


_memo: Memo[Taxonomy] = Memo()
_shapes: Memo[tuple[Hashable, Taxonomy]] = Memo()


def taxonomy_of(project: Project) -> Taxonomy:
    return _memo.get(project.uid, project.taxonomy_revision, lambda: load_taxonomy(project))


def shape_of(project: Project) -> Hashable:
    """A version, within this process, for what holds only ids of categories.

    It outlasts renaming, mapping and adding, which change no stored set and no set's ancestors.
    Ask for it before the taxonomy, or a change between the two leaves the old under the new one.
    """

    def compare(held: tuple[Hashable, Taxonomy] | None) -> tuple[Hashable, Taxonomy]:
        now = taxonomy_of(project)
        return held[0] if held and now.keeps_shape_of(held[1]) else object(), now

    return _shapes.update(project.uid, project.taxonomy_revision, compare)[0]


def load_taxonomy(project: Project) -> Taxonomy:
    """Past the memo, for a transaction that changes the categories and may yet roll back."""
    plain = ("id", "parent_id", "name", "retired", "successor_id")
    rows = _rows(project.categories.order_by("pk"), plain, ("countries", "names", "former_paths"))
    sources = _rows(project.source_categories.all(), ("text",), ("categories",))
    return Taxonomy([Node(*row) for row in rows], dict(sources))


def _rows(found: QuerySet[Any], plain: Sequence[str], as_json: Sequence[str]) -> Iterable[Any]:
    """Each JSON column is decoded as one text, which is ten times quicker than cell by cell."""
    rows = found.values_list(*plain, *(Cast(name, TextField()) for name in as_json))
    columns = list(zip(*rows, strict=True))
    decoded = (json.loads(f"[{','.join(cells)}]") for cells in columns[len(plain) :])
    return zip(*columns[: len(plain)], *decoded, strict=True)


def revise(project: Project, result: Taxonomy | None = None) -> None:
    """Ends every change to the categories or their mapping. A caller that has loaded the `result`
    spares the next reader loading it."""
    project.taxonomy_revision = revision = project.taxonomy_revision + 1
    project.save(update_fields=["taxonomy_revision"])
    if result:
        transaction.on_commit(lambda: _memo.get(project.uid, revision, lambda: result))
