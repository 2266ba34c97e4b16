"""A project's name index and the votes of its saved functions, kept in memory for previews."""

import copy
from collections.abc import Hashable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import Any

import polars as pl
from django.db.models import QuerySet

from labeling.functions import abbreviations, lookups, scores
from labeling.functions.models import Function
from labeling.places.snapshot import Snapshot
from labeling.prepared import prepared
from labeling.projects.models import Project
from labeling.projects.taxonomy import taxonomy_of
from labeling.review.ledger import reviewed_labels
from labeling.storage import Memo
from modeling.functions import kinds
from modeling.functions.analysis import Tally
from modeling.functions.evidence import Evidence, Labelling
from modeling.functions.index import NameIndex
from modeling.functions.matching import Matches, match, read_ahead
from modeling.functions.revision import Revision

ANSWERS = pl.Schema({"place": pl.UInt32(), "categories": pl.List(pl.Int32)})
# What the names depend on, and the revision of the categories.
IndexKey = tuple[Hashable, int]
# Each enabled function's version and definition, by its id.
Definitions = Mapping[int, tuple[int, Mapping[str, Any]]]


@dataclass(frozen=True)
class _Indexed:
    key: IndexKey
    index: NameIndex
    revisions: dict[Hashable, Revision] = field(default_factory=dict)
    """The one that led to it, by the names that it started from, until the votes have followed."""


@dataclass(frozen=True)
class _Saved:
    index_key: IndexKey
    matches: Mapping[Hashable, Matches]  # by all that they depend on, besides the names
    tally: Tally


# An index of 750,000 names takes a few hundred megabytes.
_indexes: Memo[_Indexed] = Memo(owners=4)
_definitions: Memo[Definitions] = Memo(owners=4)
_by_name: Memo[dict[tuple[int, int], kinds.Function]] = Memo(owners=4)
_saved: Memo[_Saved] = Memo(owners=4)
_imported: Memo[Labelling] = Memo(owners=4)
_decided: Memo[list[Labelling]] = Memo(owners=4)


def is_imported(definition: Mapping[str, Any]) -> bool:
    return bool(definition["kind"] == "crowd" and definition["person"] is None)


def runnable(project: Project, snapshot: Snapshot, definition: Mapping[str, Any]) -> kinds.Function:
    """A definition together with the data that it refers to."""
    data: dict[str, Any] = {}
    if definition["kind"] == "model" and not _abstains(project, definition):
        data["scores"] = scores.read(project, snapshot, definition)
    elif definition.get("person"):
        data["answers"] = _answers(project, definition["person"]).filter(
            pl.col("place") < snapshot.frame.height
        )
    return _built(project, {**definition, **data})


def by_name(project: Project) -> dict[tuple[int, int], kinds.Function]:
    """The enabled functions that can vote on a place outside the project, by id and version."""
    definitions = _definitions_of(project)

    def build() -> dict[tuple[int, int], kinds.Function]:
        return {
            (pk, version): _built(project, definition)
            for pk, (version, definition) in definitions.items()
            if definition["kind"] in ("keyword", "pattern", "lookup")
        }

    return _by_name.get(project.uid, (project.taxonomy_revision, definitions), build)


def _abstains(project: Project, definition: Mapping[str, Any]) -> bool:
    """All of its categories were retired."""
    labels = definition.get("labels")
    return bool(labels and not taxonomy_of(project).current(labels))


def _built(project: Project, definition: Mapping[str, Any]) -> kinds.Function:
    if _abstains(project, definition):
        return kinds.Crowd(answers=ANSWERS.to_frame())
    data: dict[str, Any] = {"labels": taxonomy_of(project).current(definition.get("labels", ()))}
    if definition["kind"] == "lookup":
        rows = definition.get("rows")
        data["rows"] = (
            lookups.as_frame(rows) if rows else lookups.frame_of(project, definition["table"])
        )
    return kinds.build({**definition, **data})


def _index(project: Project, snapshot: Snapshot) -> _Indexed:
    names = (snapshot.version, abbreviations.version_of(project))
    key = (names, snapshot.revision)

    def build(held: _Indexed | None) -> _Indexed:
        if held and held.key[0] == names:
            index = copy.copy(held.index)  # only the categories changed
            index.places = snapshot.frame
            return replace(held, key=key, index=index)
        entries = abbreviations.stored(project).entries
        size = snapshot.frame.height
        if held is None or not size / 2 < len(held.index) <= size:
            return _Indexed(key, NameIndex(snapshot.frame, entries))
        revision = Revision(held.index, snapshot.frame, entries)
        return _Indexed(key, revision.index, {held.key[0]: revision})

    return _indexes.update(project.uid, key, build)


def evidence_of(project: Project, snapshot: Snapshot) -> Evidence:
    indexed, tree = _index(project, snapshot), taxonomy_of(project).tree
    key, index = indexed.key, indexed.index

    def imported() -> Labelling:
        return Labelling.numbered(snapshot.label, snapshot.sets, tree)

    def decided() -> list[Labelling]:
        labels = reviewed_labels(project, bulk=False).filter(pl.col("place") < len(index))
        return [Labelling.of(labels.filter(audit=a), len(index), tree) for a in (False, True)]

    reviewed, audit = _decided.get(project.uid, (key, project.decisions_revision), decided)
    return Evidence(
        index,
        tree,
        _tally(project, snapshot, indexed),
        _imported.get(project.uid, key, imported),
        reviewed,
        audit,
    )


@prepared
def _enabled(project: int) -> QuerySet[Function, tuple[int, int]]:
    enabled = Function.objects.filter(project=project, enabled=True)
    return enabled.order_by("pk").values_list("pk", "version")


def _tally(project: Project, snapshot: Snapshot, indexed: _Indexed) -> Tally:
    """Only the functions whose inputs changed are applied again."""
    definitions, index_key, index = _definitions_of(project), indexed.key, indexed.index

    def inputs(definition: Mapping[str, Any]) -> Hashable:
        """What its places depend on, besides the names and the function itself."""
        match definition["kind"]:
            case "model":
                return scores.path_of(project, snapshot, definition).exists()
            case "crowd":
                newest = project.personal_labels.order_by("pk").values_list("pk", flat=True).last()
                return snapshot.revision, newest, project.decisions_revision
            case "lookup":
                return snapshot.revision
        return None

    keys: dict[int, Hashable] = {
        pk: (pk, version, inputs(definition))
        for pk, (version, definition) in definitions.items()
        if not is_imported(definition)
    }

    def build(held: _Saved | None) -> _Saved:
        known, taxonomy = held.matches if held else {}, taxonomy_of(project)
        found = {pk: known[key] for pk, key in keys.items() if key in known}
        earlier = held.tally if held and held.index_key == index_key else None
        for pk in () if earlier else list(found):
            # The categories have changed, which changes what a function says, but not where.
            if labels := definitions[pk][1].get("labels"):
                now, matches = tuple(taxonomy.current(labels)), found.pop(pk)
                if now and matches.sets:
                    found[pk] = replace(matches, sets=[now])
        outdated: dict[int, Matches] = {}
        if held and held.index_key[0] != index_key[0]:
            found, outdated = {}, found
        functions = {}
        for pk in keys.keys() - found.keys():
            with suppress(scores.NotComputed):
                functions[pk] = runnable(project, snapshot, definitions[pk][1])
        if held and (revision := indexed.revisions.pop(held.index_key[0], None)):
            found |= revision.matches(functions, outdated)
        functions = {pk: function for pk, function in functions.items() if pk not in found}
        read_ahead(index, functions.values())
        found |= {pk: match(index, function) for pk, function in functions.items()}
        tally = Tally(len(index), found, taxonomy.tree, earlier)
        return _Saved(index_key, {keys[pk]: matches for pk, matches in found.items()}, tally)

    return _saved.update(project.uid, (index_key, *keys.values()), build).tally


def _definitions_of(project: Project) -> Definitions:
    """Decoding a thousand would take as long as a preview, so each version is read once."""
    versions = dict(_enabled(project.pk))

    def build(held: Definitions | None) -> Definitions:
        kept = {pk: one for pk, one in (held or {}).items() if versions.get(pk) == one[0]}
        new = project.functions.filter(pk__in=versions.keys() - kept.keys())
        rows = new.values_list("pk", "version", "definition")
        return dict(sorted((kept | {pk: (v, definition) for pk, v, definition in rows}).items()))

    return _definitions.update(project.uid, tuple(versions.items()), build)


def _answers(project: Project, person: int) -> pl.DataFrame:
    """A person's labels and decisions. Audit labels judge the functions, so they do not vote."""
    decisions = reviewed_labels(project, bulk=False).filter(user=person, audit=False)
    rows = project.personal_labels.filter(by=person).order_by("pk").values_list(*ANSWERS)
    labels = pl.DataFrame(list(rows), schema=ANSWERS, orient="row")
    labels = labels.with_columns(taxonomy_of(project).follow(labels["categories"]))
    return pl.concat([labels, decisions.select(*ANSWERS)]).unique("place", keep="last")
