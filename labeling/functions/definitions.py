"""Functions as files and the API write them, checked and turned into what is stored, and back.

Outside, categories go by their paths and people by their usernames. Inside, both are ids.
"""

from collections.abc import Callable, Mapping
from functools import cache
from typing import Any

from django.contrib.auth.models import User
from django.db.models import Q, QuerySet
from rest_framework import serializers
from rest_framework.exceptions import ValidationError

from labeling.functions import lookups
from labeling.functions.models import Function
from labeling.projects.models import Project
from labeling.projects.taxonomy import taxonomy_of
from modeling.countries import country_code
from modeling.errors import InputError
from modeling.functions import patterns

MAX_KEYWORDS = 500
MAX_PATTERN = 1000


class _Texts(serializers.ListField):
    child: serializers.CharField

    def run_child_validation(self, data: list[Any]) -> Any:
        """A file has thousands of keywords, and plain ones need not pass each validator in turn."""
        longest = self.child.max_length or 0
        texts = [one.strip() for one in data if isinstance(one, str) and one.isprintable()]
        if len(texts) == len(data) and all(0 < len(text) <= longest for text in texts):
            return texts
        return super().run_child_validation(data)


def _texts(limit: int, length: int = 100, **options: Any) -> serializers.ListField:
    return _Texts(child=serializers.CharField(max_length=length), max_length=limit, **options)


class FunctionSerializer(serializers.Serializer[Any]):
    """What all kinds share. A draft, as previewed, may lack its name and its categories."""

    id = serializers.IntegerField(read_only=True)
    version = serializers.IntegerField(read_only=True)
    author = serializers.CharField(read_only=True, allow_null=True)
    name = serializers.CharField(max_length=100)
    kind = serializers.CharField()
    enabled = serializers.BooleanField(default=True)
    notes = serializers.CharField(max_length=2000, allow_blank=True, default="")
    countries = _texts(250, default=list, help_text="If any, it votes only in these countries.")
    area = serializers.ListField(
        child=serializers.FloatField(min_value=-180, max_value=180),
        min_length=4,
        max_length=4,
        allow_null=True,
        default=None,
        help_text="It votes only within [west, south, east, north].",
    )
    exclude = _texts(MAX_KEYWORDS, default=list, help_text="Words that keep it from voting.")
    exclude_names = _texts(MAX_KEYWORDS, length=1000, default=list, help_text="Whole names.")
    ignore_accents = serializers.BooleanField(default=False)

    @property
    def project(self) -> Project:
        project: Project = self.context["project"]
        return project

    def to_internal_value(self, data: Any) -> Any:
        if unknown := data.keys() - self.fields.keys():
            raise ValidationError({min(unknown): [f"A {data['kind']} function has no such field."]})
        if self.context["draft"]:
            data = {**data, "name": "draft"}
            if "labels" in self.fields and not data.get("labels"):
                self.fields.pop("labels")
        return super().to_internal_value(data)

    def validate_countries(self, countries: list[str]) -> list[str]:
        return sorted({_or_invalid(country_code, one) for one in countries})

    def validate_area(self, area: list[float] | None) -> list[float] | None:
        if area and not (-90 <= area[1] < area[3] <= 90 and abs(area[0] - area[2]) > 0):
            raise ValidationError("Write an area as [west, south, east, north], in degrees.")
        return area


class _LabelledSerializer(FunctionSerializer):
    labels = _texts(
        20,
        length=2100,
        allow_empty=False,
        help_text="The categories that it votes for, by name or path.",
        error_messages={"empty": "Choose at least one category."},
    )

    def validate_labels(self, labels: list[str]) -> Any:
        return _or_invalid(taxonomy_of(self.project).resolve, labels)


class KeywordFunctionSerializer(_LabelledSerializer):
    keywords = _texts(
        MAX_KEYWORDS, allow_empty=False, error_messages={"empty": "Write at least one keyword."}
    )
    where = serializers.ChoiceField(["anywhere", "start", "whole"], default="anywhere")


class PatternFunctionSerializer(_LabelledSerializer):
    pattern = serializers.CharField(max_length=MAX_PATTERN, trim_whitespace=False)

    def validate_pattern(self, pattern: str) -> str:
        _or_invalid(patterns.check, pattern)
        return pattern


class LookupRowSerializer(serializers.Serializer[Any]):
    name = serializers.CharField()
    labels = _texts(20, length=2100)
    countries = _texts(250, default=list)


class LookupFunctionSerializer(FunctionSerializer):
    table = serializers.CharField(required=False, help_text="`brands`, or an uploaded table's id.")
    rows = serializers.ListField(
        child=LookupRowSerializer(),
        max_length=lookups.MAX_ROWS,
        required=False,
        help_text="In place of `table`.",
    )
    where = serializers.ChoiceField(["anywhere", "start", "whole"], default="whole")

    def validate_table(self, table: str) -> int | str:
        if table == lookups.BRANDS:
            if lookups.frame_of(self.project, table).is_empty():
                raise ValidationError(
                    "The brands use pelias categories, and this project has none."
                )
            return table
        if table not in map(str, self.project.lookup_tables.values_list("pk", flat=True)):
            raise ValidationError("This project has no such table.")
        return int(table)

    def validate_rows(self, rows: list[dict[str, Any]]) -> Any:
        written = [(n, r["name"], r["labels"], r["countries"]) for n, r in enumerate(rows, 1)]
        return _or_invalid(lookups.checked_rows, written, taxonomy_of(self.project))

    def validate(self, attrs: dict[str, Any]) -> dict[str, Any]:
        if ("table" in attrs) == ("rows" in attrs):
            raise ValidationError({"table": "Choose a table, or give its rows, but not both."})
        return attrs


class ModelFunctionSerializer(_LabelledSerializer):
    model = serializers.CharField(max_length=300, help_text="A Hugging Face name, or a folder.")
    description = serializers.CharField(max_length=300, allow_blank=True, default="")
    examples = _texts(50, length=300, default=list)
    threshold = serializers.FloatField(min_value=0, max_value=1, default=0.7)

    def validate(self, attrs: dict[str, Any]) -> dict[str, Any]:
        if not attrs["description"] and not attrs["examples"]:
            raise ValidationError({"description": "Describe the places, or give examples."})
        if not 0 <= attrs["threshold"] <= 1:  # NaN passes the field's own limits
            raise ValidationError({"threshold": "Give a number from 0 to 1."})
        return attrs


class CrowdFunctionSerializer(FunctionSerializer):
    person = serializers.CharField(
        allow_null=True, default=None, help_text="A username. Null: the imported categories."
    )

    def validate_person(self, username: str | None) -> int | None:
        if username is None:
            return None
        user = people_of(self.project).filter(username=username).first()
        if user is None:
            raise ValidationError(f"{username!r} is not a member of this project.")
        return user.pk


SERIALIZERS: Mapping[str, type[FunctionSerializer]] = {
    "keyword": KeywordFunctionSerializer,
    "pattern": PatternFunctionSerializer,
    "lookup": LookupFunctionSerializer,
    "model": ModelFunctionSerializer,
    "crowd": CrowdFunctionSerializer,
}


def people_of(project: Project) -> QuerySet[User]:
    """Members, and those who left labels behind."""
    return User.objects.filter(
        Q(pk__in=project.memberships.values("user"))
        | Q(pk__in=project.personal_labels.values("by"))
        | Q(pk__in=project.steps.values("by"))
    ).order_by("username")


def reader(project: Project, *, draft: bool = False) -> Callable[[Any], dict[str, Any]]:
    """Gives the content of each function, or raises a ValidationError that names its faults.

    Making a serializer takes longer than using it, so a file shares them.
    """
    context = {"project": project, "draft": draft}
    serializer_of = cache(lambda kind: SERIALIZERS[kind](context=context))
    return lambda written: dict(serializer_of(_kind_of(written)).run_validation(written))


def _kind_of(written: Any) -> str:
    kind = written.get("kind") if isinstance(written, dict) else None
    if not isinstance(kind, str) or kind not in SERIALIZERS:
        raise ValidationError({"kind": [f"A function's kind is one of: {', '.join(SERIALIZERS)}."]})
    return kind


def write(project: Project, content: Mapping[str, Any]) -> dict[str, Any]:
    written = dict(content)
    if "labels" in content:
        written["labels"] = [one["path"] for one in taxonomy_of(project).labels(content["labels"])]
    if "table" in content:
        written["table"] = str(content["table"])
    if content.get("person"):
        written["person"] = User.objects.get(pk=content["person"]).username
    return written


def describe(function: Function) -> dict[str, Any]:
    author = function.author.username if function.author else None
    written = write(function.project, function.content)
    return {"id": function.pk, "version": function.version, "author": author, **written}


def _or_invalid(check: Any, *values: Any) -> Any:
    try:
        return check(*values)
    except InputError as error:
        raise ValidationError(str(error)) from None
