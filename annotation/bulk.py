"""Frames to and from the database without a model instance for each row, which is ten times slower."""

import time
from collections.abc import Callable
from typing import Any

import polars as pl
from django.db import connection, transaction
from django.db.models import Model, QuerySet

ROWS_A_TRANSACTION = 2000
PAUSE_SECONDS = 0.002  # for a waiting writer to take SQLite's lock


def frame_of(rows: QuerySet[Any], **columns: Any) -> pl.DataFrame:
    """The named fields or annotations of a query, each as the given Polars type."""
    sql, params = rows.order_by().values_list(*columns).query.sql_with_params()
    with connection.cursor() as cursor:
        cursor.execute(sql, params)
        return pl.DataFrame(cursor.fetchall(), columns, orient="row")


def insert_frame(model: type[Model], frame: pl.DataFrame, report: Callable[[float], None] = lambda _: None) -> None:
    """Columns are named as in the database. Fields that the frame lacks get their defaults."""
    missing = [f for f in model._meta.concrete_fields if f.column not in frame.columns and not f.primary_key]
    defaults = tuple(field.get_db_prep_save(field.get_default(), connection) for field in missing)
    names = [connection.ops.quote_name(str(name)) for name in (*frame.columns, *(f.column for f in missing))]
    sql = f"INSERT INTO {model._meta.db_table} ({', '.join(names)}) VALUES ({', '.join(['%s'] * len(names))})"
    frame = frame.with_columns(pl.col(pl.Date).cast(pl.String))
    for start in range(0, frame.height, ROWS_A_TRANSACTION):
        rows = [row + defaults for row in frame.slice(start, ROWS_A_TRANSACTION).rows()]
        with transaction.atomic(), connection.cursor() as cursor:
            cursor.executemany(sql, rows)
        report((start + len(rows)) / frame.height)
        time.sleep(PAUSE_SECONDS)


def update_ids(rows: QuerySet[Any], ids: list[int], **values: Any) -> None:
    """In pieces, since a query takes only so many parameters."""
    for start in range(0, len(ids), ROWS_A_TRANSACTION):
        rows.filter(pk__in=ids[start : start + ROWS_A_TRANSACTION]).update(**values)
