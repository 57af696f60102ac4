"""GermaParl TEI, the PolMine project's edition of the Bundestag protocols."""

from collections.abc import Iterator
from datetime import date

from parlascope.corpus.readers.german_names import party_name, without_titles
from parlascope.corpus.readers.source import Reading, Source
from parlascope.corpus.readers.speech import Speech
from parlascope.corpus.readers.xml import Element, date_at, parse_xml, spoken_text, text_of


def read_germaparl(source: Source, reading: Reading) -> Iterator[Speech]:
    root = parse_xml(source.path, source.file)
    day = _day(root, source.file)
    for number, speech in enumerate(root.iter("{*}sp"), 1):
        role = _attribute(speech, "role")
        party = _attribute(speech, "party") or _attribute(speech, "parliamentary_group")
        yield Speech(
            id=str(number),
            paragraphs=[spoken_text(paragraph) for paragraph in speech.iterfind("{*}p")],
            date=day,
            parliament="DE",
            name=without_titles(_attribute(speech, "name") or _attribute(speech, "who") or ""),
            party=party_name(party),
            is_chair=role == "presidency" if role else None,
        )


def _attribute(speech: Element, name: str) -> str | None:
    value = speech.get(name, "").strip()
    return None if value in ("", "NA") else value


def _day(root: Element, file: str) -> date | None:
    element = root.find(".//{*}publicationStmt/{*}date")  # the date in sourceDesc is that of the download
    return None if element is None else date_at(element, text_of(element) or element.get("when", ""), file)
