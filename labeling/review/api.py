"""Looking at places. Annotators see no suggestions."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema
from rest_framework.request import Request
from rest_framework.response import Response

from labeling.api import ProjectAPI, validated
from labeling.projects.access import require
from labeling.projects.models import Role
from labeling.review import serializers
from labeling.review.board import Board, board_of
from labeling.review.explaining import explained
from labeling.review.features import features
from labeling.review.filters import select
from labeling.review.geometry import Box
from labeling.review.groups import largest_groups
from labeling.review.listing import describe, in_order
from labeling.review.progress import progress_of
from labeling.review.services import require_place


class BoardAPI(ProjectAPI):
    def board(self, data: Mapping[str, Any]) -> Board:
        if data.get("culture"):
            require(self.role, Role.REVIEWER)
        suggesting = self.role.covers(Role.REVIEWER)
        return board_of(self.project, data.get("culture", ""), suggesting=suggesting)


class MapAPI(BoardAPI):
    roles = {"GET": Role.ANNOTATOR}

    @extend_schema(parameters=[serializers.MapQuery], responses=OpenApiTypes.OBJECT)
    def get(self, request: Request, slug: str) -> Response:
        """A GeoJSON FeatureCollection of clusters and places, each with `properties.count`."""
        query = validated(serializers.MapQuery, request.query_params)
        board, box = self.board(query), query.get("bbox", Box(-180, -90, 180, 90))
        chosen = select(board, query, self.user)
        return Response(features(board, chosen, box, query["zoom"], query["colour"]))


class PlacesAPI(BoardAPI):
    roles = {"GET": Role.ANNOTATOR}

    @extend_schema(
        operation_id="places_list",
        parameters=[serializers.ListQuery],
        responses=serializers.PlaceList,
    )
    def get(self, request: Request, slug: str) -> Response:
        """Search and filter the places."""
        query = validated(serializers.ListQuery, request.query_params)
        board = self.board(query)
        places = in_order(board, select(board, query, self.user), query["order"])
        page = places[query["offset"] :][: query["limit"]]
        return Response({"count": len(places), "results": describe(board, page)})


class PlaceAPI(BoardAPI):
    roles = {"GET": Role.REVIEWER}

    @extend_schema(parameters=[serializers.CultureQuery], responses=OpenApiTypes.OBJECT)
    def get(self, request: Request, slug: str, place: int) -> Response:
        """One place, with the evidence for its suggestion and its history."""
        board = self.board(validated(serializers.CultureQuery, request.query_params))
        require_place(board, place, self.user)
        return Response(explained(board, np.array([place]))[0])


class GroupsAPI(BoardAPI):
    roles = {"GET": Role.REVIEWER}

    @extend_schema(parameters=[serializers.GroupsQuery], responses=OpenApiTypes.OBJECT)
    def get(self, request: Request, slug: str) -> Response:
        """The largest groups of open suggestions that are one and the same decision."""
        query = validated(serializers.GroupsQuery, request.query_params)
        board = self.board(query)
        groups = largest_groups(board, select(board, query, self.user), query["by"])
        return Response({"groups": groups})


class ProgressAPI(ProjectAPI):
    roles = {"GET": Role.REVIEWER}

    @extend_schema(responses=OpenApiTypes.OBJECT)
    def get(self, request: Request, slug: str) -> Response:
        """Open and decided suggestions by culture and reviewer, and acceptance by confidence."""
        return Response(progress_of(self.project))
