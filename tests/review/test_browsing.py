from tests.towns import SIZE


def test_each_filter_selects_what_it_says(trained, reviewer):
    food = trained.categories.get(name="food").pk
    assert reviewer.count(q="LÚNA pizz") == 3
    assert reviewer.count(q="p17") == 1
    assert reviewer.count(q=".*") == 0
    assert reviewer.count(category=food) == 40
    assert reviewer.count(country="Germany") == 20
    assert reviewer.count(function=trained.functions.get(name="Hotel").pk) == 40
    assert (reviewer.count(kind="new"), reviewer.count(kind="replaced")) == (SIZE, 0)
    assert (reviewer.count(min=0.5), reviewer.count(max=0.1)) == (SIZE, 0)
    assert (reviewer.count(chain=0), reviewer.count(change=0), reviewer.count(chain=999)) == (
        3,
        40,
        0,
    )
    assert reviewer.count(located="no") == 1
    assert reviewer.count(area="2.2,48,2.3095,49") == 10
    assert reviewer.count(polygon="2.2,48,2.3045,48,2.3045,49,2.2,49") == 5

    reviewer.decide(0, "edit", categories=["retail"])
    assert reviewer.count(category=food) == 39
    assert reviewer.count(category=trained.categories.get(name="retail").pk, show="decided") == 1


def test_the_map_clusters_from_afar_and_shows_single_places_from_near(trained, reviewer):
    [cluster] = reviewer.get("map", bbox="-180,-90,180,90", zoom=1)["features"]
    assert cluster["properties"] == {"count": SIZE - 1, "shade": "mixed"}
    near = reviewer.get("map", bbox="2.2995,48,2.3005,49", zoom=18, colour="state")
    [place] = near["features"]
    assert place["geometry"] == {"type": "Point", "coordinates": [2.3, 48.85]}
    assert place["properties"] == {
        "count": 1, "shade": "open", "place": 0, "name": "Pizzeria Luna", "category": "food",
    }  # fmt: skip


def test_suggestions_group_by_chain_and_by_change(trained, reviewer):
    chains = reviewer.get("groups", by="chain")["groups"]
    assert [(one["name"], one["count"], one["after"]) for one in chains] == [
        ("Pizzeria Luna", 3, ["food"]),
        ("Pharmacy Luna", 3, ["health"]),
        ("Hotel Luna", 3, ["accommodation"]),
    ]
    for group in reviewer.get("groups", by="change")["groups"]:
        assert reviewer.count(**group["filter"]) == group["count"] == 40


def test_a_suggestion_says_why(trained, reviewer):
    reviewer.decide(3, "edit", categories=["retail"])
    place = reviewer.place(0)
    why = place["why"]
    assert place["columns"] == {"address": "0 Rue Haute"}
    assert [(vote["name"], vote["categories"]) for vote in why["votes"]] == [("Pizzeria", ["food"])]
    assert why["words"] == [{"word": "pizzeria", "category": "food", "places": 40, "share": 1}]
    assert why["similar"] == [{"place": 3, "name": "Pizzeria Luna", "categories": ["retail"]}]


def test_an_annotator_sees_places_but_no_suggestions(trained, api_of):
    found = api_of("annotator").get("/api/projects/city/places/?q=luna").json()
    assert [place["suggestion"] for place in found["results"]] == [None] * 9


def test_a_project_with_no_places_has_an_empty_map_and_queue(project, reviewer):
    assert reviewer.get("map", bbox="0,0,1,1", zoom=3)["features"] == []
    assert reviewer.get("places", q="x") == {"count": 0, "results": []}
    assert reviewer.take(3) == reviewer.get("groups")["groups"] == []


def test_a_bad_box_is_refused(project, api_of):
    for bbox in ("1,2,3", "a,b,c,d", "0,5,1,4", "nan,0,1,1"):
        assert api_of("reviewer").get(f"/api/projects/city/map/?bbox={bbox}").status_code == 400


def test_an_undone_bulk_decision_does_not_crowd_out_similar_places(trained, reviewer, monkeypatch):
    monkeypatch.setattr("labeling.review.similar.NEWEST_COMPARED", 1)
    reviewer.decide(3, "accept")
    reviewer.undo(reviewer.decide_all("accept"))
    assert [one["place"] for one in reviewer.place(0)["why"]["similar"]] == [3]
