import numpy as np
import pytest
from django.utils import timezone

from labeling.accounts.services import user_named
from labeling.review import claims, queue
from labeling.review.board import board_of
from labeling.review.ledger import audit_labels
from tests.towns import SIZE


@pytest.fixture(autouse=True)
def seeded(monkeypatch):
    monkeypatch.setattr(queue, "random", np.random.default_rng(0))


def numbers(places):
    return [place["place"] for place in places]


def test_two_reviewers_are_handed_every_place_once_and_some_at_random(trained, reviewer, admin):
    handed = [place for _ in range(4) for who in (reviewer, admin) for place in who.take(20)]
    assert sorted(numbers(handed)) == list(range(SIZE))
    drawn = [place for place in handed[:20] + handed[40:60] if place["audit"]]
    assert 4 <= sum(place["audit"] for place in handed) <= 24

    for place in handed[:20] + handed[40:60]:
        reviewer.decide(place["place"], "accept")
    trained.refresh_from_db()
    assert sorted(audit_labels(trained)["place"]) == sorted(numbers(drawn)) != []


def test_a_narrowed_queue_keeps_its_order_and_draws_no_audit_places(trained, reviewer):
    handed = reviewer.take(20, q="hotel", order="surest") + reviewer.take(
        20, q="hotel", order="surest"
    )
    confidences = [place["suggestion"]["confidence"] for place in handed]
    assert confidences == sorted(confidences, reverse=True)
    assert {(place["place"] % 3, place["audit"]) for place in handed} == {(2, False)}


def test_places_return_to_the_pool_when_abandoned_or_given_back(trained, reviewer, admin):
    first = numbers(reviewer.take(9, q="luna"))
    assert admin.take(9, q="luna") == []
    assert numbers(reviewer.take(9, q="luna", afresh=True)) == first
    trained.claims.update(expires_at=timezone.now())
    assert numbers(admin.take(9, q="luna")) == first


def test_a_gold_place_is_never_queued_and_shows_nothing_of_the_run(
    trained, reviewer, command, tmp_path
):
    (tmp_path / "gold.csv").write_text("id,categories\np0,retail\n")
    command("import_labels", "city", tmp_path / "gold.csv", "--as", "gold")
    assert sorted(numbers(reviewer.take(20, q="luna", show="unreviewed"))) == list(range(1, 9))
    place = reviewer.place(0)
    assert (place["categories"], place["suggestion"], place["why"]["votes"]) == ([], None, [])
    assert reviewer.count(q="luna", min=0) == 8


def test_an_audit_place_needs_an_answer_and_counts_even_when_late(trained, reviewer):
    drawn = next(place["place"] for _ in range(5) for place in reviewer.take(20) if place["audit"])
    assert "Edit it" in reviewer.decide(drawn, "reject", status=400)["detail"]
    trained.claims.update(expires_at=timezone.now() - 2 * claims.HELD_FOR)
    claims.forget_old()
    assert set(trained.claims.values_list("audit", flat=True)) == {True}
    reviewer.decide(drawn, "edit", categories=["retail"])
    assert audit_labels(trained)["place"].to_list() == [drawn]


def test_a_gold_place_is_not_reached_through_its_neighbours(trained, reviewer, command, tmp_path):
    reviewer.decide(3, "accept")
    (tmp_path / "gold.csv").write_text("id,categories\np3,retail\np6,retail\n")
    command("import_labels", "city", tmp_path / "gold.csv", "--as", "gold")
    assert (reviewer.place(0)["why"]["similar"], reviewer.count(change=6)) == ([], 0)


def test_a_place_decided_while_the_queue_is_being_read_is_not_handed_out(trained, reviewer):
    [taken] = numbers(reviewer.take(1, q="luna"))
    trained.refresh_from_db()
    before = board_of(trained)
    reviewer.decide(taken, "accept")
    luna, admin = {"q": "luna", "show": "open"}, user_named("admin")
    handed = queue.hand_out(before, luna, "useful", to=admin, count=9, afresh=False)
    assert {claim.place for claim in handed} == set(range(9)) - {taken}


def test_undoing_a_decision_keeps_its_place_from_other_reviewers(trained, reviewer, admin):
    [taken] = numbers(reviewer.take(1, q="luna"))
    step = reviewer.decide(taken, "accept")
    claims.forget_old()
    assert claims.held(trained.pk, "", timezone.now()) == []
    reviewer.undo(step)
    assert set(numbers(admin.take(9, q="luna"))) == set(range(9)) - {taken}
