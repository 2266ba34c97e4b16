import json
import zipfile
from contextlib import suppress

import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from labeling.places.parsing import read_places
from labeling.tables.reading import read_table
from labeling.tables.writing import write_table
from modeling.errors import InputError


def read(path):
    return read_table(path, {"name": ()}, required=["name"])


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.csv", "name" + ",c" * 500, "more than 500 columns"),
        ("a.csv", "name\n" + "x" * 8_000_000, "more than 8,000,000 characters"),
        ("a.json", "[" * 1_000_000, "more than 64 levels"),
        ("a.json", '[{"a": [' + f'"{"x" * 1000}",' * 10_000, "larger than 8 MB"),
        ("a.jsonl", "".join(f'{{"k{n}": 1}}\n' for n in range(501)), "more than 500 columns"),
    ],
    ids=["columns", "line", "nesting", "object", "keys"],
)
def test_a_file_beyond_a_limit_is_refused(tmp_path, name, content, message):
    (tmp_path / name).write_text(content)
    with pytest.raises(InputError, match=message):
        read(tmp_path / name)


def test_too_many_rows_are_refused(tmp_path, monkeypatch):
    pl.select(name=pl.repeat("A", 10_000_001)).write_parquet(tmp_path / "a.parquet")
    with pytest.raises(InputError, match="10,000,001 rows"):
        read(tmp_path / "a.parquet")
    monkeypatch.setattr("labeling.tables.reading.MAX_ROWS", 2)
    (tmp_path / "a.csv").write_text("name\nA\nB\nC\n")
    with pytest.raises(InputError, match="more than 2 rows"):
        read(tmp_path / "a.csv")


def test_a_workbook_that_unpacks_too_far_is_refused_unopened(tmp_path, monkeypatch):
    monkeypatch.setattr("labeling.tables.workbook.MAX_WORKBOOK_PARTS", 100_000)
    with zipfile.ZipFile(tmp_path / "a.xlsx", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("xl/sharedStrings.xml", " " * 100_001)
    with pytest.raises(InputError, match="once it is unpacked"):
        read(tmp_path / "a.xlsx")


def test_what_a_sheet_cannot_hold_is_refused_and_not_cut_short(tmp_path):
    with pytest.raises(InputError, match="A cell holds 32,767"):
        write_table(pl.DataFrame({"note": ["x" * 40_000]}), tmp_path / "a.xlsx")
    with pytest.raises(InputError, match="A sheet holds"):
        write_table(pl.select(n=pl.int_range(1_048_576)), tmp_path / "a.xlsx")
    assert not list(tmp_path.iterdir())


KEYS = """name id lat lon categories geometry tags names type Feature properties elements features
node way nodes members center coordinates Point amenity primary fsq_place_id @id"""
WORDS = st.sampled_from(KEYS.split())
JSON = st.recursive(
    st.none() | st.booleans() | st.floats(allow_nan=False) | st.integers() | WORDS | st.text(),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(WORDS, inner, max_size=5),
    max_leaves=12,
)


@given(st.lists(st.dictionaries(WORDS, JSON), max_size=3), st.sampled_from(["rows", "elements"]))
def test_any_json_is_read_or_refused_in_words(tmp_path_factory, rows, holder):
    path = tmp_path_factory.getbasetemp() / "any.json"
    path.write_text(json.dumps({holder: rows}))
    with suppress(InputError):
        assert read_places(path).places["name"].null_count() == 0


@given(st.lists(WORDS | st.sampled_from(',,,;\t\n\n\r"\0') | st.text(max_size=3), max_size=30))
def test_any_text_is_read_or_refused_in_words(tmp_path_factory, parts):
    path = tmp_path_factory.getbasetemp() / "any.csv"
    path.write_bytes(("name," + "".join(parts)).encode())
    with suppress(InputError):
        assert read_places(path).places["name"].null_count() == 0
