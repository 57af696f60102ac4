"""Periods are date ranges with both ends included."""

from dataclasses import dataclass
from datetime import date

from parlascope.errors import UserError, listing


@dataclass(frozen=True)
class Period:
    name: str
    start: date
    end: date

    @property
    def middle_year(self) -> int:
        """The year whose terms the period uses."""
        return (self.start + (self.end - self.start) / 2).year


# The paper's periods, divided at the changes of government.
DEUPARL = [
    Period("KR1", date(1867, 1, 1), date(1890, 1, 25)),
    Period("KR2", date(1890, 1, 26), date(1918, 11, 8)),
    Period("WR", date(1918, 11, 9), date(1933, 1, 29)),
    Period("NS", date(1933, 1, 30), date(1945, 12, 31)),
    Period("CDU1", date(1949, 1, 1), date(1969, 10, 20)),
    Period("SPD1", date(1969, 10, 21), date(1982, 9, 30)),
    Period("CDU2", date(1982, 10, 1), date(1998, 10, 26)),
    Period("SPD2", date(1998, 10, 27), date(2005, 11, 21)),
    Period("CDU3", date(2005, 11, 22), date(2020, 12, 31)),
]
PRESETS = {"deuparl": "The DeuPARL paper's nine German periods", "decade": "Decades", "year": "Years"}


def periods_of(preset: str, first: date, last: date) -> list[Period]:
    """The periods for a corpus that runs from `first` to `last`."""
    if preset == "deuparl":
        return DEUPARL
    if preset not in PRESETS:
        raise UserError(f"“{preset}” is not a way to divide time. Use one of: {listing(PRESETS)}.")
    span, suffix = (10, "s") if preset == "decade" else (1, "")
    return [
        Period(f"{year}{suffix}", date(max(year, 1), 1, 1), date(year + span - 1, 12, 31))
        for year in range(first.year // span * span, last.year + 1, span)
    ]
