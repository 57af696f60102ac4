"""A result's table: plain numbers for CSV, and the same merged into "mean ± sd [low, high]" for reading."""

from dataclasses import dataclass
from typing import Any

import polars as pl

_COMPANIONS = (" sd", " low", " high")


@dataclass(frozen=True)
class Table:
    key: str
    title: str
    note: str
    # Lists, since PostgreSQL does not keep the order of an object's keys.
    columns: list[str]
    rows: list[list[Any]]

    @classmethod
    def of(cls, key: str, title: str, note: str, records: list[dict[str, Any]]) -> "Table":
        columns = list(dict.fromkeys(name for record in records for name in record))
        return cls(key, title, note, columns, [[record.get(name) for name in columns] for record in records])

    def frame(self) -> pl.DataFrame:
        return pl.DataFrame(self.rows, self.columns, orient="row", infer_schema_length=None)

    @property
    def headings(self) -> list[str]:
        companions = {name + suffix for name in self.columns for suffix in _COMPANIONS}
        return [name for name in self.columns if name not in companions]

    @property
    def cells(self) -> list[list[str]]:
        records = (dict(zip(self.columns, row, strict=True)) for row in self.rows)
        return [[_merged(record, name) for name in self.headings] for record in records]

    @property
    def text_columns(self) -> int:
        """How many columns name the row, before its numbers begin."""
        return sum(isinstance(value, str) for value in self.rows[0])

    def readable(self) -> pl.DataFrame:
        return pl.DataFrame(self.cells, self.headings, orient="row")


def _merged(record: dict[str, Any], name: str) -> str:
    value, (sd, low, high) = record[name], (record.get(name + suffix) for suffix in _COMPANIONS)
    if name == "p" and value is not None:
        return "< 0.0001" if value < 0.0001 else f"{value:.4f}"
    if name == "U" and value is not None:
        return f"{value:g}"
    text = _written(value) + f" ± {_written(sd)}" * (sd is not None)
    return text + f" [{_written(low)}, {_written(high)}]" * (low is not None)


def _written(value: Any) -> str:
    if isinstance(value, float):
        return f"{value:z.3f}".replace("-", "−")
    return "–" if value is None else f"{value:,}" if isinstance(value, int) else value
