"""The Cultures page, its API and its report, on one trained project."""

import json
import re

import polars as pl
import pytest

from labeling.cultures import services
from labeling.gold.sets import drawing
from labeling.projects.reshaping import merge, retire
from labeling.projects.taxonomy import taxonomy_of
from labeling.review.deciding import label_places, record
from labeling.runs.results import active_run
from tests.culture.world import NUMBER, PATH, world

PAGE = "/projects/city/cultures/"
API = f"/api{PAGE}"


def id_of(project, name):
    return taxonomy_of(project).resolve([name])[0]


def key_of(project, culture, source, target):
    return f"{culture}-{id_of(project, source)}-{id_of(project, target)}"


def sees(api, culture, name):
    sides = api.get(f"{API}places/{NUMBER[name]}/").json()
    return next(
        [c["name"] for c in one["categories"]] for one in sides if one["culture"] == culture
    )


def rule(api, key, status):
    assert api.put(f"{API}equivalences/{key}/", {"status": status}).status_code == 204


def add(api, culture, others_say, culture_says):
    body = {"culture": culture, "others_say": others_say, "culture_says": culture_says}
    return api.post(f"{API}equivalences/", body)


def test_the_table_its_cells_and_the_report_tell_the_same_story(city, api_of, page_of, command):
    api = api_of("reviewer")
    report = api.get(API).json()
    assert json.loads(command("report", "city", "cultures", "--json")) == report
    assert "BR  BBQ Joint → Churrascaria (renaming" in command("report", "city", "cultures")

    row = next(row for row in report["table"] if row["category"]["name"] == "Churrascaria")
    assert (row["original"], row["cultures"]["BR"], row["cultures"]["US"]) == (25, 147, 0)
    churrascaria = row["category"]["id"]
    cell = api.get(f"{API}BR/categories/{churrascaria}/").json()
    assert (cell["places"], cell["gained"], cell["lost"]) == (147, 122, 0)
    assert [(t["category"]["name"], t["places"]) for t in cell["elsewhere"]["US"]] == [
        ("BBQ Joint", 147)
    ]

    page = page_of("reviewer")
    html = page.get(PAGE, {"culture": "BR", "category": churrascaria}).text
    assert re.search(r'class="more depth3"><a [^>]+><small>\+122</small> 147', html)
    assert f"culture=BR&amp;category={churrascaria}&amp;show=all" in html
    for stale in ({"culture": "BR", "category": "x"}, {"culture": "ZZ", "category": 1}):
        assert "Show on the map" not in page.get(PAGE, stale).text
    assert "Brazil" in page.get(f"{PAGE}places/{NUMBER['Smoky Barbecue']}/").text
    assert page.get(f"{PAGE}places/999999/").status_code == 404
    listed = page.get(f"{PAGE}equivalences/", {"kind": "renaming", "q": "churr"}).text
    assert listed.count("data-equivalence=") == 1

    # Whoever is annotating a place must not learn its categories here.
    assert cell["examples"] and report["equivalences"][0]["examples"]
    with drawing(
        city, name="All", size=world().height, seed=0, by_country=False, culture="",
        reference_percent=100, overlap=2, gate=0.8,
        guideline_annotators=["reviewer", "annotator"], annotators=["reviewer", "annotator"],
    ):  # fmt: skip
        pass
    assert api.get(f"{API}places/0/").status_code == 404
    assert api.get(f"{API}BR/categories/{churrascaria}/").json()["examples"] == {}
    assert not any(one["examples"] for one in api.get(f"{API}equivalences/").json())


def test_a_ruling_holds_at_once_and_in_later_runs(city, api_of, command):
    api = api_of("reviewer")
    souvlaki = key_of(city, "GR", "Kebab", "Souvlaki")
    assert sees(api, "GR", "Ali Pita") == ["Souvlaki"]

    rule(api, souvlaki, "rejected")
    rule(api, key_of(city, "US", "Café", "Coffee Shop"), "confirmed")
    assert add(api, "France", "Bakery", "Pizza").status_code == 201
    for retrain in (False, True):
        if retrain:
            command("train", "city", "--epochs", 1)
        assert "Souvlaki" not in sees(api, "GR", "Ali Pita")
        assert "Kebab" not in sees(api, "TR", "Plaka Pita")
        run = active_run(city)
        coffee = services.suggestions(run, "US").filter(place=NUMBER["Flore Espresso"])
        assert coffee["confidence"].item() == 1
        assert services.reasons(run, "US", coffee).item().endswith("A reviewer confirmed this.")
        bakeries = pl.col("before").list.contains(id_of(city, "Bakery"))
        assert services.suggestions(run, "FR").filter(bakeries).height == 5 * 24 + 3

    rule(api, souvlaki, "open")
    assert sees(api, "GR", "Ali Pita") == ["Souvlaki"]


def test_an_equivalence_that_makes_no_sense_is_refused(city, api_of):
    api = api_of("reviewer")
    city.categories.filter(name="Meyhane").update(countries=["TR"])
    city.taxonomy_revision += 1
    city.save()
    assert add(api, "FR", "Bakery", "Pizza").status_code == 201
    for asked, status, words in [
        (("FR", "Bakery", "Bakery"), 400, "two different"),
        (("FR", "Bakery", "Tavern"), 400, "no category"),
        (("Atlantis", "Bakery", "Pizza"), 400, "not a country"),
        (("SE", "Bakery", "Pizza"), 400, "too little data"),
        (("FR", "Turkish", "Meyhane"), 400, "does not allow"),
        (("FR", "Bakery", "Kebab"), 409, "already confirmed"),
        (("FR", "Pizza", "Bakery"), 409, "already confirmed"),
    ]:
        answer = add(api, *asked)
        assert (answer.status_code, words in answer.json()["detail"]) == (status, True)
    assert api.put(f"{API}equivalences/FR-0-0/", {"status": "rejected"}).status_code == 404
    assert add(api_of("annotator"), "US", "Bakery", "Pizza").status_code == 403
    assert city.rulings.count() == 1


def test_views_follow_decisions_without_a_new_run(city, api_of):
    api, place = api_of("reviewer"), NUMBER["Corner Bakery"]
    assert sees(api, "BR", "Corner Bakery") == ["Bakery"]
    decision = pl.DataFrame({"place": [place], "categories": [[id_of(city, "BBQ Joint")]]})
    label_places(city, decision, by=city.memberships.get(role="reviewer").user)
    city.refresh_from_db()
    assert sees(api, "BR", "Corner Bakery") == ["Churrascaria"]

    refused = decision.with_columns(
        name=pl.lit("Corner Bakery"),
        action=pl.lit("reject"),
        before="categories",
        suggested=None,
        confidence=None,
        audit=False,
    )
    record(city, refused, by=None, culture="BR")
    assert sees(api, "BR", "Corner Bakery") == ["BBQ Joint"]
    row = next(r for r in api.get(API).json()["table"] if r["category"]["name"] == "BBQ Joint")
    assert (row["original"], row["cultures"]["BR"]) == (123, 1)


def test_retired_places_leave_the_table(city, api_of, command, tmp_path):
    api, fewer = api_of("reviewer"), tmp_path / "fewer.csv"
    world().filter(pl.col("name") != "Gaucho Grill").write_csv(fewer)
    command("import_places", "city", fewer, "--retire-missing")
    report = api.get(API).json()
    row = next(row for row in report["table"] if row["category"]["name"] == "Churrascaria")
    assert (row["original"], row["cultures"]["BR"]) == (24, 146)
    cell = api.get(f"{API}US/categories/{row['category']['id']}/").json()
    assert (cell["lost"], "Gaucho Grill" in cell["examples"].values()) == (24, False)
    renaming = next(one for one in report["equivalences"] if one["culture"] == "BR")
    assert renaming["suggestions"]["US"] == 24


def test_a_project_with_functions_alone_has_cultures(
    project, add_places, page_of, command, tmp_path
):
    add_places(project, world().drop("categories").to_dicts())
    everywhere = {"name": "food", "kind": "pattern", "labels": ["food"], "pattern": " "}
    (tmp_path / "functions.json").write_text(json.dumps([everywhere]))
    command("import_functions", "city", tmp_path / "functions.json")
    command("train", "city", "--epochs", 1)
    command("export", "city", "predictions", "--culture", "PT", "--output", tmp_path / "pt.csv")
    cultures = json.loads(command("report", "city", "cultures", "--json"))["cultures"]
    assert sorted(one["code"] for one in cultures) == ["BR", "FR", "GR", "JP", "PT", "TR", "US"]

    # One function for all countries leaves them nothing to differ in, and the pages say so.
    page = page_of("reviewer")
    assert "No count differs for" in page.get(PAGE).text
    assert "No equivalences for Japan" in page.get(f"{PAGE}equivalences/", {"culture": "JP"}).text


def test_a_missing_view_is_computed_and_a_tiny_culture_says_so(
    city, api_of, page_of, command, worker, tmp_path
):
    assert "Portugal (60 labelled)" in page_of("admin").get(PAGE).text
    assert api_of("reviewer").post(API, {"culture": "PT"}).status_code == 403
    with worker():
        assert api_of("admin").post(API, {"culture": "PT"}).status_code == 202
    assert "PT" in [one["code"] for one in api_of("reviewer").get(API).json()["cultures"]]
    assert "Sweden has too little data" in api_of("admin").post(API, {"culture": "se"}).text

    output, new = tmp_path / "out.csv", tmp_path / "new.csv"
    command("export", "city", "predictions", "--culture", "br", "--output", output)
    assert pl.read_csv(output)["categories"][NUMBER["Smoky Barbecue"]] == PATH["Churrascaria"]
    new.write_text("name,country\nNova Grill,US\n")
    command("predict", "city", new, "--culture", "Brazil", "--output", output)
    assert pl.read_csv(output)["categories"].item() == PATH["Churrascaria"]


@pytest.mark.parametrize("tab", ["", "equivalences/"])
def test_the_page_says_what_to_do_before_there_are_cultures(
    project, add_places, page_of, command, tab
):
    assert "No run yet" in page_of("reviewer").get(PAGE + tab).text
    add_places(project, [{"name": "Café Luna", "country": "VN", "categories": "food"}])
    command("train", "city")
    assert "once 200 of its places" in page_of("reviewer").get(PAGE + tab).text
    assert "No cultures" in command("report", "city", "cultures")


def test_a_taxonomy_names_a_category_in_the_cultures_language(project):
    project.categories.filter(name="food").update(
        names={"ja": "飲食", "pt": "Comida", "pt-br": "Rango"}
    )
    project.taxonomy_revision += 1
    food = id_of(project, "food")
    names = [services.local_name(taxonomy_of(project), food, c) for c in ("JP", "PT", "BR", "FR")]
    assert names == ["飲食", "Comida", "Rango", None]


def test_views_and_rulings_follow_merged_categories(city, api_of, command, tmp_path):
    api = api_of("reviewer")
    assert add(api, "FR", "Bakery", "Pizza").status_code == 201
    for gone, into in [("Souvlaki", "Kebab"), ("Pizza", "Turkish"), ("Ramen", "Sushi")]:
        merge(city, id_of(city, gone), id_of(city, into))
    city.refresh_from_db()
    retire(city, id_of(city, "Churrascaria"))
    city.refresh_from_db()

    assert sees(api, "GR", "Ali Pita") == ["Kebab"]
    assert sees(api, "JP", "La Table du Ramen") == ["Sushi"]
    assert "Churrascaria" not in api.get(API).text
    rule(api, key_of(city, "FR", "Bakery", "Turkish"), "open")
    assert not city.rulings.exists()

    output, new = tmp_path / "out.csv", tmp_path / "new.csv"
    new.write_text("name,country\nNova Pita,US\n")
    command("predict", "city", new, "--culture", "GR", "--output", output)
    assert pl.read_csv(output)["categories"].item() == PATH["Kebab"]
    command("export", "city", "predictions", "--culture", "PT", "--output", output)
    assert pl.read_csv(output)["categories"][NUMBER["Plaka Pita"]] == PATH["Kebab"]
