"""Recognise a file's format and hand it to its reader."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from enum import StrEnum
from pathlib import Path

from parlascope.corpus.readers.germaparl import read_germaparl
from parlascope.corpus.readers.parlamint import read_parlamint
from parlascope.corpus.readers.parlamint_people import People
from parlascope.corpus.readers.speech import Speech
from parlascope.corpus.readers.speech_table import read_speech_table
from parlascope.corpus.readers.xml import opening_tags, parse_xml
from parlascope.tables.reading import TABLE_SUFFIXES

SUPPORTED = "Parlascope reads ParlaMint TEI, GermaParl TEI, and tables of speeches such as CSV, TSV and JSONL."


class Format(StrEnum):
    PARLAMINT = "ParlaMint TEI"
    PEOPLE = "ParlaMint person or organisation list"
    GERMAPARL = "GermaParl TEI"
    TABLE = "table"


@dataclass(frozen=True)
class Source:
    path: Path
    file: str  # as messages name it, with the archive or folder that it came from
    name: str  # as sentence ids name it, unique within the corpus
    format: Format
    sha256: str


def recognise(path: Path, file: str) -> Format | None:
    name = path.name.lower()
    if name.endswith(TABLE_SUFFIXES):
        # These accompany ParlaMint's text form and hold no speech.
        return None if re.search(r"-meta(-\w+)?\.tsv$", name) else Format.TABLE
    if not name.endswith((".xml", ".tei")):
        return None
    has_lists = False
    for tag in opening_tags(path, file):
        if tag in ("u", "sp"):
            return Format.PARLAMINT if tag == "u" else Format.GERMAPARL
        has_lists |= tag in ("listPerson", "listOrg")
    return Format.PEOPLE if has_lists else None


def read_people(sources: list[Source]) -> People:
    people = People()
    for source in sources:
        if source.format == Format.PEOPLE:
            people = people.including(parse_xml(source.path, source.file))
    return people


def read_speeches(source: Source, language: str, people: People) -> Iterator[Speech]:
    if source.format == Format.TABLE:
        return read_speech_table(source.path, source.file)
    root = parse_xml(source.path, source.file)
    if source.format == Format.GERMAPARL:
        return read_germaparl(root, source.file)
    return read_parlamint(root, source.file, language, people)
