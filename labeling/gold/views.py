"""The pages only read. Their forms and keys call the API."""

from typing import Any

from django.core.exceptions import BadRequest
from django.core.paginator import Paginator
from django.db.models import Q
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, render
from django.views.decorators.cache import never_cache
from rest_framework.serializers import Serializer

from labeling.gold import shapes
from labeling.gold.annotating import annotator_in, awaits, has_work, part_of
from labeling.gold.blindness import look, why_blind
from labeling.gold.browsing import find_places
from labeling.gold.guidelines import guidelines_version
from labeling.gold.models import GUIDELINE_ANNOTATORS, GoldPlace, GoldSet
from labeling.gold.report import SetFigures, set_figures
from labeling.gold.serializers import GoldGuidelinesVersion, GoldSample, GoldWho, PlaceFilters
from labeling.gold.services import scoring_version
from labeling.gold.sets import drawable, people_of
from labeling.gold.steps import steps_of
from labeling.projects.access import member, role_of, signed_in
from labeling.projects.models import Project, Role
from labeling.projects.taxonomy import taxonomy_of
from modeling.countries import all_countries

PAPER_SAMPLE = 30_000
MATRIX_SIZE = 20
CATEGORIES_A_PAGE = 50


def _query(serializer: type[Serializer[Any]], request: HttpRequest) -> dict[str, Any]:
    checked = serializer(data=request.GET)
    if not checked.is_valid():
        raise BadRequest
    return dict(checked.validated_data)


def _page(request: HttpRequest, name: str, gold_set: GoldSet, /, **context: Any) -> HttpResponse:
    blind = why_blind(gold_set, signed_in(request))
    sees_answers = role_of(request).covers(Role.REVIEWER) and not blind
    context |= {"set": gold_set, "blind": blind, "sees_answers": sees_answers}
    return render(request, f"gold/{name}.html", context)


def _countries() -> list[tuple[str, str]]:
    return sorted(all_countries().items(), key=lambda country: country[1])


@member(Role.ANNOTATOR)
def set_list(request: HttpRequest, project: Project) -> HttpResponse:
    rows = []
    for gold_set in project.gold_sets.order_by("-pk"):
        scoring = scoring_version(project, gold_set.culture)
        marks = {
            "scores": scoring is not None and scoring.gold_set_id == gold_set.pk,
            "complete": not gold_set.places.filter(state=GoldPlace.State.WAITING).exists(),
            "calls": awaits(part_of(gold_set, signed_in(request))),
        }
        rows.append({**shapes.summary(gold_set), **marks})
    return render(request, "gold/list.html", {"rows": rows})


@member(Role.ADMIN)
def new_set(request: HttpRequest, project: Project) -> HttpResponse:
    available = drawable(project).height
    context = {
        "available": available,
        "size": max(1, min(available // 10, PAPER_SAMPLE)),
        "defaults": {name: field.default for name, field in GoldSample().fields.items()},
        "people": people_of(project),
        "countries": _countries(),
        "first": not project.gold_sets.filter(name="Main set").exists(),
    }
    return render(request, "gold/new.html", context)


@member(Role.ADMIN)
def import_page(request: HttpRequest, project: Project) -> HttpResponse:
    context = {
        "countries": _countries(),
        "imported": project.gold_sets.filter(phase=GoldSet.Phase.IMPORTED),
    }
    return render(request, "gold/import.html", context)


@never_cache
@member(Role.ANNOTATOR)
def overview(request: HttpRequest, project: Project, id: int) -> HttpResponse:
    gold_set, user = get_object_or_404(project.gold_sets, pk=id), signed_in(request)
    shown, part = shapes.overview(gold_set, user, role_of(request)), part_of(gold_set, user)
    steps = steps_of(gold_set, shown["progress"]) if shown["progress"] else []
    team = gold_set.annotators.filter(removed=False)
    unable = gold_set.annotators.filter(Q(removed=True) | Q(main=True), user__isnull=False)
    unfinished = gold_set.places.filter(state=GoldPlace.State.WAITING).exists()
    return _page(
        request,
        "overview",
        gold_set,
        **shown,
        steps=steps,
        next=next((step for step in steps if not step.done), None),
        has_work=part and has_work(part),
        calls=awaits(part),
        people=unfinished and people_of(project).exclude(pk__in=unable.values("user")),
        lacks_guideline=gold_set.phase == GoldSet.Phase.GUIDELINE
        and team.filter(guideline=True).count() < GUIDELINE_ANNOTATORS,
        lacks_main=unfinished and team.filter(main=True).count() < gold_set.overlap,
    )


@member(Role.ANNOTATOR)
def annotate(request: HttpRequest, project: Project, id: int) -> HttpResponse:
    gold_set = get_object_or_404(project.gold_sets, pk=id)
    annotator_in(gold_set, signed_in(request))
    return _page(request, "annotate", gold_set)


@member(Role.REVIEWER)
def adjudicate(request: HttpRequest, project: Project, id: int) -> HttpResponse:
    gold_set = get_object_or_404(project.gold_sets, pk=id)
    look(gold_set, signed_in(request))
    return _page(request, "adjudicate", gold_set)


@never_cache
@member(Role.ANNOTATOR)
def guidelines(request: HttpRequest, project: Project, id: int) -> HttpResponse:
    gold_set = get_object_or_404(project.gold_sets, pk=id)
    version = guidelines_version(gold_set, _query(GoldGuidelinesVersion, request)["version"])
    history = gold_set.guidelines.filter(number__gt=0).select_related("by").order_by("-number")
    return _page(
        request,
        "guidelines",
        gold_set,
        guidelines=shapes.guidelines(project, version),
        latest=version == gold_set.guidelines.latest(),
        history=history.defer("text", "sections")[:30],
    )


@never_cache
@member(Role.REVIEWER)
def agreement(request: HttpRequest, project: Project, id: int) -> HttpResponse:
    gold_set, user = get_object_or_404(project.gold_sets, pk=id), signed_in(request)
    everyone = _query(GoldWho, request)["everyone"]
    figures = set_figures(gold_set, look(gold_set, user), everyone)
    return _page(
        request,
        "agreement",
        gold_set,
        figures=figures,
        page=Paginator(figures["categories"], CATEGORIES_A_PAGE).get_page(request.GET.get("page")),
        matrix=_matrix(figures),
        everyone="&everyone=true" if everyone else "",
        uncounted=gold_set.annotators.filter(counts=False, removed=False).exists(),
        annotates=part_of(gold_set, user),
        states=shapes.states(gold_set.places.all()),
    )


def _matrix(figures: SetFigures) -> list[tuple[str, list[Any]]] | None:
    """Rows of (name, cells), where a cell is the other's name and their pair, if they have one."""
    names = figures["annotators"]
    pairs = {frozenset(pair["annotators"]): pair for pair in figures["pairs"]}
    if len(names) > MATRIX_SIZE:
        return None
    return [(a, [(b, pairs.get(frozenset((a, b)))) for b in names]) for a in names]


@never_cache
@member(Role.REVIEWER)
def places(request: HttpRequest, project: Project, id: int) -> HttpResponse:
    gold_set, user = get_object_or_404(project.gold_sets, pk=id), signed_in(request)
    filters, taxonomy = _query(PlaceFilters, request), taxonomy_of(project)
    page = find_places(gold_set, user, **filters)
    return _page(
        request,
        "places",
        gold_set,
        page=page,
        cases=shapes.cases(project, page),
        filters=filters,
        categories=taxonomy.labels(id for id in filters["category"] if id in taxonomy.paths),
        states=GoldPlace.State.choices,
        annotates=part_of(gold_set, user),
    )
