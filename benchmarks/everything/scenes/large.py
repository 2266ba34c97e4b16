"""Work on a whole table, as the pages ask for it, and the page that each then opens."""

import re

from benchmarks.everything.client import Client
from benchmarks.everything.inputs import GOLD, TEAM
from benchmarks.everything.scenes.review import AUDIT, review_sample

AFTER = "after its job"


def handing_over(admin: Client) -> None:
    _export(admin)
    _gold(admin)
    admin.patiently("api/functions/imports/", files=_file(admin, "functions.json"))
    admin.get("functions/", AFTER)
    admin.patiently("api/categories/tree/", files=_file(admin, "taxonomy.csv"))
    admin.get("api/categories/tree/", AFTER)
    _audit(admin)


def _file(admin: Client, name: str) -> dict[str, tuple[str, bytes]]:
    return {"file": (name, (admin.tour.site.inputs / name).read_bytes())}


def _export(admin: Client) -> None:
    admin.submit("export/", "every place", what="places", format="csv")
    for job in re.findall(r'id="cancel-(\d+)"', admin.get("export/", None).text):
        admin.finish(job)
    for link in re.findall(r'href="(\S+)" download data-start', admin.get("export/", AFTER).text):
        admin.get(link, "every place")


def _gold(admin: Client) -> None:
    for name in TEAM[:2]:
        admin.post("api/members/", None, username=name, role="annotator")
    team = {"guideline_annotators": TEAM[:2], "annotators": TEAM[:2]}
    sample = {"name": "Drawn", "size": min(GOLD, admin.tour.site.size // 10), **team}
    labels = {"kind": "gold", "name": "Handed over"}
    for path, options in (
        ("api/gold/", {"json": sample}),
        ("api/labels/", {"data": labels, "files": _file(admin, "gold.csv")}),
    ):
        pages = f"gold/{admin.patiently(path, **options)['id']}/"
        admin.get(pages, AFTER)
        admin.send("DELETE", f"api/{pages}", None)


def _audit(admin: Client) -> None:
    """An earlier scene may have accepted every suggestion."""
    for step in admin.get("api/steps/", None, limit=500)["results"]:
        if step["bulk"] and not step["undone_at"]:
            admin.post("api/steps/undo/", None, of=step["request"])
    audit = admin.post("api/audits/", None, size=AUDIT, mark=0.5)
    review_sample(admin, audit)
    admin.patiently(f"api/audits/{audit['id']}/accept/")
    admin.get("review/audits/", AFTER)
