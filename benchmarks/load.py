"""Annotators and reviewers who each act once a second during a retrain, on a server of its own.

    python -m benchmarks.load osm_places.parquet [--places 750000] [--postgresql]

An annotator's action saves an answer and gets the next task. A reviewer's saves a decision, and
every fourth takes four more places with their evidence, as the page does. An action is timed from
the moment that it was due, so a server that falls behind cannot hide it. The load ends five
seconds after the run is published, or after `--seconds`. The places are those of
`benchmarks.review`.
"""

import argparse
import http.client
import json
import sys
import tempfile
import time
import uuid
from collections import Counter, defaultdict
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from random import Random
from threading import Event
from typing import Any

import numpy as np

from benchmarks.review import make_places
from tests.server import Server
from tests.visitor import Project, Visitor

TARGET_MS = 300
BATCH, RESERVE = 4, 2  # as in static/review/desk.js
random = Random(0)
ANSWERS = ["amenity=cafe", "amenity=restaurant", "shop=bakery"]
MEMBERS = """
from labeling.accounts.services import api_token, user_named
from labeling.projects.services import set_member
for name in {}:
    set_member(project=Project.objects.get(), username=name, role=name.split("-")[0])
    print(api_token(user_named(name)))
"""


class Person:
    def __init__(self, server: Server, token: str) -> None:
        self.connection = http.client.HTTPConnection("127.0.0.1", server.port, timeout=60)
        self.headers = {"Authorization": f"Token {token}", "Content-Type": "application/json"}
        self.seconds: dict[str, list[float]] = defaultdict(list)
        self.acknowledged: list[int] = []
        self.errors: list[str] = []

    def ask(self, title: str, method: str, path: str, body: Any = None) -> Any:
        start, data = time.perf_counter(), None if body is None else json.dumps(body).encode()
        self.connection.request(method, f"/api/projects/bench/{path}/", data, self.headers)
        response = self.connection.getresponse()
        text = response.read()
        self.seconds[title].append(time.perf_counter() - start)
        if response.status >= 300:
            raise OSError(f"{title}: {response.status} {text[:200]!r}")
        return json.loads(text)

    def begin(self) -> None:
        raise NotImplementedError

    def act(self) -> None:
        raise NotImplementedError

    def work(self, start: float, seconds: int, stop: Event) -> None:
        self.seconds.clear()
        self.connection.close()  # the server may have given up on it by now
        for due in start + np.arange(seconds):
            if stop.wait(max(due - time.perf_counter(), 0)):
                return
            try:
                self.act()
            except (OSError, http.client.HTTPException) as error:
                self.errors.append(str(error))
                self.connection.close()
            self.seconds["whole actions"].append(time.perf_counter() - due)


class Annotator(Person):
    def begin(self) -> None:
        self.task = self.ask("", "POST", "gold/1/tasks/next")["task"]

    def act(self) -> None:
        id, answer = self.task["id"], ANSWERS[len(self.task["place"]["name"]) % len(ANSWERS)]
        work = self.ask("answer and next", "PUT", f"gold/1/tasks/{id}", {"categories": [answer]})
        self.acknowledged.append(id)
        self.task = work["task"]


class Reviewer(Person):
    def begin(self) -> None:
        self.ahead: list[Any] = []
        self.top_up()
        del self.ahead[random.randrange(BATCH) + 1 :]  # real reviewers are not in step

    def top_up(self) -> None:
        if len(self.ahead) < RESERVE:
            body = {"count": BATCH, "evidence": True}
            self.ahead += self.ask("next places, with evidence", "POST", "queue", body)["results"]

    def act(self) -> None:
        place = self.ahead.pop(0)
        number, suggestion = place["place"], place["suggestion"]
        action = {"action": "edit", "categories": ANSWERS[:1]}
        if suggestion:
            action = {"action": "accept", "suggested": suggestion["categories"]}
        body = {"place": number, "request": str(uuid.uuid4()), **action}
        self.ask("decision", "POST", "decisions", body)
        self.acknowledged.append(number)
        self.top_up()


def gather(server: Server, project: Project, count: int, seconds: int) -> list[Person]:
    """Half of them annotate a gold set, whose guideline phase two others have finished."""
    annotators = [f"annotator-{n}" for n in range(count // 2 + 2)]
    names = annotators + [f"reviewer-{n}" for n in range(count - count // 2)]
    tokens = server.command("shell", "-v", 0, "--command", MEMBERS.format(names)).split()
    people = [
        (Annotator if name in annotators else Reviewer)(server, token)
        for name, token in zip(names, tokens, strict=True)
    ]
    team = {"guideline_annotators": annotators[:2], "annotators": annotators[2:]}
    size = len(annotators) * seconds // 2 + 100
    project.post("gold", name="Load", size=size, reference_percent=1, gate=0, **team)
    for pioneer in people[:2]:
        pioneer.begin()
        while pioneer.task:
            pioneer.act()
    project.post("gold/1/main-phase")
    for person in people[2:]:
        person.begin()
    return people[2:]


def stored(server: Server) -> dict[type[Person], Counter[int]]:
    queries = {
        Annotator: "SELECT id FROM gold_task WHERE state = 'answered'",
        Reviewer: "SELECT place FROM review_decision",
    }
    return {kind: Counter(row[0] for row in server.rows(query)) for kind, query in queries.items()}


def measure(server: Server, project: Project, people: list[Person], seconds: int) -> bool:
    before, job, stop = stored(server), project.train(), Event()
    start = time.perf_counter() + 1
    with ThreadPoolExecutor(len(people)) as pool:
        shifts = [
            pool.submit(person.work, start + offset, seconds, stop)
            for person, offset in zip(
                people, np.random.default_rng(0).random(len(people)), strict=True
            )
        ]
        try:
            while time.perf_counter() < start + seconds and not project.job(job)["error"]:
                if project.job(job)["state"] == "done":
                    time.sleep(5)
                    break
                time.sleep(1)
        finally:
            stop.set()
    for shift in shifts:
        shift.result()
    run = project.job(job)
    print(f"{len(people)} people for {time.perf_counter() - start:.0f} s; the run: {run['state']}")

    lost = doubled = 0
    for kind, after in stored(server).items():
        told = {id for person in people if type(person) is kind for id in person.acknowledged}
        saved = after - before[kind]
        lost += len(told - set(saved))
        doubled += (saved - Counter(told)).total()
    errors = [error for person in people for error in person.errors]
    errors += filter(None, [run["error"]])
    print(f"{len(errors)} errors, {lost} answers lost, {doubled} doubled", *errors[:3], sep="\n")
    return report(people) <= TARGET_MS and not (errors or lost or doubled)


def report(people: list[Person]) -> float:
    """Gives the p95 of whole actions."""
    p95 = {}
    for title in sorted({title for person in people for title in person.seconds}):
        ms = np.array([one for person in people for one in person.seconds[title]]) * 1000
        median, p95[title] = np.percentile(ms, [50, 95])
        times = f"median {median:.0f} ms, p95 {p95[title]:.0f} ms, slowest {ms.max():.0f} ms"
        print(f"{title}: {times} ({len(ms):,})")
    return float(p95["whole actions"])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("source", type=Path)
    parser.add_argument("--places", type=int, default=750_000)
    parser.add_argument("--people", type=int, default=50)
    parser.add_argument("--seconds", type=int, default=120)
    parser.add_argument("--web-processes", type=int, default=2)
    parser.add_argument("--postgresql", action="store_true", help="with Redis; both are started")
    parser.add_argument("--backup", type=Path, help="keeps the trained project for another time")
    options = parser.parse_args()

    with tempfile.TemporaryDirectory() as folder:
        processes = f"--web-processes={options.web_processes}"
        server = Server(Path(folder) / "data", processes, team=options.postgresql)
        if options.backup and options.backup.exists():
            server.command("restore", options.backup)
        else:
            make_places(options.source, options.places).write_parquet(f"{folder}/places.parquet")
            server.command("migrate")
            server.command("create_project", "bench")
            server.command("import_places", "bench", f"{folder}/places.parquet")
            server.command("train", "bench", "--epochs", 1, "--cultures", "JP")
            if options.backup:
                server.command("backup", options.backup)
        with server:
            project = Project(Visitor(server), "bench")
            print(
                f"{project.count():,} places on {'PostgreSQL' if options.postgresql else 'SQLite'}"
            )
            people = gather(server, project, options.people, options.seconds)
            if not measure(server, project, people, options.seconds):
                sys.exit(f"The target is missed: no error, and p95 within {TARGET_MS} ms.")


if __name__ == "__main__":
    main()
