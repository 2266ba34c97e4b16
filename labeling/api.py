"""What every API call shares: the role check, and one shape for errors."""

from collections.abc import Mapping
from functools import cache
from typing import Any

from django.contrib.auth.models import User
from rest_framework import generics, serializers, views
from rest_framework.exceptions import ValidationError
from rest_framework.request import Request
from rest_framework.response import Response

from labeling.errors import Conflict
from labeling.projects.access import admit, signed_in
from labeling.projects.models import Project, Role
from modeling.errors import InputError


class ProjectAPI(views.APIView):
    """A call under /api/projects/SLUG/. A method that `roles` leaves out is for admins."""

    roles: Mapping[str, Role] = {}
    project: Project
    role: Role
    user: User

    def initial(self, request: Request, *args: Any, **kwargs: Any) -> None:
        super().initial(request, *args, **kwargs)
        method = "GET" if request.method == "HEAD" else str(request.method)
        self.user = signed_in(request)
        self.project, self.role = admit(
            self.user, kwargs["slug"], self.roles.get(method, Role.ADMIN)
        )


class ProjectListAPI(ProjectAPI, generics.ListAPIView[Any]):
    """A project's list that keeps growing, a page at a time."""


def validated(serializer: type[serializers.Serializer[Any]], data: Any) -> dict[str, Any]:
    if data is None:
        raise ValidationError({"non_field_errors": ["No data provided"]})
    return dict(_instance(serializer).run_validation(data))


@cache
def _instance(serializer: type[serializers.Serializer[Any]]) -> serializers.Serializer[Any]:
    """Making one copies all its fields, which takes far longer than validating."""
    return serializer()


def handle_exception(error: Exception, context: dict[str, Any]) -> Response | None:
    """Every error is `{"detail": "one sentence"}`, with `fields` where single fields are wrong."""
    if isinstance(error, InputError):
        return Response({"detail": str(error)}, status=409 if isinstance(error, Conflict) else 400)
    if isinstance(error, ValidationError):
        return Response({"detail": sentence(error.detail), "fields": error.detail}, status=400)
    return views.exception_handler(error, context)


def sentence(detail: Any) -> str:
    if isinstance(detail, dict):
        return " ".join(
            sentence(value) if field == "non_field_errors" else f"{field}: {sentence(value)}"
            for field, value in detail.items()
        )
    if isinstance(detail, list):
        return " ".join(sentence(one) for one in detail if one)
    return str(detail)
