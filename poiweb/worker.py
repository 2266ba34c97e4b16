"""A worker: Celery does the jobs on the main thread, and a second thread keeps watch."""

import logging
import os
import signal
import sys
import tempfile
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager

from celery.worker import state
from django.db import connection

from labeling.jobs import recovery, workers
from poiweb import housekeeping
from poiweb.celery import app

logger = logging.getLogger(__name__)


def work(queue: str) -> None:
    """Runs until a signal comes. Stopping fails the job in hand, which might take hours more."""
    # A container that is started again has its predecessor's host name and process id.
    recovery.bury([workers.this_process()])
    workers.beat(queue)
    scratch = housekeeping.scratch_of(workers.this_process())
    scratch.mkdir(parents=True, exist_ok=True)
    tempfile.tempdir = str(scratch)

    stop = threading.Event()
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda *_: stop.set())

    def keep_watch() -> None:
        while not stop.wait(workers.HEARTBEAT.total_seconds()):
            with _surviving():
                workers.beat(queue)
                scratch.mkdir(parents=True, exist_ok=True)
                if not state.active_requests:
                    recovery.resend(queue)
        with _surviving():
            recovery.bury([workers.this_process()])
        os._exit(0)

    def keep_house() -> None:
        while True:
            with _surviving():
                housekeeping.tidy()
            time.sleep(workers.PRESUMED_DEAD.total_seconds() / 2)

    threading.Thread(target=keep_watch, daemon=True).start()
    if queue == "celery":
        threading.Thread(target=keep_house, daemon=True).start()
    if queue == "gpu" and sys.platform == "linux":
        # Training gives way at once to a web server on the same cores, where people are waiting.
        # It holds for this thread and those that it starts, so the heartbeat keeps its priority.
        os.sched_setscheduler(0, os.SCHED_IDLE, os.sched_param(0))
    # The controller is Celery's worker without its banners and its signal handlers.
    app.WorkController(
        queues=[queue], without_gossip=True, without_mingle=True, without_heartbeat=True
    ).start()


@contextmanager
def _surviving() -> Iterator[None]:
    """The database may be restarted and the disk may fill up. The next round tries again."""
    try:
        yield
    except Exception as error:
        logger.warning("The worker's upkeep failed: %s", error)
        connection.close()
