"""JSON, JSON Lines, GeoJSON and Overpass's JSON: objects, whose keys become columns."""

import io
import json
import re
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import IO, Any

import ijson
import polars as pl

from labeling.tables import osm
from labeling.tables.cells import as_text
from labeling.tables.delimited import lines
from labeling.tables.geometry import GEOMETRY
from labeling.tables.limits import MAX_NESTING, MAX_ROW_SIZE
from labeling.tables.pieces import CAUSE, ROW, Hints, Piece, batched, distinct, refuse_too_wide
from labeling.tables.text import as_utf8
from modeling.errors import InputError

# The usual keys for the list of rows. Without one, it is the only list of objects.
HOLDERS = ("features", "elements", "places", "pois", "results", "data", "items", "records", "rows")
FEATURE_KEYS = {"type", "id", "bbox", "geometry", "properties"}
TYPICAL_WIDTH = 40
OSM_ID = re.compile(r"(node|way|relation)/\d+")
# A file with OpenStreetMap's ids may have been given these by its owner, so they stay columns.
OWN_KEYS = ("id", "feature id", "category", "labels", "label", "annotator", "country", "price")


def read_json(path: Path, hints: Hints) -> Iterator[Piece]:
    with as_utf8(path, hints.encoding) as (data, size):
        try:
            prefix = _where_rows_are(data)

            def objects() -> Iterator[Any]:
                yield from ijson.items(_events(data, prefix), prefix)

            rows = osm.from_overpass(objects) if prefix == "elements.item" else objects()
            yield from pieces(enumerate(rows, 1), hints, data.tell, size)
        except (ijson.JSONError, UnicodeError) as error:
            # The parser says what is wrong, then quotes the text around it, then draws an arrow.
            said = error.args[0]
            said = said.decode(errors="replace") if isinstance(said, bytes) else str(said)
            cause, near, *_ = [*(" ".join(line.split()) for line in said.splitlines()), ""]
            where = f" near {near!r}" if near else ""
            raise InputError(f"The file is not JSON{where}: {cause.rstrip('.')}.") from None


def read_lines(path: Path, hints: Hints) -> Iterator[Piece]:
    with as_utf8(path, hints.encoding) as (data, size):
        text = io.TextIOWrapper(data, "utf-8")  # named, since it closes the file when it is freed
        numbered = enumerate(lines(text), 1)
        # GeoJSON text sequences start each line with a record separator, which `strip` removes.
        rows = ((row, _parse(line.strip())) for row, line in numbered if line.strip())
        yield from pieces(rows, hints, data.tell, size)


def read_pbf(path: Path, hints: Hints) -> Iterator[Piece]:
    return pieces(enumerate(osm.from_pbf(path), 1), hints, int, 1)


def pieces(
    objects: Iterator[tuple[int, Any]], hints: Hints, tell: Callable[[], int], size: int
) -> Iterator[Piece]:
    for batch in batched(objects, hints.rows_at(TYPICAL_WIDTH), tell):
        records = [_record(one) for _, one in batch]
        keys = list(dict.fromkeys(key for record in records for key in record if key != CAUSE))
        refuse_too_wide(len(keys))
        columns = {
            header: pl.Series([as_text(record.get(key)) for record in records], dtype=pl.String)
            for key, header in [*zip(keys, distinct(map(_key, keys)), strict=True), (CAUSE, CAUSE)]
        }
        numbers = pl.Series([row for row, _ in batch], dtype=pl.UInt32)
        yield Piece(pl.DataFrame({ROW: numbers, **columns}), tell() / size)


def _key(key: str) -> str:
    return as_text(key) or "(no key)"


def _parse(line: str) -> Any:
    try:
        return json.loads(line)
    except (ValueError, RecursionError):
        return {CAUSE: "it is not JSON"}


def _record(value: Any) -> dict[str, Any]:
    if not isinstance(value, dict):
        return {CAUSE: "it is not a JSON object"}
    properties = value.get("properties")
    has_its_shape = isinstance(properties, dict) and value.keys() <= FEATURE_KEYS
    if value.get("type") != "Feature" and not has_its_shape:
        return value
    record = dict(properties) if isinstance(properties, dict) else {}
    if "@id" in record and "categories" not in record:
        # Exported from OpenStreetMap, where a city's tags would make thousands of columns.
        record = _folded(record, ("@id", "@type"))
    else:
        if "id" in value and "id" not in record:
            record["feature id"] = value["id"]
        id = record.get("id", value.get("id"))
        if isinstance(id, str) and OSM_ID.fullmatch(id) and not {"categories", "tags"} & {*record}:
            record = _folded(record, OWN_KEYS)
    if GEOMETRY in record:
        record[f"{GEOMETRY} (file)"] = record.pop(GEOMETRY)
    match value.get("geometry"):
        case {"type": "Point", "coordinates": [x, y, *_]}:
            return record | {GEOMETRY: f"POINT ({x} {y})"}  # far quicker to read than GeoJSON
        case geometry:
            return record | {GEOMETRY: geometry}


def _folded(record: dict[str, Any], columns: tuple[str, ...]) -> dict[str, Any]:
    tags = {key: tag for key, tag in record.items() if key not in columns and key[:1] != "@"}
    return {key: record[key] for key in columns if key in record} | {"tags": tags}


def _where_rows_are(data: IO[bytes]) -> str:
    """As a prefix for ijson. The empty one stands for objects that simply follow each other."""
    lists: dict[str, None] = {}
    is_a_row = False
    events = _events(data, None)
    for prefix, event, _ in events:
        if event == "start_array" and prefix in ("", *HOLDERS):
            return f"{prefix}.item".removeprefix(".")
        if event == "start_map" and prefix.partition(".")[2] == "item":
            lists[prefix] = None
        is_a_row |= prefix in ("id", "geometry")
        if event == "end_map" and not prefix:
            break
    if is_a_row or next(events, None):
        return ""
    if len(lists) > 1:
        names = ", ".join(repr(one.removesuffix(".item")[:40]) for one in list(lists)[:12])
        raise InputError(
            f"The file has several lists: {names}. Keep only the one to read, or name it 'data'."
        )
    return next(iter(lists), "")


def _events(data: IO[bytes], rows: str | None) -> Iterator[tuple[str, str, Any]]:
    data.seek(0)
    start = depth = 0
    # A small buffer: ijson builds the path of all that it holds before we can see the depth.
    for count, one in enumerate(ijson.parse(data, buf_size=4096, multiple_values=True)):
        prefix, event, value = one
        if event in ("start_map", "start_array"):
            depth += 1
            if depth > MAX_NESTING:
                raise InputError(f"The file is nested more than {MAX_NESTING} levels deep.")
            if prefix == rows:
                start = data.tell()
        elif event in ("end_map", "end_array"):
            depth -= 1
        elif prefix == "remark" and rows == "elements.item" and "error" in str(value):
            raise InputError(f"Overpass did not finish this file. It says: {str(value)[:200]}")
        if not count % 1000 and rows is not None and data.tell() - start > MAX_ROW_SIZE:
            raise InputError(f"A row of the file is larger than {MAX_ROW_SIZE // 10**6} MB.")
        yield one
