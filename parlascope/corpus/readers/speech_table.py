"""A table with a speech, or a sentence, in each row."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from parlascope.corpus.readers.speech import Speech
from parlascope.tables.dates import parse_dates
from parlascope.tables.reading import read_table
from parlascope.tables.table import TEXT_COLUMNS, Table
from parlascope.tables.values import is_missing, parse_flag, parse_year
from parlascope.text.spelling import fold, tidy

# The usual headers for each field, the most specific first.
COLUMNS = {
    "id": ("speech_id", "utterance_id", "document_id", "id"),
    "date": ("date", "datum", "speech_date", "sitting_date", "session_date"),
    "parliament": ("parliament", "country"),
    "name": ("speaker_name", "speaker", "name", "name_raw", "fullname", "redner", "govornik"),
    "party": ("party", "speaker_party", "parliamentary_group", "faction", "partei", "fraktion", "stranka"),
    "party_status": ("party_status",),
    "gender": ("gender", "speaker_gender", "sex"),
    "birth_year": ("birth_year", "speaker_birth", "year_of_birth", "yob", "birth", "born"),
    "is_chair": ("is_chair", "chair", "moderator"),
    "role": ("speaker_role", "role", "position_short"),
}
# A whole role, so that the chair of a committee or the president of the republic is not the chair.
CHAIR_ROLE = re.compile(
    r"(?:deputy |vice[- ]?)?(?:chair(?:person|man|woman)?|moderator)|presidency|presidium(?: of parliament)?"
    r"|(?:vize|alters)?präsident(?:in)?|vorsitz|predsj?edava(?:jući|juća)|predsedujoč[ia]"
)
GENDERS = {"m": "M", "male": "M", "man": "M", "männlich": "M", "u": None} | dict.fromkeys(
    ["f", "female", "woman", "w", "weiblich", "ž"], "F"
)


def read_speech_table(path: Path, file: str) -> Iterator[Speech]:
    table = read_table(path, TEXT_COLUMNS, file)
    texts = table.cells(table.text_column())
    fields: dict[str, list[Any]] = speech_fields(table) | {"is_chair": _chair_flags(table)}
    for row, speech_id in enumerate(table.ids(table.find(COLUMNS["id"]))):
        yield Speech(
            id=speech_id or str(row + 1),
            # A single line break may be no more than wrapping.
            paragraphs=re.split(r"\n\s*\n", texts[row]),
            **{name: values[row] for name, values in fields.items()},
        )


def speech_fields(table: Table) -> dict[str, list[Any]]:
    """Who spoke, when and where, for each row. Labelled files carry the same columns."""
    column = {name: table.find(headers) for name, headers in COLUMNS.items()}
    return {
        "date": parse_dates(table, column["date"]),
        **{name: table.parse(column[name], _name) for name in ("parliament", "name", "party", "party_status")},
        "gender": table.parse(column["gender"], _gender),
        "birth_year": table.parse(column["birth_year"], parse_year),
    }


def _chair_flags(table: Table) -> list[bool | None]:
    if (flag := table.find(COLUMNS["is_chair"])) is not None:
        return table.parse(flag, parse_flag)
    return table.parse(
        table.find(COLUMNS["role"]), lambda role: None if is_missing(role) else bool(CHAIR_ROLE.fullmatch(fold(role)))
    )


def _name(cell: str) -> str | None:
    return None if cell == "-" else tidy(cell)  # ParlaMint's mark for missing


def _gender(cell: str) -> str | None:
    return None if is_missing(cell) else GENDERS.get(cell.casefold(), tidy(cell))
