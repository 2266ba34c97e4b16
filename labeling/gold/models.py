from django.contrib.auth.models import User
from django.db import models

from labeling import prepared
from labeling.projects.models import Project

GUIDELINE_ANNOTATORS = 2


class Status(models.TextChoices):
    DRAFT = "draft"  # its rows are still being written
    LIVE = "live"
    DELETED = "deleted"  # its rows are yet to be cleared away


class LiveSets(models.Manager["GoldSet"]):
    def get_queryset(self) -> models.QuerySet["GoldSet"]:
        return super().get_queryset().filter(status=Status.LIVE)


class GoldSet(models.Model):
    class Phase(models.TextChoices):
        GUIDELINE = "guideline"
        MAIN = "main"
        IMPORTED = "imported"

    project = models.ForeignKey(Project, models.CASCADE, related_name="gold_sets")
    name = models.CharField(max_length=100)
    culture = models.CharField(max_length=2, blank=True, help_text="Empty: local categories.")
    status = models.CharField(max_length=10, choices=Status, default=Status.LIVE)
    phase = models.CharField(max_length=10, choices=Phase)
    size = models.PositiveIntegerField(default=0)
    references = models.PositiveIntegerField(default=0)
    seed = models.PositiveIntegerField(null=True)
    by_country = models.BooleanField(default=False)
    overlap = models.PositiveSmallIntegerField(default=1, help_text="Answers for each place.")
    gate = models.FloatField(default=0.92)
    seen_by = models.ManyToManyField(
        User, related_name="+", help_text="They have seen answers, so can no longer join."
    )
    created_at = models.DateTimeField(auto_now_add=True)

    objects = LiveSets()
    stored = models.Manager["GoldSet"]()

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["project", "name"],
                condition=models.Q(status=Status.LIVE),
                name="one_gold_set",
            )
        ]

    def __str__(self) -> str:
        return self.name

    def lock(self) -> None:
        """Wait for the set's other writers, and keep them out until the transaction ends."""
        prepared.lock(self)


class GoldPlace(models.Model):
    """A place in a set. Drawn ones are stored in a random order, which is the order of work."""

    class State(models.TextChoices):
        WAITING = "waiting"
        DISPUTED = "disputed"
        AGREED = "agreed"
        DECIDED = "decided"

    gold_set = models.ForeignKey(GoldSet, models.CASCADE, related_name="places")
    place = models.PositiveIntegerField()
    reference = models.BooleanField(db_default=False)
    free = models.PositiveSmallIntegerField(
        db_default=0, help_text="The overlap, less the tasks that are handed out or answered."
    )
    state = models.CharField(max_length=10, choices=State, db_default=State.WAITING)
    categories = models.JSONField(null=True, help_text="Its label. None: it has none, or not yet.")
    example = models.BooleanField(db_default=False, help_text="The guidelines give its label away.")
    decided_by = models.ForeignKey(User, models.SET_NULL, null=True, related_name="+")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["gold_set", "place"], name="one_gold_place")]
        indexes = [
            models.Index(fields=["gold_set", "reference", "id"]),
            models.Index(fields=["gold_set", "state", "reference"]),
        ]

    def __str__(self) -> str:
        return f"Place {self.place} in {self.gold_set}"


# A place whose label can measure someone: settled, not left out, and not shown as an example.
SCORES = models.Q(categories__isnull=False, example=False)


class Annotator(models.Model):
    """Someone's part in a set. One whose answers were imported has a name and no account."""

    gold_set = models.ForeignKey(GoldSet, models.CASCADE, related_name="annotators")
    user = models.ForeignKey(User, models.SET_NULL, null=True, related_name="+")
    name = models.CharField(max_length=150)
    guideline = models.BooleanField(default=False, help_text="Labels the reference places first.")
    main = models.BooleanField(default=False, help_text="Takes part in the main phase.")
    counts = models.BooleanField(default=False, help_text="Has passed the gate, or needs none.")
    unsettled = models.BooleanField(
        default=False, help_text="Has just passed, and their places are still being settled."
    )
    removed = models.BooleanField(default=False)
    locked_at = models.DateTimeField(
        auto_now_add=True, help_text="Answers given before this can no longer be changed."
    )
    last_reference = models.BigIntegerField(default=0, help_text="Where the search goes on from.")
    last_ordinary = models.BigIntegerField(default=0)

    team: int
    """How many take part in the set's main phase. `with_team` fills it in."""

    class Meta:
        constraints = [models.UniqueConstraint(fields=["gold_set", "name"], name="one_annotator")]

    def __str__(self) -> str:
        return self.name


class Task(models.Model):
    """One place for one annotator, and their answer to it."""

    class State(models.TextChoices):
        OPEN = "open"
        SKIPPED = "skipped"  # or abandoned: it holds no share of the place's overlap
        ANSWERED = "answered"
        REVISE = "revise"

    gold_place = models.ForeignKey(GoldPlace, models.CASCADE, related_name="tasks", db_index=False)
    annotator = models.ForeignKey(Annotator, models.CASCADE, related_name="tasks", db_index=False)
    state = models.CharField(max_length=10, choices=State)
    categories = models.JSONField(default=list, help_text="An answer with none: cannot tell.")
    note = models.TextField(db_default="")
    at = models.DateTimeField(null=True, help_text="When it came to be in its state, if here.")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["gold_place", "annotator"], name="one_task")]
        indexes = [
            models.Index(fields=["annotator", "state", "at"]),
            # Holds all that agreement reads, in the order that it groups by.
            models.Index(fields=["annotator", "state", "categories", "gold_place"]),
        ]

    def __str__(self) -> str:
        return f"Task {self.pk}"


class Round(models.Model):
    """An annotator's answers as they handed them in, measured against the reference."""

    annotator = models.ForeignKey(Annotator, models.CASCADE, related_name="rounds")
    number = models.PositiveSmallIntegerField()
    f1 = models.FloatField()
    places = models.PositiveIntegerField()
    passed = models.BooleanField()
    weak = models.JSONField(help_text="Ids of the categories below the gate, weakest first.")
    at = models.DateTimeField(auto_now_add=True)

    class Meta:
        ordering = ["number"]

    def __str__(self) -> str:
        return f"Round {self.number}"


class Guidelines(models.Model):
    """One version of a set's guidelines. Saving makes the next."""

    gold_set = models.ForeignKey(GoldSet, models.CASCADE, related_name="guidelines")
    number = models.PositiveIntegerField()
    text = models.TextField(blank=True)
    sections = models.JSONField(default=list, help_text="Each: category (id), text, examples.")
    by = models.ForeignKey(User, models.SET_NULL, null=True, related_name="+")
    at = models.DateTimeField(auto_now_add=True)

    class Meta:
        get_latest_by = "number"
        constraints = [models.UniqueConstraint(fields=["gold_set", "number"], name="one_guideline")]

    def __str__(self) -> str:
        return f"Guidelines, version {self.number}"


class Version(models.Model):
    """A set's labels, frozen."""

    gold_set = models.ForeignKey(GoldSet, models.CASCADE, related_name="versions")
    number = models.PositiveIntegerField()
    size = models.PositiveIntegerField()
    changed = models.PositiveIntegerField(help_text="Places that differ from the version before.")
    by = models.ForeignKey(User, models.SET_NULL, null=True, related_name="+")
    at = models.DateTimeField(auto_now_add=True)
    labels = models.JSONField(help_text="Pairs of a place's number and its category ids.")

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["gold_set", "number"], name="one_gold_version")
        ]

    def __str__(self) -> str:
        return f"{self.gold_set.name}, version {self.number}"
