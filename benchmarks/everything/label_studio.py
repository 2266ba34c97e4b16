"""Label Studio on SQLite, as `label-studio start` runs it, with a sample of the same places."""

import json
import os
import secrets
import subprocess
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl
import requests

from benchmarks.everything.client import turns
from benchmarks.everything.commands import EXPORT, IMPORT, Site
from benchmarks.everything.scenes.review import SEARCH
from tests.backends import free_port, wait_for

SAMPLE = 20_000
# Of the three spellings that it reads for each setting, this prefix outranks the others.
OFFLINE = {
    "LABEL_STUDIO_COLLECT_ANALYTICS": "false",
    "LABEL_STUDIO_SENTRY_DSN": "",
    "LABEL_STUDIO_FRONTEND_SENTRY_DSN": "",
    "LABEL_STUDIO_LATEST_VERSION_CHECK": "false",
    "LABEL_STUDIO_FEATURE_FLAGS_OFFLINE": "true",
}
VIEW = """<View><Text name="name" value="$name"/>
<Choices name="category" toName="name"><Choice value="food"/></Choices></View>"""


@contextmanager
def running(program: Path) -> Iterator[tuple[requests.Session, str]]:
    port, token, session = free_port(), secrets.token_hex(20), requests.Session()
    session.trust_env, url = False, f"http://127.0.0.1:{port}"
    session.headers["Authorization"] = f"Token {token}"
    with tempfile.TemporaryDirectory() as folder, Path(folder, "log").open("w") as log:
        options = (
            f"start --no-browser --internal-host 127.0.0.1 --port {port} --log-level ERROR "
            f"--username bench@example.org --password {token} --user-token {token} "
            "--enable-legacy-api-token"
        )
        process = subprocess.Popen(
            [program.resolve(), *options.split(), "--data-dir", folder],
            env={"PATH": os.environ["PATH"], "HOME": folder, **OFFLINE},
            cwd=folder,
            stdout=log,
            stderr=log,
        )

        def answers() -> bool:
            if process.poll() is not None:
                raise RuntimeError(f"Label Studio ended: {Path(log.name).read_text()[-2000:]}")
            with suppress(requests.ConnectionError):
                return session.get(f"{url}/health").ok
            return False

        try:
            wait_for(answers)
            yield session, url
        finally:
            process.terminate()
            process.wait()


def compare(site: Site, program: Path) -> None:
    places = pl.read_csv(site.inputs / "places.csv", n_rows=SAMPLE)
    scale = site.size / places.height
    scaled = f"{places.height:,} places" if scale > 1 else ""
    with running(program) as (session, url):

        def ask(method: str, path: str, **options: Any) -> tuple[float, requests.Response]:
            start = time.perf_counter()
            response = session.request(method, f"{url}/api/{path}", **options)
            response.raise_for_status()
            return time.perf_counter() - start, response

        id = ask("POST", "projects", json={"title": "Bench", "label_config": VIEW})[1].json()["id"]
        seconds, imported = ask("POST", f"projects/{id}/import", json=places.to_dicts())
        assert imported.json()["task_count"] == places.height
        site.compare("Label Studio: import", seconds * scale, IMPORT, scaled)

        def search(text: str) -> float:
            wanted = {"filter": "filter:tasks:data.name", "operator": "contains", "type": "String"}
            query = {"filters": {"conjunction": "and", "items": [wanted | {"value": text}]}}
            page = {"project": id, "page_size": 50, "query": json.dumps(query)}
            seconds, found = ask("GET", "tasks", params=page)
            assert 0 < found.json()["total"] < places.height
            return seconds

        def next_task() -> float:
            seconds, task = ask("GET", f"projects/{id}/next")
            ask("POST", f"tasks/{task.json()['id']}/annotations", json={"result": []})
            return seconds

        searches = [search(places["name"][n][: 2 + n % 8]) for n in turns()]
        tasks = [next_task() for _ in turns()]
        # Part of a request's cost is fixed, so scaling these would overstate them.
        held = f", with only {places.height:,} places in it" if scaled else ""
        for work, times, ours in (
            ("keyword filter", searches, f"`GET /api/…/places/`, {SEARCH}"),
            ("next task", tasks, "`POST /api/…/queue/`"),
        ):
            site.compare(f"Label Studio: {work}{held}", np.median(times[1:]), ours)
        everything = {"exportType": "CSV", "download_all_tasks": "true"}
        seconds, _ = ask("GET", f"projects/{id}/export", params=everything)
        site.compare("Label Studio: export, CSV", seconds * scale, EXPORT, scaled)
