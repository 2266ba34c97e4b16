"""A PostgreSQL and a Redis of the tests' own, in temporary folders and on free loopback ports."""

import atexit
import os
import shutil
import socket
import subprocess
import tempfile
import time
import uuid
from functools import cache
from pathlib import Path

import psycopg
import pytest

# `make test-postgresql` sets it.
ON_POSTGRESQL = os.environ.get("POIWEB_TEST_ON") == "postgresql"
PATIENCE_SECONDS = 300


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


def wait_for(condition):
    """Gives the first true answer. Generous: tests check what happens, and benchmarks how fast."""
    deadline = time.monotonic() + PATIENCE_SECONDS
    while not (answer := condition()):
        assert time.monotonic() < deadline, "It never happened."
        time.sleep(0.1)
    return answer


def lacking(what):
    if os.environ.get("CI"):
        pytest.fail(f"CI skips nothing, and there is no {what}.")
    pytest.skip(f"Skipped: there is no {what}.")


def program(name):
    # Debian keeps PostgreSQL's server off the PATH.
    folders = [*os.get_exec_path(), *sorted(Path("/usr/lib/postgresql").glob("*/bin"))[::-1]]
    return shutil.which(name, path=os.pathsep.join(map(str, folders))) or lacking(f"{name} on PATH")


def temporary_folder():
    folder = tempfile.mkdtemp(prefix="poiweb-tests-")
    atexit.register(shutil.rmtree, folder, ignore_errors=True)
    return folder


class Postgres:
    def __init__(self):
        self.folder, self.port = temporary_folder(), free_port()
        self.user = "nobody" if os.geteuid() == 0 else None  # it refuses to run as root
        if self.user:
            shutil.chown(self.folder, self.user)
        self._run("initdb", "--username=poiweb", "--auth=trust", "--encoding=UTF8", "--no-sync")
        self.control("start")
        atexit.register(self.control, "stop")

    def control(self, action):
        options = f"-p {self.port} -h 127.0.0.1 -k {self.folder} -c fsync=off"
        self._run("pg_ctl", action, "--wait", "--mode=fast", "--log=log", "-o", options)

    def new_database(self, name):
        with psycopg.connect(self._url("postgres"), autocommit=True) as connection:
            connection.execute(f"CREATE DATABASE {name}")
        return self._url(name)

    def _url(self, name):
        return f"postgresql://poiweb@127.0.0.1:{self.port}/{name}"

    def _run(self, name, *arguments):
        command = [program(name), f"--pgdata={self.folder}/data", *arguments]
        subprocess.run(
            command, user=self.user, cwd=self.folder, check=True, stdout=subprocess.DEVNULL
        )


class Redis:
    """It saves nothing, so a restart loses every message."""

    def __init__(self):
        self.folder, self.port = temporary_folder(), free_port()
        self.url = f"redis://127.0.0.1:{self.port}/0"
        self.start()
        atexit.register(self.kill)

    def start(self):
        options = ["--port", str(self.port), "--bind", "127.0.0.1", "--save", ""]
        self.process = subprocess.Popen(
            [program("redis-server"), *options], cwd=self.folder, stdout=subprocess.DEVNULL
        )
        wait_for(self._listens)

    def kill(self):
        self.process.kill()
        self.process.wait()

    def _listens(self):
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", self.port)) == 0


postgres = cache(Postgres)


@cache
def team_urls(data_dir):
    """The same database and broker for as long as a data folder is used."""
    database = postgres().new_database(f"poiweb_{uuid.uuid4().hex}")
    return {"DATABASE_URL": database, "REDIS_URL": Redis().url}


def without_installation(environment):
    """Never the database, the broker or the settings of a real installation."""
    return {
        name: value
        for name, value in environment.items()
        if name not in ("DATABASE_URL", "REDIS_URL")
        and not name.startswith(("CELERY_", "POIWEB_", "GRANIAN_"))
    }
