"""The periods that a choice such as "decade" or "party" means for a corpus."""

from datetime import date
from pathlib import Path

from django.conf import settings

from biasapp.periods.legislatures import bundestag_terms, parlamint_terms
from biasapp.periods.lists import read_periods
from biasapp.periods.period import DEUPARL, DIVISIONS, Period, calendar_periods, first_clash
from parlascope.corpus.models import CorpusVersion
from parlascope.errors import UserError, listing

MAX_PARTIES = 12  # the largest; the rest are reported as outside


def division_for(name_or_path: str) -> str | list[Period]:
    """For commands, whose users may name any file that they can read."""
    if name_or_path in DIVISIONS:
        return name_or_path
    if Path(name_or_path).exists():
        return read_periods(Path(name_or_path))
    raise UserError(f"“{name_or_path}” is neither a file of periods nor one of: {listing(DIVISIONS)}.")


def periods_for(version: CorpusVersion, division: str | list[Period]) -> list[Period]:
    periods = _preset(version, division) if isinstance(division, str) else division
    if clash := first_clash(periods):
        raise UserError(f"The corpus “{version.corpus}” cannot be divided in this way: {clash[1]}")
    for kind, known in _groups(version).items():
        if unknown := [name for period in periods if (name := getattr(period, kind)) and name not in known]:
            raise UserError(
                f"The corpus “{version.corpus}” has no {kind} “{unknown[0]}”. It has: {listing(known, 30)}."
            )
    if any(period.start for period in periods):
        first, last = _span(version)
        if not any((period.start or first) <= last and first <= (period.end or last) for period in periods):
            raise UserError(
                f"The corpus “{version.corpus}” runs from {first} to {last}, outside these periods. Use decades."
            )
    return periods


def _preset(version: CorpusVersion, division: str) -> list[Period]:
    if (names := _groups(version).get(division)) is not None:
        if len(names) < 2:
            raise UserError(
                f"To compare by {division}, one corpus must have two or more. “{version.corpus}” has: {listing(names)}."
            )
        if division == "party":
            return [Period(name, party=name) for name in names[:MAX_PARTIES]]
        return [Period(name, parliament=name) for name in names]
    first, last = _span(version)
    if division == "term":
        return _terms(version, first, last)
    return DEUPARL if division == "deuparl" else calendar_periods(10 if division == "decade" else 1, first, last)


def _terms(version: CorpusVersion, first: date, last: date) -> list[Period]:
    parliaments = _groups(version)["parliament"]
    terms = parlamint_terms((settings.HOME / path for path in version.lists), last) if len(parliaments) == 1 else []
    terms = terms or (bundestag_terms(last) if parliaments == ["DE"] else [])
    if covered := [term for term in terms if term.overlaps(Period("", first, last))]:
        return covered
    raise UserError(
        f"The legislative terms of the corpus “{version.corpus}” are not known. They are known for the Bundestag "
        "and for one parliament that was imported with ParlaMint's list of organisations. "
        "Give their dates as your own periods."
    )


def _groups(version: CorpusVersion) -> dict[str, list[str]]:
    parties = [row["party"] for row in version.summary["by_party"]]
    return {"party": parties, "parliament": list(filter(None, version.summary["parliaments"]))}


def _span(version: CorpusVersion) -> tuple[date, date]:
    if not version.summary["first_date"]:
        raise UserError(f"No speech in the corpus “{version.corpus}” has a date, so it cannot be divided into periods.")
    return date.fromisoformat(version.summary["first_date"]), date.fromisoformat(version.summary["last_date"])
