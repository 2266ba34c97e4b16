"""A signed-in browser that times its requests, and knows which URLs it has not asked for."""

import json
import re
import time
from collections.abc import Iterator
from typing import Any
from urllib.parse import urlsplit

import polars as pl
import requests
from django.urls import resolve

from benchmarks.everything.commands import SLUG, Site
from benchmarks.everything.memory import forget_peak, peak_bytes
from benchmarks.everything.results import Result
from labeling.jobs.calls import ASYNC
from tests.server import Server
from tests.test_access import API, PAGE, methods_of, routes

MOST_TURNS, FEWEST_TURNS, SECONDS_A_CALL = 21, 3, 2
PASSWORD = "only for this benchmark"


def turns() -> Iterator[int]:
    """Repeats a call, and a slow one less often."""
    end = time.monotonic() + SECONDS_A_CALL
    for turn in range(MOST_TURNS):
        if turn < FEWEST_TURNS or time.monotonic() < end:
            yield turn


class Tour:
    """What all clients of one server have measured, and the inputs that they draw on."""

    def __init__(self, site: Site, server: Server) -> None:
        self.site, self.server = site, server
        self.functions = json.loads((site.inputs / "functions.json").read_text())
        self.places = pl.read_csv(site.inputs / "places.csv", n_rows=800).drop_nulls()[::-1]
        self.pending: dict[str, Result] = {}
        self.asked: set[tuple[str, str]] = set()
        self.web_process: int | None = None

    def record(self, title: str, seconds: float, response: requests.Response) -> None:
        self.web_process, queries, cpu = json.loads(response.headers["X-Probe"])
        result = self.pending.setdefault(title, Result("calls", self.site.size, title))
        result.seconds.append(seconds)
        result.cpu.append(cpu)
        result.queries.append(queries)
        result.peak = max(result.peak, peak_bytes(self.web_process))

    def save(self) -> None:
        for result in self.pending.values():
            self.site.results.add(result)
        self.pending.clear()

    def left_out(self) -> list[str]:
        """An API call counts for each of its methods, and a page once."""
        missing = []
        for route, view in routes():
            asked = {method.lower() for method, one in self.asked if one == route}
            if hasattr(view, "cls"):
                missing += [f"{m.upper()} {route}" for m in methods_of(view) if m not in asked]
            elif not asked:
                missing.append(route)
        return missing


class Client:
    """A path starts with / for the site, with api/ for the project's API, or else is its page."""

    def __init__(self, tour: Tour) -> None:
        self.tour, self.session = tour, requests.Session()
        self.session.trust_env = False

    def send(self, method: str, path: str, note: str | None = "", **options: Any) -> Any:
        """Gives the JSON, or else the response. A note tells uses of a URL apart: None, untimed."""
        if path.startswith("api/"):
            path = f"/api/projects/{SLUG}/{path.removeprefix('api/')}"
        elif not path.startswith(("/", "http")):
            path = f"/projects/{SLUG}/{path}"
        path, tour = urlsplit(path).path, self.tour
        headers = {"X-CSRFToken": self.session.cookies.get("csrftoken", "")} | options.pop(
            "headers", {}
        )
        if tour.web_process:
            forget_peak(tour.web_process)
        start = time.perf_counter()
        response = self.session.request(
            method, tour.server.url + path, headers=headers, allow_redirects=False, **options
        )
        seconds = time.perf_counter() - start
        if not response.ok:
            raise RuntimeError(f"{method} {path}: {response.status_code} {response.text[:300]}")
        if note is not None:
            route = resolve(path).route
            short = re.sub(r"<\w+:", "<", route.replace(API, "api/…/").replace(PAGE, "…/"))
            tour.asked.add((method, route))
            tour.record(f"`{method} /{short}`" + (note and f", {note}"), seconds, response)
        is_json = response.headers.get("Content-Type") == "application/json"
        return response.json() if is_json else response

    def get(self, path: str, note: str | None = "", **query: Any) -> Any:
        return self.send("GET", path, note, params=query)

    def post(self, path: str, note: str | None = "", /, **body: Any) -> Any:
        return self.send("POST", path, note, json=body)

    def submit(self, path: str, note: str | None = "", /, **fields: Any) -> Any:
        return self.send("POST", path, note, data=fields)

    def upload(self, path: str, text: str, note: str | None = "", /, **fields: Any) -> Any:
        return self.send("POST", path, note, data=fields, files={"file": ("table.csv", text)})

    def browse(self, *paths: str) -> None:
        for path in paths:
            for _ in turns():
                self.get(path)

    def patiently(self, path: str, **options: Any) -> Any:
        """Posts as a page does, which lets the server hand large work to a job."""
        answer = self.send("POST", path, "from its page", headers={"Prefer": ASYNC}, **options)
        return self.finish(answer["id"]) if "state" in answer else answer

    def finish(self, job: int) -> Any:
        while (found := self.get(f"api/jobs/{job}/", None))["state"] in ("queued", "running"):
            time.sleep(0.1)
        if found["state"] != "done":
            raise RuntimeError(f"A job did not finish: {found}")
        return found["result"]

    def invite(self, username: str, role: str) -> "Client":
        link = self.post("api/members/", None, username=username, role=role)["invitation"]
        member = Client(self.tour)
        member.get(link)
        member.submit(link, new_password1=PASSWORD, new_password2=PASSWORD)
        return member
