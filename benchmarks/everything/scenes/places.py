"""Categories and imports. Changing either empties caches, so the next requests are timed too."""

import polars as pl

from benchmarks.everything.client import Client, turns


def _go_on(admin: Client, note: str) -> None:
    admin.get("api/map/", note)
    admin.post("api/functions/preview/", note, **admin.tour.functions[1])


def category_pages(admin: Client) -> None:
    admin.browse("categories/", "api/categories/", "api/categories/tree/")
    admin.browse("categories/mapping/", "api/categories/mapping/")
    admin.browse("places/import/", "api/imports/", "api/imports/1/")


def reshaping(admin: Client) -> None:
    sources = admin.get("api/categories/mapping/", None)
    for n in turns():
        one, other = (admin.post("api/categories/", path=f"food > {n}{x}")["id"] for x in "ab")
        admin.send("PATCH", f"api/categories/{one}/", json={"name": f"renamed {n}"})
        admin.post(f"api/categories/{one}/merge/", into=other)
        admin.send("DELETE", f"api/categories/{other}/")
        admin.post(f"api/categories/{other}/restore/")
        admin.post("api/categories/mapping/", text=sources[n]["text"], categories=["retail"])
    admin.upload("api/categories/tree/", (admin.tour.site.inputs / "taxonomy.csv").read_text())
    _go_on(admin, "after the categories change")


def importing(admin: Client) -> None:
    """A few hundred places are renamed, and one row is rejected."""
    name = pl.when(pl.int_range(pl.len()) > 0).then(pl.col("name") + " 2")
    text = admin.tour.places.with_columns(name).write_csv()
    for _ in turns():
        admin.get(admin.upload("places/import/", text).headers["Location"])
    source = admin.upload("api/imports/", text)
    admin.finish(source["job"]["id"])
    _go_on(admin, "after an import")
    admin.browse(f"api/imports/{source['id']}/rejected/", f"api/imports/{source['id']}/missing/")
    admin.submit(f"places/import/{source['id']}/retire/")
