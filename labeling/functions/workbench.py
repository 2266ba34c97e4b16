"""A project's name index and the votes of its saved functions, kept in memory for previews."""

from collections.abc import Hashable, Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import polars as pl
from django.db.models import QuerySet

from labeling.functions import abbreviations, lookups, scores
from labeling.functions.models import Function
from labeling.gold.services import gold_places
from labeling.places.snapshot import Snapshot
from labeling.prepared import prepared
from labeling.projects.models import Project
from labeling.projects.taxonomy import shape_of, taxonomy_of
from labeling.review.ledger import reviewed_labels
from labeling.storage import Memo
from modeling.functions import kinds
from modeling.functions.analysis import NO_PLACES, Tally
from modeling.functions.evidence import Evidence, Labelling
from modeling.functions.index import NameIndex
from modeling.functions.revision import Names, reads_names

ANSWERS = pl.Schema({"place": pl.UInt32(), "categories": pl.List(pl.Int32)})
# Each enabled function's version and definition, by its id.
Definitions = Mapping[int, tuple[int, Mapping[str, Any]]]


@dataclass(frozen=True)
class _Saved:
    snapshot: Snapshot
    abbreviations: int
    names: Names
    inputs: Mapping[int, Hashable]
    """All that each function depends on, besides the names."""
    functions: Mapping[int, kinds.Function]
    tally: Tally


_definitions: Memo[Definitions] = Memo(owners=4)
_by_name: Memo[dict[tuple[int, int], kinds.Function]] = Memo(owners=4)
# An index of 750,000 names takes a few hundred megabytes.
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
            pl.col("place") < snapshot.places.height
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


def evidence_of(project: Project, snapshot: Snapshot) -> Evidence:
    saved, decisions = _saved_of(project, snapshot), _decisions_version(project)
    tree, size = taxonomy_of(project).tree, len(snapshot.label)

    def imported() -> Labelling:
        return Labelling.numbered(snapshot.label, snapshot.sets, tree)

    def decided() -> list[Labelling]:
        labels = reviewed_labels(project, bulk=False).filter(pl.col("place") < size)
        return [Labelling.of(labels.filter(audit=audit), size, tree) for audit in (False, True)]

    reviewed, audit = _decided.get(project.uid, (size, decisions), decided)
    labelling = _imported.get(project.uid, snapshot.key, imported)
    return Evidence(saved.names, tree, saved.tally, labelling, reviewed, audit)


def _decisions_version(project: Project) -> Hashable:
    return shape_of(project), project.decisions_revision, gold_places(project).tobytes()


@prepared
def _enabled(project: int) -> QuerySet[Function, tuple[int, int]]:
    enabled = Function.objects.filter(project=project, enabled=True)
    return enabled.order_by("pk").values_list("pk", "version")


def _saved_of(project: Project, snapshot: Snapshot) -> _Saved:
    """Only the functions whose inputs changed are applied again, and the rest only to the names
    that changed."""
    definitions, spelling = _definitions_of(project), abbreviations.version_of(project)
    taxonomy, size = taxonomy_of(project), len(snapshot.label)

    def data_of(definition: Mapping[str, Any]) -> Hashable:
        match definition["kind"]:
            case "model":
                return scores.path_of(project, snapshot, definition).exists()
            case "crowd":
                newest = project.personal_labels.order_by("pk").values_list("pk", flat=True).last()
                return newest, _decisions_version(project)
        return None

    data = {
        pk: (version, data_of(definition))
        for pk, (version, definition) in definitions.items()
        if not is_imported(definition)
    }

    def built(pks: Iterable[int]) -> dict[int, kinds.Function]:
        functions = {}
        for pk in pks:
            with suppress(scores.NotComputed):
                functions[pk] = runnable(project, snapshot, definitions[pk][1])
        return functions

    def has_its_rows(pk: int, function: kinds.Function) -> bool:
        if not isinstance(function, kinds.Lookup):
            return True
        return function.rows is lookups.frame_of(project, definitions[pk][1]["table"])

    def build(held: _Saved | None) -> _Saved:
        inputs: dict[int, Hashable] = {
            pk: (one, *taxonomy.current(definitions[pk][1].get("labels", ())))
            for pk, one in data.items()
        }
        functions = {
            pk: function
            for pk, function in (held.functions.items() if held else ())
            if held and held.inputs[pk] == inputs.get(pk) and has_its_rows(pk, function)
        }
        entries, revision = abbreviations.stored(project).entries, None
        # Those whose votes stand, on the names that have not changed.
        kept: Mapping[int, kinds.Function] = functions
        if held and (held.snapshot.version, held.abbreviations) == (snapshot.version, spelling):
            names = held.names
        else:
            functions = {
                pk: function for pk, function in functions.items() if reads_names(function)
            }
            if held:
                imported = snapshot.imported_since(held.snapshot)
                revision = held.names.revised(snapshot.places, entries, imported)
            if revision:
                names, kept = revision.names, revision.holding(functions)
            else:
                held, names, kept = None, Names.of(NameIndex(snapshot.places, entries)), {}
        functions = functions | built(inputs.keys() - functions.keys())
        found = names.match_all({pk: one for pk, one in functions.items() if pk not in kept})
        found |= revision.matches(kept) if revision else {}
        if held:
            changed = revision.changed.places if revision else NO_PLACES
            gone = held.functions.keys() - kept.keys()
            tally = held.tally.revised(size, found, taxonomy.tree, gone, changed)
        else:
            tally = Tally.of(size, found, taxonomy.tree)
        return _Saved(snapshot, spelling, names, inputs, functions, tally)

    return _saved.update(project.uid, (snapshot.key, spelling, data), build)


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
