import io
from typing import Any

from django.http import FileResponse, Http404
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request

from labeling.api import ProjectAPI, validated
from labeling.exports.download import download
from labeling.exports.models import file_name
from labeling.exports.tables import EXPORTS, Wanted, export_table, functions_file
from labeling.log.services import log
from labeling.projects.access import require
from labeling.projects.models import Role
from modeling.countries import country_code


class ExportQuery(serializers.Serializer[Any]):
    culture = serializers.CharField(default="", allow_blank=True)
    limit = serializers.IntegerField(required=False, min_value=0, max_value=2**31)
    since = serializers.DateTimeField(required=False, help_text="For changes. UTC unless it says.")


class ExportAPI(ProjectAPI):
    roles = {"GET": Role.REVIEWER}

    @extend_schema(parameters=[ExportQuery], responses=OpenApiTypes.BINARY)
    def get(self, request: Request, slug: str, what: str, extension: str) -> FileResponse:
        """Places, predictions, suggestions, changes, queue, weak-labels, gold or functions."""
        if what not in EXPORTS:
            raise Http404(f"The exports are {', '.join(EXPORTS)}.")
        require(self.role, EXPORTS[what].role)
        wanted = Wanted(self.project, by=self.user, **validated(ExportQuery, request.query_params))
        table = export_table(what, wanted)
        name = file_name(slug, what, wanted.culture and country_code(wanted.culture), extension)
        if (what, extension) == ("functions", "json"):
            content = io.BytesIO(functions_file(self.project, wanted.limit).encode())
            response = FileResponse(content, as_attachment=True, filename=name)
        else:
            response = download(table, name)
        log(self.project, f"Exported {name}, with {table.height:,} rows.")
        return response
