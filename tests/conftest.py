import io
import json

import polars as pl
import pytest
from django.core.management import call_command
from django.test import Client
from hypothesis import settings as hypothesis_settings
from rest_framework.test import APIClient

from labeling.accounts.services import api_token, user_named
from labeling.places.importing import import_now
from labeling.projects.categories import pelias
from labeling.projects.models import Role
from labeling.projects.services import create_project, set_member
from poiweb.celery import app
from tests.backends import ON_POSTGRESQL
from tests.reviewer import Reviewer
from tests.towns import FUNCTIONS, town

hypothesis_settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
hypothesis_settings.load_profile("seeded")


@pytest.hookimpl(trylast=True)
def pytest_collection_modifyitems(config, items):
    """The pass on PostgreSQL repeats only the tests whose outcome depends on the database."""
    # The slowest go first, so that the processes that share the tests finish together.
    items.sort(key=starts_a_server, reverse=True)

    def depends(item):
        marks = {mark.name for mark in item.iter_markers()}
        fixtures = set(getattr(item, "fixturenames", ()))
        return (marks | fixtures) & {"db", "transactional_db", "django_db", "both_databases"}

    if ON_POSTGRESQL:
        config.hook.pytest_deselected(items=[item for item in items if not depends(item)])
        items[:] = filter(depends, items)


def starts_a_server(item):
    return "browser" in item.path.parts or hasattr(getattr(item, "module", None), "Server")


@pytest.fixture
def project(db):
    """The project `city`, with pelias and the members `admin`, `reviewer` and `annotator`."""
    project = create_project(slug="city", categories=pelias())
    for role in Role:
        set_member(project=project, username=role.value, role=role)
    return project


@pytest.fixture
def add_places(tmp_path):
    """add_places(project, [{"name": "Café Luna", "categories": "food"}, …])"""

    def add(project, rows):
        path = tmp_path / "added.parquet"
        pl.DataFrame(rows, infer_schema_length=None).write_parquet(path)
        return import_now(project, path)

    return add


@pytest.fixture
def page_of(db):
    """page_of("reviewer") is a client that is signed in as that user."""

    def client(username):
        signed_in = Client()
        signed_in.force_login(user_named(username), "django.contrib.auth.backends.ModelBackend")
        return signed_in

    return client


@pytest.fixture
def api_of(db):
    """api_of("reviewer") is a client that sends that user's token, and JSON."""

    def client(username):
        with_token = APIClient(HTTP_AUTHORIZATION=f"Token {api_token(user_named(username))}")
        with_token.default_format = "json"
        return with_token

    return client


@pytest.fixture
def command(db):
    """command("train", "city") runs a command in this process, and gives what it printed."""

    def run(*arguments):
        printed = io.StringIO()
        call_command(*map(str, arguments), stdout=printed, stderr=io.StringIO())
        return printed.getvalue()

    return run


@pytest.fixture
def worker(django_capture_on_commit_callbacks):
    """`with worker(): …` does the tasks that the block queues as it ends, in this process.

    The browser tests are the ones with a real broker and real workers.
    """
    app.conf.update(CELERY_TASK_ALWAYS_EAGER=True, CELERY_TASK_EAGER_PROPAGATES=True)
    yield lambda: django_capture_on_commit_callbacks(execute=True)
    app.conf.update(CELERY_TASK_ALWAYS_EAGER=False)


@pytest.fixture
def trained(project, add_places, command, tmp_path):
    """The project `city` after a run on `town()`, in which every place has a suggestion."""
    add_places(project, town())
    (tmp_path / "functions.json").write_text(json.dumps(FUNCTIONS))
    command("import_functions", "city", tmp_path / "functions.json")
    command("train", "city")
    return project


@pytest.fixture
def reviewer(api_of):
    return Reviewer(api_of("reviewer"))


@pytest.fixture
def admin(api_of):
    return Reviewer(api_of("admin"))
