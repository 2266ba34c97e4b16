"""What a web process keeps in memory follows changes, and says what a new process would."""

import json
import random
from collections import defaultdict

import numpy as np
import polars as pl
import pytest

from labeling.functions import abbreviations, workbench
from labeling.places import snapshot
from labeling.projects import reshaping
from labeling.projects.categories import NewCategory, add_categories, map_source
from labeling.projects.models import Project
from labeling.projects.taxonomy import taxonomy_of
from labeling.review.board import board_of
from labeling.review.listing import describe
from labeling.storage import Memo
from poiweb.warming import warm
from tests.culture.world import PATHS, world

API = "/api/projects/city/"
FUNCTIONS = [
    {"name": "a", "kind": "keyword", "labels": ["Ramen"], "keywords": ["ramen", "rm"]},
    {"name": "b", "kind": "keyword", "labels": ["Sushi"], "keywords": ["sushi"], "exclude": ["pz"]},
    {"name": "c", "kind": "pattern", "labels": ["Pizza"], "pattern": r"\bpizz|1$"},
    {"name": "d", "kind": "lookup", "rows": [{"name": "rm pz", "labels": ["Kebab"]}]},
    {"name": "e", "kind": "crowd", "exclude": ["rm"]},
]
CALLS = """
    map/ places/?show=open&limit=100 places/?culture=BR&show=open cultures/
    functions/report/ categories/tree/ progress/ runs/1/compare/1/
"""


def test_after_any_change_it_answers_as_a_new_process_does(
    project, add_places, command, api_of, tmp_path, monkeypatch, django_capture_on_commit_callbacks
):
    add_categories(project, [NewCategory(path) for path in PATHS])
    places = world().with_columns(id=pl.int_range(pl.len()).cast(pl.String)).to_dicts()
    add_places(project, places)
    (tmp_path / "functions.json").write_text(json.dumps(FUNCTIONS))
    command("import_functions", "city", tmp_path / "functions.json")
    command("train", "city", "--epochs", 1)
    admin, chance = api_of("admin"), random.Random(0)

    def some_category():
        taxonomy = taxonomy_of(project)
        return chance.choice([id for id, path in taxonomy.paths.items() if "food >" in path])

    def path():
        return taxonomy_of(project).paths[some_category()]

    def import_some():
        news = {"name": "rm pz"}, {"categories": path()}, {"lat": 5.0, "lon": 6.0, "phone": "1"}
        rows = [chance.choice(places) | new for new in news]
        add_places(project, [*rows, places[0] | {"id": f"{chance.random()}", "name": "sushi rm"}])

    def respell():
        entries = {"rm": chance.choice(["ramen", "sushi"]), "pz": chance.choice(["pizza", "pz"])}
        abbreviations.replace(project, entries, abbreviations.version_of(project))

    def add_and_use():
        add_categories(project, [NewCategory(new := f"{path()} > {chance.random()}")])
        body = {"place": chance.randrange(len(places)), "action": "edit", "categories": [new]}
        assert admin.post(f"{API}decisions/", body).status_code == 201

    def answers():
        said = [admin.get(API + call) for call in CALLS.split()]
        said += [admin.post(f"{API}functions/preview/", FUNCTIONS[n]) for n in (0, 4)]
        assert [one.text for one in said if one.status_code != 200] == []
        return [one.json() for one in said]

    def answers_afresh():
        empty, update = defaultdict(lambda: Memo(owners=99)), Memo.update
        with monkeypatch.context() as patch:
            patch.setattr(Memo, "update", lambda memo, *given: update(empty[memo], *given))
            return answers()

    changes = [
        *(import_some, import_some, respell, add_and_use),
        lambda: reshaping.change(project, some_category(), name=f"{chance.random()}"),
        lambda: reshaping.change(project, some_category(), parent_id=None),
        lambda: reshaping.change(project, some_category(), countries=["JP"]),
        lambda: reshaping.retire(project, some_category()),
        lambda: map_source(project, places[0]["categories"], [path()]),
    ]
    warm(project, pause=lambda: None)
    before = answers()
    for change in chance.sample(changes, len(changes)):
        with django_capture_on_commit_callbacks(execute=True):
            change()
        now = answers()
        assert now == answers_afresh() != before
        before = now


@pytest.fixture
def shops(project, add_places):
    """Nine shops, of which a second import makes the first a hotel."""
    rows = [{"id": f"{n}", "name": f"Luna {n}", "categories": "retail"} for n in range(9)]
    add_places(project, rows)
    snapshot.snapshot_of(project)
    add_places(project, [rows[0] | {"categories": "accommodation"}])
    return project


def test_a_project_that_others_pushed_out_of_memory_keeps_its_categories(shops, monkeypatch):
    [hotels] = taxonomy_of(shops).resolve(["accommodation"])
    assert np.flatnonzero(board_of(shops).has(hotels)).tolist() == [0]
    monkeypatch.setattr(snapshot, "_snapshots", Memo())
    assert np.flatnonzero(board_of(shops, suggesting=False).has(hotels)).tolist() == [0]


def test_the_next_keyword_does_not_depend_on_the_order_of_imports(shops, add_places, admin):
    admin.get("functions/next")
    for n, category in ((2, "health"), (1, "food")):
        add_places(shops, [{"id": f"{n}", "name": f"Sol {n}", "categories": category}])
        followed = admin.get("functions/next")
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(snapshot, "_snapshots", Memo())
        patch.setattr(workbench, "_imported", Memo())
        assert admin.get("functions/next") == followed
    assert "sol" in [row["keyword"] for row in followed]


def test_a_request_that_a_merge_overtakes_still_answers(shops):
    before = snapshot.snapshot_of(shops)
    board = board_of(shops)
    hotels, food = (taxonomy_of(shops).resolve([name])[0] for name in ("accommodation", "food"))
    admins = Project.objects.get(pk=shops.pk)
    reshaping.merge(admins, hotels, food)
    board.taxonomy = taxonomy_of(admins)

    assert describe(board, np.array([0]))[0]["categories"] == ["food"]
    assert len(workbench.evidence_of(shops, before).imported.label) == 9
    assert workbench.evidence_of(admins, snapshot.snapshot_of(admins)).imported.at(0) == (food,)
