"""A table as a file, in the format that the file's extension names."""

import json
from collections.abc import Callable, Iterator
from pathlib import Path

import polars as pl

from labeling.storage import written
from labeling.tables.cells import defuse, needs_defusing
from labeling.tables.geometry import GEOMETRY, as_wkb
from modeling.errors import InputError
from modeling.progress import Progress, silent

SLICE = 20_000
SHEET_ROWS = 1_048_575  # below the header
SHEET_CELL = 32_767
# Without `crs`, GeoParquet means longitude and latitude in WGS 84.
GEOPARQUET = {
    "version": "1.1.0",
    "primary_column": GEOMETRY,
    "columns": {GEOMETRY: {"encoding": "WKB", "geometry_types": ["Point"]}},
}


def _flat(table: pl.DataFrame) -> pl.DataFrame:
    return table.with_columns(pl.col(pl.List(pl.String)).list.join("|").replace("", None))


def _slices(table: pl.DataFrame, progress: Progress) -> Iterator[pl.DataFrame]:
    for start in range(0, table.height, SLICE):
        progress("Writing the file", start / table.height)
        yield table.slice(start, SLICE)


def _csv(table: pl.DataFrame, progress: Progress, separator: str = ",") -> Iterator[str]:
    header = pl.select(defuse(pl.lit(pl.Series(table.columns)))).transpose()
    yield header.write_csv(include_header=False, separator=separator)
    for rows in map(_flat, _slices(table, progress)):
        # Looking costs a fraction of replacing, and most columns have nothing to defuse.
        risky = [one for one in rows.select(pl.col(pl.String)) if needs_defusing(one)]
        safe = rows.with_columns(defuse(pl.lit(one)).alias(one.name) for one in risky)
        yield safe.write_csv(include_header=False, separator=separator)


def _json_lines(table: pl.DataFrame, progress: Progress) -> Iterator[str]:
    return (rows.write_ndjson() for rows in _slices(table, progress))


def _json_list(slices: Iterator[pl.DataFrame], row: pl.Expr, start: str, end: str) -> Iterator[str]:
    yield start
    for number, rows in enumerate(slices):
        yield ",\n" if number else "\n"
        yield rows.select(row.struct.json_encode().str.join(",\n")).item()
    yield f"\n{end}\n"


def _json(table: pl.DataFrame, progress: Progress) -> Iterator[str]:
    return _json_list(_slices(table, progress), pl.struct(pl.all()), "[", "]")


def _geojson(table: pl.DataFrame, progress: Progress) -> Iterator[str]:
    lat, lon = _coordinates(table)
    point = pl.struct(type=pl.lit("Point"), coordinates=pl.concat_list(lon, lat))
    feature = pl.struct(
        *(["id"] if "id" in table and table["id"].is_unique().all() else []),
        type=pl.lit("Feature"),
        geometry=pl.when(lat.is_not_null()).then(point),
        properties=pl.struct(pl.all()),
    )
    return _json_list(
        _slices(table, progress), feature, '{"type":"FeatureCollection","features":[', "]}"
    )


def _coordinates(table: pl.DataFrame) -> tuple[pl.Expr, pl.Expr]:
    if "lat" in table:
        return pl.col("lat"), pl.col("lon")
    return pl.lit(None, pl.Float64), pl.lit(None, pl.Float64)


def _write_parquet(table: pl.DataFrame, path: Path, progress: Progress) -> None:
    if "lat" not in table:
        table.write_parquet(path)
        return
    table = table.rename({GEOMETRY: f"{GEOMETRY} (file)"}, strict=False)
    table = table.with_columns(as_wkb(table["lat"], table["lon"]))
    table.write_parquet(path, metadata={"geo": json.dumps(GEOPARQUET)})


def _write_workbook(table: pl.DataFrame, path: Path, progress: Progress) -> None:
    import xlsxwriter

    table = _flat(table)
    if table.height > SHEET_ROWS:
        raise InputError(f"A sheet holds {SHEET_ROWS:,} rows. Choose CSV or Parquet.")
    for column in table.select(pl.col(pl.String)):
        if (column.str.len_chars() > SHEET_CELL).any():
            raise InputError(
                f"A cell holds {SHEET_CELL:,} characters, and the column {column.name!r} has "
                "more. Choose CSV or Parquet."
            )
    with path.open("wb") as file, xlsxwriter.Workbook(file, {"constant_memory": True}) as book:
        sheet = book.add_worksheet()

        def write_text(_: object, row: int, column: int, text: str, *style: object) -> object:
            """Never as a formula, a link or a number."""
            if text.startswith("<r>") and text.endswith("</r>"):
                # XlsxWriter would take it for markup of its own, unless it comes in parts.
                return sheet.write_rich_string(row, column, text[0], text[1], text[2:])
            return sheet.write_string(row, column, text, *style)

        sheet.add_write_handler(str, write_text)
        sheet.set_column(0, table.width - 1, 20)
        sheet.freeze_panes(1, 0)
        sheet.write_row(0, 0, table.columns, book.add_format({"bold": True}))
        for row, values in enumerate(table.iter_rows(), 1):
            if row % 1000 == 1:
                progress("Writing the workbook", row / table.height)
            sheet.write_row(row, 0, values)


STREAMS: dict[str, Callable[[pl.DataFrame, Progress], Iterator[str]]] = {
    "csv": _csv,
    "tsv": lambda table, progress: _csv(table, progress, "\t"),
    "json": _json,
    "jsonl": _json_lines,
    "geojson": _geojson,
}
_FILES = {"xlsx": _write_workbook, "parquet": _write_parquet, "geoparquet": _write_parquet}
# Those that pages offer, with their titles.
WRITERS = {
    "csv": "CSV",
    "xlsx": "Excel",
    "json": "JSON",
    "jsonl": "JSON Lines",
    "geojson": "GeoJSON",
    "parquet": "GeoParquet",
}


def format_of(path: Path) -> str:
    extension = path.suffix.lower().removeprefix(".")
    if extension not in (*STREAMS, *_FILES):
        raise InputError(f"Cannot write {path.name!r}. End its name in .{', .'.join(WRITERS)}.")
    return extension


def write_table(table: pl.DataFrame, path: Path, progress: Progress = silent) -> None:
    extension = format_of(path)
    with written(path) as draft:
        if extension in _FILES:
            _FILES[extension](table, draft, progress)
        else:
            with draft.open("w", encoding="utf-8", newline="") as file:
                file.writelines(STREAMS[extension](table, progress))
