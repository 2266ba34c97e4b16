"""Who holds which place."""

from collections.abc import Mapping
from datetime import datetime, timedelta

from django.contrib.auth.models import User
from django.db.models import Q, QuerySet
from django.utils import timezone

from labeling.prepared import first, prepared
from labeling.projects.models import Project
from labeling.review.models import Claim, Step

HELD_FOR = timedelta(minutes=10)
LATE = timedelta(days=1)


@prepared
def held(project: int, culture: str, now: datetime) -> QuerySet[Claim, int]:
    claims = Claim.objects.filter(project=project, culture=culture, expires_at__gt=now)
    return claims.values_list("place", flat=True)


def hold(project: Project, culture: str, audit: Mapping[int, bool], *, by: User) -> list[Claim]:
    """`audit` says of each place whether it was drawn at random."""
    shared = {"project": project, "culture": culture, "by": by}
    until = timezone.now() + HELD_FOR
    return Claim.objects.bulk_create(
        [Claim(**shared, place=place, audit=audit[place], expires_at=until) for place in audit],
        update_conflicts=True,
        unique_fields=["project", "culture", "place"],
        update_fields=["by", "audit", "expires_at"],
    )


def give_back(project: Project, culture: str, *, by: User) -> None:
    now = timezone.now()
    project.claims.filter(culture=culture, by=by, expires_at__gt=now).update(expires_at=now)


def own(project: Project, culture: str, place: int, *, by: User) -> Claim | None:
    return first(_of_place(project.pk, culture, place, by.pk))


def end(claim: Claim) -> None:
    """A decided place needs no hold, and every call for places reads all that are held."""
    Claim.objects.filter(pk=claim.pk).update(expires_at=timezone.now())


@prepared
def _of_place(project: int, culture: str, place: int, by: int) -> QuerySet[Claim]:
    return Claim.objects.filter(project=project, culture=culture, place=place, by=by)


def hold_again(step: Step, *, by: User) -> None:
    """The page gives a place that was just decided back to the one who undoes that."""
    now, decision = timezone.now(), step.decisions.get()
    ended = Claim.objects.filter(project=step.project_id, by=by, expires_at__gt=now - HELD_FOR)
    ended.filter(culture=decision.culture, place=decision.place).update(expires_at=now + HELD_FOR)


def forget_old() -> None:
    """An audit claim outlives its hold, so that a late answer is still an audit label."""
    now = timezone.now()
    ordinary = Q(expires_at__lt=now - HELD_FOR, audit=False)
    over = Claim.objects.filter(ordinary | Q(expires_at__lt=now - LATE))
    if over.exists():  # deleting waits for SQLite's other writers
        over.delete()
