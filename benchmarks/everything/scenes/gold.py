"""Gold sets: the large one that was imported, and a small one from its drawing to its freezing."""

from benchmarks.everything.client import Client, turns
from benchmarks.everything.inputs import GOLD, TEAM


def agreement(admin: Client) -> None:
    [id] = [one["id"] for one in admin.get("api/gold/", None) if "annotations" in one["name"]]
    pages = f"gold/{id}/"
    admin.browse("gold/", "api/gold/", "gold/new/", "gold/import/", pages, f"api/{pages}")
    for page in ("agreement/", "places/", "guidelines/"):
        admin.browse(pages + page, f"api/{pages}{page}")
    admin.browse(f"{pages}adjudicate/")
    for n in turns():
        admin.get(
            f"{pages}places/", "those of two annotators", annotator=[TEAM[0], TEAM[1 + n % 6]]
        )
    for n in turns():
        admin.send("PUT", f"api/{pages}guidelines/", json={"based_on": n, "text": f"Rule {n}."})
    for _ in turns():
        place = f"api/{pages}places/{admin.get(f'api/{pages}dispute/')['case']['number']}/"
        admin.get(place)
        admin.send("PUT", place, json={"categories": ["food"]})
        admin.send("DELETE", place)


def annotating(admin: Client) -> None:
    first, second, third = (admin.invite(name, "annotator") for name in ("a", "b", "c"))
    admin.post("api/members/", None, username="d", role="annotator")
    team = {"guideline_annotators": ["a", "b"], "annotators": ["c"], "overlap": 1}
    size = min(GOLD, admin.tour.site.size // 10)
    large = admin.post("api/gold/", name="Large", size=size, **team)
    admin.send("DELETE", f"api/gold/{large['id']}/")
    small = admin.post("api/gold/", None, name="Small", size=20, reference_percent=50, **team)
    api = f"api/gold/{small['id']}/"

    def answer_all(annotator: Client) -> None:
        task = annotator.post(f"{api}tasks/next/")["task"]
        task = annotator.post(f"{api}tasks/{task['id']}/skip/")["task"]
        while task:
            answer = {"categories": ["food"]}
            task = annotator.send("PUT", f"{api}tasks/{task['id']}/", json=answer)["task"]
            annotator.get(f"{api}tasks/previous/")

    first.browse(f"gold/{small['id']}/annotate/")
    answer_all(first)
    answer_all(second)
    for case in admin.get(f"{api}places/", None, state="agreed")["results"][:3]:
        admin.post(f"{api}places/{case['number']}/example/")
    admin.post(f"{api}main-phase/")
    admin.post(f"{api}annotators/", username="d")
    admin.send("DELETE", f"{api}annotators/d/")
    answer_all(third)
    third.post(f"{api}hand-in/")
    admin.post(f"{api}versions/")
    labels = (admin.tour.site.inputs / "gold.csv").read_text()
    admin.upload("api/labels/", labels, kind="gold", name="Uploaded")
