import pytest
from scipy.stats import binomtest

from labeling.review.audits import wilson_interval
from labeling.review.ledger import ledger_of
from tests.towns import SIZE


@pytest.mark.parametrize(("right", "total"), [(0, 10), (7, 10), (95, 100), (100, 100)])
def test_the_interval_is_wilsons(right, total):
    expected = binomtest(right, total).proportion_ci(method="wilson")
    assert wilson_interval(right, total) == pytest.approx(tuple(expected), abs=1e-6)


def review_sample(reviewer, wrong=0):
    audit = reviewer.post("audits", q="hotel", size=12, mark=0.7)
    assert reviewer.count(audit=audit["id"], q="hotel") == 12
    for n, place in enumerate(audit["sample"]):
        reviewer.post(f"audits/{audit['id']}/accept", 400)
        reviewer.decide(place, "reject" if n < wrong else "accept")
    return f"audits/{audit['id']}/accept"


def test_a_sample_that_clears_the_mark_lets_the_rest_be_accepted(trained, reviewer):
    audit = reviewer.post(review_sample(reviewer), 200)
    assert (audit["accepted"], audit["finding"]["right"]) == (28, 12)
    assert reviewer.count(show="open") == SIZE - 40


def test_what_is_decided_while_a_worker_accepts_the_rest_stands(
    trained, reviewer, admin, worker, monkeypatch
):
    def reject_two(job, echo):
        def report(stage, done):
            if done and not rejected:
                hotels = admin.get("places", q="hotel", show="open")["results"]
                places = sorted(one["place"] for one in hotels)
                assert len(places) == 28
                rejected.extend(admin.decide(place, "reject") for place in (places[0], places[-1]))

        return report

    monkeypatch.setattr("labeling.review.audit_api.LARGE_AUDIT", 0)
    monkeypatch.setattr("labeling.review.deciding.BATCH", 10)
    monkeypatch.setattr("labeling.jobs.services._reporter", reject_two)
    accept, rejected = f"/api/projects/city/{review_sample(reviewer)}/", []
    with worker():
        job = reviewer.client.post(accept, headers={"Prefer": "respond-async"}).json()["id"]
    assert reviewer.get(f"jobs/{job}")["result"]["finding"]["right"] == 12
    actions = ledger_of(trained).standing()["action"].to_list()
    assert (actions.count("accept"), actions.count("reject")) == (38, 2)
    [step] = [one for one in reviewer.get("steps")["results"] if one["bulk"]]
    reviewer.undo(step)
    assert reviewer.count(q="hotel", show="open") == 26


def test_it_is_the_interval_that_must_clear_the_mark(trained, reviewer):
    reviewer.post(review_sample(reviewer, wrong=1), 400)
    assert reviewer.count(show="open") == SIZE - 12


def test_a_sample_speaks_only_for_the_run_that_it_was_drawn_from(trained, reviewer, command):
    accept = review_sample(reviewer)
    command("train", "city")
    reviewer.post(accept, 409)


def test_a_sample_decided_in_bulk_is_no_evidence(trained, reviewer):
    reviewer.post("audits", size=12, mark=0.7)
    reviewer.decide_all("accept")
    finding = reviewer.get("audits")["results"][0]["finding"]
    assert (finding["reviewed"], finding["spoiled"]) == (0, True)


def test_a_sample_too_small_for_its_mark_is_refused(trained, reviewer):
    assert "Draw more" in reviewer.post("audits", 400, size=10, mark=0.95)["detail"]
