"""What pages and the API show of a set. Each shape holds only what its reader may know."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from datetime import datetime
from operator import itemgetter
from typing import Any, Literal, TypedDict

from django.contrib.auth.models import User
from django.db.models import Count, QuerySet

from labeling.gold.annotating import is_on_duty, part_of, with_team, workload
from labeling.gold.blindness import make_answers_final, why_blind
from labeling.gold.guidelines import sections_now
from labeling.gold.models import Annotator, GoldPlace, GoldSet, Guidelines, Round, Task, Version
from labeling.places.parsing import OTHER
from labeling.places.snapshot import snapshot_of
from labeling.prepared import first, prepared
from labeling.projects.models import Project, Role
from labeling.projects.taxonomy import Label, taxonomy_of
from modeling.countries import country_name

# Any other imported column might hold a category, under whatever header.
HARMLESS_COLUMNS = ("addr", "street", "city", "locality", "postcode", "phone", "tel", "website")
Status = Literal["waiting", "working", "revising", "counted", "removed"]


class Place(TypedDict):
    """With no imported category, vote or prediction, and no id to look them up by."""

    name: str
    lat: float | None
    lon: float | None
    details: dict[str, str]


class OpenTask(TypedDict):
    id: int
    place: Place
    categories: list[Label]
    note: str
    answered: bool


class OwnRound(TypedDict):
    number: int
    f1: float
    passed: bool
    weak: list[Label]


class Part(TypedDict):
    name: str
    guideline: bool
    main: bool
    status: Status
    answered: int
    expected: int
    to_revise: int
    last_round: OwnRound | None


class Work(TypedDict):
    task: OpenTask | None
    you: Part
    guidelines: int


class Answer(TypedDict):
    annotator: str
    categories: list[Label]
    note: str
    counts: bool


class Case(TypedDict):
    number: int
    place: Place
    state: str
    reference: bool
    example: bool
    categories: list[Label]
    decided_by: str | None
    answers: list[Answer]


class Dispute(TypedDict):
    case: Case | None
    disputed: int


class Cases(TypedDict):
    count: int
    results: list[Case]


class ShownSection(TypedDict):
    category: Label
    text: str
    examples: list[str]


class ShownGuidelines(TypedDict):
    number: int
    text: str
    sections: list[ShownSection]


class Frozen(TypedDict):
    number: int
    title: str
    places: int
    changed: int
    by: str | None
    at: datetime


class Progress(TypedDict):
    """Places by their state."""

    reference: dict[str, int]
    all: dict[str, int]
    annotators: list[Part]


class Summary(TypedDict):
    id: int
    name: str
    culture: str
    phase: str
    size: int
    references: int
    overlap: int
    gate: float
    versions: list[Frozen]


class Overview(Summary):
    you: Part | None
    progress: Progress | None


def places(project: Project, numbers: Sequence[int]) -> list[Place]:
    snapshot = snapshot_of(project)
    headers = {"country": "Country", "opening_hours": "Opening hours", "price": "Price"}
    for column in snapshot.other_columns:
        header = column.removeprefix(OTHER)
        if header.lower().startswith(HARMLESS_COLUMNS):
            headers[column] = header
    shown: list[Place] = []
    for row in (snapshot.frame.row(number, named=True) for number in numbers):
        row["country"] = row["country"] and country_name(row["country"])
        details = {header: row[column] for column, header in headers.items() if row[column]}
        shown.append(
            {"name": row["name"], "lat": row["lat"], "lon": row["lon"], "details": details}
        )
    return shown


@prepared
def _tasks_by_state(annotator: int) -> QuerySet[Task, tuple[Any, ...]]:
    return Task.objects.filter(annotator=annotator).values_list("state").annotate(Count("pk"))


@prepared
def _last_round(annotator: int) -> QuerySet[Round]:
    return Round.objects.filter(annotator=annotator).reverse()[:1]


@prepared
def _newest_guidelines(gold_set: int) -> QuerySet[Guidelines, int]:
    versions = Guidelines.objects.filter(gold_set=gold_set).order_by("-number")
    return versions.values_list("number", flat=True)[:1]


def part(annotator: Annotator) -> Part:
    tasks = dict(_tasks_by_state(annotator.pk))
    last, taxonomy = first(_last_round(annotator.pk)), taxonomy_of(annotator.gold_set.project)
    status: Status = "revising" if last else "working"
    if annotator.removed:
        status = "removed"
    elif annotator.counts:
        status = "counted"
    elif not is_on_duty(annotator):
        status = "waiting"
    return {
        "name": annotator.name,
        "guideline": annotator.guideline,
        "main": annotator.main,
        "status": status,
        "answered": tasks.get(Task.State.ANSWERED, 0),
        "expected": sum(workload(annotator)),
        "to_revise": tasks.get(Task.State.REVISE, 0),
        "last_round": None
        if last is None
        else {
            "number": last.number,
            "f1": last.f1,
            "passed": last.passed,
            "weak": taxonomy.labels(last.weak),
        },
    }


def work(annotator: Annotator, task: Task | None) -> Work:
    gold_set = annotator.gold_set
    shown: OpenTask | None = None
    if task:
        shown = {
            "id": task.pk,
            "place": places(gold_set.project, [task.gold_place.place])[0],
            "categories": taxonomy_of(gold_set.project).labels(task.categories),
            "note": task.note,
            "answered": task.state in (Task.State.ANSWERED, Task.State.REVISE),
        }
    [guidelines] = _newest_guidelines(gold_set.pk)
    return {"task": shown, "you": part(annotator), "guidelines": guidelines}


def cases(project: Project, ids: Iterable[int]) -> list[Case]:
    """Only for places that `blindness.look` gave."""
    found = GoldPlace.objects.filter(pk__in=ids).order_by("place").select_related("decided_by")
    rows, taxonomy = list(found), taxonomy_of(project)
    given = Task.objects.filter(
        gold_place__in=rows, state__in=[Task.State.ANSWERED, Task.State.REVISE]
    ).order_by("annotator__name")
    fields = ("categories", "gold_place", "annotator__name", "note", "annotator__counts")
    answers: dict[int, list[Answer]] = defaultdict(list)
    for label, id, name, note, counts in sorted(given.values_list(*fields), key=itemgetter(0)):
        answers[id].append(
            {
                "annotator": name,
                "categories": taxonomy.labels(label),
                "note": note,
                "counts": counts,
            }
        )
    return [
        {
            "number": row.place,
            "place": place,
            "state": row.state,
            "reference": row.reference,
            "example": row.example,
            "categories": taxonomy.labels(row.categories),
            "decided_by": _name(row.decided_by),
            "answers": answers[row.pk],
        }
        for row, place in zip(rows, places(project, [row.place for row in rows]), strict=True)
    ]


def guidelines(project: Project, version: Guidelines) -> ShownGuidelines:
    taxonomy = taxonomy_of(project)
    sections: list[ShownSection] = [
        {
            "category": taxonomy.label(one["category"]),
            "text": one["text"],
            "examples": one["examples"],
        }
        for one in sections_now(taxonomy, version).values()
    ]
    sections.sort(key=lambda section: section["category"]["path"].casefold())
    return {"number": version.number, "text": version.text, "sections": sections}


def frozen(version: Version) -> Frozen:
    return {
        "number": version.number,
        "title": str(version),
        "places": version.size,
        "changed": version.changed,
        "by": _name(version.by),
        "at": version.at,
    }


def states(found: QuerySet[GoldPlace]) -> dict[str, int]:
    counts = dict(found.values_list("state").annotate(Count("pk")))
    return {state: counts.get(state, 0) for state in GoldPlace.State.values}


def progress(gold_set: GoldSet) -> Progress:
    annotators = with_team(gold_set.annotators.order_by("removed", "-guideline", "name"))
    return {
        "reference": states(gold_set.places.filter(reference=True)),
        "all": states(gold_set.places.all()),
        "annotators": [part(one) for one in annotators],
    }


def summary(gold_set: GoldSet) -> Summary:
    versions = gold_set.versions.defer("labels").select_related("by").order_by("-number")
    return {
        "id": gold_set.pk,
        "name": gold_set.name,
        "culture": gold_set.culture,
        "phase": gold_set.phase,
        "size": gold_set.size,
        "references": gold_set.references,
        "overlap": gold_set.overlap,
        "gate": gold_set.gate,
        "versions": [frozen(version) for version in versions],
    }


def overview(gold_set: GoldSet, user: User, role: Role) -> Overview:
    """Only reviewers see progress, and others' scores only if they may see answers."""
    own, shown = part_of(gold_set, user), None
    if role.covers(Role.REVIEWER):
        make_answers_final(gold_set, user)
        shown = progress(gold_set)
        if why_blind(gold_set, user):
            for other in shown["annotators"]:
                other["last_round"] = None
    return {**summary(gold_set), "you": part(own) if own else None, "progress": shown}


def _name(user: User | None) -> str | None:
    return user.username if user else None
