from dataclasses import asdict
from typing import Any

from rest_framework import serializers as s

from labeling.review.audits import Findings
from labeling.review.features import SHADES
from labeling.review.filters import Filters, Numbers
from labeling.review.geometry import Box
from labeling.review.groups import GROUPINGS
from labeling.review.listing import ORDERS
from labeling.review.models import Action, Audit

MAX_INT = 2**31 - 1


def paths(**options: Any) -> s.ListField:
    return s.ListField(child=s.CharField(), max_length=50, **options)


class MapQuery(Filters):
    bbox = Numbers(required=False, help_text="west,south,east,north")
    zoom = s.FloatField(default=0, min_value=0, max_value=30)
    colour = s.ChoiceField(list(SHADES), default="category")

    def validate_bbox(self, numbers: list[float]) -> Box:
        return Box.of(numbers)


class Ordered(Filters):
    order = s.ChoiceField(list(ORDERS), default="useful")


class ListQuery(Ordered):
    limit = s.IntegerField(default=50, min_value=0, max_value=500)
    offset = s.IntegerField(default=0, min_value=0, max_value=MAX_INT)


class GroupsQuery(Filters):
    by = s.ChoiceField(list(GROUPINGS), default="change")


class CultureQuery(s.Serializer[Any]):
    culture = s.CharField(required=False)


class QueueRequest(Ordered):
    show = s.ChoiceField(["open", "unreviewed", "recheck"], default="open")
    count = s.IntegerField(default=1, min_value=1, max_value=20)
    afresh = s.BooleanField(default=False, help_text="First give back the places that you hold.")
    evidence = s.BooleanField(default=False, help_text="Add each place's `why` and `history`.")


class Suggestion(s.Serializer[Any]):
    categories = paths()
    confidence = s.FloatField()


class Place(s.Serializer[Any]):
    place = s.IntegerField(help_text="Its number, by which other calls name it.")
    id = s.CharField()
    name = s.CharField()
    lat = s.FloatField(allow_null=True)
    lon = s.FloatField(allow_null=True)
    country = s.CharField(allow_null=True)
    categories = paths()
    unmapped = paths(help_text="Imported categories that mean nothing in the taxonomy yet.")
    columns = s.DictField(child=s.CharField())
    state = s.CharField(help_text="unreviewed, open, decided, recheck or removed")
    suggestion = Suggestion(allow_null=True)
    decision = s.IntegerField(allow_null=True)
    action = s.CharField(allow_null=True)


class PlaceList(s.Serializer[Any]):
    count = s.IntegerField()
    results = Place(many=True)


class Retryable(s.Serializer[Any]):
    request = s.UUIDField(required=False, help_text="Sent again, the request counts once.")


class NewDecision(Retryable):
    place = s.IntegerField(min_value=0, max_value=MAX_INT)
    action = s.ChoiceField(Action.choices)
    culture = s.CharField(default="", allow_blank=True)
    categories = paths(default=list, help_text="For edit.")
    suggested = paths(required=False, help_text="The suggestion that you saw. Default: today's.")
    seen = s.IntegerField(
        required=False, allow_null=True, help_text="The place's `decision`, to replace it."
    )


class BulkDecision(Filters, Retryable):
    action = s.ChoiceField([Action.ACCEPT.value, Action.REJECT.value])
    version = s.RegexField(r"^\w+\.[0-9]{1,18}$", help_text="From the preview.")
    count = s.IntegerField(help_text="From the preview. No more than this are decided.")


class StepSerializer(s.Serializer[Any]):
    step = s.IntegerField(source="pk")
    size = s.IntegerField(help_text="How many places it decided.")
    request = s.UUIDField(help_text="What to undo it by.")
    bulk = s.BooleanField()
    by = s.CharField(allow_null=True)
    at = s.DateTimeField()
    undone_at = s.DateTimeField(allow_null=True)


class Revert(s.Serializer[Any]):
    username = s.CharField()
    since = s.DateTimeField()
    until = s.DateTimeField()


class Undo(s.Serializer[Any]):
    of = s.UUIDField(help_text="The step's `request`.")


class Undone(s.Serializer[Any]):
    undone = s.IntegerField(help_text="How many decisions.")


class NewAudit(Filters):
    size = s.IntegerField(default=100, min_value=10, max_value=2000)
    mark = s.FloatField(default=0.9, min_value=0.5, max_value=0.999)


class AuditSerializer(s.ModelSerializer[Audit]):
    finding = s.SerializerMethodField()
    findings: Findings | None = None

    class Meta:
        model = Audit
        fields = ["id", "culture", "description", "size", "sample", "mark", "accepted", "finding"]

    def get_finding(self, audit: Audit) -> dict[str, Any]:
        """The audits of a list share one `Findings`."""
        self.findings = self.findings or Findings(audit.project)
        return asdict(self.findings.of(audit))
