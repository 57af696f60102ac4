"""Frames to and from the database without a model instance for each row, which is ten times slower."""

import time
from collections.abc import Callable
from itertools import chain
from typing import Any

import polars as pl
from django.db import connection, transaction
from django.db.models import Model, QuerySet

JSON_ARRAY = {"sqlite": "json_group_array({})", "postgresql": "json_agg({})::text"}
VALUES_PER_TRANSACTION = 75_000  # under 100 ms
ROWS_PER_STATEMENT = 250
IDS_PER_QUERY = 5000
PAUSE_SECONDS = 0.002  # for a waiting writer to take SQLite's lock


def frame_of(rows: QuerySet[Any], **columns: Any) -> pl.DataFrame:
    """The named fields or annotations of a query, each as the given Polars type."""
    sql, params = rows.order_by().values_list(*columns).query.sql_with_params()
    # A JSON array for each column comes three times faster than rows do. Dates arrive in it as ISO text.
    names = [f"c{number}" for number in range(len(columns))]
    arrays = ", ".join(JSON_ARRAY[connection.vendor].format(name) for name in names)
    with connection.cursor() as cursor:
        cursor.execute(f"WITH selected ({', '.join(names)}) AS ({sql}) SELECT {arrays} FROM selected", params)
        fetched = cursor.fetchone()
    return pl.DataFrame(
        [
            pl.read_json(f'{{"all": {array or "[]"}}}'.encode(), infer_schema_length=None).item().cast(kind).alias(name)
            for (name, kind), array in zip(columns.items(), fetched, strict=True)
        ]
    )


def insert_frame(model: type[Model], frame: pl.DataFrame, report: Callable[[float], None] = lambda _: None) -> None:
    """Columns are named as in the database. Fields that the frame lacks, or has only nulls for, get their defaults."""
    # The driver binds None and False slowly, so what is the same in every row is written into the statement.
    frame = frame.select(column for column in frame if column.null_count() < frame.height or frame.is_empty())
    literal = connection.schema_editor().quote_value
    values = dict.fromkeys(frame.columns, "%s")
    for field in model._meta.concrete_fields:
        if not field.primary_key:
            values.setdefault(str(field.column), literal(field.get_db_prep_save(field.get_default(), connection)))
    names = ", ".join(map(connection.ops.quote_name, values))
    head, one_row = f"INSERT INTO {model._meta.db_table} ({names}) VALUES ", f"({', '.join(values.values())})"
    frame = frame.with_columns(pl.col(pl.Date).cast(pl.String))
    batch_size = VALUES_PER_TRANSACTION // frame.width
    for start in range(0, frame.height, batch_size):
        rows = frame.slice(start, batch_size).rows()
        full = len(rows) - len(rows) % ROWS_PER_STATEMENT
        statements = [
            [*chain(*rows[first : first + ROWS_PER_STATEMENT])] for first in range(0, full, ROWS_PER_STATEMENT)
        ]
        with transaction.atomic(), connection.cursor() as cursor:
            cursor.executemany(head + ", ".join([one_row] * ROWS_PER_STATEMENT), statements)
            cursor.executemany(head + one_row, rows[full:])
        report((start + len(rows)) / frame.height)
        time.sleep(PAUSE_SECONDS)


def update_ids(rows: QuerySet[Any], ids: list[int], **values: Any) -> None:
    """In pieces, since a query takes only so many parameters."""
    for start in range(0, len(ids), IDS_PER_QUERY):
        rows.filter(pk__in=ids[start : start + IDS_PER_QUERY]).update(**values)
