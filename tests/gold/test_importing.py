import json
import random

import pytest
from django.core.management import CommandError

from labeling.gold.report import agreement_report, agreement_text
from labeling.gold.services import gold_places, scoring_labels
from labeling.projects.taxonomy import taxonomy_of
from labeling.review.ledger import reviewed_labels

ANNOTATIONS = """id,categories,annotator
p0,food,a
p0,food,b
p1,retail,a
p1,retail|food,b
p2,religion,a
p2,food,b
p3,food,c
"""


@pytest.fixture
def load(city, command, tmp_path):
    def run(text, kind, *options):
        (tmp_path / "labels.csv").write_text(text)
        printed = command("import_labels", "city", tmp_path / "labels.csv", "--as", kind, *options)
        city.refresh_from_db()
        return printed

    return run


def paths(project, labels):
    return dict(labels.select("place", taxonomy_of(project).as_paths(labels["categories"])).rows())


def test_each_gold_file_that_changes_a_label_makes_a_version(city, load):
    load("id,categories\np0,food\np1,food\n", "gold")
    assert "version 1" in load("id,categories\np1,food\n", "gold")
    load("id,categories\np1,retail\np2,religion\n", "gold")
    title, labels = scoring_labels(city)
    assert title == "Imported gold, version 2"
    assert paths(city, labels) == {0: ["food"], 1: ["retail"], 2: ["religion"]}
    assert gold_places(city).tolist() == [0, 1, 2]


def test_a_set_for_a_culture_scores_only_that_culture(city, load):
    load("id,categories\np0,food\n", "gold", "--culture", "jp")
    assert scoring_labels(city) is None
    assert scoring_labels(city, "JP")[0] == "Imported gold for Japan, version 1"


def test_reviewed_labels_are_decisions_and_not_gold(city, load):
    load("id,categories\np0,food\n", "reviewed")
    assert paths(city, reviewed_labels(city)) == {0: ["food"]}
    assert len(gold_places(city)) == 0


def test_annotations_count_in_agreement_at_once(city, load, command):
    load(ANNOTATIONS, "annotations")
    report = json.loads(command("report", "city", "agreement", "--json"))
    f1, kappa = pytest.approx(4 / 7), pytest.approx(1 / 7)
    assert report["pairs"] == [{"annotators": ["a", "b"], "places": 3, "f1": f1, "kappa": kappa}]
    assert report["alpha"] == report["sets"][0]["alpha"] == pytest.approx(7 / 32)
    assert "a and b: F1 0.571, kappa 0.143 on 3 places" in command("report", "city", "agreement")
    assert scoring_labels(city) is None


def test_a_later_file_replaces_an_annotators_answer(city, load):
    load(ANNOTATIONS, "annotations")
    load("id,categories,annotator\np1,retail,b\np2,religion,b\n", "annotations")
    assert agreement_report(city)["alpha"] == 1
    assert not city.gold_sets.get().places.exclude(state="agreed").exists()


@pytest.mark.parametrize("kind", ["gold", "annotations"])
def test_files_one_after_another_leave_what_their_last_word_would(city, load, kind):
    def as_file(labels):
        rows = "".join(f"p{place},{label},{who}\n" for (place, who), label in labels.items())
        return "id,categories,annotator\n" + rows

    def stored(name):
        places = city.gold_sets.get(name=name).places
        rows = places.values_list("place", "state", "categories", "tasks__categories")
        return list(rows.order_by("place", "tasks__annotator__name"))

    lots, last, people = random.Random(1), {}, "a" if kind == "gold" else "abc"
    for _ in range(3):
        keys = [(lots.randrange(20), lots.choice(people)) for _ in range(25)]
        labels = {key: lots.choice(["food", "food|retail"]) for key in keys}
        load(as_file(labels), kind, "--set", "In parts")
        last |= labels
    load(as_file(last), kind, "--set", "At once")
    assert stored("In parts") == stored("At once")


def test_gold_that_could_not_be_frozen_is_not_saved(city, load):
    load(ANNOTATIONS, "annotations")
    with pytest.raises(CommandError, match="disputed places first"):
        load("id,categories\np1,food\np9,food\n", "gold", "--set", "Imported annotations")
    assert gold_places(city).tolist() == [0, 1, 2, 3]


def test_a_project_with_no_annotations_has_an_empty_report(city):
    report = agreement_report(city)
    assert (report["pairs"], report["alpha"]) == ([], None)
    assert agreement_text(report).startswith("No two annotators")


@pytest.mark.parametrize(
    ("text", "arguments", "cause"),
    [
        ("id,categories\np0,food\n", ["annotations"], "annotator"),
        ("id,categories\nq0,food\n", ["gold"], "no place with the id 'q0'"),
        ("id,categories\np0,food\n", ["reviewed", "--culture", "JP"], "no culture"),
        ("id,categories\np0,food\n", ["gold", "--set", "Main set"], "annotated here"),
        (f"id,categories,annotator\np0,food,{'x' * 151}\n", ["annotations"], "150 characters"),
    ],
)
def test_a_bad_file_leaves_nothing_behind(city, draw, load, text, arguments, cause):
    draw()
    with pytest.raises(CommandError, match=cause):
        load(text, *arguments)
    assert city.gold_sets.count() == 1


def test_an_admin_imports_through_the_api_and_every_page_shows_it(city, api_of, page_of, tmp_path):
    crowd = "".join(f"p4,food,<i>{n}</i>\n" for n in range(21))
    (tmp_path / "labels.csv").write_text(ANNOTATIONS + crowd)
    with (tmp_path / "labels.csv").open("rb") as file:
        upload = {"file": file, "kind": "annotations"}
        made = api_of("admin").post("/api/projects/city/labels/", upload, format="multipart")
    assert made.status_code == 201
    for page in ("", "guidelines/", "agreement/", "places/", "adjudicate/"):
        response = page_of("admin").get(f"/projects/city/gold/{made.json()['id']}/{page}")
        assert response.status_code == 200
        assert "<i>" not in response.text


def test_labels_in_another_encoding_are_read_once_it_is_named(city, command, api_of, tmp_path):
    path = tmp_path / "labels.csv"
    path.write_text("id,categories,note\np0,food,café\n", "cp1252")
    command("import_labels", "city", path, "--as", "reviewed", "--encoding", "latin-1")
    path.write_text("id,categories,note\np1,retail,café\n", "cp1252")
    with path.open("rb") as file:
        data = {"file": file, "kind": "reviewed", "encoding": "latin-1"}
        api_of("admin").post("/api/projects/city/labels/", data, format="multipart")
    city.refresh_from_db()
    assert paths(city, reviewed_labels(city)) == {0: ["food"], 1: ["retail"]}
