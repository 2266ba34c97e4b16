import json
import shutil

import polars as pl
import pytest
from django.core.management import CommandError
from django.utils import timezone

from labeling.accounts.services import user_named
from labeling.jobs import services as jobs
from labeling.projects import reshaping
from labeling.review.ledger import audit_labels
from labeling.runs import services, tasks
from labeling.runs.results import active_run, read_table
from tests.towns import KINDS, SIZE, town


def test_a_run_through_the_api_records_what_it_was_made_from(trained, admin, worker):
    with worker():
        assert admin.post("runs", 202, seed=7)["job"]["state"] == "queued"
    run = admin.get("runs/2")
    assert (run["active"], run["job"]["state"], run["settings"]["seed"]) == (True, "done", 7)
    assert [(f["name"], f["version"]) for f in run["inputs"]["functions"]] == [
        (k, 1) for k in KINDS
    ]
    assert run["history"] and run["timings"]["training"] > 0
    assert admin.get("runs/2/compare/1")["settings"] == [{"name": "seed", "values": [7, 0]}]


def test_the_same_seed_gives_the_same_result(trained, command):
    command("train", "city")
    first, second = (read_table(run, "predictions") for run in trained.runs.all())
    assert first.equals(second)


def test_one_labelled_place_is_enough(project, add_places, command, reviewer):
    add_places(project, [{"name": "Roma", "categories": "food"}, {"name": "Luna"}])
    command("train", "city")
    assert reviewer.place(1)["suggestion"]["categories"] == ["food"]


def test_with_nothing_to_learn_from_the_run_fails_and_says_why(project, add_places, command):
    with pytest.raises(CommandError, match="no places yet"):
        command("train", "city")
    add_places(project, [{"name": "Luna"}])
    with pytest.raises(CommandError, match="nothing to learn from"):
        command("train", "city")
    assert (project.runs.get().job.state, active_run(project)) == ("failed", None)


def test_one_run_at_a_time_and_a_cancelled_one_changes_nothing(trained, admin):
    job = admin.post("runs", 202)["job"]["id"]
    admin.post("runs", 409)

    def cancel_at_the_last_stage(stage, done):
        if stage == "scoring":
            admin.post(f"jobs/{job}/cancel", 200)

    with pytest.raises(jobs.Cancelled):
        jobs.execute(job, tasks.execute_run, cancel_at_the_last_stage)
    assert admin.get("runs/active") == {"run": 1}
    admin.post("runs/2/activate", 400)


def test_an_admin_rolls_back_and_old_runs_are_pruned(trained, admin, command, monkeypatch):
    monkeypatch.setattr(services, "RUNS_KEPT", 2)
    command("train", "city")
    admin.post("runs/1/activate", 200)
    assert admin.get("runs/active") == {"run": 1}
    command("train", "city")
    assert [run.folder.exists() for run in trained.runs.order_by("number")] == [False, True, True]
    admin.post("runs/1/activate", 400)


def test_enough_new_decisions_start_a_run(trained, admin, worker):
    admin.client.put("/api/projects/city/runs/automatic/", {"decisions": 2})
    for place, active in enumerate([1, 2, 2]):
        with worker():
            admin.decide(place, "accept")
        assert admin.get("runs/active") == {"run": active}
    assert admin.get("runs/2")["automatic"]


def test_an_automatic_run_that_is_clearly_worse_waits_for_an_admin(trained, admin, worker):
    for place in range(0, 30, 3):
        drawn = {"place": place, "audit": True, "expires_at": timezone.now()}
        trained.claims.create(by=user_named("admin"), **drawn)
        admin.decide(place, "accept")
    pizzerias = trained.functions.get(name="Pizzeria")
    pizzerias.definition["labels"] = [trained.categories.get(name="retail").pk]
    pizzerias.save()
    with worker():
        services.start_run(project=trained, by=None, automatic=True)
    assert audit_labels(trained).height == 10
    assert (admin.get("runs/2")["held_back"], admin.get("runs/active")) == (True, {"run": 1})
    admin.post("runs/2/activate", 200)
    assert admin.get("runs/active") == {"run": 2}


def test_a_run_names_what_it_was_scored_against(trained, admin, command, page_of, tmp_path):
    assert "There is no gold set" in page_of("annotator").get("/projects/city/runs/1/").text
    (tmp_path / "gold.csv").write_text("id,categories\np9,food\np10,health\np11,retail\np12,food\n")
    command("import_labels", "city", tmp_path / "gold.csv", "--as", "gold")
    command("train", "city")
    scores = json.loads(command("report", "city", "model", "--json"))["scores"]
    assert (scores["against"], scores["places"]) == ("gold", 4)
    assert scores["methods"]["outcome"]["accuracy"]["value"] == 0.75
    assert (scores["harm"]["fixed"], scores["harm"]["broken"]) == (3, 0)
    [confusion] = scores["confusions"]
    assert (confusion["truth"]["name"], confusion["predicted"]["name"]) == (
        "retail",
        "accommodation",
    )
    assert scores["title"] in page_of("annotator").get("/projects/city/runs/2/").text

    def compared():
        [on_gold] = admin.get("runs/2/compare/1")["scores"]
        return [run["accuracy"]["value"] for run in on_gold["runs"]]

    assert compared() == [0.75, 0.75]
    ids = dict(trained.categories.values_list("name", "pk"))
    reshaping.merge(trained, ids["retail"], ids["accommodation"])
    assert compared() == [1, 1]
    reshaping.restore(trained, ids["retail"])
    assert compared() == [0.75, 0.75]
    (tmp_path / "gold.csv").write_text("id,categories\np11,accommodation\n")
    command("import_labels", "city", tmp_path / "gold.csv", "--as", "gold")
    assert compared() == [1, 1]


def test_deleted_files_give_a_clear_error_and_retraining_mends_it(trained, admin, command):
    shutil.rmtree(trained.folder)
    assert "Retrain" in admin.client.get("/api/projects/city/places/").json()["detail"]
    command("train", "city")
    assert admin.count(show="open") == SIZE


def test_new_places_are_predicted_by_command_api_and_page(
    trained, command, reviewer, page_of, worker, tmp_path, monkeypatch
):
    (tmp_path / "new.csv").write_text(
        "id,name,phone\n007,Hotel Nord,12\n008,,\n009,Pizzeria Sud,\n"
    )
    (tmp_path / "wide.csv").write_text((tmp_path / "new.csv").read_text(), "utf-16-le")
    options = ("--encoding", "utf-16le", "--output", tmp_path / "out.parquet")
    command("predict", "city", tmp_path / "wide.csv", *options)
    assert pl.read_parquet(tmp_path / "out.parquet").select("id", "categories", "phone").rows() == [
        ("007", ["accommodation"], "12"),
        ("009", ["food"], None),
    ]

    monkeypatch.setattr("labeling.runs.predictions.SECONDS_TO_WAIT", 0)
    with worker():
        asked = reviewer.post("predict", 202, places=[{"name": "Pharmacy Est"}])
    assert reviewer.get(f"predict/{asked['id']}")["results"][0]["categories"] == ["health"]

    page = page_of("reviewer")
    with worker(), (tmp_path / "new.csv").open() as file:
        url = page.post("/projects/city/predict/", {"file": file}).url
    assert "Row 3: it has no name" in page.get(url).text
    assert page_of("admin").get(url).status_code == 404
    assert reviewer.count() == len(town())
