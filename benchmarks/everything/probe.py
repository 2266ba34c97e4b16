"""Settings for the processes under measurement, which then report their queries and memory."""

import atexit
import json
import os
import time
from collections.abc import Callable
from contextvars import ContextVar
from pathlib import Path
from typing import Any

from django.db.backends.signals import connection_created

from benchmarks.everything.memory import peak_bytes
from poiweb.settings import *  # noqa: F403
from poiweb.settings import MIDDLEWARE

MIDDLEWARE = [f"{__name__}.middleware", *MIDDLEWARE]
_queries = ContextVar("queries", default=0)


def _count(execute: Callable[..., Any], *arguments: Any) -> Any:
    _queries.set(_queries.get() + 1)
    return execute(*arguments)


def _watch(connection: Any, **_: Any) -> None:
    if _count not in connection.execute_wrappers:
        connection.execute_wrappers.append(_count)


def middleware(view: Callable[[Any], Any]) -> Callable[[Any], Any]:
    def measured(request: Any) -> Any:
        queries, cpu = _queries.get(), time.process_time()
        response = view(request)
        spent = [_queries.get() - queries, time.process_time() - cpu]
        response["X-Probe"] = json.dumps([os.getpid(), *spent])
        return response

    return measured


def _report(path: str) -> None:
    Path(path).write_text(json.dumps([_queries.get(), time.process_time(), peak_bytes()]))


connection_created.connect(_watch)
if report := os.environ.pop("PROBE_REPORT", None):
    atexit.register(_report, report)
