from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from labeling.cultures.services import cultures_of
from labeling.places.counts import country_counts
from labeling.places.snapshot import snapshot_of
from labeling.projects.access import member, signed_in
from labeling.projects.models import Project, Role
from labeling.review import audits
from labeling.review.board import board_of
from labeling.review.filters import select
from labeling.review.groups import GROUPINGS
from labeling.review.listing import ORDERS, describe
from labeling.review.progress import progress_of
from labeling.review.suggestions import KINDS
from labeling.runs.results import active_run, function_names
from labeling.runs.services import open_run

PAGE = 50
SHOWN = 20


@member(Role.ANNOTATOR)
def places(request: HttpRequest, project: Project) -> HttpResponse:
    board = board_of(project, suggesting=False)
    filters = {"show": "all", "q": request.GET.get("q", "").strip()[:500]}
    found = select(board, filters, signed_in(request)).nonzero()[0]
    page = Paginator(found, PAGE).get_page(request.GET.get("page"))
    rows = describe(board, found[page.start_index() - 1 : page.end_index()])
    for row in rows:
        row["labels"] = board.taxonomy.labels(board.taxonomy.resolve(row["categories"]))
    return render(
        request,
        "review/places.html",
        {"page": page, "rows": rows, "total": snapshot_of(project).size},
    )


@member(Role.REVIEWER)
def review_map(request: HttpRequest, project: Project) -> HttpResponse:
    run, snapshot = active_run(project), snapshot_of(project)
    context = {
        "run": run,
        "running": None if run else open_run(project),
        "has_places": snapshot.size > 0,
        "mapless": snapshot.frame["lat"].null_count() == snapshot.frame.height,
        "cultures": cultures_of(run) if run else [],
        "countries": country_counts(project),
        "functions": sorted(function_names(run).items(), key=lambda f: f[1]) if run else [],
        "kinds": KINDS.items(),
        "orders": ORDERS.items(),
        "groupings": GROUPINGS.items(),
    }
    return render(request, "review/map.html", context)


@member(Role.REVIEWER)
def progress(request: HttpRequest, project: Project) -> HttpResponse:
    steps = project.steps.filter(bulk=True, draft=False).select_related("by").order_by("-pk")
    context = progress_of(project) | {"steps": steps[:SHOWN]}
    return render(request, "review/progress.html", context)


@member(Role.REVIEWER)
def audit_list(request: HttpRequest, project: Project) -> HttpResponse:
    found = project.audits.defer("population").select_related("by").order_by("-pk")[:SHOWN]
    findings = audits.Findings(project)
    rows = [(audit, findings.of(audit)) for audit in found]
    return render(request, "review/audits.html", {"audits": rows})
