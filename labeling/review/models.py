from django.contrib.auth.models import User
from django.db import models

from labeling.projects.models import Project

LOCAL = ""  # the culture of a place's own categories


class Step(models.Model):
    """One act of a reviewer, on one place or on many. It is undone as a whole."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="steps")
    by = models.ForeignKey(User, models.PROTECT, null=True, related_name="+")
    at = models.DateTimeField(auto_now_add=True)
    request = models.UUIDField(help_text="Chosen by the client, so that a retry counts once.")
    bulk = models.BooleanField(default=False)
    size = models.PositiveIntegerField()
    undone_by = models.ForeignKey(User, models.PROTECT, null=True, related_name="+")
    undone_at = models.DateTimeField(null=True)
    draft = models.BooleanField(
        default=False, help_text="Not yet written whole. It counts as undone, and is not shown."
    )

    class Meta:
        constraints = [models.UniqueConstraint(fields=["project", "request"], name="one_request")]
        indexes = [
            models.Index(
                fields=["project"], condition=models.Q(undone_at__isnull=False), name="undone_steps"
            )
        ]

    def __str__(self) -> str:
        return f"{self.size} decided by {self.by}"


class Action(models.TextChoices):
    ACCEPT = "accept", "Accepted"
    REJECT = "reject", "Rejected"
    EDIT = "edit", "Edited"
    CLOSED = "closed", "Closed"
    DUPLICATE = "duplicate", "Duplicate"
    NOT_A_PLACE = "not_a_place", "Not a place"


REMOVALS = (Action.CLOSED, Action.DUPLICATE, Action.NOT_A_PLACE)


class Decision(models.Model):
    """Decisions never change. A place's newest one that is not undone holds."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="decisions")
    step = models.ForeignKey(Step, models.CASCADE, related_name="decisions")
    place = models.PositiveIntegerField()
    culture = models.CharField(max_length=2, blank=True)
    action = models.CharField(max_length=12, choices=Action)
    before = models.JSONField(help_text="The category ids that the place had.")
    categories = models.JSONField(null=True, help_text="Those it has now. Null: no label given.")
    suggested = models.JSONField(null=True)
    confidence = models.FloatField(null=True)
    name = models.TextField(help_text="The place's name when it was decided.")
    audit = models.BooleanField(default=False, help_text="The place was drawn at random.")

    class Meta:
        indexes = [models.Index(fields=["project", "place"], name="decisions_of_place")]

    def __str__(self) -> str:
        return f"{self.action} {self.name}"


class Claim(models.Model):
    """A place that the queue handed to a reviewer, and hands to nobody else for a while."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="claims")
    by = models.ForeignKey(User, models.CASCADE, related_name="+")
    place = models.PositiveIntegerField()
    culture = models.CharField(max_length=2, blank=True)
    audit = models.BooleanField(default=False)
    expires_at = models.DateTimeField()

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["project", "culture", "place"], name="one_claim")
        ]

    def __str__(self) -> str:
        return f"place {self.place} for {self.by}"


class Audit(models.Model):
    """A random sample of some suggestions, whose review decides whether to accept the rest."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="audits")
    by = models.ForeignKey(User, models.PROTECT, related_name="+")
    at = models.DateTimeField(auto_now_add=True)
    culture = models.CharField(max_length=2, blank=True)
    description = models.TextField(help_text="The filters, in words.")
    suggestions = models.CharField(max_length=40, help_text="Their version when it was drawn.")
    population = models.BinaryField(help_text="One bit for each place number.")
    size = models.PositiveIntegerField(help_text="Of the population.")
    sample = models.JSONField(help_text="Place numbers.")
    mark = models.FloatField(help_text="The precision that the interval must lie above.")
    accepted = models.PositiveIntegerField(null=True, help_text="How many, once the rest was.")

    def __str__(self) -> str:
        return f"Audit of {self.description}"
