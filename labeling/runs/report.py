"""A run in words and figures, for its page, the API and `report`."""

from typing import Any

from labeling.projects.models import Project
from labeling.projects.taxonomy import taxonomy_of
from labeling.runs.models import Run
from labeling.runs.results import require_active_run
from labeling.runs.scoring import METHODS

MEASURES = {
    "micro_f1": "Micro F1",
    "macro_f1": "Macro F1",
    "weighted_f1": "Weighted F1",
    "accuracy": "Exact accuracy",
}


def run_report(run: Run) -> dict[str, Any]:
    """JSON, with each category as its label."""
    taxonomy = taxonomy_of(run.project)

    def named(rows: list[dict[str, Any]], *keys: str) -> list[dict[str, Any]]:
        # A category may have been merged into another since.
        for key in keys:
            known = (row for row in rows if row[key] in taxonomy.categories)
            rows = [{**row, key: taxonomy.label(row[key])} for row in known]
        return rows

    scores, weak_labels = dict(run.scores), dict(run.weak_labels)
    if scores:
        scores["categories"] = named(scores["categories"], "category")
        scores["confusions"] = named(scores["confusions"], "truth", "predicted")
    if harm := scores.get("harm"):
        scores["harm"] = harm | {"by_category": named(harm["by_category"], "category")}
    if weak_labels:
        by_size = sorted(weak_labels["categories"], key=lambda row: -row["labelled"])
        weak_labels["categories"] = named(by_size, "category")
    return {
        "run": run.number,
        "settings": run.settings,
        "culture_settings": run.culture_settings,
        "inputs": run.inputs,
        "timings": run.timings,
        "history": run.history,
        "weak_labels": weak_labels,
        "scores": scores,
    }


def model_report(project: Project) -> dict[str, Any]:
    return run_report(require_active_run(project))


def model_text(report: dict[str, Any]) -> str:
    inputs, scores = report["inputs"], report["scores"]
    lines = [
        f"Run {report['run']} ({report['settings']['encoder']}) trained on "
        f"{inputs['trained_on']:,} of {inputs['places']:,} places in "
        f"{sum(report['timings'].values()):.0f} s, and made {inputs['suggestions']:,} suggestions."
    ]
    if not scores:
        return lines[0]
    lines.append(f"Scored on {scores['places']:,} places against {scores['title']}.")
    if scores["against"] != "gold":
        lines.append("There is no gold set.")
    if "harm" not in scores:
        lines.append("The run learned from those labels, so this is agreement and not accuracy.")
    lines += ["", " " * 22 + "".join(f"{title:>16}" for title in MEASURES.values())]
    for title, measures in method_rows(scores):
        lines.append(f"{title:22}" + "".join(f"{one['value']:16.3f}" for one in measures))
    if harm := scores.get("harm"):
        lines += ["", f"Accepting all would fix {harm['fixed']:,} and break {harm['broken']:,}."]
    return "\n".join(lines)


def method_rows(scores: dict[str, Any]) -> list[tuple[str, list[dict[str, float]]]]:
    """One that never answers, such as imports that have no categories, gets no row. Nor do votes
    that only repeat the imported categories which they are scored against."""
    repeating = ("majority", "label_model") if scores.get("against") == "imported" else ()
    methods = {
        key: one
        for key, one in scores.get("methods", {}).items()
        if one["micro_f1"]["value"] and not (key in repeating and one["accuracy"]["value"] == 1)
    }
    return [(title, measures_of(methods[key])) for key, title in METHODS.items() if key in methods]


def measures_of(scores: dict[str, Any]) -> list[dict[str, float]]:
    return [scores[measure] for measure in MEASURES]
