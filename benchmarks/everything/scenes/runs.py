"""Runs, predictions, exports and the jobs behind them."""

from benchmarks.everything.client import Client, turns
from benchmarks.everything.inputs import SMALL_COUNTRY, TRANSFORMER


def runs(admin: Client) -> None:
    admin.browse("runs/", "api/runs/", "api/runs/active/", "runs/1/", "api/runs/1/")
    # With itself, to spare a second run: the work is the same.
    admin.browse("runs/1/compare/1/", "api/runs/1/compare/1/", "api/runs/automatic/")
    job = admin.get("api/runs/1/", None)["job"]["id"]
    admin.browse(f"jobs/{job}/", f"api/jobs/{job}/")
    for _ in turns():
        admin.send("PUT", "api/runs/automatic/", json={"decisions": 0})
        admin.submit("runs/automatic/")
        admin.post("api/runs/1/activate/")


def exports(admin: Client) -> None:
    admin.browse("export/")
    admin.get("api/export/places.csv")
    admin.submit("export/", "a workbook", what="functions", format="xlsx")
    [(workbook, job)] = admin.tour.server.rows("SELECT id, job_id FROM exports_exportfile")
    admin.finish(job)
    admin.browse(f"export/files/{workbook}/")


def predictions(admin: Client) -> None:
    admin.browse("predict/")
    places = admin.tour.places.select("name", "country").to_dicts()
    for n in turns():
        asked = admin.post("api/predict/", "one place", places=[places[n]])
        admin.finish(asked["job"]["id"])
    admin.browse(f"predict/{asked['id']}/", f"api/predict/{asked['id']}/")
    admin.browse(f"api/predict/{asked['id']}.csv")


def jobs(admin: Client) -> None:
    """Only starting them is timed. The commands time the work."""
    model = {"kind": "model", "model": TRANSFORMER, "description": "a bakery"}
    started = [
        admin.post("api/runs/")["job"]["id"],
        admin.post("api/cultures/", culture=SMALL_COUNTRY)["id"],
        admin.post("api/functions/scores/", **model)["job"],
    ]
    for job in reversed(started):
        admin.post(f"api/jobs/{job}/cancel/")
