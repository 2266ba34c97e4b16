"""Calls that a worker answers, and work that is written in batches but published at once."""

import json

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from labeling.gold.drafts import ABANDONED_AFTER, drafting, sweep
from labeling.gold.importing import importing
from labeling.gold.models import GoldPlace, GoldSet, Task
from labeling.gold.report import agreement_report
from labeling.gold.services import gold_places, scoring_version
from labeling.jobs.calls import discard_files
from labeling.jobs.services import Cancelled
from labeling.log.models import Event
from labeling.projects.models import Project
from labeling.review.ledger import reviewed_labels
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
