"""The workbench."""

from typing import Any

from benchmarks.everything.client import Client, turns


def _of_kind(admin: Client, kind: str) -> list[dict[str, Any]]:
    """Those of the commonest categories first, which match the most places."""
    return [one for one in admin.tour.functions if one["kind"] == kind]


def previews(admin: Client) -> None:
    for kind in ("keyword", "pattern", "lookup"):
        functions = _of_kind(admin, kind)
        note = "the brands" if kind == "lookup" else f"a {kind} function"
        for n in turns():
            admin.post("api/functions/preview/", note, **functions[n % len(functions)])
    for n in turns():
        admin.post("api/functions/refinements/", **_of_kind(admin, "keyword")[n])
    admin.browse("api/functions/next/")


def function_pages(admin: Client) -> None:
    admin.browse("functions/", "functions/coverage/", "functions/new/", "functions/next/")
    admin.browse("functions/abbreviations/", "api/functions/abbreviations/")
    admin.browse("api/functions/", "api/functions/report/", "api/functions/file/")


def editing(admin: Client) -> None:
    ids = {one["name"]: one["id"] for one in admin.get("api/functions/", None)}
    for n in turns():
        function = _of_kind(admin, "keyword")[n]
        admin.send("DELETE", f"api/functions/{ids[function['name']]}/")
        path = f"functions/{admin.post('api/functions/', **function)['id']}/"
        admin.get(path)
        admin.get(f"api/{path}")
        admin.send("PUT", f"api/{path}", json=function | {"version": 1, "where": "start"})
        admin.send("PATCH", f"api/{path}", json={"version": 2, "enabled": False})
        admin.get(f"api/{path}versions/")
        admin.post(f"api/{path}versions/1/restore/", version=3)
        admin.post("api/functions/preview/", "after a function is saved", **function)
        admin.get("functions/", "after a function is saved")
    for n in turns():
        function = _of_kind(admin, "keyword")[n]
        admin.post("api/functions/labels/", place=n, labels=function["labels"])
        admin.post("api/functions/preview/", "after a decision", **function)
    table = admin.tour.places.select("name", "categories").write_csv()
    for _ in turns():
        admin.upload("api/functions/tables/", table)
    admin.send("POST", "api/functions/file/", json=admin.tour.functions)


def abbreviations(admin: Client) -> None:
    function = _of_kind(admin, "keyword")[0]
    entries = {word[:2]: word for word in function["keywords"]}
    admin.send("PUT", "api/functions/abbreviations/", json={"abbreviations": entries, "version": 0})
    admin.post("api/functions/preview/", "after the abbreviations change", **function)
