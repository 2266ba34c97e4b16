"""axe-core on every page and on what opens over it, in light and dark."""

import re

import polars as pl
import pytest
from axe_playwright_python.base import AXE_SCRIPT
from playwright.sync_api import expect

from tests.culture.world import world
from tests.roles import PUBLIC, ROLES, SIGNED_IN
from tests.visitor import Project, Visitor

HOME = "/projects/axe"
RUN_AXE = """async ([part, options]) => {
  // A page may follow the theme by script, and a fading colour starts its heirs fading in turn.
  for (let calm = 0; calm < 3; calm++) {
    await new Promise(requestAnimationFrame);
    if (document.getAnimations().some((one) => one.playState === "running")) calm = -1;
  }
  return (await axe.run(document.querySelector(part), options)).violations;
}"""
LAPTOP, TABLET = {"width": 1366, "height": 768}, {"width": 820, "height": 1100}
# They answer with a redirect, a file or a part of another page.
NO_PAGES = {
    "healthz",
    "api/schema/",
    "sign-in/<str:secret>/",
    "sign-out/",
    "account/tokens/<int:pk>/revoke/",
    "/jobs/<int:pk>/",
    "/places/import/<int:pk>/retire/",
    "/runs/automatic/",
    "/cultures/places/<int:place>/",
    "/export/files/<int:pk>/",
}
PAGES = sorted(
    route
    for route in {*PUBLIC, *SIGNED_IN, *ROLES} - NO_PAGES
    if route == "api/docs/" or not route.startswith("api/")
)
# What shows that a script or a worker has filled the page.
FILLED = {
    "api/docs/": ".opblock-tag",
    "/cultures/equivalences/": ".equivalences",
    "/functions/<int:pk>/": ".examples",
    "/functions/next/": "#next table",
    "/gold/<int:id>/annotate/": "#task",
    "/gold/<int:id>/adjudicate/": "#task",
    "/predict/<int:pk>/": "table",
    "/review/": "#place h2",
}
# What to click on a page, and the part that this opens.
OPENED = {
    "/review/": [
        (["#show-shortcuts"], "dialog[open]"),
        (["#bulk"], "dialog[open]"),
        (["#start-audit"], "dialog[open]"),
        (["text=In every culture"], "#place:has([aria-label='In each culture'])"),
        (["[data-press=e]", "#place [role=combobox]"], "#place:has([role=option])"),
    ],
    "/review/progress/": [(["summary"], "details[open]")],
    "/functions/<int:pk>/": [
        (["#history"], "dialog[open]"),
        ([".examples .actions button"], "dialog[open]"),
    ],
    "/functions/new/": [(["[value=model]", "#save"], "main:has(#problem:not([hidden]))")],
    "/categories/": [
        (["[role=treeitem]"], "#editor:has(#panel h2)"),
        (["text=Merge into another"], "dialog[open]"),
    ],
    "/cultures/": [([".cultures td a"], "#cell:has(h2)")],
    "/cultures/equivalences/": [(["#open-add"], "dialog[open]")],
    "/runs/": [(["summary"], "details[open]")],
    "api/docs/": [([".opblock-tag", ".opblock-summary-control"], ".opblock:has(.responses-table)")],
}


@pytest.fixture(scope="module")
def urls(server, tmp_path_factory):
    """The URL of each page, in a project where all have something to show."""
    owner = Visitor(server, server.link("owner"))
    owner.api("POST", "projects", json={"slug": "axe"})
    project, places = (
        Project(owner, "axe"),
        world().filter(pl.col("country").is_in(["BR", "FR", "US"])),
    )
    project.finish(project.upload(places))
    function = project.post(
        "functions", name="Bakeries", kind="keyword", keywords=["bakery"], labels=["Bakery"]
    )

    def import_labels(kind, labels):
        file = {"file": ("labels.csv", labels.write_csv())}
        return owner.api("POST", "projects/axe/labels", data={"kind": kind}, files=file)["id"]

    import_labels("gold", places[100:400:10])
    answers = places[105:400:10].with_columns(annotator=pl.lit("one"))
    others = answers.with_columns(
        pl.col("categories").shift(fill_value="Food"), annotator=pl.lit("two")
    )
    disputed = import_labels("annotations", pl.concat([answers, others]))
    project.finish(project.train(epochs=1))

    def invite(username):
        form = {"username": username, "role": "annotator", "add": ""}
        return re.search("/join/.*?/", owner.send("POST", f"{HOME}/members/", data=form).text)[0]

    invitation, team = invite("axe-annotator"), ["owner", "axe-annotator"]
    drawn = project.post("gold", name="Drawn", size=20, guideline_annotators=team, annotators=team)
    project.post("decisions", place=1, action="edit", categories=["Bakery"], seen=None)
    project.post("audits", size=10, mark=0.5, culture="BR")
    upload = {"file": ("more.csv", places.head().write_csv())}
    preview = owner.send("POST", f"{HOME}/places/import/", files=upload)
    prediction = owner.send("POST", f"{HOME}/predict/", data={"name": "Corner Bakery"})

    def url_of(route):
        number = disputed if "/gold/" in route else function["id"] if "/functions/" in route else 1
        return (HOME if route.startswith("/") else "/") + re.sub("<.*?>", str(number), route)

    return {route: url_of(route) for route in PAGES} | {
        "join/<str:secret>/": invitation,
        "/gold/<int:id>/": f"{HOME}/gold/{drawn['id']}/",
        "/gold/<int:id>/annotate/": f"{HOME}/gold/{drawn['id']}/annotate/",
        "/places/import/preview/<int:pk>/": preview.url,
        "/predict/<int:pk>/": prediction.url,
    }


def serious_faults(page, part):
    """A theme changes colours and nothing else, so the dark one needs only the rules on those."""
    found = []
    for theme, rules in (
        ("dark", {"runOnly": ["color-contrast", "link-in-text-block"]}),
        ("light", {}),
    ):
        page.emulate_media(color_scheme=theme)
        violations = page.evaluate(RUN_AXE, [part, {"resultTypes": ["violations"], **rules}])
        found += [
            f"{page.url} in {theme}: {fault['help']}: {node['html'][:200]}"
            for fault in violations
            for node in fault["nodes"]
            if node["impact"] in ("serious", "critical")
        ]
    return found


def test_every_page_is_accessible_and_fits_a_tablet(urls, visit):
    owner, stranger, faults = visit("owner"), visit(link="/sign-in/"), []
    for route in PAGES:
        page = stranger if route in PUBLIC else owner
        page.set_viewport_size(LAPTOP)
        assert page.goto(urls[route]).ok, route
        expect(page.locator(FILLED.get(route, "h1")).first).to_be_visible()
        page.evaluate(AXE_SCRIPT)
        faults += serious_faults(page, "html")
        for clicks, part in OPENED.get(route, []):
            for selector in clicks:
                page.locator(selector).first.click()
            expect(page.locator(part)).to_be_visible()
            faults += serious_faults(page, part)
            page.keyboard.press("Escape")
        page.set_viewport_size(TABLET)
        if page.evaluate("document.documentElement.scrollWidth > innerWidth"):
            faults.append(f"{route} is wider than a tablet")
    assert not faults, "\n".join(faults)
