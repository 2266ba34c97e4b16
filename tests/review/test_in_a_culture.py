import pytest

from labeling.projects.models import Project, Role
from labeling.projects.reshaping import retire
from labeling.projects.services import create_project, set_member
from labeling.projects.taxonomy import taxonomy_of
from labeling.storage import Memo
from tests.culture.world import NUMBER, PATH, world

SMOKY = NUMBER["Smoky Barbecue"]


@pytest.fixture
def brazil(db, add_places, command, reviewer):
    """Smoky Barbecue's categories, locally and in Brazil's view."""
    project = create_project(slug="city")
    set_member(project=project, username="reviewer", role=Role.REVIEWER)
    add_places(project, world().to_dicts())
    command("train", "city", "--epochs", 1, "--cultures", "BR")
    return lambda: [reviewer.get(f"places/{SMOKY}", culture=c)["categories"] for c in ("", "BR")]


def test_a_cultures_decisions_never_touch_or_freeze_the_local_categories(brazil, reviewer):
    accepted = reviewer.decide(SMOKY, "accept", culture="BR")
    seen = reviewer.get(f"places/{SMOKY}", culture="BR")["decision"]
    closed = reviewer.decide(SMOKY, "closed", culture="BR", seen=seen)
    assert brazil() == [[PATH["BBQ Joint"]], [PATH["Churrascaria"]]]
    seen = reviewer.place(SMOKY)["decision"]
    assert (
        "local view"
        in reviewer.decide(SMOKY, "accept", culture="BR", seen=seen, status=400)["detail"]
    )
    reviewer.undo(closed)
    reviewer.undo(accepted)

    reviewer.decide(SMOKY, "reject", culture="BR")
    reviewer.decide(SMOKY, "edit", categories=["Pizza"])
    assert brazil() == [[PATH["Pizza"]]] * 2


def test_a_suggestion_that_changed_after_the_preview_is_not_accepted_with_the_rest(
    brazil, reviewer
):
    preview = reviewer.get("decisions/bulk", culture="BR")
    reviewer.decide(SMOKY, "edit", categories=["Meyhane"])
    shown = {"version": preview["version"], "count": preview["count"]}
    step = reviewer.post("decisions/bulk", action="accept", culture="BR", **shown)
    assert step["size"] == preview["count"] - 1
    assert brazil() == [[PATH["Meyhane"]]] * 2


def test_a_view_that_follows_decisions_equals_one_made_afresh(brazil, reviewer, monkeypatch):
    def suggested():
        places = reviewer.get("places", culture="BR", show="open", limit=500)
        counted = {one["culture"]: one["open"] for one in reviewer.get("progress")["cultures"]}
        assert counted["BR"] == places["count"]
        return places["count"], places["results"]

    reviewer.decide(SMOKY, "edit", categories=["Food"], culture="BR")
    project, decided = Project.objects.get(), suggested()
    retire(project, *taxonomy_of(project).resolve(["Food"]))
    before = suggested()
    assert SMOKY in {row["place"] for row in before[1]} - {row["place"] for row in decided[1]}
    pizzeria = reviewer.get("places", q="pizz", country="US")["results"][0]["place"]
    reviewer.decide(pizzeria, "edit", categories=["BBQ Joint"])
    assert suggested()[0] == before[0] + 1
    reviewer.decide(SMOKY, "edit", categories=["Pizza"])
    assert suggested()[0] == before[0]
    reviewer.decide(SMOKY, "edit", categories=["BBQ Joint"], seen=reviewer.place(SMOKY)["decision"])
    suggested()
    reviewer.decide(pizzeria + 1, "closed")
    waiting = suggested()[0]
    reviewer.decide(pizzeria, "reject", culture="BR")
    assert suggested()[0] == waiting - 1
    seen = reviewer.place(pizzeria)["decision"]
    reviewer.decide(pizzeria, "edit", categories=["BBQ Joint", "Pizza"], seen=seen)
    assert suggested()[0] == waiting
    followed = suggested()
    monkeypatch.setattr("labeling.cultures.services._relabelled", Memo())
    monkeypatch.setattr("labeling.review.suggestions._memos", {False: Memo(), True: Memo()})
    monkeypatch.setattr("labeling.review.board._boards", {False: Memo(), True: Memo()})
    assert suggested() == followed != before
