import pytest

from labeling.gold.drafts import sweep
from labeling.gold.models import GoldPlace, Task
from labeling.gold.services import scoring_labels
from labeling.projects.taxonomy import taxonomy_of
from tests.gold.team import names, right, shops_as_food


@pytest.fixture
def disputed(main_phase):
    """Everything is answered, and the shops outside the reference are disputed."""
    person = main_phase(gate=0)
    person("cy").finish()
    person("di").finish(shops_as_food)
    return person


def settle_all(reviewer):
    while case := reviewer.get("dispute/")["case"]:
        reviewer.put(f"places/{case['number']}/", categories=right(case["place"]["name"]))


def frozen(project):
    title, labels = scoring_labels(project)
    return title, {place: names(taxonomy_of(project).labels(ids)) for place, ids in labels.rows()}


def test_a_tie_waits_for_an_adjudicator_and_blocks_the_freeze(disputed):
    cases = disputed("reviewer").get("places/", state="disputed")["results"]
    assert cases and all("Shop" in one["place"]["name"] for one in cases)
    assert not any(one["categories"] or one["reference"] for one in cases)
    assert "Adjudicate" in disputed("admin").post("versions/", 409)["detail"]


def test_skipping_goes_round_the_disputes(disputed):
    first = disputed("reviewer").get("dispute/")
    seen = [first["case"]["number"]]
    for _ in range(first["disputed"]):
        seen.append(disputed("reviewer").get("dispute/", after=seen[-1])["case"]["number"])
    assert (len(set(seen)), seen[-1]) == (first["disputed"], seen[0])


def test_the_second_adjudicator_of_a_place_is_told_and_undo_reopens_it(disputed):
    path = f"places/{disputed('reviewer').get('dispute/')['case']['number']}/"
    assert disputed("reviewer").put(path, categories=["retail"])["decided_by"] == "reviewer"
    disputed("admin").put(path, 409, categories=["food"])
    undone = disputed("reviewer").delete(path)
    assert (undone["state"], undone["categories"], undone["decided_by"]) == ("disputed", [], None)
    disputed("reviewer").delete(path, 409)


def test_a_correction_makes_a_new_version_and_leaves_the_old_one(city, disputed):
    settle_all(disputed("reviewer"))
    assert disputed("admin").post("versions/")["places"] == 40
    assert disputed("admin").post("versions/")["number"] == 1
    title, first = frozen(city)
    changed, left_out = list(first)[:2]
    disputed("reviewer").put(f"places/{changed}/", categories=["health"], correct=True)
    disputed("reviewer").put(f"places/{left_out}/", categories=[], correct=True)
    assert frozen(city) == ("Main set, version 1", first)

    assert disputed("admin").post("versions/")["changed"] == 2
    title, second = frozen(city)
    assert (title, second[changed], left_out in second) == (
        "Main set, version 2",
        ["health"],
        False,
    )
    assert len(disputed.set.versions.get(number=1).labels) == 40


def test_every_figure_leads_to_as_many_places_as_it_rests_on(disputed):
    reviewer = disputed("reviewer")
    figures = reviewer.get("agreement/")
    [confusion] = figures["confusions"]
    leads = [
        (figures, {"compared": True}),
        (confusion, {"category": [one["id"] for one in confusion["categories"]]}),
        *((one, {"annotator": one["annotators"]}) for one in figures["pairs"]),
        *((one, {"category": one["category"]["id"]}) for one in figures["categories"]),
        *((one["now"], {"measured": one["annotator"]}) for one in figures["standings"]),
    ]
    assert len(leads) == 13
    for figure, query in leads:
        assert reviewer.get("places/", **query)["count"] == figure["places"], query
    differing = reviewer.get("places/", annotator=["cy", "di"], differ=True)["count"]
    assert differing == reviewer.get("places/", q="SHOP")["count"] == confusion["places"]


def test_guidelines_keep_every_version_and_refuse_a_stale_save(draw):
    person = draw()
    section = {"category": "food", "text": "Serves meals.", "examples": ["Phở Thìn"]}
    person("reviewer").put("guidelines/", based_on=0, text="Read the name.", sections=[section])
    person("admin").put("guidelines/", 409, based_on=0, text="Mine")
    person("admin").put("guidelines/", 400, based_on=1, sections=[section, section])
    person("admin").put("guidelines/", based_on=1, text="Look at the map.")
    assert person("ana").post("tasks/next/")["guidelines"] == 2
    assert person("ana").get("guidelines/")["text"] == "Look at the map."
    assert person("ana").get("guidelines/", version=1)["sections"][0]["examples"] == ["Phở Thìn"]


def test_an_example_is_shown_to_all_and_so_measures_nobody(city, main_phase):
    person = main_phase()
    case = person("reviewer").get("places/", state="agreed")["results"][0]
    person("reviewer").post(f"places/{case['number']}/example/")
    person("reviewer").post(f"places/{case['number']}/example/", 409)
    [section] = person("cy").get("guidelines/")["sections"]
    assert (section["category"], section["examples"]) == (
        *case["categories"],
        [case["place"]["name"]],
    )
    assert [person(name).finish()["answered"] for name in ("cy", "di")] == [39, 39]
    person("admin").post("versions/")
    assert case["number"] not in frozen(city)[1]


def test_the_gate_keeps_its_last_reference_label(main_phase):
    reviewer = main_phase(reference_percent=1)("reviewer")
    [case] = reviewer.get("places/", state="agreed")["results"]
    reviewer.post(f"places/{case['number']}/example/", 409)
    reviewer.put(f"places/{case['number']}/", 409, categories=[], correct=True)
    assert reviewer.get(f"places/{case['number']}/") == case


def test_a_set_is_deleted_with_all_of_its_answers(disputed):
    assert Task.objects.exists()
    disputed("admin").delete("", 204)
    disputed("admin").get("", 404)
    sweep()
    assert not Task.objects.exists() and not GoldPlace.objects.exists()
