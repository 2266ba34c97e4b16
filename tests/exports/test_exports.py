import io
import json

import openpyxl
import polars as pl
import pytest
from django.core.management import CommandError

from labeling.exports.tables import EXPORTS
from labeling.places.importing import import_now
from labeling.places.snapshot import snapshot_of
from labeling.projects.categories import pelias
from labeling.projects.services import create_project
from labeling.projects.taxonomy import taxonomy_of
from labeling.review.deciding import record
from labeling.runs.results import active_run
from labeling.tables.reading import read_table
from labeling.tables.writing import WRITERS
from tests.culture.world import PATH, world
from tests.towns import FUNCTIONS, SIZE

PAGE = "/projects/city/export/"
PLACES = [
    {
        "id": "007",
        "name": '=A, "the"\nfirst',
        "lat": 48.850000381469734,
        "lon": 2.35,
        "categories": "odd|food",
    }
    | {"phone": "+33 1", "geometry": "round"},
    {"id": "2", "name": "B"},
]


def test_everything_is_exported_in_every_format_by_command_and_by_api(
    trained, command, api_of, tmp_path
):
    for kind, rows in {"gold": "p1,health", "reviewed": "p0,retail"}.items():
        (tmp_path / "labels.csv").write_text(f"id,categories\n{rows}\n")
        command("import_labels", "city", tmp_path / "labels.csv", "--as", kind)
    sizes = {"suggestions": SIZE - 2, "queue": SIZE - 2, "changes": 1, "gold": 1, "functions": 3}
    api = api_of("admin")
    for what in EXPORTS:
        for extension in WRITERS:
            written, sent = (tmp_path / f"{name}.{extension}" for name in ("written", "sent"))
            command("export", "city", what, "--output", written)
            sent.write_bytes(api.get(f"/api{PAGE}{what}.{extension}").getvalue())
            tables = [read_table(p, {"name": ()}, required=["name"]).rows for p in (written, sent)]
            assert tables[0].equals(tables[1]), (what, extension)
            assert tables[0].height == sizes.get(what, SIZE), (what, extension)


@pytest.mark.parametrize("extension", WRITERS)
def test_importing_our_own_export_changes_nothing(
    project, add_places, command, tmp_path, extension
):
    add_places(project, [{k: v for k, v in place.items() if k != "geometry"} for place in PLACES])
    command("export", "city", "places", "--output", tmp_path / f"out.{extension}")
    done = import_now(project, tmp_path / f"out.{extension}")
    assert (done.added, done.changed, done.unchanged, done.rejected) == (0, 0, 2, 0)


def test_a_users_own_column_never_takes_the_place_of_ours(project, add_places, command, tmp_path):
    add_places(project, PLACES)
    command("export", "city", "places", "--output", tmp_path / "out.parquet")
    first = pl.read_parquet(tmp_path / "out.parquet").row(0, named=True)
    assert (first["geometry (file)"], first["categories"]) == ("round", ["odd", "food"])


@pytest.mark.parametrize("extension", WRITERS)
def test_an_empty_project_exports_a_valid_file(project, command, tmp_path, extension):
    path = tmp_path / f"out.{extension}"
    assert "Wrote 0 rows" in command("export", "city", "places", "--output", path)
    if extension != "jsonl":
        assert read_table(path, {}, required=[]).rows.is_empty()


def test_functions_exported_as_json_are_imported_by_another_project(project, command, tmp_path):
    (tmp_path / "in.json").write_text(json.dumps(FUNCTIONS))
    command("import_functions", "city", tmp_path / "in.json")
    command("export", "city", "functions", "--output", tmp_path / "out.json")
    create_project(slug="other", categories=pelias())
    assert "3 added" in command("import_functions", "other", tmp_path / "out.json")


def test_an_unknown_format_is_refused_with_the_known_ones(project, command, api_of, tmp_path):
    with pytest.raises(CommandError, match=r"\.csv, \.xlsx"):
        command("export", "city", "places", "--output", tmp_path / "out.shp")
    assert api_of("admin").get(f"/api{PAGE}places.shp").status_code == 400


def test_the_page_streams_text_and_leaves_a_workbook_to_a_worker(
    project, add_places, page_of, worker
):
    add_places(project, PLACES)
    reviewer = page_of("reviewer")
    text = reviewer.post(PAGE, {"what": "places", "format": "jsonl"}, follow=True)
    assert text.streaming and len(text.getvalue().splitlines()) == 2

    with worker():
        reviewer.post(PAGE, {"what": "places", "format": "xlsx"})
        assert "Places as Excel" in reviewer.get(PAGE).text
    url = f"{PAGE}files/{reviewer.get(PAGE).context['file'].pk}/"
    assert openpyxl.load_workbook(io.BytesIO(reviewer.get(url).getvalue())).active.max_row == 3
    assert page_of("admin").get(url).status_code == 404


def test_a_workbook_is_refused_where_the_same_export_would_be(project, page_of, worker):
    reviewer = page_of("reviewer")
    assert reviewer.post(PAGE, {"what": "gold", "format": "xlsx"}).status_code == 403
    with worker():
        reviewer.post(PAGE, {"what": "queue", "format": "xlsx"})
    assert "Train it first" in reviewer.get(PAGE).text


def test_a_worker_writes_a_large_projects_text_and_the_page_downloads_it_once(
    project, add_places, page_of, worker, monkeypatch
):
    monkeypatch.setattr("labeling.jobs.calls.MANY_PLACES", 1)
    add_places(project, PLACES)
    reviewer = page_of("reviewer")
    with worker():
        reviewer.post(PAGE, {"what": "places", "format": "csv"})
    page = reviewer.get(PAGE)
    written = reviewer.get(f"{PAGE}files/{page.context['file'].pk}/").getvalue()
    assert written == reviewer.get(f"/api{PAGE}places.csv").getvalue()
    assert "data-start" in page.text and "data-start" not in reviewer.get(PAGE).text


def test_our_own_export_leaves_mapped_categories_as_they_were_imported(
    project, add_places, command, tmp_path
):
    sources = ["amenity=cafe", "shop=books|odd", "amenity=bar"]
    add_places(project, [{"id": s, "name": "A", "categories": s} for s in sources])
    path = tmp_path / "out.csv"
    command("export", "city", "places", "--output", path)
    path.write_text(path.read_text().replace("nightlife", "health"))
    project.refresh_from_db()
    done = import_now(project, path)
    assert (done.changed, done.unchanged) == (1, 2)
    project.refresh_from_db()
    assert snapshot_of(project).frame["sources"].to_list() == [*sources[:2], "health"]


def test_gold_is_not_exported_before_any_is_frozen(project, command, tmp_path):
    with pytest.raises(CommandError, match="No gold set is frozen"):
        command("export", "city", "gold", "--output", tmp_path / "gold.csv")


def test_a_culture_translates_local_suggestions_unless_it_has_decided(
    db, add_places, command, tmp_path
):
    project = create_project(slug="city")
    wrong = {"name": "Fogo Forte", "country": "BR", "categories": PATH["Pizza"]}
    rows = world().to_dicts()
    add_places(project, [rows[0] | wrong | {"id": f"x{n}"} for n in range(3)] + rows)
    command("train", "city", "--epochs", 1, "--cultures", "US")
    project.refresh_from_db()
    churrascaria, bakery = (taxonomy_of(project).resolve([c]) for c in ("Churrascaria", "Bakery"))
    # What so short a run suggests is chance, so it is told what to suggest.
    path = active_run(project).folder / "suggestions.parquet"
    suggested = pl.DataFrame({"place": [0, 1, 2], "categories": [churrascaria] * 3})
    stored = pl.read_parquet(path).clear()
    suggested = pl.concat([stored, suggested.with_columns(confidence=0.9)], how="diagonal_relaxed")
    suggested.cast(stored.schema).write_parquet(path)
    sets = {"before": [[]] * 2, "categories": [bakery, None], "suggested": [churrascaria] * 2}
    decisions = pl.DataFrame(sets, dict.fromkeys(sets, pl.List(pl.Int32))).with_columns(
        place=pl.Series([1, 2]),
        name=pl.lit(wrong["name"]),
        action=pl.Series(["edit", "reject"]),
        confidence=None,
        audit=False,
    )
    record(project, decisions, by=None, culture="US")

    command("export", "city", "predictions", "--culture", "US", "--output", tmp_path / "p.csv")
    exported = pl.read_csv(tmp_path / "p.csv", infer_schema=False)["categories"]
    assert exported[:3].to_list() == [PATH["BBQ Joint"], PATH["Bakery"], PATH["Churrascaria"]]
