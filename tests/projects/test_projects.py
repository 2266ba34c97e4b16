import pytest
from django.core.management import CommandError

from labeling.accounts.services import user_named
from labeling.projects.forms import ProjectForm
from labeling.projects.models import Role
from labeling.projects.services import create_project, set_member
from labeling.projects.steps import steps_of
from tests.towns import town

MEMBERS = "/api/projects/city/members/"


def test_an_admin_creates_a_project_and_becomes_its_admin(project, api_of):
    assert api_of("reviewer").post("/api/projects/", {"slug": "town"}).status_code == 403
    admin = api_of("admin")
    assert admin.post("/api/projects/", {"slug": "town", "taxonomy": "pelias"}).status_code == 201
    assert len(admin.get("/api/projects/town/categories/").json()) == 15
    assert admin.get("/api/projects/town/members/").json() == [
        {"username": "admin", "role": "admin"}
    ]
    assert [one["slug"] for one in api_of("reviewer").get("/api/projects/").json()] == ["city"]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["create_project", "City"], "already"),
        (["create_project", "my city"], "cannot name a project"),
        (["create_project", "town", "--taxonomy", "nowhere.csv"], "nowhere.csv"),
        (["add_member", "town", "ana", "--role", "admin"], "no project 'town'"),
        (["add_member", "city", "a n a", "--role", "admin"], "cannot be a username"),
        (["add_member", "city", "admin", "--role", "reviewer"], "only admin"),
        (["report", "city", "model"], "Train it first"),
    ],
)
def test_a_command_names_the_cause_of_bad_input(project, command, arguments, cause):
    with pytest.raises(CommandError, match=cause):
        command(*arguments)


def test_an_admin_gets_an_invitation_for_a_new_user_only(project, api_of):
    set_member(project=create_project(slug="other"), username="bo", role=Role.ADMIN)
    admin = api_of("admin")
    assert "invitation" in admin.post(MEMBERS, {"username": "ana", "role": "reviewer"}).json()
    assert "invitation" not in admin.post(MEMBERS, {"username": "Bo", "role": "reviewer"}).json()


def test_a_removed_member_loses_access_at_once(project, api_of):
    reviewer = api_of("reviewer")
    assert api_of("admin").delete(f"{MEMBERS}reviewer/").status_code == 204
    assert reviewer.get("/api/projects/city/").status_code == 404


def test_a_short_name_is_made_from_a_name_in_any_script():
    form = ProjectForm({"name": "Địa điểm Việt Nam", "taxonomy": "data"})
    assert form.is_valid()
    assert form.cleaned_data["slug"] == "dia-diem-viet-nam"


def next_step(project, role=Role.ADMIN):
    project.refresh_from_db()
    return next(step.title for step in steps_of(project, user_named(role), role) if step.next)


def test_the_overview_leads_a_new_project_to_places_and_then_functions(project, add_places):
    assert next_step(project) == "Import places"
    add_places(project, town())
    assert next_step(project) == "Write functions"
    add_places(project, [{"name": "Roma", "categories": "food"}])
    assert next_step(project) == "Train"
    assert next_step(project, Role.ANNOTATOR) == "Write functions"


def test_the_overview_leads_an_annotator_to_the_gold_places_that_wait(project, add_places, admin):
    add_places(project, town())
    team = ["annotator", "reviewer"]
    admin.post("gold", name="Gold", size=40, guideline_annotators=team, annotators=team)
    assert next_step(project, Role.ANNOTATOR) == "Build a gold set"
    assert next_step(project) == "Write functions"


def test_the_overview_leads_a_trained_project_through_review_to_export(trained, admin):
    assert next_step(trained) == "Review suggestions"
    admin.decide_all("accept")
    assert next_step(trained) == "Export"
