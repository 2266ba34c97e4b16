"""Processes are killed and files deleted, under one `serve` whose project has an active run."""

import itertools
import os
import re
import shutil
import signal
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import pytest
import requests

from tests.backends import wait_for
from tests.server import Server
from tests.towns import SIZE
from tests.visitor import Visitor, city

pytestmark = pytest.mark.both_databases
PAGES = "places/ functions/ functions/coverage/ gold/ runs/ runs/1/ review/ review/progress/"
PAGES += " cultures/ cultures/equivalences/ predict/ export/ places/import/"


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    with Server(tmp_path_factory.mktemp("killed")) as running:
        yield running


@pytest.fixture(scope="module")
def owner(server):
    return Visitor(server)


@pytest.fixture
def town(owner, request):
    project = owner.new_project(request.node.name[-40:])
    project.finish(project.upload())
    return project


def unpublished_rows(server):
    imports = "SELECT id FROM places_import WHERE version IS NULL"
    [(count,)] = server.rows(f"SELECT count(*) FROM places_placerow WHERE source_id IN ({imports})")
    return count


def is_running(pid):
    state = subprocess.run(["ps", "-o", "stat=", "-p", str(pid)], capture_output=True).stdout
    return state.strip()[:1] not in (b"", b"Z")


def test_people_keep_saving_during_a_large_import_and_a_run(town, server):
    def save_during(job, is_busy):
        saved_meanwhile = 0
        while town.job(job)["state"] in ("queued", "running"):
            was_busy = is_busy()
            town.label(0, seen=town.get("places/0")["decision"])
            saved_meanwhile += bool(was_busy and is_busy())
            time.sleep(0.2)  # a run only gets the time that nobody else wants
        town.finish(job)
        return saved_meanwhile

    run = town.train()
    assert save_during(run, lambda: town.job(run)["state"] == "running")
    assert save_during(town.upload(city(150_000)), lambda: unpublished_rows(server))


def test_an_import_whose_worker_is_killed_fails_visibly_and_leaves_nothing(town, server):
    worker, job = server.worker("celery"), town.upload(city(300_000))
    wait_for(lambda: unpublished_rows(server))
    os.kill(worker, signal.SIGKILL)

    assert "worker stopped" in town.ended(job)["error"]
    assert "worker stopped" in town.page("places/import/").text
    assert town.count() == SIZE
    wait_for(lambda: not unpublished_rows(server))
    assert not list(server.data_dir.glob(f"scratch/*:{worker}"))
    town.finish(town.upload(city(5)))
    assert town.count() == SIZE + 5


def test_a_run_whose_worker_is_killed_is_not_tried_again_and_the_active_one_stays(town, server):
    town.finish(town.train())
    worker, job = server.worker("gpu"), town.train(encoder="lstm", batch_size=1, epochs=500)
    wait_for(lambda: town.job(job)["stage"] == "training")
    town.finish(town.upload())  # which does not wait behind the run
    os.kill(worker, signal.SIGKILL)

    assert "worker stopped" in town.ended(job)["error"]
    assert town.get("runs/active") == {"run": 1}
    assert town.count(show="open") == SIZE
    assert not list(server.data_dir.glob("projects/*/runs/2.*"))
    # The new worker takes jobs in order, so it has had its chance to repeat the killed one.
    town.finish(town.train())
    assert [run["job"]["state"] for run in town.listed("runs")] == ["done", "failed", "done"]


def test_every_acknowledged_decision_outlives_the_server_and_no_child_does(town, server):
    acknowledged, places = [], itertools.count()

    def decide():
        with suppress(requests.RequestException):
            while (place := next(places)) < SIZE:
                town.label(place)
                acknowledged.append(place)

    children = server.children()
    with ThreadPoolExecutor() as pool:
        streams = [pool.submit(decide) for _ in range(4)]
        wait_for(lambda: len(acknowledged) >= 10 or any(one.done() for one in streams))
        server.process.kill()
    wait_for(lambda: not any(map(is_running, children)))
    server.restart()

    assert [one.result() for one in streams] == [None] * 4
    assert set(acknowledged) <= set(town.decided())
    assert len(town.decided()) <= len(acknowledged) + len(streams)


def test_deleted_files_are_rebuilt_or_reported_and_a_retrain_heals_all(town, server):
    town.finish(town.train())
    town.label(1)
    places = town.get("places/1")
    shutil.rmtree(server.data_dir / "projects")
    server.restart()

    assert places["name"] in town.page("places/").text
    assert "Retrain" in town.page().text
    refusal = town.visitor.send("GET", f"/api/projects/{town.slug}/map/")
    assert (refusal.status_code, "Retrain" in refusal.json()["detail"]) == (400, True)
    for path in PAGES.split():
        page = town.page(path)
        assert page.ok or re.search("Retrain to make|Train again", page.text), path

    town.finish(town.train())
    assert (town.decided(), town.count(show="open")) == ([1], SIZE - 1)
    assert all(town.page(path).ok for path in PAGES.replace("runs/1", "runs/2").split())
