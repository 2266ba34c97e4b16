"""The agreement figures, for the page, the API and `report`, and the places behind each."""

from collections.abc import Iterable
from typing import Any, TypedDict

import polars as pl
from django.db.models import Max, QuerySet, TextField
from django.db.models.functions import Cast

from labeling.bulk import Joined
from labeling.gold.gate import reference_of
from labeling.gold.models import Annotator, GoldPlace, GoldSet, Task
from labeling.gold.services import numbers_in
from labeling.projects.models import Project
from labeling.projects.taxonomy import Label, taxonomy_of
from modeling.agreement import Agreement, against

CONFUSIONS_SHOWN = 12
GROUPS = pl.Schema({"annotator": pl.Int64(), "categories": pl.String(), "place": pl.String()})


class Pair(TypedDict):
    annotators: list[str]
    places: int
    f1: float
    kappa: float | None


class CategoryAgreement(TypedDict):
    category: Label
    places: int
    f1: float


class Confusion(TypedDict):
    categories: list[Label]
    places: int


class Figures(TypedDict):
    places: int
    alpha: float | None
    pairs: list[Pair]
    categories: list[CategoryAgreement]
    confusions: list[Confusion]


class Score(TypedDict):
    f1: float
    places: int


class RoundScore(Score):
    number: int
    passed: bool


class Standing(TypedDict):
    annotator: str
    rounds: list[RoundScore]
    now: Score | None


class SetFigures(Figures):
    name: str
    annotators: list[str]
    gate: float
    standings: list[Standing]


def answers_of(
    project: Project, annotators: Iterable[Annotator], visible: QuerySet[GoldPlace] | None = None
) -> pl.DataFrame:
    """(place, annotator, categories, counts), with the id of a `GoldPlace` as the place."""
    people = pl.DataFrame(
        [(one.pk, one.name, one.counts) for one in annotators],
        {"id": pl.Int64, "name": pl.String, "counts": pl.Boolean},
        orient="row",
    )
    tasks = Task.objects.filter(
        annotator__in=people["id"].to_list(), state__in=[Task.State.ANSWERED, Task.State.REVISE]
    )
    groups = tasks.values("annotator", "state", "categories").annotate(
        text=Max(Cast("categories", TextField())), places=Joined("gold_place")
    )
    answers = (
        pl.DataFrame(list(groups.values_list("annotator", "text", "places")), GROUPS, orient="row")
        .with_columns(pl.col("categories").str.json_decode(pl.List(pl.Int32)))
        .pipe(taxonomy_of(project).follow_labels)
        .join(people, left_on="annotator", right_on="id")
        .select(pl.col("place").str.split(","), "categories", "counts", annotator="name")
        .explode("place")
        .with_columns(pl.col("place").cast(pl.UInt32))
    )
    if visible is None:
        return answers
    return answers.filter(pl.col("place").is_in(numbers_in(visible, id="pk")["id"].implode()))


def counted(answers: pl.DataFrame, everyone: bool) -> pl.DataFrame:
    """`everyone` takes in the annotators whose answers do not count yet."""
    return answers if everyone else answers.filter("counts")


def figures(project: Project, agreement: Agreement) -> Figures:
    taxonomy = taxonomy_of(project)
    return {
        "places": agreement.places,
        "alpha": agreement.alpha(),
        "pairs": [
            {"annotators": [first, second], "places": places, "f1": f1, "kappa": kappa}
            for first, second, places, f1, kappa in agreement.pairs().iter_rows()
        ],
        "categories": [
            {"category": taxonomy.label(category), "places": places, "f1": f1}
            for category, places, f1 in agreement.by_category().iter_rows()
        ],
        "confusions": [
            {"categories": taxonomy.labels([first, second]), "places": len(places)}
            for first, second, places in agreement.confusions().head(CONFUSIONS_SHOWN).iter_rows()
        ],
    }


def set_figures(
    gold_set: GoldSet, visible: QuerySet[GoldPlace] | None = None, everyone: bool = False
) -> SetFigures:
    annotators = list(gold_set.annotators.order_by("name").prefetch_related("rounds"))
    answers = answers_of(gold_set.project, annotators, visible)
    reference = reference_of(gold_set)
    on_reference = answers.join(reference, on="place", how="semi")
    return {
        **figures(gold_set.project, Agreement(counted(answers, everyone))),
        "name": gold_set.name,
        "annotators": [one.name for one in annotators if one.counts or everyone],
        "gate": gold_set.gate,
        "standings": [
            _standing(one, reference, on_reference.filter(annotator=one.name))
            for one in annotators
            if one.main and not one.guideline
        ],
    }


def _standing(annotator: Annotator, reference: pl.DataFrame, answers: pl.DataFrame) -> Standing:
    met = reference.join(answers, on="place", how="semi")
    return {
        "annotator": annotator.name,
        "rounds": [
            {"number": one.number, "f1": one.f1, "places": one.places, "passed": one.passed}
            for one in annotator.rounds.all()
        ],
        "now": {"f1": against(met, answers)[0], "places": met.height} if met.height else None,
    }


def agreement_report(project: Project) -> dict[str, Any]:
    """The figures over all sets together, and under `sets` those of each."""
    annotators = Annotator.objects.filter(gold_set__in=project.gold_sets.all(), counts=True)
    answers = answers_of(project, annotators)
    sets = [set_figures(gold_set) for gold_set in project.gold_sets.order_by("pk")]
    return {**figures(project, Agreement(answers)), "sets": sets}


def agreement_text(report: dict[str, Any]) -> str:
    def figure(value: float | None) -> str:
        return "undefined" if value is None else f"{value:.3f}"

    lines = [f"Alpha {figure(report['alpha'])} on {report['places']:,} places"]
    if not report["pairs"]:
        lines = ["No two annotators whose answers count have a place in common."]
    lines += [
        f"{' and '.join(pair['annotators'])}: F1 {figure(pair['f1'])}, "
        f"kappa {figure(pair['kappa'])} on {pair['places']:,} places"
        for pair in report["pairs"]
    ]
    lines += [
        f"{one['name']}, {standing['annotator']}, round {score['number']}: "
        f"F1 {figure(score['f1'])} on {score['places']:,} reference places, "
        f"{'passed' if score['passed'] else 'below the gate'}"
        for one in report["sets"]
        for standing in one["standings"]
        for score in standing["rounds"]
    ]
    return "\n".join(lines)
