"""Forms that go to the API."""

from datetime import datetime, timedelta

import polars as pl
from playwright.sync_api import expect

from tests.towns import town
from tests.visitor import Visitor


def test_labels_are_imported_as_decisions_and_reverted_by_period(server, visit, tmp_path):
    project = Visitor(server, server.link("owner")).new_project("forms")
    project.finish(project.upload())
    labels = pl.DataFrame(town()).head(2).select("id", categories=pl.lit("retail"))
    labels.write_csv(tmp_path / "labels.csv")
    page = visit("owner")

    page.goto("/projects/forms/gold/import/")
    page.get_by_label("File").set_input_files(tmp_path / "labels.csv")
    page.get_by_placeholder("Optional").fill("A set, which only gold can have")
    page.get_by_role("radio", name="Reviewed").check()
    page.get_by_role("button", name="Import").click()
    expect(page.get_by_text("Reviewed labels imported: 2.")).to_be_visible()

    def revert(start):
        page.get_by_label("From").fill(f"{start:%Y-%m-%dT%H:%M}")
        page.get_by_label("Until").fill(f"{start + timedelta(hours=2):%Y-%m-%dT%H:%M}")
        page.get_by_role("button", name="Revert").click()

    page.goto("/projects/forms/review/progress/")
    page.on("dialog", lambda question: question.accept())
    page.get_by_text("Revert one person's decisions").click()
    revert(datetime.now() - timedelta(days=1))
    expect(page.get_by_text("There was nothing to undo.")).to_be_visible()
    revert(datetime.now() - timedelta(hours=1))
    expect(page.get_by_text("Nobody has decided anything yet.")).to_be_visible()


def test_a_large_file_goes_to_a_job_whose_refusal_keeps_the_form(server, visit, tmp_path):
    project = Visitor(server, server.link("owner")).new_project("large")
    project.finish(project.upload())
    page = visit("owner")
    page.goto("/projects/large/gold/import/")
    page.get_by_placeholder("Optional").fill("Kept")

    def send(category):
        (tmp_path / "labels.csv").write_text("id,categories\n" + f"p0,{category}\n" * 5000)
        page.get_by_label("File").set_input_files(tmp_path / "labels.csv")
        with page.expect_response(lambda response: response.status == 202):
            page.get_by_role("button", name="Import").click()

    send("fodder")
    expect(page.get_by_role("alert")).to_contain_text("no category 'fodder'")
    send("retail")
    expect(page.get_by_role("heading", name="Kept")).to_be_visible()
