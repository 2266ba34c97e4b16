import tempfile
from pathlib import Path

import polars as pl
from django.conf import settings
from django.http import FileResponse

from labeling.tables.writing import STREAMS, format_of, write_table
from modeling.progress import silent

MEDIA_TYPES = {
    "csv": "text/csv; charset=utf-8",
    "tsv": "text/tab-separated-values; charset=utf-8",
    "json": "application/json",
    "jsonl": "application/x-ndjson",
    "geojson": "application/geo+json",
}


def download(table: pl.DataFrame, file_name: str) -> FileResponse:
    """Text is sent as it is written. A workbook or Parquet file must be whole first."""
    extension = format_of(Path(file_name))
    if extension in STREAMS:
        media_type = MEDIA_TYPES[extension]
        headers = {"Content-Disposition": f'attachment; filename="{file_name}"'}
        return FileResponse(
            STREAMS[extension](table, silent), content_type=media_type, headers=headers
        )
    with tempfile.TemporaryDirectory(dir=settings.DATA_DIR) as folder:
        path = Path(folder) / file_name
        write_table(table, path)
        # An open file outlives its folder.
        return FileResponse(path.open("rb"), as_attachment=True, filename=file_name)
