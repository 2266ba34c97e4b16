from django.contrib.auth.hashers import PBKDF2PasswordHasher
from django.test import Client
from django.utils import timezone

from labeling.accounts import services
from labeling.accounts.models import Token
from poiweb.settings import PASSWORD_HASHERS


def signs_in(path):
    client = Client()
    client.get(path)
    return client.get("/").status_code == 200


def test_a_sign_in_link_works_once_and_not_for_ever(db):
    user = services.user_named("ana")
    path = services.sign_in_path(user)
    assert [signs_in(path), signs_in(path)] == [True, False]
    path = services.sign_in_path(user)
    Token.objects.update(created_at=timezone.now() - services.LINK_LIFETIME)
    assert not signs_in(path)


def test_nobody_has_a_password_until_they_set_one(page_of, client):
    assert not services.owner().has_usable_password()
    password = "correct horse battery"
    page_of("ana").post("/account/", {"new_password1": password, "new_password2": password})
    assert client.post("/sign-in/", {"username": "ana", "password": password}).url == "/"


def test_a_pbkdf2_hash_signs_in_and_becomes_an_argon2id_one(db, settings):
    def sign_in(password):
        return Client().post("/sign-in/", {"username": "ana", "password": password}).status_code

    settings.PASSWORD_HASHERS = PASSWORD_HASHERS
    ana, password = services.user_named("ana"), "correct horse battery"
    ana.password = PBKDF2PasswordHasher().encode(password, "salt", iterations=1000)
    ana.save()
    assert [sign_in("a guess"), sign_in(password)] == [200, 302]
    ana.refresh_from_db()
    assert ana.password.startswith("argon2$argon2id$v=19$m=19456,t=2,p=1$")
    assert [sign_in("a guess"), sign_in(password)] == [200, 302]


def test_a_member_called_owner_does_not_inherit_the_server(db):
    member = services.user_named("owner")
    assert services.owner() == services.owner() != member


def test_a_token_is_stored_hashed_and_stops_working_when_revoked(project, command, client, page_of):
    secret = command("add_member", "city", "ana", "--role", "reviewer", "--token").split()[-1]
    assert secret not in str(Token.objects.values())
    headers = {"Authorization": f"Token {secret}"}
    assert [one["slug"] for one in client.get("/api/projects/", headers=headers).json()] == ["city"]
    assert not signs_in(f"/sign-in/{secret}/")
    page_of("ana").post(f"/account/tokens/{Token.objects.get().pk}/revoke/")
    assert client.get("/api/projects/", headers=headers).status_code == 401


def choose(client, link, password):
    return client.post(link, {"new_password1": password, "new_password2": password})


def test_an_invitation_outlives_a_preview_and_sets_the_password_once(project, api_of, client):
    member = {"username": "ana", "role": "reviewer"}
    link = api_of("admin").post("/api/projects/city/members/", member).json()["invitation"]
    assert "Choose a password" in Client().get(link).text
    assert "too short" in choose(client, link, "abc").text
    choose(client, link, "correct horse battery")
    assert client.get("/projects/city/").status_code == 200
    assert choose(Client(), link, "another good password").url == "/sign-in/"


def test_an_invitation_lapses_when_its_account_joins_another_project(project, api_of, command):
    member = {"username": "ana", "role": "reviewer"}
    link = api_of("admin").post("/api/projects/city/members/", member).json()["invitation"]
    command("create_project", "secret")
    command("add_member", "secret", "ana", "--role", "admin")
    assert Client().get(link).url == "/sign-in/"


def test_only_the_owner_resets_a_used_account_which_ends_its_sessions(project, api_of, page_of):
    session, reset = page_of("reviewer"), "/api/projects/city/members/reviewer/invitation/"
    assert api_of("admin").post(reset).status_code == 403
    link = api_of(services.owner().username).post(reset).json()["invitation"]
    choose(Client(), link, "correct horse battery")
    assert session.get("/").status_code == 302


def test_changing_a_password_takes_the_old_one(db, api_of):
    ana, url = api_of("ana"), "/api/account/password/"
    assert ana.put(url, {"new_password": "correct horse battery"}).status_code == 204
    assert "old_password" in ana.put(url, {"new_password": "another good one"}).json()["fields"]


def test_guessing_a_password_is_throttled_for_that_user_alone(db, api_of, settings):
    def sign_in(username, password):
        return Client().post("/sign-in/", {"username": username, "password": password}).status_code

    for username in ("ana", "bo"):
        api_of(username).put("/api/account/password/", {"new_password": "correct horse battery"})
    for _ in range(settings.AXES_FAILURE_LIMIT):
        sign_in("ana", "a guess")
    assert [sign_in(name, "correct horse battery") for name in ("ana", "bo")] == [429, 302]


def test_an_invitation_lapses_when_the_member_is_removed(project, api_of):
    admin, member = api_of("admin"), {"username": "ana", "role": "reviewer"}
    link = admin.post("/api/projects/city/members/", member).json()["invitation"]
    admin.delete("/api/projects/city/members/ana/")
    assert Client().get(link).url == "/sign-in/"
