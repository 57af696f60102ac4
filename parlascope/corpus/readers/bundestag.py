"""The Bundestag's own XML: the structured form in use since 2017, and the older DOKUMENT."""

import re
from collections.abc import Iterator
from dataclasses import replace

from parlascope.corpus.readers.german_names import CHAIR_TITLE, party_name, without_titles
from parlascope.corpus.readers.protocol_text import read_protocol
from parlascope.corpus.readers.source import Reading, Source
from parlascope.corpus.readers.speech import Speech
from parlascope.corpus.readers.xml import Element, date_at, parse_xml, spoken_text, text_of

# Printed and not spoken: roll-call lists, official notices, and the titles and references of motions.
PRINTED_ONLY = re.compile(r"AL_|Amtl|Anlage|Ende|T_(?:NaS|ZP|fett|Drs|Ueberweisung|ohne)")
# Now and then an interjection stands in an ordinary paragraph.
WHOLLY_BRACKETED = re.compile(r"\((?:[^()]|\([^()]*\))*\)")


def read_bundestag(source: Source, reading: Reading) -> Iterator[Speech]:
    root = parse_xml(source.path, source.file)
    unknown = Speech("", date=date_at(root, root.get("sitzung-datum", ""), source.file), parliament="DE")
    chair = speaker = replace(unknown, is_chair=True)
    speeches: list[Speech] = []
    is_new_turn = True
    for element, begins_item in _flow(root):
        style = element.get("klasse", "")
        if begins_item and speaker is not chair:  # the floor returns to the chair without a line that says so
            speaker, is_new_turn = chair, True
        if style == "redner":
            speaker, is_new_turn = _member(element, unknown), True
        elif element.tag == "name" or style == "N":
            is_chair = bool(re.match(CHAIR_TITLE, text_of(element)))
            speaker, is_new_turn = replace(unknown, name=without_titles(text_of(element)), is_chair=is_chair), True
            chair = speaker if is_chair else chair
        elif not PRINTED_ONLY.match(style) and not WHOLLY_BRACKETED.fullmatch(text := spoken_text(element).strip()):
            if is_new_turn:
                speeches.append(replace(speaker, id=str(len(speeches) + 1), paragraphs=[]))
                is_new_turn = False
            speeches[-1].paragraphs.append(text)
    return iter(speeches)


def read_dokument(source: Source, reading: Reading) -> Iterator[Speech]:
    root = parse_xml(source.path, source.file)
    day = date_at(root, root.findtext("DATUM", "").strip(), source.file)
    return (replace(speech, date=day) for speech in read_protocol(root.findtext("TEXT", "")))


def _flow(root: Element) -> Iterator[tuple[Element, bool]]:
    """The sitting's paragraphs and name lines, each with whether it is the first after a member's speech."""
    inside = None
    for course in root.iter("sitzungsverlauf"):
        for element in course.iter("p", "name"):
            parent = element.getparent()
            if parent.tag in (
                "rede",
                "tagesordnungspunkt",
                "sitzungsbeginn",
                "sitzungsende",
                "sitzungsverlauf",
                "zitat",
            ):
                speech = next(element.iterancestors("rede"), None)
                yield element, inside is not None and speech is not inside
                inside = speech


def _member(line: Element, unknown: Speech) -> Speech:
    parts = (line.findtext(f".//{part}", "") for part in ("vorname", "namenszusatz", "nachname"))
    party = " ".join(line.findtext(".//fraktion", "").split())
    is_chair = bool(re.fullmatch(CHAIR_TITLE, line.findtext(".//rolle_kurz", "").strip()))
    return replace(unknown, name=without_titles(" ".join(parts)), party=party_name(party), is_chair=is_chair)
