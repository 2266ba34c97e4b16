from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, render
from django_htmx.http import HttpResponseClientRefresh

from labeling.jobs import services, status
from labeling.projects.access import member, role_of, signed_in
from labeling.projects.models import Project, Role


@member(Role.ANNOTATOR)
def progress(request: HttpRequest, project: Project, pk: int) -> HttpResponse:
    """The progress bar, which asks for itself until the job ends. Posting cancels the job."""
    if request.method == "POST":
        services.cancel_for(signed_in(request), role_of(request), project, pk)
    services.fail_silent_jobs(project)
    job = get_object_or_404(project.jobs, pk=pk)
    if not job.is_open:
        return HttpResponseClientRefresh()
    return render(request, "jobs/progress.html", {"job": job, "hindrance": status.hindrance(job)})


def status_page(request: HttpRequest) -> HttpResponse:
    return render(request, "jobs/status.html", {"parts": status.parts_for(signed_in(request))})
