"""Calls that a worker answers, and work that is written in batches but published at once."""

import json

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.utils.timezone import now

from labeling.bulk import ABANDONED_AFTER
from labeling.errors import Conflict
from labeling.gold.drafts import drafting, sweep
from labeling.gold.importing import importing
from labeling.gold.models import GoldPlace, GoldSet, Task
from labeling.gold.report import agreement_report
from labeling.gold.services import gold_places, scoring_version
from labeling.jobs.calls import discard_files
from labeling.jobs.services import Cancelled
from labeling.log.models import Event
from labeling.projects.models import Project, Role
from labeling.projects.services import set_member
from labeling.review import deciding
from labeling.review.ledger import reviewed_labels
from labeling.runs.services import RunSettings, decisions_since, new_run
from tests.towns import FUNCTIONS, town

API, PREFER = "/api/projects/city/", {"Prefer": "respond-async"}
LABELS = "id,categories,annotator\n" + "".join(f"p{n},food,ana\n" for n in range(10))


@pytest.fixture(autouse=True)
def city(project, add_places, monkeypatch):
    """In which all work is large, and a batch has four rows."""
    add_places(project, town())
    monkeypatch.setattr("labeling.jobs.calls.MANY_PLACES", 0)
    for module in ("functions.api", "projects.category_api"):
        monkeypatch.setattr(f"labeling.{module}.LARGE_FILE", 0)
    for module in ("bulk", "review.deciding"):
        monkeypatch.setattr(f"labeling.{module}.BATCH", 4)
    return project


def hand_over(client, path, text=None, name="a.csv", **fields):
    if text:
        fields["file"] = SimpleUploadedFile(name, text.encode())
    answer = client.post(API + path, fields, format="multipart", headers=PREFER)
    assert answer.status_code == 202, answer.json()
    return f"{API}jobs/{answer.json()['id']}/"


def test_a_jobs_result_is_the_calls_answer_and_only_its_starter_gets_it(city, api_of, worker):
    admin = api_of("admin")
    with worker():
        job = hand_over(admin, "labels/", LABELS, kind="gold")
        assert admin.get(job).json()["result"] is None and not city.gold_sets.exists()
    detail = "Gold labels imported into Imported gold, version 1: 10."
    assert admin.get(job).json()["result"] == {"detail": detail, "id": city.gold_sets.get().pk}
    assert api_of("reviewer").get(job).json()["result"] is None
    assert Event.objects.get(text=detail).by.username == "admin"


def test_a_worker_draws_a_set_and_imports_functions_and_trees(city, api_of, worker):
    admin, team = api_of("admin"), ["annotator", "reviewer"]
    with worker():
        drawn = admin.post(
            f"{API}gold/",
            {"name": "Set", "size": 9, "guideline_annotators": team, "annotators": team},
            headers=PREFER,
        )
        hand_over(admin, "functions/imports/", json.dumps(FUNCTIONS), "a.json")
        tree = hand_over(admin, "categories/tree/", "category\nfood > ramen\n")
    assert drawn.status_code == 202 and len(gold_places(city)) == 9
    assert city.functions.count() == len(FUNCTIONS)
    assert admin.get(tree).json()["result"] == {"added": 1}


def test_a_refusal_is_the_jobs_error_and_its_file_is_cleared_away(city, api_of, worker):
    annotator, model = api_of("annotator"), {"kind": "model", "model": "m", "description": "d"}
    with worker():
        text = json.dumps([model | {"name": "n", "labels": ["food"]}])
        job = hand_over(annotator, "functions/imports/", text, "a.json")
        discard_files(city)
        assert list(city.folder.glob("calls/*"))
    assert "Only an admin" in annotator.get(job).json()["error"]
    discard_files(city)
    assert not list(city.folder.glob("calls/*"))


def test_only_its_starter_or_an_admin_cancels_a_job(city, api_of, worker):
    with worker():
        job = hand_over(api_of("annotator"), "functions/imports/", pack="vi")
        assert api_of("reviewer").post(f"{job}cancel/").status_code == 403
        assert api_of("annotator").post(f"{job}cancel/").json()["state"] == "cancelled"
    assert not city.functions.exists()


def seen_of(city, reviewer):
    """With a new revision, as after anyone's decision, so that the ledger reads what is there."""
    Project.objects.update(decisions_revision=Project.objects.get().decisions_revision + 1)
    return [
        reviewed_labels(city).height,
        reviewer.count(show="decided"),
        reviewer.get("steps")["count"],
        reviewer.place(0)["history"],
        reviewer.client.get(f"{API}export/changes.csv").getvalue(),
        reviewer.get("gold"),
        gold_places(city).tolist(),
        scoring_version(city),
        agreement_report(city),
    ]


@pytest.mark.parametrize("kind", ["reviewed", "gold", "annotations"])
def test_an_import_shows_nowhere_until_it_is_whole_nor_if_it_is_cancelled(
    city, reviewer, tmp_path, kind
):
    path, before, shares = tmp_path / "labels.csv", seen_of(city, reviewer), []
    path.write_text(LABELS)

    def look(stage, done):
        shares.append(done)
        assert seen_of(city, reviewer) == before

    with pytest.raises(Cancelled), importing(city, path, kind, progress=look):
        raise Cancelled
    assert max(shares) > 0 and seen_of(city, reviewer) == before
    assert not any(rows.exists() for rows in (city.decisions, GoldPlace.objects, Task.objects))

    with importing(city, path, kind, progress=look):
        pass
    assert reviewed_labels(city).height + len(gold_places(city)) == 10


def test_the_draft_of_a_killed_process_is_swept_away_in_time(city):
    with drafting(city, name="Left", phase=GoldSet.Phase.IMPORTED) as draft:
        draft.places.create(place=0)
    sweep()
    assert GoldPlace.objects.exists()
    GoldSet.stored.update(created_at=draft.created_at - ABANDONED_AFTER)
    sweep()
    assert not GoldSet.stored.exists() and not GoldPlace.objects.exists()


@pytest.fixture
def labels(tmp_path):
    """labels("food", 0, 10) is a file that gives those places that category."""

    def write(category, start, end):
        rows = "".join(f"p{n},{category}\n" for n in range(start, end))
        (path := tmp_path / f"{category}.csv").write_text(f"id,categories\n{rows}")
        return path

    return write


def import_reviewed(city, path, meanwhile=lambda: None):
    """`meanwhile` happens between the first batch and the second."""

    def report(stage, done):
        if done and not happened:
            happened.append(meanwhile())

    happened = []
    with importing(city, path, "reviewed", progress=report):
        pass


def test_of_two_drafts_on_the_same_places_only_the_first_to_finish_counts(city, labels):
    def another(start):
        return lambda: import_reviewed(city, labels("retail", start, start + 6))

    with pytest.raises(Conflict, match="Nothing was changed"):
        import_reviewed(city, labels("food", 0, 10), another(2))
    assert sorted(reviewed_labels(city)["place"]) == [*range(2, 8)]
    import_reviewed(city, labels("food", 10, 20), another(20))
    assert sorted(reviewed_labels(city)["place"]) == [*range(2, 8), *range(10, 26)]


def test_decisions_that_were_a_draft_when_a_run_began_are_new_to_it(city, labels):
    import_reviewed(
        city, labels("food", 0, 10), lambda: new_run(project=city, by=None, settings=RunSettings())
    )
    assert decisions_since(city, city.runs.get().last_step) == 10


def test_the_decisions_of_a_stalled_draft_are_swept_away_and_it_is_never_published(city, labels):
    def stall():
        deciding.sweep()
        assert city.decisions.count() == 4
        city.steps.update(undone_at=now() - ABANDONED_AFTER)
        deciding.sweep()
        assert not city.decisions.exists()

    with pytest.raises(Conflict, match="Nothing was changed"):
        import_reviewed(city, labels("food", 0, 10), stall)
    assert reviewed_labels(city).is_empty()


@pytest.mark.parametrize("role", ["reviewer", None])
def test_a_job_that_waited_is_refused_if_its_starter_has_lost_their_role(
    city, api_of, worker, role
):
    set_member(project=city, username="other", role=Role.ADMIN)
    with worker():
        job = hand_over(api_of("other"), "labels/", LABELS, kind="gold")
        memberships = city.memberships.filter(user__username="other")
        memberships.update(role=role) if role else memberships.delete()
    assert "no longer" in api_of("admin").get(job).json()["error"]
    assert not city.gold_sets.exists()


def test_a_file_of_gold_is_no_longer_served_to_an_admin_who_became_a_reviewer(
    city, labels, page_of, worker
):
    with importing(city, labels("food", 0, 10), "gold"):
        pass
    admin, page = page_of("admin"), "/projects/city/export/"
    with worker():
        admin.post(page, {"what": "gold", "format": "csv"})
    link = f"{page}files/{admin.get(page).context['file'].pk}/"
    city.memberships.update(role=Role.REVIEWER)
    assert admin.get(link).status_code == 404
    assert link not in admin.get(page).text
