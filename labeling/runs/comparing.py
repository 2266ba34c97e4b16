from dataclasses import asdict
from functools import cache
from typing import Any

import polars as pl

from labeling.gold.models import Version
from labeling.gold.services import labels_now, scoring_version
from labeling.projects.taxonomy import shape_of, taxonomy_of
from labeling.review.ledger import audit_labels
from labeling.runs.models import Run
from labeling.runs.report import MEASURES
from labeling.runs.results import outcome_of
from labeling.storage import Memo
from modeling import metrics
from modeling.functions.labels import equal

_differ: Memo[int] = Memo(owners=32)
_scores: Memo[list[dict[str, Any]]] = Memo(owners=64)


def compare(first: Run, second: Run) -> dict[str, Any]:
    """What differs between two finished runs. Both are scored on the same places."""
    settings = [run.settings | run.culture_settings for run in (first, second)]
    functions = [{f["id"]: f for f in run.inputs["functions"]} for run in (first, second)]
    comparison: dict[str, Any] = {
        "runs": [first.number, second.number],
        "settings": [
            {"name": name, "values": [one[name] for one in settings]}
            for name in settings[0]
            if settings[0][name] != settings[1][name]
        ],
        "functions": [
            {"name": function["name"], "versions": versions}
            for id, function in (functions[0] | functions[1]).items()
            if len(set(versions := [one.get(id, {}).get("version") for one in functions])) > 1
        ],
        "scores": [],
    }
    if first.pruned or second.pruned:
        return comparison
    project, runs = first.project, (first, second)
    owner = project.uid, first.pk, second.pk
    outcomes = cache(lambda: [outcome_of(run) for run in runs])
    shared = min(run.inputs["places"] for run in runs)

    def differ() -> int:
        one, other = (outcome["categories"].head(shared) for outcome in outcomes())
        return int((~equal(one, other)).sum())

    def scores_of(n: int, truth: pl.DataFrame, frozen: Version | None) -> dict[str, Any]:
        stored = _stored_scores(runs[n], frozen, truth.height) if frozen else None
        # A change of categories that leaves every score as it was has not reached these places.
        if stored and (
            not taxonomy_of(project).former or _still_hold(stored, truth, outcomes()[n])
        ):
            return stored
        return asdict(metrics.score(truth, outcomes()[n]))

    def scored(title: str, truth: pl.DataFrame, frozen: Version | None) -> list[dict[str, Any]]:
        if (truth := truth.filter(pl.col("place") < shared)).is_empty():
            return []
        scores = [scores_of(n, truth, frozen) for n in range(len(runs))]
        return [{"title": title, "places": truth.height, "runs": scores}]

    shape, gold, audited = shape_of(project), scoring_version(project), audit_labels(project)
    on_gold = _scores.get(
        (owner, "gold"),
        (shape, gold and gold.pk),
        lambda: scored(str(gold), labels_now(project, gold.labels), gold) if gold else [],
    )
    on_audits = _scores.get(
        (owner, "audits"),
        (shape, audited.hash_rows().sum()),
        lambda: scored("Audit labels", audited, None),
    )
    return comparison | {
        "places": shared,
        "differ": _differ.get(owner, shape, differ),
        "scores": on_gold + on_audits,
    }


def _stored_scores(run: Run, gold: Version, places: int) -> dict[str, Any] | None:
    """The run's own, if they were taken on this gold set. Their intervals take a second."""
    scores = run.scores
    same = (scores.get("title"), scores.get("places")) == (str(gold), places)
    if same and gold.at < run.job.created_at:
        return dict(scores["methods"]["outcome"])
    return None


def _still_hold(stored: dict[str, Any], truth: pl.DataFrame, outcome: pl.DataFrame) -> bool:
    now = asdict(metrics.score(truth, outcome, resamples=1))
    return all(now[measure]["value"] == stored[measure]["value"] for measure in MEASURES)
