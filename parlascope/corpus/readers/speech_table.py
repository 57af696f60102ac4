"""A table with a speech, or a sentence, in each row."""

import re
from collections.abc import Iterator
from typing import Any

from parlascope.corpus.readers.source import Reading, Source
from parlascope.corpus.readers.speech import AnnotatedSentence, Speech
from parlascope.tables.dates import parse_dates
from parlascope.tables.readers import read_table
from parlascope.tables.table import TEXT_COLUMNS, Table, header_key
from parlascope.tables.values import is_missing, parse_flag, parse_year
from parlascope.text.spelling import fold, tidy

# The usual headers for each field, the most specific first.
COLUMNS = {
    "id": ("speech_id", "utterance_id", "document_id", "doc_id", "id"),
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
FIELDS = {"text": TEXT_COLUMNS, **COLUMNS}
PREVIEW_ROWS = 6
# A whole role, so that the chair of a committee or the president of the republic is not the chair.
CHAIR_ROLE = re.compile(
    r"(?:deputy |vice[- ]?)?(?:chair(?:person|man|woman)?|moderator)|presidency|presidium(?: of parliament)?"
    r"|(?:vize|alters)?präsident(?:in)?|vorsitz|predsj?edava(?:jući|juća)|predsedujoč[ia]"
)
GENDERS = {"m": "M", "male": "M", "man": "M", "männlich": "M", "u": None} | dict.fromkeys(
    ["f", "female", "woman", "w", "weiblich", "ž"], "F"
)


def read_speech_table(source: Source, reading: Reading) -> Iterator[Speech]:
    table = _read(source, reading)
    columns = find_columns(table, reading.columns)
    text = table.text_column() if columns["text"] is None else columns["text"]
    source.notes["columns"] = {name: table.title(column) for name, column in columns.items() if column is not None}
    fields: dict[str, list[Any]] = speech_fields(table, columns) | {"is_chair": _chair_flags(table, columns)}
    holds_sentences = header_key(table.title(text)) == "sentence"
    speech = None
    previous = None
    for row, (speech_id, cell) in enumerate(zip(table.ids(columns["id"]), table.texts(text), strict=True)):
        values = {name: column[row] for name, column in fields.items()}
        # Neighbouring sentences with the same id and speaker are one speech.
        if speech is None or not (holds_sentences and speech_id and (speech_id, values) == previous):
            if speech:
                yield speech
            speech, previous = Speech(speech_id or str(row + 1), **values), (speech_id, values)
        if holds_sentences:
            speech.sentences.append(AnnotatedSentence(cell, {}))
        else:
            speech.paragraphs = re.split(r"\n\s*\n", cell)  # a single line break may be no more than wrapping
    if speech:
        yield speech


def preview_table(source: Source, reading: Reading) -> dict[str, Any]:
    """What the user needs in order to check, and to correct, which column is which."""
    table = _read(source, reading)
    return {
        "file": source.file,
        "encoding": table.encoding,
        "has_header": bool(table.header),
        "titles": [table.title(column) for column in range(table.width)],
        "rows": [[cell[:200] for cell in row] for row in table.rows[:PREVIEW_ROWS]],
        "row_count": len(table.rows),
        "columns": {
            name: table.title(column) for name, column in find_columns(table, {}).items() if column is not None
        },
    }


def find_columns(table: Table, chosen: dict[str, str]) -> dict[str, int | None]:
    """Each field's column: the user's choice, else the first of its usual headers."""
    columns = {name: table.find(headers) for name, headers in FIELDS.items() if name not in chosen}
    columns |= {name: table.column(reference) if reference else None for name, reference in chosen.items()}
    if "id" not in chosen and columns["id"] is None and table.find(["speech"]) != columns["text"]:
        columns["id"] = table.find(["speech"])  # as in our own export
    return columns


def speech_fields(table: Table, columns: dict[str, int | None] | None = None) -> dict[str, list[Any]]:
    """Who spoke, when and where, for each row. Labelled files carry the same columns."""
    column = columns or {name: table.find(headers) for name, headers in COLUMNS.items()}
    return {
        "date": parse_dates(table, column["date"]),
        **{name: table.parse(column[name], _name) for name in ("parliament", "name", "party", "party_status")},
        "gender": table.parse(column["gender"], _gender),
        "birth_year": table.parse(column["birth_year"], parse_year),
    }


def _read(source: Source, reading: Reading) -> Table:
    known = [*filter(None, reading.columns.values()), *(header for headers in FIELDS.values() for header in headers)]
    table = read_table(source.path, known, source.file, encoding=reading.encoding)
    source.notes["encoding"] = table.encoding
    return table


def _chair_flags(table: Table, columns: dict[str, int | None]) -> list[bool | None]:
    if columns["is_chair"] is not None:
        return table.parse(columns["is_chair"], parse_flag)
    return table.parse(
        columns["role"], lambda role: None if is_missing(role) else bool(CHAIR_ROLE.fullmatch(fold(role)))
    )


def _name(cell: str) -> str | None:
    return None if cell == "-" else tidy(cell)  # ParlaMint's mark for missing


def _gender(cell: str) -> str | None:
    return None if is_missing(cell) else GENDERS.get(cell.casefold(), tidy(cell))
