"""Queries that the ORM turns into SQL once, for the calls that people make every second.

Building a query and its SQL takes Django ten times as long as the database takes to answer it.
"""

import copy
import inspect
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache, wraps
from typing import Any, ParamSpec, TypeVar

from django.core.exceptions import ObjectDoesNotExist
from django.db import DEFAULT_DB_ALIAS, connections
from django.db.models import BigIntegerField, Expression, Model, QuerySet, Value

P = ParamSpec("P")
Row = TypeVar("Row")


class _Slot(Expression):
    def __init__(self, name: str) -> None:
        super().__init__()
        self.name = name

    def as_sql(self, compiler: Any, connection: Any) -> tuple[str, tuple[Any, ...]]:
        return "%s", (self,)


def prepared(build: "Callable[P, QuerySet[Any, Row]]") -> Callable[P, list[Row]]:
    """Makes a function that gives a queryset give its rows.

    `build` runs once, on stand-ins, so it may only compare columns with its arguments. Those are
    ids, texts, times or UUIDs, and never None.
    """
    signature = inspect.signature(build)

    @cache
    def compiled() -> tuple[Any, Any, str, Any]:
        queryset = build(*map(_Slot, signature.parameters))  # type: ignore[arg-type, call-arg]
        compiler = queryset.all().query.get_compiler(DEFAULT_DB_ALIAS)
        sql, parameters = compiler.as_sql()
        converters = compiler.get_converters([column for column, *_ in compiler.select])
        vars(compiler)["get_converters"] = lambda _: converters
        return queryset, compiler, sql, parameters

    @wraps(build)
    def rows(*args: P.args, **kwargs: P.kwargs) -> list[Row]:
        values = signature.bind(*args, **kwargs).arguments
        # An id from a URL can be too large for SQLite's driver. No row has it.
        if any(
            type(one) is int and abs(one) > BigIntegerField.MAX_BIGINT for one in values.values()
        ):
            return []
        queryset, compiler, sql, parameters = compiled()
        queryset, compiler = queryset.all(), copy.copy(compiler)
        compiler.connection = connections[DEFAULT_DB_ALIAS]  # each thread has its own

        def adapted(slot: _Slot) -> Any:
            if isinstance(value := values[slot.name], int | str):
                return value
            return Value(value).as_sql(compiler, compiler.connection)[1][0]

        bound = [adapted(one) if isinstance(one, _Slot) else one for one in parameters]
        compiler.as_sql = lambda: (sql, bound)
        queryset.query.get_compiler = lambda *_, **__: compiler
        with _planned_once(compiler.connection):
            return list(queryset)

    return rows


@contextmanager
def _planned_once(connection: Any) -> Iterator[None]:
    """Planning is a quarter to a half of such a query's time, and PostgreSQL keeps a plan only for
    a statement whose values come apart from it. Not all of the ORM's SQL can be sent that way."""
    if connection.vendor != "postgresql":
        yield
        return
    connection.close_if_health_check_failed()
    connection.ensure_connection()
    driver = connection.connection
    usual = driver.cursor_factory, driver.prepare_threshold
    driver.cursor_factory, driver.prepare_threshold = connection.Database.Cursor, 0
    try:
        yield
    finally:
        driver.cursor_factory, driver.prepare_threshold = usual


def first(rows: list[Row]) -> Row | None:
    return rows[0] if rows else None


def lock(instance: Model) -> None:
    """Holds its row until the transaction ends, and reads its fields again."""
    now = first(_locking(type(instance))(instance.pk))
    if now is None:
        raise ObjectDoesNotExist(f"{instance} was deleted.")
    vars(instance).update(now)


@cache
def _locking(model: type[Model]) -> Callable[[int], list[dict[str, Any]]]:
    rows = model._default_manager.select_for_update(no_key=True)
    return prepared(lambda pk: rows.filter(pk=pk).values())
