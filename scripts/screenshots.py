"""Follows docs/tutorial.md on a new demo, and saves its pictures in docs/images/."""

import io
import tempfile
from pathlib import Path

from PIL import Image
from playwright.sync_api import Page, expect, sync_playwright

from tests.browser.conftest import CHROMIUM, QUIET
from tests.server import Server

IMAGES = Path(__file__).parents[1] / "docs" / "images"
FIRST_RUN_MS = 600_000


def save(page: Page, name: str) -> None:
    page.mouse.move(0, 0)
    page.wait_for_timeout(1500)  # for the map to settle
    picture = Image.open(io.BytesIO(page.screenshot())).convert("RGB")
    # A palette makes the file a third of the size. This method keeps the few pixels of a dot.
    small = picture.quantize(method=Image.Quantize.MAXCOVERAGE, dither=Image.Dither.NONE)
    small.save(IMAGES / f"{name}.png", optimize=True)


def go_to(page: Page, title: str) -> None:
    page.get_by_role("navigation", name="Main").get_by_role("link", name=title, exact=True).click()


def follow_tutorial(page: Page) -> None:
    page.get_by_role("link", name="Demo", exact=True).click()
    expect(page.get_by_text("Run 1 is active")).to_be_visible(timeout=FIRST_RUN_MS)
    save(page, "overview")

    go_to(page, "Review")
    expect(page.locator("#place h2")).to_be_visible()
    page.get_by_label("Country", exact=True).select_option(label="Uruguay")
    page.get_by_label("Kind of change").select_option(label="Replaces a category")
    page.get_by_role("button", name="Fit").click()
    expect(page.locator("#map .dot").nth(20)).to_be_visible()
    save(page, "review")

    go_to(page, "Functions")
    page.get_by_role("link", name="New function").click()
    expect(page.locator("#save")).to_be_enabled()
    page.locator("#keywords").fill("barraca")
    page.get_by_role("combobox", name="Categories to vote for").fill("Hardware")
    page.locator("#labels").get_by_role("option").first.click()
    expect(page.get_by_text("Agrees with")).to_be_visible()
    save(page, "function")
    page.get_by_role("button", name="Save").click()
    expect(page.locator("#state")).to_contain_text("Saved")

    go_to(page, "Cultures")
    page.locator(".cultures td.more a").first.click()
    expect(page.locator("#cell h2")).to_be_visible()
    save(page, "cultures")


def main() -> None:
    expect.set_options(timeout=60_000)
    with (
        tempfile.TemporaryDirectory() as folder,
        # Without tiles, the pictures need no network and hold nobody's cartography.
        Server(folder, "--demo", POIWEB_TILE_URL="") as server,
        sync_playwright() as playwright,
    ):
        browser = playwright.chromium.launch(executable_path=CHROMIUM, args=QUIET)
        page = browser.new_page(viewport={"width": 1440, "height": 760})
        page.goto(server.owner_link)
        follow_tutorial(page)


if __name__ == "__main__":
    main()
