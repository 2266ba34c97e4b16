"""A user's file as frames of text, whatever its format and however it was saved."""

import itertools
import re
import tempfile
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import polars as pl

from labeling.tables import delimited, headers, parquet, records
from labeling.tables.cells import tidy
from labeling.tables.headers import Columns, Fields
from labeling.tables.limits import MAX_IN_MEMORY, MAX_ROWS, MAX_UNPACKED
from labeling.tables.pieces import CAUSE, PIECE_ROWS, UNNAMED, Hints, Piece, refuse_too_wide
from labeling.tables.pieces import ROW as ROW
from labeling.tables.text import decode as decode
from modeling.errors import InputError
from modeling.progress import Progress, silent


def _read_workbook(path: Path, hints: Hints) -> Iterator[Piece]:
    from labeling.tables import workbook  # openpyxl takes a while to load

    return workbook.read(path, hints)


Reader = Callable[[Path, Hints], Iterator[Piece]]
TEXT_READERS: dict[str, Reader] = {
    **dict.fromkeys((".csv", ".tsv", ".txt"), delimited.read),
    **dict.fromkeys((".json", ".geojson"), records.read_json),
    **dict.fromkeys((".jsonl", ".ndjson", ".geojsonl", ".geojsonseq"), records.read_lines),
}
READERS: dict[str, Reader] = {
    **TEXT_READERS,
    **dict.fromkeys((".xlsx", ".xlsm"), _read_workbook),
    **dict.fromkeys((".parquet", ".geoparquet", ".pq"), parquet.read),
    ".pbf": records.read_pbf,
}


@dataclass(frozen=True)
class Table:
    rows: pl.DataFrame
    """ROW, CAUSE, the fields that were found, then the other columns. Text, and null when blank."""
    headers: dict[str, str]
    """The header that each field was found under."""
    others: list[str]

    def refuse_problems(self) -> None:
        for row, cause in self.rows.select(ROW, CAUSE).drop_nulls().head(1).iter_rows():
            raise InputError(f"Row {row} cannot be read: {cause}.")


def read_table(
    path: Path,
    fields: Fields,
    *,
    required: Sequence[str],
    columns: Columns | None = None,
    encoding: str | None = None,
) -> Table:
    """All of it at once. `columns` gives the headers that are not a field's usual ones."""
    columns = columns or {}
    pieces = read_pieces(path, fields, columns, encoding, most_bytes=MAX_IN_MEMORY)
    return as_table(pl.concat(piece.rows for piece in pieces), fields, required, columns)


def as_table(
    rows: pl.DataFrame, fields: Fields, required: Sequence[str], columns: Columns
) -> Table:
    written = headers_of(rows)
    if not written:  # no row could be read, which says more than that a column is lacking
        Table(rows, {}, []).refuse_problems()
    found = headers.match(written, fields, columns)
    headers.require(written, found, required, columns)
    others: dict[str, str] = {}
    for header in written:
        if header not in found.values():
            name = header
            while name in fields or (name != header and name in written):
                name += " (file)"
            others[name] = header
    named = (pl.col(header).alias(name) for name, header in (found | others).items())
    return Table(rows.select(ROW, CAUSE, *named), found, list(others))


def headers_of(rows: pl.DataFrame) -> list[str]:
    return [header for header in rows.columns if header not in (ROW, CAUSE)]


def read_pieces(
    path: Path,
    fields: Fields,
    columns: Columns,
    encoding: str | None,
    *,
    progress: Progress = silent,
    first: int | None = None,
    most_bytes: int = MAX_UNPACKED,
) -> Iterator[Piece]:
    """At least one piece, all with the same columns. With `first`, only about that many rows.

    They wait on disk until the file has been read, since its last row may bring a new column.
    """
    if unknown := set(columns) - set(fields):
        raise InputError(f"There is no field {min(unknown)!r}. The fields are {', '.join(fields)}.")
    hints = Hints(encoding, lambda cells: headers.rank(cells, fields, columns), first or PIECE_ROWS)
    is_filled: dict[str, bool] = {}
    rows = size = 0
    with tempfile.TemporaryDirectory() as folder:
        files: list[Path] = []
        for piece in itertools.islice(_reader(path)(path, hints), 1 if first else None):
            progress("Reading the file", piece.done)
            rows, size = rows + piece.rows.height, size + int(piece.rows.estimated_size())
            _refuse_too_large(rows, size, most_bytes)
            frame = piece.rows.with_columns(tidy(pl.exclude(ROW)))
            for header in headers_of(frame):
                is_filled[header] = is_filled.get(header) or frame[header].count() > 0
            refuse_too_wide(len(is_filled))
            if frame.width > 1:
                frame = frame.filter(pl.any_horizontal(pl.exclude(ROW).is_not_null()))
            files.append(Path(folder) / str(len(files)))
            frame.write_parquet(files[-1], compression="lz4", statistics=False)
        kept = [h for h, filled in is_filled.items() if filled or not re.fullmatch(UNNAMED, h)]
        for number, file in enumerate(files):
            frame = pl.read_parquet(file)
            lacking = (pl.lit(None, pl.String).alias(h) for h in (CAUSE, *kept) if h not in frame)
            yield Piece(frame.with_columns(lacking).select(ROW, CAUSE, *kept), number / len(files))


def _reader(path: Path) -> Reader:
    if not path.is_file():
        raise InputError(f"There is no file {str(path)!r}.")
    suffix = path.suffix.lower()
    if suffix not in READERS:
        raise InputError(
            f"A file that ends in {suffix!r} cannot be read. Use .csv, .tsv, .xlsx, .json, "
            ".jsonl, .geojson, .parquet or .osm.pbf."
        )
    return READERS[suffix]


def _refuse_too_large(rows: int, size: int, most_bytes: int) -> None:
    if rows > MAX_ROWS:
        raise InputError(f"The file has more than {MAX_ROWS:,} rows.")
    if size > most_bytes:
        raise InputError(f"The file holds more than {most_bytes / 1024**3:g} GB of text.")
