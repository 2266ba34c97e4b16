from pathlib import Path
from typing import Any

from django.core.files import File
from django.shortcuts import get_object_or_404
from drf_spectacular.utils import extend_schema
from rest_framework.parsers import MultiPartParser
from rest_framework.request import Request
from rest_framework.response import Response

from labeling.api import ProjectAPI, validated
from labeling.functions import (
    abbreviations,
    definitions,
    editing,
    files,
    lookups,
    previews,
    schemas,
    services,
    tasks,
)
from labeling.functions.models import Function
from labeling.functions.report import functions_report
from labeling.jobs.api import JobSerializer
from labeling.jobs.calls import LARGE_FILE, PREFER
from labeling.projects.models import Role
from labeling.projects.taxonomy import taxonomy_of
from modeling.errors import InputError


class WorkbenchAPI(ProjectAPI):
    """Writing functions is the annotator's job, so every member may."""

    roles = dict.fromkeys(("GET", "POST", "PUT", "PATCH", "DELETE"), Role.ANNOTATOR)

    def function(self, pk: int) -> Function:
        return get_object_or_404(self.project.functions, pk=pk)

    def draft(self, request: Request) -> dict[str, Any]:
        return {"labels": []} | definitions.reader(self.project, draft=True)(request.data)

    def changed(self, function: Function, content: dict[str, Any], request: Request) -> Response:
        version = validated(schemas.BaseVersion, request.data)["version"]
        editing.update(function, content, version=version, by=self.user, role=self.role)
        return Response(definitions.describe(function))


class FunctionsAPI(WorkbenchAPI):
    @extend_schema(operation_id="functions_list", responses=schemas.function(many=True))
    def get(self, request: Request, slug: str) -> Response:
        """Every function."""
        functions = self.project.functions.select_related("author").order_by("pk")
        return Response([definitions.describe(function) for function in functions])

    @extend_schema(request=schemas.function(), responses={201: schemas.function()})
    def post(self, request: Request, slug: str) -> Response:
        """Add a function."""
        content = definitions.reader(self.project)(request.data)
        function = editing.create(self.project, content, by=self.user, role=self.role)
        return Response(definitions.describe(function), status=201)


class FunctionAPI(WorkbenchAPI):
    @extend_schema(responses=schemas.function())
    def get(self, request: Request, slug: str, pk: int) -> Response:
        return Response(definitions.describe(self.function(pk)))

    @extend_schema(request=schemas.function(), responses=schemas.function())
    def put(self, request: Request, slug: str, pk: int) -> Response:
        """Save a new version. Send the `version` you started from: if it is old, you get 409."""
        return self.changed(
            self.function(pk), definitions.reader(self.project)(request.data), request
        )

    @extend_schema(request=schemas.Switch, responses=schemas.function())
    def patch(self, request: Request, slug: str, pk: int) -> Response:
        """Enable or disable a function."""
        function, enabled = self.function(pk), validated(schemas.Switch, request.data)["enabled"]
        return self.changed(function, function.content | {"enabled": enabled}, request)

    @extend_schema(responses={204: None})
    def delete(self, request: Request, slug: str, pk: int) -> Response:
        """Delete a function with all its versions. For its author, or an admin."""
        editing.delete(self.function(pk), by=self.user, role=self.role)
        return Response(status=204)


class VersionsAPI(WorkbenchAPI):
    @extend_schema(responses=schemas.VERSIONS)
    def get(self, request: Request, slug: str, pk: int) -> Response:
        """The versions of a function, the newest first."""
        return Response(
            [
                {
                    "number": version.number,
                    "by": version.by.username if version.by else None,
                    "at": version.at,
                    "function": definitions.write(self.project, version.content),
                }
                for version in self.function(pk).versions.select_related("by").order_by("-number")
            ]
        )


class RestoreAPI(WorkbenchAPI):
    @extend_schema(request=schemas.BaseVersion, responses=schemas.function())
    def post(self, request: Request, slug: str, pk: int, number: int) -> Response:
        """Save an old version as the newest one."""
        function = self.function(pk)
        return self.changed(
            function, get_object_or_404(function.versions, number=number).content, request
        )


class PreviewAPI(WorkbenchAPI):
    @extend_schema(
        parameters=[schemas.DraftOptions], request=schemas.function(), responses=schemas.PREVIEW
    )
    def post(self, request: Request, slug: str) -> Response:
        """What a function would do, exact over all places. Its name and labels may be left out.

        A model function whose scores are not computed yet is answered with 409.
        """
        options = validated(schemas.DraftOptions, request.query_params)
        return Response(
            previews.preview_of(self.project, self.user, self.draft(request), *options.values())
        )


class RefinementsAPI(WorkbenchAPI):
    @extend_schema(
        parameters=[schemas.DraftOptions], request=schemas.function(), responses=schemas.REFINEMENTS
    )
    def post(self, request: Request, slug: str) -> Response:
        """Keywords to add to a function, and words to exclude from it."""
        replaces = validated(schemas.DraftOptions, request.query_params)["replaces"]
        return Response(
            previews.refinements_of(self.project, self.draft(request), replaces, self.user)
        )


class NextAPI(WorkbenchAPI):
    @extend_schema(responses=schemas.NEXT_KEYWORDS)
    def get(self, request: Request, slug: str) -> Response:
        """The words and phrases that would cover the most uncovered places."""
        return Response(previews.next_keywords(self.project, self.user))


class ReportAPI(WorkbenchAPI):
    @extend_schema(responses=schemas.REPORT)
    def get(self, request: Request, slug: str) -> Response:
        """Coverage, overlap and conflict as shares of all places, and learned accuracies."""
        return Response(functions_report(self.project))


class FileAPI(WorkbenchAPI):
    @extend_schema(responses=schemas.function(many=True))
    def get(self, request: Request, slug: str) -> Response:
        """Every function, as a functions file."""
        download = {"Content-Disposition": f'attachment; filename="{slug}-functions.json"'}
        return Response(services.export_functions(self.project), headers=download)

    @extend_schema(request=schemas.function(many=True), responses=schemas.IMPORTED)
    def post(self, request: Request, slug: str) -> Response:
        """Import a functions file: all of it, or nothing."""
        return Response(
            files.import_objects(self.project, request.data, by=self.user, role=self.role)
        )


class ImportsAPI(WorkbenchAPI):
    @extend_schema(
        request={"multipart/form-data": schemas.FileOrPack},
        parameters=[PREFER],
        responses={200: schemas.IMPORTED_IN_WORDS, 202: JobSerializer},
    )
    def post(self, request: Request, slug: str) -> Response:
        """Import an uploaded functions file, or a pack: all of it, or nothing."""
        data = validated(schemas.FileOrPack, request.data)
        with data.get("file") or File(files.PACKS[data["pack"]].open("rb")) as file:
            large = file.size > LARGE_FILE
            return tasks.import_file.respond(
                self, "Importing functions", {}, file=file, large=large
            )


class TablesAPI(WorkbenchAPI):
    parser_classes = [MultiPartParser]

    @extend_schema(request=schemas.TableUpload, responses={201: schemas.LookupTable})
    def post(self, request: Request, slug: str) -> Response:
        """Upload a table for look-up functions."""
        data = validated(schemas.TableUpload, request.data)
        upload = data["file"]
        path = Path(upload.temporary_file_path())
        rows = lookups.read_rows(path, taxonomy_of(self.project), data.get("encoding"))
        table = lookups.store(self.project, upload.name, rows)
        return Response(schemas.LookupTable(table).data, status=201)


class ScoresAPI(WorkbenchAPI):
    @extend_schema(request=definitions.ModelFunctionSerializer, responses=schemas.SCORING)
    def post(self, request: Request, slug: str) -> Response:
        """Have a worker compute a model function's scores. Only an admin can name a new model."""
        draft = self.draft(request)
        if draft["kind"] != "model":
            raise InputError("Only a model function has scores.")
        job = services.start_scoring(self.project, draft, by=self.user, role=self.role)
        return Response({"job": job.pk if job else None})


class LabelAPI(WorkbenchAPI):
    @extend_schema(request=schemas.ExampleLabel, responses=schemas.LABELLED)
    def post(self, request: Request, slug: str) -> Response:
        """Label an example. A reviewer's label is a decision, and an annotator's is a vote."""
        given = validated(schemas.ExampleLabel, request.data)
        decided = services.label(
            self.project, given["place"], given["labels"], by=self.user, role=self.role
        )
        return Response({"decided": decided})


class AbbreviationsAPI(WorkbenchAPI):
    serializer_class = schemas.AbbreviationList

    def get(self, request: Request, slug: str) -> Response:
        stored = abbreviations.stored(self.project)
        return Response({"abbreviations": stored.entries, "version": stored.version})

    def put(self, request: Request, slug: str) -> Response:
        """Replace the abbreviations, which apply to functions and the model alike."""
        given = validated(schemas.AbbreviationList, request.data)
        abbreviations.replace(self.project, given["abbreviations"], given["version"])
        return self.get(request, slug)
