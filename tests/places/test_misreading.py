"""Files that could be read wrongly without a word."""

import openpyxl
import pytest

from labeling.places.parsing import read_places
from modeling.errors import InputError


def features(*properties):
    point = {"type": "Point", "coordinates": [105.85, 21.03]}
    return {
        "features": [{"type": "Feature", "properties": p, "geometry": point} for p in properties]
    }


@pytest.mark.parametrize("names", [['"Best pho', "B", 'Pizza 12"', "E"], ['"Joe\'s" Bar', "B"]])
def test_a_quotation_mark_in_an_unquoted_tsv_is_text(read, names):
    content = "id\tname\n" + "".join(f"{id}\t{name}\n" for id, name in enumerate(names))
    assert read("a.tsv", content).places["name"].to_list() == names


@pytest.mark.parametrize(
    ("content", "names"),
    [
        ('id\tname\n1\t"The ""Ox"""\n2\t"a\nb"\n', ['The "Ox"', "a\nb"]),
        ("Title,Places of Hanoi\nCountry,Vietnam\nname,address\nA,x\n", ["A"]),
        ("title,kind\nA,country\nB,x\n", ["A", "B"]),
        ("id,name\n1,A\nid,name\n2,B\n\ufeffid,name\n3,C", ["A", "B", "C"]),
        ("name,note\nA\nB", ["A", "B"]),
    ],
    ids=["excel's quotes", "title", "alias", "joined files", "short rows"],
)
def test_the_rows_below_the_header_are_the_places(read, content, names):
    parsed = read("a.csv", content)
    assert (parsed.places["name"].to_list(), parsed.rejects.height) == (names, 0)


def test_latin_1_names_an_encoding(read):
    assert read("a.csv", b"name\nCaf\xe9\n", encoding="latin-1").places["name"][0] == "Café"


def test_one_category_tag_leaves_a_file_openstreetmaps(read):
    content = features(
        {"name": "A", "shop": "tea"}, {"name": "B", "tourism": "hotel", "category": 3}
    )
    assert read("a.json", content).places["sources"].to_list() == ["shop=tea", "tourism=hotel"]


def test_a_filled_category_column_outranks_tags(read):
    assert read("a.csv", "name,amenity,category\nA,cafe,food\n").places["sources"][0] == "food"


def test_an_embassy_is_not_in_the_country_that_it_stands_for(read):
    places = read("a.json", features({"name": "A", "amenity": "embassy", "country": "FR"})).places
    assert "country" not in places
    assert places["other:country (tag)"][0] == "FR"


def test_features_with_openstreetmaps_ids_may_have_any_number_of_keys(read):
    many = ({"id": f"node/{i}", "name": "A", "shop": "tea", f"k{i}": "yes"} for i in range(600))
    places = read("a.json", features(*many)).places
    assert places.select("id", "name", "sources").row(599) == ("node/599", "A", "shop=tea")


def test_a_feature_is_known_by_its_shape_when_its_type_is_misspelt(read):
    point = {"type": "Point", "coordinates": [2.35, 48.85]}
    content = [{"type": "feature", "geometry": point, "properties": {"name": "A"}}]
    assert read("a.json", content).places.select("name", "lat").rows() == [("A", 48.85)]


def test_a_category_that_is_an_object_gives_its_name(read):
    content = [{"name": "A", "categories": [{"id": 1, "name": "Tea, Coffee"}, {"title": "Bar"}]}]
    assert read("a.json", content).places["sources"][0] == "Tea, Coffee|Bar"


def test_every_sheet_with_the_header_is_read_and_the_rows_of_others_are_rejected(tmp_path):
    book = openpyxl.Workbook()
    sheets = {
        "North": [["id", "name"], [1, "A"]],
        "Notes": [["Made in March"]],
        "East": [["Phone", "Name", "ID"], ["112", "C", 3], []],
        "South": [["Name", "ID"], ["B", 2]],
        "Far down": [*[[]] * 40, ["D"]],
    }
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
    book.save(tmp_path / "a.xlsx")
    parsed = read_places(tmp_path / "a.xlsx")
    assert parsed.places.rows() == [("1", "A"), ("2", "B")]
    assert parsed.rejects.select("cause", "id", "name").rows() == [
        ("its sheet 'Notes' has other columns than 'North'", None, None),
        ("its sheet 'East' has other columns than 'North'", "3", "C"),
        ("its sheet 'Far down' has other columns than 'North'", None, None),
    ]


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.csv", "id,name,phone\n1,A,1\n2,Bakery Nor", "cut off"),
        ("a.csv", "name,lat,lon\n" + "Paris,2.35,48.85\n" * 5, "swapped"),
        ("a.json", {"elements": [], "remark": "runtime error: Query timed out"}, "timed out"),
        ("a.json", {"kinds": [{"name": "Food"}], "venues": [{"name": "A"}]}, "'kinds', 'venues'"),
        ("a.json", [{"name": "A", "categories": [{"id": 1}]}], "no name or title"),
        ("a.jsonl", '[{"name": "A"}]', "Row 1 cannot be read: it is not a JSON object"),
    ],
)
def test_a_doubtful_file_is_refused(read, name, content, message):
    with pytest.raises(InputError, match=message):
        read(name, content)
