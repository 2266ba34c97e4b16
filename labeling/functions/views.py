from typing import Any

from django.contrib import messages
from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render

from labeling.errors import Conflict
from labeling.functions import abbreviations, definitions, files
from labeling.functions.report import by_category, by_function
from labeling.places.counts import country_counts
from labeling.places.snapshot import snapshot_of
from labeling.projects.access import member
from labeling.projects.models import Project, Role
from modeling.countries import country_name
from modeling.errors import InputError

KINDS = {
    "keyword": "Keywords",
    "pattern": "Pattern",
    "lookup": "Table",
    "model": "Model",
    "crowd": "Crowd",
}
PAGE = 100
SORTS = ("covered", "overlap", "conflict", "accuracy")
SUGGESTED_MODEL = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"


@member(Role.ANNOTATOR)
def function_list(request: HttpRequest, project: Project) -> HttpResponse:
    report = by_function(project)
    wanted, sort = request.GET.get("q", "").casefold(), request.GET.get("sort")
    rows = []
    for row in report["functions"]:
        texts = [
            row["name"],
            row["summary"],
            row["author"] or "",
            *(c["path"] for c in row["labels"]),
        ]
        if any(wanted in text.casefold() for text in texts):
            # Of a function's own matches, which is how its author thinks of them.
            own = {
                c: row[c] / row["coverage"]
                for c in SORTS[1:3]
                if row[c] is not None and row["coverage"]
            }
            rows.append(row | own | {"kind": KINDS[row["kind"]]})
    if sort in SORTS:
        rows.sort(key=lambda row: -(row[sort] or 0))
    page = Paginator(rows, PAGE).get_page(request.GET.get("page"))
    has_pelias = files.offers(project, "vi", {row["name"] for row in report["functions"]})
    context = {"report": report, "page": page, "rows": page, "sort": sort, "has_pelias": has_pelias}
    return render(request, "functions/list.html", context)


@member(Role.ANNOTATOR)
def editor(request: HttpRequest, project: Project, pk: int | None = None) -> HttpResponse:
    function = None if pk is None else get_object_or_404(project.functions, pk=pk)
    places = snapshot_of(project).frame
    context = {
        "function": function,
        "saved": definitions.describe(function) if function else None,
        "kinds": KINDS,
        "has_places": not places.is_empty(),
        "countries": sorted((country_name(code), code) for code, _ in country_counts(project)),
        "tables": project.lookup_tables.defer("rows").order_by("-pk"),
        "models": project.allowed_models.order_by("pk").values_list("name", flat=True),
        "suggested_model": SUGGESTED_MODEL,
        "people": definitions.people_of(project),
    }
    return render(request, "functions/editor.html", context)


@member(Role.ANNOTATOR)
def next_function(request: HttpRequest, project: Project) -> HttpResponse:
    return render(request, "functions/next.html")


@member(Role.ANNOTATOR)
def coverage(request: HttpRequest, project: Project) -> HttpResponse:
    rows = sorted(by_category(project), key=lambda row: (-row["uncovered"], -row["covered"]))
    page = Paginator(rows, PAGE).get_page(request.GET.get("page"))
    context = {
        "page": page,
        "rows": [row | {"reached": row["imported"] - row["uncovered"]} for row in page],
        "has_imported": any(row["imported"] for row in rows),
    }
    return render(request, "functions/coverage.html", context)


@member(Role.ANNOTATOR)
def abbreviation_list(request: HttpRequest, project: Project) -> HttpResponse:
    stored = abbreviations.stored(project)
    lines = abbreviations.as_lines(stored.entries)
    context: dict[str, Any] = {"text": lines, "version": stored.version}
    if request.method == "POST":
        text, version = request.POST.get("text", ""), request.POST.get("version", "")[:9]
        try:
            entries = abbreviations.parse_lines(text)
            abbreviations.replace(project, entries, int(version) if version.isdecimal() else 0)
        except Conflict as error:
            context |= {"text": text, "error": error, "theirs": lines or "(none)"}
        except InputError as error:
            context |= {"text": text, "error": error, "version": version}
        else:
            messages.success(
                request, "Saved. Functions use them now, and the model from its next run."
            )
            return redirect("functions:abbreviations", project.slug)
    return render(request, "functions/abbreviations.html", context)
