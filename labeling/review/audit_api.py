from django.db.models import QuerySet
from django.shortcuts import get_object_or_404
from drf_spectacular.utils import extend_schema
from rest_framework.request import Request
from rest_framework.response import Response

from labeling.api import ProjectAPI, ProjectListAPI, validated
from labeling.jobs.api import JobSerializer
from labeling.jobs.calls import PREFER
from labeling.projects.models import Role
from labeling.review import audits, tasks
from labeling.review.api import BoardAPI
from labeling.review.models import Audit
from labeling.review.serializers import AuditSerializer, NewAudit

LARGE_AUDIT = 2000


class AuditsAPI(BoardAPI, ProjectListAPI):
    """The audits, newest first."""

    roles = {"GET": Role.REVIEWER, "POST": Role.REVIEWER}
    serializer_class = AuditSerializer

    def get_queryset(self) -> QuerySet[Audit]:
        return self.project.audits.defer("population").order_by("-pk")

    @extend_schema(request=NewAudit, responses={201: AuditSerializer})
    def post(self, request: Request, slug: str) -> Response:
        """Draw a random sample of the filtered open suggestions. The `audit` filter selects it."""
        data = validated(NewAudit, request.data)
        audit = audits.draw(
            self.board(data), data, size=data["size"], mark=data["mark"], by=self.user
        )
        return Response(AuditSerializer(audit).data, status=201)


class AcceptRestAPI(ProjectAPI):
    roles = {"POST": Role.REVIEWER}

    @extend_schema(
        request=None, parameters=[PREFER], responses={200: AuditSerializer, 202: JobSerializer}
    )
    def post(self, request: Request, slug: str, pk: int) -> Response:
        """Accept the suggestions that the sample stands for, if it cleared its mark."""
        audit = get_object_or_404(self.project.audits.defer("population"), pk=pk)
        title = f"Accepting the rest of {audit.size:,} suggestions"
        return tasks.accept_rest.respond(self, title, {"pk": pk}, large=audit.size > LARGE_AUDIT)
