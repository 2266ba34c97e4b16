from bisect import bisect
from collections import defaultdict
from typing import Any

from django.contrib import messages
from django.core.paginator import Paginator
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils.html import escape
from django.utils.safestring import SafeString
from django.views.decorators.vary import vary_on_headers

from labeling.cultures import comparing
from labeling.cultures.equivalences import Status, list_equivalences
from labeling.cultures.services import Cultures
from labeling.cultures.tasks import start_view, view_jobs
from labeling.projects.access import member, signed_in
from labeling.projects.models import Project, Role
from labeling.runs.results import active_run, require_active_run
from modeling.countries import all_countries
from modeling.culture.equivalence import Kind
from modeling.culture.settings import METHODS, MIN_LABELLED, MIN_ON_REQUEST
from modeling.errors import InputError

PAGE = 25
FEW = 10
"""Keeps one place against none from looking like the largest difference."""
SHADES = (0.1, 0.35, 0.7)
"""Where a difference, as a share of the larger count, gets the next deeper shade."""


@vary_on_headers("HX-Target")
@member(Role.REVIEWER, post=Role.ADMIN)
def table(request: HttpRequest, project: Project) -> HttpResponse:
    if request.method == "POST":
        try:
            run = require_active_run(project)
            start_view(run, request.POST.get("culture", ""), signed_in(request))
        except InputError as error:
            messages.error(request, str(error))
        return redirect("cultures:table", project.slug)
    cultures, context = _frame(request, project)
    if cultures is None:
        return render(request, "cultures/table.html", context)
    context |= _chosen_cell(request, cultures)
    if request.headers.get("HX-Target") == "cell":
        return render(request, "cultures/cell.html", context)

    text = request.GET.get("q", "").casefold()
    every = comparing.table(cultures)
    rows = [row for row in every if text in row.category["path"].casefold()]
    page = Paginator(rows, PAGE).get_page(request.GET.get("page"))
    # The table scrolls sideways, and the cultures that differ should not be the ones out of sight.
    differing = {code for row in every for code in row.differences}
    alike = [one for one in context["ready"] if one.code not in differing]
    columns = [*(one for one in context["ready"] if one.code in differing), *alike]
    codes = [one.code for one in columns]
    context |= {
        "columns": columns,
        "alike": alike,
        "page": page,
        "rows": [(row, _cells(request, row, codes)) for row in page],
        "job": view_jobs(project).filter(created_at__gt=cultures.run.job.created_at).first(),
        "addable": [
            (code, name, labelled)
            for code, name in all_countries().items()
            if (labelled := cultures.evidence.labelled.get(code, 0)) >= MIN_ON_REQUEST
            and code not in codes
        ],
    }
    return render(request, "cultures/table.html", context)


@member(Role.REVIEWER)
def equivalences(request: HttpRequest, project: Project) -> HttpResponse:
    cultures, context = _frame(request, project)
    entries = list_equivalences(cultures) if cultures else []
    wanted = {name: request.GET.get(name, "") for name in ("culture", "kind", "status", "q")}
    found = [
        entry
        for entry in entries
        if wanted["culture"] in ("", entry.equivalence.culture, *entry.suggestions)
        and wanted["kind"] in ("", entry.equivalence.kind)
        and wanted["status"] in ("", entry.status)
        and wanted["q"].casefold() in f"{entry.source['path']}|{entry.target['path']}".casefold()
    ]
    context |= {
        "page": Paginator(found, PAGE).get_page(request.GET.get("page")),
        "any": bool(entries),
        "only_culture": not any(value for name, value in wanted.items() if name != "culture")
        and next((one for one in context.get("ready", ()) if one.code == wanted["culture"]), None),
        "wanted": wanted,
        "kinds": list(Kind),
        "statuses": list(Status),
    }
    return render(request, "cultures/equivalences.html", context)


@member(Role.REVIEWER)
def place(request: HttpRequest, project: Project, place: int) -> HttpResponse:
    """A part of the place's panel. Cultures that say the same for the same reason share a line."""
    cultures, _ = _frame(request, project)
    alike = defaultdict(list)
    for side in comparing.sides(cultures, place) if cultures else ():
        ids = tuple(label["id"] for label in side.categories)
        alike[side.state, ids, tuple(side.local_names), side.reason].append(side)
    order = ["local", "suggested", "decided", "same"]
    lines = sorted(alike.values(), key=lambda sides: order.index(sides[0].state))
    return render(request, "cultures/place.html", {"lines": lines, "place": place})


def _frame(request: HttpRequest, project: Project) -> tuple[Cultures | None, dict[str, Any]]:
    """The active run's cultures, and what both tabs show around their content."""
    run = active_run(project)
    context: dict[str, Any] = {"run": run, "needed": MIN_LABELLED, "least": MIN_ON_REQUEST}
    if run is None:
        return None, context
    cultures = Cultures(run, signed_in(request))
    try:
        listed = cultures.all()
    except InputError as error:
        return None, context | {"problem": str(error)}
    return cultures, context | {
        "method": METHODS[cultures.evidence.method].lower(),
        "ready": [one for one in listed if one.ready],
        "too_small": [one for one in listed if not one.ready],
    }


def _chosen_cell(request: HttpRequest, cultures: Cultures) -> dict[str, Any]:
    try:
        cell = comparing.cell(cultures, request.GET["culture"], int(request.GET["category"]))
    except (KeyError, ValueError, Http404):  # a link that has outlived its run opens the table
        return {}
    alike = defaultdict(list)
    for code, tallies in cell.elsewhere.items():
        alike[tuple((tally.category["id"], tally.places) for tally in tallies)].append(code)
    elsewhere = [(codes, cell.elsewhere[codes[0]]) for codes in sorted(alike.values(), key=len)]
    return {"cell": cell, "elsewhere": elsewhere}


def _cells(request: HttpRequest, row: comparing.Row, codes: list[str]) -> SafeString:
    """Written here, since a template takes 60 ms for the cells of fifty cultures."""
    query = request.GET.copy()
    query["category"] = str(row.category["id"])
    query.pop("culture", None)
    link, cells = escape(query.urlencode()), []
    for code in codes:
        difference = row.differences.get(code, 0)
        count, shade, signed = row.original + difference, "same", ""
        if difference:
            depth = bisect(SHADES, abs(difference) / (max(count, row.original) + FEW))
            sign, side = ("+", "more") if difference > 0 else ("−", "fewer")
            shade, signed = f"{side} depth{depth}", f"{sign}{abs(difference):,}"
        cells.append(
            f'<td class="{shade}"><a href="?{link}&amp;culture={code}">'
            f"<small>{signed}</small> {count:,}</a></td>"
        )
    return SafeString("".join(cells))
