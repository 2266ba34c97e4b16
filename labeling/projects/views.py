from django.contrib import messages
from django.core.exceptions import PermissionDenied
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.cache import never_cache

from labeling.accounts.services import join_path
from labeling.projects import services
from labeling.projects.access import may_create_projects, member, projects_of, role_of, signed_in
from labeling.projects.forms import MemberForm, ProjectForm
from labeling.projects.models import Project, Role
from labeling.projects.steps import steps_of
from modeling.errors import InputError


def project_list(request: HttpRequest) -> HttpResponse:
    user = signed_in(request)
    roles = dict(user.memberships.values_list("project_id", "role"))
    projects = [(one, roles.get(one.pk, Role.ADMIN)) for one in projects_of(user)]
    context = {"projects": projects, "may_create": may_create_projects(user)}
    return render(request, "projects/list.html", context)


def new_project(request: HttpRequest) -> HttpResponse:
    user = signed_in(request)
    if not may_create_projects(user):
        raise PermissionDenied("Only admins create projects.")
    form = ProjectForm(request.POST or None, request.FILES or None)
    if form.is_valid():
        data = form.cleaned_data
        try:
            project = services.create_project(
                slug=data["slug"], name=data["name"], categories=form.categories(), by=user
            )
            return redirect("projects:home", project.slug)
        except InputError as error:
            form.add_error(None, str(error))
    return render(request, "projects/new.html", {"form": form})


@member(Role.ANNOTATOR)
def home(request: HttpRequest, project: Project) -> HttpResponse:
    steps = steps_of(project, signed_in(request), role_of(request))
    return render(request, "projects/home.html", {"steps": steps})


@never_cache
@member(Role.ADMIN)
def members(request: HttpRequest, project: Project) -> HttpResponse:
    form = MemberForm(request.POST or None)
    user, invited = signed_in(request), None
    if form.is_valid():
        username, role = form.cleaned_data["username"], Role(form.cleaned_data["role"])
        try:
            if "remove" in request.POST:
                services.remove_member(project=project, username=username)
                messages.success(request, f"{username} is no longer a member.")
            elif "invite" in request.POST:
                invited = get_object_or_404(project.memberships, user__username=username)
            else:
                saved = services.set_member(project=project, username=username, role=role)
                messages.success(request, f"{saved.user.username} has the {role} role.")
                invited = saved if "add" in request.POST and not saved.user.last_login else None
        except InputError as error:
            form.add_error(None, str(error))
        else:
            if invited is None or not services.may_invite(invited, user):
                return redirect("projects:members", project.slug)
            form = MemberForm()
    memberships = project.memberships.select_related("user").order_by("user__username")
    context = {
        "form": form,
        "members": [(one, services.may_invite(one, user)) for one in memberships],
        "roles": Role.choices,
        "invited": invited,
        "link": invited and request.build_absolute_uri(join_path(invited.user)),
    }
    return render(request, "projects/members.html", context)
