"""The user's own periods, from a table or as typed."""

import re
from dataclasses import astuple
from datetime import date
from pathlib import Path

from biasapp.periods.period import Period, first_clash, is_timeline
from biasapp.specifications.specification import MAX_TEXT_LENGTH, require_small
from parlascope.errors import FileError
from parlascope.tables.dates import parse_dates
from parlascope.tables.readers import read_table
from parlascope.tables.table import Table
from parlascope.tables.values import without_formula_guard
from parlascope.text.spelling import tidy

COLUMNS = {
    "name": ["name", "period", "label"],
    "from": ["from", "start", "begin", "start date"],
    "until": ["until", "to", "end", "end date"],
    "party": ["party"],
    "parliament": ["parliament"],
}
_YEAR = re.compile(r"([12])[,.' ]?(\d{3})(?:[.,]0+)?")  # as a spreadsheet may format it


def read_periods(path: Path) -> list[Period]:
    require_small(path)
    table = read_table(path, [name for names in COLUMNS.values() for name in names])
    columns = {key: table.find(names) for key, names in COLUMNS.items()}
    if (columns["from"] is None) != (columns["until"] is None) or set(columns.values()) <= {None, columns["name"]}:
        cause = "a list of periods has the columns name, from and until, and may have party and parliament."
        raise FileError(table.file, f"{cause} {table.describe_columns()}")
    return _periods(table)


def parse_periods(typed: str) -> list[Period]:
    """A line for each period, with the columns in their usual order and no header."""
    lines = {number: _cells(line) for number, line in enumerate(typed.splitlines(), 1) if line.strip()}
    for number, cells in lines.items():
        if not 3 <= len(cells) <= len(COLUMNS):
            raise FileError(
                "Your periods", "expected a name, a first day and a last day, with commas.", f"line {number}"
            )
    rows = [[cell.strip() for cell in cells] + [""] * (len(COLUMNS) - len(cells)) for cells in lines.values()]
    return _periods(Table("Your periods", list(COLUMNS), rows, list(lines)))


def typed_periods(periods: list[Period]) -> str:
    """The periods as text that `parse_periods` can read."""
    lines = []
    for period in periods:
        cells = [str(cell or "") for cell in astuple(period)]
        while len(cells) > 3 and not cells[-1]:
            cells.pop()
        lines.append(("\t" if re.search("[,;]", "".join(cells)) else ", ").join(cells))
    return "\n".join(lines)


def _cells(line: str) -> list[str]:
    """Between tabs, as pasted from a spreadsheet, a name may have a comma."""
    return line.split("\t") if line.count("\t") >= 2 else re.split(r"[,;\t]", line)


def _periods(table: Table) -> list[Period]:
    names, parties, parliaments = (
        [tidy(without_formula_guard(cell)) for cell in table.cells(table.find(COLUMNS[key]))]
        for key in ("name", "party", "parliament")
    )
    rows = zip(names, _days(table, "from", "01-01"), _days(table, "until", "12-31"), parties, parliaments, strict=True)
    periods = []
    for row, (name, start, end, party, parliament) in enumerate(rows):
        if not (start and end) and (start or end or not (party or parliament)):
            raise table.error(row, "a period needs both its first and its last day, or year.")
        name = name or " ".join(filter(None, [parliament, party, f"{start} to {end}" if start else ""]))
        if len(name) > MAX_TEXT_LENGTH:
            raise table.error(row, f"a period's name may have at most {MAX_TEXT_LENGTH} characters.")
        periods.append(Period(name, start, end, party or None, parliament or None))
    if clash := first_clash(periods):
        raise table.error(*clash)
    # A chart joins them from left to right, so its line must not run back in time.
    return sorted(periods, key=lambda period: period.start or date.min) if is_timeline(periods) else periods


def _days(table: Table, key: str, month_and_day: str) -> list[date | None]:
    if (column := table.find(COLUMNS[key])) is not None:
        for row in table.rows:
            if year := _YEAR.fullmatch(row[column]):
                row[column] = f"{year[1]}{year[2]}-{month_and_day}"
    return parse_dates(table, column)
