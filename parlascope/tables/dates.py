"""Dates in the spellings that people type. An ambiguous one is a message, never a guess."""

import re
from datetime import date, datetime

from dateutil import parser

from parlascope.tables.table import Table
from parlascope.tables.values import is_missing

_TIME = r"(?:[T ,]+\d{1,2}:\d{2}.*)?"
_YEAR_FIRST = re.compile(rf"(\d{{4}})(?:[-/.] ?(\d{{1,2}})[-/.] ?(\d{{1,2}})\.?|(\d\d)(\d\d)(?:\.0)?){_TIME}")
_YEAR_LAST = re.compile(rf"(\d{{1,2}})([-/.]) ?(\d{{1,2}})[-/.] ?(\d{{4}})\.?{_TIME}")
_FIX = "Write dates as 2019-03-27, or leave the cell empty if the day is unknown."


class _MonthNames(parser.parserinfo):
    MONTHS = [
        (*english, *german.split())
        for english, german in zip(
            parser.parserinfo.MONTHS,
            [
                "Januar Jänner",
                "Februar",
                "März Mär",
                "",
                "Mai",
                "Juni",
                "Juli",
                "",
                "",
                "Oktober Okt",
                "",
                "Dezember Dez",
            ],
            strict=True,
        )
    ]


_MONTH_NAMES = _MonthNames()


def parse_dates(table: Table, column: int | None) -> list[date | None]:
    """Whether 03/04/2019 is in March or April is settled by the other dates of its column."""
    slashed = [match for match in map(_YEAR_LAST.fullmatch, set(table.cells(column))) if match and match[2] != "."]
    day_first = any(int(match[1]) > 12 for match in slashed)
    month_first = any(int(match[3]) > 12 for match in slashed)
    return table.parse(column, lambda cell: parse_date(cell, None if day_first == month_first else day_first))


def parse_date(cell: str, day_first: bool | None = None) -> date | None:
    if is_missing(cell):
        return None
    if match := _YEAR_FIRST.fullmatch(cell):
        year, month, day = (int(part) for part in match.groups() if part)
    elif match := _YEAR_LAST.fullmatch(cell):
        day, month, year = int(match[1]), int(match[3]), int(match[4])
        if day_first is None and match[2] != "." and day != month:  # with dots, the day always leads
            raise ValueError(f"in “{cell}”, the column does not show whether the day or the month is first. {_FIX}")
        if day_first is False and match[2] != ".":
            day, month = month, day
    else:
        return _parse_worded(cell)
    try:
        return date(year, month, day)
    except ValueError:
        raise ValueError(f"“{cell}” is not a day of the calendar. {_FIX}") from None


def _parse_worded(cell: str) -> date:
    try:
        # dateutil fills in what is missing, so two different fillings show whether anything was.
        first, second = (
            parser.parse(cell, _MONTH_NAMES, default=datetime(filler, filler, filler), ignoretz=True).date()
            for filler in (1, 3)
        )
        names_month = any(map(_MONTH_NAMES.month, re.findall(r"[^\W\d]+", cell)))
        is_order_clear = names_month or first.day > 12 or first.isoformat() in cell
        if first == second and str(first.year) in cell and is_order_clear and re.search(r"[^\W\d]{3}", cell):
            return first
    except (ValueError, OverflowError):
        pass
    raise ValueError(f"“{cell}” is not a date with a day, a month and a four-digit year. {_FIX}")
