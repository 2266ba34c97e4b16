from collections import Counter
from typing import Any

from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from labeling.api import ProjectAPI, validated
from labeling.jobs.api import JobSerializer
from labeling.jobs.calls import LARGE_FILE, PREFER
from labeling.places.counts import category_counts, source_counts
from labeling.projects import reshaping, tasks
from labeling.projects.categories import (
    NewCategory,
    add_categories,
    map_sources,
)
from labeling.projects.models import Project, Role
from labeling.projects.proposals import Proposer
from labeling.projects.taxonomy import taxonomy_of


class LabelSerializer(serializers.Serializer[Any]):
    id = serializers.IntegerField(read_only=True)
    name = serializers.CharField(read_only=True)
    path = serializers.CharField(help_text="Such as Food > Asian > Ramen.")
    colour = serializers.IntegerField(read_only=True)


class Node(LabelSerializer):
    parent_id = serializers.IntegerField(allow_null=True)
    countries = serializers.ListField(child=serializers.CharField())
    names = serializers.DictField(child=serializers.CharField())
    places = serializers.IntegerField(help_text="In it or below it, decisions applied.")
    functions = serializers.IntegerField(help_text="That vote for it.")


class RetiredCategory(serializers.Serializer[Any]):
    id = serializers.IntegerField()
    path = serializers.CharField()
    successor = serializers.CharField(allow_null=True, help_text="The path that stands for it.")


class CategoryTree(serializers.Serializer[Any]):
    categories = Node(many=True)
    retired = RetiredCategory(many=True)


class TreeFile(serializers.Serializer[Any]):
    file = serializers.FileField(write_only=True)
    added = serializers.IntegerField(read_only=True)


class CategoryChange(serializers.Serializer[Any]):
    name = serializers.CharField(required=False)
    parent_id = serializers.IntegerField(required=False, allow_null=True)
    countries = serializers.ListField(child=serializers.CharField(), max_length=250, required=False)


class Merge(serializers.Serializer[Any]):
    into = serializers.IntegerField()


class SourceMapping(serializers.Serializer[Any]):
    text = serializers.CharField(help_text="A category as an imported file wrote it.")
    categories = serializers.ListField(child=serializers.CharField(), max_length=20)
    places = serializers.IntegerField(read_only=True)
    proposal = serializers.CharField(read_only=True, allow_null=True, help_text="If not mapped.")


def tree_of(project: Project) -> dict[str, Any]:
    taxonomy, places = taxonomy_of(project), category_counts(project)
    definitions = project.functions.values_list("definition", flat=True)
    functions = Counter(id for one in definitions for id in taxonomy.current(one.get("labels", ())))
    return {
        "categories": [
            {
                **taxonomy.label(id),
                "parent_id": taxonomy.categories[id].parent_id,
                "countries": taxonomy.categories[id].countries,
                "names": taxonomy.categories[id].names,
                "places": places[id],
                "functions": functions[id],
            }
            for id in taxonomy.paths
        ],
        "retired": [
            {
                "id": id,
                "path": category.former_paths[-1],
                "successor": taxonomy.paths.get(taxonomy.successor(id) or 0),
            }
            for id, category in sorted(taxonomy.retired.items())
        ],
    }


class CategoriesAPI(ProjectAPI):
    roles = {"GET": Role.ANNOTATOR}

    @extend_schema(responses=LabelSerializer(many=True))
    def get(self, request: Request, slug: str) -> Response:
        """Every category, in the order of the tree."""
        taxonomy = taxonomy_of(self.project)
        return Response(taxonomy.labels(taxonomy.paths))

    @extend_schema(request=LabelSerializer, responses={201: LabelSerializer})
    def post(self, request: Request, slug: str) -> Response:
        """Add a category, with any ancestors that are new."""
        path = validated(LabelSerializer, request.data)["path"]
        add_categories(self.project, [NewCategory(path)])
        taxonomy = taxonomy_of(self.project)
        return Response(taxonomy.label(*taxonomy.resolve([path])), status=201)


class TreeAPI(ProjectAPI):
    roles = {"GET": Role.ANNOTATOR}

    @extend_schema(responses=CategoryTree)
    def get(self, request: Request, slug: str) -> Response:
        """Every category with its use, and those that were merged or retired."""
        return Response(tree_of(self.project))

    @extend_schema(
        request={"multipart/form-data": TreeFile},
        parameters=[PREFER],
        responses={200: TreeFile, 202: JobSerializer},
    )
    def post(self, request: Request, slug: str) -> Response:
        """Add the categories of a taxonomy file. None is taken away."""
        file = validated(TreeFile, request.data)["file"]
        title, large = f"Importing {file.name}", file.size > LARGE_FILE
        return tasks.import_tree.respond(self, title, {}, file=file, large=large)


class CategoryAPI(ProjectAPI):
    @extend_schema(request=CategoryChange, responses={204: None})
    def patch(self, request: Request, slug: str, pk: int) -> Response:
        """Rename it, move it, or limit it to the cultures of some countries."""
        reshaping.change(self.project, pk, **validated(CategoryChange, request.data))
        return Response(status=204)

    @extend_schema(responses={204: None})
    def delete(self, request: Request, slug: str, pk: int) -> Response:
        """Retire it. Its parent, if it has one, stands for it from now on."""
        reshaping.retire(self.project, pk)
        return Response(status=204)


class MergeAPI(ProjectAPI):
    @extend_schema(request=Merge, responses={204: None})
    def post(self, request: Request, slug: str, pk: int) -> Response:
        """Merge it into another, which takes over its places, functions and subcategories."""
        reshaping.merge(self.project, pk, validated(Merge, request.data)["into"])
        return Response(status=204)


class RestoreAPI(ProjectAPI):
    @extend_schema(request=None, responses={204: None})
    def post(self, request: Request, slug: str, pk: int) -> Response:
        """Bring back a category that was merged or retired."""
        reshaping.restore(self.project, pk)
        return Response(status=204)


class MappingAPI(ProjectAPI):
    roles = {"GET": Role.ANNOTATOR}

    @extend_schema(responses=SourceMapping(many=True))
    def get(self, request: Request, slug: str) -> Response:
        """What each imported category means in the taxonomy, commonest first."""
        taxonomy = taxonomy_of(self.project)
        proposer = Proposer(taxonomy)
        return Response(
            [
                {
                    "text": text,
                    "places": places,
                    "categories": [taxonomy.paths[id] for id in taxonomy.meaning(text)],
                    "proposal": taxonomy.paths.get(proposer.propose(text) or 0),
                }
                for text, places in source_counts(self.project)
            ]
        )

    @extend_schema(request=SourceMapping, responses=SourceMapping)
    def post(self, request: Request, slug: str) -> Response:
        """Map an imported category to a set of categories, or to none. A list maps several."""
        given = request.data if isinstance(request.data, list) else [request.data]
        mappings = [validated(SourceMapping, one) for one in given]
        map_sources(self.project, {one["text"]: one["categories"] for one in mappings})
        return Response(request.data)
