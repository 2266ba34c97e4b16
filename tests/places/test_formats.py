"""One small file of each format and publisher, written as its specification has it."""

import json

import osmium
import polars as pl
import pytest
import shapely
import xlsxwriter

from labeling.places.parsing import read_places
from modeling.errors import InputError

# A horseshoe, whose centre lies outside it.
HORSESHOE = [(0, 0), (3, 0), (3, 3), (2, 3), (2, 1), (1, 1), (1, 3), (0, 3), (0, 0)]
POINT = shapely.Point(2.35, 48.85)


def feature(geometry, **properties):
    return {"type": "Feature", "geometry": geometry, "properties": properties}


def collection(*features):
    return {"type": "FeatureCollection", "features": features}


def lies_in_horseshoe(place):
    return shapely.Polygon(HORSESHOE).contains(shapely.Point(place["lon"], place["lat"]))


ROWS = [
    {"id": 1, "name": "A", "categories": ["x", "y"]},
    {"id": "02", "name": "B", "a": {"b": 1.5}},
]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.json", ROWS),
        ("a.json", {"count": 2, "links": [{"a": 1}], "results": ROWS}),
        ("a.json", {"name": "Our export", "shops": ROWS}),
        ("a.json", "\n".join(map(json.dumps, ROWS))),
        ("a.jsonl", "\n\n".join(map(json.dumps, ROWS))),
    ],
)
def test_json_holds_its_rows_in_any_of_the_usual_ways(read, name, content):
    places = read(name, content).places.select("id", "name", "sources", "other:a")
    assert places.rows() == [("1", "A", "x|y", None), ("02", "B", "", '{"b":1.5}')]


def test_a_key_that_first_appears_late_is_still_a_column(read, small_pieces):
    rows = [*({"name": f"n{n}"} for n in range(6)), {"name": "late", "Category": "food"}]
    assert read("a.json", rows).places["sources"].to_list() == [""] * 6 + ["food"]


def test_a_bad_line_of_json_is_rejected_and_the_rest_is_read(read):
    lines = '{"id":1,"name":"A\\u0000\\ud800"}\n{oops\n[1]\n{"id":"1","name":"B"}\n'
    parsed = read("a.jsonl", lines)
    assert parsed.places["name"].to_list() == ["A?"]
    assert parsed.rejects.select("row", "cause").rows() == [
        (2, "it is not JSON"),
        (3, "it is not a JSON object"),
        (4, "row 1 has the same id"),
    ]


def test_geojson_shapes_become_a_point_on_them(read):
    parsed = read(
        "a.geojson",
        collection(
            feature({"type": "Point", "coordinates": [2.35, 48.85, 30]}, name="P") | {"id": 7},
            feature({"type": "Polygon", "coordinates": [HORSESHOE]}, name="Park"),
            feature({"type": "LineString", "coordinates": [[0, 5], [1, 5], [1, 9]]}, name="Pier"),
            feature(None, name="Nowhere"),
            feature({"type": "Polygon", "coordinates": "none"}, name="Broken"),
        ),
    )
    point, park, pier, nowhere = parsed.places.to_dicts()
    assert (point["id"], point["lat"], point["lon"]) == ("7", 48.85, 2.35)
    assert lies_in_horseshoe(park)
    assert (pier["lon"], pier["lat"], nowhere["lat"]) == (1, 5, None)
    assert parsed.rejects["cause"].to_list() == ["its geometry cannot be read"]


def test_a_shape_outranks_stale_columns_unless_it_is_projected(read):
    content = "name,lat,lon,WKT\nMoved,1,1,POINT (2 3)\nMetres,4,5,POINT (391000 5820000)\n"
    assert read("a.csv", content).places.select("lat", "lon").rows() == [(3, 2), (4, 5)]


@pytest.mark.parametrize("shape", [POINT.wkb, {"x": 2.35, "y": 48.85}, [{"x": 2.35, "y": 48.85}]])
def test_geoparquet_names_its_geometry_which_may_be_wkb_or_geoarrow(tmp_path, shape):
    path, geo = tmp_path / "a.parquet", json.dumps({"primary_column": "outline"})
    pl.DataFrame([{"name": "A", "outline": shape}]).write_parquet(path, metadata={"geo": geo})
    assert read_places(path).places.drop("id").rows() == [("A", 48.85, 2.35)]


def test_parquet_columns_of_any_type_become_text(read):
    rows = [{"id": 7.0, "name": b"Caf\xc3\xa9", "open": True, "n": [1, 2], "s": {"b": b"\xff"}}]
    assert read("a.parquet", pl.DataFrame(rows)).places.row(0) == (
        "7", "Café", "true", "1|2", '{"b":"ff"}',
    )  # fmt: skip


def test_a_workbook_is_read_from_the_sheet_with_the_header_as_its_cells_show(tmp_path):
    with xlsxwriter.Workbook(tmp_path / "a.xlsx") as book:
        book.add_worksheet("Read me").write(0, 0, "Made in March")
        sheet = book.add_worksheet("Places")
        sheet.write(0, 1, "Our places")
        sheet.write_row(2, 1, ["ID", "Name", "Latitude", "Longitude"])
        sheet.write(4, 1, 7, book.add_format({"num_format": "000"}))
        sheet.write_row(4, 2, [1664, 48.85, "2,35"])
        sheet.write_row(5, 1, [8, None, 1, 1])
    parsed = read_places(tmp_path / "a.xlsx")
    assert parsed.places.rows() == [("007", "1664", 48.85, 2.35)]
    assert parsed.rejects["row"].to_list() == [6, 7]


OVERTURE = {
    "main": {"categories": {"main": "ramen_restaurant", "alternate": ["bar", "cafe"]}},
    "primary": {"categories": {"primary": "ramen_restaurant", "alternate": ["bar", "cafe"]}},
    "taxonomy": {
        "taxonomy": {
            "primary": "ramen_restaurant",
            "hierarchy": ["food_and_drink", "ramen_restaurant"],
            "alternates": ["bar", "cafe"],
        }
    },
}


@pytest.mark.parametrize("schema", OVERTURE)
@pytest.mark.parametrize("name", ["a.parquet", "a.geojson"])
def test_overture_reads_alike_in_every_schema(read, schema, name):
    row = {
        "id": "08f",
        "names": {"primary": 'Ramen "Ō"'},
        "addresses": [{"freeform": "1 Rue Haute", "locality": "Paris", "country": "FR"}],
        "sources": [{"dataset": "meta"}],
        "phones": ["+331"],
        **OVERTURE[schema],
    }
    content = pl.DataFrame([row | {"geometry": POINT.wkb}])
    if name == "a.geojson":
        content = collection(feature(POINT.__geo_interface__, **row))
    assert read(name, content).places.to_dicts() == [
        {"id": "08f", "name": 'Ramen "Ō"', "lat": 48.85, "lon": 2.35, "country": "FR"}
        | {"sources": "ramen_restaurant|bar|cafe", "other:address": "1 Rue Haute, Paris"}
        | {"other:phones": "+331"}
    ]


def test_overture_may_be_flattened_by_a_query_or_from_its_first_releases(read):
    flat = [{"names.primary": "Luna", "categories.primary": "cafe"}]
    early = [{"names": {"common": [{"value": "Luna"}]}, "categories": {"main": "cafe"}}]
    own_name = [{"name": "Luna", "categories": {"primary": "cafe"}}]
    own_category = [{"names": {"primary": "Luna"}, "category": "cafe"}]
    own_categories = [{"names": {"primary": "Luna"}, "categories": ["cafe"]}]
    for rows in (flat, early, own_name, own_category, own_categories):
        places = read("a.parquet", pl.DataFrame(rows)).places
        assert places.select("name", "sources").rows() == [("Luna", "cafe")]


def test_foursquare_keeps_its_paths_whose_names_may_hold_commas(read):
    labels = ["Dining and Drinking > Cafe, Coffee, and Tea House > Café", "Retail > Bookstore"]
    row = {"fsq_place_id": "4b", "name": "Luna", "latitude": 48.85, "longitude": 2.35}
    header = ",".join([*row, "fsq_category_labels"])
    for name, content in [
        ("a.parquet", pl.DataFrame([row | {"fsq_category_labels": labels}])),
        ("a.csv", f'{header}\n4b,Luna,48.85,2.35,"[{labels[0]}, {labels[1]}]"\n'),
        ("a.csv", f"{header}\n4b,Luna,48.85,2.35,\"['{labels[0]}', {labels[1]}]\"\n"),
    ]:
        assert read(name, content).places.rows() == [("4b", "Luna", 48.85, 2.35, "|".join(labels))]


CAFE = {"name": "Luna", "amenity": "cafe", "cuisine": "pizza; cake", "opening_hours": "24/7"}
PARK = {"name": "Park", "leisure": "park"}
CORNERS = list(range(10, 18))


def test_a_pbf_gives_its_nodes_ways_and_relations_that_are_places(tmp_path):
    Node, Way, Relation = (getattr(osmium.osm.mutable, k) for k in ("Node", "Way", "Relation"))
    with osmium.SimpleWriter(tmp_path / "a.osm.pbf") as writer:
        writer.add_node(Node(id=1, location=(2.35, 48.85), tags=CAFE))
        writer.add_node(Node(id=2, location=(2, 48), tags={"amenity": "bench"}))
        for id, corner in zip(CORNERS, HORSESHOE, strict=False):
            writer.add_node(Node(id=id, location=corner))
        writer.add_way(Way(id=1, nodes=[*CORNERS, 10], tags=PARK))
        writer.add_way(Way(id=2, nodes=CORNERS[:4], tags={"name": "Road", "highway": "primary"}))
        writer.add_way(Way(id=3, nodes=[*CORNERS[3:], 10]))
        members = [("w", 2, "outer"), ("w", 3, "outer"), ("w", 99, "inner")]
        writer.add_relation(Relation(id=1, members=members, tags=PARK))
    parsed = read_places(tmp_path / "a.osm.pbf")
    cafe, way, relation = parsed.places.to_dicts()
    assert [one["id"] for one in (cafe, way, relation)] == ["node/1", "way/1", "relation/1"]
    assert cafe["sources"] == "amenity=cafe|cuisine=pizza|cuisine=cake"
    assert (cafe["lat"], cafe["opening_hours"]) == (48.85, "24/7")
    assert json.loads(cafe["other:tags"]) == CAFE
    assert lies_in_horseshoe(way) and lies_in_horseshoe(relation)
    assert parsed.rejects.select("id", "cause").rows() == [("node/2", "it has no name")]


def test_overpass_places_a_way_by_its_centre_its_geometry_or_nodes_that_follow(read):
    corners = [{"lon": x, "lat": y} for x, y in HORSESHOE]
    elements = [
        {"type": "way", "id": 1, "center": {"lat": 0.5, "lon": 0.5}, "tags": PARK},
        {"type": "way", "id": 2, "geometry": corners, "tags": PARK},
        {"type": "way", "id": 3, "nodes": [*CORNERS, 10], "tags": PARK},
        {"type": "relation", "id": 3, "members": [{"type": "way", "ref": 3}], "tags": PARK},
        *({"type": "node", "id": id, **at} for id, at in zip(CORNERS, corners, strict=False)),
    ]
    parsed = read("a.json", {"version": 0.6, "elements": elements})
    assert [lies_in_horseshoe(place) for place in parsed.places.to_dicts()] == [True] * 4
    assert parsed.rejects.is_empty()


@pytest.mark.parametrize(
    ("name", "content"),
    [
        (
            "a.csv",
            "@type\t@id\tname\tamenity\tcuisine\tshop\nnode\t1\tLuna\tcafe\tpizza;cake\tno\n",
        ),
        ("a.geojson", collection(feature(None, **CAFE, **{"@id": "node/1"}))),
        ("a.geojson", collection(feature(None, type="node", id=1, tags=CAFE))),
        ("a.json", [{"osm_id": "node/1", **CAFE}]),
        (
            "a.json",
            [{"id": "node/1", "other_tags": ",".join(f'"{k}"=>"{v}"' for k, v in CAFE.items())}],
        ),
    ],
)
def test_tags_become_categories_however_an_export_holds_them(read, name, content):
    assert read(name, content).places.select("id", "name", "sources").rows() == [
        ("node/1", "Luna", "amenity=cafe|cuisine=pizza|cuisine=cake")
    ]


@pytest.mark.parametrize(
    "name", ["a.parquet", "a.xlsx", "a.osm.pbf", "a.json", "a.jsonl", "a.geojson", "a.shp"]
)
def test_a_file_that_is_not_what_its_name_says_is_refused(read, name):
    with pytest.raises(InputError):
        read(name, "name\nLuna\n")


def test_faulty_json_is_quoted_where_it_goes_wrong(read):
    with pytest.raises(InputError, match=r"not JSON near .*NaN"):
        read("a.json", '[{"name": "Café", "lat": NaN}]')


def test_columns_that_only_share_a_name_with_tags_are_not_read_as_tags(read):
    places = read("a.json", [{"name": "A", "office": "North Wing", "tags": {"vip": 1}}]).places
    assert places.columns == ["name", "other:office", "other:tags", "id"]
