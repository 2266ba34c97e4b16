from urllib.parse import urlencode

from django.contrib import messages
from django.db.models import QuerySet
from django.http import FileResponse, Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse

from labeling.api import sentence
from labeling.cultures.services import cultures_of
from labeling.exports import services
from labeling.exports.api import ExportQuery
from labeling.exports.models import ExportFile
from labeling.exports.tables import EXPORTS, Wanted
from labeling.gold.services import scoring_version
from labeling.jobs.calls import is_large
from labeling.log.services import log
from labeling.projects.access import member, require, role_of, signed_in
from labeling.projects.models import Project, Role
from labeling.runs.results import active_run
from labeling.tables.writing import WRITERS
from modeling.errors import InputError

NEED_A_RUN = ("predictions", "suggestions", "queue", "weak-labels")


@member(Role.REVIEWER)
def export_page(request: HttpRequest, project: Project) -> HttpResponse:
    what, extension = request.POST.get("what", ""), request.POST.get("format", "")
    if what in EXPORTS and extension in WRITERS:
        return _start(request, project, what, extension)
    run = active_run(project)
    lacking = dict.fromkeys(() if run else NEED_A_RUN, "Needs a run")
    if not scoring_version(project):
        lacking["gold"] = "Needs a frozen gold set"
    context = {
        "exports": [
            (what, export, lacking.get(what))
            for what, export in EXPORTS.items()
            if role_of(request).covers(export.role)
        ],
        "formats": WRITERS.items(),
        "cultures": [one for one in cultures_of(run) if one.ready] if run else [],
        "file": _own_files(request, project).last(),
    }
    return render(request, "exports/page.html", context)


def _own_files(request: HttpRequest, project: Project) -> QuerySet[ExportFile]:
    """Less those that needed a role which the visitor has lost since."""
    allowed = [what for what, export in EXPORTS.items() if role_of(request).covers(export.role)]
    return services.files_of(project, signed_in(request)).filter(what__in=allowed)


def _start(request: HttpRequest, project: Project, what: str, extension: str) -> HttpResponse:
    require(role_of(request), EXPORTS[what].role)
    applies = {"culture": EXPORTS[what].by_culture, "since": what == "changes"}
    query = {
        name: request.POST[name] for name in applies if applies[name] and request.POST.get(name)
    }
    if extension != "xlsx" and (what == "functions" or not is_large(project)):
        url = reverse("exports:api-export", args=[project.slug, what, extension])
        return redirect(f"{url}?{urlencode(query)}")
    checked = ExportQuery(data=query)
    try:
        if not checked.is_valid():
            raise InputError(sentence(checked.errors))
        wanted = Wanted(project, by=signed_in(request), **checked.validated_data)
        services.start_export(what, extension, wanted)
    except InputError as error:
        messages.error(request, str(error))
    return redirect("exports:page", project.slug)


@member(Role.REVIEWER)
def export_file(request: HttpRequest, project: Project, pk: int) -> FileResponse:
    file = get_object_or_404(_own_files(request, project), pk=pk)
    file.fetched = True
    file.save(update_fields=["fetched"])
    if not file.path.exists():
        raise Http404("That file is not there.")
    log(project, f"Downloaded {file}.")
    return FileResponse(file.path.open("rb"), as_attachment=True, filename=str(file))
