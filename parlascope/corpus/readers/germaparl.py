"""GermaParl TEI, the PolMine project's edition of the Bundestag protocols."""

from collections.abc import Iterator
from datetime import date

from parlascope.corpus.readers.parlamint import spoken_text
from parlascope.corpus.readers.speech import Speech
from parlascope.corpus.readers.xml import Element, text_of
from parlascope.errors import FileError
from parlascope.tables.dates import parse_date
from parlascope.tables.table import header_key

# The edition spells these parties in several ways, which would split their speeches in every figure.
PARTY_SPELLINGS = {
    "gruene": "GRÜNE",
    "grüne": "GRÜNE",
    "bündnis90diegrünen": "GRÜNE",
    "dielinke": "DIE LINKE",
    "fdp": "FDP",
}


def read_germaparl(root: Element, file: str) -> Iterator[Speech]:
    day = _day(root, file)
    for number, speech in enumerate(root.iter("{*}sp"), 1):
        role = _attribute(speech, "role")
        party = _attribute(speech, "party") or _attribute(speech, "parliamentary_group")
        yield Speech(
            id=str(number),
            paragraphs=[spoken_text(paragraph) for paragraph in speech.iterfind("{*}p")],
            date=day,
            parliament="DE",
            name=_attribute(speech, "name") or _attribute(speech, "who"),
            party=party and PARTY_SPELLINGS.get(header_key(party), party),
            is_chair=role == "presidency" if role else None,
        )


def _attribute(speech: Element, name: str) -> str | None:
    value = speech.get(name, "").strip()
    return None if value in ("", "NA") else value


def _day(root: Element, file: str) -> date | None:
    element = root.find(".//{*}publicationStmt/{*}date")  # the date in sourceDesc is that of the download
    try:
        return None if element is None else parse_date(text_of(element) or element.get("when", ""))
    except ValueError as error:
        raise FileError(file, str(error), f"line {element.sourceline}") from error
