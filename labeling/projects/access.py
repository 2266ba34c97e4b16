"""Who may see and do what. Every page and API call of a project passes through `admit`."""

from collections.abc import Callable
from functools import wraps
from typing import Any

from django.contrib.auth.models import User
from django.core.exceptions import PermissionDenied
from django.db.models import OuterRef, QuerySet, Subquery
from django.http import Http404, HttpRequest, HttpResponseBase

from labeling.prepared import first, prepared
from labeling.projects.models import Membership, Project, Role

View = Callable[..., HttpResponseBase]


def signed_in(request: HttpRequest) -> User:
    if not isinstance(request.user, User):
        raise PermissionDenied("Sign in first.")
    return request.user


def projects_of(user: User) -> QuerySet[Project]:
    projects = Project.objects.order_by("name")
    return projects if user.is_superuser else projects.filter(memberships__user=user)


def may_create_projects(user: User) -> bool:
    """A project's creator is its admin, and admins choose models and invite people."""
    return user.is_superuser or user.memberships.filter(role=Role.ADMIN).exists()


def admit(user: User, slug: str, needed: Role) -> tuple[Project, Role]:
    """The project and the user's role in it. An outsider cannot tell that it exists."""
    project = first(_with_role(slug, user.pk))
    if project is None or not (role := Role.ADMIN if user.is_superuser else vars(project)["role"]):
        raise Http404("There is no such project, or you are not a member of it.")
    require(Role(role), needed)
    return project, Role(role)


@prepared
def _with_role(slug: str, user: int) -> QuerySet[Project]:
    theirs = Membership.objects.filter(project=OuterRef("pk"), user=user)
    return Project.objects.filter(slug=slug).annotate(role=Subquery(theirs.values("role")))


def require(role: Role, needed: Role) -> None:
    if not role.covers(needed):
        raise PermissionDenied(f"This needs the {needed} role, and yours is {role}.")


def member(needed: Role, *, post: Role | None = None) -> Callable[[View], View]:
    """Guards a page, and hands it the project in place of the slug. `post` guards its form."""

    def decorate(view: View) -> View:
        @wraps(view)
        def guarded(request: HttpRequest, slug: str, **kwargs: Any) -> HttpResponseBase:
            wanted = needed if request.method in ("GET", "HEAD") else post or needed
            project, role = admit(signed_in(request), slug, wanted)
            vars(request)["admitted"] = (project, role)
            return view(request, project, **kwargs)

        return guarded

    return decorate


def role_of(request: HttpRequest) -> Role:
    """The visitor's role, in a page that `member` guards."""
    return Role(vars(request)["admitted"][1])


def template_context(request: HttpRequest) -> dict[str, Any]:
    if "admitted" not in vars(request):
        return {}
    project, role = vars(request)["admitted"]
    return {
        "project": project,
        "role": role,
        "is_reviewer": role.covers(Role.REVIEWER),
        "is_admin": role.covers(Role.ADMIN),
    }
