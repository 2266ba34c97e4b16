import random

import numpy as np

from labeling.review.board import Board, State, board_of
from tests.towns import town


def test_a_board_that_follows_decisions_equals_one_built_afresh(trained, reviewer, add_places):
    lot, steps, states = random.Random(0), [], set()
    for turn in range(60):
        place = reviewer.place(lot.randrange(9))
        if turn == 30:
            add_places(trained, [row | {"name": f"{row['name']} 2"} for row in town()[:4]])
        elif steps and lot.random() < 0.2:
            reviewer.undo(steps.pop(lot.randrange(len(steps))))
        else:
            action = lot.choice(["edit", "reject", "closed"])
            given = {"categories": ["retail"], "suggested": ["food"], "seen": place["decision"]}
            steps.append(reviewer.decide(place["place"], action, **given))
        trained.refresh_from_db()
        kept = board_of(trained)
        fresh = Board(trained, "", kept.snapshot, kept.suggestions, kept.ledger, kept.gold)
        for name in ("state", "local", "renamed"):
            assert np.array_equal(getattr(kept, name), getattr(fresh, name)), (turn, name)
        states |= set(kept.state)
    assert states >= {State.OPEN, State.DECIDED, State.RECHECK, State.REMOVED}
