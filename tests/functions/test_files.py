import json

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.core.management import CommandError

from labeling.functions import files
from labeling.functions.report import functions_report, functions_text
from labeling.functions.services import abbreviations_of, export_functions
from labeling.projects.categories import pelias
from labeling.projects.services import create_project

FUNCTIONS = [
    {"name": "pagodas", "kind": "keyword", "labels": ["religion"], "keywords": ["chùa", "tịnh xá"]},
    {"name": "wards", "kind": "pattern", "labels": ["government"], "pattern": "^ubnd\\b"},
    {"name": "chains", "kind": "lookup", "table": "brands", "area": [1.0, 2.0, 3.0, 4.0]},
    {"name": "ours", "kind": "lookup", "rows": [{"name": "Sky Bar", "labels": ["nightlife"]}]},
    {"name": "shops", "kind": "model", "labels": ["retail"], "model": "m", "examples": ["Mart"]},
    {"name": "hers", "kind": "crowd", "person": "reviewer", "enabled": False, "notes": "On trial"},
    {"name": "imports", "kind": "crowd", "countries": ["JP"]},
]


@pytest.fixture
def load(city, command, tmp_path):
    def run(content, slug="city"):
        path = tmp_path / "functions.json"
        path.write_bytes(content if isinstance(content, bytes) else json.dumps(content).encode())
        return command("import_functions", slug, path)

    return run


def test_every_kind_is_exported_as_it_was_imported(city, load):
    assert "7 added" in load(FUNCTIONS)
    assert export_functions(city) == FUNCTIONS
    assert "0 added, 0 changed, 7 unchanged" in load(FUNCTIONS)


def test_every_kind_is_listed_and_opens_in_the_editor(city, load, page_of):
    load(FUNCTIONS)
    lines = functions_text(functions_report(city)).splitlines()
    assert lines[0].startswith("7 functions cover 2 of 6 places")
    assert lines[-1].split()[:4] == ["wards", "pattern", "1", "16.7%"]
    browser = page_of("annotator")
    listed = browser.get("/projects/city/functions/?sort=conflict").text
    for function in city.functions.all():
        assert function.name in listed
        assert function.name in browser.get(f"/projects/city/functions/{function.pk}/").text


def test_the_pack_is_offered_where_it_fits_until_it_is_in(city, command, page_of):
    def offered():
        return 'name="pack"' in page_of("admin").get("/projects/city/functions/").text

    assert offered()
    command("import_functions", "city", "--pack", "vi")
    assert not offered()
    assert not files.offers(create_project(slug="bare"), "vi", set())


def test_a_long_list_of_functions_is_paged(city, load, page_of):
    load([FUNCTIONS[0] | {"name": f"pagodas {n:03}"} for n in range(101)])
    first, second = (page_of("admin").get(f"/projects/city/functions/?page={n}").text for n in "12")
    assert "pagodas 100" in second and "pagodas 100" not in first and "?page=2" in first


def test_the_pack_moves_to_another_project_with_its_abbreviations(city, command, load):
    command("import_functions", "city", "--pack", "vi")
    other = create_project(slug="other", categories=pelias())
    load(export_functions(city), "other")
    other.refresh_from_db()
    assert export_functions(other) == export_functions(city)
    assert "ubnd" in abbreviations_of(other)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_file_from_a_windows_editor_is_read(load, encoding):
    assert "1 added" in load(json.dumps(FUNCTIONS[:1], ensure_ascii=False).encode(encoding))


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "not JSON"),
        (b"[" * 100_000, "not JSON"),
        ({"name": "alone"}, "JSON list"),
        ([FUNCTIONS[0], 7], "JSON list"),
        ([FUNCTIONS[0]] * 2, "2 functions named"),
        ([FUNCTIONS[0], FUNCTIONS[1] | {"labels": ["wards"]}], "Function 2 .* no category"),
        ({"functions": FUNCTIONS, "abbreviations": ["tt"]}, "Abbreviations"),
        ({"functions": [], "abbreviations": {"\ud800": "x"}}, "cannot be stored"),
        ({"functions": FUNCTIONS, "abbreviations": {" ": "x"}}, "short and a full form"),
    ],
)
def test_a_bad_file_imports_nothing(city, load, content, cause):
    with pytest.raises(CommandError, match=cause):
        load(content)
    assert not city.functions.exists()


def test_an_annotator_cannot_bring_a_model_in_through_a_file(city, page_of):
    upload = SimpleUploadedFile("f.json", json.dumps(FUNCTIONS).encode())
    refused = page_of("annotator").post("/api/projects/city/functions/imports/", {"file": upload})
    assert "Only an admin" in refused.json()["detail"]
    assert not city.functions.exists()


def test_a_stale_abbreviation_page_keeps_both_lists_in_view(city, page_of):
    url = "/projects/city/functions/abbreviations/"
    page_of("reviewer").post(url, {"text": "univ = university", "version": "0"})
    page = page_of("annotator").post(url, {"text": "rd → road", "version": "0"})
    assert "rd → road" in page.text
    assert "univ = university" in page.text
    assert abbreviations_of(city) == {"univ": "university"}


def test_another_project_skips_the_crowd_functions_of_people_it_lacks(load):
    other = create_project(slug="other", categories=pelias())
    printed = load(FUNCTIONS, "other")
    assert "6 added" in printed and "not members: 1." in printed
    assert export_functions(other) == [one for one in FUNCTIONS if one["name"] != "hers"]


def test_a_file_in_another_encoding_is_read_once_it_is_named(city, command, tmp_path):
    functions = [{"name": "cafés", "kind": "keyword", "labels": ["food"], "keywords": ["café"]}]
    (tmp_path / "f.json").write_text(json.dumps(functions, ensure_ascii=False), "cp1252")
    command("import_functions", "city", tmp_path / "f.json", "--encoding", "latin-1")
    assert export_functions(city) == functions
