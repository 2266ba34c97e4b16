"""Excel workbooks. The header that names the most fields is read, from each sheet that has it.

Another sheet may hold notes, a table of codes or more places. Only the user can tell, so its rows
are rejected with that cause.
"""

import itertools
import re
import warnings
import zipfile
import zlib
from collections.abc import Iterator
from datetime import datetime, time
from pathlib import Path
from typing import Any, NamedTuple

import openpyxl
import polars as pl
from openpyxl.utils.escape import unescape

from labeling.tables import grid, headers
from labeling.tables.cells import as_text
from labeling.tables.limits import MAX_UNPACKED, MAX_WORKBOOK_PARTS
from labeling.tables.pieces import CAUSE, ROW, Hints, Piece, batched, distinct
from modeling.errors import InputError

# About styles and extensions that it leaves out, which no value depends on.
warnings.filterwarnings("ignore", module="openpyxl")
DAMAGE = (zipfile.BadZipFile, zlib.error, LookupError, SyntaxError, TypeError, ValueError, OSError)


class _Sheet(NamedTuple):
    cells: Any
    rank: int
    header_row: int
    header: list[str]
    stated_rows: int

    def columns(self) -> list[str]:
        return [headers.key(one) for one in distinct(self.header)]


def read(path: Path, hints: Hints) -> Iterator[Piece]:
    with path.open("rb") as file:
        try:
            _refuse_too_large(zipfile.ZipFile(file))
            book = openpyxl.load_workbook(file, read_only=True, data_only=True)
            yield from _pieces(book.worksheets, hints)
        except InputError:
            raise
        except DAMAGE as error:
            raise InputError("The file is not an xlsx workbook, or is damaged.") from error


def _refuse_too_large(archive: zipfile.ZipFile) -> None:
    sizes = {part.filename: part.file_size for part in archive.infolist()}
    whole = sum(size for name, size in sizes.items() if not re.search("/(worksheets|media)/", name))
    if whole > MAX_WORKBOOK_PARTS or sum(sizes.values()) > MAX_UNPACKED:
        raise InputError("The workbook is too large once it is unpacked. Save it as CSV.")


def _pieces(sheets: list[Any], hints: Hints) -> Iterator[Piece]:
    found = [_with_header(sheet, hints) for sheet in sheets]
    best = max(found, key=lambda one: (one.rank, bool(one.header)), default=None)
    if best is None or not best.header:
        raise InputError("The file is empty.")
    spellings = dict(zip(best.columns(), distinct(best.header), strict=True))
    alike = [one for one in found if sorted(one.columns()) == sorted(best.columns())]
    total = sum(one.stated_rows for one in found)
    row = 0  # runs on from sheet to sheet, so that it names one row
    for one in [*alike, *(one for one in found if one not in alike)]:
        header = distinct(one.header)
        if len(spellings) == len(best.header) and len(set(one.columns())) == len(header):
            header = [spellings.get(headers.key(name), name) for name in header]
        above = one.header_row if one.rank or one in alike else 0
        records: Iterator[list[str]] = itertools.islice(_rows(one.cells), above, None)
        if above:
            records = grid.without_repeats(records, one.header)
        row += above
        # Small pieces, since this format is slow to read and each piece moves the progress bar.
        for batch in batched(records, hints.rows_at(len(best.header) * 10)):
            filled = pl.Series([any(cells) for cells in batch], dtype=pl.Boolean)
            frame = grid.as_frame(batch, header or ["column 1"], row + 1)
            if one not in alike:
                frame = _rejected(frame.filter(filled), one, best)
            yield Piece(frame, min(row / total, 1))
            row += len(batch)


def _with_header(sheet: Any, hints: Hints) -> _Sheet:
    stated_rows = sheet.max_row or 1
    sheet.reset_dimensions()  # some programs state them wrongly
    top = list(itertools.islice(_rows(sheet), grid.ROWS_ABOVE_HEADER))
    score, row = grid.best_header(top, hints)
    return _Sheet(sheet, score[0], row, top[row - 1] if top else [], stated_rows)


def _rejected(rows: pl.DataFrame, sheet: _Sheet, best: _Sheet) -> pl.DataFrame:
    """They keep the columns that both sheets have, so that their places do not count as missing."""
    cause = f"its sheet {sheet.cells.title!r} has other columns than {best.cells.title!r}"
    shared = [name for name in distinct(best.header) if name in rows]
    return rows.select(ROW, *shared).with_columns(pl.lit(cause).alias(CAUSE))


def _rows(sheet: Any) -> Iterator[list[str]]:
    for cells in sheet.iter_rows():
        texts = [_shown(cell) for cell in cells]
        while texts and not texts[-1]:
            texts.pop()
        yield texts


def _shown(cell: Any) -> str:
    value = cell.value
    if isinstance(value, str):
        return unescape(value).encode("utf-8", "replace").decode()
    if isinstance(value, datetime) and value.time() == time():
        return value.date().isoformat()
    if type(value) is int and not cell.number_format.strip("0"):
        return str(value).zfill(len(cell.number_format))  # the id 7, shown as 007
    return as_text(value) or ""
