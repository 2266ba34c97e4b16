from typing import Any

from django.shortcuts import get_object_or_404
from drf_spectacular.utils import extend_schema
from rest_framework import serializers, views
from rest_framework.request import Request
from rest_framework.response import Response

from labeling.api import ProjectAPI
from labeling.jobs import services, status
from labeling.jobs.models import Job
from labeling.projects.access import signed_in
from labeling.projects.models import Role


class JobSerializer(serializers.ModelSerializer[Job]):
    hindrance = serializers.SerializerMethodField(help_text="What keeps it from getting on.")

    class Meta:
        model = Job
        fields = ["id", "title", "state", "stage", "done", "error", "hindrance", "created_at"]

    def get_hindrance(self, job: Job) -> str:
        return status.hindrance(job)


class JobWithResultSerializer(JobSerializer):
    result = serializers.SerializerMethodField(
        help_text="For its starter, the answer to the call that it stands for. Else null."
    )

    class Meta(JobSerializer.Meta):
        fields = [*JobSerializer.Meta.fields, "result"]

    def get_result(self, job: Job) -> dict[str, Any] | None:
        return job.result if job.started_by_id == self.context["user"].pk else None


class PartSerializer(serializers.Serializer[status.Part]):
    name = serializers.CharField()
    ok = serializers.BooleanField()
    detail = serializers.CharField()


class StatusSerializer(serializers.Serializer[dict[str, object]]):
    ok = serializers.BooleanField()
    parts = PartSerializer(many=True)


class StatusAPI(views.APIView):
    serializer_class = StatusSerializer

    def get(self, request: Request) -> Response:
        """The database, the broker, the disk and the workers. For an admin of any project."""
        parts = status.parts_for(signed_in(request))
        answer = {"ok": all(part.ok for part in parts), "parts": parts}
        return Response(StatusSerializer(answer).data)


class JobAPI(ProjectAPI):
    roles = {"GET": Role.ANNOTATOR}
    serializer_class = JobWithResultSerializer

    def get(self, request: Request, slug: str, pk: int) -> Response:
        """The state and progress of a job."""
        services.fail_silent_jobs(self.project)
        job = get_object_or_404(self.project.jobs, pk=pk)
        return Response(JobWithResultSerializer(job, context={"user": self.user}).data)


class CancelAPI(ProjectAPI):
    roles = {"POST": Role.ANNOTATOR}

    @extend_schema(request=None, responses=JobSerializer)
    def post(self, request: Request, slug: str, pk: int) -> Response:
        """Stop a job of your own, or as an admin any. It then changes nothing."""
        services.cancel_for(self.user, self.role, self.project, pk)
        return Response(JobSerializer(self.project.jobs.get(pk=pk)).data)
