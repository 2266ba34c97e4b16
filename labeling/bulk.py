"""Many rows at once, past the ORM."""

import json
import time
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from datetime import timedelta
from itertools import chain
from typing import Any

import polars as pl
from django.db import connection, models, transaction
from django.db.models.functions import Cast

# SQLite's other writers wait for each transaction, so large work is cut into these.
BATCH = 5000
SECONDS_BETWEEN_BATCHES = 0.005
# A draft that is so old was left by a process that was killed.
ABANDONED_AFTER = timedelta(hours=1)
# Few enough for one statement on any database.
MOST_PARAMETERS = 900
SHORT_TEXT = 20_000


class Joined(models.Aggregate):
    """A group's values as one text, which is several times quicker to read than a row for each."""

    template = "%(function)s(%(expressions)s, ',')"

    def __init__(self, column: str) -> None:
        function = "GROUP_CONCAT" if connection.vendor == "sqlite" else "STRING_AGG"
        text: models.TextField[str, str] = models.TextField()
        super().__init__(Cast(column, text), function=function, output_field=text)


class Listed(models.Func):
    """A column of all the rows as one JSON text. `frame_of` reads a row of these.

    That is quicker than fetching rows, and other threads can work while the database writes it.
    """

    template = "CAST(%(function)s(%(expressions)s) AS TEXT)"

    def __init__(self, column: object) -> None:
        function = "JSON_GROUP_ARRAY" if connection.vendor == "sqlite" else "JSON_AGG"
        super().__init__(column, function=function, output_field=models.TextField())


def frame_of(listed: Iterable[str | None], schema: Mapping[str, Any]) -> pl.DataFrame:
    """The rows are in no particular order."""
    pairs = zip(schema.items(), listed, strict=True)
    return pl.DataFrame([_column(text or "[]", kind).alias(name) for (name, kind), text in pairs])


def _column(text: str, kind: Any) -> pl.Series:
    """Polars reads twice as fast, but takes longer to begin than Python does for a few rows.

    >>> [_column(f"[{'1, ' * n}null]", pl.Float32)[-2:].to_list() for n in (1, SHORT_TEXT)]
    [[1.0, None], [1.0, None]]
    """
    if len(text) < SHORT_TEXT:
        return pl.Series(values=json.loads(text), dtype=kind)
    column: pl.Series = pl.Series([text]).str.json_decode(pl.List(kind))[0]
    return column


def as_json(sets: pl.Expr) -> pl.Expr:
    """Lists of ids as the ORM writes them, since agreement groups answers by their text."""
    return pl.format("[{}]", sets.cast(pl.List(pl.String)).list.join(", "))


@contextmanager
def batch() -> Iterator[None]:
    """One of a series of transactions. Whoever has waited for it writes before the next."""
    with transaction.atomic():
        yield
    if not connection.in_atomic_block:
        time.sleep(SECONDS_BETWEEN_BATCHES)


def insert(model: type[models.Model], rows: pl.DataFrame) -> None:
    """Adds rows whose columns are named as in the table, ten times faster than `bulk_create`."""
    insert_rows(model._meta.db_table, rows.columns, rows.rows())


def insert_in_batches(
    model: type[models.Model], rows: pl.DataFrame, report: Callable[[float], None]
) -> None:
    """For rows that nobody reads yet. `report` is told the share that is done."""
    for start in range(0, rows.height, BATCH):
        report(start / rows.height)
        with batch():
            insert(model, rows.slice(start, BATCH))


def update(
    model: type[models.Model], columns: Sequence[str], rows: Sequence[Sequence[Any]]
) -> None:
    """Each row holds the values of the columns, and then the id of the row to change."""
    quote = connection.ops.quote_name
    changes = ", ".join(f"{quote(column)} = %s" for column in columns)
    with connection.cursor() as cursor:
        cursor.executemany(
            f"UPDATE {quote(model._meta.db_table)} SET {changes} WHERE id = %s", rows
        )


def delete(model: type[models.Model], column: str, value: int) -> None:
    """In batches, rows that nothing refers to any more. The ORM would load each to find out."""
    quote = connection.ops.quote_name
    table = quote(model._meta.db_table)
    some = f"SELECT id FROM {table} WHERE {quote(column)} = %s LIMIT {BATCH}"
    deleted = BATCH
    while deleted == BATCH:
        with batch(), connection.cursor() as cursor:
            cursor.execute(f"DELETE FROM {table} WHERE id IN ({some})", [value])
            deleted = cursor.rowcount


def insert_rows(table: str, columns: Sequence[str], rows: Sequence[Sequence[Any]]) -> None:
    quote = connection.ops.quote_name
    target = f"{quote(table)} ({', '.join(map(quote, columns))})"
    with connection.cursor() as cursor:
        if connection.vendor == "postgresql" and len(rows) > 1:
            with connection.wrap_database_errors, cursor.copy(f"COPY {target} FROM STDIN") as copy:
                for row in rows:
                    copy.write_row(row)
            return
        # SQLite takes as long to begin and end a statement as to add a row.
        most = max(1, MOST_PARAMETERS // len(columns))
        rest = len(rows) % most
        marks = f"({', '.join(['%s'] * len(columns))})"
        for size, part in (rest, rows[:rest]), (most, rows[rest:]):
            if part:
                cursor.executemany(
                    f"INSERT INTO {target} VALUES {', '.join([marks] * size)}",
                    [[*chain.from_iterable(part[n : n + size])] for n in range(0, len(part), size)],
                )
