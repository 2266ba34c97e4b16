"""How each function does, and how well each category is covered."""

from collections.abc import Mapping
from typing import Any

from labeling.functions import lookups, workbench
from labeling.places.snapshot import snapshot_of
from labeling.projects.models import Project
from labeling.projects.tags import percent
from labeling.projects.taxonomy import taxonomy_of
from labeling.runs.results import active_run
from modeling.functions.analysis import NONE, Counts
from modeling.functions.votes import IMPORTED


def functions_report(project: Project) -> dict[str, Any]:
    return {**by_function(project), "categories": by_category(project)}


def by_function(project: Project) -> dict[str, Any]:
    """Counts are null for a function that is disabled, or whose model has yet to run."""
    snapshot, taxonomy, run = snapshot_of(project), taxonomy_of(project), active_run(project)
    evidence = workbench.evidence_of(project, snapshot)
    places, counts = int(evidence.names.active.sum()), evidence.tally.by_function
    known = (evidence.imported.label != NONE) & evidence.names.active
    accuracies = run.weak_labels.get("accuracies", {}) if run else {}

    def figures(found: Counts | None) -> dict[str, Any]:
        if found is None:
            return dict.fromkeys(("covered", "coverage", "overlap", "conflict"))
        return {
            "covered": found.covered,
            "coverage": found.covered / max(places, 1),
            "overlap": found.overlap / max(places, 1),
            "conflict": found.conflict / max(places, 1),
        }

    rows = []
    columns = ("pk", "name", "enabled", "version", "author__username", "definition")
    functions = project.functions.order_by("name").values_list(*columns)
    for id, name, enabled, version, author, definition in functions:
        found, voter = figures(counts.get(id)), id
        if enabled and workbench.is_imported(definition):
            allowed = evidence.names.allowed_by(workbench.runnable(project, snapshot, definition))
            covered, voter = int((allowed & known).sum()), IMPORTED
            found |= {"covered": covered, "coverage": covered / max(places, 1)}
        rows.append(
            {
                "id": id,
                "name": name,
                "kind": definition["kind"],
                "summary": _summary(definition),
                "labels": taxonomy.labels(definition.get("labels")),
                "enabled": enabled,
                "version": version,
                "author": author,
                **found,
                "accuracy": accuracies.get(str(voter)),
            }
        )
    return {
        "places": places,
        **figures(evidence.tally.total),
        "imported": {"places": int(known.sum()), "accuracy": accuracies.get(str(IMPORTED))},
        "functions": rows,
    }


def by_category(project: Project) -> list[dict[str, Any]]:
    evidence, taxonomy = workbench.evidence_of(project, snapshot_of(project)), taxonomy_of(project)
    active, covered = evidence.names.active, evidence.tally.by_category
    imported = evidence.imported.count(active, with_ancestors=True)
    missed = evidence.imported.count(active & (evidence.tally.count == 0), with_ancestors=True)
    return [
        {
            "category": taxonomy.label(id),
            "covered": covered[id],
            "imported": imported[id],
            "uncovered": missed[id],
        }
        for id in taxonomy.paths
    ]


def functions_text(report: Mapping[str, Any]) -> str:
    columns = ("coverage", "overlap", "conflict", "accuracy")
    lines = [
        f"{len(report['functions']):,} functions cover {report['covered']:,} of "
        f"{report['places']:,} places, and conflict on {percent(report['conflict'], 1)}.",
        f"{'function':<36}{'kind':<9}{'places':>9}" + "".join(f"{c:>10}" for c in columns),
    ]
    for row in report["functions"]:
        covered = "–" if row["covered"] is None else f"{row['covered']:,}"
        shares = "".join(f"{percent(row[column], 1):>10}" for column in columns)
        lines.append(f"{row['name'][:35]:<36}{row['kind']:<9}{covered:>9}{shares}")
    return "\n".join(lines)


def _summary(definition: Mapping[str, Any]) -> str:
    match definition["kind"]:
        case "keyword":
            return ", ".join(definition["keywords"][:12])
        case "pattern":
            return str(definition["pattern"])
        case "model":
            return str(definition["description"] or ", ".join(definition["examples"]))
        case "lookup":
            return "Brands" if definition["table"] == lookups.BRANDS else "An uploaded table"
    return "One person's labels" if definition["person"] else "The imported categories"
