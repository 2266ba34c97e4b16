"""Scoring a finished run against the best truth that the project has."""

from collections.abc import Mapping
from dataclasses import asdict
from typing import Any

import polars as pl

from labeling.cultures import services as cultures
from labeling.gold.services import scoring_labels
from labeling.review.ledger import audit_labels, overlay
from labeling.runs.models import Run
from modeling import metrics

METHODS = {
    "imported": "Imported categories",
    "majority": "Majority vote",
    "label_model": "Label model",
    "network": "Network",
    "outcome": "Suggestions accepted",
}
FEWEST_AUDIT_LABELS = 30
STAND_IN_SAMPLE = 20_000


def score_run(
    run: Run, places: pl.DataFrame, answers: Mapping[str, pl.DataFrame]
) -> dict[str, Any]:
    """`answers` holds the labels of each of METHODS. The details are those of the outcome."""
    against, title, truth = _truth(run, answers)
    if truth.is_empty():
        return {}
    outcome = answers["outcome"]
    scores: dict[str, Any] = {
        "against": against,
        "title": title,
        "places": truth.height,
        "methods": {
            method: asdict(metrics.score(truth, answers[method]))
            for method in METHODS
            if method != against
        },
        "categories": metrics.by_category(truth, outcome).filter(pl.col("support") > 0).to_dicts(),
        "confusions": metrics.confusions(truth, outcome).to_dicts(),
        "cultures": _culture_scores(run, outcome),
    }
    if against in ("gold", "audit"):
        harm = metrics.harm(truth, answers["imported"], outcome, places)
        scores["harm"] = {
            "fixed": harm.fixed,
            "broken": harm.broken,
            "by_category": harm.by_category.to_dicts(),
            "by_country": harm.by_country.to_dicts(),
        }
    return scores


def _truth(run: Run, answers: Mapping[str, pl.DataFrame]) -> tuple[str, str, pl.DataFrame]:
    is_in_run = pl.col("place") < answers["outcome"].height
    if gold := scoring_labels(run.project):
        return "gold", gold[0], gold[1].filter(is_in_run)
    audited = audit_labels(run.project).filter(is_in_run)
    if audited.height >= FEWEST_AUDIT_LABELS:
        return "audit", "audit labels", audited
    against, title = "imported", "the imported categories"
    if not answers[against]["categories"].list.len().sum():
        against, title = "label_model", "the label model's weak labels"
    labelled = answers[against].filter(pl.col("categories").list.len() > 0)
    return against, title, labelled.sample(min(labelled.height, STAND_IN_SAMPLE), seed=0)


def _culture_scores(run: Run, outcome: pl.DataFrame) -> list[dict[str, Any]]:
    """For each culture with a gold set of its own: its view, beside the local categories."""
    scores = []
    for culture in cultures.cultures_of(run):
        if culture.ready and (gold := scoring_labels(run.project, culture.code)):
            truth = gold[1].filter(pl.col("place") < outcome.height)
            view = overlay(outcome["categories"], cultures.suggestions(run, culture.code))
            scores.append(
                {
                    "culture": culture.code,
                    "title": gold[0],
                    "local": asdict(metrics.score(truth, outcome)),
                    "view": asdict(metrics.score(truth, outcome.with_columns(view))),
                }
            )
    return scores
