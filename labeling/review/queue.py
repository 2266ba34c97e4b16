"""Handing out places, each to one reviewer at a time."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from labeling.prepared import prepared
from labeling.review import claims
from labeling.review.board import Board, State
from labeling.review.filters import narrowing, select
from labeling.review.listing import first_in_order
from labeling.review.models import Claim, Decision

AUDIT_SHARE = 0.1
random = np.random.default_rng()


def hand_out(
    board: Board, filters: Mapping[str, Any], order: str, *, to: User, count: int, afresh: bool
) -> list[Claim]:
    """The next places that nobody holds. `afresh` first gives back those that the reviewer does.

    A skipped place stays held, so it returns to the pool when the claim runs out.
    """
    project, culture = board.project, board.culture
    chosen = select(board, filters, to)
    chosen[board.gold] = False
    # Audit places must be a fair sample of all places, so a narrowed queue has none.
    fair = not culture and not narrowing(filters) and filters["show"] in ("open", "unreviewed")
    with transaction.atomic():
        project.lock()
        if afresh:
            claims.give_back(project, culture, by=to)
        taken = claims.held(project.pk, culture, timezone.now())
        taken += _decided_after(project.pk, board.ledger.newest)
        taken = [place for place in taken if place < board.size]
        chosen[taken] = False
        queued = first_in_order(board, chosen, order, count)
        audited = []
        if fair and (draws := random.binomial(len(queued), AUDIT_SHARE)):
            pool = board.state <= State.OPEN
            pool[board.gold] = pool[taken] = False
            audited = random.choice(np.flatnonzero(pool), draws, replace=False).tolist()
        places = [place for place in queued if place not in audited][: len(queued) - len(audited)]
        for place in audited:
            places.insert(random.integers(len(places) + 1), place)
        return claims.hold(project, culture, {place: place in audited for place in places}, by=to)


@prepared
def _decided_after(project: int, newest: int) -> QuerySet[Decision, int]:
    later = Decision.objects.filter(project=project, pk__gt=newest, step__draft=False)
    return later.values_list("place", flat=True)
