"""A result's table: plain numbers for CSV, and the same merged into "mean ± sd [low, high]" for reading."""

from dataclasses import dataclass, field
from typing import Any

import polars as pl


class _Companion(str):
    """The name of a column that is read inside another one."""


def estimate(name: str, value: float | None, **companions: float | None) -> dict[str, float | None]:
    """A record's columns for a number with any of `sd`, `low` and `high`."""
    return {name: value} | {_Companion(f"{name} {kind}"): each for kind, each in companions.items()}


@dataclass(frozen=True)
class Table:
    key: str
    title: str
    note: str
    # Lists, since PostgreSQL does not keep the order of an object's keys.
    columns: list[str]
    rows: list[list[Any]]
    # Names alone cannot tell these, since a user may call one class "X" and another "X low".
    companions: list[str] = field(default_factory=list)

    @classmethod
    def of(cls, key: str, title: str, note: str, records: list[dict[str, Any]]) -> "Table":
        columns = list(dict.fromkeys(name for record in records for name in record))
        rows = [[record.get(name) for name in columns] for record in records]
        companions = [str(name) for name in columns if isinstance(name, _Companion)]
        return cls(key, title, note, list(map(str, columns)), rows, companions)

    def frame(self) -> pl.DataFrame:
        return pl.DataFrame(self.rows, self.columns, orient="row", infer_schema_length=None)

    @property
    def headings(self) -> list[str]:
        return [name for name in self.columns if name not in self.companions]

    @property
    def cells(self) -> list[list[str]]:
        records = (dict(zip(self.columns, row, strict=True)) for row in self.rows)
        return [[self._merged(record, name) for name in self.headings] for record in records]

    @property
    def text_columns(self) -> int:
        """How many columns name the row, before its numbers begin."""
        return sum(isinstance(value, str) for value in self.rows[0])

    def readable(self) -> pl.DataFrame:
        return pl.DataFrame(self.cells, self.headings, orient="row")

    def _merged(self, record: dict[str, Any], name: str) -> str:
        value, companions = record[name], {column: record[column] for column in self.companions}
        sd, low, high = (companions.get(f"{name} {kind}") for kind in ("sd", "low", "high"))
        if name == "p" and value is not None:
            return "< 0.0001" if value < 0.0001 else f"{value:.4f}"
        if name == "U" and value is not None:
            return f"{value:g}"
        text = _written(value) if sd is None else f"{_written(value)} ± {_written(sd)}"
        return text if low is None else f"{text} [{_written(low)}, {_written(high)}]"


def _written(value: Any) -> str:
    if isinstance(value, float):
        return f"{value:z.3f}".replace("-", "−")
    return "–" if value is None else f"{value:,}" if isinstance(value, int) else value
