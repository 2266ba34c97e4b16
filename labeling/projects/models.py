import uuid
from pathlib import Path

from django.conf import settings
from django.contrib.auth.models import User
from django.db import models

from labeling import prepared


class Role(models.TextChoices):
    """Each role can do all that the ones before it can."""

    ANNOTATOR = "annotator"
    REVIEWER = "reviewer"
    ADMIN = "admin"

    def covers(self, other: "Role") -> bool:
        return Role.values.index(self) >= Role.values.index(other)


class Project(models.Model):
    slug = models.SlugField(unique=True)
    name = models.CharField(max_length=100)
    # Names the project's files and what is kept in memory: unlike an id, it is never used twice.
    uid = models.UUIDField(default=uuid.uuid4, unique=True, editable=False)
    open_taxonomy = models.BooleanField(help_text="Imports add the categories that they bring.")
    taxonomy_revision = models.PositiveIntegerField(
        default=0, help_text="Rises when a category or a mapping to categories changes."
    )
    decisions_revision = models.PositiveIntegerField(
        default=0, help_text="Rises when a decision is made or undone."
    )
    credit = models.TextField(blank=True, help_text="Whose data this is, and its licence.")
    created_at = models.DateTimeField(auto_now_add=True)

    def __str__(self) -> str:
        return self.name

    @property
    def folder(self) -> Path:
        return Path(settings.DATA_DIR) / "projects" / self.uid.hex

    def lock(self) -> None:
        """Wait for the project's other writers, and keep them out until the transaction ends."""
        prepared.lock(self)


class Membership(models.Model):
    project = models.ForeignKey(Project, models.CASCADE, related_name="memberships")
    user = models.ForeignKey(User, models.CASCADE, related_name="memberships")
    role = models.CharField(max_length=10, choices=Role)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["project", "user"], name="one_membership")]

    def __str__(self) -> str:
        return f"{self.user} in {self.project}"


class Category(models.Model):
    id = models.AutoField(primary_key=True)  # 32 bits, as in the frames
    project = models.ForeignKey(Project, models.CASCADE, related_name="categories")
    parent = models.ForeignKey("self", models.CASCADE, null=True, related_name="children")
    name = models.CharField(max_length=200)
    countries = models.JSONField(default=list, help_text="If any, the only cultures that use it.")
    names = models.JSONField(default=dict, help_text="Its name, by language code.")
    former_paths = models.JSONField(default=list, help_text="Files may still call it by these.")
    # Its row stays, since stored sets keep its id and are redirected when they are read.
    retired = models.BooleanField(default=False)
    successor = models.ForeignKey(
        "self", models.SET_NULL, null=True, related_name="+", help_text="It stands for this now."
    )

    def __str__(self) -> str:
        return self.name


class SourceCategory(models.Model):
    """A category as an imported file wrote it, and what that means in the project's taxonomy."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="source_categories")
    text = models.TextField()
    categories = models.JSONField(default=list, help_text="Ids. None while it is not mapped.")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["project", "text"], name="one_source")]

    def __str__(self) -> str:
        return self.text
