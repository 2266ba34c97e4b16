from datetime import timedelta

from django.contrib.auth.models import User
from django.db import models
from django.utils import timezone

from labeling.projects.models import Project

# Training has workers to itself, so that an import never waits behind a run.
QUEUES = {"celery": "imports and exports", "gpu": "training"}


class Job(models.Model):
    """Long work. Its state lives here, since a broker forgets a task whose worker was killed."""

    class State(models.TextChoices):
        QUEUED = "queued"
        RUNNING = "running"
        DONE = "done"
        FAILED = "failed"
        CANCELLED = "cancelled"

    OPEN = (State.QUEUED, State.RUNNING)

    project = models.ForeignKey(Project, models.CASCADE, related_name="jobs")
    title = models.CharField(max_length=300)
    started_by = models.ForeignKey(User, models.PROTECT, null=True, related_name="+")
    state = models.CharField(max_length=10, choices=State, default=State.QUEUED)
    stage = models.CharField(max_length=200, blank=True)
    done = models.FloatField(default=0, help_text="The share of the stage that is done.")
    error = models.TextField(blank=True)
    result = models.JSONField(null=True, help_text="The answer to the call that it stands for.")
    worker = models.CharField(max_length=300, blank=True)
    message = models.JSONField(null=True, help_text="The Celery signature, to send it again.")
    queue = models.CharField(max_length=20, blank=True, help_text="None if a command does it.")
    sent_at = models.DateTimeField(null=True)
    created_at = models.DateTimeField(auto_now_add=True)
    started_at = models.DateTimeField(null=True)
    seen_at = models.DateTimeField(null=True, help_text="The last heartbeat, or when it ended.")

    class Meta:
        indexes = [models.Index(fields=["state", "seen_at"], name="jobs_by_state")]

    def __str__(self) -> str:
        return self.title

    @property
    def is_open(self) -> bool:
        return self.state in self.OPEN

    @property
    def seconds(self) -> float | None:
        if self.started_at is None or self.seen_at is None:
            return None
        return (self.seen_at - self.started_at).total_seconds()

    @property
    def silence(self) -> timedelta:
        return timezone.now() - self.seen_at if self.seen_at else timedelta()


class Worker(models.Model):
    name = models.CharField(max_length=300, unique=True, help_text="Its host and process id.")
    queue = models.CharField(max_length=20)
    seen_at = models.DateTimeField()

    def __str__(self) -> str:
        return self.name
