"""Recognise a file's format and which sitting it is, and hand it to its reader."""

import re
from collections.abc import Callable, Iterator
from pathlib import Path

from parlascope.corpus.readers.bundestag import read_bundestag, read_dokument
from parlascope.corpus.readers.german_names import sitting_key
from parlascope.corpus.readers.germaparl import read_germaparl
from parlascope.corpus.readers.parlamint import read_parlamint
from parlascope.corpus.readers.parlamint_people import People
from parlascope.corpus.readers.parlamint_text import read_conllu, read_parlamint_text
from parlascope.corpus.readers.plain_text import read_plain_text
from parlascope.corpus.readers.protocol_text import looks_like_protocol, read_protocol_file
from parlascope.corpus.readers.source import Format, Reading, Source
from parlascope.corpus.readers.speech import Speech
from parlascope.corpus.readers.speech_table import read_speech_table
from parlascope.corpus.readers.xml import XML_ID, local_name, opening_elements, parse_xml
from parlascope.errors import FileError
from parlascope.tables.readers import TABLE_SUFFIXES, text_start
from parlascope.tables.table import TEXT_COLUMNS, header_key
from parlascope.text.languages import LANGUAGES

SUPPORTED = "Parlascope reads ParlaMint, Bundestag and Reichstag protocols, GermaParl, tables and plain text."
METADATA_NAME = re.compile(r"(.+?)(?:-ana)?-meta(?:-\w+)?\.tsv", re.IGNORECASE)
ABOUT_THE_DATA = re.compile(r"[\d_-]*(?:read_?me|licen[sc]e|copying|changelog|citation)\b", re.IGNORECASE)
GERMAN = (Format.BUNDESTAG, Format.DOKUMENT, Format.GERMAPARL, Format.PROTOCOL)
READERS: dict[Format, Callable[[Source, Reading], Iterator[Speech]]] = {
    Format.ANNOTATED_PARLAMINT: read_parlamint,
    Format.PARLAMINT: read_parlamint,
    Format.CONLLU: read_conllu,
    Format.PARLAMINT_TEXT: read_parlamint_text,
    Format.BUNDESTAG: read_bundestag,
    Format.GERMAPARL: read_germaparl,
    Format.DOKUMENT: read_dokument,
    Format.PROTOCOL: read_protocol_file,
    Format.TABLE: read_speech_table,
    Format.PLAIN: read_plain_text,
}


def recognise(path: Path, file: str) -> Source | None:
    suffix = path.suffix.lower()
    if ABOUT_THE_DATA.match(path.stem):
        return None
    if suffix in TABLE_SUFFIXES:
        return Source(path, file, Format.TABLE)
    if suffix in (".xml", ".tei"):
        return _recognise_xml(path, file)
    if suffix in (".txt", ".text", ".conllu"):
        return _recognise_text(path, file)
    return None


def read_people(sources: list[Source]) -> People:
    people = People()
    for source in sources:
        people = people.including(parse_xml(source.path, source.file))
    return people


def read_speeches(source: Source, reading: Reading) -> list[Speech]:
    """All of a file's speeches or, if it is broken anywhere, none."""
    if source.format in GERMAN and reading.language != "de":
        raise FileError(
            source.file, f"this is a German protocol, not {LANGUAGES[reading.language]}. Import it as German."
        )
    return list(READERS[source.format](source, reading))


def count_speeches(source: Source) -> int:
    """A quick count in ParlaMint's forms, to see whether one of them is only an excerpt."""
    marks = {Format.CONLLU: rb"# newdoc", Format.PARLAMINT_TEXT: rb"(?m)^\S+\t"}
    is_parlamint = source.format in (Format.ANNOTATED_PARLAMINT, Format.PARLAMINT, *marks)
    return len(re.findall(marks.get(source.format, rb"<u[ >]"), source.path.read_bytes())) if is_parlamint else 0


def _recognise_xml(path: Path, file: str) -> Source | None:
    has_lists = False
    first_speech = None
    for element in opening_elements(path, file):
        tag = local_name(element)
        if first_speech is not None and tag in ("s", "u"):
            kind = Format.ANNOTATED_PARLAMINT if tag == "s" else Format.PARLAMINT
            return Source(path, file, kind, _parlamint_sitting(first_speech))
        if tag == "u":
            first_speech = element.get(XML_ID, "")
        elif tag == "sp":
            header = element.getroottree()
            sitting = sitting_key(header.findtext(".//{*}legislativePeriod"), header.findtext(".//{*}sessionNo"))
            return Source(path, file, Format.GERMAPARL, sitting)
        elif tag == "dbtplenarprotokoll":
            return Source(
                path, file, Format.BUNDESTAG, sitting_key(element.get("wahlperiode"), element.get("sitzung-nr"))
            )
        elif tag == "TEXT" and element.getparent().findtext("DOKUMENTART", "").strip() == "PLENARPROTOKOLL":
            term, _, number = element.getparent().findtext("NR", "").partition("/")
            return Source(path, file, Format.DOKUMENT, sitting_key(term, number))
        has_lists |= tag in ("listPerson", "listOrg")
    if first_speech is not None:
        return Source(path, file, Format.PARLAMINT, _parlamint_sitting(first_speech))
    return Source(path, file, Format.PEOPLE) if has_lists else None


def _recognise_text(path: Path, file: str) -> Source:
    start = text_start(path, file)
    if path.suffix.lower() == ".conllu":
        first = re.search(r"# newdoc id = (\S+)", start)
        return Source(path, file, Format.CONLLU, first and _parlamint_sitting(first[1]))
    if first := re.search(r"(?im)^\W?(ParlaMint-[\w.-]+)\W? *[\t;,]", start):
        return Source(path, file, Format.PARLAMINT_TEXT, _parlamint_sitting(first[1]))
    lines = [line for raw in start.splitlines() if (line := " ".join(raw.split()))]
    # Excel saves "Unicode text" as a table with the suffix .txt.
    headers = (line for line in start.splitlines()[:5] if "\t" in line or re.search(r"\w[;,|]\w", line[:60]))
    titles = [header_key(title) for line in headers for title in re.split(r"[\t;,|]", line)]
    if set(titles) & set(map(header_key, TEXT_COLUMNS)):
        return Source(path, file, Format.TABLE)
    return Source(path, file, Format.PROTOCOL if looks_like_protocol(lines) else Format.PLAIN)


def _parlamint_sitting(first_speech: str) -> str | None:
    """All forms of a sitting begin with the same speech, whose id is unique in ParlaMint."""
    return first_speech.replace(".ana", "") if first_speech.startswith("ParlaMint") else None
