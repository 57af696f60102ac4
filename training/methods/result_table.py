"""A result's table: plain numbers for CSV, and the same merged into "mean ± sd [low, high]" for reading."""

from dataclasses import dataclass
from typing import Any, NamedTuple

import polars as pl

# The kinds of column. A plain one has "". One that is MERGED is shown inside the last other column before it.
P_VALUE, STATISTIC = "p_value", "statistic"
MERGED = ("sd", "low", "high")


class Column(NamedTuple):
    name: str
    kind: str = ""


Record = dict[Any, Any]  # a row, by Column or by the name of a plain column


def estimate_columns(name: str, value: float | None, **merged: float | None) -> Record:
    """A record's columns for a number with any of `sd`, `low` and `high`."""
    return {name: value, **{Column(f"{name} {kind}", kind): each for kind, each in merged.items()}}


@dataclass(frozen=True)
class Table:
    key: str
    title: str
    note: str
    # Lists, since PostgreSQL does not keep the order of an object's keys.
    columns: list[str]
    kinds: list[str]
    rows: list[list[Any]]
    is_only_for_download: bool = False

    @classmethod
    def of(cls, key: str, title: str, note: str, records: list[Record]) -> "Table":
        keys = list(dict.fromkeys(each for record in records for each in record))
        columns = [each if isinstance(each, Column) else Column(each) for each in keys]
        rows = [[record.get(each) for each in keys] for record in records]
        return cls(key, title, note, [each.name for each in columns], [each.kind for each in columns], rows)

    def frame(self) -> pl.DataFrame:
        return pl.DataFrame(self.rows, self.columns, orient="row", infer_schema_length=None)

    @property
    def headings(self) -> list[str]:
        return [name for name, kind in zip(self.columns, self.kinds, strict=True) if kind not in MERGED]

    @property
    def capitalised_headings(self) -> list[str]:
        shown = zip(self.headings, (kind for kind in self.kinds if kind not in MERGED), strict=True)
        return [name if kind == P_VALUE else name[:1].upper() + name[1:] for name, kind in shown]

    @property
    def cells(self) -> list[list[str]]:
        return [self._merged(row) for row in self.rows]

    @property
    def text_columns(self) -> int:
        """How many columns name the row, before its numbers begin."""
        return sum(isinstance(value, str) for value in self.rows[0])

    def readable(self) -> pl.DataFrame:
        return pl.DataFrame(self.cells, self.headings, orient="row")

    def _merged(self, row: list[Any]) -> list[str]:
        cells = []
        for kind, value in zip(self.kinds, row, strict=True):
            if kind not in MERGED:
                cells.append(_formatted(value, kind))
            elif value is not None:
                cells[-1] += {"sd": " ± {}", "low": " [{}", "high": ", {}]"}[kind].format(_formatted(value, kind))
        return cells


def _formatted(value: Any, kind: str) -> str:
    if value is None:
        return "–"
    if kind == P_VALUE:
        return "< 0.0001" if value < 0.0001 else f"{value:.4f}"
    if kind == STATISTIC:
        return f"{value:g}"
    if isinstance(value, float):
        return f"{value:z.3f}".replace("-", "−")
    return f"{value:,}" if isinstance(value, int) else value
