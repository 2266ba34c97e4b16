"""Workers that are missing or vanish on another machine, and a Redis that forgets."""

import fcntl
import os
import signal
import sqlite3
from contextlib import closing, contextmanager

import pytest

from tests.backends import Redis, wait_for
from tests.server import Server
from tests.towns import SIZE
from tests.visitor import Visitor, city

SEND_AGAIN = """
from labeling.jobs import models, services
services.send(models.Job.objects.get(pk={}))
"""


@pytest.fixture(scope="module")
def redis():
    return Redis()


@pytest.fixture(scope="module")
def server(redis, tmp_path_factory):
    settings = {"REDIS_URL": redis.url, "POIWEB_JOB_TIMEOUT": "10"}
    with Server(tmp_path_factory.mktemp("queue"), "--no-workers", **settings) as running:
        yield running


@pytest.fixture(scope="module")
def owner(server):
    return Visitor(server)


@pytest.fixture
def town(owner, request):
    return owner.new_project(request.node.name[-40:])


@contextmanager
def working(server):
    with server.start("work", "celery") as worker:
        try:
            yield worker
        finally:
            worker.terminate()


def broken(owner):
    return {part["name"] for part in owner.api("GET", "status")["parts"] if not part["ok"]}


def test_with_no_worker_the_page_says_so_and_a_job_delivered_twice_counts_once(town, server, owner):
    job = town.upload()
    assert "No worker is running" in town.page(f"jobs/{job}/").text
    assert broken(owner) == {"Workers for imports and exports", "Workers for training"}
    server.command("shell", "--command", SEND_AGAIN.format(job))

    with working(server):
        town.finish(job)
        town.finish(town.upload(city(1)))  # which was queued after the second message
        assert broken(owner) == {"Workers for training"}
    assert [(one["added"], one["unchanged"]) for one in town.listed("imports")] == [
        (1, 0),
        (SIZE, 0),
    ]
    assert "Workers for imports and exports" in broken(owner)


def test_no_job_is_lost_when_redis_forgets_its_messages_or_is_down(town, server, owner, redis):
    forgotten = town.upload()
    redis.kill()
    assert "Broker" in broken(owner)
    redis.start()
    with working(server):
        town.finish(forgotten)
        redis.kill()
        never_sent = town.upload(city(5))
        redis.start()
        town.finish(never_sent)
    assert (town.count(), len(town.listed("imports"))) == (SIZE + 5, 2)


def test_a_worker_that_freezes_is_missed_then_given_up_and_can_publish_nothing(town, server):
    job = town.upload(city(300_000))
    with working(server) as worker:
        wait_for(lambda: town.job(job)["state"] == "running")
        # Between two writes, or it would take SQLite's lock with it.
        turn = os.open(server.data_dir, os.O_RDONLY)
        fcntl.flock(turn, fcntl.LOCK_EX)
        with closing(sqlite3.connect(server.data_dir / "poiweb.sqlite3", timeout=60)) as database:
            database.execute("BEGIN IMMEDIATE")
            worker.send_signal(signal.SIGSTOP)
            os.waitpid(worker.pid, os.WUNTRACED)
        os.close(turn)
        try:
            wait_for(lambda: "has not answered" in town.job(job)["hindrance"])
            assert "worker stopped" in town.ended(job)["error"]
        finally:
            worker.send_signal(signal.SIGCONT)
        town.finish(town.upload())
    assert (town.job(job)["state"], town.count()) == ("failed", SIZE)
