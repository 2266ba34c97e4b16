"""The shapes of the API's requests and answers, apart from functions themselves."""

from typing import Any

from drf_spectacular.utils import PolymorphicProxySerializer, inline_serializer
from rest_framework import serializers as s

from labeling.functions.definitions import SERIALIZERS
from labeling.functions.files import PACKS


def _object(title: str, /, *, many: bool = False, **fields: Any) -> Any:
    return inline_serializer(title, fields, many=many)


def _counts(*names: str) -> dict[str, Any]:
    return {name: s.IntegerField() for name in names}


def _shares(*names: str) -> dict[str, Any]:
    return {name: s.FloatField(allow_null=True) for name in names}


def function(*, many: bool = False) -> PolymorphicProxySerializer:
    kinds: dict[str, Any] = dict(SERIALIZERS)
    return PolymorphicProxySerializer("Function", kinds, resource_type_field_name="kind", many=many)


class VotedCategory(s.Serializer[Any]):
    id = s.IntegerField()
    name = s.CharField()
    path = s.CharField()
    colour = s.IntegerField()


class Agreement(s.Serializer[Any]):
    places = s.IntegerField(help_text="The size of the sample.")
    agree = s.IntegerField()


class KeywordCount(s.Serializer[Any]):
    keyword = s.CharField()
    places = s.IntegerField()


class DraftOptions(s.Serializer[Any]):
    replaces = s.IntegerField(default=None, help_text="The id of the function being edited.")
    show = s.ChoiceField(["random", "new", "conflicting"], default="random")
    seed = s.IntegerField(default=0, min_value=0, max_value=2**32, help_text="Picks the examples.")


class BaseVersion(s.Serializer[Any]):
    version = s.IntegerField(help_text="The version that the change was made from.")


class Switch(BaseVersion):
    enabled = s.BooleanField()


class AbbreviationList(BaseVersion):
    abbreviations = s.DictField(child=s.CharField())


class ExampleLabel(s.Serializer[Any]):
    place = s.IntegerField(min_value=0, help_text="As in a preview's examples.")
    labels = s.ListField(child=s.CharField(), allow_empty=False, max_length=20)


class FileOrPack(s.Serializer[Any]):
    file = s.FileField(required=False)
    pack = s.ChoiceField(list(PACKS), required=False)

    def validate(self, attrs: dict[str, Any]) -> dict[str, Any]:
        if len(attrs) != 1:
            raise s.ValidationError("Choose a functions file or a pack.")
        return attrs


class TableUpload(s.Serializer[Any]):
    file = s.FileField(help_text="CSV or Parquet, with name, categories and maybe countries.")
    encoding = s.CharField(required=False, allow_blank=True, help_text="If not UTF-8.")


class LookupTable(s.Serializer[Any]):
    id = s.CharField()
    name = s.CharField()
    size = s.IntegerField()


PREVIEW = _object(
    "Preview",
    **_counts("places", "matches", "newly_covered", "conflicts"),
    keywords=KeywordCount(many=True),
    functions=_object(
        "Overlap", many=True, name=s.CharField(), **_counts("id", "overlap", "conflict")
    ),
    imported=Agreement(),
    reviewed=Agreement(),
    audit=Agreement(),
    imported_categories=_object(
        "ImportedCount", many=True, category=VotedCategory(), **_counts("places")
    ),
    points=_object("MatchPoint", many=True, **_shares("lat", "lon"), conflict=s.BooleanField()),
    examples=_object(
        "Example",
        many=True,
        place=s.IntegerField(),
        name=s.CharField(),
        parts=s.ListField(
            child=s.CharField(), help_text="The name before, in and after the match."
        ),
        country=s.CharField(allow_null=True),
        score=s.FloatField(allow_null=True),
        labels=VotedCategory(many=True),
        imported=VotedCategory(many=True),
        decided=VotedCategory(many=True),
        against=_object(
            "RivalVote",
            many=True,
            id=s.IntegerField(),
            name=s.CharField(),
            labels=VotedCategory(many=True),
        ),
    ),
)
REFINEMENTS = _object(
    "Refinements", keywords=KeywordCount(many=True), exclude=KeywordCount(many=True)
)
NEXT_KEYWORDS = _object(
    "NextKeyword",
    many=True,
    keyword=s.CharField(),
    **_counts("uncovered", "matches"),
    labels=VotedCategory(many=True),
    evidence=Agreement(),
    examples=s.ListField(child=s.CharField()),
)
REPORT = _object(
    "FunctionsReport",
    **_counts("places", "covered"),
    **_shares("coverage", "overlap", "conflict"),
    imported=_object("ImportedVoter", **_counts("places"), **_shares("accuracy")),
    functions=_object(
        "FunctionFigures",
        many=True,
        **_counts("id", "version"),
        **{name: s.CharField() for name in ("name", "kind", "summary")},
        labels=VotedCategory(many=True),
        enabled=s.BooleanField(),
        author=s.CharField(allow_null=True),
        covered=s.IntegerField(allow_null=True),
        **_shares("coverage", "overlap", "conflict", "accuracy"),
    ),
    categories=_object(
        "CategoryCoverage",
        many=True,
        category=VotedCategory(),
        **_counts("covered", "imported", "uncovered"),
    ),
)
VERSIONS = _object(
    "FunctionVersion",
    many=True,
    number=s.IntegerField(),
    by=s.CharField(allow_null=True),
    at=s.DateTimeField(),
    function=s.DictField(),
)
IMPORTED = _object(
    "FunctionsImported", **_counts("added", "changed", "unchanged", "skipped", "abbreviations")
)
IMPORTED_IN_WORDS = _object("FunctionsUploaded", detail=s.CharField())
LABELLED = _object("ExampleLabelled", decided=s.BooleanField(help_text="False: it is only a vote."))
SCORING = _object("ScoringJob", job=s.IntegerField(allow_null=True, help_text="Null: it is done."))
