"""Taking places from the queue, deciding them, and undoing that."""

import numpy as np
from django.db.models import QuerySet
from django.shortcuts import get_object_or_404
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema
from rest_framework.request import Request
from rest_framework.response import Response

from labeling.api import ProjectAPI, ProjectListAPI, validated
from labeling.errors import Conflict
from labeling.projects.access import require
from labeling.projects.models import Role
from labeling.review import deciding, queue, serializers, services
from labeling.review.api import BoardAPI
from labeling.review.explaining import explained
from labeling.review.filters import Filters, select
from labeling.review.listing import describe
from labeling.review.models import Action, Step
from modeling.errors import InputError

SAMPLE = 8


class QueueAPI(BoardAPI):
    roles = {"POST": Role.REVIEWER}

    @extend_schema(request=serializers.QueueRequest, responses=OpenApiTypes.OBJECT)
    def post(self, request: Request, slug: str) -> Response:
        """The next places to review, which are then yours for ten minutes."""
        data = validated(serializers.QueueRequest, request.data)
        board = self.board(data)
        claims = queue.hand_out(
            board, data, data["order"], to=self.user, count=data["count"], afresh=data["afresh"]
        )
        show = explained if data["evidence"] else describe
        places = show(board, np.array([claim.place for claim in claims], np.uint32))
        for place, claim in zip(places, claims, strict=True):
            place["audit"] = claim.audit
        return Response({"results": places})


class DecisionsAPI(ProjectAPI):
    roles = {"POST": Role.REVIEWER}

    @extend_schema(request=serializers.NewDecision, responses={201: serializers.StepSerializer})
    def post(self, request: Request, slug: str) -> Response:
        """Decide one place. 409: someone else was first, and nothing is overwritten."""
        data = validated(serializers.NewDecision, request.data)
        step = services.decide(
            self.project, by=self.user, action=Action(data.pop("action")), **data
        )
        return Response(serializers.StepSerializer(step).data, status=201)


class BulkAPI(BoardAPI):
    roles = {"GET": Role.REVIEWER, "POST": Role.REVIEWER}

    @extend_schema(parameters=[Filters], responses=OpenApiTypes.OBJECT)
    def get(self, request: Request, slug: str) -> Response:
        """How many open suggestions the filters select, how many are under 50%, and a sample."""
        filters = validated(Filters, request.query_params)
        board = self.board(filters)
        places = services.open_among(board, select(board, filters, self.user))
        sample = np.random.default_rng().choice(places, min(SAMPLE, len(places)), replace=False)
        version = f"{board.suggestions.version}.{board.ledger.newest}"
        shown = describe(board, sample)
        unsure = int(np.count_nonzero(board.suggestions.confidence[places] < 0.5))
        counts = {"count": len(places), "unsure": unsure}
        return Response(counts | {"version": version, "sample": shown})

    @extend_schema(request=serializers.BulkDecision, responses={201: serializers.StepSerializer})
    def post(self, request: Request, slug: str) -> Response:
        """Accept or reject what the preview showed, as one step."""
        data = validated(serializers.BulkDecision, request.data)
        if "audit" in data:
            raise InputError("An audit's sample is decided one by one, or it would prove nothing.")
        board, (version, _, as_of) = self.board(data), data["version"].partition(".")
        places = services.open_among(board, select(board, data, self.user), int(as_of))
        if version != board.suggestions.version or len(places) > data["count"]:
            raise Conflict("The suggestions have changed. Look at them again.")
        step = services.decide_all(
            board, places, Action(data["action"]), by=self.user, request=data.get("request")
        )
        return Response(serializers.StepSerializer(step).data, status=201)


class StepsAPI(ProjectListAPI):
    """Every step, single or bulk, newest first."""

    roles = {"GET": Role.REVIEWER}
    serializer_class = serializers.StepSerializer

    def get_queryset(self) -> QuerySet[Step]:
        return self.project.steps.filter(draft=False).select_related("by").order_by("-pk")


class UndoAPI(ProjectAPI):
    roles = {"POST": Role.REVIEWER}

    @extend_schema(request=serializers.Undo, responses=serializers.Undone)
    def post(self, request: Request, slug: str) -> Response:
        """Undo one of your steps. An admin may undo anyone's."""
        steps = self.project.steps.filter(request=validated(serializers.Undo, request.data)["of"])
        if get_object_or_404(steps).by_id != self.user.pk:
            require(self.role, Role.ADMIN)
        return Response({"undone": deciding.undo(self.project, steps, by=self.user)})


class RevertAPI(ProjectAPI):
    @extend_schema(request=serializers.Revert, responses=serializers.Undone)
    def post(self, request: Request, slug: str) -> Response:
        """Undo all that one person decided in a period."""
        data = validated(serializers.Revert, request.data)
        return Response({"undone": deciding.revert(self.project, **data, by=self.user)})
