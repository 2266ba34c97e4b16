"""Who may see answers. Every page and call that shows some gets its places from `look`."""

import numpy as np
from django.contrib.auth.models import User
from django.core.exceptions import PermissionDenied
from django.db.models import QuerySet
from django.utils import timezone

from labeling.gold.annotating import part_of
from labeling.gold.models import Annotator, GoldPlace, GoldSet, Task
from labeling.gold.services import places_of, sets_to_annotate


def why_blind(gold_set: GoldSet, user: User) -> str | None:
    """Why a reviewer may see none of the set's answers, if that is so."""
    part, project = part_of(gold_set, user), gold_set.project
    if part and not part.counts:
        return "You annotate this set, so its answers are hidden from you until you pass the gate."
    elsewhere = places_of(project, sets_to_annotate(project.pk, user.pk).exclude(pk=gold_set.pk))
    own = project.gold_sets.filter(pk=gold_set.pk)
    if len(elsewhere) and np.isin(elsewhere, places_of(project, own)).any():
        return "You are still annotating some of these places in another set."
    return None


def make_answers_final(gold_set: GoldSet, user: User) -> None:
    """Even a count of disputes would tell an annotator whether to change their last answer."""
    Annotator.objects.filter(gold_set=gold_set, user=user, counts=True).update(
        locked_at=timezone.now()
    )


def look(gold_set: GoldSet, user: User) -> QuerySet[GoldPlace]:
    """The places whose answers a reviewer may see. Having looked, they cannot join the set.

    One who annotates it sees only places that can never again be a task of theirs.
    """
    if reason := why_blind(gold_set, user):
        raise PermissionDenied(reason)
    if not gold_set.seen_by.contains(user):
        gold_set.seen_by.add(user)
    part = part_of(gold_set, user)
    if part is None:
        return gold_set.places.all()
    make_answers_final(gold_set, user)
    complete = gold_set.places.exclude(state=GoldPlace.State.WAITING)
    if gold_set.phase == GoldSet.Phase.GUIDELINE:
        answered = part.tasks.filter(state=Task.State.ANSWERED)
        return complete.filter(pk__in=answered.values("gold_place"))
    return complete
