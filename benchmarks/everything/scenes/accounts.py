"""Accounts, members and the pages around a project."""

from benchmarks.everything.client import PASSWORD, Client, turns


def site(admin: Client) -> None:
    admin.browse("/healthz", "/", "/new-project/", "/status/", "/api/status/", "/api/projects/")
    admin.browse("/api/docs/", "/api/schema/", "", "api/", "log/", "api/log/")
    for n in turns():
        admin.post("/api/projects/", slug=f"new{n}", taxonomy="pelias")


def members(admin: Client) -> None:
    for n in turns():
        admin.post("api/members/", username=f"member{n}", role="reviewer")
        admin.post(f"api/members/member{n}/invitation/")
        admin.send("DELETE", f"api/members/member{n}/")
    admin.browse("members/", "api/members/")


def account(admin: Client) -> None:
    member = admin.invite("visitor", "annotator")
    member.browse("/account/")
    for _ in turns():
        member.post("/api/account/tokens/")
        member.post("/api/account/tokens/")
        one, other = member.get("/api/account/tokens/")["results"]
        member.send("DELETE", f"/api/account/tokens/{one['id']}/")
        member.submit(f"/account/tokens/{other['id']}/revoke/")
    for _ in turns():
        passwords = {"old_password": PASSWORD, "new_password": PASSWORD}
        member.send("PUT", "/api/account/password/", json=passwords)
        member.submit("/sign-out/")
        member.get("/sign-in/")
        member.submit("/sign-in/", username="visitor", password=PASSWORD)
