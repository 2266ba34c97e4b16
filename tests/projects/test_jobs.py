import gc

import pytest
from django.utils import timezone

from labeling.jobs import broker, recovery, workers
from labeling.jobs import services as jobs
from labeling.jobs.models import Job
from labeling.jobs.status import hindrance


@pytest.fixture
def job(project):
    return project.jobs.create(title="Work")


def state(job):
    job.refresh_from_db()
    return job.state


def test_a_job_delivered_twice_is_done_once(job):
    done = []
    for _ in range(2):
        jobs.execute(job.pk, lambda job, progress: done.append(job.pk))
    assert (done, state(job)) == ([job.pk], "done")


def test_asking_the_broker_again_and_again_does_not_use_up_its_connections(page_of, project):
    admin = page_of("admin")
    gc.disable()  # a collection would return them too, but a busy server seldom makes one
    try:
        for _ in range(20):
            broker.declare()
        assert "answered in" in admin.get("/status/").text
    finally:
        gc.enable()


def test_a_crash_fails_the_job_without_showing_its_insides(job):
    def crash(job, progress):
        raise KeyError("a secret")

    with pytest.raises(KeyError):
        jobs.execute(job.pk, crash)
    assert state(job) == "failed"
    assert "KeyError" in job.error and "secret" not in job.error


def test_a_job_fails_when_its_worker_ends_or_falls_silent(project):
    ended, silent, alive = (project.jobs.create(title="Work") for _ in range(3))
    jobs.execute(ended.pk, lambda job, progress: recovery.bury([workers.this_process()]))
    for job, since in ((silent, 2 * jobs.PRESUMED_DEAD), (alive, jobs.HEARTBEAT)):
        project.jobs.filter(pk=job.pk).update(state="running", seen_at=timezone.now() - since)
    jobs.fail_silent_jobs(project)
    assert [state(job) for job in (ended, silent, alive)] == ["failed", "failed", "running"]


def test_a_queued_job_says_when_another_has_the_worker(project):
    workers.beat("gpu")
    first, second = (project.jobs.create(title=title, queue="gpu") for title in "ab")
    assert hindrance(second) == ""
    project.jobs.filter(pk=first.pk).update(state=Job.State.RUNNING)
    assert "busy with another job" in hindrance(second)
